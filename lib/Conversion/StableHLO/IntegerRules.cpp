//===- IntegerRules.cpp - Derived integer operations ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Dialect/StableHLO/ChloOps.h"

using namespace mlir;

namespace tile::stablehlo {

constexpr double WordRange = 4294967296.0;

static bool isWide(Tensor X) { return !X.isFloat() && X.bits() == 64; }

static Tensors expandNot(TensorBuilder &B, NotOp Op) {
  return {B(Op.getOperand()) ^ -1};
}

static Tensors expandNegate(TensorBuilder &B, NegOp Op) {
  Tensor X = B(Op.getOperand());
  return X.isFloat() ? Tensors() : Tensors{0 - X};
}

static Tensors expandAbs(TensorBuilder &B, AbsOp Op) {
  Tensor X = B(Op.getOperand());
  if (X.element().isUnsignedInteger())
    return {X};
  return isWide(X) ? Tensors{select(X < 0, -X, X)} : Tensors();
}

static Tensors expandExtremum(TensorBuilder &B, Operation *Op) {
  if (!isa<MaxOp, MinOp>(Op) || !isWide(B(Op->getResult(0))))
    return {};
  Tensor X = B(Op->getOperand(0)), Y = B(Op->getOperand(1));
  return {select(isa<MaxOp>(Op) ? X > Y : X < Y, X, Y)};
}

static Tensors expandPower(TensorBuilder &B, PowOp Op) {
  Tensor X = B(Op.getLhs()), Y = B(Op.getRhs());
  if (X.isFloat())
    return {};
  Tensor Power =
      B.forEach(X.bits(), {X.like(1), X, Y}, [](Tensor, Tensors State) {
        Tensor Product = State[0], Square = State[1], Rest = State[2];
        return Tensors{select(ne(Rest & 1, 0), Product * Square, Product),
                       Square * Square, Rest >> 1};
      })[0];
  if (!X.isSigned())
    return {Power};
  return {select((Y < 0) & ne(apply<AbsOp>(X), 1), 0, Power)};
}

/// Long multiplication in halves, for the widths that have no instruction.
static Tensors expandMulhi(TensorBuilder &B, chlo::MulhiOp Op) {
  Tensor X = B(Op.getLhs()), Y = B(Op.getRhs());
  if (X.bits() == 32)
    return {};
  unsigned Half = X.bits() / 2;
  Tensor Mask = X.like(APInt::getLowBitsSet(X.bits(), Half));
  Tensor X0 = X & Mask, X1 = X >> Half, Y0 = Y & Mask, Y1 = Y >> Half;
  Tensor First = X1 * Y0 + ((X0 * Y0) >> Half);
  Tensor Second = X0 * Y1 + (First & Mask);
  Tensor High = X1 * Y1 + (First >> Half) + (Second >> Half);
  if (X.isSigned())
    High = High - select(X < 0, Y, 0) - select(Y < 0, X, 0);
  return {High};
}

/// Long division: the quotient's bits take the place of the dividend's.
static Tensors expandWideDivision(TensorBuilder &B, Operation *Op) {
  if (!isa<DivOp, RemOp>(Op) || !isWide(B(Op->getResult(0))))
    return {};
  Tensor X = B(Op->getOperand(0)), Y = B(Op->getOperand(1));
  Tensor Divisor = apply<AbsOp>(Y).asUnsigned();
  Tensors Results =
      B.forEach(64, {apply<AbsOp>(X).asUnsigned(), Divisor.like(0)},
                [&](Tensor, Tensors State) {
                  Tensor Bits = State[0], Rest = State[1];
                  Tensor Next = (Rest + Rest) | (Bits >> 63);
                  Tensor Fits = (Next >= Divisor) | (Rest.asSigned() < 0);
                  return Tensors{Bits + Bits + Fits.convert(Bits.element()),
                                 select(Fits, Next - Divisor, Next)};
                });
  Tensor Result = Results[isa<RemOp>(Op)].bitcast(X.element());
  if (!X.isSigned())
    return {Result};
  Tensor Negative = isa<RemOp>(Op) ? X < 0 : ((X ^ Y) < 0) & ne(Y, 0);
  return {select(Negative, -Result, Result)};
}

static Tensor convertWideToFloat(Tensor X) {
  TensorBuilder &B = X.builder();
  Type Word = B.getInteger(32, /*Signed=*/false);
  Tensor Size = apply<AbsOp>(X).asUnsigned();
  Tensor Shift = apply<ClzOp>((Size >> 32).convert(Word));
  Size = Size << Shift.convert(Size.element());
  // The lowest bit remembers the lost ones, so that there is one rounding.
  Tensor Top =
      (Size >> 32).convert(Word) | ne(Size.convert(Word), 0).convert(Word);
  Tensor Scale = ((127 + 32 - Shift) << 23).bitcast(B.getF32());
  Tensor Result = Top.convert(B.getF32()) * Scale;
  return X.isSigned() ? select(X < 0, -Result, Result) : Result;
}

static Tensor convertFloatToWide(Tensor X, Tensor Like) {
  TensorBuilder &B = X.builder();
  Type Word = B.getInteger(32, /*Signed=*/false);
  Tensor Size = Like.isSigned() ? apply<AbsOp>(X) : X;
  Tensor High = (Size * (1 / WordRange)).convert(Word);
  Tensor Low = (Size - High.convert(B.getF32()) * WordRange).convert(Word);
  Tensor Result =
      High.convert(Like.element()) << 32 | Low.convert(Like.element());
  if (!Like.isSigned())
    return select(X >= WordRange * WordRange, -1, Result);
  Tensor Greatest = Like.like(APInt::getSignedMaxValue(64));
  return select(Size >= WordRange * WordRange / 2,
                select(X < 0, ~Greatest, Greatest),
                select(X < 0, -Result, Result));
}

static Tensors expandWideConvert(TensorBuilder &B, ConvertOp Op) {
  Tensor X = B(Op.getOperand()), Result = B(Op.getResult());
  if (X.element().isF64() || Result.element().isF64())
    return {};
  if (isWide(X) && Result.isFloat())
    return {convertWideToFloat(X).convert(Result.element())};
  if (isWide(X) && Result.bits() == 1)
    return {ne(X, 0)};
  if (X.isFloat() && isWide(Result))
    return {convertFloatToWide(X.convert(B.getF32()), Result)};
  return {};
}

void addIntegerRules(RuleSet &Rules) {
  Rules.addAll(expandNot, expandNegate, expandAbs, expandExtremum, expandPower,
               expandMulhi, expandWideDivision, expandWideConvert);
}

} // namespace tile::stablehlo
