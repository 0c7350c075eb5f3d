//===- Units.h - The state of the units behind queues -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_UNITS_H
#define TILE_LIB_SIM_UNITS_H

#include "Vector.h"
#include "tile/Target/Machine.h"
#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace tile::sim {

/// The values of the results. The scoreboard knows when they are ready.
using ResultQueue = std::deque<Vector *>;

struct CrossLaneUnit {
  ResultQueue Results;
  /// The matrix to transpose, with a word for each element. The padding spreads
  /// a row over the sets of the host's cache.
  uint32_t Columns[NumLanes][NumLanes + 16] = {};
  unsigned NumRows = 0;
  unsigned ElementBits = 0;
};

/// Every operand type converts to float exactly, and so does any sum of the
/// products of two 8-bit integers that one push can make.
class Weights {
public:
  /// The columns that lie together for all rows, so that they stay in cache.
  static constexpr unsigned PanelWidth = 32;

  explicit Weights(unsigned Edge)
      : Edge(Edge), Lines(Edge * Edge / PanelWidth) {}

  /// Row k follows row k - 1 at a distance of PanelWidth.
  float *getAddress(unsigned Row, unsigned Column) {
    return Lines[Column / PanelWidth * Edge + Row].Values + Column % PanelWidth;
  }
  void clear() {
    if (std::exchange(HasValues, false))
      std::fill(Lines.begin(), Lines.end(), Line());
    NumRows = NumColumns = Depth = Width = 0;
    IsInteger.reset();
  }

  unsigned Edge;
  /// How many were staged as rows, and how many as columns.
  unsigned NumRows = 0;
  unsigned NumColumns = 0;
  /// The rows from Depth on and the columns from Width on are zero.
  unsigned Depth = 0;
  unsigned Width = 0;
  std::optional<bool> IsInteger;
  bool HasValues = false;

private:
  struct alignas(64) Line {
    float Values[PanelWidth];
  };
  std::vector<Line> Lines;
};

struct MatrixUnit {
  struct Accumulator {
    /// Null for zeros.
    Vector *Halves[2] = {};
  };

  ResultQueue Results;
  Weights Staged;
  Weights Latched;
  std::vector<Accumulator> Accumulators;
  /// From mxu.prepare.
  Vector *RightHalf = nullptr;
};

struct RandomGenerator {
  Vector Keys = {};
  uint32_t Counter = 0;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_UNITS_H
