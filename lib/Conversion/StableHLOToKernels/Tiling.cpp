//===- Tiling.cpp - Chooses the blocks of a fusion ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tiling.h"
#include "CostModel.h"
#include "Pieces.h"
#include "mlir/IR/BuiltinTypes.h"
#include "tile/Conversion/StableHLO/Program.h"

using namespace mlir;

namespace tile::stablehlo {

SmallVector<int64_t> getSizes(const Piece &Spans) {
  return llvm::map_to_vector(Spans, [](Span S) { return S.Size; });
}

int64_t Tiling::countSteps() const {
  int64_t Steps = 1;
  for (const Loop &L : Loops)
    Steps = llvm::SaturatingMultiply<uint64_t>(Steps, L.getTrips());
  return Steps;
}

static std::optional<Tiling> price(Tiling Plan) {
  std::optional<double> Cycles = estimateCycles(Plan);
  if (!Cycles)
    return std::nullopt;
  Plan.Cycles = *Cycles;
  return Plan;
}

static std::optional<Tiling> evaluate(const OperationSet &Ops,
                                      ArrayRef<Loop> Loops, Operation *Anchor,
                                      bool Aligned) {
  Tiling Plan{llvm::to_vector(Loops), Anchor, {}, 0};
  std::optional<Demand> Unmet;
  if (failed(findPieces(Ops, Plan, Aligned, Unmet)))
    return std::nullopt;
  return price(std::move(Plan));
}

std::optional<Tiling> repeatTiling(const OperationSet &Ops,
                                   const Tiling &Earlier) {
  return evaluate(Ops, Earlier.Loops, Earlier.Anchor, /*Aligned=*/true);
}

/// Starts from single elements and meets each demand in turn.
static std::optional<Tiling> findSmallest(const OperationSet &Ops,
                                          Operation *Anchor, bool Aligned) {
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
  return price(std::move(Plan));
}

/// Halves the trips of whichever loop gains most, until none does.
static Tiling grow(const OperationSet &Ops, Tiling Best, bool Aligned) {
  SmallVector<Loop> Smallest = Best.Loops;
  for (bool Improved = true; std::exchange(Improved, false);) {
    SmallVector<Loop> Current = Best.Loops;
    // Inner loops win ties, since they make DMAs contiguous.
    for (size_t Index : llvm::reverse(llvm::seq(Current.size()))) {
      SmallVector<Loop> Loops = Current;
      Loop &L = Loops[Index];
      if (L.getTrips() == 1)
        continue;
      int64_t Even = llvm::divideCeil(L.Extent, L.getTrips() / 2);
      L.Block = std::min<int64_t>(llvm::alignTo(Even, Smallest[Index].Block),
                                  L.Extent);
      std::optional<Tiling> Next = evaluate(Ops, Loops, Best.Anchor, Aligned);
      if (Next && Next->Cycles < Best.Cycles) {
        Best = std::move(*Next);
        Improved = true;
      }
    }
  }
  return Best;
}

std::optional<Tiling> chooseTiling(const OperationSet &Ops) {
  SmallVector<Operation *, 2> Anchors = {nullptr};
  if (const auto *Last = llvm::find_if(
          Ops, [](Operation *Op) { return !getReducedExtents(Op).empty(); });
      Last != Ops.end())
    Anchors.push_back(*Last);

  std::optional<Tiling> Best;
  for (bool Aligned : {true, false}) {
    for (Operation *Anchor : Anchors) {
      std::optional<Tiling> Plan = findSmallest(Ops, Anchor, Aligned);
      if (Plan)
        Plan = grow(Ops, std::move(*Plan), Aligned);
      if (Plan && (!Best || Plan->Cycles < Best->Cycles))
        Best = std::move(Plan);
    }
    // Blocks that cut tiles are slow: only a lone operation resorts to them.
    if (Best || Ops.size() > 1)
      break;
  }
  return Best;
}

bool canTile(Operation *Op) {
  OperationSet Ops;
  Ops.insert(Op);
  return findSmallest(Ops, nullptr, /*Aligned=*/true).has_value();
}

} // namespace tile::stablehlo
