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

/// Whether a kernel of \p Op alone can work on blocks that fit in VMEM.
bool canTile(mlir::Operation *Op);

/// How many rows of \p Table, whose first \p Indexed dimensions are indexed, a
/// kernel can gather or scatter at once. It is 0 if they are too large.
int64_t getLookupRows(mlir::ShapedType Table, int64_t Indexed);

} // namespace tile::stablehlo

#endif // TILE_CONVERSION_STABLEHLOTOKERNELS_CAPABILITIES_H
