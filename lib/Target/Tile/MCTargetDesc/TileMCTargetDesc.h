//===- TileMCTargetDesc.h - Generated enums ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEMCTARGETDESC_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEMCTARGETDESC_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace llvm {
class MCInstrInfo;
class MCSubtargetInfo;
class Target;

Target &getTheTileTarget();

/// Registers the target and its MC layer. It may be called more than once.
void initializeTileMC();

namespace Tile {
const MCInstrInfo &getInstrInfo();
MCSubtargetInfo *createSubtargetInfo(StringRef CPU, StringRef Features);
} // namespace Tile
} // namespace llvm

#define GET_REGINFO_ENUM
#include "TileGenRegisterInfo.inc"

#define GET_INSTRINFO_ENUM
#include "TileGenInstrInfo.inc"

#define GET_SUBTARGETINFO_ENUM
#include "TileGenSubtargetInfo.inc"

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEMCTARGETDESC_H
