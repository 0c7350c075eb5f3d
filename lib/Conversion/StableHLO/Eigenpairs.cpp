//===- Eigenpairs.cpp - Jacobi's method -----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In each round, every row of the upper half is rotated with one of the lower.
//
//===----------------------------------------------------------------------===//

#include "Algorithms.h"
#include "Matrices.h"

using namespace mlir;

namespace tile::stablehlo {

/// Seats the rows so that each meets every other once, and then is back.
static Tensor changePartners(Tensor Top, Tensor Bottom) {
  int64_t Dim = Top.rank() - 2, Half = Top.shape()[Dim];
  TensorBuilder &B = Top.builder();
  if (Half == 1)
    return B.concatenate({Top, Bottom}, Dim);
  Tensors Parts = {Top.sliceDim(Dim, 0, 1), Bottom.sliceDim(Dim, 0, 1)};
  if (Half > 2)
    Parts.push_back(Top.sliceDim(Dim, 1, Half - 2));
  Parts.append(
      {Bottom.sliceDim(Dim, 1, Half - 1), Top.sliceDim(Dim, Half - 1, 1)});
  return B.concatenate(Parts, Dim);
}

static Tensor takeDiagonal(Tensor A) {
  MatrixShape M(A);
  return M.sum(select(eq(M.getRowNumbers(), M.getColumnNumbers()), A, 0),
               M.ColumnDim);
}

/// \p State has the matrix, and the adjoint of its eigenvectors so far.
static Tensors rotatePairs(Tensors State) {
  Tensor A = State[0];
  MatrixShape M(A);
  int64_t Half = M.Rows / 2;
  auto TakeQuarter = [&](int64_t Row, int64_t Column) {
    return takeDiagonal(
        A.sliceDim(M.RowDim, Row, Half).sliceDim(M.ColumnDim, Column, Half));
  };
  Tensor Shared = TakeQuarter(0, Half), Size = Shared.abs();
  Tensor IsZero = eq(Size, 0);
  Size = select(IsZero, 1, Size);
  Tensor Slope =
      (TakeQuarter(Half, Half) - TakeQuarter(0, 0)).real() / (2 * Size);
  Tensor Tangent = select(
      IsZero, 0,
      copySign(1 / (Slope.abs() + apply<SqrtOp>(1 + Slope * Slope)), Slope));
  Tensor Secant = apply<SqrtOp>(1 + Tangent * Tangent);
  Tensor Sine = scaleBy<MulOp>(scaleBy<DivOp>(Shared, Size), Tangent / Secant);
  // The cosine of a small angle would round to 1, and let the rows grow.
  Tensor Versine = Tangent * Tangent / (Secant * (1 + Secant));
  auto RotateRows = [&](Tensor X) {
    Tensor Top = X.sliceDim(M.RowDim, 0, Half);
    Tensor Bottom = X.sliceDim(M.RowDim, Half, Half);
    MatrixShape Part(Top);
    Tensor Loss = Part.repeatColumn(Versine);
    return changePartners(
        Top - (scaleBy<MulOp>(Top, Loss) + Part.repeatColumn(Sine) * Bottom),
        Bottom - (scaleBy<MulOp>(Bottom, Loss) -
                  Part.repeatColumn(Sine.conjugate()) * Top));
  };
  return {RotateRows(transposeMatrices(RotateRows(A)).conjugate()),
          RotateRows(State[1])};
}

static Tensor isFarFromDiagonal(Tensor A) {
  MatrixShape M(A);
  double Epsilon = getPartType(A.element()).isF64() ? 0x1p-50 : 0x1p-24;
  Tensor Squares = squareSize(A);
  Tensor Outside =
      select(ne(M.getRowNumbers(), M.getColumnNumbers()), Squares, 0);
  DimVector Both = {M.RowDim, M.ColumnDim};
  return M.B.reduce(M.sum(Outside, Both) >
                        M.sum(Squares, Both) * Epsilon * Epsilon,
                    getRange(0, M.RowDim), OrOp::getOperationName());
}

Tensors findEigenpairs(Tensor A, bool Sorts) {
  constexpr int MaxSweeps = 30;
  MatrixShape Given(A);
  TensorBuilder &B = Given.B;
  int64_t RowDim = Given.RowDim, ColumnDim = Given.ColumnDim, Size = Given.Rows;
  Tensor Row = Given.getRowNumbers(), Column = Given.getColumnNumbers();
  A = select(Row > Column, A,
             select(Row < Column, transposeMatrices(A).conjugate(),
                    A.real().convert(A.element())));
  Tensor Most =
      B.reduce(A.abs(), {RowDim, ColumnDim}, MaxOp::getOperationName());
  Most = select(eq(Most, 0), 1, Most);
  A = scaleBy<DivOp>(A, Given.repeatNumber(Most, Given.Shape));
  // A row of zeros is never rotated.
  for (int64_t Dim : {RowDim, ColumnDim})
    A = A.padDim(Dim, B.splat({}, A.element(), 0), 0, Size % 2);

  MatrixShape M(A);
  Tensors State = B.repeat(
      {A, select(eq(M.getRowNumbers(), M.getColumnNumbers()), A.like(1), 0),
       B.index(0)},
      [&](Tensors Now) {
        return (Now[2] < MaxSweeps) & isFarFromDiagonal(Now[0]);
      },
      [&](Tensors Now) {
        Tensor Sweep = Now.pop_back_val();
        Now = B.forEach(M.Rows - 1, Now,
                        [](Tensor, Tensors Both) { return rotatePairs(Both); });
        Now.push_back(Sweep + 1);
        return Now;
      });
  auto Crop = [&](Tensor X) {
    return X.sliceDim(RowDim, 0, Size).sliceDim(ColumnDim, 0, Size);
  };
  Tensor Values = takeDiagonal(Crop(State[0]).real());
  Values = Values * Given.repeatNumber(Most, Values.shape());
  Tensor Vectors = Crop(State[1]).conjugate();
  if (Sorts) {
    Tensors Sorted =
        sortAlong({Given.repeatColumn(Values), Vectors}, RowDim,
                  [](ArrayRef<Tensor> Left, ArrayRef<Tensor> Right) {
                    return Left[0] < Right[0];
                  });
    Values = Sorted[0].sliceDim(ColumnDim, 0, 1).reshape(Values.shape());
    Vectors = Sorted[1];
  }
  return {transposeMatrices(Vectors), Values};
}

} // namespace tile::stablehlo
