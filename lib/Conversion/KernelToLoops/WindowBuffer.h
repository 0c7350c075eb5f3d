//===- WindowBuffer.h - The buffers of one operand of a kernel --*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_KERNELTOLOOPS_WINDOWBUFFER_H
#define TILE_LIB_CONVERSION_KERNELTOLOOPS_WINDOWBUFFER_H

#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Indices.h"

namespace tile {

/// Copies blocks between an array and the slots that a kernel sees.
class WindowBuffer {
public:
  enum class Direction { In, Out };

  WindowBuffer(IndexBuilder &Builder, const tpu::Window &Seen,
               mlir::Value Array, unsigned NumSlots, const llvm::Twine &Name);

  /// Makes poison of what the kernel has no right to: the padding of a partial
  /// block, and with \p WholeSlots, a slot that nothing has filled.
  void usePoison(bool WholeSlots);

  /// The block in \p Slot, with the type that the kernel expects.
  mlir::Value getSlot(mlir::Value Slot);

  /// Starts to copy the block at \p Index, which is empty for a whole array.
  /// Returns what that will add to \p Semaphore.
  mlir::Value startCopy(Direction Way, mlir::ValueRange Index, mlir::Value Slot,
                        mlir::Value Semaphore);

private:
  bool hasPaddingAfterBlocks() const;
  mlir::Value startRows(tpu::ListedRowsOp Listed,
                        llvm::SmallVector<IndexAccess> Ranges,
                        mlir::Value Target, mlir::Value Semaphore);
  void poisonAround(mlir::Value Slot, llvm::ArrayRef<IndexAccess> Filled);

  IndexBuilder &Builder;
  tpu::Window Seen;
  mlir::Value Array;
  mlir::Value Storage;
  std::string Name;
  bool PoisonsPadding = false;
  bool PoisonsSlots = false;
};

/// \p Array with the element type, and if it is a scalar the shape, of \p
/// Block.
mlir::Value viewLikeBlock(IndexBuilder &Builder, mlir::Value Array,
                          mlir::MemRefType Block);

/// Builds a tpu.memref_slice that is known to be in bounds.
mlir::Value createSlice(IndexBuilder &Builder, mlir::Value MemRef,
                        llvm::ArrayRef<IndexAccess> Ranges);

/// The semaphore at \p Indices, which are in bounds, of \p Semaphores.
mlir::Value selectSemaphore(IndexBuilder &Builder, mlir::Value Semaphores,
                            llvm::ArrayRef<mlir::AffineExpr> Indices);

} // namespace tile

#endif // TILE_LIB_CONVERSION_KERNELTOLOOPS_WINDOWBUFFER_H
