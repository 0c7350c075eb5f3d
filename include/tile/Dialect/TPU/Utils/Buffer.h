//===- Buffer.h - The buffer behind a memref --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Once references are folded, every load and store names a whole tiled array:
// an allocation, an argument, or a tpu.view of one.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_UTILS_BUFFER_H
#define TILE_DIALECT_TPU_UTILS_BUFFER_H

#include "mlir/IR/Builders.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Layout/TiledLayout.h"

namespace tile {

class Machine;

/// The allocation or argument that \p MemRef is part of. Distinct roots never
/// overlap; distinct arrays in one root may.
mlir::Value getRootBuffer(mlir::Value MemRef);

/// The layout of a whole array.
TiledLayout getLayout(mlir::Value Array);

/// The layout that an allocation of \p Type has.
TiledLayout getLayout(mlir::MemRefType Type);

/// The elements, along each dimension of \p Layout, in the least that a DMA can
/// move.
llvm::SmallVector<int64_t> getGranuleShape(const TiledLayout &Layout,
                                           TilingRules Rules);

/// Builds a memref.alloca. It lives from its first use to its last.
mlir::Value createBuffer(mlir::OpBuilder &Builder, mlir::Location Loc,
                         llvm::ArrayRef<int64_t> Shape, mlir::Type Element,
                         tpu::MemorySpace Space = tpu::MemorySpace::VMEM);

/// The bytes that a narrow copy moves of each memory row, in an array that has
/// \p Columns.
int64_t getNarrowRowBytes(const Machine &Target, int64_t Columns);

/// Starts a DMA that may overwrite the padding of \p Target, or with \p
/// IsNarrow also skip it. Returns what that adds to \p Semaphore.
mlir::Value startPaddedCopy(mlir::ImplicitLocOpBuilder &Builder,
                            mlir::Value Source, mlir::Value Target,
                            mlir::Value Semaphore, bool IsNarrow);

} // namespace tile

#endif // TILE_DIALECT_TPU_UTILS_BUFFER_H
