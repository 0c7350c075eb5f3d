//===- LaneShuffle.h - Index maps that scatter lanes ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_LANESHUFFLE_H
#define TILE_LAYOUT_LANESHUFFLE_H

#include "tile/Layout/IndexMap.h"
#include <array>

namespace tile::nest {

// In these, a map's result has its lanes along `Lanes`, and its source along
// `From`.

/// The distances, in each dimension of the result, after which windows take the
/// same lanes of their sources again. 1 stands for any whole register.
Shape findShufflePeriods(const IndexMap &Map, unsigned Lanes, unsigned From);

/// Whether each element's lane in the source is a constant, in loops whose
/// steps are multiples of those periods.
bool hasConstantLanes(const IndexMap &Map, unsigned Lanes, unsigned From);

/// How one register is put together from aligned registers of the source.
struct LaneShuffle {
  LaneShuffle(const IndexMap &Map, unsigned From, const Window &Result,
              IndexTable &Table);

  static constexpr int32_t Unused = -1;

  llvm::SmallVector<Window, 0> Sources;
  /// For each row and lane: 128 times the number of its source, plus its lane
  /// there.
  llvm::SmallVector<std::array<int32_t, RegisterWidth>, 0> Picks;
};

/// Those of the first register.
int64_t countShuffleSources(const IndexMap &Map, unsigned Lanes, unsigned From);

} // namespace tile::nest

#endif // TILE_LAYOUT_LANESHUFFLE_H
