//===- TileObjectReader.h - Programs from objects ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_DISASSEMBLER_TILEOBJECTREADER_H
#define TILE_LIB_TARGET_TILE_DISASSEMBLER_TILEOBJECTREADER_H

#include "MCTargetDesc/TileTargetStreamer.h"
#include "tile/Target/Machine.h"
#include "tile/Target/ProgramInfo.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <map>
#include <optional>
#include <vector>

namespace llvm {

/// A decoded object, in which every index and branch target is valid.
struct TileProgram {
  struct Bundle {
    uint32_t Address;
    uint32_t FirstOperation;
    uint32_t NumOperations;
  };

  ArrayRef<TileOperation> getOperations(const Bundle &B) const {
    return ArrayRef(Operations).slice(B.FirstOperation, B.NumOperations);
  }
  /// The index of the bundle at a code address; the number of bundles for the
  /// end of the code.
  std::optional<uint32_t> findBundle(uint32_t Address) const;

  tile::Machine Machine;
  tile::ProgramInfo Info;
  std::vector<TileOperation> Operations = {};
  std::vector<Bundle> Bundles = {};
  uint32_t EndAddress = 0;
  /// The first bundle of each function.
  std::vector<uint32_t> FunctionStarts = {};
  /// By buffer. The bytes are those of the object.
  std::map<uint32_t, StringRef> Contents = {};
};

/// Errors name no file.
Expected<TileProgram> readTileObject(MemoryBufferRef Object);

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_DISASSEMBLER_TILEOBJECTREADER_H
