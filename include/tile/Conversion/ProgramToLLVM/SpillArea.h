//===- SpillArea.h - The VMEM that buffers leave ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_PROGRAMTOLLVM_SPILLAREA_H
#define TILE_CONVERSION_PROGRAMTOLLVM_SPILLAREA_H

#include <cstdint>
#include <string>

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace tile {

/// What memory planning leaves for the stack, whose size is known only once
/// registers are allocated.
struct SpillArea {
  void attachTo(mlir::ModuleOp Module) const;
  /// \p Module must have been through tile-plan-memory.
  static SpillArea takeFrom(mlir::ModuleOp Module);

  /// The error for a stack of \p Bytes, which are more than Room.
  std::string describeOverflow(int64_t Bytes) const;

  int64_t Room = 0;
  /// The limit, followed by the buffers that count against it.
  std::string Limit;
  std::string Advice;
};

} // namespace tile

#endif // TILE_CONVERSION_PROGRAMTOLLVM_SPILLAREA_H
