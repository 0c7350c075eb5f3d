//===- Copy.h - Copies between references -----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The DMA engine moves granules: whole memory rows, or pairs of them. A copy of
// whole granules is direct and asynchronous. Any other is staged: the granules
// around it come to VMEM, where vector operations move the elements.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_REFERENCETOADDRESS_COPY_H
#define TILE_LIB_CONVERSION_REFERENCETOADDRESS_COPY_H

#include "Reference.h"

namespace tile {

/// Emits the i1 that says whether a copy can be direct. With \p Padded, what
/// follows the target in its tiled dimensions may be overwritten.
mlir::Value emitCanCopyDirectly(IndexBuilder &Builder, const Reference &Source,
                                const Reference &Target, bool Padded);

/// What a direct copy to \p Target adds to its semaphore.
mlir::AffineExpr getDirectCopySize(IndexBuilder &Builder,
                                   const Reference &Target);

/// Starts a direct copy, which signals the pointer \p Semaphore. \p Peer has
/// the arguments of llvm.tile.dma.remote, if it goes to another core.
void startDirectCopy(IndexBuilder &Builder, const Reference &Source,
                     const Reference &Target, mlir::Value Semaphore,
                     mlir::ValueRange Peer = {});

/// Emits a direct copy and waits for it.
void copyDirectly(IndexBuilder &Builder, const Reference &Source,
                  const Reference &Target);

/// Emits a copy between any two boxes of one shape, and waits for it.
void copyThroughVMEM(IndexBuilder &Builder, const Reference &Source,
                     const Reference &Target);

/// A temporary buffer for the granules that cover a box.
class Stage {
public:
  /// \p MaxSizes bounds the box in each dimension of its array.
  Stage(IndexBuilder &Builder, const Reference &Box,
        llvm::ArrayRef<int64_t> MaxSizes, tpu::MemorySpace Space);

  void read() const { copyDirectly(Builder, Cover, Buffer); }
  void writeBack() const { copyDirectly(Builder, Buffer, Cover); }
  /// The place of the box in the buffer.
  const Reference &getBox() const { return Inner; }

private:
  IndexBuilder &Builder;
  Reference Cover;
  Reference Buffer;
  Reference Inner;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_REFERENCETOADDRESS_COPY_H
