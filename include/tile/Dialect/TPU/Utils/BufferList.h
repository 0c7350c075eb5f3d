//===- BufferList.h - Messages about memory that runs out -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_UTILS_BUFFERLIST_H
#define TILE_DIALECT_TPU_UTILS_BUFFERLIST_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Location.h"
#include <string>
#include <vector>

namespace tile {

/// Returns a size for people to read, like "1.5 MiB".
std::string formatBytes(int64_t Bytes);

/// Buffers that need memory at the same time.
class BufferList {
public:
  struct Entry {
    std::string Name;
    mlir::Location Loc;
    /// The buffer holds NumSlots of these.
    mlir::MemRefType Block;
    int64_t NumSlots;
    int64_t Bytes;
    /// Whether a BlockSpec sets its size.
    bool IsWindow = false;
  };

  void add(Entry New);
  int64_t getBytes() const { return Bytes; }
  /// The list must not be empty.
  const Entry &getLargest() const { return Entries.front(); }

  /// A line for each, the largest first. Each line starts with a newline.
  std::string describe() const;
  /// Such a line on what to change first.
  std::string advise() const;

private:
  std::vector<Entry> Entries;
  int64_t Bytes = 0;
};

} // namespace tile

#endif // TILE_DIALECT_TPU_UTILS_BUFFERLIST_H
