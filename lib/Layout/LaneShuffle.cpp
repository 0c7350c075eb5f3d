//===- LaneShuffle.cpp - Index maps that scatter lanes --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/LaneShuffle.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <numeric>

using namespace llvm;
using namespace tile::nest;

/// What may be added to the sum of a coordinate without changing its lane.
static int64_t getLanePeriod(const IndexMap::Coordinate &Source) {
  return Source.Divisor *
         (Source.Modulus % RegisterWidth != 0 ? Source.Modulus : RegisterWidth);
}

Shape tile::nest::findShufflePeriods(const IndexMap &Map, unsigned Lanes,
                                     unsigned From) {
  Shape Periods = RegisterLayout(Map.getShape(), Lanes).getRegisterShape();
  for (auto [Dim, Period] : enumerate(Periods)) {
    int64_t Extent = Period;
    for (unsigned Other : seq(Map.getSourceRank())) {
      const IndexMap::Coordinate &Source = Map[Other];
      if (Other != From && Source.Steps[Lanes] == 0)
        continue;
      int64_t Sum = Other == From ? getLanePeriod(Source) : Source.Divisor;
      Period = std::lcm(Period, Sum / std::gcd(Sum, Source.Steps[Dim]));
    }
    if (Period == Extent)
      Period = 1;
  }
  return Periods;
}

bool tile::nest::hasConstantLanes(const IndexMap &Map, unsigned Lanes,
                                  unsigned From) {
  return all_of(seq(Map.getSourceRank()), [&](unsigned Dim) {
    const IndexMap::Coordinate &Source = Map[Dim];
    int64_t Multiple =
        (Source.Offset - Source.Offset.getConstant()).getKnownMultiple();
    if (Dim == From)
      return Multiple % getLanePeriod(Source) == 0;
    return Source.Steps[Lanes] == 0 || Multiple % Source.Divisor == 0;
  });
}

LaneShuffle::LaneShuffle(const IndexMap &Map, unsigned From,
                         const Window &Result, IndexTable &Table) {
  SmallVector<SmallVector<Position, 0>, 0> Origins;
  for (Position At : Result.Rows) {
    SmallVector<Position, 0> &Own = Origins.emplace_back();
    Picks.emplace_back().fill(Unused);
    for (int32_t &Pick :
         MutableArrayRef(Picks.back()).take_front(Result.Width)) {
      Position Source = Map.apply(At, Table);
      LinearIndex Lane = Table.mod(Source[From], RegisterWidth);
      TILE_CHECK(Lane.isConstant(), "the steps break a shuffle's pattern");
      Source[From] = Source[From] - Lane;
      size_t Number = find(Own, Source) - Own.begin();
      if (Number == Own.size())
        Own.push_back(std::move(Source));
      if (Number == Sources.size())
        Sources.push_back({{}, From, 1});
      Sources[Number].Width =
          std::max(Sources[Number].Width, Lane.getConstant() + 1);
      Pick = int32_t(Number * RegisterWidth + Lane.getConstant());
      if (Result.LaneDim)
        At[*Result.LaneDim] = At[*Result.LaneDim] + 1;
    }
  }
  // A row that needs fewer sources reads its last one again.
  for (auto [Number, Source] : enumerate(Sources))
    for (ArrayRef<Position> Own : Origins)
      Source.Rows.push_back(Own[std::min(Number, Own.size() - 1)]);
}

int64_t tile::nest::countShuffleSources(const IndexMap &Map, unsigned Lanes,
                                        unsigned From) {
  IndexMap Fixed = Map;
  for (unsigned Dim : seq(Map.getSourceRank()))
    Fixed[Dim].Offset = Map[Dim].Offset.getConstant();
  IndexTable Table;
  Window First = {{Position(Map.getShape().size())},
                  Lanes,
                  std::min(Map.getShape()[Lanes], RegisterWidth)};
  return std::ssize(LaneShuffle(Fixed, From, First, Table).Sources);
}
