//===- Compile.cpp - The compiler's one entry point -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Driver/Compile.h"
#include "Diagnostics.h"
#include "IRReader.h"
#include "tile/Driver/MLIRFrontEnd.h"
#include "tile/Target/CodeGen.h"
#include "tile/Target/Operations.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCContext.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace tile;

std::optional<InputKind> tile::getInputKind(StringRef Path) {
  return StringSwitch<std::optional<InputKind>>(sys::path::extension(Path))
      .CasesLower({".ll", ".bc"}, InputKind::LLVM)
      .CaseLower(".mir", InputKind::MIR)
      .CasesLower({".mlir", ".mlirbc"}, InputKind::MLIR)
      .CaseLower(".hlo", InputKind::HLO)
      .Default(std::nullopt);
}

namespace {
class Compilation {
public:
  Compilation(const CompileOptions &Options, LLVMContext &Context,
              DiagnosticWriter &Diagnostics, raw_ostream &Messages)
      : Options(Options), Context(Context), Diagnostics(Diagnostics),
        Messages(Messages),
        TM(createTargetMachine(Options.Target, Options.Level)),
        Libraries(TM->getTargetTriple()) {
    // There is no C library to call.
    Libraries.disableAllFunctions();
  }

  bool run(MemoryBufferRef Source, raw_pwrite_stream &Output);

private:
  void read(MemoryBufferRef Source);
  void checkProcessor(const Function &F);
  void checkModule();
  void optimize(StringRef Pipeline);
  void addNamedPasses(legacy::PassManager &Passes,
                      MachineModuleInfoWrapperPass *MachineInfo,
                      raw_ostream &Output);
  void generateCode(raw_pwrite_stream &Output);

  const CompileOptions &Options;
  LLVMContext &Context;
  DiagnosticWriter &Diagnostics;
  raw_ostream &Messages;
  std::unique_ptr<TargetMachine> TM;
  TargetLibraryInfoImpl Libraries;
  SliceSize Slice = Options.Slice;
  std::unique_ptr<MIRParser> MIR;
  std::unique_ptr<Module> M;
};
} // namespace

void Compilation::read(MemoryBufferRef Source) {
  switch (Options.Kind) {
  case InputKind::LLVM:
    M = readIR(Source, Context);
    return;
  case InputKind::MIR:
    MIR = createMIRParser(MemoryBuffer::getMemBuffer(Source), Context);
    M = MIR->parseIRModule([](StringRef, StringRef) {
      return std::optional(DataLayoutString.str());
    });
    return;
  case InputKind::MLIR:
  case InputKind::HLO:
    LoweredProgram Program =
        lowerProgram(Source,
                     Options.Kind == InputKind::HLO ? ProgramSyntax::HLO
                                                    : ProgramSyntax::MLIR,
                     Options.Target, Slice, Context, Messages);
    Slice = Program.Slice;
    M = std::move(Program.IR);
    Diagnostics.Spills = Program.Spills;
    return;
  }
}

/// A program is for one machine. Other targets' processors mean nothing here.
void Compilation::checkProcessor(const Function &F) {
  StringRef CPU = F.getFnAttribute("target-cpu").getValueAsString();
  if (CPU.empty())
    return;
  std::optional<Machine> Own = expectedToOptional(Machine::get(
      CPU, F.getFnAttribute("target-features").getValueAsString()));
  if (Own && (&Own->getGeneration() != &Options.Target.getGeneration() ||
              (F.hasFnAttribute("target-features") &&
               Own->getFeatureString() != Options.Target.getFeatureString())))
    Context.emitError("the target-cpu or target-features of '" + F.getName() +
                      "' differ from -mcpu and -mattr");
}

void Compilation::checkModule() {
  const Triple &Named = M->getTargetTriple();
  if (!Options.OverrideTriple && !Named.empty() &&
      Named.getArchName() != "tile")
    Context.emitError("the module is for the target '" + Named.str() +
                      "'; -mtriple=tile compiles it anyway");
  for (const Function &F : *M)
    checkProcessor(F);
  if (!M->getModuleInlineAsm().empty())
    Context.emitError("module-level assembly is not supported");
  for (auto [Flag, Count] : {std::pair(SliceSize::DevicesFlag, Slice.Devices),
                             {SliceSize::CoresFlag, Slice.Cores}})
    if (Count != 1)
      M->setModuleFlag(Module::Error, Flag, Count);
  M->setTargetTriple(TM->getTargetTriple());
  M->setDataLayout(TM->createDataLayout());
}

/// Cleans up the IR that lowering from MLIR makes. Lowering has chosen the
/// loops, so nothing here unrolls, vectorises or replaces one.
static constexpr StringLiteral CleanUp =
    "function(sroa<modify-cfg>,early-cse<memssa>,simplifycfg,"
    "instcombine<no-verify-fixpoint>,reassociate,"
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>),"
    "simplifycfg,loop(indvars,loop-deletion),gvn,sccp,"
    "correlated-propagation,instcombine<no-verify-fixpoint>,dse,adce,"
    "simplifycfg)";

void Compilation::optimize(StringRef Pipeline) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassInstrumentationCallbacks Callbacks;
  StandardInstrumentations Instruments(Context, /*DebugLogging=*/false);
  Instruments.registerCallbacks(Callbacks, &Modules);
  PassBuilder Builder(TM.get(), PipelineTuningOptions(), std::nullopt,
                      &Callbacks);
  Functions.registerPass([&] { return TargetLibraryAnalysis(Libraries); });
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);

  ModulePassManager Passes;
  if (Error Failure = Builder.parsePassPipeline(Passes, Pipeline))
    return Context.emitError("in -passes: " + toString(std::move(Failure)));
  Passes.run(*M, Modules);
}

void Compilation::addNamedPasses(legacy::PassManager &Passes,
                                 MachineModuleInfoWrapperPass *MachineInfo,
                                 raw_ostream &Output) {
  TargetPassConfig *Config = TM->createPassConfig(Passes);
  Passes.add(Config);
  Passes.add(MachineInfo);
  Config->printAndVerify("");
  for (StringRef Name : Options.RunPasses) {
    if (Name == "none")
      continue;
    Pass *Named = createPass(Name, *TM);
    if (!Named) {
      Context.emitError("there is no pass '" + Name + "' to run by itself");
      continue;
    }
    Passes.add(Named);
    Config->addMachinePostPasses("After " + Name.str());
  }
  Config->setInitialized();
  Passes.add(createPrintMIRPass(Output));
}

void Compilation::generateCode(raw_pwrite_stream &Output) {
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Libraries));
  auto *MachineInfo = new MachineModuleInfoWrapperPass(TM.get());
  if (!Options.RunPasses.empty())
    addNamedPasses(Passes, MachineInfo, Output);
  else if (TM->addPassesToEmitFile(Passes, Output, /*DwoOut=*/nullptr,
                                   Options.FileType, /*DisableVerify=*/true,
                                   MachineInfo))
    Context.emitError("cannot write this type of file");

  MCContext &Assembly = MachineInfo->getMMI().getContext();
  TM->getObjFileLowering()->Initialize(Assembly, *TM);
  if (MIR && MIR->parseMachineFunctions(*M, MachineInfo->getMMI()))
    Diagnostics.HasErrors = true;
  if (!Diagnostics.HasErrors)
    Passes.run(*M);
}

bool Compilation::run(MemoryBufferRef Source, raw_pwrite_stream &Output) {
  read(Source);
  if (!M)
    return false;
  checkModule();
  if (Diagnostics.HasErrors)
    return false;
  annotateOperations(*M);

  // As with llc, LLVM IR is taken to be as optimised as its author wants it.
  bool WasLowered =
      Options.Kind == InputKind::MLIR || Options.Kind == InputKind::HLO;
  if (WasLowered && Options.Level != CodeGenOptLevel::None)
    optimize(CleanUp);
  if (!Options.Passes.empty())
    optimize(Options.Passes);
  if (Diagnostics.HasErrors)
    return false;
  if (Options.EmitLLVM)
    Output << *M;
  else
    generateCode(Output);
  return !Diagnostics.HasErrors;
}

bool tile::compile(MemoryBufferRef Source, const CompileOptions &Options,
                   LLVMContext &Context, raw_pwrite_stream &Output,
                   raw_ostream &Messages) {
  auto Writer = std::make_unique<DiagnosticWriter>(Source.getBufferIdentifier(),
                                                   Messages);
  DiagnosticWriter &Diagnostics = *Writer;
  Context.setDiagnosticHandler(std::move(Writer));

  StringRef Contents = Source.getBuffer();
  Contents.consume_front("\xef\xbb\xbf");
  return Compilation(Options, Context, Diagnostics, Messages)
      .run({Contents, Source.getBufferIdentifier()}, Output);
}
