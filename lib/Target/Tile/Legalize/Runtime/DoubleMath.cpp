//===- DoubleMath.cpp - Elementary functions of doubles -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Compiled and linked as Double.cpp is, whose routines do the arithmetic here.
// Each function reduces its argument and sums a Taylor series.
//
//===----------------------------------------------------------------------===//

namespace {

using Bits = unsigned long long;
using Wide = unsigned _BitInt(128);

constexpr double Infinity = __builtin_inf();
constexpr double NaN = __builtin_nan("");

/// A number of about 106 bits: the nearest double, and what that leaves.
struct Pair {
  double High;
  double Low = 0;
};

constexpr Pair Ln2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
constexpr Pair Ln10 = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53};
constexpr Pair Log2E = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
constexpr Pair Log10E = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
constexpr Pair HalfPi = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
constexpr Pair Third = {0x1.5555555555555p-2, 0x1.5555555555555p-56};

Pair join(double Large, double Small) {
  double Sum = Large + Small;
  return {Sum, Small - (Sum - Large)};
}

[[gnu::noinline]] Pair operator+(Pair A, Pair B) {
  double Sum = A.High + B.High, FromB = Sum - A.High;
  double Error = (A.High - (Sum - FromB)) + (B.High - FromB);
  return join(Sum, Error + A.Low + B.Low);
}

[[gnu::noinline]] Pair operator*(Pair A, Pair B) {
  double Product = A.High * B.High;
  double Error = __builtin_fma(A.High, B.High, -Product);
  return join(Product, Error + (A.High * B.Low + A.Low * B.High));
}

double size(double X) { return __builtin_fabs(X); }
double withSign(double X, double Sign) { return __builtin_copysign(X, Sign); }

constexpr double identity(int N) { return N; }
constexpr double factorial(int N) { return N < 2 ? 1 : N * factorial(N - 1); }

/// 1 / Divisor(N) + X / Divisor(N + Step) + ..., up to the term for \p Last.
template <auto Divisor, int N, int Step, int Last> double series(double X) {
  constexpr double Coefficient = 1 / Divisor(N);
  if constexpr (N == Last)
    return Coefficient;
  else
    return Coefficient + X * series<Divisor, N + Step, Step, Last>(X);
}

/// e^(X * Factor) * 2^Scale.
[[gnu::noinline]] double exponential(double X, Pair Factor, int Scale = 0) {
  double Rough = X * Factor.High;
  if (!(size(Rough) < 800))
    return Rough < 0 ? 0 : Rough * Infinity;
  double Whole = __builtin_roundeven(Rough * Log2E.High);
  double R = (Pair{X} * Factor + Pair{-Whole} * Ln2).High;
  return __builtin_ldexp(1 + (R + R * R * series<factorial, 2, 1, 13>(R)),
                         int(Whole) + Scale);
}

/// \p X is positive and finite.
[[gnu::noinline]] Pair naturalLogarithm(double X) {
  int Exponent = 0;
  double M = __builtin_frexp(X, &Exponent);
  if (M * M < 0.5) {
    M *= 2;
    --Exponent;
  }
  // log(M) = 2 atanh(S), where S = (M - 1) / (M + 1).
  Pair Divisor = Pair{M} + Pair{1};
  double Estimate = (M - 1) / Divisor.High;
  Pair Rest = Pair{M - 1} + Pair{-Estimate} * Divisor;
  Pair S = join(Estimate, Rest.High / Divisor.High), Square = S * S;
  double Tail = Square.High * series<identity, 5, 2, 27>(Square.High);
  Pair Half = S + S * Square * (Third + Pair{Tail});
  return Pair{double(Exponent)} * Ln2 + Pair{2 * Half.High, 2 * Half.Low};
}

double logarithm(double X, Pair Factor) {
  if (X > 0 && X < Infinity)
    return (naturalLogarithm(X) * Factor).High;
  return X == 0 ? -Infinity : X < 0 ? NaN : X;
}

/// An angle of Quadrant * pi / 2 + Rest.
struct Reduced {
  unsigned Quadrant;
  Pair Rest;
};

/// The reduction of Payne and Hanek, for a finite \p X of at least pi / 4.
Reduced reduce(double X) {
  // 2 / pi, from 64 bits before the point.
  static constexpr Bits Digits[] = {0,
                                    0xa2f9836e4e441529,
                                    0xfc2757d1f534ddc0,
                                    0xdb6295993c439041,
                                    0xfe5163abdebbc561,
                                    0xb7246e3a424dd2e0,
                                    0x06492eea09d1921c,
                                    0xfe1deb1cb129a73e,
                                    0xe88235f52ebb4484,
                                    0xe99c7026b45f7e41,
                                    0x3991d639835339f4,
                                    0x9c845f8bbdf9283b,
                                    0x1ff897ffde05980f,
                                    0xef2f118b5a0a6d1f,
                                    0x6d367ecf27cb09b7,
                                    0x4f463f669e5fea2d,
                                    0x7527bac7ebe5f17b,
                                    0x3d0739f78a5292ea,
                                    0x6bfb5fb11f8d5d08,
                                    0x56033046fc7b6bab,
                                    0xf0cfbc209af4361d};
  Bits Raw = __builtin_bit_cast(Bits, X);
  Bits Significand = Raw << 12 >> 12 | Bits(1) << 52;
  // Earlier digits only add whole turns.
  int Start = int(Raw >> 52) - 1013;
  auto Times = [&](int Word) {
    const Bits *At = Digits + Start / 64 + Word;
    return Wide(Significand) *
           Bits((Wide(At[0]) << 64 | At[1]) << Start % 64 >> 64);
  };
  // Quadrants, with 2 bits before the point and 126 after.
  Wide Turned = (Times(0) << 64) + Times(1) + (Times(2) >> 64);
  auto Rest = static_cast<_BitInt(128)>(Turned << 2) >> 2;
  double High = double(Rest),
         Low = double(Rest - static_cast<_BitInt(128)>(High));
  return {unsigned((Turned - Wide(Rest)) >> 126),
          Pair{High * 0x1p-126, Low * 0x1p-126} * HalfPi};
}

/// sin(|X| + Quadrants * pi / 2).
[[gnu::noinline]] double sine(double X, unsigned Quadrants) {
  if (!(size(X) < Infinity))
    return NaN;
  auto [Quadrant, R] =
      size(X) < HalfPi.High / 2 ? Reduced{0, {size(X)}} : reduce(size(X));
  Quadrant += Quadrants;
  double S = -R.High * R.High;
  double Result =
      Quadrant & 1
          ? 1 + (S * series<factorial, 2, 2, 18>(S) - R.High * R.Low)
          : R.High + (R.High * S * series<factorial, 3, 2, 17>(S) + R.Low);
  return Quadrant & 2 ? -Result : Result;
}

} // namespace

#define ROUTINE(Name) extern "C" [[gnu::noinline]] double __tile_f64_##Name

ROUTINE(exp)(double X) { return exponential(X, {1}); }
ROUTINE(exp2)(double X) { return exponential(X, Ln2); }
ROUTINE(exp10)(double X) { return exponential(X, Ln10); }
ROUTINE(log)(double X) { return logarithm(X, {1}); }
ROUTINE(log2)(double X) { return logarithm(X, Log2E); }
ROUTINE(log10)(double X) { return logarithm(X, Log10E); }

ROUTINE(pow)(double X, double Y) {
  if (X == 1 || Y == 0 || (X == -1 && size(Y) == Infinity))
    return 1;
  bool IsOrdinary = size(X) > 0 && size(X) < Infinity;
  bool IsWhole = __builtin_trunc(Y) == Y;
  if (X < 0 && IsOrdinary && !IsWhole)
    return NaN;
  double Result = exponential(Y, IsOrdinary ? naturalLogarithm(size(X))
                                            : Pair{logarithm(size(X), {1})});
  bool IsOdd = IsWhole && __builtin_trunc(Y / 2) != Y / 2;
  return IsOdd ? withSign(Result, X) : Result;
}

ROUTINE(cosh)(double X) {
  double Half = exponential(size(X), {1}, -1);
  return Half + 0.25 / Half;
}

ROUTINE(sinh)(double X) {
  if (size(X) < 1)
    return X + X * (X * X * series<factorial, 3, 2, 19>(X * X));
  double Half = exponential(size(X), {1}, -1);
  return withSign(Half - 0.25 / Half, X);
}

ROUTINE(tanh)(double X) {
  return size(X) > 20 ? withSign(1, X)
                      : __tile_f64_sinh(X) / __tile_f64_cosh(X);
}

ROUTINE(sin)(double X) { return withSign(1, X) * sine(X, 0); }
ROUTINE(cos)(double X) { return sine(X, 1); }
ROUTINE(tan)(double X) { return __tile_f64_sin(X) / __tile_f64_cos(X); }

ROUTINE(atan2)(double Y, double X) {
  double Rise = size(Y), Run = size(X);
  bool IsSteep = Rise > Run;
  double T = Rise == Run ? Rise != 0 : IsSteep ? Run / Rise : Rise / Run;
  // The angle is Eighths * pi / 4 + atan(T), with a T that the series suits.
  double Eighths = 0;
  if (T > 0.5) {
    T = (T - 1) / (T + 1);
    Eighths = 1;
  }
  double Rest = T - T * T * T * series<identity, 3, 2, 53>(-T * T);
  if (IsSteep) {
    Eighths = 2 - Eighths;
    Rest = -Rest;
  }
  if (withSign(1, X) < 0) {
    Eighths = 4 - Eighths;
    Rest = -Rest;
  }
  return withSign((Pair{Eighths / 2} * HalfPi + Pair{Rest}).High, Y);
}

ROUTINE(atan)(double X) { return __tile_f64_atan2(X, 1); }

ROUTINE(asin)(double X) {
  return __tile_f64_atan2(X, __builtin_sqrt((1 - X) * (1 + X)));
}

ROUTINE(acos)(double X) {
  return __tile_f64_atan2(__builtin_sqrt((1 - X) * (1 + X)), X);
}
