//===- MathArithmetic.cpp - Division, square root and fma of f32 ----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The correctly rounded forms take an estimate from the transcendental unit and
// correct it with the exact remainder. That is small, so 32-bit integers that
// wrap around compute it.
//
//===----------------------------------------------------------------------===//

#include "Math.h"
#include "llvm/IR/PatternMatch.h"
#include <cmath>

using namespace llvm;

namespace tile::legalize::math {

static constexpr int32_t FractionMask = 0x007fffff, ExponentMask = 0x7f800000;
static constexpr int32_t HiddenBit = 1 << 23;

static IRValue exponentOf(IRValue X) { return X.bits() >> 23 & 255; }

static IRValue significandOf(IRValue X) {
  return (X.bits() & FractionMask) | HiddenBit;
}

/// Gives \p X a biased exponent, keeping its sign and significand.
static IRValue withExponent(IRValue X, const Operand &Biased) {
  IRValue Bits = X.bits();
  return ((Bits & ~ExponentMask) | Bits.like(Biased) << 23).asFloat();
}

static IRValue isNormal(IRValue X) { return ult(exponentOf(X) - 1, 254); }

static IRValue floorToInt(IRValue X) {
  return apply(Intrinsic::floor, X).toInt();
}

IRValue upperHalf(IRValue X) { return (X.bits() & -4096).asFloat(); }

IRValue polynomial(IRValue X, ArrayRef<double> Coefficients) {
  IRValue Sum = X.like(Coefficients.back());
  for (double Coefficient : reverse(Coefficients.drop_back()))
    Sum = Sum * X + Coefficient;
  return Sum;
}

IRValue divide(IRValue A, IRValue B) {
  Emitter &E = A.emitter();
  IRValue Divisor = significandOf(B), Ordinary = isNormal(B);
  IRValue SignedReciprocal =
      E.transcendental("rcp", choose(Ordinary, withExponent(B, 127), B));
  IRValue Reciprocal = magnitude(SignedReciprocal);

  // Scale the dividend so that the quotient has exactly 24 bits.
  IRValue Doubled = (significandOf(A) < Divisor).resize(32);
  IRValue Dividend = significandOf(A) << Doubled;
  auto RemainderOf = [&](IRValue Q) { return (Dividend << 23) - Q * Divisor; };
  IRValue Quotient = (Dividend.toFloat() * Reciprocal).toInt();
  Quotient = Quotient + floorToInt(RemainderOf(Quotient).toFloat() *
                                   (Reciprocal * 0x1p-23));
  Quotient = Quotient + ((RemainderOf(Quotient) << 1) > Divisor).resize(32);

  IRValue Exponent = exponentOf(A) - exponentOf(B) + 126 - Doubled;
  IRValue Bits = choose(Exponent < 0, 0, (Exponent << 23) + Quotient);
  Bits = choose(Exponent > 253, ExponentMask, Bits);
  return choose(Ordinary & isNormal(A),
                flipSign(Bits.asFloat(), A.bits() ^ B.bits()),
                A * SignedReciprocal);
}

/// 1 / X for 2 <= |X| < 4, a hair from correctly rounded.
static IRValue reciprocalOfSignificand(IRValue X) {
  Emitter &E = X.emitter();
  IRValue Estimate = E.transcendental("rcp", X);
  IRValue Short = upperHalf(Estimate), High = upperHalf(X);
  return Short + Estimate * ((1 - High * Short) - (X - High) * Short);
}

/// Makes an estimate of A / B exact if that is a small integer.
static IRValue snapToInteger(IRValue Estimate, IRValue A, IRValue B) {
  IRValue Whole = apply(Intrinsic::roundeven, Estimate);
  return choose(Whole * B == A, Whole, Estimate);
}

/// Returns nothing unless \p B is a constant with a normal reciprocal.
static std::optional<IRValue> divideByConstant(IRValue A, IRValue B) {
  const APFloat *Known = nullptr;
  if (!PatternMatch::match(B.value(), PatternMatch::m_APFloat(Known)))
    return std::nullopt;
  float Divisor = Known->convertToFloat(), Reciprocal = 1 / Divisor;
  if (!std::isnormal(Divisor) || !std::isnormal(Reciprocal))
    return std::nullopt;
  // A reciprocal this close leaves every exact quotient the nearest float.
  if (std::abs(double(Divisor) * Reciprocal - 1) <= 0x1p-25)
    return A * Reciprocal;
  return snapToInteger(A * Reciprocal, A, B);
}

IRValue divideQuickly(IRValue A, IRValue B) {
  if (std::optional<IRValue> Quotient = divideByConstant(A, B))
    return *Quotient;
  if (PatternMatch::match(A.value(), PatternMatch::m_FPOne()))
    return snapToInteger(A.emitter().transcendental("rcp", B), A, B);

  // All but the last six operations depend on the divisor alone, so they are
  // shared by its dividends and leave a loop in which it does not change.
  IRValue Scale = ((B.bits() & ExponentMask) ^ ExponentMask).asFloat();
  Scale = choose(isNaN(B), B, Scale);
  IRValue Reciprocal = reciprocalOfSignificand(withExponent(B, 128));

  // The reciprocal of a huge divisor is subnormal, so part of the scale waits.
  IRValue Quotient = A * (Reciprocal * greater(Scale, 0x1p-124));
  return snapToInteger(Quotient * lesser(Scale * 0x1p124, 1), A, B);
}

IRValue sqrt(IRValue X) {
  // Scale by an even power of two into [1, 4).
  IRValue Exponent = exponentOf(X), Doubled = ~Exponent & 1;
  IRValue Radicand = significandOf(X) << Doubled;
  IRValue Scaled = Radicand.toFloat();
  IRValue Reciprocal = X.emitter().transcendental("rsqrt", Scaled * 0x1p-23);

  auto RemainderOf = [&](IRValue Root) {
    return (Radicand << 23) - Root * Root;
  };
  IRValue Root = (Scaled * Reciprocal).toInt();
  Root =
      Root + floorToInt(RemainderOf(Root).toFloat() * (Reciprocal * 0x1p-24));
  Root = Root + (RemainderOf(Root) > Root).resize(32);

  IRValue Result = (((Exponent + 125) >> 1 << 23) + Root).asFloat();
  return choose(X < 0, NaN, choose(isNormal(X), Result, X + X));
}

IRValue sqrtQuickly(IRValue X) {
  // Scale so that the square neither overflows nor leaves a subnormal residue.
  IRValue Small = X < 1;
  IRValue Scaled = X * choose(Small, X.like(0x1p32), 0x1p-32);
  IRValue Reciprocal = X.emitter().transcendental("rsqrt", Scaled);
  IRValue Short = upperHalf(((Scaled * Reciprocal).bits() + 2048).asFloat());
  IRValue Root = Short + (Scaled - Short * Short) * (Reciprocal * 0.5);
  Root = Root * choose(Small, X.like(0x1p-16), 0x1p16);
  return choose(Scaled == magnitude(X), Scaled, Root);
}

/// The rounded sum and its error.
static std::pair<IRValue, IRValue> addExactly(IRValue A, IRValue B) {
  IRValue Sum = A + B, FromB = Sum - A;
  return {Sum, (A - (Sum - FromB)) + (B - FromB)};
}

IRValue addToOdd(IRValue A, IRValue B) {
  auto [Sum, Error] = addExactly(A, B);
  IRValue Truncated = Sum.bits() + sar(Sum.bits() ^ Error.bits(), 31);
  return choose(magnitude(Error) > 0, (Truncated | 1).asFloat(), Sum);
}

/// The method of Boldo and Melquiond, on operands scaled to lie near 1.
IRValue fma(IRValue A, IRValue B, IRValue C) {
  Emitter &E = A.emitter();
  IRValue X = withExponent(A, 127), Y = withExponent(B, 127);
  IRValue Scale = exponentOf(A) + exponentOf(B) - 254;
  // An addend far below the product only breaks ties, so its size is moot.
  IRValue Exponent = exponentOf(C) - Scale;
  IRValue Z = withExponent(C, clamp(Exponent, 127 - 60, 127 + 60));
  Z = choose(C == 0, C, Z);

  IRValue XHigh = upperHalf(X), XLow = X - XHigh;
  IRValue YHigh = upperHalf(Y), YLow = Y - YHigh;
  IRValue Product = X * Y;
  IRValue ProductError =
      (((XHigh * YHigh - Product) + XHigh * YLow) + XLow * YHigh) + XLow * YLow;
  auto [Sum, SumError] = addExactly(Z, Product);
  IRValue Result =
      E(E.CreateLdexp(Sum + addToOdd(SumError, ProductError), Scale));

  IRValue AddendWins =
      ((Exponent > 127 + 60) & (C != 0)) | (exponentOf(C) == 255);
  return choose(isNormal(A) & isNormal(B), choose(AddendWins, C, Result),
                A * B + C);
}

IRValue remainder(IRValue A, IRValue B) {
  // Long division, in steps short enough for an estimate to be within one.
  constexpr int StepBits = 18, Steps = 15;
  Emitter &E = A.emitter();
  IRValue Divisor = significandOf(B);
  IRValue Reciprocal = E.transcendental("rcp", Divisor.toFloat());
  auto Step = [&](IRValue, ArrayRef<IRValue> State) -> IRValues {
    IRValue Rest = State[0], Bits = lesser(State[1], StepBits);
    IRValue Estimate =
        Rest.toFloat() * Reciprocal * ((Bits + 127) << 23).asFloat();
    IRValue Digit = apply(Intrinsic::roundeven, Estimate).toInt();
    return {(Rest << Bits) - Digit * Divisor, State[1] - Bits};
  };
  IRValue Distance = greater(exponentOf(A) - exponentOf(B), 0);
  IRValue Rest = E.repeat(Steps, {significandOf(A), Distance}, Step)[0];
  Rest = choose(Rest < 0, Rest + Divisor, Rest);

  IRValue Result =
      Rest.toFloat() * 0x1p-23 * (B.bits() & ExponentMask).asFloat();
  Result = choose(magnitude(A) < magnitude(B), A, flipSign(Result, A));
  return choose((magnitude(A) < Infinity) & (magnitude(B) > 0), Result, NaN);
}

} // namespace tile::legalize::math
