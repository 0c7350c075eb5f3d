//===- RefineShapes.cpp - Infer sizes and bounds --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A program may leave out a size or a bound that its operands determine.
//
//===----------------------------------------------------------------------===//

#include "DynamicShapes.h"
#include "Refusals.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/Bounds.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"

namespace tile {
#define GEN_PASS_DEF_REFINESHAPESPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile::stablehlo;

static bool isQuantized(Value Tensor) {
  return isa<quant::QuantizedType>(
      cast<ShapedType>(Tensor.getType()).getElementType());
}

static LogicalResult checkBounded(Value Tensor) {
  if (llvm::all_of(getExtents(Tensor.getType()),
                   [](Extent Size) { return Size.hasLimit(); }))
    return checkSupported(Tensor.getType(), Tensor.getLoc());
  return emitError(Tensor.getLoc())
         << Tensor.getType()
         << " is not supported: a dynamic dimension needs a bound, given by "
            "#stablehlo.bounds";
}

static LogicalResult refineResults(TypeRule Op) {
  SmallVector<Type> Inferred;
  if (failed(verifyTypeRule(Op)) || failed(Op.inferTypes(Inferred)))
    return failure();
  // What a loop carries may grow, so it keeps its declared type.
  for (auto [Result, Known] : llvm::zip(Op->getResults(), Inferred))
    if (!isa<WhileOp>(Op) &&
        llvm::none_of(Result.getUsers(), llvm::IsaPred<WhileOp>))
      Result.setType(getMostSpecificType({Result.getType(), Known}));
  return success();
}

static LogicalResult refineOperation(Operation *Op) {
  if (auto Rule = dyn_cast<TypeRule>(Op); Rule && failed(refineResults(Rule)))
    return failure();
  for (Value Result : Op->getResults())
    if (failed(checkBounded(Result)))
      return failure();
  return success();
}

/// Narrows the result of \p Op to the sizes that its operands can ask for.
static LogicalResult refineSizes(Operation *Op, const SizeRanges &Ranges) {
  Value Result = Op->getResult(0);
  if (failed(verifyTypeRule(Op)))
    return failure();
  Type Asked =
      getTensorType(inferSizes(Op, Ranges),
                    cast<ShapedType>(Result.getType()).getElementType());
  Type Both = getMostSpecificType({Result.getType(), Asked});
  if (!Both)
    return Op->emitOpError("asks for ")
           << Asked << ", which is not compatible with the declared "
           << Result.getType();
  if (llvm::none_of(Result.getUsers(), llvm::IsaPred<WhileOp>))
    Result.setType(Both);
  return checkBounded(Result);
}

static LogicalResult replaceDynamic(Operation *Op, const SizeRanges &Ranges) {
  if (llvm::any_of(Op->getOperands(), isQuantized) ||
      isQuantized(Op->getResult(0)))
    return Op->emitOpError("is not supported on quantised tensors");
  OpBuilder Builder(Op);
  TensorBuilder B(Builder, Op->getLoc());
  Operation *First = Value(B.index(0)).getDefiningOp();
  Value Result = expandDynamic(B, Op, Ranges);
  for (Operation &Added :
       llvm::make_range(First->getIterator(), Op->getIterator()))
    if (failed(refineOperation(&Added)))
      return failure();
  Op->getResult(0).replaceAllUsesWith(Result);
  return success();
}

static LogicalResult refine(func::FuncOp Entry) {
  auto Check = [](Block *Body) -> WalkResult {
    for (Value Argument : Body->getArguments())
      if (failed(checkBounded(Argument)))
        return failure();
    return success();
  };
  SizeRanges Ranges;
  auto Refine = [&](Operation *Op) -> WalkResult {
    bool IsReplaced = Op->hasTrait<SizedByOperands>();
    if ((IsReplaced || isa<DynamicBroadcastOp>(Op)) &&
        failed(refineSizes(Op, Ranges)))
      return failure();
    if (failed(IsReplaced ? replaceDynamic(Op, Ranges) : refineOperation(Op)))
      return failure();
    if (IsReplaced)
      Op->erase();
    else
      Ranges.visit(Op);
    return success();
  };
  if (Entry.walk(Check).wasInterrupted() || Entry.walk(Refine).wasInterrupted())
    return failure();
  TypeRange Results(Entry.front().back().getOperands());
  Entry.setFunctionType(
      FunctionType::get(Entry.getContext(), Entry.getArgumentTypes(), Results));
  for (auto [Index, Result] : llvm::enumerate(Results))
    Entry.setResultAttr(Index, UserTypeAttr, TypeAttr::get(Result));
  return success();
}

namespace {
struct RefineShapes : tile::impl::RefineShapesPassBase<RefineShapes> {
  void runOnOperation() override {
    if (failed(transformEntry(getOperation(), refine)))
      signalPassFailure();
  }
};
} // namespace
