//===- HostArray.h - Row-major arrays and .npy files ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SIM_HOSTARRAY_H
#define TILE_SIM_HOSTARRAY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace tile {

/// The shape and element type of an array, as NumPy sees them.
struct HostType {
  /// The values are NumPy's kind letters. NumPy saves bfloat16, 4-bit integers
  /// and small floats as opaque bytes.
  enum ElementKind : char {
    Bool = 'b',
    Signed = 'i',
    Unsigned = 'u',
    Float = 'f',
    Complex = 'c',
    Opaque = 'V'
  };

  ElementKind Kind = Opaque;
  unsigned ElementBytes = 1;
  llvm::SmallVector<int64_t> Shape;

  /// Nothing if the size overflows.
  std::optional<uint64_t> getSizeInBytes() const;
  /// Such as "8x128xf32".
  std::string str() const;
};

/// A row-major, little-endian array outside the simulated machine.
struct HostArray {
  /// What errors call the array, such as the name of its file.
  std::string Name;
  HostType Type;
  llvm::ArrayRef<uint8_t> Data;
  /// Owns `Data`, unless the caller does.
  std::unique_ptr<llvm::MemoryBuffer> Storage;

  /// An array that is only constructed stands for an input that is left out.
  bool isAbsent() const { return Name.empty() && !Data.data(); }
};

/// Reads the contents of a .npy file of any format version, byte order and
/// dimension order. A row-major, little-endian array is not copied.
llvm::Expected<HostArray> parseNpy(std::unique_ptr<llvm::MemoryBuffer> File);

/// The bytes that precede an array's elements in a .npy file.
std::string getNpyHeader(const HostType &Type);

} // namespace tile

#endif // TILE_SIM_HOSTARRAY_H
