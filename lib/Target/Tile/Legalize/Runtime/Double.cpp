//===- Double.cpp - IEEE double arithmetic in software --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This file is compiled to bitcode, from which legalisation links the routines
// that a program needs. Each is named after its instruction or intrinsic. They
// round to nearest even, and keep subnormals.
//
//===----------------------------------------------------------------------===//

namespace {

using Bits = unsigned long long;
using Wide = unsigned _BitInt(128);

constexpr int FractionBits = 52;
constexpr int LeastExponent = -1074;
constexpr Bits SignBit = Bits(1) << 63;
constexpr Bits HiddenBit = Bits(1) << FractionBits;
constexpr Bits Infinity = Bits(0x7ff) << FractionBits;
constexpr double NaN = __builtin_nan("");

/// The value Significand * 2^Exponent, with a sign.
struct Number {
  Bits Sign;
  Wide Significand;
  int Exponent;
};

Bits signOf(double X) { return __builtin_bit_cast(Bits, X) & SignBit; }
Bits sizeOf(double X) { return __builtin_bit_cast(Bits, X) & ~SignBit; }
double make(Bits Sign, Bits Size) {
  return __builtin_bit_cast(double, Sign | Size);
}

bool isZero(double X) { return sizeOf(X) == 0; }
bool isFinite(double X) { return sizeOf(X) < Infinity; }
bool isNaN(double X) { return sizeOf(X) > Infinity; }
bool isOrdinary(double X) { return !isZero(X) && isFinite(X); }

/// Moves the leading bit, which must exist, up to bit \p Top.
Number normalize(Number N, int Top) {
  int Shift = __builtin_clzg(N.Significand) - (127 - Top);
  return {N.Sign, N.Significand << Shift, N.Exponent - Shift};
}

/// The significand of the result has exactly 53 bits.
Number unpack(double X) {
  int Biased = int(sizeOf(X) >> FractionBits);
  Bits Fraction = sizeOf(X) & (HiddenBit - 1);
  if (Biased == 0)
    return normalize({signOf(X), Fraction, LeastExponent}, FractionBits);
  return {signOf(X), Fraction | HiddenBit, Biased - 1 + LeastExponent};
}

/// Shifts right, and sets the lowest bit if any that was set is lost.
Wide shiftSticky(Wide X, int Count) {
  if (Count > 127)
    return X != 0;
  return X >> Count | (X >> Count << Count != X);
}

[[gnu::noinline]] double pack(Bits Sign, Wide Significand, int Exponent) {
  constexpr int Spare = 2;
  Number N = normalize({Sign, Significand, Exponent}, 127);
  int Last = N.Exponent + 127 - FractionBits;
  if (Last < LeastExponent)
    Last = LeastExponent;
  if (Last - LeastExponent >= 0x7fe)
    return make(Sign, Infinity);
  Bits Kept = Bits(shiftSticky(N.Significand, Last - N.Exponent - Spare));
  Kept = (Kept + 1 + (Kept >> Spare & 1)) >> Spare;
  return make(Sign, (Bits(Last - LeastExponent) << FractionBits) + Kept);
}

double add(Number A, Number B) {
  A = normalize(A, 125);
  B = normalize(B, 125);
  bool Swap = A.Exponent != B.Exponent ? A.Exponent < B.Exponent
                                       : A.Significand < B.Significand;
  Number Large = Swap ? B : A, Small = Swap ? A : B;
  Wide Addend = shiftSticky(Small.Significand, Large.Exponent - Small.Exponent);
  Wide Sum = A.Sign == B.Sign ? Large.Significand + Addend
                              : Large.Significand - Addend;
  return Sum == 0 ? 0.0 : pack(Large.Sign, Sum, Large.Exponent);
}

Number multiply(double X, double Y) {
  Number A = unpack(X), B = unpack(Y);
  return {A.Sign ^ B.Sign, Wide(Bits(A.Significand)) * Bits(B.Significand),
          A.Exponent + B.Exponent};
}

struct Division {
  Bits Quotient;
  Bits Remainder;
};

/// Divides Dividend * 2^Shift, for significands of the same length.
Division divide(Bits Dividend, Bits Divisor, int Shift) {
  Division Result = {0, Dividend};
  for (int Step = 0;; ++Step) {
    if (Result.Remainder >= Divisor) {
      Result.Remainder -= Divisor;
      Result.Quotient |= 1;
    }
    if (Step == Shift)
      return Result;
    Result = {Result.Quotient << 1, Result.Remainder << 1};
  }
}

} // namespace

#define ROUTINE(Name) extern "C" [[gnu::noinline]] double __tile_f64_##Name

ROUTINE(fadd)(double X, double Y) {
  if (isOrdinary(X) && isOrdinary(Y))
    return add(unpack(X), unpack(Y));
  if (sizeOf(X) != sizeOf(Y) || signOf(X) == signOf(Y))
    return sizeOf(X) > sizeOf(Y) ? X : Y;
  return isZero(X) ? 0.0 : NaN;
}

ROUTINE(fsub)(double X, double Y) { return __tile_f64_fadd(X, -Y); }

ROUTINE(fmul)(double X, double Y) {
  if (isOrdinary(X) && isOrdinary(Y)) {
    Number Product = multiply(X, Y);
    return pack(Product.Sign, Product.Significand, Product.Exponent);
  }
  bool Finite = isFinite(X) && isFinite(Y);
  if (isNaN(X) || isNaN(Y) || (!Finite && (isZero(X) || isZero(Y))))
    return NaN;
  return make(signOf(X) ^ signOf(Y), Finite ? 0 : Infinity);
}

ROUTINE(fma)(double X, double Y, double Z) {
  if (!isOrdinary(X) || !isOrdinary(Y))
    return __tile_f64_fadd(__tile_f64_fmul(X, Y), Z);
  if (isZero(Z))
    return __tile_f64_fmul(X, Y);
  return isFinite(Z) ? add(multiply(X, Y), unpack(Z)) : Z;
}

ROUTINE(fdiv)(double X, double Y) {
  constexpr int Shift = 56;
  Bits Sign = signOf(X) ^ signOf(Y);
  if (!isOrdinary(X) || !isOrdinary(Y)) {
    if (isNaN(X) || isNaN(Y) || sizeOf(X) == sizeOf(Y))
      return NaN;
    return make(Sign, sizeOf(X) > sizeOf(Y) ? Infinity : 0);
  }
  Number A = unpack(X), B = unpack(Y);
  Division D = divide(Bits(A.Significand), Bits(B.Significand), Shift);
  return pack(Sign, D.Quotient | (D.Remainder != 0),
              A.Exponent - B.Exponent - Shift);
}

ROUTINE(frem)(double X, double Y) {
  if (!isFinite(X) || isNaN(Y) || isZero(Y))
    return NaN;
  if (sizeOf(X) < sizeOf(Y))
    return X;
  Number A = unpack(X), B = unpack(Y);
  Division D =
      divide(Bits(A.Significand), Bits(B.Significand), A.Exponent - B.Exponent);
  return D.Remainder ? pack(A.Sign, D.Remainder, B.Exponent) : make(A.Sign, 0);
}

ROUTINE(sqrt)(double X) {
  constexpr int Digits = 56;
  if (!isOrdinary(X) || signOf(X))
    return signOf(X) && !isZero(X) ? NaN : X;
  Number A = unpack(X);
  int Odd = A.Exponent & 1;
  // Bring down two bits of the radicand for each of the root.
  Bits Radicand = Bits(A.Significand) << (10 + Odd), Root = 0, Rest = 0;
  for (int Digit = 0; Digit < Digits; ++Digit) {
    Rest = Rest << 2 | Radicand >> 62;
    Radicand <<= 2;
    Bits Trial = Root << 2 | 1;
    Root <<= 1;
    if (Rest >= Trial) {
      Rest -= Trial;
      Root |= 1;
    }
  }
  return pack(0, Root | (Rest != 0), (A.Exponent - Odd - 10) / 2 + 32 - Digits);
}

ROUTINE(roundeven)(double X) {
  constexpr double Integral = 0x1p52;
  if (sizeOf(X) >= sizeOf(Integral))
    return X;
  return __builtin_copysign(__builtin_fabs(X) + Integral - Integral, X);
}

ROUTINE(floor)(double X) {
  double Nearest = __tile_f64_roundeven(X);
  return Nearest > X ? Nearest - 1 : Nearest;
}

ROUTINE(ceil)(double X) { return -__tile_f64_floor(-X); }

ROUTINE(trunc)(double X) {
  return __builtin_copysign(__tile_f64_floor(__builtin_fabs(X)), X);
}
