//===- Products.h - Building matrix products --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_PRODUCTS_H
#define TILE_LIB_CONVERSION_STABLEHLO_PRODUCTS_H

#include "Rules.h"

namespace tile::stablehlo {

/// The number of elements along the \p Selected dimensions of \p X.
int64_t getVolume(Tensor X, Dims Selected);

/// The type in which products are summed for a result like \p Result.
mlir::Type getSumType(Tensor Result);

/// What the matrix unit should take both operands as, or null if it cannot.
mlir::Type getMatrixType(Tensor Lhs, Tensor Rhs, Tensor Result);

Precision getHighest(mlir::ArrayAttr Config);
/// The precision at which the operands are multiplied if they become f32.
Precision getPrecision(mlir::Value Lhs, mlir::Value Rhs,
                       mlir::ArrayAttr Config);
/// Null for the default precision.
mlir::ArrayAttr getConfig(mlir::MLIRContext *Context, Precision Wanted);

Tensor multiply(Tensor Lhs, Tensor Rhs, DotDimsAttr Numbers, mlir::Type Element,
                Precision Wanted, DotAlgorithmAttr Algorithm = {});

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_PRODUCTS_H
