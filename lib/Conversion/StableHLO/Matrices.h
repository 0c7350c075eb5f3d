//===- Matrices.h - Rows and columns of batches of matrices -----*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_MATRICES_H
#define TILE_LIB_CONVERSION_STABLEHLO_MATRICES_H

#include "TensorBuilder.h"

namespace tile::stablehlo {

/// Moves between matrices of one shape and their rows, columns and numbers, all
/// of which have the same batch dimensions.
struct MatrixShape {
  explicit MatrixShape(Tensor Like)
      : B(Like.builder()), Shape(Like.shape()), RowDim(Like.rank() - 2),
        ColumnDim(Like.rank() - 1), Rows(Shape[RowDim]),
        Columns(Shape[ColumnDim]) {}

  DimVector getVector(int64_t Length) const {
    return chain(Dims(Shape).drop_back(2), Length);
  }
  Tensor getRowNumbers() const { return B.iota(Shape, RowDim); }
  Tensor getColumnNumbers() const { return B.iota(Shape, ColumnDim); }
  Tensor getNumbers(int64_t Length) const {
    return B.iota(getVector(Length), RowDim);
  }

  Tensor takeRow(Tensor A, Tensor At) const {
    return A.sliceDimAt(RowDim, At, 1).reshape(getVector(Columns));
  }
  Tensor takeColumn(Tensor A, Tensor At) const {
    return sum(select(eq(getColumnNumbers(), At), A, 0), ColumnDim);
  }
  Tensor takeNumber(Tensor Vector, Tensor At) const {
    return sum(select(eq(getNumbers(Vector.shape().back()), At), Vector, 0),
               RowDim);
  }
  Tensor sum(Tensor X, Dims Reduced) const {
    return B.reduce(X, Reduced, AddOp::getOperationName());
  }

  /// Makes every row, or every column, a copy of \p Vector.
  Tensor repeatRow(Tensor Vector) const {
    return Vector.broadcast(Shape, getOtherDims(Shape.size(), RowDim));
  }
  Tensor repeatColumn(Tensor Vector) const {
    return Vector.broadcast(Shape, getRange(0, ColumnDim));
  }
  Tensor repeatNumber(Tensor Number, Dims Like) const {
    return Number.broadcast(Like, getRange(0, RowDim));
  }

  TensorBuilder &B;
  DimVector Shape;
  int64_t RowDim, ColumnDim, Rows, Columns;
};

inline Tensor squareSize(Tensor X) {
  return X.isComplex() ? X.real() * X.real() + X.imag() * X.imag() : X * X;
}

/// Multiplies or divides by a real number, part by part.
template <typename OpT> Tensor scaleBy(Tensor X, Tensor Real) {
  return X.isComplex() ? makeComplex(apply<OpT>(X.real(), Real),
                                     apply<OpT>(X.imag(), Real))
                       : apply<OpT>(X, Real);
}

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_MATRICES_H
