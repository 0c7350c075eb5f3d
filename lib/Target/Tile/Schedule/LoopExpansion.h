//===- LoopExpansion.h - Rewrites a loop as a pipeline ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_LOOPEXPANSION_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_LOOPEXPANSION_H

#include "Schedule/ModuloSearch.h"

namespace llvm::Tile {

/// Makes \p Loop run the stages of several trips in the order of \p Schedule,
/// and adds the code that fills and drains that pipeline. The loop's old
/// instructions are erased. It runs at least \p MinTrips times. The block
/// before it must lead only to it, and that after it must have no other
/// predecessor and no phi.
void expandLoop(MachineBasicBlock &Loop, const DependenceGraph &Nodes,
                const LoopSchedule &Schedule, unsigned MinTrips);

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_LOOPEXPANSION_H
