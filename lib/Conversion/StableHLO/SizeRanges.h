//===- SizeRanges.h - What arithmetic on sizes can give ---------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_SIZERANGES_H
#define TILE_LIB_CONVERSION_STABLEHLO_SIZERANGES_H

#include "tile/Dialect/StableHLO/Bounds.h"
#include "llvm/IR/ConstantRange.h"

namespace tile::stablehlo {

/// Signed numbers of 64 bits.
using SizeRange = llvm::ConstantRange;
using SizeList = llvm::SmallVector<SizeRange>;

SizeRange getSizeRange(Extent Size);
/// The tightest extent that admits the sizes in \p Range.
Extent getExtent(const SizeRange &Range);

/// The range of each element of the short integer tensors in a program.
class SizeRanges {
public:
  /// Call this for each operation in order, once its types are final.
  void visit(mlir::Operation *Op);
  /// In row-major order.
  SizeList get(mlir::Value List) const;

private:
  /// Empty if nothing is known.
  SizeList evaluate(mlir::Operation *Op) const;

  llvm::DenseMap<mlir::Value, SizeList> Known;
};

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_SIZERANGES_H
