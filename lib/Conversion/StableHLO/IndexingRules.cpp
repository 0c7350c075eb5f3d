//===- IndexingRules.cpp - Gather and scatter -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Both become a loop with one trip for each index vector, which moves one
// slice.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

using namespace mlir;

namespace tile::stablehlo {

Tensor convertIndices(Tensor Indices) {
  if (Indices.bits() == 64 && Indices.isSigned())
    Indices = maximum(Indices, INT32_MIN);
  if (Indices.bits() == 64 || Indices.element().isUnsignedInteger(32))
    Indices = minimum(Indices, INT32_MAX);
  return Indices.convert(Indices.builder().getInteger(32));
}

template <typename OpT> static Tensors narrowIndices(TensorBuilder &B, OpT Op) {
  Tensors Starts = B(Op.getStartIndices());
  if (Starts.empty() || Starts[0].element().isSignlessInteger(32))
    return {};
  for (Tensor &Start : Starts)
    Start = convertIndices(Start);
  if constexpr (std::is_same_v<OpT, DynamicSliceOp>)
    return {B(Op.getOperand()).sliceAt(Starts, Op.getSliceSizes())};
  else
    return {B(Op.getOperand()).updateAt(Starts, B(Op.getUpdate()))};
}

namespace {

/// Where one slice lies in the operand, and in the array of all the slices.
struct SlicePosition {
  Tensors InOperand, InSlices;
};

struct SliceWalk {
  Tensor Indices;
  int64_t OperandRank;
  /// The shape of all the slices: a gather's result, or a scatter's updates.
  Dims Slices;
  Dims WindowDims, OperandBatching, IndexBatching, IndexMap;
  int64_t IndexVectorDim;

  /// The shape of one slice within that array.
  DimVector getSliceShape() const;
  Tensors forEach(ArrayRef<Tensor> Inits,
                  function_ref<Tensors(SlicePosition, Tensors)> Body) const;
};

} // namespace

DimVector SliceWalk::getSliceShape() const {
  DimVector Shape(Slices.size(), 1);
  for (int64_t Dim : WindowDims)
    Shape[Dim] = Slices[Dim];
  return Shape;
}

Tensors
SliceWalk::forEach(ArrayRef<Tensor> Inits,
                   function_ref<Tensors(SlicePosition, Tensors)> Body) const {
  TensorBuilder &B = Indices.builder();
  Tensor Vectors = convertIndices(Indices);
  DimVector BatchDims = getOtherDims(Slices.size(), WindowDims);
  auto Batch =
      llvm::map_to_vector(BatchDims, [&](int64_t Dim) { return Slices[Dim]; });
  return B.forEach(
      llvm::product_of(Batch), Inits, [&](Tensor Trip, Tensors State) {
        SlicePosition At{Tensors(OperandRank), Tensors(Slices.size())};
        Tensors InIndices = delinearize(Trip, Batch);
        for (auto [Dim, Coordinate] : llvm::zip(BatchDims, InIndices))
          At.InSlices[Dim] = Coordinate;
        bool HasVectorDim = IndexVectorDim < Indices.rank();
        if (HasVectorDim)
          InIndices.insert(InIndices.begin() + IndexVectorDim, Tensor());
        for (auto [Dim, IndexDim] : llvm::zip(OperandBatching, IndexBatching))
          At.InOperand[Dim] = InIndices[IndexDim];
        for (auto [Component, Dim] : llvm::enumerate(IndexMap)) {
          if (HasVectorDim)
            InIndices[IndexVectorDim] = B.index(Component);
          At.InOperand[Dim] = Vectors.elementAt(InIndices);
        }
        return Body(At, State);
      });
}

static Tensors expandGather(TensorBuilder &B, GatherOp Op) {
  GatherDimsAttr N = Op.getDimensionNumbers();
  Tensor X = B(Op.getOperand()), Result = B(Op.getResult());
  SliceWalk Walk{B(Op.getStartIndices()),
                 X.rank(),
                 Result.shape(),
                 N.getOffsetDims(),
                 N.getOperandBatchingDims(),
                 N.getStartIndicesBatchingDims(),
                 N.getStartIndexMap(),
                 N.getIndexVectorDim()};
  // A collapsed dimension has one element, even if its size is given as 0.
  DimVector Sizes(Op.getSliceSizes());
  llvm::replace(Sizes, 0, 1);
  return Walk.forEach(Result.like(0), [&](SlicePosition At, Tensors Partial) {
    Tensor Slice = X.sliceAt(At.InOperand, Sizes).reshape(Walk.getSliceShape());
    return Tensors{Partial[0].updateAt(At.InSlices, Slice)};
  });
}

/// As in XLA, a window that is partly outside the input is dropped whole.
static Tensors expandScatter(TensorBuilder &B, ScatterOp Op) {
  ScatterDimsAttr N = Op.getScatterDimensionNumbers();
  Tensors Inputs = B(Op.getInputs()), Updates = B(Op.getUpdates());
  for (auto [Input, Result] : llvm::zip(Inputs, B(Op.getResults())))
    Input = Input.convert(Result.element());
  Dims Shape = Inputs[0].shape();
  SliceWalk Walk{B(Op.getScatterIndices()),
                 Inputs[0].rank(),
                 Updates[0].shape(),
                 N.getUpdateWindowDims(),
                 N.getInputBatchingDims(),
                 N.getScatterIndicesBatchingDims(),
                 N.getScatterDimsToOperandDims(),
                 N.getIndexVectorDim()};
  DimVector Sizes(Shape.size(), 1);
  for (auto [Dim, UpdateDim] :
       llvm::zip(getOtherDims(Shape.size(), N.getInsertedWindowDims(),
                              Walk.OperandBatching),
                 Walk.WindowDims))
    Sizes[Dim] = Walk.Slices[UpdateDim];

  return Walk.forEach(Inputs, [&](SlicePosition At, Tensors Partial) {
    Tensor Inside = B.splat({}, B.getInteger(1), 1);
    for (int64_t Dim : Walk.IndexMap)
      Inside =
          Inside & (At.InOperand[Dim].asUnsigned() <= Shape[Dim] - Sizes[Dim]);
    Tensors Old, Given;
    for (auto [Target, Update] : llvm::zip(Partial, Updates)) {
      Old.push_back(Target.sliceAt(At.InOperand, Sizes));
      Given.push_back(
          Update.sliceAt(At.InSlices, Walk.getSliceShape()).reshape(Sizes));
    }
    Tensors New = B.combine(Op.getBody(), Old, Given);
    for (auto [Target, Before, After] : llvm::zip(Partial, Old, New))
      Target = Target.updateAt(At.InOperand, select(Inside, After, Before));
    return Partial;
  });
}

void addIndexingRules(RuleSet &Rules) {
  Rules.addAll(narrowIndices<DynamicSliceOp>,
               narrowIndices<DynamicUpdateSliceOp>, expandGather,
               expandScatter);
}

} // namespace tile::stablehlo
