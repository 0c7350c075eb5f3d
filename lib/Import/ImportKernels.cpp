//===- ImportKernels.cpp - Read the kernels of a program ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Import/Mosaic.h"
#include "tile/Import/Passes.h"

using namespace mlir;
using namespace tile;

namespace {
struct ImportKernels : PassWrapper<ImportKernels, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ImportKernels)

  StringRef getArgument() const override { return "stablehlo-import-kernels"; }
  StringRef getDescription() const override {
    return "Read the serialised kernel of each Pallas call";
  }
  void getDependentDialects(DialectRegistry &Registry) const override {
    Registry.insert<cf::ControlFlowDialect, math::MathDialect, tpu::TPUDialect,
                    vector::VectorDialect>();
  }
  void runOnOperation() override;
};
} // namespace

void ImportKernels::runOnOperation() {
  SmallVector<stablehlo::CustomCallOp> Calls;
  getOperation().walk([&](stablehlo::CustomCallOp Call) {
    if (Call.getCallTargetName() == stablehlo::KernelCall)
      Calls.push_back(Call);
  });
  SymbolTable Symbols(getOperation());
  for (stablehlo::CustomCallOp Call : Calls) {
    auto Config = dyn_cast_if_present<StringAttr>(Call.getBackendConfigAttr());
    FailureOr<func::FuncOp> Kernel = importMosaicKernel(
        Config ? Config.getValue() : "", Call.getLoc(), Symbols);
    if (failed(Kernel))
      return signalPassFailure();
    Call->setAttr(stablehlo::KernelAttr, SymbolRefAttr::get(*Kernel));
  }
}

std::unique_ptr<Pass> tile::createImportKernelsPass() {
  return std::make_unique<ImportKernels>();
}
