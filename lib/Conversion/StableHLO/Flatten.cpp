//===- Flatten.cpp - Inlines calls and flattens tuples --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Algorithms.h"
#include "Expander.h"
#include "Refusals.h"
#include "mlir/IR/SymbolTable.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/Bounds.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Slice.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tile {
#define GEN_PASS_DEF_FLATTENPROGRAMPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile::stablehlo;

namespace {

class Flattener : public Expander {
public:
  explicit Flattener(func::FuncOp Entry)
      : Expander(Entry.getContext()), Symbols(Entry->getParentOp()) {
    Active.insert(Entry);
  }

private:
  SmallVector<Type> getPartTypes(Type Whole) override {
    return flattenTuples(Whole);
  }
  SmallVector<Port> getPorts(Port Whole) override;
  LogicalResult expand(Operation *Op) override;
  LogicalResult inlineCall(Operation *Call, StringRef Name);
  void createTransfer(Operation *Op);

  SymbolTable Symbols;
  llvm::SetVector<Operation *> Active;
  /// The location of the call being inlined, if JAX gave it one.
  LocationAttr Caller;
  unsigned NumOperations = 0;
};

struct FlattenProgram : tile::impl::FlattenProgramPassBase<FlattenProgram> {
  void runOnOperation() override;
};

} // namespace

SmallVector<Expander::Port> Flattener::getPorts(Port Whole) {
  // Which result takes a donated buffer is decided anew.
  bool IsDonated =
      Whole.Attributes &&
      (Whole.Attributes.contains("tf.aliasing_output") ||
       Whole.Attributes.get(DonatedAttr) == Builder.getBoolAttr(true));
  return llvm::map_to_vector(flattenTuples(Whole.Type), [&](Type Leaf) {
    NamedAttrList Attributes;
    Attributes.set(UserTypeAttr, TypeAttr::get(Leaf));
    if (IsDonated)
      Attributes.set(DonatedAttr, Builder.getBoolAttr(true));
    return Port{Leaf, Attributes.getDictionary(Leaf.getContext())};
  });
}

LogicalResult Flattener::inlineCall(Operation *Call, StringRef Name) {
  auto Callee = Symbols.lookup<func::FuncOp>(Name);
  if (!Callee || !isStraightLine(Callee))
    return Call->emitError("'")
           << Name << "' must be a function that is defined as one block";
  if (!llvm::equal(Callee.getArgumentTypes(), Call->getOperandTypes()) ||
      !llvm::equal(Callee.getResultTypes(), Call->getResultTypes()))
    return Call->emitError("the types here do not match those of '")
           << Name << "'";
  if (!Active.insert(Callee) || Active.size() > tile::limits::CallDepth)
    return Call->emitError("the call of '")
           << Name << "' is recursive, or nested more than "
           << tile::limits::CallDepth << " deep";
  bool IsFromJAX = Caller || isa<NameLoc>(Call->getLoc());
  llvm::SaveAndRestore Inlining(Caller, IsFromJAX ? LocationAttr(Call->getLoc())
                                                  : Caller);
  setParts(Callee.getArguments(), getParts(Call->getOperands()));
  if (failed(expandBody(Callee.front())))
    return failure();
  setParts(Call->getResults(), getParts(Callee.front().back().getOperands()));
  Active.pop_back();
  return success();
}

/// Transfers keep their order without tokens.
void Flattener::createTransfer(Operation *Op) {
  ValueRange Sent = Op->getOperands().drop_back();
  ValueRange Received = Op->getResults().drop_back();
  auto Call = CustomCallOp::create(
      Builder, Op->getLoc(), Received.getTypes(), getParts(Sent), TransferCall,
      /*has_side_effect=*/true, Attribute(), ArrayAttr());
  Call->setAttr(
      tile::tpu::attr::Channel,
      Builder.getI32IntegerAttr(int32_t(
          Op->getAttrOfType<ChannelAttr>("channel_handle").getHandle())));
  Call->setAttr(UserTypeAttr,
                TypeAttr::get((Sent.empty() ? Received : Sent)[0].getType()));
  setParts(Received, Call.getResults());
  setParts(Op->getResults().back(), getParts(Op->getOperands().back()));
}

LogicalResult Flattener::expand(Operation *Op) {
  // JAX gives a callee's operations only their part of the lines and scopes.
  llvm::scope_exit Restore([Op, Own = Op->getLoc()] { Op->setLoc(Own); });
  if (Caller)
    Op->setLoc(CallSiteLoc::get(Op->getLoc(), Caller));
  if (++NumOperations > tile::limits::Operations)
    return Op->emitError("the program exceeds ")
           << tile::limits::Operations
           << " operations once its calls are inlined";
  if (failed(checkSupported(Op)))
    return failure();
  if (auto Call = dyn_cast<func::CallOp>(Op))
    return inlineCall(Op, Call.getCallee());
  if (auto Composite = dyn_cast<CompositeOp>(Op))
    return inlineCall(Op, Composite.getDecomposition());
  if (isCallOf(Op, ApproximateTopKCall) && failed(noteDirection(Op, Symbols)))
    return failure();
  if (isa<SendOp, RecvOp>(Op)) {
    createTransfer(Op);
    return success();
  }
  if (isa<TupleOp>(Op) || isAnnotation(Op)) {
    setParts(Op->getResults(), getParts(Op->getOperands()));
    return success();
  }
  if (auto Get = dyn_cast<GetTupleElementOp>(Op)) {
    ArrayRef<Type> Members =
        cast<TupleType>(Get.getOperand().getType()).getTypes();
    size_t Skipped = flattenTuples(Members.take_front(Get.getIndex())).size();
    setParts(Op->getResults(),
             ValueRange(getParts(Get.getOperand())).drop_front(Skipped));
    return success();
  }
  return copyWithParts(Op);
}

static bool hasShardings(ModuleOp Module) {
  bool Found = false;
  AttrTypeWalker Walker;
  Walker.addWalk([&](DictionaryAttr Attributes) {
    Found |= Attributes.contains("mhlo.sharding");
  });
  Module.walk([&](Operation *Op) {
    Found |= Op->getName().getDialectNamespace() == "sdy";
    Walker.walk(Op->getAttrDictionary());
  });
  return Found;
}

static LogicalResult checkProgram(ModuleOp Module, func::FuncOp Entry) {
  if (tile::getSliceSize(Module).Devices > 1 &&
      !Module->hasAttr("mhlo.spmd_output_sharding") && hasShardings(Module))
    return emitError(
        Module.getLoc(),
        "the program has shardings for several devices, but has not been "
        "partitioned; run it with TILE_TPU, which does that");
  for (BlockArgument Argument : Entry.getArguments())
    if (failed(checkSupported(Argument.getType(), Argument.getLoc())))
      return failure();
  return success();
}

static LogicalResult flatten(func::FuncOp Entry) {
  auto Module = Entry->getParentOfType<ModuleOp>();
  if (failed(checkProgram(Module, Entry)) ||
      failed(Flattener(Entry).run(Entry)) || failed(checkCombiners(Entry)))
    return failure();
  Entry.setName(EntryName);
  Entry.setPublic();

  for (Operation &Op : llvm::make_early_inc_range(Module))
    if (isa<SymbolOpInterface>(Op) && &Op != Entry)
      Op.erase();
  return success();
}

void FlattenProgram::runOnOperation() {
  if (failed(transformEntry(getOperation(), flatten)))
    signalPassFailure();
}
