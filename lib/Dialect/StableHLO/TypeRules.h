//===- TypeRules.h - Checks that type rules share ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIALECT_STABLEHLO_TYPERULES_H
#define TILE_LIB_DIALECT_STABLEHLO_TYPERULES_H

#include "tile/Dialect/StableHLO/Bounds.h"
#include "tile/Dialect/StableHLO/Ops.h"

namespace tile::stablehlo {

using Dims = llvm::ArrayRef<int64_t>;
using TypeList = llvm::SmallVectorImpl<mlir::Type>;

/// No padding, stride or dilation may be greater, so that sizes cannot
/// overflow.
constexpr int64_t MaxStep = int64_t(1) << 31;

inline Extents getExtents(mlir::Value Tensor) {
  return getExtents(Tensor.getType());
}
Extents selectExtents(mlir::Value Tensor, Dims Selected);

/// Checks that \p List, called \p What, holds distinct numbers below \p Rank.
mlir::LogicalResult checkDims(mlir::Operation *Op, llvm::StringRef What,
                              Dims List, int64_t Rank);
/// Checks that the list called \p What has \p Expected entries.
mlir::LogicalResult checkCount(mlir::Operation *Op, llvm::StringRef What,
                               size_t Count, size_t Expected);
/// Checks that \p Value is a scalar with the element type of \p Tensor.
mlir::LogicalResult checkScalarFor(mlir::Operation *Op, mlir::Value Value,
                                   mlir::Value Tensor);
/// The most specific shape of \p Tensors, of which there must be some.
mlir::FailureOr<Extents> getCommonShape(mlir::Operation *Op,
                                        mlir::ValueRange Tensors);
/// Checks the arguments of \p Body and gives the types that it returns.
mlir::FailureOr<mlir::TypeRange> checkRegion(mlir::Region &Body,
                                             mlir::TypeRange Arguments);
mlir::LogicalResult checkRegion(mlir::Region &Body, mlir::TypeRange Arguments,
                                mlir::TypeRange Results);

/// The dimension numbers that gather and scatter share.
struct SliceIndexing {
  Dims WindowDims, Collapsed, OperandBatching, IndexBatching, IndexMap;
  int64_t IndexVectorDim;

  /// The shape of all the slices: the result of a gather, or scatter's updates.
  mlir::FailureOr<Extents> getSlicesShape(mlir::Operation *Op,
                                          mlir::Value Operand,
                                          mlir::Value Indices,
                                          llvm::ArrayRef<Extent> Window) const;
};

/// The shape of a product: batch dimensions, then each side's free ones, less
/// those of \p RhsGroups.
mlir::FailureOr<Extents> getDotShape(mlir::Operation *Op, DotDimsAttr Numbers,
                                     Dims RhsGroups = {});

} // namespace tile::stablehlo

#endif // TILE_LIB_DIALECT_STABLEHLO_TYPERULES_H
