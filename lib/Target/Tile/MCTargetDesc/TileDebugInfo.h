//===- TileDebugInfo.h - DWARF for an object --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEDEBUGINFO_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEDEBUGINFO_H

#include "tile/Target/ProgramInfo.h"
#include "llvm/ADT/ArrayRef.h"

namespace llvm {

class MCStreamer;
class MCSymbol;

/// Repeats a program's locations and functions in the form that debuggers read.
class TileDebugInfo {
public:
  explicit TileDebugInfo(MCStreamer &Out) : Out(Out) {}

  /// Call this before each operation.
  void noteLocation(uint32_t Location);
  /// \p Bounds has the start of each function, and then the end of the code.
  void emit(const tile::ProgramInfo &Info, ArrayRef<MCSymbol *> Bounds);

private:
  void addLines(const tile::ProgramInfo &Info);

  MCStreamer &Out;
  /// Where the location changes. Its entry may come later in the text.
  std::vector<std::pair<MCSymbol *, uint32_t>> Changes;
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEDEBUGINFO_H
