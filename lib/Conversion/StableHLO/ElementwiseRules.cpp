//===- ElementwiseRules.cpp - Derived elementwise operations --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include <cmath>

using namespace mlir;

namespace tile::stablehlo {

Tensor widen(Tensor X) {
  return X.isFloat() && X.bits() < 32 ? X.convert(X.builder().getF32()) : X;
}

static Tensors expandSelect(TensorBuilder &B, SelectOp Op) {
  if (getShape(Op.getPred()) == getShape(Op))
    return {};
  return {select(B(Op.getPred()), B(Op.getOnTrue()), B(Op.getOnFalse()))};
}

static Tensors expandClamp(TensorBuilder &B, ClampOp Op) {
  return {minimum(maximum(B(Op.getOperand()), B(Op.getMin())), B(Op.getMax()))};
}

static Tensors expandSquare(TensorBuilder &B, chlo::SquareOp Op) {
  return {B(Op.getOperand()) * B(Op.getOperand())};
}

static Tensors expandMap(TensorBuilder &B, MapOp Op) {
  return B.applyRegion(Op.getBody(), B(Op.getInputs()));
}

static Tensors expandSign(TensorBuilder &B, SignOp Op) {
  Tensor X = B(Op.getOperand());
  // Zeros and NaN are their own signs.
  return {select(X > 0, 1, select(X < 0, -1, X))};
}

static Tensors expandIsFinite(TensorBuilder &B, IsFiniteOp Op) {
  return {widen(B(Op.getOperand())).abs() < INFINITY};
}

Tensor getTotalOrderKey(Tensor X) {
  Tensor Bits = widen(X).asSigned();
  return select(Bits < 0,
                Bits ^ Bits.like(APInt::getSignedMaxValue(Bits.bits())), Bits);
}

static Tensors expandTotalOrder(TensorBuilder &B, CompareOp Op) {
  Tensor X = B(Op.getLhs()), Y = B(Op.getRhs());
  if (!X.isFloat() || Op.getCompareType() != Ordering::TOTALORDER)
    return {};
  return {compare(Op.getComparisonDirection(), getTotalOrderKey(X),
                  getTotalOrderKey(Y))};
}

/// The product of narrow floats is exact in f32. Their sum is rounded to odd
/// there, so that narrowing it is as good as rounding once.
static Tensors expandNarrowFma(TensorBuilder &B, FmaOp Op) {
  Type Element = B(Op.getResult()).element();
  if (Element.isF32())
    return {};
  Tensor X = B(Op.getA()).convert(B.getF32()),
         Y = B(Op.getB()).convert(B.getF32());
  Tensor Z = B(Op.getC()).convert(B.getF32()), Product = X * Y;
  Tensor Sum = Product + Z, Part = Sum - Product;
  Tensor Error = (Product - (Sum - Part)) + (Z - Part);
  Tensor Truncated =
      Sum.asSigned() + apply<AShrOp>(Sum.asSigned() ^ Error.asSigned(), 31);
  Sum =
      select(apply<AbsOp>(Error) > 0, (Truncated | 1).bitcast(B.getF32()), Sum);
  // A product of bf16 may overflow where the result does not.
  if (Element.isBF16())
    Sum = select(apply<AbsOp>(Product) < INFINITY, Sum,
                 (X * 0.5 * Y + Z * 0.5) * 2);
  return {Sum.convert(Element)};
}

/// The usual lowering shares the error of a quick exponential.
static Tensors expandAccurateLogistic(TensorBuilder &B, LogisticOp Op) {
  if (!wantsAccuracy(Op))
    return {};
  Tensor X = B(Op.getOperand()).convert(B.getF32());
  Tensor Small = B.make(ExpOp::getOperationName(), -apply<AbsOp>(X), X.shape(),
                        X.element(), Op->getAttrs());
  return {(select(X < 0, Small, 1) / (1 + Small))
              .convert(B(Op.getResult()).element())};
}

/// Works on the bits, since arithmetic flushes subnormals.
static Tensors expandNextAfter(TensorBuilder &B, chlo::NextAfterOp Op) {
  Tensor From = B(Op.getLhs()), To = B(Op.getRhs());
  Tensor X = From.asUnsigned(), Y = To.asUnsigned();
  Tensor SignBit = X.like(APInt::getSignMask(X.bits()));
  Tensor SizeX = X & ~SignBit, SizeY = Y & ~SignBit;
  Tensor Shrinks = (SizeX > SizeY) | ne(X & SignBit, Y & SignBit);
  Tensor Next =
      select(eq(SizeX, 0), (Y & SignBit) | 1, select(Shrinks, X - 1, X + 1));
  Next = select(eq(X, Y) | eq(SizeX | SizeY, 0), Y, Next);
  return {select(ne(From, From), From,
                 select(ne(To, To), To, Next.bitcast(From.element())))};
}

/// The last dimension of the narrow side holds an element's pieces.
static Tensors expandBitcast(TensorBuilder &B, BitcastOp Op) {
  Tensor X = B(Op.getOperand()), Result = B(Op.getResult());
  if (X.bits() == Result.bits())
    return {};
  X = X.asUnsigned();
  Type Unsigned = B.getInteger(Result.bits(), /*Signed=*/false);
  Tensor Bits;
  if (X.bits() > Result.bits()) {
    Tensor Shift = B.iota(Result.shape(), X.rank()) * Result.bits();
    Bits = X.broadcast(Result.shape(), llvm::to_vector(llvm::seq(X.rank()))) >>
           Shift.convert(X.element());
    Bits = (Result.bits() == 1 ? Bits & 1 : Bits).convert(Unsigned);
  } else {
    for (int64_t Piece : llvm::seq(X.shape().back())) {
      Tensor Next = X.sliceDim(Result.rank(), Piece, 1)
                        .reshape(Result.shape())
                        .convert(Unsigned);
      Bits = Bits ? Bits | Next << Piece * X.bits() : Next;
    }
  }
  return {Bits.bitcast(Result.element())};
}

static bool isRoundedToBF16By(Operation *User) {
  if (auto Dot = dyn_cast<DotGeneralOp>(User))
    return getPrecision(Dot) == Precision::DEFAULT;
  return isa<ConvertOp>(User) &&
         getElementTypeOrSelf(User->getResult(0)).isBF16();
}

/// The value that \p X repeats, converts or reshapes.
static Value skipMoves(Value X) {
  while (isa_and_present<BroadcastOp, ReshapeOp, ConvertOp>(X.getDefiningOp()))
    X = X.getDefiningOp()->getOperand(0);
  return X;
}

/// Whether each element of \p Spread is the result of \p Reduce for its own
/// row.
static bool isSpreadBack(Value Spread, ReduceOp Reduce) {
  SmallVector<int64_t> Dims = llvm::to_vector(llvm::seq(getRank(Spread)));
  while (auto Step = Spread.getDefiningOp<BroadcastOp>()) {
    Dims = llvm::map_to_vector(Step.getBroadcastDimensions(),
                               [&](int64_t Dim) { return Dims[Dim]; });
    Spread = Step.getOperand();
  }
  return isa<MaxOp, MulOp, ReduceOp>(Spread.getDefiningOp()) &&
         Dims == getOtherDims(getRank(Reduce.getOperand(0)),
                              Reduce.getDimensions());
}

/// Whether \p Total is a sum of exp(x - max x), so that no term is above 1.
static bool isSoftmaxTotal(Value Total) {
  auto Sum = skipMoves(Total).getDefiningOp<ReduceOp>();
  if (!Sum || !isa_and_present<AddOp>(getSoleCombiner(Sum.getBody())) ||
      !matchPattern(Sum.getInitValues().front(), m_AnyZeroFloat()))
    return false;
  auto Power = skipMoves(Sum.getOperand(0)).getDefiningOp<ExpOp>();
  auto Excess = Power ? Power.getOperand().getDefiningOp<SubOp>() : nullptr;
  if (!Excess)
    return false;
  Value Greatest = skipMoves(Excess.getRhs());
  if (auto Bounded = Greatest.getDefiningOp<MaxOp>())
    Greatest = Bounded.getRhs();
  Value Terms = Excess.getLhs();
  // The greatest term may be scaled after the search.
  if (auto Late = Greatest.getDefiningOp<MulOp>()) {
    auto Early = Terms.getDefiningOp<MulOp>();
    auto Factor = dyn_cast_if_present<FloatAttr>(getSplat(Late.getRhs()));
    if (!Early || !Factor || Factor.getValue().isNegative() ||
        getSplat(Early.getRhs()) != Factor)
      return false;
    Greatest = Late.getLhs();
    Terms = Early.getLhs();
  }
  auto Search = Greatest.getDefiningOp<ReduceOp>();
  return Search && isa_and_present<MaxOp>(getSoleCombiner(Search.getBody())) &&
         Search.getOperand(0) == Terms && isSpreadBack(Excess.getRhs(), Search);
}

/// Where only a quotient's bf16 rounding shows, one reciprocal serves all the
/// elements that share a divisor.
static Tensors shareReciprocal(TensorBuilder &B, DivOp Op) {
  auto Shared = Op.getRhs().getDefiningOp<BroadcastOp>();
  Tensor X = B(Op.getLhs());
  if (!Shared || isScalar(Shared.getOperand()) ||
      !(X.element().isBF16() ||
        (X.element().isF32() &&
         llvm::all_of(Op->getUsers(), isRoundedToBF16By))))
    return {};
  auto Spread = [&](Tensor Y) {
    return Y.broadcast(X.shape(), Shared.getBroadcastDimensions());
  };
  Tensor Divisor = B(Shared.getOperand()).convert(B.getF32());
  if (isSoftmaxTotal(Shared))
    return {(X.convert(B.getF32()) * Spread(1 / Divisor)).convert(X.element())};
  // The reciprocal of a huge divisor would be flushed.
  Tensor Scale =
      select(apply<AbsOp>(Divisor) > 0x1p125, 0.125, Divisor.like(1));
  return {
      (X.convert(B.getF32()) * Spread(Scale) * Spread(1 / (Divisor * Scale)))
          .convert(X.element())};
}

void addElementwiseRules(RuleSet &Rules) {
  Rules.addAll(expandSelect, expandClamp, expandSquare, expandMap, expandSign,
               expandIsFinite, expandTotalOrder, expandNarrowFma,
               expandAccurateLogistic, expandNextAfter, expandBitcast,
               shareReciprocal);
}

} // namespace tile::stablehlo
