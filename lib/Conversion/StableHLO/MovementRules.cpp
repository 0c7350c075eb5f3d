//===- MovementRules.cpp - Data movement that kernels lack ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

static Tensors expandIota(TensorBuilder &B, IotaOp Op) {
  Tensor Result = B(Op.getResult());
  if (Result.element().isSignlessInteger(32))
    return {};
  return {
      B.iota(Result.shape(), Op.getIotaDimension()).convert(Result.element())};
}

static Tensors sortBroadcast(TensorBuilder &B, BroadcastOp Op) {
  Dims Mapping = Op.getBroadcastDimensions();
  if (llvm::is_sorted(Mapping))
    return {};
  DimVector Order = llvm::to_vector(llvm::seq<int64_t>(Mapping.size())),
            Sorted(Mapping);
  llvm::sort(Order,
             [&](int64_t I, int64_t J) { return Mapping[I] < Mapping[J]; });
  llvm::sort(Sorted);
  return {B(Op.getOperand()).transpose(Order).broadcast(getShape(Op), Sorted)};
}

/// Where no block is whole tiles on both sides, goes through a flat array, one
/// row of the shaped side at a time.
static Tensors expandReshape(TensorBuilder &B, ReshapeOp Op) {
  Tensor X = B(Op.getOperand()), Result = B(Op.getResult());
  int64_t Count = Op.getType().getNumElements();
  if (Count > INT32_MAX || canTile(Op))
    return {};
  if (X.rank() > 1 && Result.rank() > 1)
    return {B.barrier(X.reshape(Count)).reshape(Result.shape())};
  Dims Shape = X.rank() > 1 ? X.shape() : Result.shape();
  int64_t Dim = llvm::find_if(Shape, [](int64_t Size) { return Size > 1; }) -
                Shape.begin();
  int64_t Length = Count / Shape[Dim];
  return B.forEach(
      Shape[Dim], Result.like(0), [&](Tensor Row, Tensors Partial) {
        if (X.rank() > 1)
          return Tensors{Partial[0].updateDimAt(
              0, Row * Length, X.sliceDimAt(Dim, Row, 1).reshape(Length))};
        Tensor Part = X.sliceDimAt(0, Row * Length, Length);
        return Tensors{Partial[0].updateDimAt(
            Dim, Row, Part.reshape(withSize(Shape, Dim, 1)))};
      });
}

/// A kernel reverses one dimension, and lanes in time quadratic in their
/// number. Many lanes are reversed as rows of one register's width.
static Tensors expandReverse(TensorBuilder &B, ReverseOp Op) {
  Tensor X = B(Op.getOperand());
  Dims Flipped = Op.getDimensions();
  if (Flipped.size() > 1)
    return {X.flip(Flipped.front()).flip(Flipped.drop_front())};
  int64_t Dim = Flipped[0], Length = X.shape()[Dim];
  if (Dim + 1 < X.rank() || Length <= 2 * NumLanes)
    return {};
  int64_t Padded = llvm::alignTo(Length, NumLanes);
  X = X.padDim(Dim, B.splat({}, X.element(), 0), Padded - Length, 0);
  return {X.split(Dim, NumLanes)
              .flip({Dim, Dim + 1})
              .reshape(X.shape())
              .sliceDim(Dim, 0, Length)};
}

/// Negative padding removes elements.
static Tensors cropPad(TensorBuilder &B, PadOp Op) {
  DimVector Low(Op.getEdgePaddingLow()), High(Op.getEdgePaddingHigh()), Starts;
  bool Crops = false;
  for (auto [Before, After] : llvm::zip(Low, High)) {
    Crops |= Before < 0 || After < 0;
    Starts.push_back(std::max<int64_t>(-Before, 0));
    Before = std::max<int64_t>(Before, 0);
    After = std::max<int64_t>(After, 0);
  }
  if (!Crops)
    return {};
  return {B(Op.getOperand())
              .pad(B(Op.getPaddingValue()), Low, High, Op.getInteriorPadding())
              .slice(Starts, getShape(Op))};
}

/// Gaps that are too wide for a block become a dimension of their own.
static Tensors expandWideGaps(TensorBuilder &B, PadOp Op) {
  Dims Gaps = Op.getInteriorPadding();
  int64_t Dim = llvm::max_element(Gaps) - Gaps.begin();
  if (!Gaps[Dim] || canTile(Op))
    return {};
  Tensor X = B(Op.getOperand()), Fill = B(Op.getPaddingValue());
  int64_t Length = X.shape()[Dim] * (Gaps[Dim] + 1);
  X = X.split(Dim, 1)
          .padDim(Dim + 1, Fill, 0, Gaps[Dim])
          .reshape(withSize(X.shape(), Dim, Length))
          .sliceDim(Dim, 0, Length - Gaps[Dim]);
  return {X.pad(Fill, Op.getEdgePaddingLow(), Op.getEdgePaddingHigh(),
                withSize(Gaps, Dim, 0))};
}

/// Kernels take strides along the lanes of many rows at once, but one element
/// at a time in a flat array. These two rules fold a long one into rows.
static Tensor foldIntoRows(Tensor X, int64_t Width) {
  int64_t Length = X.shape()[0];
  int64_t Padded = llvm::alignTo(Length, Width);
  return X.padDim(0, X.builder().splat({}, X.element(), 0), 0, Padded - Length)
      .split(0, Width);
}

static Tensor flatten(Tensor X, int64_t Length) {
  return X.reshape(llvm::product_of(X.shape())).sliceDim(0, 0, Length);
}

static Tensors foldStridedSlice(TensorBuilder &B, SliceOp Op) {
  int64_t Stride = Op.getStrides()[0], Count = getShape(Op)[0];
  if (getRank(Op) > 1 || Stride == 1 || Stride > NumLanes || Count < NumLanes)
    return {};
  int64_t Length = (Count - 1) * Stride + 1;
  Tensor X = B(Op.getOperand()).sliceDim(0, Op.getStartIndices()[0], Length);
  X = foldIntoRows(X, NumLanes * Stride);
  return {flatten(X.sliceDim(1, 0, NumLanes, Stride), Count)};
}

static Tensors foldInteriorPad(TensorBuilder &B, PadOp Op) {
  Tensor X = B(Op.getOperand()), Fill = B(Op.getPaddingValue());
  int64_t Gap = Op.getInteriorPadding()[0], Count = X.shape()[0];
  if (X.rank() > 1 || !Gap || Gap >= NumLanes || Count < NumLanes)
    return {};
  X = foldIntoRows(X, NumLanes).padDim(1, Fill, 0, Gap, Gap);
  return {flatten(X, Count + (Count - 1) * Gap)
              .pad(Fill, Op.getEdgePaddingLow(), Op.getEdgePaddingHigh())};
}

/// The shape in which the last two of \p Shape are one, if that keeps the rows
/// of \p Other, which has as many elements.
static std::optional<DimVector> mergeLastTwo(Dims Shape, Dims Other) {
  if (Shape.size() < 2 || Other.empty() || Shape.back() == 1 ||
      Shape.back() > Tuning::MaxInterleaved)
    return std::nullopt;
  DimVector Merged(Shape.drop_back());
  Merged.back() *= Shape.back();
  return Other.back() % Merged.back() ? std::nullopt : std::optional(Merged);
}

/// Stacking along a new last dimension, only to merge it, interleaves lanes.
static Tensors interleave(TensorBuilder &B, ReshapeOp Op) {
  auto Stack = Op.getOperand().getDefiningOp<ConcatenateOp>();
  if (!Stack)
    return {};
  Dims Shape = getShape(Stack);
  int64_t Count = Stack.getNumOperands(), Dim = Stack.getDimension() - 1;
  std::optional<DimVector> Merged = mergeLastTwo(Shape, getShape(Op));
  if (!Merged || Dim + 2 != std::ssize(Shape) || Count != Shape.back())
    return {};
  auto GetPart = [&](unsigned Index) {
    auto Unit = Stack.getOperand(Index).getDefiningOp<ReshapeOp>();
    return Unit && getShape(Unit.getOperand()) == Shape.drop_back()
               ? B(Unit.getOperand())
               : Tensor();
  };
  if (Count == 2 && GetPart(0) && GetPart(1))
    if (Tensor Joined = joinInterleaved(GetPart(0), GetPart(1)))
      return {Joined.reshape(getShape(Op))};
  Tensor Result, Turn = B.iota(*Merged, Dim) % Count;
  for (auto [Index, Part] : llvm::enumerate(B(Stack.getInputs()))) {
    Tensor Spread = Part.reshape(Shape.drop_back())
                        .padDim(Dim, B.splat({}, Part.element(), 0), Index,
                                Count - 1 - Index, Count - 1);
    Result = Index ? select(eq(Turn, Index), Spread, Result) : Spread;
  }
  return {Result.reshape(getShape(Op))};
}

/// The inverse: one index of a short last dimension that a reshape split off.
static Tensors deinterleave(TensorBuilder &B, SliceOp Op) {
  auto Split = Op.getOperand().getDefiningOp<ReshapeOp>();
  if (!Split || getShape(Op).back() != 1)
    return {};
  Dims Shape = getShape(Split);
  std::optional<DimVector> Merged =
      mergeLastTwo(Shape, getShape(Split.getOperand()));
  if (!Merged)
    return {};
  DimVector Starts(Op.getStartIndices().drop_back());
  DimVector Strides(Op.getStrides().drop_back());
  Starts.back() = Starts.back() * Shape.back() + Op.getStartIndices().back();
  Strides.back() *= Shape.back();
  return {B(Split.getOperand())
              .reshape(*Merged)
              .slice(Starts, getShape(Op).drop_back(), Strides)
              .reshape(getShape(Op))};
}

static Tensors expandConcatenate(TensorBuilder &B, ConcatenateOp Op) {
  Tensors Inputs = B(Op.getInputs()), Groups;
  if (Inputs.size() <= Tuning::MaxConcatenated)
    return {};
  for (size_t First = 0; First < Inputs.size();
       First += Tuning::MaxConcatenated)
    Groups.push_back(B.concatenate(
        ArrayRef(Inputs).drop_front(First).take_front(Tuning::MaxConcatenated),
        Op.getDimension()));
  return {B.concatenate(Groups, Op.getDimension())};
}

/// An update of most of its operand, at a known place, fuses as a selection.
static Tensors expandLargeUpdate(TensorBuilder &B, DynamicUpdateSliceOp Op) {
  Tensor X = B(Op.getOperand()), Part = B(Op.getUpdate());
  if (2 * llvm::product_of(Part.shape()) < llvm::product_of(X.shape()))
    return {};
  std::optional<DimVector> Low =
      getKnownStarts(Op.getStartIndices(), X.shape(), Part.shape());
  if (!Low)
    return {};
  DimVector High;
  Tensor Inside = B.splat(X.shape(), B.getInteger(1), 1);
  for (auto [Dim, Start, Size] : llvm::enumerate(*Low, Part.shape())) {
    High.push_back(X.shape()[Dim] - Size - Start);
    if (Start)
      Inside = Inside & (B.iota(X.shape(), Dim) >= Start);
    if (High.back())
      Inside = Inside & (B.iota(X.shape(), Dim) < Start + Size);
  }
  return {select(Inside, Part.pad(B.splat({}, X.element(), 0), *Low, High), X)};
}

void addMovementRules(RuleSet &Rules) {
  Rules.addAll(expandIota, sortBroadcast, interleave, deinterleave,
               expandReshape, expandReverse, cropPad, foldStridedSlice,
               foldInteriorPad, expandWideGaps, joinHalves, expandConcatenate,
               expandLargeUpdate);
}

} // namespace tile::stablehlo
