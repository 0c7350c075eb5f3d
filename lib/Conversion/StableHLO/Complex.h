//===- Complex.h - Complex numbers as two real tensors ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_COMPLEX_H
#define TILE_LIB_CONVERSION_STABLEHLO_COMPLEX_H

#include "TensorBuilder.h"
#include <optional>

namespace tile::stablehlo {

struct Complex {
  Tensor Re, Im;

  operator Tensors() const { return {Re, Im}; }
};

Tensor getModulus(Complex Z);
/// Complex numbers are ordered by their real parts first.
Tensor compareComplex(Direction How, Complex X, Complex Y);

/// Applies \p Op, if it is arithmetic on complex numbers. \p Y is for a second
/// operand.
std::optional<Complex> applyComplex(mlir::Operation *Op, Complex X, Complex Y);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_COMPLEX_H
