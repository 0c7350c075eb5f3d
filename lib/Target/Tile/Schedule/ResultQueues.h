//===- ResultQueues.h - How full the result queues are ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_RESULTQUEUES_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_RESULTQUEUES_H

#include "MCTargetDesc/TileBaseInfo.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/SmallVector.h"
#include <array>
#include <optional>

namespace llvm {
class MachineFunction;
class MachineInstr;

namespace Tile {

/// The EUP's queue, then four for cross-lane and four for matrix units.
constexpr unsigned MaxUnitsOfKind = 4;
constexpr unsigned NumQueues = 1 + 2 * MaxUnitsOfKind;

constexpr unsigned getQueueNumber(UnitKindEnum Kind, unsigned Unit) {
  return Kind == Eup ? 0 : 1 + Unit + (Kind == Mxu ? MaxUnitsOfKind : 0);
}

unsigned getQueueDepth(UnitKindEnum Kind, const tile::Generation &Gen);
unsigned getNumUnits(UnitKindEnum Kind, const tile::Generation &Gen);

/// What an instruction does to the unit that it uses.
struct QueueUse {
  UnitKindEnum Kind;
  unsigned Queue;
  unsigned Results;
  bool IsPop;
  /// Whether results go to, or come from, accumulators instead of the queue.
  bool UsesAccumulators;

  /// Returns nothing for other instructions, value forms among them.
  static std::optional<QueueUse> get(const MachineInstr &MI,
                                     const tile::Generation &Gen);
};

/// The results waiting in each queue, where that is the same on every path.
struct Occupancy : std::array<std::optional<int>, NumQueues> {
  void advance(const MachineInstr &MI, const tile::Generation &Gen);
};

/// Returns the occupancy at the start of each block, by its number.
SmallVector<Occupancy, 0> computeOccupancies(const MachineFunction &MF);

/// Those that a read or an addition names, or none if a register does.
SmallVector<unsigned, 4> getAccumulators(const MachineInstr &MI,
                                         const tile::Generation &Gen);

} // namespace Tile
} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_RESULTQUEUES_H
