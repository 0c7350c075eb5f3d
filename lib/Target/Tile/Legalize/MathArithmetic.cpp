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

static Expr exponentOf(Expr X) { return X.bits() >> 23 & 255; }

static Expr significandOf(Expr X) {
  return (X.bits() & FractionMask) | HiddenBit;
}

/// Gives \p X a biased exponent, keeping its sign and significand.
static Expr withExponent(Expr X, const Operand &Biased) {
  Expr Bits = X.bits();
  return ((Bits & ~ExponentMask) | Bits.like(Biased) << 23).asFloat();
}

static Expr isNormal(Expr X) { return ult(exponentOf(X) - 1, 254); }

static Expr floorToInt(Expr X) { return apply(Intrinsic::floor, X).toInt(); }

Expr upperHalf(Expr X) { return (X.bits() & -4096).asFloat(); }

Expr polynomial(Expr X, ArrayRef<double> Coefficients) {
  Expr Sum = X.like(Coefficients.back());
  for (double Coefficient : reverse(Coefficients.drop_back()))
    Sum = Sum * X + Coefficient;
  return Sum;
}

Expr divide(Expr A, Expr B) {
  Emitter &E = A.emitter();
  Expr Divisor = significandOf(B), Ordinary = isNormal(B);
  Expr SignedReciprocal =
      E.transcendental("rcp", choose(Ordinary, withExponent(B, 127), B));
  Expr Reciprocal = magnitude(SignedReciprocal);

  // Scale the dividend so that the quotient has exactly 24 bits.
  Expr Doubled = (significandOf(A) < Divisor).resize(32);
  Expr Dividend = significandOf(A) << Doubled;
  auto RemainderOf = [&](Expr Q) { return (Dividend << 23) - Q * Divisor; };
  Expr Quotient = (Dividend.toFloat() * Reciprocal).toInt();
  Quotient = Quotient + floorToInt(RemainderOf(Quotient).toFloat() *
                                   (Reciprocal * 0x1p-23));
  Quotient = Quotient + ((RemainderOf(Quotient) << 1) > Divisor).resize(32);

  Expr Exponent = exponentOf(A) - exponentOf(B) + 126 - Doubled;
  Expr Bits = choose(Exponent < 0, 0, (Exponent << 23) + Quotient);
  Bits = choose(Exponent > 253, ExponentMask, Bits);
  return choose(Ordinary & isNormal(A),
                flipSign(Bits.asFloat(), A.bits() ^ B.bits()),
                A * SignedReciprocal);
}

/// 1 / X for 2 <= |X| < 4, a hair from correctly rounded.
static Expr reciprocalOfSignificand(Expr X) {
  Emitter &E = X.emitter();
  Expr Estimate = E.transcendental("rcp", X);
  Expr Short = upperHalf(Estimate), High = upperHalf(X);
  return Short + Estimate * ((1 - High * Short) - (X - High) * Short);
}

/// Makes an estimate of A / B exact if that is a small integer.
static Expr snapToInteger(Expr Estimate, Expr A, Expr B) {
  Expr Whole = apply(Intrinsic::roundeven, Estimate);
  return choose(Whole * B == A, Whole, Estimate);
}

/// Returns nothing unless \p B is a constant with a normal reciprocal.
static std::optional<Expr> divideByConstant(Expr A, Expr B) {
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

Expr divideQuickly(Expr A, Expr B) {
  if (std::optional<Expr> Quotient = divideByConstant(A, B))
    return *Quotient;
  if (PatternMatch::match(A.value(), PatternMatch::m_FPOne()))
    return snapToInteger(A.emitter().transcendental("rcp", B), A, B);

  // All but the last six operations depend on the divisor alone, so they are
  // shared by its dividends and leave a loop in which it does not change.
  Expr Scale = ((B.bits() & ExponentMask) ^ ExponentMask).asFloat();
  Scale = choose(isNaN(B), B, Scale);
  Expr Reciprocal = reciprocalOfSignificand(withExponent(B, 128));

  // The reciprocal of a huge divisor is subnormal, so part of the scale waits.
  Expr Quotient = A * (Reciprocal * greater(Scale, 0x1p-124));
  return snapToInteger(Quotient * lesser(Scale * 0x1p124, 1), A, B);
}

Expr sqrt(Expr X) {
  // Scale by an even power of two into [1, 4).
  Expr Exponent = exponentOf(X), Doubled = ~Exponent & 1;
  Expr Radicand = significandOf(X) << Doubled;
  Expr Scaled = Radicand.toFloat();
  Expr Reciprocal = X.emitter().transcendental("rsqrt", Scaled * 0x1p-23);

  auto RemainderOf = [&](Expr Root) { return (Radicand << 23) - Root * Root; };
  Expr Root = (Scaled * Reciprocal).toInt();
  Root =
      Root + floorToInt(RemainderOf(Root).toFloat() * (Reciprocal * 0x1p-24));
  Root = Root + (RemainderOf(Root) > Root).resize(32);

  Expr Result = (((Exponent + 125) >> 1 << 23) + Root).asFloat();
  return choose(X < 0, NaN, choose(isNormal(X), Result, X + X));
}

Expr sqrtQuickly(Expr X) {
  // Scale so that the square neither overflows nor leaves a subnormal residue.
  Expr Small = X < 1;
  Expr Scaled = X * choose(Small, X.like(0x1p32), 0x1p-32);
  Expr Reciprocal = X.emitter().transcendental("rsqrt", Scaled);
  Expr Short = upperHalf(((Scaled * Reciprocal).bits() + 2048).asFloat());
  Expr Root = Short + (Scaled - Short * Short) * (Reciprocal * 0.5);
  Root = Root * choose(Small, X.like(0x1p-16), 0x1p16);
  return choose(Scaled == magnitude(X), Scaled, Root);
}

/// The rounded sum and its error.
static std::pair<Expr, Expr> addExactly(Expr A, Expr B) {
  Expr Sum = A + B, FromB = Sum - A;
  return {Sum, (A - (Sum - FromB)) + (B - FromB)};
}

Expr addToOdd(Expr A, Expr B) {
  auto [Sum, Error] = addExactly(A, B);
  Expr Truncated = Sum.bits() + sar(Sum.bits() ^ Error.bits(), 31);
  return choose(magnitude(Error) > 0, (Truncated | 1).asFloat(), Sum);
}

/// The method of Boldo and Melquiond, on operands scaled to lie near 1.
Expr fma(Expr A, Expr B, Expr C) {
  Emitter &E = A.emitter();
  Expr X = withExponent(A, 127), Y = withExponent(B, 127);
  Expr Scale = exponentOf(A) + exponentOf(B) - 254;
  // An addend far below the product only breaks ties, so its size is moot.
  Expr Exponent = exponentOf(C) - Scale;
  Expr Z = withExponent(C, clamp(Exponent, 127 - 60, 127 + 60));
  Z = choose(C == 0, C, Z);

  Expr XHigh = upperHalf(X), XLow = X - XHigh;
  Expr YHigh = upperHalf(Y), YLow = Y - YHigh;
  Expr Product = X * Y;
  Expr ProductError =
      (((XHigh * YHigh - Product) + XHigh * YLow) + XLow * YHigh) + XLow * YLow;
  auto [Sum, SumError] = addExactly(Z, Product);
  Expr Result = E(E.CreateLdexp(Sum + addToOdd(SumError, ProductError), Scale));

  Expr AddendWins = ((Exponent > 127 + 60) & (C != 0)) | (exponentOf(C) == 255);
  return choose(isNormal(A) & isNormal(B), choose(AddendWins, C, Result),
                A * B + C);
}

Expr remainder(Expr A, Expr B) {
  // Long division, in steps short enough for an estimate to be within one.
  constexpr int StepBits = 18, Steps = 15;
  Emitter &E = A.emitter();
  Expr Divisor = significandOf(B);
  Expr Reciprocal = E.transcendental("rcp", Divisor.toFloat());
  auto Step = [&](Expr, ArrayRef<Expr> State) -> Exprs {
    Expr Rest = State[0], Bits = lesser(State[1], StepBits);
    Expr Estimate =
        Rest.toFloat() * Reciprocal * ((Bits + 127) << 23).asFloat();
    Expr Digit = apply(Intrinsic::roundeven, Estimate).toInt();
    return {(Rest << Bits) - Digit * Divisor, State[1] - Bits};
  };
  Expr Distance = greater(exponentOf(A) - exponentOf(B), 0);
  Expr Rest = E.repeat(Steps, {significandOf(A), Distance}, Step)[0];
  Rest = choose(Rest < 0, Rest + Divisor, Rest);

  Expr Result = Rest.toFloat() * 0x1p-23 * (B.bits() & ExponentMask).asFloat();
  Result = choose(magnitude(A) < magnitude(B), A, flipSign(Result, A));
  return choose((magnitude(A) < Infinity) & (magnitude(B) > 0), Result, NaN);
}

} // namespace tile::legalize::math
