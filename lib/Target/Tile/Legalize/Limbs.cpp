//===- Limbs.cpp - Integers of any width in registers of words ------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Limbs.h"
#include "Registers.h"

using namespace llvm;

namespace tile::legalize {

IRValues Limbs::extended(bool Signed) const {
  IRValues Result = Words;
  Result.back() = extractField(Words.back(), 0, (Bits - 1) % 32 + 1, Signed);
  return Result;
}

/// The word that continues \p Words upwards.
static IRValue extension(ArrayRef<IRValue> Words, bool Signed) {
  return Signed ? sar(Words.back(), 31) : Words.back().like(0);
}

Limbs Limbs::resize(unsigned NewBits, bool Signed) const {
  IRValues Result = NewBits > Bits ? extended(Signed) : Words;
  Result.resize(divideCeil(NewBits, 32), extension(Result, Signed));
  return {Result, NewBits};
}

static IRValues addOrSubtract(ArrayRef<IRValue> A, ArrayRef<IRValue> B,
                              bool Subtract) {
  IRValues Result;
  IRValue Carry = A.front().like(0);
  for (auto [X, Y] : zip_equal(A, B)) {
    IRValue Partial = Subtract ? X - Y : X + Y;
    IRValue Sum = Subtract ? Partial - Carry : Partial + Carry;
    Result.push_back(Sum);
    if (Result.size() == A.size())
      break;
    IRValue Wrapped = Subtract ? ult(X, Y) : ult(Partial, X);
    if (Carry.known() != 0)
      Wrapped = Wrapped | (Subtract ? ult(Partial, Carry) : ult(Sum, Partial));
    Carry = Wrapped.resize(32);
  }
  return Result;
}

static IRValues multiply(ArrayRef<IRValue> A, ArrayRef<IRValue> B) {
  Emitter &E = A.front().emitter();
  size_t Size = A.size();
  IRValues Product(Size, E.words(0));
  for (size_t I = 0; I < Size; ++I) {
    IRValues Low(Size, E.words(0)), High = Low;
    for (size_t J = 0; I + J < Size; ++J) {
      Low[I + J] = A[I] * B[J];
      if (I + J + 1 < Size && A[I].known() != 0 && B[J].known() != 0)
        High[I + J + 1] = E.call("mulhu", {A[I], B[J]});
    }
    IRValues Row = addOrSubtract(Low, High, false);
    Product = I == 0 ? Row : addOrSubtract(Product, Row, false);
  }
  return Product;
}

static IRValues shift(Instruction::BinaryOps Opcode, const Limbs &A,
                      IRValue Amount) {
  bool Left = Opcode == Instruction::Shl, Signed = Opcode == Instruction::AShr;
  IRValues Words = Left ? A.Words : A.extended(Signed);
  if (Words.size() == 1)
    return {binary(Opcode, Words.front(), Amount)};

  // With the words reversed, a left shift also draws from higher numbers.
  IRValue Fill = extension(Words, Signed);
  if (Left)
    std::reverse(Words.begin(), Words.end());
  auto At = [&](size_t Number) {
    return Number < Words.size() ? Words[Number] : Fill;
  };
  for (size_t Distance = 1; Distance < Words.size(); Distance *= 2) {
    IRValue Moves = (Amount & 32 * Distance) != 0;
    for (size_t Number = 0; Number < Words.size(); ++Number)
      Words[Number] = choose(Moves, At(Number + Distance), At(Number));
  }
  IRValue Bits = Amount & 31;
  if (Bits.known() != 0)
    for (size_t Number = 0; Number < Words.size(); ++Number)
      Words[Number] =
          Left ? At(Number) << Bits | At(Number + 1) >> 1 >> (31 - Bits)
               : At(Number) >> Bits | At(Number + 1) << 1 << (31 - Bits);
  if (Left)
    std::reverse(Words.begin(), Words.end());
  return Words;
}

static IRValues compute(Instruction::BinaryOps Opcode, const Limbs &A,
                        const Limbs &B) {
  if (Opcode == Instruction::Add || Opcode == Instruction::Sub)
    return addOrSubtract(A.Words, B.Words, Opcode == Instruction::Sub);
  if (Opcode == Instruction::Mul)
    return multiply(A.Words, B.Words);
  if (Instruction::isShift(Opcode))
    return shift(Opcode, A, B.extended(false).front());
  if (Instruction::isIntDivRem(Opcode)) {
    bool Signed = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
    IRValue Divisor = B.extended(Signed).front();
    // A register that holds only padding may be a constant zero.
    if (Divisor.known() == 0)
      return {Divisor};
    return {binary(Opcode, A.extended(Signed).front(), Divisor)};
  }
  IRValues Result;
  for (auto [X, Y] : zip_equal(A.Words, B.Words))
    Result.push_back(binary(Opcode, X, Y));
  return Result;
}

Limbs computeLimbs(Instruction::BinaryOps Opcode, const Limbs &A,
                   const Limbs &B) {
  return {compute(Opcode, A, B), A.Bits};
}

IRValue compareLimbs(CmpInst::Predicate Predicate, const Limbs &A,
                     const Limbs &B) {
  bool Signed = CmpInst::isSigned(Predicate);
  IRValues X = A.extended(Signed), Y = B.extended(Signed);
  auto CompareWord = [&](size_t Number) {
    bool IsTop = Number + 1 == X.size();
    return compare(IsTop ? Predicate
                         : ICmpInst::getUnsignedPredicate(Predicate),
                   X[Number], Y[Number]);
  };
  // The highest word that differs decides.
  IRValue Result = CompareWord(0);
  for (size_t Number = 1; Number < X.size(); ++Number) {
    IRValue Same = X[Number] == Y[Number];
    Result = (Same & Result) | (~Same & CompareWord(Number));
  }
  return Result;
}

} // namespace tile::legalize
