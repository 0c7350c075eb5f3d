//===- Buffering.h - How operands reach a kernel ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_KERNELTOLOOPS_BUFFERING_H
#define TILE_LIB_CONVERSION_KERNELTOLOOPS_BUFFERING_H

#include "tile/Dialect/TPU/Kernel.h"

namespace tile {

/// How one operand of a launch is copied.
struct Buffering {
  /// 0 if the kernel uses the array in place.
  unsigned NumSlots = 0;
  /// Whether blocks are copied in, and out.
  bool Reads = false;
  bool Writes = false;
  /// The dimension of the grid whose loop copies its blocks; none if the block
  /// never changes.
  std::optional<unsigned> Level;
  /// Whether each step of that loop has a new block.
  bool AlwaysMoves = false;

  bool operator==(const Buffering &) const = default;
  /// The steps by which fetching runs ahead of the kernel.
  unsigned getLookahead() const { return Reads ? NumSlots - 1 : 0; }
};

struct LaunchPlan {
  /// Unless \p Frugal, large inputs of Tile's own kernels get a third slot
  /// where VMEM has room. With it, blocks in SMEM get only one.
  LaunchPlan(tpu::LaunchOp Launch, const tpu::Kernel &Kernel, bool Frugal);

  llvm::SmallVector<Buffering> Operands;
  /// The buffers that the launch may change.
  llvm::SmallVector<mlir::Value> Written;
  /// The VMEM of its slots and scratch buffers.
  int64_t Bytes = 0;
  /// What such buffers may fill before speed has to give way to space.
  int64_t Room;
};

/// The VMEM that a buffer of the type of \p Block takes.
int64_t getVMEMBytes(mlir::Value Block);

/// Such as "output 0", for a position among the arrays of \p Launch.
std::string getOperandName(tpu::LaunchOp Launch, size_t Position);

/// Whether the blocks of that output start with the contents of its array.
bool keepsContents(tpu::LaunchOp Launch, const tpu::Kernel &Kernel,
                   size_t Position);

/// Whether anything stores or copies to \p MemRef or a view of it.
bool isWritten(mlir::Value MemRef);

/// Whether the index map of \p Seen reads prefetched scalars.
bool readsScalars(const tpu::Kernel &Kernel, tpu::Window Seen);

} // namespace tile

#endif // TILE_LIB_CONVERSION_KERNELTOLOOPS_BUFFERING_H
