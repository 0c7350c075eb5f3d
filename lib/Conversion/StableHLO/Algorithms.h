//===- Algorithms.h - Operations that are whole algorithms ------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_ALGORITHMS_H
#define TILE_LIB_CONVERSION_STABLEHLO_ALGORITHMS_H

#include "Rules.h"
#include "mlir/IR/SymbolTable.h"

namespace tile::stablehlo {

constexpr llvm::StringLiteral ApproximateTopKCall = "ApproxTopK";

/// Whether \p Call is one that JAX lowers for a TPU, and that Tile writes out.
bool isAlgorithm(CustomCallOp Call);

/// Keeps what the comparator of an ApproxTopK says, since functions are erased.
mlir::LogicalResult noteDirection(mlir::Operation *Call,
                                  mlir::SymbolTable &Symbols);

Tensor transform(Tensor X, FftKind Kind, Dims Lengths);

// These take any batch of matrices, of real or complex numbers.
Tensor factorCholesky(Tensor A);
/// Solves A X = Sides, and reads only one triangle of \p A.
Tensor solveTriangular(Tensor A, Tensor Sides, bool IsLower, bool HasUnits);
/// Both factors in one matrix, the row that each step swapped, and the order.
Tensors factorLU(Tensor A);
/// R over the reflectors, and their weights, as LAPACK's geqrf gives them.
Tensors factorQR(Tensor A);
Tensor multiplyReflectors(Tensor Reflectors, Tensor Weights);
/// The vectors and the rising values of the Hermitian matrix whose lower
/// triangle is that of \p A.
Tensors findEigenpairs(Tensor A, bool Sorts);
Tensor transposeMatrices(Tensor A);

/// The next state, and random bits.
Tensors generateBits(Tensor State, Dims Shape, mlir::Type Element);
Tensor drawRandom(RngOp Op, Tensor Key);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_ALGORITHMS_H
