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
Expr upperHalf(Expr X);
/// Evaluates a polynomial whose constant term comes first.
Expr polynomial(Expr X, llvm::ArrayRef<double> Coefficients);

// Correctly rounded.
Expr divide(Expr A, Expr B);
Expr sqrt(Expr X);
Expr fma(Expr A, Expr B, Expr C);
Expr remainder(Expr A, Expr B);
/// A + B, with the last bit set if it is inexact. Rounding that to fewer bits
/// gives what rounding the exact sum would.
Expr addToOdd(Expr A, Expr B);

// Within 2 ULP, and exact where the result is a small integer.
Expr divideQuickly(Expr A, Expr B);
Expr sqrtQuickly(Expr X);

/// Base to the power X. An \p Approximate result is off by |X| ULP or so.
Expr exponential(Expr X, double Log2OfBase, bool Approximate = false);
Expr expm1(Expr X);
Expr logistic(Expr X, bool Approximate);
Expr sinh(Expr X);
Expr cosh(Expr X);
Expr log(Expr X);
Expr log1p(Expr X);
Expr asinh(Expr X);
Expr acosh(Expr X);
Expr atanh(Expr X);
Expr pow(Expr X, Expr Y);
Expr cbrt(Expr X);
Expr erf(Expr X);
Expr erfc(Expr X);

Expr sin(Expr X);
Expr cos(Expr X);
Expr tan(Expr X);
Expr asin(Expr X);
Expr acos(Expr X);
Expr atan(Expr X);
Expr atan2(Expr Y, Expr X);

} // namespace tile::legalize::math

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_MATH_H
