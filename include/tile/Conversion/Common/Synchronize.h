//===- Synchronize.h - Synchronous copies -----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_COMMON_SYNCHRONIZE_H
#define TILE_CONVERSION_COMMON_SYNCHRONIZE_H

#include "tile/Dialect/TPU/TPU.h"

namespace tile {

/// Waits for \p Copy right after it starts, and leaves its semaphore as if
/// nothing had waited. Returns the last operation that this adds.
mlir::Operation *finishAtOnce(tpu::EnqueueDMAOp Copy);

} // namespace tile

#endif // TILE_CONVERSION_COMMON_SYNCHRONIZE_H
