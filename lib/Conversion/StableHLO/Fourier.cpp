//===- Fourier.cpp - Fourier transforms as products -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Algorithms.h"
#include "Products.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Target/Machine.h"
#include <complex>
#include <numbers>

using namespace mlir;

namespace tile::stablehlo {

/// A matrix in which \p GetTurns gives the clockwise angle of each element.
static Tensor tabulate(Tensor Like, int64_t Rows, int64_t Columns,
                       function_ref<double(int64_t, int64_t)> GetTurns) {
  TensorBuilder &B = Like.builder();
  SmallVector<double> Cosines, Sines;
  for (int64_t Index : llvm::seq(Rows * Columns)) {
    std::complex<double> Root =
        std::polar(1.0, -2 * std::numbers::pi *
                            GetTurns(Index / Columns, Index % Columns));
    // What should be zero is only a rounding of pi.
    auto Clean = [](double Part) { return std::abs(Part) < 1e-15 ? 0 : Part; };
    Cosines.push_back(Clean(Root.real()));
    Sines.push_back(Clean(Root.imag()));
  }
  Type Part = getPartType(Like.element());
  auto Make = [&](ArrayRef<double> Numbers) {
    auto Matrix = RankedTensorType::get({Rows, Columns}, Part);
    return B.constant(
        Part.isF64()
            ? DenseElementsAttr::get(Matrix, Numbers)
            : DenseElementsAttr::get(
                  Matrix, ArrayRef<float>(llvm::to_vector_of<float>(Numbers))));
  };
  return makeComplex(Make(Cosines), Make(Sines));
}

static Tensor tabulateRoots(Tensor Like, int64_t Rows, int64_t Columns,
                            int64_t Order) {
  return tabulate(Like, Rows, Columns, [&](int64_t Row, int64_t Column) {
    return double(Row * Column % Order) / double(Order);
  });
}

static Tensor transformColumns(Tensor X);

/// Bluestein's method makes a convolution of it, which may be padded.
static Tensor transformByChirp(Tensor X) {
  int64_t Length = X.shape()[0], Padded = llvm::PowerOf2Ceil(2 * Length - 1);
  Tensor Chirp = tabulate(X, Length, 1, [&](int64_t Row, int64_t) {
    return double(Row * Row % (2 * Length)) / double(2 * Length);
  });
  Tensor Zero = X.builder().splat({}, X.element(), 0);
  auto Spread = [&](Tensor Y, int64_t Rows) {
    return Y.broadcast({Rows, X.shape()[1]}, {0, 1});
  };
  Tensor Taps = X.builder().concatenate(
      {Chirp.padDim(0, Zero, 0, Padded - 2 * Length + 1),
       Chirp.sliceDim(0, 1, Length - 1).flip({0})},
      0);
  Tensor Product =
      transformColumns(
          (X * Spread(Chirp, Length)).padDim(0, Zero, 0, Padded - Length)) *
      Spread(transformColumns(Taps.conjugate()), Padded);
  return transformColumns(Product.conjugate())
             .conjugate()
             .sliceDim(0, 0, Length) *
         Spread(Chirp * (1.0 / double(Padded)), Length);
}

/// The matrix unit transforms a short factor of the length, and the rest
/// follows by Cooley and Tukey's method. Products of f64 have no such unit.
static Tensor transformColumns(Tensor X) {
  constexpr int64_t MaxDoubleFactor = 16, MaxDirectLength = 1024;
  bool IsDouble = getPartType(X.element()).isF64();
  int64_t Length = X.shape()[0], Columns = X.shape()[1];
  if (Length == 1)
    return X;
  int64_t First =
      std::min<int64_t>(Length, IsDouble ? MaxDoubleFactor : NumLanes);
  while (Length % First != 0)
    --First;
  if (First == 1 && Length > (IsDouble ? NumLanes : MaxDirectLength))
    return transformByChirp(X);
  if (First == 1)
    First = Length;
  int64_t Rest = Length / First;
  auto Numbers = DotDimsAttr::get(X.type().getContext(), {}, {}, {1}, {0});
  X = multiply(tabulateRoots(X, First, First, First),
               X.reshape({First, Rest * Columns}), Numbers, X.element(),
               Precision::HIGHEST);
  if (Rest == 1)
    return X;
  DimVector Box = {First, Rest, Columns};
  X = X.reshape(Box) *
      tabulateRoots(X, First, Rest, Length).broadcast(Box, {0, 1});
  return transformColumns(
             X.transpose({1, 0, 2}).reshape({Rest, First * Columns}))
      .reshape({Length, Columns});
}

static Tensor transformAlong(Tensor X, int64_t Dim, bool IsInverse) {
  DimVector Order = moveDim(X.rank(), Dim, 0), Shape = pick(X.shape(), Order);
  X = X.transpose(Order).reshape(
      {Shape[0], llvm::product_of(Dims(Shape).drop_front())});
  if (IsInverse) {
    X = transformColumns(X.conjugate());
    double Scale = 1.0 / double(Shape[0]);
    X = makeComplex(X.real() * Scale, X.imag() * -Scale);
  } else {
    X = transformColumns(X);
  }
  return X.reshape(Shape).transpose(invertPermutationVector(Order));
}

Tensor transform(Tensor X, FftKind Kind, Dims Lengths) {
  int64_t Last = X.rank() - 1, Length = Lengths.back();
  bool IsInverse = Kind == FftKind::IFFT || Kind == FftKind::IRFFT;
  if (Kind == FftKind::RFFT)
    X = transformAlong(makeComplex(X, X.like(0)), Last, IsInverse)
            .sliceDim(Last, 0, Length / 2 + 1);
  for (int64_t Dim : llvm::seq(X.rank() - std::ssize(Lengths), Last))
    X = transformAlong(X, Dim, IsInverse);
  if (Kind == FftKind::RFFT)
    return X;
  if (Kind != FftKind::IRFFT)
    return transformAlong(X, Last, IsInverse);
  if (int64_t Mirrored = (Length - 1) / 2)
    X = X.builder().concatenate(
        {X, X.sliceDim(Last, 1, Mirrored).flip({Last}).conjugate()}, Last);
  return transformAlong(X, Last, IsInverse).real();
}

} // namespace tile::stablehlo
