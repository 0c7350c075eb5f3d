//===- Effort.h - Instructions by kind --------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_COST_EFFORT_H
#define TILE_COST_EFFORT_H

#include <algorithm>
#include <array>

namespace tile {

/// Counts vector instructions by the slot or unit that limits them.
struct Effort {
  double Alu = 0, Loads = 0, Stores = 0;
  /// The pushes and pops of the matrix units.
  double Pushes = 0, Pops = 0;
  /// Each of these is a push and a pop. The first kind is pushed by an ALU.
  double Transcendental = 0, CrossLane = 0;

  Effort operator+(const Effort &Other) const {
    return {Alu + Other.Alu,
            Loads + Other.Loads,
            Stores + Other.Stores,
            Pushes + Other.Pushes,
            Pops + Other.Pops,
            Transcendental + Other.Transcendental,
            CrossLane + Other.CrossLane};
  }
  Effort operator*(double Times) const {
    return {Alu * Times,      Loads * Times, Stores * Times,
            Pushes * Times,   Pops * Times,  Transcendental * Times,
            CrossLane * Times};
  }
  Effort &operator+=(const Effort &Other) { return *this = *this + Other; }

  double getInstructions() const {
    return Alu + Loads + Stores + Pushes + Pops +
           2 * (Transcendental + CrossLane);
  }
};

/// How many instructions of each kind a cycle has room for.
struct IssueRates {
  double Alu, Loads, Stores;
  /// Loads and stores together.
  double Accesses;
  double Pops, Transcendental, CrossLane;

  /// The cycles that each of them takes.
  using Cycles = std::array<double, 7>;

  Cycles split(const Effort &Work) const {
    return {(Work.Alu + Work.Transcendental) / Alu,
            Work.Loads / Loads,
            Work.Stores / Stores,
            (Work.Loads + Work.Stores) / Accesses,
            (Work.Pops + Work.Transcendental + Work.CrossLane) / Pops,
            Work.Transcendental / Transcendental,
            Work.CrossLane / CrossLane};
  }
  /// The cycles of \p Work, if nothing in it waits for a result.
  double getCycles(const Effort &Work) const {
    return std::ranges::max(split(Work));
  }
};

} // namespace tile

#endif // TILE_COST_EFFORT_H
