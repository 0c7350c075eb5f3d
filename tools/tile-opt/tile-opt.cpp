//===- tile-opt.cpp - Runs Tile's MLIR passes -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tile/Dialect/Registration.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Driver/Pipelines.h"
#include "tile/Import/Readers.h"
#include "tile/Support/Files.h"
#include "tile/Support/Trace.h"
#include "tile/Target/Machine.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"
#include <cstdlib>
#include <optional>

namespace cl = llvm::cl;

static cl::opt<std::string> CPU("mcpu", cl::desc("The generation"),
                                cl::init(tile::DefaultCPU.str()));
static cl::opt<std::string>
    Features("mattr", cl::desc("Features to add or remove, like +a,-b"));
static cl::opt<bool> NativeOnly("native-only",
                                cl::desc("Make emulation an error"));
static cl::opt<std::string>
    TracePasses("trace-passes",
                cl::desc("Print the decisions of the passes that match"),
                cl::value_desc("regex"));

static std::optional<tile::Machine> Target;

namespace {
/// A module may name its machine, unless -mcpu does.
struct SelectMachine
    : mlir::PassWrapper<SelectMachine, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SelectMachine)

  void getDependentDialects(mlir::DialectRegistry &Registry) const override {
    Registry.insert<tile::tpu::TPUDialect>();
  }
  void runOnOperation() override {
    if (failed(tile::selectMachine(getOperation(), *Target,
                                   CPU.getNumOccurrences() > 0)))
      signalPassFailure();
  }
};
} // namespace

static int fail(const std::string &Message) {
  llvm::WithColor::error(llvm::errs(), "tile-opt") << Message << '\n';
  return EXIT_FAILURE;
}

int main(int Argc, char **Argv) {
  llvm::InitLLVM Initializer(Argc, Argv);
  mlir::DialectRegistry Registry;
  tile::registerDialects(Registry);
  tile::registerPasses();
  auto [Input, Output] = mlir::registerAndParseCLIOptions(
      Argc, Argv, "Tile's MLIR pass driver\n", Registry);
  if (llvm::Error Error = tile::Machine::get(CPU, Features).moveInto(Target))
    return fail(llvm::toString(std::move(Error)));
  if (llvm::Error Error = tile::enableTracing(TracePasses))
    return fail(llvm::toString(std::move(Error)));
  Target->setNativeOnly(NativeOnly);
  auto Config = mlir::MlirOptMainConfig::createFromCLOptions();
  Config.setPassPipelineSetupFn([Given = Config](mlir::PassManager &Passes) {
    Passes.addPass(std::make_unique<SelectMachine>());
    tile::traceChanges(Passes);
    mlir::LogicalResult Result = Given.setupPassPipeline(Passes);
    // Without passes, a module comes back as it was.
    if (Passes.size() == 1)
      Passes.clear();
    return Result;
  });

  llvm::ExitOnError Exit;
  auto Source = tile::normalizeMLIR(Exit(tile::readProgramFile(Input)));
  tile::OutputFiles Files;
  if (failed(mlir::MlirOptMain(Exit(Files.open(Output)), std::move(Source),
                               Registry, Config)))
    return EXIT_FAILURE;
  Exit(Files.commit());
  return EXIT_SUCCESS;
}
