//===- MathExponential.cpp - Exponentials, logarithms and their kin -------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Math.h"
#include <numbers>

using namespace llvm;
using std::numbers::ln2, std::numbers::log2e;

namespace tile::legalize::math {

static IRValue exp2(IRValue X) { return X.emitter().transcendental("exp2", X); }
static IRValue log2(IRValue X) { return X.emitter().transcendental("log2", X); }
static IRValue rcp(IRValue X) { return X.emitter().transcendental("rcp", X); }

/// The first 12 significant bits of a constant.
static double upperHalf(double Number) {
  return bit_cast<float>(bit_cast<int32_t>(float(Number)) & -4096);
}

/// Splits X * Factor into an exact product and a small rest of the same sign.
/// Rounding the whole product would cost a large power its last 7 bits.
static std::pair<IRValue, IRValue> splitExponent(IRValue X, double Factor) {
  X = clamp(X, -200, 200);
  IRValue High = upperHalf(X);
  double Short = upperHalf(Factor);
  return {High * Short, (X - High) * Short + X * (Factor - Short)};
}

IRValue exponential(IRValue X, double Log2OfBase, bool Approximate) {
  if (Approximate)
    return exp2(X * Log2OfBase);
  auto [High, Low] = splitExponent(X, Log2OfBase);
  return exp2(High) * exp2(Low);
}

IRValue expm1(IRValue X) {
  IRValue Series =
      X * polynomial(X, {1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720,
                         1. / 5040, 1. / 40320, 1. / 362880});
  return choose(magnitude(X) < 0.75, Series, exponential(X, log2e) - 1);
}

IRValue logistic(IRValue X, bool Approximate) {
  return rcp(1 + exponential(-X, log2e, Approximate));
}

/// exp(|X|) / 2, which is finite a little longer than exp(|X|).
static IRValue halfExponential(IRValue X) {
  auto [High, Low] = splitExponent(magnitude(X), log2e);
  return exp2(High - 1) * exp2(Low);
}

IRValue sinh(IRValue X) {
  IRValue Half = halfExponential(X);
  IRValue Series =
      X * polynomial(X * X, {1, 1. / 6, 1. / 120, 1. / 5040, 1. / 362880});
  return choose(magnitude(X) < 1, Series, flipSign(Half - 0.25 * rcp(Half), X));
}

IRValue cosh(IRValue X) {
  IRValue Half = halfExponential(X);
  return Half + 0.25 * rcp(Half);
}

IRValue log(IRValue X) { return log2(X) * ln2; }

IRValue log1p(IRValue X) {
  // Add back, to first order, what rounding the sum lost.
  IRValue Sum = 1 + X;
  IRValue Lost = (X - (Sum - 1)) * rcp(Sum);
  return choose(Sum == 1, X, log(Sum) + choose(isNaN(Lost), 0, Lost));
}

/// From here on, X squared plus or minus 1 is X squared.
static constexpr double Huge = 0x1p13;

IRValue asinh(IRValue X) {
  IRValue Size = magnitude(X), Square = X * X;
  IRValue Near = log1p(Size + Square * rcp(1 + sqrtQuickly(1 + Square)));
  return flipSign(choose(Size > Huge, log(Size) + ln2, Near), X);
}

IRValue acosh(IRValue X) {
  IRValue Excess = X - 1;
  IRValue Near = log1p(Excess + sqrtQuickly(Excess * (X + 1)));
  return choose(X < 1, NaN, choose(X > Huge, log(X) + ln2, Near));
}

IRValue atanh(IRValue X) {
  IRValue Size = magnitude(X);
  IRValue Ratio = (Size + Size) * rcp(1 - Size);
  IRValue Result = choose(Size < 0x1p-12, Size, 0.5 * log1p(Ratio));
  return choose(Size > 1, NaN, flipSign(Result, X));
}

/// log2 of a positive, normal \p X to about 30 bits: an upper half and a rest.
static std::pair<IRValue, IRValue> preciseLog2(IRValue X) {
  constexpr int32_t SqrtHalf = 0x3f3504f3;
  IRValue Exponent = sar(X.bits() - SqrtHalf, 23);
  IRValue F = (X.bits() - (Exponent << 23)).asFloat() - 1;

  // log(1 + F) = 2 atanh(S), where S = F / (2 + F).
  IRValue Reciprocal = rcp(2 + F);
  IRValue SHigh = upperHalf(F * Reciprocal), FHigh = upperHalf(F);
  IRValue SLow =
      (((F - 2 * SHigh) - SHigh * FHigh) - SHigh * (F - FHigh)) * Reciprocal;
  IRValue S = SHigh + SLow, Square = S * S;
  IRValue Tail = S * Square *
                 polynomial(Square, {1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11});

  double Factor = 2 * log2e, Short = upperHalf(Factor);
  IRValue Head = SHigh * Short;
  IRValue Rest = (SLow + Tail) * Factor + SHigh * (Factor - Short);
  IRValue Whole = Exponent.toFloat();
  IRValue High = upperHalf(Whole + (Head + Rest));
  return {High, ((Whole - High) + Head) + Rest};
}

IRValue pow(IRValue X, IRValue Y) {
  IRValue Size = magnitude(X);
  auto [LogHigh, LogLow] = preciseLog2(Size);
  IRValue YHigh = upperHalf(Y);
  // The rough exponent settles overflow, underflow and the special values.
  IRValue Rough = Y * log2(Size), InRange = magnitude(Rough) < 200;
  IRValue Result = exp2(choose(InRange, YHigh * LogHigh, Rough)) *
                   exp2(choose(InRange, (Y - YHigh) * LogHigh + Y * LogLow, 0));
  Result = choose((Size == 1) | (Y == 0), 1, Result);

  auto HasFraction = [](IRValue V) { return apply(Intrinsic::trunc, V) != V; };
  IRValue Fractional = HasFraction(Y), Odd = HasFraction(Y * 0.5) & ~Fractional;
  Result = choose(Odd, flipSign(Result, X), Result);
  return choose(Fractional & (X < 0) & (X > -Infinity), NaN, Result);
}

IRValue cbrt(IRValue X) {
  IRValue Size = magnitude(X);
  IRValue Root = exp2(log2(Size) * (1. / 3));
  Root = Root + (Size * rcp(Root * Root) - Root) * (1. / 3);
  return choose(X * 0.5 == X, X * 0.5, flipSign(Root, X));
}

IRValue erf(IRValue X) {
  // A minimax fit of atanh(erf(x)) / x, weighted by its effect on the result.
  IRValue Ratio = polynomial(X * X, {1.12837927, 0.102769056, -1.91830985e-4,
                                     -6.19784523e-4, 8.7637283e-5,
                                     -5.66846932e-6, 1.4185191e-7});
  return X.emitter().transcendental("tanh", X * Ratio);
}

IRValue erfc(IRValue X) {
  IRValue Size = lesser(magnitude(X), 10), High = upperHalf(Size);
  IRValue T = divideQuickly(X.like(1), 1 + 0.5 * Size);
  // A minimax fit of erfc(x) exp(x^2) / t.
  IRValue Ratio =
      polynomial(T - 0.5, {0.510791372, 0.687160972, 0.558939239, 0.145740899,
                           -0.171868033, -0.103000468, 0.095328436,
                           0.0483242586, -0.0590965481});
  auto [Exact, Rest] = splitExponent(-(High * High), log2e);
  Rest = Rest + (High - Size) * (High + Size) * log2e;
  IRValue Result = exp2(Exact) * (exp2(Rest) * T * Ratio);
  return choose(X < 0, 2 - Result, Result);
}

} // namespace tile::legalize::math
