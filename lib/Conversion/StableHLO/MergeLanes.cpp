//===- MergeLanes.cpp - Work on short groups of lanes ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A group normalisation splits 256 channels into 32 x 8, which would fill one
// lane in 16. Here the elementwise work keeps the 256, and only its sums and
// what is broadcast into it take the other shape.
//
//===----------------------------------------------------------------------===//

#include "Family.h"
#include "Rules.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

static DimVector mergeLastTwo(Dims Shape) {
  return chain(Shape.drop_back(2), llvm::product_of(Shape.take_back(2)));
}

/// Those of \p List that come before the last two of \p Rank dimensions.
static Dims takeLeading(Dims List, int64_t Rank) {
  return List.take_while([&](int64_t Dim) { return Dim < Rank - 2; });
}

static bool hasMergedLanes(Value X, Dims Split) {
  return getRank(X) > 0 && getShape(X).back() == mergeLastTwo(Split).back();
}

static bool isCheapEntry(Value X) {
  Dims Shape = getShape(X);
  if (auto Split = X.getDefiningOp<ReshapeOp>())
    return hasMergedLanes(Split.getOperand(), Shape);
  auto Spread = X.getDefiningOp<BroadcastOp>();
  if (!Spread)
    return bool(getSplat(X));
  Dims Kept = takeLeading(Spread.getBroadcastDimensions(), Shape.size());
  return llvm::product_of(pick(Shape, Kept)) * NumSublanes <=
         llvm::product_of(Shape.drop_back(2));
}

static bool isCheapExit(Operation *User, Dims Shape) {
  if (auto Reduce = dyn_cast<ReduceOp>(User))
    return llvm::product_of(pick(
               Shape, takeLeading(Reduce.getDimensions(), Shape.size()))) >=
           NumSublanes;
  return isa<ReshapeOp>(User) && hasMergedLanes(User->getResult(0), Shape);
}

static Tensor mergeEntry(Tensor X) {
  auto Spread = Value(X).getDefiningOp<BroadcastOp>();
  if (!Spread)
    return X.reshape(mergeLastTwo(X.shape()));
  Dims Mapping = Spread.getBroadcastDimensions();
  Dims Kept = takeLeading(Mapping, X.rank());
  DimVector Small = chain(pick(X.shape(), Kept), X.shape().take_back(2));
  DimVector Places = getRange(0, Kept.size());
  for (int64_t Dim : Mapping.drop_front(Kept.size()))
    Places.push_back(Dim - X.rank() + std::ssize(Small));
  return X.builder()(Spread.getOperand())
      .broadcast(Small, Places)
      .reshape(mergeLastTwo(Small))
      .broadcast(mergeLastTwo(X.shape()), chain(Kept, X.rank() - 2));
}

/// Reduces the leading dimensions before it splits the lanes.
static void reduceMerged(ReduceOp Op, Dims Shape) {
  OpBuilder Builder(Op);
  TensorBuilder B(Builder, Op.getLoc());
  Tensor X = B(Op.getOperand(0));
  StringRef Combiner = getUsualCombiner(Op.getBody(), X.element());
  Dims Leading = takeLeading(Op.getDimensions(), Shape.size());
  X = B.reduce(X, Leading, Combiner)
          .reshape(pick(Shape, getOtherDims(Shape.size(), Leading)));
  DimVector Rest(Op.getDimensions().drop_front(Leading.size()));
  for (int64_t &Dim : Rest)
    Dim -= std::ssize(Leading);
  Op.getResult(0).replaceAllUsesWith(
      Rest.empty() ? X : B.reduce(X, Rest, Combiner));
  Op.erase();
}

void mergeLanes(Family &Related) {
  DimVector Shape(Related.getShape());
  if (Shape.size() < 3 || Shape.back() >= NumLanes ||
      !llvm::all_of(Related.Entries,
                    [](OpOperand *Use) { return isCheapEntry(Use->get()); }) ||
      !llvm::all_of(Related.Exits, [&](OpOperand *Use) {
        return isCheapExit(Use->getOwner(), Shape);
      }))
    return;
  // A reduction may read the split itself.
  SetVector<Operation *> Reductions;
  for (OpOperand *Use : Related.Exits)
    if (isa<ReduceOp>(Use->getOwner()))
      Reductions.insert(Use->getOwner());
  for (OpOperand *Use : Related.Entries)
    for (OpOperand &Other : llvm::make_early_inc_range(Use->get().getUses()))
      if (isa<ReduceOp>(Other.getOwner()) &&
          isCheapExit(Other.getOwner(), Shape) &&
          Reductions.insert(Other.getOwner()))
        adapt(Other, mergeEntry);
  for (OpOperand *Use : Related.Entries)
    adapt(*Use, mergeEntry);
  Related.setShape(mergeLastTwo(Shape));
  for (Operation *Op : Reductions)
    reduceMerged(cast<ReduceOp>(Op), Shape);
}

} // namespace tile::stablehlo
