//===- Pipeliner.h - Software pipelining ------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_PIPELINER_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_PIPELINER_H

#include "Schedule/RegisterTimeline.h"
#include "Schedule/ResultQueues.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm::Tile {

/// Overlaps the trips of \p Loop, a block that branches to itself, if that is
/// faster and takes no more than \p Free registers. Returns whether it did; the
/// loop's instructions are then in their final order, and none floats.
bool pipelineLoop(MachineBasicBlock &Loop, const Occupancy &Queues,
                  const RegisterTimeline::Counts &Free,
                  SmallPtrSetImpl<const MachineInstr *> &Floating);

/// The first line of source in \p Loop, for remarks.
DebugLoc findLoopLocation(const MachineBasicBlock &Loop);

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_PIPELINER_H
