//===- DeviceArray.h - An argument or result in tiled memory ----*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_DEVICEARRAY_H
#define TILE_LIB_SIM_DEVICEARRAY_H

#include "Memory.h"
#include "tile/Layout/TiledLayout.h"
#include "tile/Sim/HostArray.h"
#include "tile/Target/ProgramInfo.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace tile::sim {

struct ElementType {
  /// How NumPy saves it.
  HostType::ElementKind Kind;
  unsigned HostBytes;
  /// In simulated memory.
  unsigned Bits;

  /// Takes MLIR's spelling, or "c64" or "c128".
  static std::optional<ElementType> parse(llvm::StringRef Name);
  /// An array of wider elements has a plane for each of their words.
  unsigned getWords() const { return (Bits + 31) / 32; }
  bool matches(const HostType &Type) const {
    return Type.Kind == Kind && Type.ElementBytes == HostBytes;
  }
};

/// Converts between a row-major array and the buffer that holds it. Errors name
/// no file.
class DeviceArray {
public:
  /// \p ShapeBuffer, if any, holds the array's run-time shape.
  static llvm::Expected<DeviceArray> create(const BufferInfo &Buffer,
                                            const BufferInfo *ShapeBuffer,
                                            const Generation &Gen);

  bool accepts(const HostType &Type) const;
  /// Such as "?x200xf32 with dimension 0 at most 64".
  std::string describeType() const;
  void write(const HostArray &Array, MemorySet Memories) const;

  llvm::Expected<HostType> readType(MemorySet Memories) const;
  void read(const HostType &Type, MemorySet Memories,
            llvm::MutableArrayRef<uint8_t> Data) const;

private:
  llvm::Error parseType();
  llvm::MutableArrayRef<uint8_t> getTiles(MemorySet Memories) const;
  uint8_t *getShapeBytes(MemorySet Memories) const;

  const BufferInfo *Buffer = nullptr;
  const BufferInfo *ShapeBuffer = nullptr;
  ElementType Element = {};
  /// With each dynamic dimension at its bound.
  HostType Largest;
  llvm::SmallBitVector IsDynamic;
  /// None if the array has no elements.
  std::optional<TiledLayout> Layout;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_DEVICEARRAY_H
