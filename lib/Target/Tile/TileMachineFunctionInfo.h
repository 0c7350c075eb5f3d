//===- TileMachineFunctionInfo.h - Per-function state -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_TILEMACHINEFUNCTIONINFO_H
#define TILE_LIB_TARGET_TILE_TILEMACHINEFUNCTIONINFO_H

#include "llvm/CodeGen/MachineFunction.h"

namespace llvm {

namespace Tile {
/// The fewest cycles that a trip of a loop can take.
struct LoopBound {
  int Cycles;
  std::string Cause;
  /// How many trips are under way at once.
  int Stages = 1;
};
} // namespace Tile

struct TileMachineFunctionInfo : MachineFunctionInfo {
  /// For the remark on each loop of one block, once its interval is known.
  DenseMap<const MachineBasicBlock *, Tile::LoopBound> LoopBounds;
  /// Known once the frame is laid out.
  int64_t SmemFrameSize = 0;
  /// Where a register can go to make room for spilling a mask or a predicate.
  SmallVector<int, 2> EmergencySlots;
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_TILEMACHINEFUNCTIONINFO_H
