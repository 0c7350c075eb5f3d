//===- Slices.cpp - The slices of a gather or a scatter -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Slices.h"

using namespace mlir;

namespace tile::stablehlo {

DimVector Slices::getSizes() const {
  DimVector Sizes(Operand.size(), 1);
  for (auto [Dim, WindowDim] : llvm::zip(Kept, WindowDims))
    Sizes[Dim] = All[WindowDim];
  return Sizes;
}

DimVector Slices::getShapeInAll() const {
  DimVector Shape(All);
  for (int64_t Dim : BatchDims)
    Shape[Dim] = 1;
  return Shape;
}

Tensors Slices::getStarts() const {
  Tensors Starts(Operand.size());
  for (auto [Dim, IndexDim] : llvm::zip(OperandBatching, IndexBatching))
    Starts[Dim] =
        Indices.builder().iota(Batch, IndexDim - (IndexDim > IndexVectorDim));
  for (auto [Component, Dim] : llvm::enumerate(IndexMap)) {
    Tensor Part = IndexVectorDim < Indices.rank()
                      ? Indices.sliceDim(IndexVectorDim, Component, 1)
                      : Indices;
    Starts[Dim] = convertIndices(Part.reshape(Batch));
  }
  return Starts;
}

Tensor Slices::areInside(ArrayRef<Tensor> Starts, Dims Shape) const {
  TensorBuilder &B = Indices.builder();
  Tensor Inside = B.splat(Shape, B.getInteger(1), 1);
  for (int64_t Dim : IndexMap)
    Inside =
        Inside & (Starts[Dim].asUnsigned() <= Operand[Dim] - getSizes()[Dim]);
  return Inside;
}

Tensors
Slices::forEach(ArrayRef<Tensor> Inits,
                function_ref<Tensors(SlicePosition, Tensors)> Body) const {
  Tensors Starts = getStarts();
  return Indices.builder().forEach(
      llvm::product_of(Batch), Inits, [&](Tensor Trip, Tensors State) {
        SlicePosition At{Starts, Tensors(All.size())};
        Tensors InBatch = delinearize(Trip, Batch);
        for (auto [Dim, Coordinate] : llvm::zip(BatchDims, InBatch))
          At.InSlices[Dim] = Coordinate;
        for (Tensor &Start : At.InOperand)
          if (Start)
            Start = Start.elementAt(InBatch);
        return Body(At, State);
      });
}

} // namespace tile::stablehlo
