//===- SortRules.cpp - Sorting networks -----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sorting.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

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
/// and only ever pairs elements at one distance.
static Tensors mergeExchange(Tensors X, int64_t Dim, Comparator Less) {
  TensorBuilder &B = X[0].builder();
  // Elements move between rows for free, and between lanes at a cost.
  if (Dim && Dim + 1 == X[0].rank() && X[0].shape()[Dim - 1] >= NumLanes / 2) {
    DimVector Order = llvm::to_vector(llvm::seq(Dim + 1));
    std::swap(Order[Dim - 1], Order[Dim]);
    auto Swap = [&](Tensor Y) { return Y.transpose(Order); };
    return llvm::map_to_vector(
        mergeExchange(llvm::map_to_vector(X, Swap), Dim - 1, Less), Swap);
  }
  X.push_back(B.iota(X[0].shape(), Dim));
  int64_t Levels = llvm::Log2_64_Ceil(X[0].shape()[Dim]);
  int64_t Top = (int64_t(1) << Levels) / 2;
  size_t Count = X.size();
  X.append({B.index(Top), B.index(Top), B.index(Top), B.index(0)});
  X = B.forEach(countSortingSteps(Levels), X, [&](Tensor, Tensors State) {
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

Tensors sortAlong(Tensors X, int64_t Dim, Comparator Less) {
  Dims Shape = X[0].shape();
  double Exchanged = double(countRegisters(Shape)) *
                     countSortingSteps(llvm::Log2_64_Ceil(Shape[Dim]));
  bool IsLarge = Exchanged >= Tuning::MinBitonicWork &&
                 getBitonicCost(Shape, Dim) < Exchanged * Tuning::ExchangeSteps;
  return (IsLarge ? sortBitonically : mergeExchange)(X, Dim, Less);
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

void addSortRules(RuleSet &Rules) { Rules.addAll(expandSort, expandTopK); }

} // namespace tile::stablehlo
