//===- DefineArithmetic.cpp - No operation gives poison -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In arith and LLVM, division by zero, long shifts and conversions out of range
// are undefined, and the optimiser makes use of that. JAX defines them all. The
// vector lowering has instructions with those meanings for all but division.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/KernelToLoops/Passes.h"

namespace tile {
#define GEN_PASS_DEF_DEFINEARITHMETICPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

namespace {
/// Rewrites around one operation whose result is an integer.
class Definer : public ImplicitLocOpBuilder {
public:
  explicit Definer(Operation *Op)
      : ImplicitLocOpBuilder(Op->getLoc(), Op), Op(Op),
        Bits(getElementTypeOrSelf(Op->getResult(0)).getIntOrFloatBitWidth()) {}

  void defineDivision(bool IsSigned, bool IsRemainder);
  void defineShift();
  void defineConversion(bool IsSigned);

private:
  Value constant(const APInt &Number) {
    return createScalarOrSplatConstant(*this, getLoc(),
                                       Op->getResult(0).getType(), Number);
  }
  Value compare(CmpIPredicate How, Value X, const APInt &Y) {
    return arith::CmpIOp::create(*this, How, X, constant(Y));
  }
  /// Makes \p Instead the result wherever \p Condition holds.
  void overrule(Value Condition, Value Instead);

  Operation *Op;
  unsigned Bits;
};
} // namespace

void Definer::overrule(Value Condition, Value Instead) {
  InsertionGuard Guard(*this);
  setInsertionPointAfter(Op);
  Value Result = Op->getResult(0);
  auto Select = arith::SelectOp::create(*this, Condition, Instead, Result);
  Result.replaceAllUsesExcept(Select, Select);
}

/// x / 0 has all bits set and x % 0 is x. The least integer over -1 wraps.
void Definer::defineDivision(bool IsSigned, bool IsRemainder) {
  Value X = Op->getOperand(0), Y = Op->getOperand(1);
  if (APInt Known; matchPattern(Y, m_ConstantInt(&Known)) && !Known.isZero() &&
                   !(IsSigned && Known.isAllOnes()))
    return;
  Value ByZero = compare(CmpIPredicate::eq, Y, APInt::getZero(Bits));
  Value Undefined = ByZero;
  if (IsSigned) {
    Value IsLeast = compare(CmpIPredicate::eq, X, APInt::getSignMask(Bits));
    Value Negates = compare(CmpIPredicate::eq, Y, APInt::getAllOnes(Bits));
    Undefined = arith::OrIOp::create(
        *this, ByZero, arith::AndIOp::create(*this, IsLeast, Negates));
  }
  Op->setOperand(1, arith::SelectOp::create(*this, Undefined,
                                            constant(APInt(Bits, 1)), Y));
  overrule(ByZero, IsRemainder ? X : constant(APInt::getAllOnes(Bits)));
}

/// A shift by the width or more leaves only the fill.
void Definer::defineShift() {
  Value Amount = Op->getOperand(1);
  APInt Last(Bits, Bits - 1);
  if (APInt Known;
      matchPattern(Amount, m_ConstantInt(&Known)) && Known.ule(Last))
    return;
  Op->setOperand(1, arith::MinUIOp::create(*this, Amount, constant(Last)));
  if (!isa<arith::ShRSIOp>(Op)) {
    Value IsAll = compare(CmpIPredicate::ugt, Amount, Last);
    overrule(IsAll, constant(APInt::getZero(Bits)));
  }
}

/// Saturates, and takes NaN to 0.
void Definer::defineConversion(bool IsSigned) {
  Value X = Op->getOperand(0);
  if (X.getType().getIntOrFloatBitWidth() < 32)
    Op->setOperand(0, X = arith::ExtFOp::create(*this, getF32Type(), X));
  auto Replace = [&](CmpFPredicate How, double Bound, const APInt &Instead) {
    Value Holds = arith::CmpFOp::create(
        *this, How, X,
        arith::ConstantOp::create(*this, getFloatAttr(X.getType(), Bound)));
    overrule(Holds, constant(Instead));
  };
  double End = std::ldexp(1.0, Bits - IsSigned);
  Replace(CmpFPredicate::UNO, 0, APInt::getZero(Bits));
  Replace(CmpFPredicate::OGE, End,
          IsSigned ? APInt::getSignedMaxValue(Bits) : APInt::getAllOnes(Bits));
  Replace(CmpFPredicate::OLE, IsSigned ? -End : 0,
          IsSigned ? APInt::getSignMask(Bits) : APInt::getZero(Bits));
}

/// A vector reaches a narrow float by way of f32, which may round twice.
static void convertThroughSingle(Operation *Op) {
  Value Result = Op->getResult(0);
  Type Narrow = Result.getType();
  if (!Narrow.isFloat() || Narrow.getIntOrFloatBitWidth() >= 32)
    return;
  OpBuilder Builder(Op->getContext());
  Builder.setInsertionPointAfter(Op);
  Result.setType(Builder.getF32Type());
  auto Rounded = arith::TruncFOp::create(Builder, Op->getLoc(), Narrow, Result);
  Result.replaceAllUsesExcept(Rounded, Rounded);
}

static void define(Operation *Op) {
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(Op))
    return convertThroughSingle(Op);
  if (Op->getNumResults() != 1)
    return;
  Type Result = Op->getResult(0).getType();
  auto Element = dyn_cast<IntegerType>(getElementTypeOrSelf(Result));
  if (!Element || Element.getWidth() == 0)
    return;
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(Op))
    Definer(Op).defineDivision(isa<arith::DivSIOp, arith::RemSIOp>(Op),
                               isa<arith::RemSIOp, arith::RemUIOp>(Op));
  else if (Result == Element &&
           isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(Op))
    Definer(Op).defineShift();
  else if (Result == Element && isa<arith::FPToSIOp, arith::FPToUIOp>(Op))
    Definer(Op).defineConversion(isa<arith::FPToSIOp>(Op));
}

namespace {
struct DefineArithmetic
    : tile::impl::DefineArithmeticPassBase<DefineArithmetic> {
  void runOnOperation() override { getOperation().walk(define); }
};
} // namespace
