//===- Box.h - Some elements of a tiled array -------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_BOX_H
#define TILE_LIB_SIM_BOX_H

#include "tile/Layout/TiledLayout.h"
#include "tile/Target/Machine.h"
#include <array>
#include <vector>

namespace tile::sim {

using RowMask = std::array<uint32_t, NumLanes>;

/// The bits of a buffer that some elements take.
class BitRuns {
public:
  RowMask getMask(int64_t Row) const;
  bool overlaps(const BitRuns &Other) const;
  bool empty() const { return Runs.empty(); }
  int64_t getFirstRow() const { return Runs.front().Row; }
  int64_t getLastRow() const { return Runs.back().Row; }

private:
  friend struct Box;

  /// The same bits of neighbouring words.
  struct Run {
    int64_t Row;
    uint8_t FirstLane;
    uint8_t EndLane;
    uint32_t Bits;
  };
  llvm::ArrayRef<Run> getRuns(int64_t Row) const;

  /// Sorted by row.
  std::vector<Run> Runs;
};

/// A range in each dimension of an array, which may stick out of it.
struct Box {
  /// The part that lies in the array.
  Box clip() const;
  /// The part that lies in \p Other, a box of the same array.
  Box intersect(const Box &Other) const;
  bool empty() const;
  bool overlaps(const Box &Other) const;
  /// Elements outside the array lie where their addresses would lead.
  BitRuns getFootprint() const;

  bool operator==(const Box &) const = default;

  AddressSpace Space;
  /// Of the buffer, in which the array starts after Row rows.
  int64_t Address;
  int64_t Row;
  TiledLayout Layout;
  llvm::SmallVector<int64_t, 4> Begins, Ends;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_BOX_H
