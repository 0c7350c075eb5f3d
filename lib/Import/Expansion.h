//===- Expansion.h - Limits on what aliases expand to -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_IMPORT_EXPANSION_H
#define TILE_LIB_IMPORT_EXPANSION_H

#include "mlir/IR/Operation.h"

namespace tile {

/// Aliases let a short text hold locations, attributes and types that are too
/// deep for recursion, or too large to walk. Reports one at \p Origin.
mlir::LogicalResult checkExpansion(mlir::Operation *Program,
                                   mlir::Location Origin);

} // namespace tile

#endif // TILE_LIB_IMPORT_EXPANSION_H
