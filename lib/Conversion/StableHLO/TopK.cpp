//===- TopK.cpp - Selection of the greatest elements ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sorting.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Support/Limits.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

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

/// For each key, the number of those in its row that come before it. Without
/// \p Indices, positions break ties.
static Tensor findRanks(Tensor Keys, Tensor Indices) {
  int64_t Dim = Keys.rank() - 1;
  DimVector Pairs = chain(Keys.shape(), Keys.shape().back());
  TensorBuilder &B = Keys.builder();
  auto Other = [&](Tensor X) {
    return X ? X.broadcast(Pairs, getRange(0, Dim + 1)) : B.iota(Pairs, Dim);
  };
  auto Own = [&](Tensor X) {
    return X ? X.broadcast(Pairs, getOtherDims(Dim + 2, Dim))
             : B.iota(Pairs, Dim + 1);
  };
  Tensor Wins =
      comesBefore(Other(Keys), Other(Indices), Own(Keys), Own(Indices));
  return B.reduce(Wins.convert(B.getInteger(32)), Dim,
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

namespace {
/// A long row that is dealt out to the lanes, each of which gives its keys in
/// falling order. A lane's keys lie in groups, and only the group that gave the
/// last one is searched again.
class Hands {
public:
  /// The best key that is left of each lane or group, and its row.
  struct Heads {
    Tensor Keys, Rows;
  };

  Hands(Tensor Keys, int64_t Width);

  Heads findGroupHeads() const;
  Heads findLaneHeads(const Heads &OfGroups) const;
  /// The heads of the groups once those of the lanes are taken.
  Heads advance(const Heads &OfGroups, const Heads &Taken) const;

private:
  Tensor spread(Tensor PerLane, Dims Shape) const {
    return PerLane.broadcast(
        Shape, getRange(std::ssize(Shape) - PerLane.rank(), Shape.size()));
  }

  TensorBuilder &B;
  /// The groups, the keys of one, the rows of the operand, and the lanes.
  Tensor Dealt;
  Tensor Least;
  int64_t GroupBits;
};
} // namespace

Hands::Hands(Tensor Keys, int64_t Width)
    : B(Keys.builder()),
      Least(
          B.splat({}, getIdentity(MaxOp::getOperationName(), Keys.element()))) {
  int64_t Dim = Keys.rank() - 1, Length = Keys.shape()[Dim];
  GroupBits = llvm::Log2_64_Ceil(llvm::divideCeil(Length, Width)) / 2;
  Tensor Rows = Keys.padDim(Dim, Least, 0,
                            llvm::alignTo(Length, Width << GroupBits) - Length)
                    .split(Dim, Width)
                    .transpose(moveDim(Dim + 2, Dim, 0));
  Dealt = Rows.split(0, int64_t(1) << GroupBits);
}

Hands::Heads Hands::findGroupHeads() const {
  auto [Keys, At] = findNext(Dealt, 1, {}, {});
  return {Keys, (B.iota(At.shape(), 0) << GroupBits) + At};
}

Hands::Heads Hands::findLaneHeads(const Heads &OfGroups) const {
  Tensor Key = B.reduce(OfGroups.Keys, int64_t(0), MaxOp::getOperationName());
  Tensor Rows = select(eq(OfGroups.Keys, spread(Key, OfGroups.Keys.shape())),
                       OfGroups.Rows, INT32_MAX);
  return {Key, B.reduce(Rows, int64_t(0), MinOp::getOperationName())};
}

Hands::Heads Hands::advance(const Heads &OfGroups, const Heads &Taken) const {
  int64_t Size = Dealt.shape()[1];
  Tensor Group = Taken.Rows >> GroupBits, At = Taken.Rows & (Size - 1);
  auto IsOwn = [&](Dims Shape) {
    return eq(B.iota(Shape, 0), spread(Group, Shape));
  };
  Tensor Members = B.reduce(select(IsOwn(Dealt.shape()), Dealt, Least),
                            int64_t(0), MaxOp::getOperationName());
  auto [Key, Next] = findNext(Members, 0, Taken.Keys, At);
  // A group that has run out has the least key, after the last row.
  Tensor Row =
      select(eq(Next, Size), Dealt.shape()[0] * Size, Taken.Rows - At + Next);
  Dims Shape = OfGroups.Keys.shape();
  return {select(IsOwn(Shape), spread(Key, Shape), OfGroups.Keys),
          select(IsOwn(Shape), spread(Row, Shape), OfGroups.Rows)};
}

/// Each round takes the next key of every lane, and merges those with the best
/// so far, until none of them gets in. That takes a few rounds unless the best
/// keys all lie in a few lanes. Equal keys come in any order, and the indices
/// mean nothing, unless \p NeedsIndices.
static Tensors selectByLanes(Tensor Keys, int64_t Count, bool NeedsIndices) {
  TensorBuilder &B = Keys.builder();
  int64_t Dim = Keys.rank() - 1, Width = llvm::alignTo(Count, NumLanes);
  DimVector Lanes = withSize(Keys.shape(), Dim, Width),
            Shape = withSize(Lanes, Dim, Count);
  auto GetIndices = [&](Tensor Row) {
    return Row * Width + B.iota(Lanes, Dim);
  };
  auto GetLast = [&](Tensor X) {
    return X.sliceDim(Dim, Count - 1, 1).broadcast(Lanes, getRange(0, Dim + 1));
  };
  Hands Dealt(Keys, Width);
  auto Merge = [&](Tensors Now) -> Tensors {
    Hands::Heads Groups{Now[2], Now[3]}, Offered{Now[4], Now[5]};
    Tensor All = B.concatenate({Offered.Keys, Now[0]}, Dim);
    Tensor Indices =
        NeedsIndices ? B.concatenate({GetIndices(Offered.Rows), Now[1]}, Dim)
                     : Tensor();
    Tensor Ranks = findRanks(All, Indices);
    Tensor Best = takeByRank(All, Ranks, Count);
    Tensor At = NeedsIndices ? takeByRank(Indices, Ranks, Count) : Now[1];
    Groups = Dealt.advance(Groups, Offered);
    auto [Key, Row] = Dealt.findLaneHeads(Groups);
    Tensor GetsIn = NeedsIndices ? comesBefore(Key, GetIndices(Row),
                                               GetLast(Best), GetLast(At))
                                 : Key > GetLast(Best);
    return {Best,
            At,
            Groups.Keys,
            Groups.Rows,
            Key,
            Row,
            B.reduce(GetsIn.convert(B.getF32()), getRange(0, Dim + 1),
                     MaxOp::getOperationName())};
  };
  Hands::Heads Groups = Dealt.findGroupHeads(),
               First = Dealt.findLaneHeads(Groups);
  Tensors State = B.repeat(
      {B.splat(Shape, getIdentity(MaxOp::getOperationName(), Keys.element())),
       INT32_MAX - B.iota(Shape, Dim), Groups.Keys, Groups.Rows, First.Keys,
       First.Rows, B.splat({}, B.getF32(), 1)},
      [&](Tensors Now) { return Now.back() > 0; }, Merge);
  State.truncate(2);
  return State;
}

Tensors expandTopK(TensorBuilder &B, chlo::TopKOp Op) {
  Tensor X = B(Op.getOperand());
  int64_t Dim = X.rank() - 1, Levels = llvm::Log2_64_Ceil(X.shape()[Dim]);
  Tensor Keys = X.isFloat()     ? getTotalOrderKey(X)
                : X.bits() < 32 ? X.convert(B.getInteger(32))
                                : X;
  Tensors Best;
  if (Op.getK() > Tuning::MaxUnrolledSteps && Op.getK() <= 4 * NumLanes &&
      X.shape()[Dim] >= 8 * int64_t(llvm::alignTo(Op.getK(), NumLanes)) &&
      X.rank() + 1 < limits::TensorRank &&
      Keys.element().isSignlessInteger(32)) {
    Best = selectByLanes(Keys, Op.getK(), !Op->getResult(1).use_empty());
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

} // namespace tile::stablehlo
