//===- Simplify.cpp - Removes what does nothing ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Refusals.h"
#include "Rules.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tile::stablehlo {

static Tensors getZeros(TensorBuilder &B, Operation *Op) {
  return llvm::map_to_vector(B(Op->getResults()),
                             [](Tensor X) { return X.like(0); });
}

/// After this, only constants and control flow have tensors without elements.
static Tensors removeEmpty(TensorBuilder &B, Operation *Op) {
  if (isa<ConstantOp>(Op) || !isMemoryEffectFree(Op))
    return {};
  if (llvm::all_of(Op->getResults(), isEmpty))
    return getZeros(B, Op);
  if (llvm::none_of(Op->getOperands(), isEmpty))
    return {};
  Tensors X = B(Op->getOperands());
  Dims Shape = getShape(Op->getResult(0));
  size_t Count = Op->getNumResults();
  auto Fill = [&](ArrayRef<Tensor> Scalars) {
    Tensors Results;
    for (auto [Scalar, Result] : llvm::zip(Scalars, B(Op->getResults())))
      Results.push_back(Scalar.convert(Result.element()).broadcast(Shape));
    return Results;
  };
  if (isa<ReduceOp, PadOp, SelectAndScatterOp>(Op))
    return Fill(ArrayRef(X).take_back(Count));
  if (isa<DotGeneralOp, DotOp, chlo::RaggedDotOp, ConvolutionOp, GatherOp>(
          Op) &&
      (!isa<GatherOp>(Op) || isEmpty(X[0])))
    return getZeros(B, Op);
  if (isa<DynamicUpdateSliceOp, ScatterOp>(Op) &&
      (!isa<ScatterOp>(Op) || isEmpty(X.back())))
    return Fill(ArrayRef(X).take_front(Count));
  if (auto Concatenate = dyn_cast<ConcatenateOp>(Op)) {
    llvm::erase_if(X, isEmpty);
    return {B.concatenate(X, Concatenate.getDimension())};
  }
  return {};
}

/// A core does everything in order, so tokens carry nothing.
static Tensors removeKnownZero(TensorBuilder &B, Operation *Op) {
  return isa<AfterAllOp, CreateTokenOp>(Op) ? getZeros(B, Op) : Tensors();
}

/// An array that nothing has written holds what fresh memory does.
static Tensors fillWithPoison(TensorBuilder &B, CustomCallOp Op) {
  if (Op.getCallTargetName() != AllocateCall)
    return {};
  return llvm::map_to_vector(B(Op.getResults()), [&](Tensor X) {
    if (auto Float = dyn_cast<FloatType>(X.element())) {
      const llvm::fltSemantics &Format = Float.getFloatSemantics();
      return B.splat(X.shape(),
                     FloatAttr::get(Float, APFloat::semanticsHasNaN(Format)
                                               ? APFloat::getNaN(Format)
                                               : APFloat::getLargest(Format)));
    }
    return X.like(APInt::getSplat(64, APInt(32, Poison)).trunc(X.bits()));
  });
}

static bool areAllZeros(Dims List) {
  return llvm::count(List, 0) == std::ssize(List);
}

static Tensors removeIdentity(TensorBuilder &B, Operation *Op) {
  auto Passes = [&](unsigned Index) {
    return Op->getOperand(Index).getType() == Op->getResult(0).getType();
  };
  if (isa<DynamicUpdateSliceOp>(Op) && Passes(1))
    return {B(Op->getOperand(1))};
  bool Nothing =
      TypeSwitch<Operation *, bool>(Op)
          .Case<ConvertOp, BitcastOp, ReshapeOp, SliceOp, DynamicSliceOp,
                ConcatenateOp>([](auto) { return true; })
          .Case([](BroadcastOp X) {
            return llvm::is_sorted(X.getBroadcastDimensions());
          })
          .Case(
              [](TransposeOp X) { return llvm::is_sorted(X.getPermutation()); })
          .Case([](PadOp X) {
            return areAllZeros(X.getEdgePaddingLow()) &&
                   areAllZeros(X.getEdgePaddingHigh());
          })
          .Case([](ReverseOp X) {
            return llvm::all_of(X.getDimensions(), [&](int64_t Dim) {
              return getShape(X)[Dim] == 1;
            });
          })
          .Default(false);
  return Nothing && Passes(0) ? Tensors{B(Op->getOperand(0))} : Tensors();
}

static Tensors moveSplat(TensorBuilder &B, Operation *Op) {
  if (!isa<BroadcastOp, ReshapeOp, TransposeOp, ReverseOp, SliceOp,
           DynamicSliceOp>(Op))
    return {};
  Value Source = Op->getOperand(0);
  Dims Shape = getShape(Op->getResult(0));
  if (TypedAttr Element = getSplat(Source))
    return {B.splat(Shape, Element)};
  if (auto Inner = Source.getDefiningOp<BroadcastOp>();
      Inner && isScalar(Inner.getOperand()))
    return {B(Inner.getOperand()).broadcast(Shape)};
  return {};
}

static Tensors convertSplat(TensorBuilder &B, ConvertOp Op) {
  TypedAttr Element = getSplat(Op.getOperand());
  Tensor From = B(Op.getOperand()), To = B(Op.getResult());
  if (auto Float = dyn_cast_if_present<FloatAttr>(Element);
      Float && To.isFloat() && To.bits() >= 32)
    return {To.like(Float.getValueAsDouble())};
  auto Integer = dyn_cast_if_present<IntegerAttr>(Element);
  if (!Integer || To.isFloat() || To.bits() == 1)
    return {};
  return {To.like(From.isSigned() ? Integer.getValue().sextOrTrunc(To.bits())
                                  : Integer.getValue().zextOrTrunc(To.bits()))};
}

static std::optional<APInt> getIntegerSplat(Value X) {
  auto Element = dyn_cast_if_present<IntegerAttr>(getSplat(X));
  return Element ? std::optional(Element.getValue()) : std::nullopt;
}

static bool holds(Direction How, const APSInt &X, const APSInt &Y) {
  // In the order of Direction.
  const bool Answers[] = {X == Y, X != Y, X >= Y, X > Y, X <= Y, X < Y};
  return Answers[static_cast<unsigned>(How)];
}

/// Folds the index arithmetic of unrolled loops, and constant shift amounts.
static Tensors foldIntegers(TensorBuilder &B, Operation *Op) {
  if (!Op->hasTrait<Elementwise>() || Op->getNumOperands() != 2)
    return {};
  std::optional<APInt> Lhs = getIntegerSplat(Op->getOperand(0));
  std::optional<APInt> Rhs = getIntegerSplat(Op->getOperand(1));
  if (!Lhs || !Rhs || (Lhs->getBitWidth() == 1 && !isa<AndOp>(Op)))
    return {};
  bool Unsigned = !B(Op->getOperand(0)).isSigned();
  APSInt X(*Lhs, Unsigned), Y(*Rhs, Unsigned);
  std::optional<APInt> Result;
  if (auto Compare = dyn_cast<CompareOp>(Op))
    Result = APInt(1, holds(Compare.getComparisonDirection(), X, Y));
  else if (isa<AddOp, SubOp>(Op))
    Result = isa<AddOp>(Op) ? X + Y : X - Y;
  else if (isa<MulOp, AndOp>(Op))
    Result = isa<MulOp>(Op) ? X * Y : X & Y;
  else if (isa<MinOp, MaxOp>(Op))
    Result = isa<MinOp>(Op) ? std::min(X, Y) : std::max(X, Y);
  else if (isa<DivOp, RemOp>(Op) && Y.isStrictlyPositive())
    Result = isa<DivOp>(Op) ? X / Y : X % Y;
  return Result ? Tensors{B(Op->getResult(0)).like(*Result)} : Tensors();
}

static Tensors foldBitcast(TensorBuilder &B, BitcastOp Op) {
  std::optional<APInt> Bits = getIntegerSplat(Op.getOperand());
  Tensor Result = B(Op.getResult());
  if (!Bits || Result.isFloat() || Result.bits() != Bits->getBitWidth())
    return {};
  return {Result.like(*Bits)};
}

static Tensors foldSelect(TensorBuilder &B, SelectOp Op) {
  std::optional<APInt> Condition = getIntegerSplat(Op.getPred());
  if (!Condition)
    return {};
  return {B(Condition->isZero() ? Op.getOnFalse() : Op.getOnTrue())};
}

static Tensors foldAnd(TensorBuilder &B, AndOp Op) {
  std::optional<APInt> Mask = getIntegerSplat(Op.getLhs());
  return Mask && Mask->isAllOnes() ? Tensors{B(Op.getRhs())} : Tensors();
}

std::optional<DimVector> getKnownStarts(ValueRange Indices, Dims Whole,
                                        Dims Part) {
  DimVector Starts;
  for (auto [Index, Extent, Size] : llvm::zip(Indices, Whole, Part)) {
    std::optional<APInt> Start = getIntegerSplat(Index);
    if (Extent == Size)
      Starts.push_back(0);
    else if (Start && getElementTypeOrSelf(Index).isSignlessInteger())
      Starts.push_back(
          std::clamp<int64_t>(Start->getSExtValue(), 0, Extent - Size));
    else
      return std::nullopt;
  }
  return Starts;
}

static Tensors makeSliceStatic(TensorBuilder &B, DynamicSliceOp Op) {
  Tensor X = B(Op.getOperand());
  std::optional<DimVector> Starts =
      getKnownStarts(Op.getStartIndices(), X.shape(), Op.getSliceSizes());
  return Starts ? Tensors{X.slice(*Starts, Op.getSliceSizes())} : Tensors();
}

/// A slice that lies within one input of a concatenation.
static Tensors sliceConcatenation(TensorBuilder &B, SliceOp Op) {
  auto Join = Op.getOperand().getDefiningOp<ConcatenateOp>();
  if (!Join)
    return {};
  int64_t Dim = Join.getDimension();
  int64_t Start = Op.getStartIndices()[Dim], End = Op.getLimitIndices()[Dim];
  for (Tensor Input : B(Join.getInputs())) {
    if (Start >= 0 && End <= Input.shape()[Dim])
      return {Input.slice(withSize(Op.getStartIndices(), Dim, Start),
                          getShape(Op), Op.getStrides())};
    Start -= Input.shape()[Dim];
    End -= Input.shape()[Dim];
  }
  return {};
}

static Tensors mergeSlices(TensorBuilder &B, SliceOp Op) {
  auto Inner = Op.getOperand().getDefiningOp<SliceOp>();
  // A stride along the lanes is too dear to repeat.
  if (!Inner || (!Inner->hasOneUse() && getRank(Inner) > 0 &&
                 Inner.getStrides().back() > 1))
    return {};
  DimVector Starts(Inner.getStartIndices()), Strides(Inner.getStrides());
  for (auto [Start, Stride, OuterStart, OuterStride] :
       llvm::zip(Starts, Strides, Op.getStartIndices(), Op.getStrides())) {
    Start += OuterStart * Stride;
    Stride *= OuterStride;
  }
  return {B(Inner.getOperand()).slice(Starts, getShape(Op), Strides)};
}

static Tensors mergeTransposes(TensorBuilder &B, TransposeOp Op) {
  auto Inner = Op.getOperand().getDefiningOp<TransposeOp>();
  if (!Inner)
    return {};
  return {B(Inner.getOperand())
              .transpose(pick(Inner.getPermutation(), Op.getPermutation()))};
}

/// A broadcast or an iota can give its dimensions in any order.
static Tensors absorbTranspose(TensorBuilder &B, TransposeOp Op) {
  DimVector Places = invertPermutationVector(Op.getPermutation());
  if (auto Iota = Op.getOperand().getDefiningOp<IotaOp>();
      Iota && B(Iota.getResult()).element().isSignlessInteger(32))
    return {B.iota(getShape(Op), Places[Iota.getIotaDimension()])};
  auto Inner = Op.getOperand().getDefiningOp<BroadcastOp>();
  if (!Inner || getRank(Inner.getOperand()) == getRank(Op))
    return {};
  return {B(Inner.getOperand())
              .broadcast(getShape(Op),
                         pick(Places, Inner.getBroadcastDimensions()))};
}

/// Narrower elements take fewer registers to move.
static Tensors narrowBeforeMoving(TensorBuilder &B, ConvertOp Op) {
  Operation *Move = Op.getOperand().getDefiningOp();
  Tensor Result = B(Op.getResult());
  if (!isa_and_present<TransposeOp, ReshapeOp>(Move) || !Move->hasOneUse() ||
      Result.bits() != 16 || B(Op.getOperand()).bits() != 32)
    return {};
  // Dimensions of size 1 are dropped before any arithmetic.
  if (isa<ReshapeOp>(Move) &&
      dropUnits(getShape(Move->getOperand(0))) == dropUnits(Result.shape()))
    return {};
  Tensor Narrow = B(Move->getOperand(0)).convert(Result.element());
  if (auto Transpose = dyn_cast<TransposeOp>(Move))
    return {Narrow.transpose(Transpose.getPermutation())};
  return {Narrow.reshape(Result.shape())};
}

static Tensors mergeBroadcasts(TensorBuilder &B, BroadcastOp Op) {
  auto Inner = Op.getOperand().getDefiningOp<BroadcastOp>();
  if (!Inner)
    return {};
  return {B(Inner.getOperand())
              .broadcast(getShape(Op), pick(Op.getBroadcastDimensions(),
                                            Inner.getBroadcastDimensions()))};
}

static Tensors mergeReshapes(TensorBuilder &B, ReshapeOp Op) {
  auto Inner = Op.getOperand().getDefiningOp<ReshapeOp>();
  if (!Inner)
    return {};
  return {B(Inner.getOperand()).reshape(getShape(Op))};
}

/// A value that a loop passes on unchanged needs no buffer of the loop's own.
static Tensors hoistInvariants(TensorBuilder &B, WhileOp Op) {
  Block &Body = Op.getBody().front();
  Operation *Yield = Body.getTerminator();
  llvm::BitVector Invariant(Op.getNumOperands());
  SmallVector<Value> Inits;
  for (auto [Index, Init] : llvm::enumerate(Op.getInits())) {
    if (llvm::is_contained({Value(Body.getArgument(Index)), Init},
                           Yield->getOperand(Index)))
      Invariant.set(Index);
    else
      Inits.push_back(Init);
  }
  if (Invariant.none())
    return {};
  auto Loop =
      WhileOp::create(B.Builder, B.Loc, ValueRange(Inits).getTypes(), Inits);
  Yield->eraseOperands(Invariant);
  for (auto [From, To] : llvm::zip(Op->getRegions(), Loop->getRegions())) {
    To.takeBody(From);
    for (unsigned Index : Invariant.set_bits())
      To.getArgument(Index).replaceAllUsesWith(Op.getOperand(Index));
    To.front().eraseArguments(Invariant);
  }
  Tensors Results = B(Op.getInits());
  auto Next = Loop.result_begin();
  for (auto [Index, Result] : llvm::enumerate(Results))
    if (!Invariant[Index])
      Result = B(*Next++);
  return Results;
}

static Tensors turnIfIntoCase(TensorBuilder &B, IfOp Op) {
  Tensor Index = select(B(Op.getPred()), B.index(0), 1);
  auto Case = CaseOp::create(B.Builder, B.Loc, Op.getResultTypes(), Index, 2);
  for (auto [From, To] : llvm::zip(Op->getRegions(), Case->getRegions()))
    To.takeBody(From);
  return B(Case.getResults());
}

void addSimplificationRules(RuleSet &Rules) {
  Rules.addAll(removeKnownZero, fillWithPoison, removeEmpty, removeIdentity,
               moveSplat, convertSplat, foldIntegers, foldBitcast, foldSelect,
               foldAnd, makeSliceStatic, sliceConcatenation, mergeSlices,
               mergeTransposes, absorbTranspose, narrowBeforeMoving,
               mergeBroadcasts, mergeReshapes, hoistInvariants, turnIfIntoCase);
}

} // namespace tile::stablehlo
