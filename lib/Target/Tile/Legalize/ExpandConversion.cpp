//===- ExpandConversion.cpp - Conversions that involve floats -------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The machine converts only between f32 and signed i32. All else is done on the
// bits, by routines that take the format as a parameter.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "llvm/ADT/APSInt.h"
#include <cmath>

using namespace llvm;

namespace tile::legalize {

namespace {

/// The layout of a format's bits.
struct Fields {
  explicit Fields(const fltSemantics &Format)
      : Bits(APFloat::getSizeInBits(Format)),
        Fraction(APFloat::semanticsPrecision(Format) - 1),
        Bias(1 - APFloat::semanticsMinExponent(Format)),
        SignBit(uint64_t(1) << (Bits - 1)),
        Largest(bitsOf(APFloat::getLargest(Format))) {}

  static int64_t bitsOf(const APFloat &Number) {
    return Number.bitcastToAPInt().getZExtValue();
  }

  int Bits;
  int Fraction;
  int64_t Bias;
  uint64_t SignBit;
  int64_t Largest;
};

} // namespace

/// Drops the low \p Bits bits, rounding to nearest even.
static IRValue shiftRounding(IRValue X, unsigned Bits) {
  return (X + ((X >> Bits & 1) + maskTrailingOnes<uint64_t>(Bits - 1))) >> Bits;
}

/// Whether the format's only NaN takes the place of negative zero.
static bool hasUnsignedZero(const fltSemantics &Format) {
  return !APFloat::getZero(Format, /*Negative=*/true).isNegative();
}

IRValue narrowFloat(IRValue X, const fltSemantics &Format) {
  Fields To(Format);
  // This format is nothing but the exponent of f32.
  if (!APFloat::semanticsHasSignedRepr(Format))
    return choose(X > 0, lesser((X.bits() + (1 << 22)) >> 23, 255), 255);

  IRValue Size = magnitude(X);
  IRValue Result =
      shiftRounding(Size.bits() - ((127 - To.Bias) << 23), 23 - To.Fraction);
  if (To.Bias < 127) {
    // Adding a number whose last place is the least subnormal does the
    // rounding.
    IRValue Magic = X.like(std::ldexp(1.0, 24 - To.Bias - To.Fraction));
    Result = choose(Size < std::ldexp(1.0, 1 - To.Bias),
                    (Size + Magic).bits() - Magic.bits(), Result);
  }
  // The code after the largest is infinity if there is one, or else NaN.
  bool HasNaN = APFloat::semanticsHasNaN(Format);
  Result = lesser(Result, To.Largest + HasNaN);

  IRValue Signed = Result | (X.bits() >> (32 - To.Bits) & To.SignBit);
  if (hasUnsignedZero(Format))
    Signed = choose(Result == 0, Result, Signed);
  return choose(isNaN(X),
                HasNaN ? Fields::bitsOf(APFloat::getQNaN(Format)) : To.SignBit,
                Signed);
}

IRValue widenFloat(IRValue Bits, const fltSemantics &Format) {
  constexpr int64_t Infinity = 0x7f800000, NaN = 0x7fc00000;
  Fields From(Format);
  if (&Format == &APFloat::BFloat())
    return (Bits << 16).asFloat();
  if (!APFloat::semanticsHasSignedRepr(Format)) {
    IRValue Exponent = Bits & 255;
    return choose(Exponent == 255, NaN, greater(Exponent << 23, 1 << 22))
        .asFloat();
  }

  IRValue Size = Bits & (From.SignBit - 1);
  IRValue Subnormal =
      Size.toFloat() * std::ldexp(1.0, 1 - From.Bias - From.Fraction);
  IRValue Result =
      choose(Size < 1 << From.Fraction, Subnormal.bits(),
             (Size << (23 - From.Fraction)) + ((127 - From.Bias) << 23));
  if (APFloat::semanticsHasInf(Format))
    Result = choose(Size > From.Largest, Result | Infinity, Result);
  else if (hasUnsignedZero(Format))
    Result =
        choose((Bits & (2 * From.SignBit - 1)) == From.SignBit, NaN, Result);
  else if (APFloat::semanticsHasNaN(Format))
    Result = choose(Size > From.Largest, NaN, Result);
  return flipSign(Result.asFloat(), Bits << (32 - From.Bits));
}

static IRValue floatToDouble(IRValue X) {
  IRValue Size = magnitude(X).bits();
  IRValue High = (Size >> 3) + ((1023 - 127) << 20);
  High = choose(Size >= 0x7f800000, High | 0x7ff00000, High);
  IRValue Flushed = Size < 0x00800000;
  High = choose(Flushed, 0, High) | (X.bits() & 0x80000000);
  IRValue Low = choose(Flushed, 0, Size << 29);
  return (High.resize(64) << 32 | Low.resize(64))
      .bitcast(X.emitter().getDoubleTy());
}

/// Rounding to odd lets a second rounding, to fewer bits, still be correct.
static IRValue doubleToFloat(IRValue X, bool ToOdd) {
  IRValue High = (X.bits() >> 32).resize(32), Low = X.bits().resize(32);
  IRValue Size = High & 0x7fffffff;
  IRValue Truncated = (Size - ((1023 - 127) << 20)) << 3 | Low >> 29;
  IRValue Lost = Low & maskTrailingOnes<uint32_t>(29);
  IRValue Result =
      ToOdd ? Truncated | (Lost != 0).resize(32)
            : Truncated + (Lost + (Truncated & 1) > 1 << 28).resize(32);
  Result = choose(Size < (1023 - 126) << 20, 0, Result);
  Result = choose(Size >= (1023 + 128) << 20, 0x7f800000, Result);
  Result = choose(isNaN(X), 0x7fc00000, Result);
  return flipSign(Result.asFloat(), High);
}

static Replacement convertFloat(IRValue X, Type *To) {
  Emitter &E = X.emitter();
  Type *From = X.type()->getScalarType();
  // Vectors have an instruction, which is used when they are split.
  if (From->isFloatTy() && To->isBFloatTy() && X.isVector())
    return std::nullopt;
  if (From->isDoubleTy())
    return E.CreateFPCast(doubleToFloat(X, !To->isFloatTy()),
                          X.type()->getWithNewType(To));
  if (!From->isFloatTy())
    X = widenFloat(X.bits().resize(32), X.semantics());
  if (To->isFloatTy())
    return X;
  if (To->isDoubleTy())
    return floatToDouble(X);
  return narrowFloat(X, To->getFltSemantics()).resize(16).bitcast(To);
}

/// Converts an integer of any width, rounding once.
static IRValue integerToAnyFloat(IRValue X, bool Signed, Type *Ty) {
  Fields To(Ty->getFltSemantics());
  unsigned Work = std::max(To.Bits, 32), Bits = std::max(Work, X.width());
  X = X.resize(Bits, Signed);
  IRValue Size = Signed ? magnitude(X) : X;
  IRValue Zeros = leadingZeros(Size | 1);
  IRValue Normal = Size << Zeros;
  // Leave a bit for the carry, and let the last record whether any was lost.
  unsigned Dropped = Bits - Work + 1;
  IRValue Top =
      (Normal >> Dropped).resize(Work) |
      ((Normal & APInt::getLowBitsSet(Bits, Dropped)) != 0).resize(Work);
  IRValue Exponent = lesser(Bits - 1 - Zeros.resize(Work), To.Bias + 1);
  IRValue Result = ((Exponent + (To.Bias - 1)) << To.Fraction) +
                   shiftRounding(Top, Work - 2 - To.Fraction);
  Result = choose(X == 0, 0, apply(Intrinsic::umin, Result, To.Largest + 1));
  if (Signed)
    Result = choose(X < 0, Result | To.SignBit, Result);
  return Result.resize(To.Bits).bitcast(Ty);
}

static Replacement integerToFloat(IRValue X, bool Signed, Type *To) {
  Emitter &E = X.emitter();
  if (X.width() <= 24 && !To->isFloatTy())
    return E.CreateFPCast(X.resize(32, Signed).toFloat(),
                          X.type()->getWithNewType(To));
  if (X.width() > 32 || !To->isFloatTy())
    return integerToAnyFloat(X, Signed, To);
  if (X.width() < 32)
    return X.resize(32, Signed).toFloat();
  if (Signed)
    return std::nullopt;
  return (X >> 16).toFloat() * 0x1p16 + (X & 0xffff).toFloat();
}

static IRValue anyFloatToInteger(IRValue X, unsigned Bits) {
  Fields From(X.semantics());
  unsigned Work = std::max(Bits, X.width());
  IRValue Size = magnitude(X).bits().resize(Work);
  int64_t One = int64_t(1) << From.Fraction;
  IRValue Significand = (Size & (One - 1)) | One;
  IRValue Shift = (Size >> From.Fraction) - (From.Bias + From.Fraction);
  IRValue Result = choose(Shift < 0, Significand >> lesser(-Shift, Work - 1),
                          Significand << Shift);
  return choose(isNegative(X), -Result, Result).resize(Bits);
}

static Replacement floatToInteger(IRValue X, bool Signed, Type *To) {
  Emitter &E = X.emitter();
  unsigned Bits = To->getScalarSizeInBits();
  if (X.width() < 32) {
    Value *Wide = E.CreateFPExt(X, X.type()->getWithNewType(E.getFloatTy()));
    return Signed ? E.CreateFPToSI(Wide, To) : E.CreateFPToUI(Wide, To);
  }
  if (X.width() > 32 || Bits > 32)
    return anyFloatToInteger(X, Bits);
  if (Bits < 32)
    return X.toInt().resize(Bits);
  if (Signed)
    return std::nullopt;
  return choose(X < 0x1p31, X, X - 0x1p32).toInt();
}

static IRValue floatToIntegerSaturating(IRValue X, bool Signed, Type *To) {
  Emitter &E = X.emitter();
  unsigned Bits = To->getScalarSizeInBits();
  auto Toward = [&](const APSInt &Limit) {
    APFloat Bound(X.semantics());
    Bound.convertFromAPInt(Limit, Signed, APFloat::rmTowardZero);
    return E(ConstantFP::get(X.type(), Bound));
  };
  APSInt Least = APSInt::getMinValue(Bits, !Signed);
  APSInt Most = APSInt::getMaxValue(Bits, !Signed);
  IRValue Result = E(Signed ? E.CreateFPToSI(X, To) : E.CreateFPToUI(X, To));
  Result = choose(X < Toward(Least), Least, Result);
  Result = choose(X > Toward(Most), Most, Result);
  return choose(isNaN(X), 0, Result);
}

Replacement expandConversion(Emitter &E, Instruction &I) {
  Type *To = I.getType();
  unsigned Opcode = I.getOpcode();
  if (isa<FPExtInst, FPTruncInst>(I))
    return convertFloat(E.operand(I, 0), To->getScalarType());
  if (isa<SIToFPInst, UIToFPInst>(I))
    return integerToFloat(E.operand(I, 0), Opcode == Instruction::SIToFP,
                          To->getScalarType());
  if (isa<FPToSIInst, FPToUIInst>(I))
    return floatToInteger(E.operand(I, 0), Opcode == Instruction::FPToSI, To);

  switch (Intrinsic::ID ID = getIntrinsic(I)) {
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return floatToIntegerSaturating(E.operand(I, 0),
                                    ID == Intrinsic::fptosi_sat, To);
  case Intrinsic::lround:
  case Intrinsic::llround:
    return E.CreateFPToSI(apply(Intrinsic::round, E.operand(I, 0)), To);
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return E.CreateFPToSI(apply(Intrinsic::roundeven, E.operand(I, 0)), To);
  default:
    return std::nullopt;
  }
}

} // namespace tile::legalize
