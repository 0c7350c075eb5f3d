//===- GuardedWork.h - Work for delay slots from after a branch -*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_GUARDEDWORK_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_GUARDEDWORK_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class BitVector;
class MachineBranchProbabilityInfo;
class MachineInstr;

namespace Tile {

/// Returns the first instructions of the blocks that only \p Branch leads to,
/// those of the likelier block first. Each is given the guard of its edge, so
/// that it may run in the delay slots. Blocks whose numbers are in \p Closed
/// are left alone.
SmallVector<MachineInstr *>
guardSuccessorWork(const MachineInstr &Branch, const BitVector &Closed,
                   const MachineBranchProbabilityInfo &Probabilities);

/// Undoes that for an instruction that stays where it was.
void removeGuard(MachineInstr &MI);

} // namespace Tile
} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_GUARDEDWORK_H
