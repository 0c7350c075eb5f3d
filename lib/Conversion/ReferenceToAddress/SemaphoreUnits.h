//===- SemaphoreUnits.h - What a DMA semaphore counts -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernels wait for several copies at once, or name another reference of the
// same size, so what a copy counts may depend only on its type, and must add
// up. Rows that are padded to whole lanes do, unless a semaphore serves several
// widths.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_REFERENCETOADDRESS_SEMAPHOREUNITS_H
#define TILE_LIB_CONVERSION_REFERENCETOADDRESS_SEMAPHOREUNITS_H

#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Indices.h"

namespace tile {

class SemaphoreUnits {
public:
  /// Looks at all the copies and waits in \p Program.
  explicit SemaphoreUnits(mlir::Operation *Program);

  /// What a copy to \p Target adds to \p Semaphore, of either kind.
  mlir::AffineExpr getSignal(IndexBuilder &Builder, mlir::Value Semaphore,
                             mlir::Value Target) const;
  /// Whether the DMA engine can signal \p Semaphore itself. It counts more
  /// than getSignal() does, never less, and the core makes up the difference.
  bool suitsEngine(mlir::Value Semaphore) const;

private:
  /// By the buffer of the semaphores. One that has no entry counts DMA units,
  /// with each row padded to whole lanes.
  llvm::DenseMap<mlir::Value, int64_t> UnitBits;
};

/// Whether the core goes on while \p Copy runs, if that can be direct.
bool isLeftToEngine(tpu::EnqueueDMAOp Copy, const SemaphoreUnits &Units);

/// What a copy to \p Target counts as if its rows are padded to whole lanes.
mlir::AffineExpr getPaddedCopySize(IndexBuilder &Builder, mlir::Value Target);

} // namespace tile

#endif // TILE_LIB_CONVERSION_REFERENCETOADDRESS_SEMAPHOREUNITS_H
