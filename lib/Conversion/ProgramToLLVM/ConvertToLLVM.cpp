//===- ConvertToLLVM.cpp - The last step to the LLVM dialect --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/DialectConversion.h"
#include "tile/Conversion/ProgramToLLVM/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/ProgramInfo.h"
#include "llvm/BinaryFormat/Dwarf.h"

namespace tile {
#define GEN_PASS_DEF_CONVERTTOLLVMPASS
#include "tile/Conversion/ProgramToLLVM/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

namespace {
/// Gives locations the scopes that LLVM's line tables need. Each named scope in
/// each file appears as a function that was inlined into the program.
class LineTable {
public:
  explicit LineTable(LLVM::LLVMFuncOp Main) : Context(Main.getContext()) {
    FileLineColRange Start = SourcePosition(Main.getLoc()).Outermost;
    if (!Start)
      Start = FileLineColLoc::get(Context, "<unknown>", 0, 0);
    Unit = LLVM::DICompileUnitAttr::get(
        DistinctAttr::create(UnitAttr::get(Context)),
        llvm::dwarf::DW_LANG_Python, getFile(Start),
        StringAttr::get(Context, "Tile"), /*isOptimized=*/true,
        LLVM::DIEmissionKind::LineTablesOnly);
    Entry =
        FusedLoc::get(Location(Start),
                      createFunction(getFile(Start), Main.getName()), Context);
  }

  Location getEntry() const { return Entry; }

  Location translate(Location Loc) {
    LocationAttr &Result = Translated[Loc];
    if (Result)
      return Result;
    SourcePosition Position(Loc);
    if (!Position.Innermost)
      return Result = Loc;
    LLVM::DIFileAttr File = getFile(Position.Innermost);
    StringRef Name = getScope(Loc);
    LLVM::DISubprogramAttr &Function = Scopes[{File, Name}];
    if (!Function)
      Function = createFunction(File, Name);
    LLVM::DIScopeAttr Scope = Function;
    if (Position.Reason != Mark::None)
      Scope = LLVM::DILexicalBlockFileAttr::get(
          Function, File, getDiscriminator(Position.Reason));
    auto Line =
        FileLineColLoc::get(File.getName(), Position.Innermost.getStartLine(),
                            Position.Innermost.getStartColumn());
    return Result = CallSiteLoc::get(
               FusedLoc::get(Location(Line), Scope, Context), getCaller(Loc));
  }

private:
  LLVM::DIFileAttr getFile(FileLineColRange Position) const {
    return LLVM::DIFileAttr::get(Context, Position.getFilename(), "");
  }

  /// A kernel is a frame of its own, which survives the merging of lines.
  Location getCaller(Location Loc) {
    std::optional<KernelTag> Tag = findKernelTag(Loc);
    if (!Tag)
      return Entry;
    LocationAttr &Frame = Frames[Tag->Name];
    if (!Frame) {
      auto Start = Entry.findInstanceOf<FileLineColRange>();
      auto Origin = StringAttr::get(Context, Tag->IsGenerated ? GeneratedOrigin
                                                              : UserOrigin);
      Frame = CallSiteLoc::get(
          FusedLoc::get(Location(Start),
                        createFunction(getFile(Start), Tag->Name, Origin),
                        Context),
          Entry);
    }
    return Frame;
  }

  LLVM::DISubprogramAttr createFunction(LLVM::DIFileAttr File, StringRef Name,
                                        StringAttr Origin = {}) const {
    return LLVM::DISubprogramAttr::get(
        Context, DistinctAttr::create(UnitAttr::get(Context)), Unit, File,
        StringAttr::get(Context, Name), /*linkageName=*/Origin, File,
        /*line=*/0,
        /*scopeLine=*/0, LLVM::DISubprogramFlags::Definition,
        LLVM::DISubroutineTypeAttr::get(Context, {}), {}, {});
  }

  MLIRContext *Context;
  LLVM::DICompileUnitAttr Unit;
  LocationAttr Entry;
  DenseMap<std::pair<Attribute, StringRef>, LLVM::DISubprogramAttr> Scopes;
  DenseMap<StringAttr, LocationAttr> Frames;
  DenseMap<Location, LocationAttr> Translated;
};
} // namespace

static void addLineTable(LLVM::LLVMFuncOp Function) {
  LineTable Table(Function);
  for (Block &Part : Function.getBody())
    for (Operation &Op : Part) {
      // LLVM wants a position for every call.
      bool IsLost =
          isa<LLVM::CallOp>(Op) && !SourcePosition(Op.getLoc()).Innermost;
      Op.setLoc(IsLost ? Table.getEntry() : Table.translate(Op.getLoc()));
    }
  Function->setLoc(Table.getEntry());
}

static void lowerChecksAndHints(ModuleOp Module) {
  IRRewriter Rewriter(Module.getContext());
  Module.walk([&](Operation *Op) {
    if (isa<tpu::AssumeMultipleOp, tpu::AssumeRangeOp>(Op))
      return Rewriter.replaceOp(Op, Op->getOperand(0));
    auto Check = dyn_cast<cf::AssertOp>(Op);
    if (!Check)
      return;
    Rewriter.setInsertionPoint(Op);
    createTileCall(Rewriter, Op->getLoc(), "check", nullptr,
                   {Check.getArg(),
                    createMessage(Rewriter, Op->getLoc(), Check.getMsg())});
    Rewriter.eraseOp(Op);
  });
}

/// Each loop or branch splits its block and moves what follows it, so the last
/// must come first for the time to be linear.
static void lowerControlFlow(ModuleOp Module) {
  RewritePatternSet Patterns(Module.getContext());
  populateSCFToControlFlowConversionPatterns(Patterns);
  FrozenRewritePatternSet Frozen(std::move(Patterns));
  PatternApplicator Applicator(Frozen);
  Applicator.applyDefaultCostModel();
  SmallVector<Operation *> Structured;
  Module.getBody()->walk([&](Operation *Op) {
    if (Op->getNumRegions())
      Structured.push_back(Op);
  });
  PatternRewriter Rewriter(Module.getContext());
  // What no pattern takes is converted or refused later.
  for (Operation *Op : llvm::reverse(Structured))
    (void)Applicator.matchAndRewrite(Op, Rewriter);
}

static LogicalResult convert(ModuleOp Module) {
  MLIRContext *Context = Module.getContext();
  LowerToLLVMOptions Options(Context);
  Options.overrideIndexBitwidth(32);
  LLVMTypeConverter Types(Context, Options);
  RewritePatternSet Patterns(Context);
  arith::populateCeilFloorDivExpandOpsPatterns(Patterns);
  arith::populateArithToLLVMConversionPatterns(Types, Patterns);
  cf::populateControlFlowToLLVMConversionPatterns(Types, Patterns);
  populateFuncToLLVMConversionPatterns(Types, Patterns);
  populateMathToLLVMConversionPatterns(Types, Patterns);
  ub::populateUBToLLVMConversionPatterns(Types, Patterns);
  ConversionConfig Config;
  Config.allowPatternRollback = false;
  if (failed(applyPartialConversion(Module, LLVMConversionTarget(*Context),
                                    std::move(Patterns), Config)))
    return failure();

  SmallVector<UnrealizedConversionCastOp> Casts;
  WalkResult Result = Module.getBody()->walk([&](Operation *Op) -> WalkResult {
    if (auto Cast = dyn_cast<UnrealizedConversionCastOp>(Op))
      Casts.push_back(Cast);
    else if (!isa_and_present<LLVM::LLVMDialect>(Op->getDialect()))
      return Op->emitOpError("is not supported");
    return success();
  });
  reconcileUnrealizedCasts(Casts);
  return failure(Result.wasInterrupted());
}

namespace {
struct ConvertToLLVM : tile::impl::ConvertToLLVMPassBase<ConvertToLLVM> {
  void runOnOperation() override {
    lowerChecksAndHints(getOperation());
    lowerControlFlow(getOperation());
    if (failed(convert(getOperation())))
      return signalPassFailure();
    for (auto Function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (!Function.isExternal())
        addLineTable(Function);
  }
};
} // namespace
