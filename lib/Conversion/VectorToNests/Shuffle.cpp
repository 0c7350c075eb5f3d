//===- Shuffle.cpp - Moves that scatter lanes -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "tile/Cost/Tuning.h"
#include "tile/Layout/LaneShuffle.h"
#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// Whether a trip's code is small enough, and the machine can move the lanes.
static bool canShuffle(RegisterBuilder &B, const IndexMap &Map, unsigned Lanes,
                       unsigned From, const Expr *Source) {
  if ((Map[From].Steps[Lanes] == 0 &&
       Map.getLaneImage(Lanes).Kind != LaneImage::Repeated) ||
      !hasConstantLanes(Map, Lanes, From))
    return false;
  bool OnlyRotates =
      Map[From].Steps[Lanes] == 1 && Map[From].Divisor == 1 &&
      Map[From].Modulus == Source->getShape()[From] &&
      llvm::any_of(llvm::seq(Map.getSourceRank()),
                   [&](unsigned Dim) {
                     return Map[Dim].Divisor == Map[From].Modulus &&
                            Map[Dim].Steps == Map[From].Steps;
                   }) &&
      Map.getShape()[Lanes] % Map[From].Modulus == 0;
  if (!OnlyRotates && !B.has(Feature::GatherLanes))
    return false;
  int64_t Sources = countShuffleSources(Map, Lanes, From), Registers = 1;
  Shape Extents = RegisterLayout(Map.getShape(), Lanes).getRegisterShape();
  for (auto [Period, Size, Extent] : llvm::zip_equal(
           findShufflePeriods(Map, Lanes, From), Map.getShape(), Extents))
    Registers *= llvm::divideCeilSigned(std::min(Period, Size), Extent);
  // Each may need a constant register of lane numbers.
  int64_t Room = B.getGeneration().getMemoryBytes(VMEM) / Tuning::TableShare /
                 2 / (NumWords * sizeof(uint32_t));
  return Sources <= Tuning::MaxShuffled &&
         Sources * Registers <= std::min(Room, Tuning::MaxShuffledPerTrip);
}

/// The whole registers after which \p Map repeats along \p Dim, or 0.
static int64_t findRepetition(const IndexMap &Map, unsigned Dim) {
  int64_t Period = RegisterWidth;
  for (unsigned From : llvm::seq(Map.getSourceRank()))
    if (Map[From].Steps[Dim] != 0)
      Period = std::lcm(Period, Map[From].Divisor * Map[From].Modulus);
  return Period;
}

const Expr *nest::shuffleLanes(Planner &P, const Expr *Source,
                               const IndexMap &Map, unsigned Lanes) {
  RegisterBuilder &B = P.getBuilder();
  OptionalDim From = P.chooseLayout(Source).getLaneDim();
  if (!From)
    return nullptr;
  Shape Sizes(Map.getShape());
  if (int64_t Period = findRepetition(Map, Lanes);
      Period != 0 && Period < Sizes[Lanes]) {
    IndexMap Repeat = IndexMap::identity(Sizes);
    Repeat[Lanes].Modulus = Sizes[Lanes] = Period;
    const Expr *Once = shuffleLanes(
        P, Source, Map.after(IndexMap::identity(Sizes)).value_or(Map), Lanes);
    return Once ? P.remap(Once, Repeat) : nullptr;
  }
  RegisterLayout Layout(Sizes, Lanes);
  IndexMap Squeezed = Map.dropUnitDims();
  unsigned Along = Layout.dropUnitDims().getLaneDim().value_or(0);
  if (!canShuffle(B, Squeezed, Along, *From, Source))
    return nullptr;
  // A source is read in whole registers, and some more than once.
  Source = P.alongLanes(Source, *From);
  if (Source->crossesLanes() || Source->getCost() > Tuning::MaxRecomputedCost)
    Source = P.materialize(
        Source, {Source->getShape(), From},
        P.canKeepPacked({Source->getShape(), From}, Source->getElementType()));
  B.remark("picks lanes in the cross-lane unit");
  ScopedLocation Scope(B, Mark::Relayout);
  StatedMap Stated = B.getIndices().state(Squeezed, B.getContext());
  const Expr *Shuffled = P.create<ShuffleOp>(
      Source->getElementType(), Squeezed.getShape(), Source->getValue(),
      Stated.Symbols, Stated.Map, Stated.Divisors, Stated.Moduli, Along, *From);
  return P.materialize(Shuffled, Layout,
                       Source->comesPacked() &&
                           P.canKeepPacked(Layout, Source->getElementType()));
}
