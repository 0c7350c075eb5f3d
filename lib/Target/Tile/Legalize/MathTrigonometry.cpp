//===- MathTrigonometry.cpp - Circular functions and inverses -------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Math.h"
#include <numbers>

using namespace llvm;
using std::numbers::pi;

namespace tile::legalize::math {

namespace {

/// |x| = Quadrant * pi / 2 + r, with the sine and cosine of r.
struct Reduced {
  IRValue Quadrant;
  IRValue Sine;
  IRValue Cosine;
};

} // namespace

/// The 96 bits of 2 / pi that matter at a biased \p Exponent: earlier ones add
/// whole turns, and later ones are too small.
static IRValues windowOfTwoOverPi(IRValue Exponent) {
  constexpr uint32_t Digits[] = {0,          0xa2f9836e, 0x4e441529,
                                 0xfc2757d1, 0xf534ddc0, 0xdb629599,
                                 0x3c439041, 0xfe5163ab};
  constexpr unsigned WindowWords = 3;
  IRValue Start = Exponent - 120;
  IRValues Words;
  for (unsigned Word = 0; Word <= WindowWords; ++Word) {
    IRValue Chosen = Start.like(Digits[Word]);
    for (unsigned Skip = 1; Skip + WindowWords < std::size(Digits); ++Skip)
      Chosen = choose(Start >= 32 * Skip, Digits[Word + Skip], Chosen);
    Words.push_back(Chosen);
  }
  IRValue Shift = Start & 31;
  for (unsigned Word = 0; Word < WindowWords; ++Word)
    Words[Word] = Words[Word] << Shift | Words[Word + 1] >> 1 >> (31 - Shift);
  return Words;
}

/// The reduction of Payne and Hanek, which holds for every f32.
static Reduced reduce(IRValue X) {
  IRValue Size = magnitude(X);
  IRValue Significand = (Size.bits() & 0x7fffff) | 0x800000;
  IRValues Window = windowOfTwoOverPi(Size.bits() >> 23);

  // Quadrants in fixed point, with 2 bits before the point and 62 after.
  IRValue Carried = multiplyHigh(Significand, Window[2]);
  IRValue Low = Significand * Window[1] + Carried;
  IRValue High = Significand * Window[0] +
                 multiplyHigh(Significand, Window[1]) +
                 ult(Low, Carried).resize(32);
  // Taking the low word as signed avoids a cancellation just below a quadrant.
  High = High + (Low >> 31);
  IRValue Quadrant = (High + (1 << 29)) >> 30;
  IRValue Rest = sar(High << 2, 2).toFloat() + Low.toFloat() * 0x1p-32;

  IRValue Small = Size < pi / 4;
  // The last term makes a NaN of an infinity.
  // NOLINTNEXTLINE(misc-redundant-expression)
  IRValue R = choose(Small, Size, Rest * (pi / 2 * 0x1p-30) + (Size - Size));
  IRValue Square = R * R;
  return {
      choose(Small, 0, Quadrant),
      R + R * Square *
              polynomial(Square, {-1. / 6, 1. / 120, -1. / 5040, 1. / 362880}),
      polynomial(Square, {1, -1. / 2, 1. / 24, -1. / 720, 1. / 40320})};
}

static IRValue sineInQuadrant(const Reduced &R, IRValue Quadrant) {
  return flipSign(choose((Quadrant & 1) == 0, R.Sine, R.Cosine),
                  Quadrant << 30);
}

IRValue sin(IRValue X) {
  Reduced R = reduce(X);
  return flipSign(sineInQuadrant(R, R.Quadrant), X);
}

IRValue cos(IRValue X) {
  Reduced R = reduce(X);
  return sineInQuadrant(R, R.Quadrant + 1);
}

IRValue tan(IRValue X) {
  Reduced R = reduce(X);
  IRValue Cosine = sineInQuadrant(R, R.Quadrant + 1);
  return flipSign(sineInQuadrant(R, R.Quadrant), X) *
         X.emitter().transcendental("rcp", Cosine);
}

/// The angle whose tangent is \p T, at most 1, or where \p Steep, 1 / T.
static IRValue firstQuadrantAngle(IRValue T, IRValue Steep) {
  IRValue Square = T * T;
  // A minimax fit of (atan(t) - t) / t^3.
  IRValue Angle =
      T + T * Square *
              polynomial(Square, {-0.333331527, 0.199937724, -0.142110514,
                                  0.106659869, -0.0755217213, 0.0432113121,
                                  -0.0163675597, 0.00292059257});
  return choose(Steep, pi / 2 - Angle, Angle);
}

IRValue atan(IRValue X) {
  IRValue Size = magnitude(X), Steep = Size > 1;
  IRValue T = choose(Steep, X.emitter().transcendental("rcp", Size), Size);
  return flipSign(firstQuadrantAngle(T, Steep), X);
}

IRValue atan2(IRValue Y, IRValue X) {
  IRValue Rise = magnitude(Y), Run = magnitude(X);
  IRValue Most = greater(Rise, Run);
  IRValue T = choose(Rise == Run, 1, divideQuickly(lesser(Rise, Run), Most));
  IRValue Angle = firstQuadrantAngle(choose(Most == 0, 0, T), Rise > Run);
  return flipSign(choose(isNegative(X), pi - Angle, Angle), Y);
}

static IRValue otherSide(IRValue X) { return sqrtQuickly((1 - X) * (1 + X)); }

IRValue asin(IRValue X) { return atan2(X, otherSide(X)); }

IRValue acos(IRValue X) { return atan2(otherSide(X), X); }

} // namespace tile::legalize::math
