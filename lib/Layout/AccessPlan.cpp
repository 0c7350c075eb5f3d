//===- AccessPlan.cpp - Loads and stores for a list of rows ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/AccessPlan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include <algorithm>

using namespace llvm;
using namespace tile;
using namespace tile::nest;

namespace {
/// A sublane, and how far its row lies after the row of the first sublane.
struct Neighbour {
  int64_t Sublane, Distance;
};
} // namespace

constexpr int64_t PatternBits = 4;

static RowAccess findStrided(const LinearIndex &FirstRow,
                             ArrayRef<Neighbour> Neighbours) {
  int64_t First = Neighbours.front().Sublane;
  RowAccess Best{FirstRow - First, 1, 1u << First, std::nullopt};
  for (const Neighbour &Second : Neighbours.drop_front()) {
    int64_t Stride = Second.Distance / (Second.Sublane - First);
    unsigned Mask = 0;
    for (auto [Sublane, Distance] : Neighbours)
      if (Distance == (Sublane - First) * Stride)
        Mask |= 1u << Sublane;
    if (popcount(Mask) > popcount(Best.SublaneMask))
      Best = {FirstRow - First * Stride, Stride, Mask, std::nullopt};
  }
  return Best;
}

static RowAccess findShuffled(const LinearIndex &FirstRow,
                              ArrayRef<Neighbour> Neighbours) {
  constexpr int64_t Reach = 1 << PatternBits;
  int64_t Lowest = 0;
  for (const Neighbour &Near : Neighbours)
    if (Near.Distance > -Reach)
      Lowest = std::min(Lowest, Near.Distance);
  RowAccess Access{FirstRow + Lowest, 1, 0, 0};
  for (auto [Sublane, Distance] : Neighbours)
    if (Distance >= Lowest && Distance < Lowest + Reach) {
      Access.SublaneMask |= 1u << Sublane;
      *Access.Pattern |= uint32_t(Distance - Lowest) << (PatternBits * Sublane);
    }
  return Access;
}

SmallVector<RowAccess, 2>
tile::nest::planAccesses(ArrayRef<std::optional<LinearIndex>> Rows,
                         bool CanShuffle) {
  SmallVector<RowAccess, 2> Plan;
  unsigned Covered = 0;
  for (auto [First, FirstRow] : enumerate(Rows)) {
    if (!FirstRow || Covered >> First & 1)
      continue;
    SmallVector<Neighbour, 8> Neighbours;
    for (auto [Sublane, Row] : enumerate(Rows))
      if (Row && !(Covered >> Sublane & 1))
        if (std::optional<int64_t> Distance = Row->getDistanceFrom(*FirstRow))
          Neighbours.push_back({int64_t(Sublane), *Distance});

    RowAccess Best = findStrided(*FirstRow, Neighbours);
    if (CanShuffle) {
      RowAccess Shuffled = findShuffled(*FirstRow, Neighbours);
      if (popcount(Shuffled.SublaneMask) > popcount(Best.SublaneMask))
        Best = Shuffled;
    }
    Covered |= Best.SublaneMask;
    Plan.push_back(Best);
  }
  return Plan;
}
