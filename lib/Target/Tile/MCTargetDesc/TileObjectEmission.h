//===- TileObjectEmission.h - The encoder and its back end ------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEOBJECTEMISSION_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEOBJECTEMISSION_H

namespace llvm {

class MCAsmBackend;
class MCCodeEmitter;

MCCodeEmitter *createTileMCCodeEmitter();
MCAsmBackend *createTileAsmBackend();

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEOBJECTEMISSION_H
