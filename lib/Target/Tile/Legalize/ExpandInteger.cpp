//===- ExpandInteger.cpp - Integer operations -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Registers.h"
#include "RowAccess.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/DivisionByConstantInfo.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace tile::legalize {

IRValue multiplyHigh(IRValue A, IRValue B) {
  if (A.isVector())
    return A.emitter().call("mulhu", {A, B});
  return (A.resize(64) * B.resize(64) >> 32).resize(32);
}

/// Multiplies without an integer multiplier. Sums of three products of 11-bit
/// digits are exact in f32.
static IRValue multiplyThroughFloats(IRValue A, IRValue B) {
  constexpr unsigned DigitBits = 11, NumDigits = 3;
  Emitter &E = A.emitter();
  auto Split = [&](IRValue X) {
    unsigned Bits = computeKnownBits(X, E.getDataLayout()).countMaxActiveBits();
    IRValues Digits;
    for (unsigned Bit = 0; Bit < Bits; Bit += DigitBits)
      Digits.push_back(
          extractField(X, Bit, std::min(DigitBits, 32 - Bit), false).toFloat());
    return Digits;
  };
  IRValues X = Split(A), Y = Split(B);
  IRValue Product = A.like(0);
  for (unsigned Place = 0; Place < NumDigits; ++Place) {
    std::optional<IRValue> Sum;
    for (unsigned I = 0; I <= Place; ++I)
      if (I < X.size() && Place - I < Y.size())
        Sum = Sum ? *Sum + X[I] * Y[Place - I] : X[I] * Y[Place - I];
    if (Sum)
      Product = Product + (Sum->toInt() << Place * DigitBits);
  }
  return Product;
}

static IRValue emulateMultiply(IRValue A, IRValue B) {
  constexpr int MostShifts = 8;
  if (A.known())
    std::swap(A, B);
  std::optional<int64_t> Factor = B.known();
  if (!Factor || popcount(uint64_t(std::abs(*Factor))) > MostShifts)
    return multiplyThroughFloats(A, B);
  IRValue Sum = A.like(0);
  for (uint64_t Left = std::abs(*Factor); Left; Left &= Left - 1)
    Sum = Sum + (A << countr_zero(Left));
  return *Factor < 0 ? -Sum : Sum;
}

static IRValue divideByConstant(IRValue A, uint32_t Divisor) {
  if (isPowerOf2_32(Divisor))
    return A >> Log2_32(Divisor);
  auto Info = UnsignedDivisionByConstantInfo::get(APInt(32, Divisor));
  IRValue Quotient = multiplyHigh(A >> Info.PreShift, A.like(Info.Magic));
  if (Info.IsAdd)
    Quotient = ((A - Quotient) >> 1) + Quotient;
  return Quotient >> Info.PostShift;
}

static IRValue divideRegisters(IRValue A, IRValue B) {
  Emitter &E = A.emitter();
  if (uint32_t Divisor = B.known().value_or(0);
      isPowerOf2_32(Divisor) || (Divisor && E.has(Feature::ValuMulI32)))
    return divideByConstant(A, Divisor);

  // The reciprocal errs on the low side, so no remainder is negative. Each
  // estimate gains 19 bits, and the second leaves the quotient at most 1 short.
  auto ToFloat = [&](IRValue X) {
    return E(E.CreateUIToFP(X, E.getRegisterType(E.getFloatTy())));
  };
  IRValue Reciprocal = E.transcendental("rcp", ToFloat(B)) * (1 - 0x1p-20);
  IRValue Coarse = E(E.CreateFPToUI(ToFloat(A) * Reciprocal, A.type()));
  IRValue Rest = A - Coarse * B;
  IRValue Fine = (ToFloat(Rest) * Reciprocal).toInt();
  IRValue Quotient = Coarse + Fine;
  return choose(ult(Rest - Fine * B, B), Quotient, Quotient + 1);
}

/// Long division, a bit at a time.
static IRValue divideWide(IRValue A, IRValue B) {
  const APInt *Known = nullptr;
  if (PatternMatch::match(B.value(), PatternMatch::m_Power2(Known)))
    return A >> Known->logBase2();
  Emitter &E = A.emitter();
  IRValue Steps = E.scalar(A.width());
  if (!A.isVector()) {
    IRValue Skipped = leadingZeros(A | 1);
    A = A << Skipped;
    Steps = Steps - Skipped.resize(32);
  }
  // The quotient's bits come in as the dividend's go out.
  auto Step = [&](IRValue, ArrayRef<IRValue> State) -> IRValues {
    IRValue Bits = State[0], Rest = State[1] << 1 | Bits >> (A.width() - 1);
    IRValue Fits = (State[1] < 0) | ~ult(Rest, B);
    return {Bits << 1 | Fits.resize(A.width()), choose(Fits, Rest - B, Rest)};
  };
  return E.repeat(Steps, {A, A.like(0)}, Step)[0];
}

/// Instruction selection writes out a product or a variable shift word by word,
/// in code that grows with the square of the width.
static Replacement expandHuge(Emitter &E, BinaryOperator &I) {
  constexpr unsigned MostBitsWrittenOut = 256;
  IRValue A = E.operand(I, 0), B = E.operand(I, 1);
  if (A.width() <= MostBitsWrittenOut || A.isFloat())
    return std::nullopt;
  if (I.getOpcode() == Instruction::Mul) {
    auto Step = [](IRValue, ArrayRef<IRValue> State) -> IRValues {
      IRValue Product = State[0], X = State[1], Y = State[2];
      return {Product + choose(Y.resize(1), X, 0), X << 1, Y >> 1};
    };
    return E.repeat(A.width(), {A.like(0), A, B}, Step)[0];
  }
  if (!I.isShift() || A.isVector() || B.known())
    return std::nullopt;
  IRValue Amount = B.resize(32);
  auto ShiftBy = [&](unsigned Bits) {
    return [&, Bits](IRValue, ArrayRef<IRValue> X) -> IRValues {
      return {binary(I.getOpcode(), X[0], Bits)};
    };
  };
  // Masking the amount bounds the time that a poisonous one takes.
  IRValue Words = (Amount & (PowerOf2Ceil(A.width()) - 1)) >> 5;
  return E.repeat(Amount & 31, E.repeat(Words, A, ShiftBy(32)), ShiftBy(1))[0];
}

static Replacement expandDivide(Emitter &E, Instruction &I) {
  IRValue A = E.operand(I, 0), B = E.operand(I, 1);
  bool Wide = A.width() > 32;
  if (!Wide && (A.width() != 32 || !isRegisterType(A.type())))
    return std::nullopt;

  auto Divide = Wide ? divideWide : divideRegisters;
  unsigned Opcode = I.getOpcode();
  bool Signed = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  IRValue Quotient = Signed ? Divide(magnitude(A), magnitude(B)) : Divide(A, B);
  if (Signed)
    Quotient = choose((A ^ B) < 0, -Quotient, Quotient);
  if (Opcode == Instruction::SRem || Opcode == Instruction::URem)
    return A - Quotient * B;
  return Quotient;
}

/// Reverses the order of the groups of \p Group bits.
static IRValue reverseGroups(IRValue X, unsigned Group) {
  unsigned Bits = PowerOf2Ceil(X.width());
  IRValue Result = X.resize(Bits);
  for (unsigned Half = Group; Half < Bits; Half *= 2) {
    APInt Low = APInt::getSplat(Bits, APInt::getLowBitsSet(2 * Half, Half));
    Result = (Result & Low) << Half | (Result >> Half & Low);
  }
  return (Result >> (Bits - X.width())).resize(X.width());
}

static IRValue funnelShift(bool Left, IRValue High, IRValue Low,
                           IRValue Amount) {
  unsigned Bits = High.width();
  Amount = isPowerOf2_32(Bits) ? Amount & (Bits - 1)
                               : binary(Instruction::URem, Amount, Bits);
  IRValue Rest = Bits - Amount;
  return choose(Amount == 0, Left ? High : Low,
                Left ? High << Amount | Low >> Rest
                     : High << Rest | Low >> Amount);
}

static IRValue overflows(const BinaryOpIntrinsic &Call, IRValue A, IRValue B,
                         IRValue Result) {
  bool Signed = Call.isSigned();
  unsigned Doubled = 2 * A.width();
  switch (Call.getBinaryOp()) {
  case Instruction::Add:
    return Signed ? ((Result ^ A) & (Result ^ B)) < 0 : ult(Result, A);
  case Instruction::Sub:
    return Signed ? ((A ^ B) & (Result ^ A)) < 0 : ult(A, B);
  default:
    return A.resize(Doubled, Signed) * B.resize(Doubled, Signed) !=
           Result.resize(Doubled, Signed);
  }
}

/// The end of the signed range that lies on the side of \p X.
static IRValue signedLimit(IRValue X) {
  return sar(X, X.width() - 1) ^ APInt::getSignedMaxValue(X.width());
}

static Value *expandChecked(Emitter &E, const BinaryOpIntrinsic &Call) {
  IRValue A = E.operand(Call, 0), B = E.operand(Call, 1);
  IRValue Result = binary(Call.getBinaryOp(), A, B);
  IRValue Overflow = overflows(Call, A, B, Result);
  if (isa<WithOverflowInst>(Call))
    return makePair(Call, Result, Overflow);
  if (Call.isSigned())
    return choose(Overflow, signedLimit(A), Result);
  return choose(Overflow, Call.getBinaryOp() == Instruction::Add ? -1 : 0,
                Result);
}

/// Multiplies or divides numbers with \p Scale bits after the point.
static IRValue computeFixedPoint(Instruction::BinaryOps Opcode, bool Signed,
                                 bool Saturates, ArrayRef<IRValue> Args) {
  unsigned Bits = Args[0].width();
  int64_t Scale = *Args[2].known();
  IRValue A = Args[0].resize(2 * Bits, Signed),
          B = Args[1].resize(2 * Bits, Signed);
  IRValue Result = Opcode != Instruction::Mul ? binary(Opcode, A << Scale, B)
                   : Signed                   ? sar(A * B, Scale)
                                              : A * B >> Scale;
  if (Saturates && Signed)
    Result = clamp(Result, APInt::getSignedMinValue(Bits).sext(2 * Bits),
                   APInt::getSignedMaxValue(Bits).sext(2 * Bits));
  else if (Saturates)
    Result =
        apply(Intrinsic::umin, Result, APInt::getLowBitsSet(2 * Bits, Bits));
  return Result.resize(Bits);
}

static Replacement expandFixedPoint(Emitter &E, IntrinsicInst &Call) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  auto Compute = [&](Instruction::BinaryOps Opcode, bool Signed,
                     Intrinsic::ID Saturating) {
    return computeFixedPoint(Opcode, Signed, ID == Saturating,
                             getOperands(E, Call));
  };
  switch (ID) {
  case Intrinsic::smul_fix:
  case Intrinsic::smul_fix_sat:
    return Compute(Instruction::Mul, true, Intrinsic::smul_fix_sat);
  case Intrinsic::umul_fix:
  case Intrinsic::umul_fix_sat:
    return Compute(Instruction::Mul, false, Intrinsic::umul_fix_sat);
  case Intrinsic::sdiv_fix:
  case Intrinsic::sdiv_fix_sat:
    return Compute(Instruction::SDiv, true, Intrinsic::sdiv_fix_sat);
  case Intrinsic::udiv_fix:
  case Intrinsic::udiv_fix_sat:
    return Compute(Instruction::UDiv, false, Intrinsic::udiv_fix_sat);
  default:
    return std::nullopt;
  }
}

static IRValue multiplyWithoutCarries(IRValue A, IRValue B) {
  auto Step = [](IRValue, ArrayRef<IRValue> State) -> IRValues {
    IRValue Product = State[0], X = State[1], Y = State[2];
    return {Product ^ (X & -(Y & 1)), X + X, Y >> (Y.width() > 1 ? 1 : 0)};
  };
  return A.emitter().repeat(A.width(), {A.like(0), A, B}, Step)[0];
}

/// The vector ALU has these operations for 32 bits only.
static Replacement expandOtherWidth(Emitter &E, IntrinsicInst &Call) {
  IRValue X = E.operand(Call, 0);
  unsigned Bits = X.width();
  if (!X.isVector() || Bits == 32)
    return std::nullopt;
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Call)) {
    IRValue Y = E.operand(Call, 1);
    return choose(compare(Extreme->getPredicate(), X, Y), X, Y);
  }

  bool Counts = Call.getIntrinsicID() == Intrinsic::ctpop;
  IRValue Total = X.resize(32).like(Counts ? 0 : Bits);
  for (unsigned Bit = 0; Bit < Bits; Bit += 32) {
    IRValue Word = (X >> Bit).resize(32);
    int Above = int(Bits - Bit) - 32;
    Total = Counts ? Total + apply(Intrinsic::ctpop, Word)
                   : choose(Word == 0, Total, leadingZeros(Word) + Above);
  }
  return Total.resize(Bits);
}

static Replacement expandIntrinsic(Emitter &E, IntrinsicInst &Call) {
  auto Argument = [&](unsigned Number) { return E.operand(Call, Number); };
  switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
  case Intrinsic::abs:
    return magnitude(Argument(0));
  case Intrinsic::ptrmask:
    if (!Argument(0).isVector())
      return std::nullopt;
    return fromInteger(toInteger(Argument(0)) & Argument(1),
                       Call.getType()->getScalarType());
  case Intrinsic::cttz:
    return apply(Intrinsic::ctpop, ~Argument(0) & (Argument(0) - 1));
  case Intrinsic::clmul:
    return multiplyWithoutCarries(Argument(0), Argument(1));
  case Intrinsic::bswap:
    return reverseGroups(Argument(0), 8);
  case Intrinsic::bitreverse:
    return reverseGroups(Argument(0), 1);
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return funnelShift(ID == Intrinsic::fshl, Argument(0), Argument(1),
                       Argument(2));
  case Intrinsic::ushl_sat:
  case Intrinsic::sshl_sat: {
    IRValue X = Argument(0), Amount = Argument(1), Shifted = X << Amount;
    if (ID == Intrinsic::ushl_sat)
      return choose((Shifted >> Amount) == X, Shifted, -1);
    return choose(sar(Shifted, Amount) == X, Shifted, signedLimit(X));
  }
  case Intrinsic::scmp:
  case Intrinsic::ucmp: {
    auto Holds = [&](CmpInst::Predicate Predicate) {
      return compare(Predicate, Argument(0), Argument(1))
          .resize(Call.getType()->getScalarSizeInBits());
    };
    return Holds(CmpIntrinsic::getGTPredicate(ID)) -
           Holds(CmpIntrinsic::getLTPredicate(ID));
  }
  case Intrinsic::smin:
  case Intrinsic::smax:
  case Intrinsic::umin:
  case Intrinsic::umax:
  case Intrinsic::ctlz:
  case Intrinsic::ctpop:
    return expandOtherWidth(E, Call);
  default:
    return expandFixedPoint(E, Call);
  }
}

Replacement expandInteger(Emitter &E, Instruction &I) {
  if (I.isIntDivRem())
    return expandDivide(E, I);
  if (I.getOpcode() == Instruction::Mul && !E.has(Feature::ValuMulI32) &&
      I.getType() == E.getRegisterType(E.getInt32Ty()))
    return emulateMultiply(E.operand(I, 0), E.operand(I, 1));
  if (auto *Operator = dyn_cast<BinaryOperator>(&I))
    return expandHuge(E, *Operator);
  if (auto *Checked = dyn_cast<BinaryOpIntrinsic>(&I))
    return expandChecked(E, *Checked);
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return expandIntrinsic(E, *Call);
  return std::nullopt;
}

} // namespace tile::legalize
