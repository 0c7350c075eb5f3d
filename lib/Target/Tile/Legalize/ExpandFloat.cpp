//===- ExpandFloat.cpp - Floating-point operations ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The machine computes in f32. Operations on half and bfloat go through f32,
// and those on double through run-time routines.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Math.h"
#include "llvm/Analysis/VectorUtils.h"
#include <numbers>

using namespace llvm;

namespace tile::legalize {

static IRValue infinityBits(IRValue X) { return X.like(math::Infinity).bits(); }

static IRValue magnitudeBits(IRValue X) {
  return X.bits() & APInt::getSignedMaxValue(X.width());
}

static IRValue fromBits(IRValue Bits, IRValue Like) {
  return Bits.bitcast(Like.type()->getScalarType());
}

static IRValue copySign(IRValue X, IRValue Sign) {
  return flipSign(magnitude(X), Sign);
}

static IRValue isInClass(IRValue X, FPClassTest Classes) {
  IRValue Size = magnitudeBits(X), Infinity = infinityBits(X);
  uint64_t Normal = uint64_t(1)
                    << (APFloat::semanticsPrecision(X.semantics()) - 1);
  IRValue Quiet = Infinity + Normal / 2, Negative = isNegative(X);
  // The classes are runs of magnitudes, which end at these.
  const std::tuple<FPClassTest, FPClassTest, IRValue> Runs[] = {
      {fcPosZero, fcNegZero, Size.like(0)},
      {fcPosSubnormal, fcNegSubnormal, Size.like(Normal - 1)},
      {fcPosNormal, fcNegNormal, Infinity - 1},
      {fcPosInf, fcNegInf, Infinity},
      {fcSNan, fcSNan, Quiet - 1},
      {fcQNan, fcQNan, Size.like(APInt::getSignedMaxValue(X.width()))}};
  IRValue Result = Negative.like(0), First = Size.like(0);
  for (const auto &[Positives, Negatives, Last] : Runs) {
    IRValue Sign = (Classes & Negatives) ? Negative : ~Negative;
    if ((Classes & Positives) && (Classes & Negatives))
      Sign = Sign.like(1);
    if (Classes & (Positives | Negatives))
      Result = Result | (Sign & ult(Size - First, Last - First + 1));
    First = Last + 1;
  }
  return Result;
}

static IRValue scaleByPowerOfTwo(IRValue X, IRValue Exponent) {
  const fltSemantics &Format = X.semantics();
  int Least = APFloat::semanticsMinExponent(Format);
  int Most = APFloat::semanticsMaxExponent(Format);
  if (Exponent.width() > 32)
    Exponent = clamp(Exponent, INT32_MIN, INT32_MAX);
  IRValue Left = Exponent.resize(32, true);
  // Three factors span the range. The largest goes last, so only it rounds.
  IRValues Steps;
  for (int Count = 0; Count < 3; ++Count) {
    Steps.push_back(clamp(Left, Least, Most));
    Left = Left - Steps.back();
  }
  unsigned Fraction = APFloat::semanticsPrecision(Format) - 1;
  for (IRValue Step : reverse(Steps))
    X = X * fromBits((Step + Most).resize(X.width()) << Fraction, X);
  return X;
}

static Value *splitExponent(const Instruction &I, IRValue X) {
  Emitter &E = X.emitter();
  Type *Original = X.type();
  if (X.width() < 32)
    X = E(E.CreateFPExt(X, Original->getWithNewType(E.getFloatTy())));
  unsigned Fraction = APFloat::semanticsPrecision(X.semantics()) - 1;
  int Bias = APFloat::semanticsMaxExponent(X.semantics());

  IRValue Subnormal = (magnitudeBits(X) >> Fraction) == 0;
  IRValue Normal = choose(Subnormal, X * 0x1p64, X);
  IRValue Exponent = (magnitudeBits(Normal) >> Fraction) - (Bias - 1);
  IRValue Significand = fromBits(Normal.bits() - (Exponent << Fraction), X);
  Exponent = choose(Subnormal, Exponent - 64, Exponent);

  IRValue Ordinary = (magnitude(X) > 0) & (magnitude(X) < math::Infinity);
  unsigned Bits = I.getType()->getStructElementType(1)->getScalarSizeInBits();
  return makePair(I,
                  E(E.CreateFPCast(choose(Ordinary, Significand, X), Original)),
                  choose(Ordinary, Exponent, 0).resize(Bits, true));
}

static IRValue integerPower(IRValue X, IRValue Exponent) {
  Emitter &E = X.emitter();
  IRValue Count = magnitude(Exponent.resize(32, true));
  auto Step = [&](IRValue Bit, ArrayRef<IRValue> State) -> IRValues {
    IRValue Power = State[0], Product = State[1];
    return {Power * Power,
            choose((Count >> Bit & 1) != 0, Product * Power, Product)};
  };
  IRValue Result = E.repeat(32 - leadingZeros(Count), {X, X.like(1)}, Step)[1];
  return choose(Exponent < 0, E(E.CreateFDiv(X.like(1), Result)), Result);
}

static IRValue roundHalfAway(IRValue X) {
  APFloat Half(X.semantics(), "0.5");
  Half.next(/*nextDown=*/true);
  IRValue AlmostHalf = X.emitter()(ConstantFP::get(X.type(), Half));
  return apply(Intrinsic::trunc, X + flipSign(AlmostHalf, X));
}

static IRValue extremeNumber(const Instruction &I, Intrinsic::ID Extreme,
                             IRValue A, IRValue B) {
  if (I.hasNoNaNs())
    return apply(Extreme, A, B);
  return apply(Extreme, choose(isNaN(A), B, A), choose(isNaN(B), A, B));
}

/// The expansions that hold in every format.
static Replacement expandInAnyFormat(const Instruction &I,
                                     ArrayRef<IRValue> Args) {
  IRValue X = Args[0];
  bool IsSingle = X.type()->getScalarType()->isFloatTy();
  if (I.getOpcode() == Instruction::FNeg && !IsSingle)
    return flipSign(X, X.like(-1));
  switch (getIntrinsic(I)) {
  case Intrinsic::fabs:
    return IsSingle ? Replacement() : fromBits(magnitudeBits(X), X).value();
  case Intrinsic::copysign:
    return copySign(X, Args[1]);
  case Intrinsic::is_fpclass:
    return isInClass(X, static_cast<FPClassTest>(*Args[1].known()));
  case Intrinsic::arithmetic_fence:
    return X;
  case Intrinsic::canonicalize:
    return X.width() == 32 ? choose(X == 0, flipSign(X.like(0), X), X) : X;
  case Intrinsic::fmuladd:
    return X * Args[1] + Args[2];
  case Intrinsic::minnum:
  case Intrinsic::minimumnum:
    return extremeNumber(I, Intrinsic::minimum, X, Args[1]);
  case Intrinsic::maxnum:
  case Intrinsic::maximumnum:
    return extremeNumber(I, Intrinsic::maximum, X, Args[1]);
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
    return apply(Intrinsic::roundeven, X);
  case Intrinsic::round:
    return roundHalfAway(X);
  case Intrinsic::frexp:
    return splitExponent(I, X);
  case Intrinsic::sincos:
    return makePair(I, apply(Intrinsic::sin, X), apply(Intrinsic::cos, X));
  case Intrinsic::modf: {
    IRValue Whole = apply(Intrinsic::trunc, X);
    return makePair(I, copySign(choose(Whole == X, 0, X - Whole), X), Whole);
  }
  case Intrinsic::ldexp:
    return X.width() < 32 ? Replacement()
                          : scaleByPowerOfTwo(X, Args[1]).value();
  case Intrinsic::powi:
    return X.width() < 32 ? Replacement() : integerPower(X, Args[1]).value();
  default:
    return std::nullopt;
  }
}

static Replacement expandThroughSingle(const Instruction &I, IRValues Args) {
  Emitter &E = Args[0].emitter();
  if (!getPackedOperation(I).empty() && E.has(Feature::ValuBF16))
    return std::nullopt;
  Type *Single = Args[0].type()->getWithNewType(E.getFloatTy());
  for (IRValue &Argument : Args)
    if (Argument.isFloat())
      Argument = E(E.CreateFPExt(Argument, Single));
  if (isa<FCmpInst>(I))
    return reapply(I, I.getType(), Args);
  // The product is exact, but rounding the sum twice would not be.
  IRValue Result = getIntrinsic(I) == Intrinsic::fma
                       ? math::addToOdd(Args[0] * Args[1], Args[2])
                       : reapply(I, Single, Args);
  return E.CreateFPTrunc(Result, I.getType());
}

/// An integer that orders doubles as they compare, but for -0 < 0 and NaN.
static IRValue orderingKey(IRValue X) {
  return X.bits() ^ sar(X.bits(), 63) >> 1;
}

static IRValue compareDoubles(CmpInst::Predicate Predicate, IRValue A,
                              IRValue B) {
  IRValue Unordered = (magnitudeBits(A) > infinityBits(A)) |
                      (magnitudeBits(B) > infinityBits(B));
  IRValue Apart = ~Unordered & ((magnitudeBits(A) | magnitudeBits(B)) != 0);
  IRValue Less = Apart & (orderingKey(A) < orderingKey(B));
  IRValue Greater = Apart & (orderingKey(A) > orderingKey(B));
  // A predicate has a bit for each outcome that satisfies it.
  const IRValue Outcomes[] = {~(Unordered | Less | Greater), Greater, Less,
                              Unordered};
  IRValue Result = Less.like(0);
  for (auto [Bit, Outcome] : enumerate(Outcomes))
    if (Predicate >> Bit & 1)
      Result = Result | Outcome;
  return Result;
}

static Replacement expandDouble(const Instruction &I, ArrayRef<IRValue> Args) {
  IRValue X = Args[0];
  if (const auto *Compare = dyn_cast<FCmpInst>(&I))
    return compareDoubles(Compare->getPredicate(), X, Args[1]);
  Intrinsic::ID ID = getIntrinsic(I);
  if (ID == Intrinsic::minimum || ID == Intrinsic::maximum) {
    IRValue Y = Args[1], Less = orderingKey(X) < orderingKey(Y);
    IRValue Wins = ID == Intrinsic::minimum ? Less : ~Less;
    return choose(isNaN(X) | (Wins & ~isNaN(Y)), X, Y);
  }
  if (X.isVector())
    return scalarize(X.emitter(), I);
  return callRuntime(ID ? Intrinsic::getBaseName(ID).drop_front(strlen("llvm."))
                        : I.getOpcodeName(),
                     Args);
}

static Replacement expandSingle(const Instruction &I, ArrayRef<IRValue> Args) {
  IRValue X = Args[0];
  Emitter &E = X.emitter();
  bool Approximate = I.hasApproxFunc();
  if (I.getOpcode() == Instruction::FDiv)
    return Approximate || I.hasAllowReciprocal()
               ? math::divideQuickly(X, Args[1])
               : math::divide(X, Args[1]);
  if (I.getOpcode() == Instruction::FRem)
    return math::remainder(X, Args[1]);
  switch (getIntrinsic(I)) {
  case Intrinsic::sqrt:
    return Approximate ? math::sqrtQuickly(X) : math::sqrt(X);
  case Intrinsic::fma:
    return math::fma(X, Args[1], Args[2]);
  case Intrinsic::exp:
    return math::exponential(X, std::numbers::log2e, Approximate);
  case Intrinsic::exp10:
    return math::exponential(X, std::numbers::ln10 * std::numbers::log2e,
                             Approximate);
  case Intrinsic::exp2:
    return E.transcendental("exp2", X);
  case Intrinsic::log:
    return math::log(X);
  case Intrinsic::log10:
    return E.transcendental("log2", X) *
           (std::numbers::ln2 * std::numbers::log10e);
  case Intrinsic::log2:
    return E.transcendental("log2", X);
  case Intrinsic::pow:
    return math::pow(X, Args[1]);
  case Intrinsic::sinh:
    return math::sinh(X);
  case Intrinsic::cosh:
    return math::cosh(X);
  case Intrinsic::tanh:
    return E.transcendental("tanh", X);
  case Intrinsic::sin:
    return math::sin(X);
  case Intrinsic::cos:
    return math::cos(X);
  case Intrinsic::tan:
    return math::tan(X);
  case Intrinsic::asin:
    return math::asin(X);
  case Intrinsic::acos:
    return math::acos(X);
  case Intrinsic::atan:
    return math::atan(X);
  case Intrinsic::atan2:
    return math::atan2(X, Args[1]);
  default:
    return std::nullopt;
  }
}

Replacement expandFloat(Emitter &E, Instruction &I) {
  Intrinsic::ID ID = getIntrinsic(I);
  bool IsElementwise = isa<BinaryOperator, UnaryOperator, FCmpInst>(I) ||
                       isTriviallyScalarizable(ID, nullptr) ||
                       ID == Intrinsic::arithmetic_fence ||
                       ID == Intrinsic::ldexp || ID == Intrinsic::modf;
  if (!IsElementwise || !E.operand(I, 0).isFloat())
    return std::nullopt;

  IRValues Args = getOperands(E, I);
  if (Replacement Result = expandInAnyFormat(I, Args))
    return Result;
  if (I.getType()->isStructTy())
    return std::nullopt;
  if (Args[0].width() < 32)
    return expandThroughSingle(I, Args);
  if (Args[0].width() > 32)
    return expandDouble(I, Args);
  if (Args[0].isVector() && !isRegisterType(Args[0].type()))
    return std::nullopt;
  return expandSingle(I, Args);
}

} // namespace tile::legalize
