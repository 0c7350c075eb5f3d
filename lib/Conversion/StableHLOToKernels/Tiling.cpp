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
#include "tile/Dialect/StableHLO/Program.h"

using namespace mlir;

namespace tile::stablehlo {

SmallVector<int64_t> getSizes(const Piece &Spans) {
  return llvm::map_to_vector(Spans, [](const Span &S) { return S.Size; });
}

int64_t Tiling::countSteps() const {
  uint64_t Steps = 1;
  for (const Loop &L : Loops)
    Steps = llvm::SaturatingMultiply<uint64_t>(Steps, L.getTrips());
  return std::min<uint64_t>(Steps, INT64_MAX);
}

std::pair<int64_t, int64_t> Tiling::getStarts(const Span &S) const {
  int64_t Travel = S.moves() ? (Loops[S.Loop].getTrips() - 1) * S.Step : 0;
  return {S.Base + std::min<int64_t>(Travel, 0),
          S.Base + std::max<int64_t>(Travel, 0) + S.MaxShift};
}

namespace {

class Search {
public:
  Search(const OperationSet &Ops, Operation *Anchor, bool Aligned = true)
      : Ops(Ops), Anchor(Anchor), Aligned(Aligned) {}

  /// Starts from single elements and meets each demand in turn.
  std::optional<Tiling> findSmallest();
  std::optional<Tiling> evaluate(ArrayRef<Loop> Loops) const;
  /// Takes the best of the moves that halve a loop's trips, while one gains.
  /// With \p Trade, a move may also double the trips of another loop.
  Tiling improve(Tiling Best, bool Trade) const;

private:
  /// Gives loop \p Index about \p Trips even trips.
  void resize(MutableArrayRef<Loop> Loops, size_t Index, int64_t Trips) const;

  const OperationSet &Ops;
  Operation *Anchor;
  bool Aligned;
  /// Every block is a multiple of the one here.
  SmallVector<Loop> Smallest;
};

} // namespace

static std::optional<Tiling> price(Tiling Plan) {
  std::optional<double> Cycles = estimateCycles(Plan);
  if (!Cycles)
    return std::nullopt;
  Plan.Cycles = *Cycles;
  return Plan;
}

std::optional<Tiling> Search::evaluate(ArrayRef<Loop> Loops) const {
  Tiling Plan;
  Plan.Loops.assign(Loops);
  Plan.Anchor = Anchor;
  std::optional<Demand> Unmet;
  if (failed(findPieces(Ops, Plan, Aligned, Unmet)))
    return std::nullopt;
  return price(std::move(Plan));
}

std::optional<Tiling> Search::findSmallest() {
  Tiling Plan;
  Plan.Anchor = Anchor;
  for (int64_t Extent :
       cast<ShapedType>(Ops.front()->getResult(0).getType()).getShape())
    Plan.Loops.push_back({Extent, 1});
  if (Anchor)
    for (int64_t Extent : getReducedExtents(Anchor))
      Plan.Loops.push_back({Extent, 1});
  std::optional<Demand> Unmet;
  while (failed(findPieces(Ops, Plan, Aligned, Unmet))) {
    if (!Unmet)
      return std::nullopt;
    Loop &L = Plan.Loops[Unmet->Loop];
    L.Block = std::min(L.Block * std::min(Unmet->Factor, L.Extent), L.Extent);
  }
  Smallest = Plan.Loops;
  return price(std::move(Plan));
}

void Search::resize(MutableArrayRef<Loop> Loops, size_t Index,
                    int64_t Trips) const {
  Loop &L = Loops[Index];
  int64_t Even = llvm::divideCeil(L.Extent, std::max<int64_t>(Trips, 1));
  L.Block =
      std::min<int64_t>(llvm::alignTo(Even, Smallest[Index].Block), L.Extent);
}

Tiling Search::improve(Tiling Best, bool Trade) const {
  for (bool Improved = true; std::exchange(Improved, false);) {
    SmallVector<Loop> Current = Best.Loops;
    auto Try = [&](ArrayRef<Loop> Loops) {
      std::optional<Tiling> Next = evaluate(Loops);
      if (Next && Next->Cycles < Best.Cycles) {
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
                                   const Tiling &Earlier) {
  return Search(Ops, Earlier.Anchor).evaluate(Earlier.Loops);
}

static std::optional<Tiling> searchAll(const OperationSet &Ops, bool Trade) {
  SmallVector<Operation *, 2> Anchors = {nullptr};
  if (const auto *Last = llvm::find_if(
          Ops, [](Operation *Op) { return !getReducedExtents(Op).empty(); });
      Last != Ops.end())
    Anchors.push_back(*Last);

  std::optional<Tiling> Best;
  for (bool Aligned : {true, false}) {
    for (Operation *Anchor : Anchors) {
      Search Blocks(Ops, Anchor, Aligned);
      std::optional<Tiling> Plan = Blocks.findSmallest();
      if (Plan)
        Plan = Blocks.improve(std::move(*Plan), /*Trade=*/false);
      if (Plan && Trade && Plan->countSteps() > 1)
        Plan = Blocks.improve(std::move(*Plan), Trade);
      if (Plan && (!Best || Plan->Cycles < Best->Cycles))
        Best = std::move(Plan);
    }
    // Blocks that cut tiles are slow: only a lone operation resorts to them.
    if (Best || Ops.size() > 1)
      break;
  }
  return Best;
}

std::optional<Tiling> chooseTiling(const OperationSet &Ops) {
  return searchAll(Ops, /*Trade=*/false);
}

Tiling tuneTiling(const OperationSet &Ops, Tiling Plan) {
  std::optional<Tiling> Tuned = searchAll(Ops, /*Trade=*/true);
  return Tuned && Tuned->Cycles < Plan.Cycles ? *Tuned : Plan;
}

bool canTile(Operation *Op) {
  OperationSet Ops;
  Ops.insert(Op);
  return Search(Ops, nullptr).findSmallest().has_value();
}

} // namespace tile::stablehlo
