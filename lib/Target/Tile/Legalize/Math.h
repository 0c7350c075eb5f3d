//===- Math.h - Functions of f32 --------------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each takes scalars or registers. They count on no more than the 2 ULP that
// the transcendental unit promises, and on no fused multiply-add.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_MATH_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_MATH_H

#include "Emitter.h"

namespace tile::legalize::math {

constexpr double Infinity = std::numeric_limits<double>::infinity();
constexpr double NaN = std::numeric_limits<double>::quiet_NaN();

/// The first 12 significant bits. Products of two such halves are exact.
IRValue upperHalf(IRValue X);
/// Evaluates a polynomial whose constant term comes first.
IRValue polynomial(IRValue X, llvm::ArrayRef<double> Coefficients);

// Correctly rounded.
IRValue divide(IRValue A, IRValue B);
IRValue sqrt(IRValue X);
IRValue fma(IRValue A, IRValue B, IRValue C);
IRValue remainder(IRValue A, IRValue B);
/// A + B, with the last bit set if it is inexact. Rounding that to fewer bits
/// gives what rounding the exact sum would.
IRValue addToOdd(IRValue A, IRValue B);

// Within 2 ULP, and exact where the result is a small integer.
IRValue divideQuickly(IRValue A, IRValue B);
IRValue sqrtQuickly(IRValue X);

/// Base to the power X. An \p Approximate result is off by |X| ULP or so.
IRValue exponential(IRValue X, double Log2OfBase, bool Approximate = false);
IRValue expm1(IRValue X);
IRValue logistic(IRValue X, bool Approximate);
IRValue sinh(IRValue X);
IRValue cosh(IRValue X);
IRValue log(IRValue X);
IRValue log1p(IRValue X);
IRValue asinh(IRValue X);
IRValue acosh(IRValue X);
IRValue atanh(IRValue X);
IRValue pow(IRValue X, IRValue Y);
IRValue cbrt(IRValue X);
IRValue erf(IRValue X);
IRValue erfc(IRValue X);

IRValue sin(IRValue X);
IRValue cos(IRValue X);
IRValue tan(IRValue X);
IRValue asin(IRValue X);
IRValue acos(IRValue X);
IRValue atan(IRValue X);
IRValue atan2(IRValue Y, IRValue X);

} // namespace tile::legalize::math

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_MATH_H
