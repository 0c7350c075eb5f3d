//===- Lookups.h - Gathers and scatters of rows -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The decomposition leaves only gathers and scatters whose indices are a short
// K x N array, with a column for the first K coordinates of each of N rows. A
// row is all of the other dimensions, or one element if there are none.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_LOOKUPS_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_LOOKUPS_H

#include "Accesses.h"

namespace tile::stablehlo {

/// \p Table may be in HBM. The other buffers are in VMEM.
void emitGather(KernelBuilder &B, mlir::Value Table, mlir::Value Indices,
                mlir::Value Result);

/// Updates \p Table in place, in order, and skips indices that are outside it.
/// \p Combine takes old and given values as they are in memory.
void emitScatter(
    KernelBuilder &B, mlir::Value Table, mlir::Value Indices,
    mlir::Value Updates,
    llvm::function_ref<mlir::Value(mlir::Value, mlir::Value)> Combine);

/// The rows of \p Table at \p Indices, as an array like \p Result from which a
/// kernel can take its blocks. \p Indices are in VMEM.
mlir::Value emitListedRows(KernelBuilder &B, mlir::Value Table,
                           mlir::Value Indices, mlir::Value Result);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_LOOKUPS_H
