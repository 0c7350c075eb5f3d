//===- SortRules.cpp - Sorting networks -----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

/// Whether the elements in the first list go before those in the second.
using Comparator = function_ref<Tensor(ArrayRef<Tensor>, ArrayRef<Tensor>)>;

/// Orders each element i that has (i & Bit) == Match with element i + Distance.
/// The last of \p X holds the original positions, which break ties.
static Tensors exchange(ArrayRef<Tensor> X, int64_t Dim, int64_t MaxDistance,
                        Tensor Distance, Tensor Bit, Tensor Match,
                        Comparator Less) {
  TensorBuilder &B = Bit.builder();
  int64_t Length = X[0].shape()[Dim];
  Tensor Index = B.iota(X[0].shape(), Dim);
  Tensor IsLower = eq(Index & Bit, Match) & (Index < Length - Distance);
  Tensor IsUpper = eq((Index - Distance) & Bit, Match) & (Index >= Distance);
  Tensors Partner, Lower, Upper;
  for (Tensor Own : X) {
    Tensor Padded = Own.padDim(Dim, B.splat({}, Own.element(), 0), MaxDistance,
                               MaxDistance);
    Tensor Above = Padded.sliceDimAt(Dim, MaxDistance + Distance, Length);
    Tensor Below = Padded.sliceDimAt(Dim, MaxDistance - Distance, Length);
    Partner.push_back(select(IsLower, Above, Below));
    Lower.push_back(select(IsLower, Own, Below));
    Upper.push_back(select(IsLower, Above, Own));
  }
  Tensor Falls = Less(Upper, Lower), Rises = Less(Lower, Upper);
  Tensor Swaps = (IsLower | IsUpper) &
                 select(Falls ^ Rises, Falls, Upper.back() < Lower.back());
  for (auto [Other, Own] : llvm::zip(Partner, X))
    Other = select(Swaps, Other, Own);
  return Partner;
}

/// Batcher's merge exchange (Knuth's algorithm 5.2.2M), which suits any length
/// and only ever pairs elements at one distance. It is made stable, and gives
/// the original positions after the sorted arrays.
static Tensors sortAlong(Tensors X, int64_t Dim, Comparator Less) {
  TensorBuilder &B = X[0].builder();
  // Elements move between rows for free, and between lanes at a cost.
  if (Dim && Dim + 1 == X[0].rank() && X[0].shape()[Dim - 1] >= NumLanes / 2) {
    DimVector Order = llvm::to_vector(llvm::seq(Dim + 1));
    std::swap(Order[Dim - 1], Order[Dim]);
    auto Swap = [&](Tensor Y) { return Y.transpose(Order); };
    return llvm::map_to_vector(
        sortAlong(llvm::map_to_vector(X, Swap), Dim - 1, Less), Swap);
  }
  X.push_back(B.iota(X[0].shape(), Dim));
  int64_t Levels = llvm::Log2_64_Ceil(X[0].shape()[Dim]);
  int64_t Top = (int64_t(1) << Levels) / 2;
  size_t Count = X.size();
  X.append({B.index(Top), B.index(Top), B.index(Top), B.index(0)});
  X = B.forEach(Levels * (Levels + 1) / 2, X, [&](Tensor, Tensors State) {
    Tensor P = State[Count], Q = State[Count + 1];
    Tensor D = State[Count + 2], R = State[Count + 3];
    State =
        exchange(ArrayRef(State).take_front(Count), Dim, Top, D, P, R, Less);
    Tensor Merged = eq(P, Q);
    State.append({select(Merged, P >> 1, P), select(Merged, Top, Q >> 1),
                  select(Merged, P >> 1, Q - P), select(Merged, 0, P)});
    return State;
  });
  X.truncate(Count);
  return X;
}

static Tensors expandSort(TensorBuilder &B, SortOp Op) {
  Tensors X = B(Op.getInputs());
  int64_t Dim = llvm::mod(Op.getDimension(), X[0].rank());
  X = sortAlong(X, Dim, [&](ArrayRef<Tensor> Left, ArrayRef<Tensor> Right) {
    Tensors Pairs;
    for (auto [A, C] : llvm::zip(Left.drop_back(), Right))
      Pairs.append({A, C});
    return B.applyRegion(Op.getBody(), Pairs)[0];
  });
  X.pop_back();
  return X;
}

/// Each round finds the first greatest key that comes after the last one found.
static Tensors selectGreatest(Tensor Keys, int64_t Count) {
  TensorBuilder &B = Keys.builder();
  int64_t Dim = Keys.rank() - 1;
  DimVector Rows = getOtherDims(Keys.rank(), Dim);
  DimVector Shape = withSize(Keys.shape(), Dim, Count);
  StringRef Max = MaxOp::getOperationName(), Min = MinOp::getOperationName();
  auto FindNext = [&](Tensor Round, Tensors State) -> Tensors {
    auto Spread = [&](Tensor Y) { return Y.broadcast(Keys.shape(), Rows); };
    Tensor Index = B.iota(Keys.shape(), Dim), Limit = Spread(State[2]);
    Tensor Open = select(Index > Spread(State[3]), Keys <= Limit, Keys < Limit);
    Tensor Least = B.splat({}, getIdentity(Max, Keys.element()));
    Tensor Key = B.reduce(select(Open, Keys, Least), Dim, Max);
    // The test is repeated here, since that is cheaper than storing it.
    Tensor First = select(eq(Key, State[2]), State[3], -1);
    Tensor Found = eq(Keys, Spread(Key)) & (Index > Spread(First));
    Tensor At = B.reduce(select(Found, Index, INT32_MAX), Dim, Min);
    Tensor IsNew = eq(B.iota(Shape, Dim), Round);
    return {select(IsNew, Key.broadcast(Shape, Rows), State[0]),
            select(IsNew, At.broadcast(Shape, Rows), State[1]), Key, At};
  };
  Dims Leading = Keys.shape().drop_back();
  Tensors Results = B.forEach(
      Count,
      {B.splat(Shape, Keys.element(), 0), B.splat(Shape, B.getInteger(32), 0),
       B.splat(Leading, getIdentity(Min, Keys.element())),
       B.splat(Leading, B.getInteger(32), -1)},
      FindNext);
  Results.truncate(2);
  return Results;
}

static Tensors expandTopK(TensorBuilder &B, chlo::TopKOp Op) {
  Tensor X = B(Op.getOperand());
  int64_t Dim = X.rank() - 1, Levels = llvm::Log2_64_Ceil(X.shape()[Dim]);
  Tensor Keys = X.isFloat() ? getTotalOrderKey(X) : X;
  Tensors Best;
  // A round of the selection costs about a quarter of a step of the sort.
  if (Op.getK() <= 2 * Levels * Levels) {
    Best = selectGreatest(Keys, Op.getK());
  } else {
    auto Greater = [](ArrayRef<Tensor> Left, ArrayRef<Tensor> Right) {
      return Left[0] > Right[0];
    };
    for (Tensor Sorted : sortAlong({Keys}, Dim, Greater))
      Best.push_back(Sorted.sliceDim(Dim, 0, Op.getK()));
  }
  // The key of a key is the float.
  if (X.isFloat())
    Best[0] = getTotalOrderKey(Best[0].bitcast(B.getF32()))
                  .bitcast(B.getF32())
                  .convert(X.element());
  return Best;
}

void addSortRules(RuleSet &Rules) { Rules.addAll(expandSort, expandTopK); }

} // namespace tile::stablehlo
