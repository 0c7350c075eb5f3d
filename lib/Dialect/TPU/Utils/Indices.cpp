//===- Indices.cpp - Index arithmetic on SSA values -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/TPU/Utils/Indices.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/TPU/TPU.h"
#include "llvm/ADT/TypeSwitch.h"
#include <cmath>
#include <numeric>

using namespace mlir;
using namespace tile;

/// How far the analyses follow definitions. The second is smaller because an
/// expression is a tree, which may double in size at each step.
static constexpr unsigned MaxAnalysisDepth = 48;
static constexpr unsigned MaxExpressionDepth = 8;

static bool isIndexLike(Type Ty) { return Ty.isIndex() || Ty.isInteger(32); }

static bool hasOnlyIntegerOperands(Operation *Op) {
  return llvm::all_of(Op->getOperandTypes(),
                      [](Type Ty) { return Ty.isIntOrIndex(); });
}

/// MLIR's own query also finds the loop of a value that is only carried.
static scf::ForOp getLoopCountedBy(Value Index) {
  scf::ForOp Loop = scf::getForInductionVarOwner(Index);
  return Loop && Loop.getInductionVar() == Index ? Loop : nullptr;
}

static ConstantIntRanges getAnyRange(Value Index) {
  return ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(Index.getType()));
}

ConstantIntRanges IndexAnalysis::computeRange(Value Index, unsigned Depth) {
  ConstantIntRanges Result = getAnyRange(Index);
  if (scf::ForOp Loop = getLoopCountedBy(Index)) {
    APInt Low = getRange(Loop.getLowerBound(), Depth).smin();
    APInt High = getRange(Loop.getUpperBound(), Depth).smax();
    return Low.slt(High) && !Loop.getUnsignedCmp()
               ? ConstantIntRanges::fromSigned(Low, High - 1)
               : Result;
  }
  auto Op = Index.getDefiningOp<InferIntRangeInterface>();
  if (!Op || !hasOnlyIntegerOperands(Op))
    return Result;
  SmallVector<IntegerValueRange> Operands;
  for (Value Operand : Op->getOperands())
    Operands.emplace_back(getRange(Operand, Depth));
  Op.inferResultRangesFromOptional(
      Operands, [&](Value Defined, const IntegerValueRange &Range) {
        if (Defined == Index && !Range.isUninitialized() &&
            Range.getValue().smin().sle(Range.getValue().smax()))
          Result = Range.getValue();
      });
  return Result;
}

ConstantIntRanges IndexAnalysis::getRange(Value Index, unsigned Depth) {
  if (auto Known = Ranges.find(Index); Known != Ranges.end())
    return Known->second;
  if (Depth > MaxAnalysisDepth)
    return getAnyRange(Index);
  ConstantIntRanges Range = computeRange(Index, Depth + 1);
  return Ranges.try_emplace(Index, Range).first->second;
}

int64_t IndexAnalysis::computeMultiple(Value Index, unsigned Depth) {
  auto Of = [&](Value Operand) { return getMultiple(Operand, Depth); };
  if (std::optional<int64_t> Constant = getConstantIntValue(Index))
    return llvm::isInt<32>(*Constant) ? std::abs(*Constant) : 1;
  if (scf::ForOp Loop = getLoopCountedBy(Index))
    return std::gcd(Of(Loop.getLowerBound()), Of(Loop.getStep()));
  Operation *Definition = Index.getDefiningOp();
  if (!Definition)
    return 1;
  return TypeSwitch<Operation *, int64_t>(Definition)
      .Case<arith::AddIOp, arith::SubIOp, arith::MinSIOp, arith::MaxSIOp,
            arith::RemSIOp>(
          [&](auto Op) { return std::gcd(Of(Op.getLhs()), Of(Op.getRhs())); })
      .Case([&](arith::SelectOp Op) {
        return std::gcd(Of(Op.getTrueValue()), Of(Op.getFalseValue()));
      })
      .Case([&](arith::MulIOp Op) { return Of(Op.getLhs()) * Of(Op.getRhs()); })
      .Case([&](arith::ShLIOp Op) {
        return Of(Op.getLhs())
               << (getConstantIntValue(Op.getRhs()).value_or(0) & 31);
      })
      .Case([&](arith::AndIOp Op) {
        int64_t Left = Of(Op.getLhs()), Right = Of(Op.getRhs());
        return std::max(Left & -Left, Right & -Right);
      })
      .Case([&](tpu::AssumeMultipleOp Op) {
        return std::lcm<int64_t>(Of(Op.getValue()), Op.getMultiple());
      })
      .Case<tpu::AssumeRangeOp, arith::IndexCastOp>(
          [&](auto Op) { return Of(Op->getOperand(0)); })
      .Default([](Operation *) { return 1; });
}

/// Whether the exact result of \p Op may not fit in 32 bits.
static bool mayWrap(Operation *Op, IndexAnalysis &Analysis, unsigned Depth) {
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp,
                       arith::ShLIOp>(Op))
    return false;
  auto GetGreatest = [&](unsigned I) {
    ConstantIntRanges Range = Analysis.getRange(Op->getOperand(I), Depth);
    return std::max(std::abs(Range.smin().signedRoundToDouble()),
                    std::abs(Range.smax().signedRoundToDouble()));
  };
  double Left = GetGreatest(0), Right = GetGreatest(1);
  if (isa<arith::ShLIOp>(Op))
    return Left * std::exp2(Right) > INT32_MAX;
  return (isa<arith::MulIOp>(Op) ? Left * Right : Left + Right) > INT32_MAX;
}

int64_t IndexAnalysis::getMultiple(Value Index, unsigned Depth) {
  if (auto Known = Multiples.find(Index); Known != Multiples.end())
    return Known->second;
  if (Depth > MaxAnalysisDepth || !isIndexLike(Index.getType()))
    return 1;
  int64_t Multiple = computeMultiple(Index, Depth + 1);
  // Only powers of two survive wrapping around.
  if (!llvm::isInt<32>(Multiple) ||
      (Multiple != 0 && mayWrap(Index.getDefiningOp(), *this, Depth + 1)))
    Multiple = std::gcd(Multiple, int64_t(1) << 30);
  return Multiples[Index] = Multiple;
}

IndexFacts IndexAnalysis::getFacts(Value Index) {
  ConstantIntRanges Range = getRange(Index);
  return {Range.smin().getSExtValue(), Range.smax().getSExtValue(),
          getMultiple(Index)};
}

/// The expression that \p Op computes, or null if it is not affine.
AffineExpr IndexBuilder::lookThrough(Operation *Op, unsigned Depth) {
  if (Op->getNumOperands() == 0 || !isIndexLike(Op->getOperand(0).getType()))
    return nullptr;
  auto Operand = [&](unsigned I) { return getExpr(Op->getOperand(I), Depth); };
  if (isa<arith::IndexCastOp>(Op))
    return Operand(0);
  if (isa<arith::AddIOp>(Op))
    return Operand(0) + Operand(1);
  if (isa<arith::SubIOp>(Op))
    return Operand(0) - Operand(1);
  if (Op->getNumOperands() != 2)
    return nullptr;

  // Larger constants could overflow the coefficients of nested products.
  constexpr int64_t MaxFactor = 1 << 24;
  auto IsSmall = [&](AffineExpr Expr) {
    return getFacts(Expr).isWithin(INT32_MIN * MaxFactor,
                                   INT32_MAX * MaxFactor);
  };
  std::optional<int64_t> Constant = getConstantIntValue(Op->getOperand(1));
  if (isa<arith::MulIOp>(Op)) {
    AffineExpr Left = Operand(0), Right = Operand(1);
    bool IsAffine = getConstant(Left) || getConstant(Right);
    return IsAffine && IsSmall(Left * Right) ? Left * Right : nullptr;
  }
  if (!Constant || *Constant < 1 ||
      !isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
          Op) ||
      !getFacts(Operand(0)).isWithin(0, INT32_MAX))
    return nullptr;
  return isa<arith::DivSIOp, arith::DivUIOp>(Op)
             ? Operand(0).floorDiv(*Constant)
             : Operand(0) % *Constant;
}

AffineExpr IndexBuilder::getExpr(Value Index, unsigned Depth) {
  if (AffineExpr Known = Exprs.lookup(Index))
    return Known;
  if (std::optional<int64_t> Constant = getConstantIntValue(Index))
    return getExpr(*Constant);
  AffineExpr Expr;
  if (Operation *Op = Index.getDefiningOp(); Op && Depth < MaxExpressionDepth)
    Expr = lookThrough(Op, Depth + 1);
  if (!Expr) {
    Symbols.push_back(Index);
    Expr = Simplifier.addSymbol(Analysis.getFacts(Index));
  }
  return Exprs[Index] = simplify(Expr);
}

SmallVector<AffineExpr> IndexBuilder::getExprs(ValueRange Indices) {
  return llvm::map_to_vector(Indices,
                             [&](Value Index) { return getExpr(Index); });
}

std::optional<int64_t> IndexBuilder::getConstant(AffineExpr Expr) const {
  if (auto Constant = dyn_cast<AffineConstantExpr>(simplify(Expr)))
    return Constant.getValue();
  return std::nullopt;
}

AffineExpr IndexBuilder::min(AffineExpr A, AffineExpr B) {
  IndexFacts Difference = getFacts(A - B);
  if (Difference.Max <= 0 || Difference.Min >= 0)
    return Difference.Max <= 0 ? A : B;
  return getExpr(arith::MinSIOp::create(*this, emit(A), emit(B)));
}

AffineExpr IndexBuilder::max(AffineExpr A, AffineExpr B) {
  IndexFacts Difference = getFacts(A - B);
  if (Difference.Max <= 0 || Difference.Min >= 0)
    return Difference.Max <= 0 ? B : A;
  return getExpr(arith::MaxSIOp::create(*this, emit(A), emit(B)));
}

AffineExpr IndexBuilder::multiply(AffineExpr A, AffineExpr B) {
  if (getConstant(A) || getConstant(B))
    return simplify(A) * simplify(B);
  return getExpr(arith::MulIOp::create(*this, emit(A), emit(B)));
}

Value IndexBuilder::emit(int64_t Constant) {
  return arith::ConstantOp::create(*this, getI32IntegerAttr(Constant));
}

Value IndexBuilder::emitBool(bool Constant) {
  return arith::ConstantOp::create(*this, getBoolAttr(Constant));
}

Value IndexBuilder::emitAnd(Value A, Value B) {
  return createOrFold<arith::AndIOp>(A, B);
}

Value tile::emitDivision(ImplicitLocOpBuilder &B, Value Dividend,
                         int64_t Divisor, bool IsRemainder,
                         bool IsNonNegative) {
  auto Constant = [&](int64_t Number) {
    return arith::ConstantOp::create(B, B.getI32IntegerAttr(Number));
  };
  if (llvm::isPowerOf2_64(Divisor)) {
    if (IsRemainder)
      return arith::AndIOp::create(B, Dividend, Constant(Divisor - 1));
    return arith::ShRSIOp::create(B, Dividend,
                                  Constant(llvm::Log2_64(Divisor)));
  }
  Value Quotient;
  if (IsNonNegative || getKnownFacts(Dividend).Min >= 0)
    Quotient = arith::DivUIOp::create(B, Dividend, Constant(Divisor));
  else
    Quotient = arith::FloorDivSIOp::create(B, Dividend, Constant(Divisor));
  if (!IsRemainder)
    return Quotient;
  return arith::SubIOp::create(
      B, Dividend, arith::MulIOp::create(B, Quotient, Constant(Divisor)));
}

Value IndexBuilder::expand(AffineExpr Expr) {
  if (auto Constant = dyn_cast<AffineConstantExpr>(Expr))
    return emit(Constant.getValue());
  if (auto Symbol = dyn_cast<AffineSymbolExpr>(Expr))
    return getValueOrCreateCastToIndexLike(*this, getLoc(), getI32Type(),
                                           Symbols[Symbol.getPosition()]);
  auto Binary = cast<AffineBinaryOpExpr>(Expr);
  Value Left = expand(Binary.getLHS());
  if (Expr.getKind() == AffineExprKind::Add)
    return arith::AddIOp::create(*this, Left, expand(Binary.getRHS()));
  if (Expr.getKind() == AffineExprKind::Mul)
    return arith::MulIOp::create(*this, Left, expand(Binary.getRHS()));

  // Simplification has rewritten ceiling divisions.
  Value Result = emitDivision(
      *this, Left, cast<AffineConstantExpr>(Binary.getRHS()).getValue(),
      Expr.getKind() == AffineExprKind::Mod,
      Simplifier.getFacts(Binary.getLHS()).Min >= 0);
  // Later analyses cannot see these facts in the operations above.
  if (int64_t Multiple = Simplifier.getFacts(Expr).Multiple;
      Multiple > 1 && llvm::isInt<32>(Multiple))
    Result = tpu::AssumeMultipleOp::create(*this, Result, Multiple);
  return Result;
}

SmallVector<Value> IndexBuilder::emitIndices(ArrayRef<AffineExpr> Indices) {
  return llvm::map_to_vector(Indices, [&](AffineExpr Index) {
    return createOrFold<arith::IndexCastOp>(getIndexType(), emit(Index));
  });
}

Value IndexBuilder::emitIsNonNegative(AffineExpr Expr) {
  IndexFacts Facts = getFacts(Expr);
  if (Facts.Min >= 0 || Facts.Max < 0)
    return emitBool(Facts.Min >= 0);
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::sge, emit(Expr),
                               emit(0));
}

void IndexBuilder::emitLoop(AffineExpr Count,
                            function_ref<void(AffineExpr)> Body) {
  if (getConstant(Count) == 1)
    return Body(getExpr(0));
  auto Loop = scf::ForOp::create(*this, emit(0), emit(Count), emit(1));
  InsertionGuard Guard(*this);
  setInsertionPointToStart(Loop.getBody());
  Body(getExpr(Loop.getInductionVar()));
}

void IndexBuilder::emitIf(Value Condition, function_ref<void()> Then,
                          function_ref<void()> Else) {
  if (matchPattern(Condition, m_One()))
    return Then();
  if (matchPattern(Condition, m_Zero()))
    return Else ? Else() : void();
  auto Branch = scf::IfOp::create(*this, Condition, bool(Else));
  InsertionGuard Guard(*this);
  setInsertionPointToStart(Branch.thenBlock());
  Then();
  if (!Else)
    return;
  setInsertionPointToStart(Branch.elseBlock());
  Else();
}

void IndexBuilder::emitCheck(Value Condition, const Twine &Message) {
  if (!matchPattern(Condition, m_One()))
    cf::AssertOp::create(*this, Condition, getStringAttr(Message));
}

SmallVector<AffineExpr> tile::getSizes(IndexBuilder &Builder, Value MemRef) {
  // Only a slice makes dynamic sizes, and other views keep their order.
  Value Slice = MemRef;
  auto Type = cast<MemRefType>(MemRef.getType());
  while (!Type.hasStaticShape() && !Slice.getDefiningOp<tpu::MemRefSliceOp>())
    Slice = Slice.getDefiningOp<ViewLikeOpInterface>().getViewSource();
  unsigned NumDynamic = 0;
  return llvm::map_to_vector(Type.getShape(), [&](int64_t Size) {
    if (ShapedType::isStatic(Size))
      return Builder.getExpr(Size);
    return Builder.getExpr(Slice.getDefiningOp<tpu::MemRefSliceOp>()
                               .getDynamicSizes()[NumDynamic++]);
  });
}
