//===- Scoreboard.h - When things are ready ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_SCOREBOARD_H
#define TILE_LIB_SIM_SCOREBOARD_H

#include "Clock.h"
#include "Executable.h"
#include <array>
#include <deque>
#include <vector>

namespace tile::sim {

/// All that decides when a core's bundles issue. It holds no vector's value.
struct Scoreboard {
  struct Queue {
    /// What messages call the unit.
    const char *Name;
    unsigned Depth;
    StallCause Cause;
    /// When each result can be popped.
    std::deque<uint64_t> ReadyCycles = {};
    /// For a cross-lane unit, when the unfinished transpose began.
    std::optional<uint64_t> TransposeCycle = std::nullopt;
    /// For a matrix unit, when each accumulator can be read.
    std::vector<uint64_t> Accumulators = {};
  };

  explicit Scoreboard(const Generation &Gen);

  /// By register code.
  std::array<uint64_t, NoRegister + 1> ReadyCycles = {};
  std::array<uint64_t, MaxPorts> PortFreeCycles = {};
  /// When a load can see every vector store so far. Each row of VMEM knows when
  /// one can see its own.
  uint64_t AllStoredCycle = 0;
  /// By kind of unit, then by unit.
  std::array<std::vector<Queue>, llvm::Tile::Mxu + 1> Queues;
};

/// What an instruction does to time, beyond its registers and its port. These
/// read only scalars.
struct TimingRule {
  /// Stalls the bundle, before any of its operations executes.
  Handler Await = nullptr;
  /// Notes when the results will be ready.
  Handler Advance = nullptr;
};

TimingRule getTimingRule(const llvm::Tile::InstrRecord &Record);

} // namespace tile::sim

#endif // TILE_LIB_SIM_SCOREBOARD_H
