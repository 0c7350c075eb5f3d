//===- DoubleRules.cpp - Exact operations on f64 --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only additions, multiplications, divisions and some conversions remain, which
// Words.cpp does. The rest works on the bits.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tile::stablehlo {

static bool isDouble(Value X) {
  return cast<ShapedType>(X.getType()).getElementType().isF64();
}

static Tensor getSignBit(Tensor Bits) {
  return Bits.like(APInt::getSignMask(64));
}

static Tensor getSizeBits(Tensor X) {
  Tensor Bits = X.asSigned();
  return Bits & Bits.like(APInt::getSignedMaxValue(64));
}

static Tensor isNaN(Tensor X) {
  return getSizeBits(X) > X.like(INFINITY).asSigned();
}

static Tensor truncate(Tensor X) {
  Tensor Bits = X.asSigned(), Exponent = (getSizeBits(X) >> 52) - 1023;
  return (Bits &
          select(Exponent < 0, getSignBit(Bits), ~((0x1p52 - 1) >> Exponent)))
      .bitcast(X.element());
}

static Tensor roundToEven(Tensor X) {
  return select(X.abs() < 0x1p52, copySign(X.abs() + 0x1p52 - 0x1p52, X), X);
}

static Tensor chooseExtremum(Tensor X, Tensor Y, Direction How) {
  return select(isNaN(X) | (~isNaN(Y) & compare(How, getTotalOrderKey(X),
                                                getTotalOrderKey(Y))),
                X, Y);
}

/// Each trip takes away the greatest doubling of the divisor, which is exact.
static Tensor findRemainder(Tensor X, Tensor Y) {
  TensorBuilder &B = X.builder();
  Tensor Divisor = Y.abs();
  Tensor IsDefined = (X.abs() < INFINITY) & (Divisor >= 0x1p-1022);
  Tensor Rest = B.repeat(
      select(IsDefined, X.abs(), NAN),
      [&](Tensors Now) {
        return B.reduce(Now[0] >= Divisor, getRange(0, X.rank()),
                        OrOp::getOperationName());
      },
      [&](Tensors Now) -> Tensors {
        Tensor Bits = Divisor.asSigned();
        Tensor Doubled = Bits + ((Now[0].asSigned() - Bits) & -0x1p52);
        return {select(Now[0] >= Divisor, Now[0] - Doubled.bitcast(X.element()),
                       Now[0])};
      })[0];
  return {copySign(Rest, X)};
}

static Tensor reducePrecision(Tensor X, int64_t ExponentBits,
                              int64_t MantissaBits) {
  Tensor Size = getSizeBits(X);
  if (int64_t Lost = 52 - MantissaBits; Lost > 0) {
    double Last = std::ldexp(1, Lost);
    Size = (Size + (Last / 2 - 1) + (Size >> Lost & 1)) & -Last;
  }
  Tensor Result = Size.bitcast(X.element());
  if (ExponentBits < 11) {
    int Bias = (1 << (ExponentBits - 1)) - 1;
    Result = select(Result >= std::ldexp(1, Bias + 1), INFINITY,
                    select(Result < std::ldexp(1, 1 - Bias), 0, Result));
  }
  return select(isNaN(X), X, copySign(Result, X));
}

static Tensors expandExact(TensorBuilder &B, Operation *Op) {
  if (!Op->hasTrait<Elementwise>() || !isDouble(Op->getResult(0)))
    return {};
  Tensor X = B(Op->getOperand(0)), Y = B(Op->getOperands().back());
  Tensor Result =
      TypeSwitch<Operation *, Tensor>(Op)
          .Case([&](AbsOp) { return getSizeBits(X).bitcast(X.element()); })
          .Case([&](NegOp) {
            Tensor Bits = X.asSigned();
            return (Bits ^ getSignBit(Bits)).bitcast(X.element());
          })
          .Case([&](SubOp) { return X + -Y; })
          .Case([&](FmaOp) { return X * B(Op->getOperand(1)) + Y; })
          .Case([&](MaxOp) { return chooseExtremum(X, Y, Direction::GT); })
          .Case([&](MinOp) { return chooseExtremum(X, Y, Direction::LT); })
          .Case([&](FloorOp) {
            Tensor Whole = truncate(X);
            return select(Whole > X, Whole - 1, Whole);
          })
          .Case([&](CeilOp) { return -apply<FloorOp>(-X); })
          .Case([&](RoundEvenOp) { return roundToEven(X); })
          .Case([&](RoundOp) {
            Tensor Whole = truncate(X.abs());
            return copySign(select(X.abs() - Whole >= 0.5, Whole + 1, Whole),
                            X);
          })
          .Case([&](RemOp) { return findRemainder(X, Y); })
          .Case([&](ReducePrecisionOp Narrow) {
            return reducePrecision(X, Narrow.getExponentBits(),
                                   Narrow.getMantissaBits());
          })
          .Default(Tensor());
  return Result ? Tensors{Result} : Tensors();
}

static Tensors expandCompare(TensorBuilder &B, CompareOp Op) {
  if (!isDouble(Op.getLhs()) || Op.getCompareType() == Ordering::TOTALORDER)
    return {};
  Tensor X = B(Op.getLhs()), Y = B(Op.getRhs());
  auto GetKey = [](Tensor Z) {
    return select(Z.asSigned() < 0, -getSizeBits(Z), Z.asSigned());
  };
  Direction How = Op.getComparisonDirection();
  Tensor Holds = compare(How, GetKey(X), GetKey(Y));
  Tensor IsUnordered = isNaN(X) | isNaN(Y);
  return {How == Direction::NE ? Holds | IsUnordered : Holds & ~IsUnordered};
}

/// Only conversions from f32 and 64-bit integers remain, and those to narrower
/// floats and to 64-bit integers that fit.
static Tensors expandConvert(TensorBuilder &B, ConvertOp Op) {
  constexpr StringLiteral FitsAttr = "tile.fits";
  Tensor X = B(Op.getOperand()), Result = B(Op.getResult());
  if (isDouble(Result)) {
    Type Source = X.isFloat() ? B.getF32() : B.getInteger(64, X.isSigned());
    if (X.element() == Source)
      return {};
    return {X.convert(Source).convert(Result.element())};
  }
  if (!isDouble(X) || Result.isFloat() || Op->hasAttr(FitsAttr))
    return {};
  if (Result.bits() == 1)
    return {ne(X, 0)};
  Tensor Whole = B.make(ConvertOp::getOperationName(), X, X.shape(),
                        B.getInteger(64, Result.isSigned()),
                        {{FitsAttr, B.Builder.getUnitAttr()}})
                     .convert(Result.element());
  unsigned Bits = Result.bits() - Result.isSigned();
  APInt Greatest = APInt::getLowBitsSet(Result.bits(), Bits);
  double Limit = std::ldexp(1, Bits);
  return {select(X >= Limit, Result.like(Greatest),
                 select(X <= (Result.isSigned() ? -Limit : 0),
                        Result.like(~Greatest), select(isNaN(X), 0, Whole)))};
}

/// Keeps the bits of constants known, so that what follows from them folds.
static Tensors foldBits(TensorBuilder &B, BitcastOp Op) {
  auto Number = dyn_cast_if_present<FloatAttr>(getSplat(Op.getOperand()));
  Tensor Result = B(Op.getResult());
  if (!Number || !isDouble(Op.getOperand()) || Result.bits() != 64)
    return {};
  return {Result.like(Number.getValue().bitcastToAPInt())};
}

void addDoubleRules(RuleSet &Rules) {
  Rules.addAll(expandExact, expandCompare, expandConvert, foldBits);
}

} // namespace tile::stablehlo
