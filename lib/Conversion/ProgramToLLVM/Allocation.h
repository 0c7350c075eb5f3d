//===- Allocation.h - A buffer and its live range ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_PROGRAMTOLLVM_ALLOCATION_H
#define TILE_LIB_CONVERSION_PROGRAMTOLLVM_ALLOCATION_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/BufferList.h"
#include <optional>
#include <string>
#include <vector>

namespace tile {

/// A closed interval of operations, numbered in program order.
struct LiveRange {
  unsigned Begin = 0;
  unsigned End = UINT_MAX;
  /// In a function other than @main, the numbers of its calls, in order.
  llvm::ArrayRef<unsigned> Calls = {};

  bool overlaps(LiveRange Other) const;
};

/// An argument of the program, a constant or a temporary.
struct Allocation {
  mlir::MemRefType getType() const {
    return llvm::cast<mlir::MemRefType>(Buffer.getType());
  }
  tpu::MemorySpace getSpace() const { return tpu::getMemorySpace(getType()); }
  std::string getName() const;
  /// The type of one of the blocks in it, or its own type.
  mlir::MemRefType getBlockType() const;
  /// The blocks in it.
  int64_t getNumSlots() const {
    return getBlockType() == getType() ? 1 : getType().getDimSize(0);
  }

  mlir::Value Buffer;
  int64_t Bytes = 0;
  LiveRange Live;
  /// Its first and last use; null if it lives for the whole program.
  mlir::Operation *FirstUser = nullptr;
  mlir::Operation *LastUser = nullptr;
  int64_t Address = 0;
};

struct MemoryUse {
  /// Finds every buffer that \p Main and the kernels that it calls use, and
  /// when.
  explicit MemoryUse(mlir::func::FuncOp Main);

  /// Lengthens the lives of the intermediate values of nests to the
  /// straight-line code around them. The fences between lives then hold up no
  /// work.
  void widenLives();

  std::vector<Allocation> Allocations;

private:
  llvm::DenseMap<mlir::Operation *, LiveRange> Extents;
  llvm::StringMap<std::vector<unsigned>> Calls;
};

/// Orders the allocations of one MemoryUse by falling size.
bool isLarger(const Allocation *A, const Allocation *B);

BufferList listBuffers(llvm::ArrayRef<const Allocation *> Buffers);

} // namespace tile

#endif // TILE_LIB_CONVERSION_PROGRAMTOLLVM_ALLOCATION_H
