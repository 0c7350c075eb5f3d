//===- Tile.h - The passes of the Tile target -------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_TILE_H
#define TILE_LIB_TARGET_TILE_TILE_H

namespace llvm {
class FunctionPass;
class ModulePass;
class PassRegistry;
class TileTargetMachine;

namespace Tile {
/// The loop metadata that holds an exact trip count.
constexpr const char *TripCountProperty = "tile.trip_count";
} // namespace Tile

ModulePass *createTileLegalizePass();
FunctionPass *createTilePreparePass();
ModulePass *createTilePlaceBuffersPass();
FunctionPass *createTileISelPass(TileTargetMachine &TM);
FunctionPass *createTileJoinBlocksPass();
FunctionPass *createTileFoldOperandsPass();
FunctionPass *createTileSchedulePass();
FunctionPass *createTileRebaseAccessesPass();
FunctionPass *createTileLayoutBlocksPass();
FunctionPass *createTileBundlePass();

void initializeTileLegalizePass(PassRegistry &);
void initializeTilePreparePass(PassRegistry &);
void initializeTilePlaceBuffersPass(PassRegistry &);
void initializeTileISelPass(PassRegistry &);
void initializeTileJoinBlocksPass(PassRegistry &);
void initializeTileFoldOperandsPass(PassRegistry &);
void initializeTileSchedulePass(PassRegistry &);
void initializeTileRebaseAccessesPass(PassRegistry &);
void initializeTileLayoutBlocksPass(PassRegistry &);
void initializeTileBundlePass(PassRegistry &);

void registerTileAsmPrinter();
} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_TILE_H
