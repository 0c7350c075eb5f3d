//===- View.cpp - Where a vector lies in memory ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Analysis/View.h"
#include "tile/Cost/Costs.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Target.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

static TiledLayout findLayout(Value Array) {
  auto Scratch = dyn_cast<ScratchType>(Array.getType());
  if (!Scratch)
    return getLayout(Array);
  return TiledLayout(Scratch.getShape(),
                     TiledLayout::WordBits / Scratch.getPacking(),
                     RegisterHeight * Scratch.getPacking());
}

Buffer::Buffer(Value Array)
    : Array(Array), Root(getRootBuffer(Array)), Layout(findLayout(Array)) {}

bool Buffer::isPromotable() const {
  auto Scratch = Array.getDefiningOp<ScratchOp>();
  return Scratch && Scratch.getPromotable();
}

bool Buffer::isReplicated() const {
  return isScratch() && cast<ScratchType>(Array.getType()).getReplicated();
}

unsigned nest::countLaneShifts(const IndexMap &Map, unsigned Dim) {
  const IndexMap::Coordinate &Lanes = Map[Dim];
  if (Lanes.Divisor > 1)
    return 0;
  unsigned ShiftingDims = 0;
  for (auto [Step, Size] : llvm::zip_equal(Lanes.Steps, Map.getShape()))
    ShiftingDims += Size > 1 && Step % RegisterWidth != 0;
  // One dimension runs along the lanes. Another shifts each row differently.
  if (ShiftingDims > 1)
    return RegisterHeight;
  return Lanes.Offset.getKnownMultiple() % RegisterWidth != 0;
}

AxisList nest::mapAxes(const AxisList &Source, const IndexMap &Map) {
  AxisList Axes(Map.getShape().size());
  for (auto [From, Axis] : llvm::enumerate(Source))
    if (OptionalDim Dim = Map.getShiftedDim(From); Dim && Axis)
      Axes[*Dim] = {Axis->Dim, Axis->Offset + Map[From].Offset};
  return Axes;
}

AxisList View::getAxes() const {
  AxisList Memory;
  for (unsigned Dim : llvm::seq(Map.getSourceRank()))
    Memory.push_back(MemoryAxis{Dim, 0});
  return mapAxes(Memory, Map);
}

RegisterLayout View::getLayout() const {
  OptionalDim LaneDim;
  for (auto [Dim, Step] : llvm::enumerate(Map[Map.getSourceRank() - 1].Steps))
    if (Step == 1 && Map.getShape()[Dim] > 1)
      LaneDim = Dim;
  return {Map.getShape(), LaneDim, Storage->isReplicated()};
}

unsigned View::getCost() const {
  return 1 + (Storage->getLayout().getPacking() > 1) +
         countLaneShifts(Map, Map.getSourceRank() - 1) *
             Costs(getMachine(ElementType.getContext())).getCrossLane();
}

bool View::isSameAs(const View &Other) const {
  return Storage == Other.Storage &&
         Map.dropUnitDims() == Other.Map.dropUnitDims();
}

/// How far an index gets below and above its offset.
static std::pair<int64_t, int64_t> getReach(const IndexMap &Map, unsigned Dim) {
  int64_t Least = 0, Greatest = 0;
  for (auto [Step, Size] : llvm::zip_equal(Map[Dim].Steps, Map.getShape()))
    (Step < 0 ? Least : Greatest) += Step * (Size - 1);
  return {Least, Greatest};
}

bool View::isApartFrom(const View &Other) const {
  return Storage == Other.Storage &&
         llvm::any_of(llvm::seq(Map.getSourceRank()), [&](unsigned Dim) {
           const IndexMap::Coordinate &Mine = Map[Dim],
                                      &Theirs = Other.Map[Dim];
           std::optional<int64_t> Gap =
               Theirs.Offset.getDistanceFrom(Mine.Offset);
           if (!Gap || Mine.Divisor * Theirs.Divisor > 1 || Mine.Modulus ||
               Theirs.Modulus)
             return false;
           auto [First, Last] = getReach(Map, Dim);
           auto [TheirFirst, TheirLast] = getReach(Other.Map, Dim);
           return Last < TheirFirst + *Gap || TheirLast + *Gap < First;
         });
}
