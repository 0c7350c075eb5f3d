//===- Slices.h - The slices of a gather or a scatter -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_SLICES_H
#define TILE_LIB_CONVERSION_STABLEHLO_SLICES_H

#include "Rules.h"

namespace tile::stablehlo {

/// Where one slice lies in the operand, and in the array of all the slices.
struct SlicePosition {
  Tensors InOperand, InSlices;
};

/// The slices that a gather reads or a scatter writes.
struct Slices {
  Tensor Indices;
  Dims Operand;
  /// The shape of them all: a gather's result, or a scatter's updates.
  Dims All;
  Dims WindowDims, Collapsed, OperandBatching, IndexBatching, IndexMap;
  int64_t IndexVectorDim;

  DimVector BatchDims = getOtherDims(All.size(), WindowDims);
  DimVector Batch = pick(All, BatchDims);
  /// The dimension of the operand for each of WindowDims.
  DimVector Kept = getOtherDims(Operand.size(), Collapsed, OperandBatching);

  /// The shape of one, in the operand and among them all.
  DimVector getSizes() const;
  DimVector getShapeInAll() const;
  /// Where they start along each dimension of the operand, unclamped. Each
  /// entry has the shape Batch, or is null for zero.
  Tensors getStarts() const;
  /// Whether the slices at \p Starts lie wholly in the operand.
  Tensor areInside(llvm::ArrayRef<Tensor> Starts, Dims Shape) const;
  Tensors
  forEach(llvm::ArrayRef<Tensor> Inits,
          llvm::function_ref<Tensors(SlicePosition, Tensors)> Body) const;
};

/// These reach single elements along one dimension in ways that fuse. They give
/// null where that would not pay.
Tensor gatherElements(Tensor X, const Slices &Whole);
Tensor scatterByComparing(ScatterOp Op, Tensor X, const Slices &Whole);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_SLICES_H
