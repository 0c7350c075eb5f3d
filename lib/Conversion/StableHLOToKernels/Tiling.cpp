//===- Tiling.cpp - The search for block sizes ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"
#include "CostModel.h"
#include "Pieces.h"
#include "mlir/IR/BuiltinTypes.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Support/Check.h"

using namespace mlir;

namespace tile::stablehlo {

SmallVector<int64_t> getSizes(const Piece &Spans) {
  return llvm::map_to_vector(Spans, [](const Span &S) { return S.Size; });
}

bool Tiling::isRagged() const {
  return llvm::any_of(Loops, std::mem_fn(&Loop::IsGroups));
}

int64_t Tiling::getMaxVisits() const {
  return Loops[getRootRank() - 1].getTrips() + Loops[getRootRank()].getTrips() -
         1;
}

int64_t Tiling::countSteps(size_t Count) const {
  bool HasVisits = Count > getRootRank() && isRagged();
  uint64_t Steps = HasVisits ? getMaxVisits() : 1;
  for (auto [Index, L] : llvm::enumerate(ArrayRef(Loops).take_front(Count)))
    if (!HasVisits || Index + 1 < getRootRank() || Index > getRootRank())
      Steps = llvm::SaturatingMultiply<uint64_t>(Steps, L.getTrips());
  return std::min<uint64_t>(Steps, INT64_MAX);
}

std::pair<int64_t, int64_t> Tiling::getStarts(const Span &S) const {
  int64_t Travel = S.moves() ? (Loops[S.Loop].getTrips() - 1) * S.Step : 0;
  return {S.Base + std::min<int64_t>(Travel, 0),
          S.Base + std::max<int64_t>(Travel, 0) + S.MaxShift};
}

/// The loops of \p Plan and what follows them, without the pieces.
static Tiling getSeed(const Tiling &Plan) {
  Tiling Seed;
  Seed.Loops = Plan.Loops;
  Seed.Roots = Plan.Roots;
  Seed.Anchors = Plan.Anchors;
  Seed.IsAligned = Plan.IsAligned;
  return Seed;
}

/// Gives loops to the root of \p Ops, and to its last reduction.
static Tiling createSeed(const OperationSet &Ops) {
  Tiling Seed;
  auto AddLoops = [&](Operation *Op, ArrayRef<int64_t> Extents) {
    Axes Added{Op, {}};
    for (int64_t Extent : Extents) {
      Added.Loops.push_back(Seed.Loops.size());
      Seed.Loops.push_back({Extent, 1});
    }
    return Added;
  };
  Seed.Roots = {AddLoops(Ops.front(), getShape(Ops.front()->getResult(0)))};
  int Rank = Seed.Loops.size();
  const auto *Anchor = llvm::find_if(
      Ops, [](Operation *Op) { return !getReducedExtents(Op).empty(); });
  if (Anchor == Ops.end())
    return Seed;
  Seed.Anchors = {AddLoops(*Anchor, getReducedExtents(*Anchor))};
  if (auto Ragged = dyn_cast<chlo::RaggedDotOp>(*Anchor); Ragged && Rank > 0) {
    // The first dimension gets the root's innermost loop.
    std::rotate(Seed.Loops.begin(), Seed.Loops.begin() + 1,
                Seed.Loops.begin() + Rank);
    for (int &Position : Seed.Roots.front().Loops)
      Position = (Position + Rank - 1) % Rank;
    Seed.Loops[Rank - sumsRaggedRows(Ragged)].IsGroups = true;
  }
  return Seed;
}

/// Starts from single elements and meets each demand in turn. With \p
/// InOneStep, the loops that only reduce have one trip.
static std::optional<Tiling> findSmallest(const OperationSet &Ops, Tiling Plan,
                                          bool InOneStep) {
  for (auto [Index, L] : llvm::enumerate(Plan.Loops))
    L.Block =
        InOneStep && Index >= Plan.getRootRank() && !L.IsGroups ? L.Extent : 1;
  std::optional<Demand> Unmet;
  while (failed(findPieces(Ops, Plan, Unmet))) {
    if (!Unmet || Plan.Loops[Unmet->Loop].IsGroups)
      return std::nullopt;
    Loop &L = Plan.Loops[Unmet->Loop];
    L.Block = std::min(L.Block * std::min(Unmet->Factor, L.Extent), L.Extent);
  }
  return Plan;
}

static std::optional<Tiling> evaluate(const OperationSet &Ops,
                                      const Tiling &Seed, ArrayRef<Loop> Loops,
                                      const Surroundings &Around) {
  Tiling Plan = getSeed(Seed);
  Plan.Loops.assign(Loops);
  std::optional<Demand> Unmet;
  if (failed(findPieces(Ops, Plan, Unmet)) || failed(estimate(Plan, Around)))
    return std::nullopt;
  return Plan;
}

namespace {

class Search {
public:
  Search(const OperationSet &Ops, const Tiling &Smallest,
         const Surroundings &Around)
      : Ops(Ops), Smallest(Smallest.Loops), Around(Around) {}

  /// Takes the best of the moves that halve a loop's trips, while one gains.
  /// With \p Trade, a move may also double the trips of another loop.
  Tiling improve(Tiling Best, bool Trade) const;

private:
  /// Gives loop \p Index about \p Trips even trips.
  void resize(MutableArrayRef<Loop> Loops, size_t Index, int64_t Trips) const;

  const OperationSet &Ops;
  /// Every block is a multiple of the one here.
  SmallVector<Loop> Smallest;
  const Surroundings &Around;
};

} // namespace

void Search::resize(MutableArrayRef<Loop> Loops, size_t Index,
                    int64_t Trips) const {
  Loop &L = Loops[Index];
  if (L.IsGroups)
    return;
  int64_t Even = llvm::divideCeil(L.Extent, std::max<int64_t>(Trips, 1));
  L.Block =
      std::min<int64_t>(llvm::alignTo(Even, Smallest[Index].Block), L.Extent);
}

Tiling Search::improve(Tiling Best, bool Trade) const {
  for (bool Improved = true; std::exchange(Improved, false);) {
    SmallVector<Loop> Current = Best.Loops;
    auto Try = [&](ArrayRef<Loop> Loops) {
      std::optional<Tiling> Next = evaluate(Ops, Best, Loops, Around);
      if (Next && Next->Bytes <= Around.Room && Next->Cycles < Best.Cycles) {
        Best = std::move(*Next);
        Improved = true;
      }
    };
    // Inner loops win ties, since they make DMAs contiguous.
    for (size_t Grown : llvm::reverse(llvm::seq(Current.size()))) {
      SmallVector<Loop> Loops = Current;
      resize(Loops, Grown, Current[Grown].getTrips() / 2);
      if (Current[Grown].getTrips() > 1)
        Try(Loops);
      for (size_t Shrunk = 0; Trade && Shrunk < Current.size(); ++Shrunk) {
        SmallVector<Loop> Traded = Loops;
        resize(Traded, Shrunk, Current[Shrunk].getTrips() * 2);
        Try(Traded);
      }
    }
  }
  return Best;
}

std::optional<Tiling> repeatTiling(const OperationSet &Ops,
                                   const Tiling &Earlier,
                                   const Surroundings &Around) {
  std::optional<Tiling> Plan = evaluate(Ops, Earlier, Earlier.Loops, Around);
  return Plan && Plan->Bytes <= Around.Room ? Plan : std::nullopt;
}

Tiling restoreTiling(const OperationSet &Ops, const Tiling &Earlier,
                     const Surroundings &Around) {
  std::optional<Tiling> Plan = evaluate(Ops, Earlier, Earlier.Loops, Around);
  TILE_CHECK(Plan, "a fusion lost its tiling");
  return *Plan;
}

static std::optional<Tiling> searchBlocks(const OperationSet &Ops,
                                          const Tiling &Seed,
                                          const Surroundings &Around,
                                          bool Trade) {
  int64_t Limit =
      Ops.size() > 1 ? Around.Room : getKernelBytes(Ops.front()->getContext());
  std::optional<Tiling> Best;
  for (bool InOneStep : {true, false}) {
    std::optional<Tiling> Plan = findSmallest(Ops, Seed, InOneStep);
    if (Plan && succeeded(estimate(*Plan, Around)) && Plan->Bytes <= Limit) {
      Search Blocks(Ops, *Plan, Around);
      Plan = Blocks.improve(std::move(*Plan), /*Trade=*/false);
      if (Trade && Plan->countSteps() > 1)
        Plan = Blocks.improve(std::move(*Plan), Trade);
      if (!Best || Plan->Cycles < Best->Cycles)
        Best = std::move(Plan);
    }
    if (Seed.Loops.size() == Seed.getRootRank())
      break;
  }
  // Tensors in VMEM need no blocks, but those on the way there may not fit.
  if (Best && Best->countSteps() > 1 && !Best->isRagged()) {
    SmallVector<Loop> Loops = Best->Loops;
    for (Loop &L : Loops)
      L.Block = L.Extent;
    if (std::optional<Tiling> Whole = evaluate(Ops, Seed, Loops, Around);
        Whole && Whole->Bytes <= Around.Room && Whole->Cycles < Best->Cycles)
      return Whole;
  }
  return Best;
}

std::optional<Tiling> Tiler::search(const OperationSet &Ops, const Tiling &Seed,
                                    const Surroundings &Around, bool Trade) {
  Signature Key = getSignature(Ops, Seed, Around);
  Key.insert(Key.end(), {Trade, uintptr_t(Around.HeadStart)});
  auto [Entry, IsNew] = Known.try_emplace(std::move(Key));
  if (!IsNew)
    return Entry->second ? evaluate(Ops, Seed, *Entry->second, Around)
                         : std::nullopt;
  std::optional<Tiling> Best = searchBlocks(Ops, Seed, Around, Trade);
  if (Best)
    Entry->second = Best->Loops;
  return Best;
}

std::optional<Tiling> Tiler::choose(const OperationSet &Ops,
                                    const Surroundings &Around) {
  Tiling Seed = createSeed(Ops);
  std::optional<Tiling> Plan = search(Ops, Seed, Around, /*Trade=*/false);
  // Blocks that cut tiles are slow: only a lone operation resorts to them.
  if (Plan || Ops.size() > 1)
    return Plan;
  Seed.IsAligned = false;
  return search(Ops, Seed, Around, /*Trade=*/false);
}

/// The pieces of \p Plan when all its loops move that can.
static std::optional<Tiling> probe(const Tiling &Plan) {
  OperationSet Ops;
  for (const Node &N : llvm::reverse(Plan.Nodes))
    if (N.Op)
      Ops.insert(N.Op);
  return findSmallest(Ops, getSeed(Plan), /*InOneStep=*/false);
}

/// For each loop of \p Follower, the one of \p Leader that moves along the same
/// dimension of a tensor that both have.
static SmallVector<int> matchLoops(const Tiling &Leader,
                                   const Tiling &Follower) {
  SmallVector<std::pair<const Node *, const Node *>> Shared;
  for (const Node &Own : Follower.Nodes)
    for (const Node &Other : Leader.Nodes)
      if (Own.Tensor == Other.Tensor)
        Shared.emplace_back(&Own, &Other);
  llvm::sort(Shared, [](const auto &A, const auto &B) {
    return std::pair(getBytes(A.first->Tensor), B) >
           std::pair(getBytes(B.first->Tensor), A);
  });
  SmallVector<int> Matches(Follower.Loops.size(), Span::NoLoop);
  for (auto [Own, Other] : Shared)
    for (auto [S, T] : llvm::zip(Own->Spans, Other->Spans))
      if (S.moves() && T.moves() && Matches[S.Loop] == Span::NoLoop &&
          !llvm::is_contained(Matches, T.Loop))
        Matches[S.Loop] = T.Loop;
  return Matches;
}

std::optional<Tiling> Tiler::join(const OperationSet &Ops, const Tiling &Leader,
                                  const Tiling &Follower,
                                  const Surroundings &Around) {
  std::optional<Tiling> Leading = probe(Leader), Following = probe(Follower);
  if (!Leading || !Following || Follower.isRagged() || !Leader.IsAligned)
    return std::nullopt;
  SmallVector<int> Matches = matchLoops(*Leading, *Following);
  Tiling Seed = getSeed(Leader);
  auto Follow = [&](ArrayRef<Axes> From, SmallVectorImpl<Axes> &To) {
    for (const Axes &Each : From)
      for (int &Position : To.emplace_back(Each).Loops)
        if (Position != Span::NoLoop)
          Position = Matches[Position];
  };
  Follow(Follower.Roots, Seed.Roots);
  Follow(Follower.Anchors, Seed.Anchors);
  return search(Ops, Seed, Around, /*Trade=*/false);
}

Tiling Tiler::tune(const OperationSet &Ops, const Tiling &Plan,
                   const Surroundings &Around) {
  Tiling Same = restoreTiling(Ops, Plan, Around);
  std::optional<Tiling> Tuned =
      search(Ops, getSeed(Plan), Around, /*Trade=*/true);
  return Tuned && (Tuned->Cycles < Same.Cycles || Same.Bytes > Around.Room)
             ? *Tuned
             : Same;
}

bool canTile(Operation *Op) {
  OperationSet Ops;
  Ops.insert(Op);
  int64_t Room = getKernelBytes(Op->getContext());
  std::optional<Tiling> Plan =
      findSmallest(Ops, createSeed(Ops), /*InOneStep=*/true);
  return Plan && succeeded(estimate(*Plan, {Room, isSmall})) &&
         Plan->Bytes <= Room;
}

} // namespace tile::stablehlo
