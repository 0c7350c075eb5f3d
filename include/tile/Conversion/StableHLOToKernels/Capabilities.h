//===- Capabilities.h - What one kernel can do ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_STABLEHLOTOKERNELS_CAPABILITIES_H
#define TILE_CONVERSION_STABLEHLOTOKERNELS_CAPABILITIES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace tile::stablehlo {

/// The registers that hold an array of words.
int64_t countRegisters(llvm::ArrayRef<int64_t> Shape);

/// The most VMEM for a table that is read at random.
int64_t getTableBytes(mlir::MLIRContext *Context);

/// Whether a kernel of \p Op alone can work on blocks that fit in VMEM.
bool canTile(mlir::Operation *Op);

/// How many rows of \p Table, whose first \p Indexed dimensions are indexed, a
/// kernel can gather or scatter at once. It is 0 if they are too large.
int64_t getLookupRows(mlir::ShapedType Table, int64_t Indexed);

/// Whether the rows of such a table can be fetched as a kernel's blocks.
bool canListRows(mlir::ShapedType Table, int64_t Indexed);

/// The most words that a list in SMEM may have.
int64_t getMaxListed(mlir::MLIRContext *Context);

/// The most groups and blocks of rows that a ragged product may have together.
inline int64_t getMaxVisits(mlir::MLIRContext *Context) {
  return getMaxListed(Context) / 4;
}

} // namespace tile::stablehlo

#endif // TILE_CONVERSION_STABLEHLOTOKERNELS_CAPABILITIES_H
