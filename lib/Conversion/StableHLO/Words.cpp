//===- Words.cpp - Arithmetic on pairs of words ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Words.h"
#include "tile/Dialect/StableHLO/ChloOps.h"

using namespace mlir;

namespace tile::stablehlo {

constexpr uint32_t SignBit = 0x80000000, Infinite = 0x7ff00000;
constexpr int Bias = 1023, MaxExponent = 2047;

static Pair multiplyWords(Tensor X, Tensor Y) {
  return {X * Y, apply<chlo::MulhiOp>(X, Y)};
}

Pair operator*(Pair X, Pair Y) {
  Pair Product = multiplyWords(X.Low, Y.Low);
  return {Product.Low, Product.High + X.Low * Y.High + X.High * Y.Low};
}

static Pair extend(Tensor Word) { return {Word, Word.like(0)}; }
static Tensor toWord(Tensor Condition) {
  return Condition.convert(Condition.builder().getInteger(32, false));
}
static Tensor isZero(Pair X) { return eq(X.Low | X.High, 0); }
static Tensor isLess(Pair X, Pair Y) {
  return select(eq(X.High, Y.High), X.Low < Y.Low, X.High < Y.High);
}
static Pair select(Tensor Condition, Pair X, Pair Y) {
  return {select(Condition, X.Low, Y.Low), select(Condition, X.High, Y.High)};
}
static Pair shiftLeft(Pair X, int By) {
  return {X.Low << By, X.High << By | X.Low >> (32 - By)};
}
static Pair shiftRight(Pair X, Tensor By) {
  return {X.Low >> By | X.High << (32 - By) | X.High >> (By - 32),
          X.High >> By};
}
static Tensor countLeadingZeros(Pair X) {
  return select(eq(X.High, 0), 32 + apply<ClzOp>(X.Low), apply<ClzOp>(X.High));
}
/// The lowest bit remembers that others were lost.
static Pair addStickyBit(Pair X, Tensor IsInexact) {
  return {X.Low | toWord(IsInexact), X.High};
}

namespace {
struct Fields {
  explicit Fields(Pair X)
      : Sign(X.High & SignBit), Size{X.Low, X.High & ~SignBit},
        Exponent(Size.High >> 20), IsZero(eq(Exponent, 0)),
        IsSpecial(eq(Exponent, MaxExponent)),
        Significand{X.Low, (X.High & 0xfffff) | 0x100000} {}

  Tensor isNaN() const { return (Size.High | minimum(Size.Low, 1)) > Infinite; }

  Tensor Sign;
  Pair Size;
  Tensor Exponent, IsZero, IsSpecial;
  Pair Significand;
};
} // namespace

/// \p Bits has its leading one in bit 62. The other conditions override it,
/// each the one before.
static Pair pack(Tensor Sign, Tensor Exponent, Pair Bits, Tensor IsZero,
                 Tensor IsInfinite = {}, Tensor IsNaN = {}) {
  Bits = Bits + extend(0x1ff + (Bits.Low >> 10 & 1));
  // A carry out of the significand goes on into the exponent.
  Pair Result = {Bits.Low >> 10 | Bits.High << 22,
                 (Bits.High >> 10) + ((Exponent - 1) << 20)};
  Tensor Vanishes = IsZero | (Exponent.asSigned() <= 0);
  Tensor Overflows = ~IsZero & (Exponent.asSigned() >= MaxExponent);
  if (IsInfinite)
    Overflows = Overflows | IsInfinite;
  Result = {select(Vanishes | Overflows, 0, Result.Low),
            Sign |
                select(Overflows, Infinite, select(Vanishes, 0, Result.High))};
  if (IsNaN)
    Result.High = select(IsNaN, Infinite | 0x80000, Result.High);
  return Result;
}

Pair addDoubles(Pair X, Pair Y) {
  Tensor Swaps = isLess({X.Low, X.High & ~SignBit}, {Y.Low, Y.High & ~SignBit});
  Fields Large(select(Swaps, Y, X)), Small(select(Swaps, X, Y));
  Pair Whole = select(Small.IsZero, extend(X.Low.like(0)),
                      shiftLeft(Small.Significand, 9));
  Tensor Distance = minimum(Large.Exponent - Small.Exponent, 63);
  Pair Aligned = addStickyBit(shiftRight(Whole, Distance),
                              ~isZero(Whole << (64 - Distance)));
  Tensor Subtracts = ne(Large.Sign, Small.Sign);
  Pair First = shiftLeft(Large.Significand, 9);
  Pair Sum = select(Subtracts, First - Aligned, First + Aligned);
  Tensor Shift = countLeadingZeros(Sum) - 1,
         IsZero = Large.IsZero | isZero(Sum);
  return pack(select(IsZero, Large.Sign & Small.Sign, Large.Sign),
              Large.Exponent + 1 - Shift, Sum << Shift, IsZero, Large.IsSpecial,
              Large.isNaN() | (Small.IsSpecial & Subtracts));
}

Pair multiplyDoubles(Pair X, Pair Y) {
  Fields A(X), C(Y);
  Pair Left = shiftLeft(A.Significand, 11),
       Right = shiftLeft(C.Significand, 10);
  Pair Least = multiplyWords(Left.Low, Right.Low);
  // The right factor has a bit to spare, but the left has none.
  Pair Inner = multiplyWords(Left.Low, Right.High) + extend(Least.High);
  Pair Outer = multiplyWords(Left.High, Right.Low) + extend(Inner.Low);
  Pair Top = multiplyWords(Left.High, Right.High) + extend(Inner.High) +
             extend(Outer.High);
  Tensor Carry = Top.High >> 30;
  Top = select(eq(Carry, 0), shiftLeft(Top, 1), Top);
  Tensor IsZero = A.IsZero | C.IsZero, IsSpecial = A.IsSpecial | C.IsSpecial;
  return pack(A.Sign ^ C.Sign, A.Exponent + C.Exponent + Carry - Bias,
              addStickyBit(Top, ne(Least.Low | Outer.Low, 0)), IsZero,
              IsSpecial, A.isNaN() | C.isNaN() | (IsZero & IsSpecial));
}

/// Long division, in digits that f32 can guess to within 2.
Pair divideDoubles(Pair X, Pair Y) {
  constexpr int DigitBits = 19, Digits = 3;
  TensorBuilder &B = X.Low.builder();
  Fields A(X), C(Y);
  Pair Divisor = C.Significand;
  Tensor IsSmall = isLess(A.Significand, Divisor);
  Pair Rest = select(IsSmall, shiftLeft(A.Significand, 1), A.Significand);
  auto Estimate = [&](Pair Z) {
    return shiftLeft(Z, 8).High.asSigned().convert(B.getF32());
  };
  Tensor Scale = (1 << DigitBits) / Estimate(Divisor);
  Pair Quotient;
  for (int Step : llvm::seq(Digits)) {
    Tensor Guess = (Estimate(Rest) * Scale).convert(B.getInteger(32));
    // The last one errs on the low side.
    if (Step + 1 == Digits)
      Guess = Guess - 2;
    Pair Digit = {Guess.asUnsigned(), apply<AShrOp>(Guess, 31).asUnsigned()};
    Rest = shiftLeft(Rest, DigitBits) - Digit * Divisor;
    Quotient = Step ? shiftLeft(Quotient, DigitBits) + Digit : Digit;
  }
  for (int Times : {2, 1}) {
    Pair Part = Times == 2 ? shiftLeft(Divisor, 1) : Divisor;
    Tensor IsDone = isLess(Rest, Part);
    Rest = select(IsDone, Rest, Rest - Part);
    Quotient = Quotient + extend(select(IsDone, Rest.Low.like(0), Times));
  }
  return pack(
      A.Sign ^ C.Sign, A.Exponent - C.Exponent + Bias - toWord(IsSmall),
      addStickyBit(shiftLeft(Quotient, 62 - Digits * DigitBits), ~isZero(Rest)),
      A.IsZero | C.IsSpecial, A.IsSpecial | C.IsZero,
      A.isNaN() | C.isNaN() | (A.IsZero & C.IsZero) |
          (A.IsSpecial & C.IsSpecial));
}

/// The difference of the two formats' biases, in the high word.
constexpr uint32_t Rebias = (Bias - 127) << 20;

Pair widenFloat(Tensor X) {
  Tensor Bits = X.asUnsigned(), Size = Bits & ~SignBit;
  Tensor IsZero = Size < (1 << 23);
  Tensor High =
      (Size >> 3) + select(Size >= (255 << 23), Size.like(2 * Rebias), Rebias);
  return {select(IsZero, 0, Bits << 29),
          (Bits & SignBit) | select(IsZero, 0, High)};
}

Tensor narrowDouble(Pair X, Type Float) {
  Fields A(X);
  Tensor Bits = (A.Size.High - Rebias) << 3 | X.Low >> 29;
  Tensor Rest = X.Low & 0x1fffffff;
  // Rounding to odd first is as good as rounding once.
  Bits = Float.isF32() ? Bits + ((Rest + 0xfffffff + (Bits & 1)) >> 29)
                       : Bits | minimum(Rest, 1);
  Bits = select(A.Size.High >= Rebias + (255 << 20), 255 << 23,
                select(A.Size.High < Rebias + (1 << 20), 0, Bits));
  return (A.Sign | select(A.isNaN(), 0x7fc00000, Bits))
      .bitcast(X.Low.builder().getF32())
      .convert(Float);
}

Pair convertToDouble(Pair X, bool IsSigned) {
  Tensor Sign = X.High & (IsSigned ? SignBit : 0);
  if (IsSigned)
    X = select(eq(Sign, 0), X, extend(X.Low.like(0)) - X);
  Tensor Shift = countLeadingZeros(X);
  Pair Top = X << Shift;
  return pack(Sign, Bias + 63 - Shift,
              {Top.Low >> 1 | Top.High << 31 | (Top.Low & 1), Top.High >> 1},
              isZero(X));
}

Pair truncateDouble(Pair X) {
  Fields A(X);
  Pair Size = shiftRight(shiftLeft(A.Significand, 11), Bias + 63 - A.Exponent);
  return select(eq(A.Sign, 0), Size, extend(X.Low.like(0)) - Size);
}

} // namespace tile::stablehlo
