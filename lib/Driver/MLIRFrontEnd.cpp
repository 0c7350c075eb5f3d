//===- MLIRFrontEnd.cpp - From MLIR or HLO to LLVM IR ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Driver/MLIRFrontEnd.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "tile/Conversion/StableHLOToKernels/Passes.h"
#include "tile/Dialect/Registration.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/Slice.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Driver/Pipelines.h"
#include "tile/Import/Mosaic.h"
#include "tile/Import/Readers.h"
#include "tile/Target/Machine.h"
#include "tile/Target/Operations.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace tile;

namespace {
/// Holds errors until no attempt is left, warnings until a lowering has
/// succeeded, and remarks until there is LLVM IR to attach them to.
class Reporter {
public:
  Reporter(Location Input, llvm::raw_ostream &Errors)
      : Input(Input), Errors(Errors) {}
  Reporter(const Reporter &) = delete;
  ~Reporter() { Errors << Failures; }

  void report(Diagnostic &Diag);
  void forwardRemarks(llvm::Function &Main) const;
  /// Prints the warnings so far, so that restart() no longer drops them.
  void flushWarnings() { Errors << std::exchange(Warnings, {}); }
  size_t getNumRemarks() const { return Remarks.size(); }
  /// Forgets an attempt that began when there were \p NumRemarks.
  void restart(size_t NumRemarks) {
    Remarks.resize(NumRemarks);
    Warnings.clear();
    Failures.clear();
  }

  /// The command-line name of the running pass, which is a string literal.
  const char *PassName = "tile-import";

private:
  struct Remark {
    const char *PassName;
    FileLineColRange Line;
    std::string Text;
    bool IsMissed;
  };

  SourcePosition locate(Location Loc) const {
    SourcePosition Position(Loc);
    return Position.Innermost ? Position : SourcePosition(Input);
  }
  std::string format(const Diagnostic &Diag, StringRef Kind) const;

  Location Input;
  llvm::raw_ostream &Errors;
  std::vector<Remark> Remarks;
  std::string Warnings, Failures;
};

struct PassTracker : PassInstrumentation {
  explicit PassTracker(Reporter &Messages) : Messages(Messages) {}
  void runBeforePass(Pass *Next, Operation *) override {
    if (!Next->getArgument().empty())
      Messages.PassName = Next->getArgument().data();
  }
  Reporter &Messages;
};
} // namespace

std::string Reporter::format(const Diagnostic &Diag, StringRef Kind) const {
  SourcePosition Position = locate(Diag.getLocation());
  // A whole traceback ends in whatever started Python.
  if (Position.Outermost.getFilename() !=
      cast<FileLineColLoc>(Input).getFilename())
    Position.Outermost = Position.Innermost;
  std::string Text = llvm::formatv(
      "{0}: {1}: {2}\n", formatPosition(Position.Outermost), Kind, Diag.str());
  if (Position.Innermost != Position.Outermost)
    Text += formatPosition(Position.Innermost) + ": note: from this line\n";
  // The message may quote a damaged kernel.
  return llvm::json::isUTF8(Text) ? Text : llvm::json::fixUTF8(Text);
}

void Reporter::report(Diagnostic &Diag) {
  if (Diag.getSeverity() == DiagnosticSeverity::Remark) {
    Remarks.push_back({PassName, locate(Diag.getLocation()).Innermost,
                       Diag.str(), isMissed(Diag)});
    return;
  }
  bool IsError = Diag.getSeverity() == DiagnosticSeverity::Error;
  std::string Text = format(Diag, IsError ? "error" : "warning");
  for (const Diagnostic &Note : Diag.getNotes())
    Text += format(Note, "note");
  (IsError ? Failures : Warnings) += Text;
}

void Reporter::forwardRemarks(llvm::Function &Main) const {
  llvm::LLVMContext &Context = Main.getContext();
  for (const auto &[Pass, Line, Text, IsMissed] : Remarks) {
    auto *File = llvm::DILexicalBlockFile::get(
        Context, Main.getSubprogram(),
        llvm::DIFile::get(Context, Line.getFilename(), ""), 0);
    llvm::DebugLoc Loc = llvm::DILocation::get(Context, Line.getStartLine(),
                                               Line.getStartColumn(), File);
    auto Forward = [&](auto Remark) {
      if (Remark.isEnabled() || Context.getLLVMRemarkStreamer())
        Context.diagnose(Remark << Text);
    };
    if (IsMissed)
      Forward(
          llvm::OptimizationRemarkMissed(Pass, "Lowering", Loc, &Main.front()));
    else
      Forward(llvm::OptimizationRemark(Pass, "Lowering", Loc, &Main.front()));
  }
}

static OwningOpRef<ModuleOp> read(llvm::MemoryBufferRef Source,
                                  ProgramSyntax Syntax, Location Start) {
  if (isBytecode(Source))
    return readBytecode(Source, Start);
  llvm::SourceMgr Sources;
  Sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(Source), {});
  auto Read = Syntax == ProgramSyntax::HLO ? readHLO : readMLIR;
  return Read(Sources, Start.getContext());
}

static bool isBelowStableHLO(ModuleOp Module) {
  return tpu::findKernel(Module) ||
         llvm::any_of(Module.getOps<func::FuncOp>(), [](func::FuncOp Function) {
           return llvm::any_of(Function.getArgumentTypes(),
                               llvm::IsaPred<MemRefType>);
         });
}

static LogicalResult runPasses(ModuleOp Module, Reporter &Messages,
                               function_ref<void(OpPassManager &)> Build,
                               bool VerifyEach = true) {
  PassManager Passes(Module.getContext());
  Passes.enableVerifier(VerifyEach);
  // This fails only where the options are not registered.
  (void)applyPassManagerCLOptions(Passes);
  applyDefaultTimingPassManagerCLOptions(Passes);
  Passes.addInstrumentation(std::make_unique<PassTracker>(Messages));
  traceChanges(Passes);
  Build(Passes);
  return Passes.run(Module);
}

static std::optional<SpillArea> lowerKernels(ModuleOp Program,
                                             Reporter &Messages,
                                             bool HasTensors, unsigned Thrift) {
  auto Plan = [&](OpPassManager &Passes) {
    if (HasTensors)
      Passes.addPass(createStableHLOToKernelsPass({Thrift}));
    buildPlanningPipeline(Passes, /*Frugal=*/Thrift > 0);
  };
  // Emitted code is long, so it is verified only once, as LLVM IR.
  if (failed(runPasses(Program, Messages, Plan)) ||
      failed(runPasses(Program, Messages, buildEmissionPipeline,
                       /*VerifyEach=*/false)))
    return std::nullopt;
  return SpillArea::takeFrom(Program);
}

/// Plans estimate their temporaries, whose true sizes are known only once they
/// are placed. If that finds memory short, this plans again with less, so that
/// whatever fits compiles and errors list only what is needed.
static std::optional<SpillArea> lowerWithinMemory(OwningOpRef<ModuleOp> &Module,
                                                  Reporter &Messages,
                                                  bool HasTensors) {
  constexpr int64_t AmpleSpillBytes = 1 << 20;
  Messages.flushWarnings();
  size_t NumRemarks = Messages.getNumRemarks();
  for (unsigned Thrift = 0;; Thrift = 2 * Thrift + 1) {
    OwningOpRef<ModuleOp> Original = Module->clone();
    std::optional<SpillArea> Spills =
        lowerKernels(*Module, Messages, HasTensors, Thrift);
    bool IsShort = Spills ? Spills->Room < AmpleSpillBytes
                          : StringRef(Messages.PassName) == "tile-plan-memory";
    if (!IsShort || Thrift == (HasTensors ? 7 : 1))
      return Spills;
    Messages.restart(NumRemarks);
    Module = std::move(Original);
    Messages.PassName = "tile-plan-memory";
    emitMissed(Module->getLoc())
        << "memory is short, so inputs get no third slot and kernels do not "
           "overlap";
  }
}

/// Adds what the module says to what the options do.
static LogicalResult selectSlice(ModuleOp Module, const Machine &Target,
                                 SliceSize &Slice, Location Start) {
  SliceSize Named = getSliceSize(Module);
  uint64_t Product = 1;
  for (StringRef Name : {"mhlo.num_partitions", "mhlo.num_replicas"})
    if (auto Count = Module->getAttrOfType<IntegerAttr>(Name))
      Product =
          llvm::SaturatingMultiply(Product, Count.getValue().getLimitedValue());
  Named.Devices = Product != 1 ? Product : Named.Devices;
  if (Named.Devices != 1 && Slice.Devices != 1 &&
      Named.Devices != Slice.Devices)
    return emitError(Start) << "the program is for " << Named.Devices
                            << " devices, not " << Slice.Devices;
  Slice = {Named.Devices != 1 ? Named.Devices : Slice.Devices,
           Named.Cores != 1 ? Named.Cores : Slice.Cores};
  if (llvm::Error Failure = Target.getGeneration().checkSlice(Slice))
    return emitError(Start, llvm::toString(std::move(Failure)));
  setSliceSize(Module, Slice);
  return success();
}

LoweredProgram tile::lowerProgram(llvm::MemoryBufferRef Source,
                                  ProgramSyntax Syntax, const Machine &Target,
                                  SliceSize Slice, llvm::LLVMContext &Context,
                                  llvm::raw_ostream &Errors) {
  DialectRegistry Registry;
  registerDialects(Registry);
  registerBuiltinDialectTranslation(Registry);
  registerLLVMDialectTranslation(Registry);
  MLIRContext Dialects(Registry, MLIRContext::Threading::DISABLED);
  Dialects.printOpOnDiagnostic(false);
  Dialects.loadDialect<tpu::TPUDialect>();
  Location Start =
      FileLineColLoc::get(&Dialects, Source.getBufferIdentifier(), 1, 1);
  Reporter Messages(Start, Errors);
  ScopedDiagnosticHandler Handler(
      &Dialects, [&](Diagnostic &Diag) { Messages.report(Diag); });

  OwningOpRef<ModuleOp> Module = read(Source, Syntax, Start);
  if (!Module || failed(selectMachine(*Module, Target, /*MustMatch=*/true)) ||
      failed(selectSlice(*Module, Target, Slice, Start)))
    return {};
  bool HasTensors = !isBelowStableHLO(*Module);
  if (HasTensors &&
      failed(runPasses(*Module, Messages, buildStableHLOPipeline)))
    return {};
  std::optional<SpillArea> Spills =
      lowerWithinMemory(Module, Messages, HasTensors);
  if (!Spills)
    return {};
  Messages.flushWarnings();

  LoweredProgram Program;
  Program.Spills = *Spills;
  Program.Slice = Slice;
  (*Module)->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                     StringAttr::get(&Dialects, DataLayoutString));
  (*Module)->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                     StringAttr::get(&Dialects, TargetTriple));
  Program.IR =
      translateModuleToLLVMIR(*Module, Context, Source.getBufferIdentifier());
  if (!Program.IR)
    return {};
  annotateOperations(*Program.IR);
  for (llvm::Function &F : *Program.IR) {
    if (F.isDeclaration())
      continue;
    F.addFnAttr("warn-stack-size", "0");
    // Constants must fold as the machine would compute them.
    F.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  }
  Messages.forwardRemarks(*Program.IR->getFunction("main"));
  return Program;
}

void tile::registerMLIROptions() {
  registerPasses();
  registerAsmPrinterCLOptions();
  registerDefaultTimingManagerCLOptions();
  registerPassManagerCLOptions();
}
