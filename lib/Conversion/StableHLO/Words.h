//===- Words.h - 64-bit numbers as pairs of words ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_WORDS_H
#define TILE_LIB_CONVERSION_STABLEHLO_WORDS_H

#include "TensorBuilder.h"

namespace tile::stablehlo {

/// Both words are unsigned.
struct Pair {
  Tensor Low, High;

  operator Tensors() const { return {Low, High}; }
};

inline Pair operator+(Pair X, Pair Y) {
  Tensor Low = X.Low + Y.Low;
  return {Low, X.High + Y.High + (Low < X.Low).convert(Low.element())};
}

inline Pair operator-(Pair X, Pair Y) {
  return {X.Low - Y.Low,
          X.High - Y.High - (X.Low < Y.Low).convert(X.Low.element())};
}

Pair operator*(Pair X, Pair Y);

/// \p By is at most 64.
inline Pair operator<<(Pair X, Tensor By) {
  return {X.Low << By, X.High << By | X.Low >> (32 - By) | X.Low << (By - 32)};
}

// IEEE 754's binary64, rounded to nearest. Subnormal numbers are flushed.
Pair addDoubles(Pair X, Pair Y);
Pair multiplyDoubles(Pair X, Pair Y);
Pair divideDoubles(Pair X, Pair Y);
/// From f32, and to any narrower float.
Pair widenFloat(Tensor X);
Tensor narrowDouble(Pair X, mlir::Type Float);
/// From an integer, and to one that can hold the result.
Pair convertToDouble(Pair X, bool IsSigned);
Pair truncateDouble(Pair X);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_WORDS_H
