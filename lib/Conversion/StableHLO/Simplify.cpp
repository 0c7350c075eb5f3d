//===- Simplify.cpp - Removes what does nothing ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "Support.h"
#include "mlir/IR/TypeUtilities.h"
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
  if (isa<DotGeneralOp, DotOp, ConvolutionOp, GatherOp>(Op) &&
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

/// On one device these are 0, and so may be an array that nothing has written.
static Tensors removeKnownZero(TensorBuilder &B, Operation *Op) {
  auto Call = dyn_cast<CustomCallOp>(Op);
  if (isa<PartitionIdOp, ReplicaIdOp>(Op) ||
      (Call && Call.getCallTargetName() == AllocateCall))
    return getZeros(B, Op);
  return {};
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
      Float && To.element().isF32())
    return {To.like(Float.getValueAsDouble())};
  auto Integer = dyn_cast_if_present<IntegerAttr>(Element);
  if (!Integer || To.isFloat() || To.bits() == 1)
    return {};
  return {To.like(From.isSigned() ? Integer.getValue().sextOrTrunc(To.bits())
                                  : Integer.getValue().zextOrTrunc(To.bits()))};
}

/// Folds the index arithmetic of unrolled loops, and constant shift amounts.
static Tensors foldIntegers(TensorBuilder &B, Operation *Op) {
  if (!Op->hasTrait<Elementwise>() || Op->getNumOperands() != 2)
    return {};
  auto Lhs = dyn_cast_if_present<IntegerAttr>(getSplat(Op->getOperand(0)));
  auto Rhs = dyn_cast_if_present<IntegerAttr>(getSplat(Op->getOperand(1)));
  if (!Lhs || !Rhs || Lhs.getType().isInteger(1))
    return {};
  APInt X = Lhs.getValue(), Y = Rhs.getValue();
  // Signed and unsigned operations agree on these.
  bool Natural = X.isNonNegative() && Y.isNonNegative();
  std::optional<APInt> Result;
  if (isa<AddOp, SubOp>(Op))
    Result = isa<AddOp>(Op) ? X + Y : X - Y;
  else if (isa<MulOp>(Op))
    Result = X * Y;
  else if (isa<DivOp, RemOp>(Op) && Natural && !Y.isZero())
    Result = isa<DivOp>(Op) ? X.udiv(Y) : X.urem(Y);
  return Result ? Tensors{B(Op->getResult(0)).like(*Result)} : Tensors();
}

static Tensors makeSliceStatic(TensorBuilder &B, DynamicSliceOp Op) {
  DimVector Starts;
  for (auto [Index, Whole, Size] :
       llvm::zip(Op.getStartIndices(), getShape(Op.getOperand()),
                 Op.getSliceSizes())) {
    auto Start = dyn_cast_if_present<IntegerAttr>(getSplat(Index));
    if (Whole != Size && !(Start && Start.getType().isSignlessInteger(32)))
      return {};
    Starts.push_back(
        Whole == Size ? 0
                      : std::clamp<int64_t>(Start.getInt(), 0, Whole - Size));
  }
  return {B(Op.getOperand()).slice(Starts, Op.getSliceSizes())};
}

static Tensors mergeSlices(TensorBuilder &B, SliceOp Op) {
  auto Inner = Op.getOperand().getDefiningOp<SliceOp>();
  if (!Inner)
    return {};
  DimVector Starts(Inner.getStartIndices()), Strides(Inner.getStrides());
  for (auto [Start, Stride, OuterStart, OuterStride] :
       llvm::zip(Starts, Strides, Op.getStartIndices(), Op.getStrides())) {
    Start += OuterStart * Stride;
    Stride *= OuterStride;
  }
  return {B(Inner.getOperand()).slice(Starts, getShape(Op), Strides)};
}

static DimVector compose(Dims Outer, Dims Inner) {
  return llvm::map_to_vector(Inner, [&](int64_t Dim) { return Outer[Dim]; });
}

static Tensors mergeTransposes(TensorBuilder &B, TransposeOp Op) {
  auto Inner = Op.getOperand().getDefiningOp<TransposeOp>();
  if (!Inner)
    return {};
  return {B(Inner.getOperand())
              .transpose(compose(Inner.getPermutation(), Op.getPermutation()))};
}

static Tensors mergeBroadcasts(TensorBuilder &B, BroadcastOp Op) {
  auto Inner = Op.getOperand().getDefiningOp<BroadcastOp>();
  if (!Inner)
    return {};
  return {
      B(Inner.getOperand())
          .broadcast(getShape(Op), compose(Op.getBroadcastDimensions(),
                                           Inner.getBroadcastDimensions()))};
}

static Tensors mergeReshapes(TensorBuilder &B, ReshapeOp Op) {
  Operation *Inner = Op.getOperand().getDefiningOp();
  auto Broadcast = dyn_cast_if_present<BroadcastOp>(Inner);
  bool AddsOnlyUnits = Broadcast &&
                       llvm::is_sorted(Broadcast.getBroadcastDimensions()) &&
                       Broadcast.getOperand().getType().getNumElements() ==
                           Broadcast.getType().getNumElements();
  if (!AddsOnlyUnits && !isa_and_present<ReshapeOp>(Inner))
    return {};
  return {B(Inner->getOperand(0)).reshape(getShape(Op))};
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
  Rules.addAll(removeKnownZero, removeEmpty, removeIdentity, moveSplat,
               convertSplat, foldIntegers, makeSliceStatic, mergeSlices,
               mergeTransposes, mergeBroadcasts, mergeReshapes, hoistInvariants,
               turnIfIntoCase);
}

} // namespace tile::stablehlo
