//===- Factorizations.cpp - Cholesky, LU, QR and solving ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each takes a step for each column, in which the vector ALUs update the whole
// matrix under a mask.
//
//===----------------------------------------------------------------------===//

#include "Algorithms.h"
#include "Matrices.h"

using namespace mlir;

namespace tile::stablehlo {

Tensor transposeMatrices(Tensor A) {
  return A.transpose(moveDim(A.rank(), A.rank() - 1, A.rank() - 2));
}

/// A matrix that is not positive definite gives NaN throughout, as in XLA.
Tensor factorCholesky(Tensor A) {
  MatrixShape M(A);
  A = M.B.forEach(M.Rows, A, [&](Tensor Step, Tensors Now) -> Tensors {
    Tensor Column = M.takeColumn(Now[0], Step);
    Tensor Square = M.takeNumber(Column.real(), Step);
    Tensor Root = M.repeatNumber(select(Square > 0, apply<SqrtOp>(Square), NAN),
                                 Column.shape());
    Column = select(eq(M.getNumbers(M.Rows), Step), Root.convert(A.element()),
                    scaleBy<DivOp>(Column, Root));
    Tensor Left = M.repeatColumn(Column), At = M.getColumnNumbers();
    return {select(At > Step, Now[0] - Left * M.repeatRow(Column.conjugate()),
                   select(eq(At, Step), Left, Now[0]))};
  })[0];
  Tensor Last = M.takeNumber(M.takeRow(A, M.B.index(M.Rows - 1)).real(),
                             M.B.index(M.Rows - 1));
  return select(M.repeatNumber(ne(Last, Last), M.Shape), NAN,
                select(M.getRowNumbers() >= M.getColumnNumbers(), A, 0));
}

Tensor solveTriangular(Tensor A, Tensor Sides, bool IsLower, bool HasUnits) {
  MatrixShape Square(A), M(Sides);
  Tensor Columns = transposeMatrices(A);
  return M.B.forEach(M.Rows, Sides, [&](Tensor Step, Tensors Now) -> Tensors {
    if (!IsLower)
      Step = M.Rows - 1 - Step;
    Tensor Column = Square.takeRow(Columns, Step),
           Row = M.takeRow(Now[0], Step);
    if (!HasUnits)
      Row = Row / M.repeatNumber(Square.takeNumber(Column, Step), Row.shape());
    Tensor Solved = M.repeatRow(Row), At = M.getRowNumbers();
    return {select(IsLower ? At > Step : At < Step,
                   Now[0] - M.repeatColumn(Column) * Solved,
                   select(eq(At, Step), Solved, Now[0]))};
  })[0];
}

/// The first row from \p Step on whose element of \p Column is greatest.
static Tensor findPivot(const MatrixShape &M, Tensor Column, Tensor Step) {
  Tensor Size = Column.real().abs(), At = M.getNumbers(M.Rows);
  if (Column.isComplex())
    Size = Size + Column.imag().abs();
  Size = select(At < Step, -1, select(ne(Size, Size), INFINITY, Size));
  Tensor Most = M.B.reduce(Size, M.RowDim, MaxOp::getOperationName());
  return M.B.reduce(
      select(eq(Size, M.repeatNumber(Most, At.shape())), At, M.Rows), M.RowDim,
      MinOp::getOperationName());
}

Tensors factorLU(Tensor A) {
  MatrixShape M(A);
  int64_t Steps = std::min(M.Rows, M.Columns);
  return M.B.forEach(
      Steps, {A, M.getNumbers(Steps), M.getNumbers(M.Rows)},
      [&](Tensor Step, Tensors Now) -> Tensors {
        Tensor Column = M.takeColumn(Now[0], Step);
        Tensor Pivot = findPivot(M, Column, Step);
        auto Swap = [&](Tensor Vector) {
          Tensor At = M.getNumbers(M.Rows),
                 Other = M.repeatNumber(Pivot, At.shape());
          auto Take = [&](Tensor From) {
            return M.repeatNumber(M.takeNumber(Vector, From), At.shape());
          };
          return select(eq(At, Step), Take(Other),
                        select(eq(At, Other), Take(Step), Vector));
        };
        Tensor Row = M.getRowNumbers(), At = M.getColumnNumbers();
        Tensor IsPivot = eq(Row, M.repeatNumber(Pivot, M.Shape));
        Tensor Top = M.repeatRow(M.sum(select(IsPivot, Now[0], 0), M.RowDim));
        Tensor Swapped = select(
            eq(Row, Step), Top,
            select(IsPivot, M.repeatRow(M.takeRow(Now[0], Step)), Now[0]));
        Column = Swap(Column);
        Tensor Divisor = M.takeNumber(Column, Step);
        Tensor Left = M.repeatColumn(
            Column /
            M.repeatNumber(select(eq(Divisor, 0), 1, Divisor), Column.shape()));
        return {select((Row > Step) & (At >= Step),
                       select(eq(At, Step), Left, Swapped - Left * Top),
                       Swapped),
                select(eq(M.getNumbers(Steps), Step),
                       M.repeatNumber(Pivot, Now[1].shape()), Now[1]),
                Swap(Now[2])};
      });
}

/// Multiplies by 1 - Weight v v*, where v is 1 at \p Step and \p Tail below.
static Tensor reflect(const MatrixShape &M, Tensor A, Tensor Tail,
                      Tensor Weight, Tensor Step) {
  Tensor At = M.getNumbers(M.Rows);
  Tensor Normal =
      select(At > Step, Tail, select(eq(At, Step), Tail.like(1), 0));
  Tensor Along = M.sum(M.repeatColumn(Normal.conjugate()) * A, M.RowDim);
  return A - M.repeatColumn(Normal) *
                 M.repeatRow(Along * M.repeatNumber(Weight, Along.shape()));
}

Tensors factorQR(Tensor A) {
  MatrixShape M(A);
  int64_t Steps = std::min(M.Rows, M.Columns);
  return M.B.forEach(
      Steps, {A, M.B.splat(M.getVector(Steps), A.element(), 0)},
      [&](Tensor Step, Tensors Now) -> Tensors {
        Tensor Column = M.takeColumn(Now[0], Step), At = M.getNumbers(M.Rows);
        auto Spread = [&](Tensor X) { return M.repeatNumber(X, At.shape()); };
        Tensor Head = M.takeNumber(Column, Step);
        // Scaling keeps the squares within range.
        Tensor Sizes = select(At >= Step, Column.abs(), 0);
        Tensor Most = M.B.reduce(Sizes, M.RowDim, MaxOp::getOperationName());
        Sizes = Sizes / Spread(select(Most > 0, Most, 1));
        Tensor Below = M.sum(select(At > Step, Sizes * Sizes, 0), M.RowDim);
        Tensor Norm = Most * apply<SqrtOp>(M.sum(Sizes * Sizes, M.RowDim));
        Tensor IsDone = eq(Below, 0) & eq(Head.imag(), 0);
        Tensor Diagonal =
            select(IsDone, Head,
                   select(Head.real() < 0, Norm, -Norm).convert(A.element()));
        Tensor Weight = select(IsDone, 0, (Diagonal - Head) / Diagonal);
        Tensor Tail = Column / Spread(select(IsDone, 1, Head - Diagonal));
        Column = select(At > Step, Tail,
                        select(eq(At, Step), Spread(Diagonal), Column));
        Tensor Across = M.getColumnNumbers();
        return {
            select(Across > Step,
                   reflect(M, Now[0], Tail, Weight.conjugate(), Step),
                   select(eq(Across, Step), M.repeatColumn(Column), Now[0])),
            select(eq(M.getNumbers(Steps), Step),
                   M.repeatNumber(Weight, Now[1].shape()), Now[1])};
      });
}

Tensor multiplyReflectors(Tensor Reflectors, Tensor Weights) {
  MatrixShape M(Reflectors);
  int64_t Steps = Weights.shape().back();
  Tensor Identity = select(eq(M.getRowNumbers(), M.getColumnNumbers()),
                           Reflectors.like(1), 0);
  return M.B.forEach(Steps, Identity, [&](Tensor Step, Tensors Now) -> Tensors {
    Step = Steps - 1 - Step;
    return {reflect(M, Now[0], M.takeColumn(Reflectors, Step),
                    M.takeNumber(Weights, Step), Step)};
  })[0];
}

} // namespace tile::stablehlo
