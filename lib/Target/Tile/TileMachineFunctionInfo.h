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

struct TileMachineFunctionInfo : MachineFunctionInfo {
  /// Known once the frame is laid out.
  int64_t SmemFrameSize = 0;
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_TILEMACHINEFUNCTIONINFO_H
