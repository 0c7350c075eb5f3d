//===- MovementRules.cpp - Data movement at any size ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel needs whole those dimensions along which it moves data. Where they
// are too long for that, these rules move a chunk at a time in a loop.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Conversion/StableHLO/Program.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

/// Each input of a concatenation is a window of its kernel.
constexpr size_t MaxConcatenated = 16;

/// A length along \p Dim that fits in any VMEM, beside a tile of the others.
static int64_t getChunk(Tensor X, int64_t Dim) {
  if (Dim + 2 < X.rank())
    return 64;
  return Dim + 1 == X.rank() ? 8 * NumWords : 64 * NumSublanes;
}

/// Builds \p Result from chunks of \p Chunk out of \p Length indices. The last
/// chunk overlaps the one before it, so that all have one size.
static Tensor mapChunks(Tensor Result, int64_t Length, int64_t Chunk,
                        function_ref<Tensor(Tensor, Tensor)> Update) {
  return Result.builder().forEach(
      llvm::divideCeil(Length, Chunk), Result.like(0),
      [&](Tensor Index, Tensors Partial) {
        return Tensors{
            Update(Partial[0], minimum(Index * Chunk, Length - Chunk))};
      })[0];
}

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

/// Goes through a flat array, one row of the shaped side at a time.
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
/// number.
static Tensors expandReverse(TensorBuilder &B, ReverseOp Op) {
  Tensor X = B(Op.getOperand());
  Dims Flipped = Op.getDimensions();
  if (Flipped.size() > 1)
    return {X.flip(Flipped.front()).flip(Flipped.drop_front())};
  int64_t Dim = Flipped[0], Length = X.shape()[Dim];
  bool Lanes = Dim + 1 == X.rank();
  int64_t Chunk = Lanes ? NumWords : getChunk(X, Dim);
  if (Length <= Chunk || (!Lanes && canTile(Op)))
    return {};
  return {mapChunks(X, Length, Chunk, [&](Tensor Partial, Tensor Start) {
    return Partial.updateDimAt(Dim, Length - Chunk - Start,
                               X.sliceDimAt(Dim, Start, Chunk).flip(Dim));
  })};
}

static Tensors expandStridedSlice(TensorBuilder &B, SliceOp Op) {
  Dims Strides = Op.getStrides();
  if (areAllOnes(Strides) || canTile(Op))
    return {};
  Tensor X = B(Op.getOperand());
  int64_t Dim =
      llvm::find_if(Strides, [](int64_t S) { return S > 1; }) - Strides.begin();
  int64_t Stride = Strides[Dim], Length = getShape(Op)[Dim];
  int64_t Chunk = std::clamp<int64_t>(getChunk(X, Dim) / Stride, 1, Length);
  Tensor Shaped = B.splat(withSize(X.shape(), Dim, Length), X.element(), 0);
  Tensor Thinned =
      mapChunks(Shaped, Length, Chunk, [&](Tensor Partial, Tensor Start) {
        Tensor Box =
            X.sliceDimAt(Dim, Start * Stride + Op.getStartIndices()[Dim],
                         (Chunk - 1) * Stride + 1);
        return Partial.updateDimAt(
            Dim, Start, B.barrier(Box).sliceDim(Dim, 0, Chunk, Stride));
      });
  return {B.barrier(Thinned).slice(withSize(Op.getStartIndices(), Dim, 0),
                                   getShape(Op), withSize(Strides, Dim, 1))};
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

static Tensor dilate(Tensor X, Tensor Fill, int64_t Dim, int64_t Gap) {
  int64_t Length = X.shape()[Dim], Stride = Gap + 1;
  int64_t Chunk = std::clamp<int64_t>(getChunk(X, Dim) / Stride, 2, Length);
  Tensor Filled =
      Fill.broadcast(withSize(X.shape(), Dim, (Length - 1) * Stride + 1));
  if (Stride > getChunk(X, Dim))
    Chunk = 1;
  // Chunks overlap by one element, so that no gap lies between two of them.
  int64_t Step = std::max<int64_t>(Chunk - 1, 1);
  return X.builder().forEach(
      llvm::divideCeil(Length - Chunk, Step) + 1, Filled,
      [&](Tensor Index, Tensors Partial) {
        Tensor Start = minimum(Index * Step, Length - Chunk);
        Tensor Part =
            X.sliceDimAt(Dim, Start, Chunk).padDim(Dim, Fill, 0, 0, Gap);
        return Tensors{Partial[0].updateDimAt(Dim, Start * Stride, Part)};
      })[0];
}

static Tensors expandPad(TensorBuilder &B, PadOp Op) {
  if (canTile(Op))
    return {};
  Tensor X = B(Op.getOperand()), Fill = B(Op.getPaddingValue());
  for (auto [Dim, Gap] : llvm::enumerate(Op.getInteriorPadding()))
    if (Gap && X.shape()[Dim] > 1)
      X = dilate(X, Fill, Dim, Gap);
  auto Starts = llvm::map_to_vector(Op.getEdgePaddingLow(),
                                    [&](int64_t Low) { return B.index(Low); });
  return {Fill.broadcast(getShape(Op)).updateAt(Starts, X)};
}

static Tensors expandConcatenate(TensorBuilder &B, ConcatenateOp Op) {
  if (Op.getNumOperands() <= MaxConcatenated && canTile(Op))
    return {};
  Tensor Result = B(Op.getResult()).like(0);
  int64_t Dim = Op.getDimension(), Offset = 0;
  for (Tensor Input : B(Op.getInputs())) {
    Result = Result.updateDimAt(Dim, B.index(Offset), Input);
    Offset += Input.shape()[Dim];
  }
  return {Result};
}

void addMovementRules(RuleSet &Rules) {
  Rules.addAll(expandIota, sortBroadcast, expandReshape, expandReverse,
               expandStridedSlice, cropPad, expandPad, expandConcatenate);
}

} // namespace tile::stablehlo
