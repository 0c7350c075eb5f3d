//===- Visits.h - The steps of a ragged product -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_VISITS_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_VISITS_H

#include "Accesses.h"
#include "Tiling.h"

namespace tile::stablehlo {

/// A block of rows, and a group that has some of them.
struct Visit {
  mlir::Value Block, Group;
  /// The group's first row, and its number of rows.
  mlir::Value Begin, Size;
  /// Whether no earlier visit adds to the same part of the result.
  mlir::Value IsFirst;
};

mlir::MemRefType getVisitListType(const Tiling &Plan);

/// Fills \p List, in SMEM, from the buffer of group \p Sizes. Returns the
/// number of visits. Every block of the result gets at least one.
mlir::Value emitVisitList(KernelBuilder &B, const Tiling &Plan,
                          mlir::Value Sizes, mlir::Value List);

Visit emitVisit(KernelBuilder &B, const Tiling &Plan, mlir::Value List,
                mlir::Value Number);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_VISITS_H
