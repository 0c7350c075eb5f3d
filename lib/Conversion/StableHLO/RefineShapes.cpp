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

#include "Refusals.h"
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

static LogicalResult refine(func::FuncOp Entry) {
  auto Check = [](Block *Body) -> WalkResult {
    for (Value Argument : Body->getArguments())
      if (failed(checkBounded(Argument)))
        return failure();
    return success();
  };
  auto Refine = [](Operation *Op) -> WalkResult { return refineOperation(Op); };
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
