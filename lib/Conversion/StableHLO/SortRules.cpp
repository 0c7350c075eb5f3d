//===- SortRules.cpp - Sorting networks -----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sorting.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Support/Limits.h"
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

/// The first greatest key along \p Dim that comes after \p Key at index \p At,
/// and its index. Without those, the first greatest of all.
static std::pair<Tensor, Tensor> findNext(Tensor Keys, int64_t Dim, Tensor Key,
                                          Tensor At) {
  TensorBuilder &B = Keys.builder();
  StringRef Max = MaxOp::getOperationName(), Min = MinOp::getOperationName();
  auto Spread = [&](Tensor Y) {
    return Y.broadcast(Keys.shape(), getOtherDims(Keys.rank(), Dim));
  };
  Tensor Index = B.iota(Keys.shape(), Dim), Open = Keys;
  if (Key) {
    Tensor Least = B.splat({}, getIdentity(Max, Keys.element()));
    Tensor Below = select(Key > Least, Key - 1, Key);
    Open =
        select(Keys <= select(Index > Spread(At), Spread(Key), Spread(Below)),
               Keys, Least);
  }
  Tensor Next = B.reduce(Open, Dim, Max);
  int64_t None = Keys.shape()[Dim];
  // The test is repeated here, since that is cheaper than storing it.
  if (Key)
    Index = select(Index > Spread(select(eq(Next, Key), At, -1)), Index, None);
  return {Next,
          B.reduce(select(eq(Keys, Spread(Next)), Index, None), Dim, Min)};
}

/// A key and an index that come before all others.
static Tensors getBeginning(Tensor Keys, Dims Shape) {
  TensorBuilder &B = Keys.builder();
  return {
      B.splat(Shape, getIdentity(MinOp::getOperationName(), Keys.element())),
      B.splat(Shape, B.getInteger(32), -1)};
}

/// Finds one key of each row in each round.
static Tensors selectGreatest(Tensor Keys, int64_t Count) {
  TensorBuilder &B = Keys.builder();
  int64_t Dim = Keys.rank() - 1;
  DimVector Rows = getRange(0, Dim), Shape = withSize(Keys.shape(), Dim, Count);
  auto AddNext = [&](Tensor Round, Tensors State) -> Tensors {
    auto [Key, At] = findNext(Keys, Dim, State[2], State[3]);
    Tensor IsNew = eq(B.iota(Shape, Dim), Round);
    return {select(IsNew, Key.broadcast(Shape, Rows), State[0]),
            select(IsNew, At.broadcast(Shape, Rows), State[1]), Key, At};
  };
  Tensors State = {B.splat(Shape, Keys.element(), 0),
                   B.splat(Shape, B.getInteger(32), 0)};
  if (Count <= Tuning::MaxUnrolledSteps) {
    State.resize(4);
    for (int64_t Round : llvm::seq(Count))
      State = AddNext(B.index(Round), State);
  } else {
    State.append(getBeginning(Keys, Keys.shape().drop_back()));
    State = B.forEach(Count, State, AddNext);
  }
  State.truncate(2);
  return State;
}

static Tensor comesBefore(Tensor Key, Tensor Index, Tensor OtherKey,
                          Tensor OtherIndex) {
  Tensor Ties = eq(Key, OtherKey);
  return select(Ties, OtherIndex, Key) > select(Ties, Index, OtherKey);
}

/// For each key, the number of those in its row that come before it.
static Tensor findRanks(Tensor Keys, Tensor Indices) {
  int64_t Dim = Keys.rank() - 1;
  DimVector Pairs = chain(Keys.shape(), Keys.shape().back());
  auto Other = [&](Tensor X) {
    return X.broadcast(Pairs, getRange(0, Dim + 1));
  };
  auto Own = [&](Tensor X) {
    return X.broadcast(Pairs, getOtherDims(Dim + 2, Dim));
  };
  Tensor Wins =
      comesBefore(Other(Keys), Other(Indices), Own(Keys), Own(Indices));
  return Keys.builder().reduce(Wins.convert(Indices.element()), Dim,
                               AddOp::getOperationName());
}

/// The first \p Count of \p X in the order of \p Ranks.
static Tensor takeByRank(Tensor X, Tensor Ranks, int64_t Count) {
  TensorBuilder &B = X.builder();
  int64_t Dim = X.rank() - 1;
  DimVector Pairs = chain(X.shape().drop_back(), {Count, X.shape().back()});
  auto Spread = [&](Tensor Y) {
    return Y.broadcast(Pairs, getOtherDims(Dim + 2, Dim));
  };
  return B.reduce(select(eq(Spread(Ranks), B.iota(Pairs, Dim)), Spread(X), 0),
                  Dim + 1, AddOp::getOperationName());
}

/// Deals a long row out to the lanes. Each round takes the next key of every
/// lane, and merges those with the best so far, until none of them gets in.
/// That takes a few rounds unless the best keys all lie in a few lanes.
static Tensors selectByLanes(Tensor Keys, int64_t Count) {
  TensorBuilder &B = Keys.builder();
  int64_t Dim = Keys.rank() - 1, Length = Keys.shape()[Dim];
  int64_t Width = llvm::alignTo(Count, NumLanes);
  TypedAttr Least = getIdentity(MaxOp::getOperationName(), Keys.element());
  Tensor Dealt = Keys.padDim(Dim, B.splat({}, Least), 0,
                             llvm::alignTo(Length, Width) - Length)
                     .split(Dim, Width)
                     .transpose(moveDim(Dim + 2, Dim, 0));
  Dims Lanes = Dealt.shape().drop_front();
  DimVector Shape = withSize(Lanes, Dim, Count);
  auto GetIndices = [&](Tensor Row) {
    return Row * Width + B.iota(Lanes, Dim);
  };
  auto [FirstKey, FirstRow] = findNext(Dealt, 0, {}, {});
  Tensors State = B.repeat(
      {B.splat(Shape, Least), INT32_MAX - B.iota(Shape, Dim), FirstKey,
       FirstRow, B.index(1)},
      [&](Tensors Now) { return Now.back() > 0; },
      [&](Tensors Now) -> Tensors {
        Tensor All = B.concatenate({Now[2], Now[0]}, Dim);
        Tensor Indices = B.concatenate({GetIndices(Now[3]), Now[1]}, Dim);
        Tensor Ranks = findRanks(All, Indices);
        Tensor Best = takeByRank(All, Ranks, Count),
               At = takeByRank(Indices, Ranks, Count);
        auto GetLast = [&](Tensor X) {
          return X.sliceDim(Dim, Count - 1, 1)
              .broadcast(Lanes, getRange(0, Dim + 1));
        };
        auto [Key, Row] = findNext(Dealt, 0, Now[2], Now[3]);
        Tensor GetsIn =
            comesBefore(Key, GetIndices(Row), GetLast(Best), GetLast(At));
        return {Best, At, Key, Row,
                B.reduce(GetsIn.convert(Row.element()), getRange(0, Dim + 1),
                         MaxOp::getOperationName())};
      });
  State.truncate(2);
  return State;
}

static Tensors expandTopK(TensorBuilder &B, chlo::TopKOp Op) {
  Tensor X = B(Op.getOperand());
  int64_t Dim = X.rank() - 1, Levels = llvm::Log2_64_Ceil(X.shape()[Dim]);
  Tensor Keys = X.isFloat()     ? getTotalOrderKey(X)
                : X.bits() < 32 ? X.convert(B.getInteger(32))
                                : X;
  Tensors Best;
  if (Op.getK() > Tuning::MaxUnrolledSteps && Op.getK() <= 4 * NumLanes &&
      X.shape()[Dim] >= 8 * int64_t(llvm::alignTo(Op.getK(), NumLanes)) &&
      X.rank() < limits::TensorRank && Keys.element().isSignlessInteger(32)) {
    Best = selectByLanes(Keys, Op.getK());
  } else if (Op.getK() <= 2 * Levels * Levels) {
    // A round of this costs about a quarter of a step of the sort.
    Best = selectGreatest(Keys, Op.getK());
  } else {
    auto Greater = [](ArrayRef<Tensor> Left, ArrayRef<Tensor> Right) {
      return Left[0] > Right[0];
    };
    for (Tensor Sorted : sortAlong({Keys}, Dim, Greater))
      Best.push_back(Sorted.sliceDim(Dim, 0, Op.getK()));
  }
  // The key of a key is the float.
  if (Type Float = X.bits() == 64 ? X.element() : B.getF32(); X.isFloat())
    Best[0] = getTotalOrderKey(Best[0].bitcast(Float)).bitcast(Float);
  Best[0] = Best[0].convert(X.element());
  return Best;
}

void addSortRules(RuleSet &Rules) { Rules.addAll(expandSort, expandTopK); }

} // namespace tile::stablehlo
