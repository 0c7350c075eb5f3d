//===- Transcendentals.h - What the EUP does to a word ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The host's math library differs between hosts and does not vectorise. These
/// sum Taylor series in double precision, so that results are within 1 ULP.
///
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_TRANSCENDENTALS_H
#define TILE_LIB_SIM_TRANSCENDENTALS_H

#include "Arithmetic.h"
#include <numbers>

namespace tile::sim::eup {

using namespace alu;

TILE_INLINE Word fromDouble(double X) {
  return fromFloat(static_cast<float>(X));
}

TILE_INLINE Word rcp(Word A) { return fromFloat(1 / toFloat(A)); }
TILE_INLINE Word rsqrt(Word A) {
  return fromDouble(1 / std::sqrt(double(toFloat(A))));
}

/// e^X, as Scale * (1 + Fraction) with a power of two for a scale.
struct Exponential {
  /// The magnitude of \p Log2, the result's logarithm, is below 1000.
  TILE_INLINE explicit Exponential(double Log2) {
    // The sum has the nearest integer in its lowest bits.
    constexpr double Rounder = 0x1.8p52;
    double Rounded = Log2 + Rounder;
    Scale =
        std::bit_cast<double>((std::bit_cast<uint64_t>(Rounded) + 1023) << 52);
    double X = (Log2 - (Rounded - Rounder)) * std::numbers::ln2;
    double Sum = 1.0 / 40320;
    for (double Coefficient :
         {1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1.0})
      Sum = Sum * X + Coefficient;
    Fraction = Sum * X;
  }

  double Scale;
  double Fraction;
};

TILE_INLINE Word exp2(Word A) {
  Exponential E(std::clamp(toFloat(A), -200.0F, 200.0F));
  return fromDouble(E.Scale * (1 + E.Fraction));
}

TILE_INLINE Word tanh(Word A) {
  float Magnitude = std::min(toFloat(A & ~SignBit), 20.0F);
  Exponential E(2 * std::numbers::log2e * Magnitude);
  double ExpMinusOne = E.Scale * E.Fraction + (E.Scale - 1);
  Word Result = fromDouble(ExpMinusOne / (ExpMinusOne + 2));
  return isNaN(A) ? QuietNaN : Result | (A & SignBit);
}

TILE_INLINE Word log2(Word A) {
  // Split into 2^Exponent * M, with M between the roots of 1/2 and of 2.
  constexpr auto RootOfHalf =
      std::bit_cast<Word>(std::numbers::sqrt2_v<float> / 2);
  int32_t Exponent = asSigned(A - RootOfHalf) >> 23;
  double M = std::bit_cast<float>(A - (Word(Exponent) << 23));
  double S = (M - 1) / (M + 1);
  double Sum = 1.0 / 11;
  for (double Coefficient : {1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3, 1.0})
    Sum = Sum * (S * S) + Coefficient;
  Word Result = fromDouble(Exponent + 2 * std::numbers::log2e * S * Sum);
  if ((A & ExponentBits) == 0)
    return SignBit | ExponentBits;
  return A < ExponentBits ? Result : A == ExponentBits ? A : QuietNaN;
}

} // namespace tile::sim::eup

#endif // TILE_LIB_SIM_TRANSCENDENTALS_H
