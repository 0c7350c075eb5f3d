//===- IndexingRules.cpp - Gather and scatter -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Where it pays, these become lookups of whole rows, a chunk of rows at a time,
// which kernels do. Otherwise a loop moves one slice in each trip.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "Slices.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Support/Limits.h"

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

/// The same slices as whole rows of the transposed operand. A slice that takes
/// part of a dimension becomes a row for each index of that part.
struct Rows {
  explicit Rows(const Slices &Whole);

  /// Whether the slices already have the form that kernels take.
  bool isLookup(Tensor Table) const;
  bool isWorthwhile(Tensor X, int NumTransposes) const;
  /// The NumIndexed x Count coordinates of the rows.
  Tensor getCoordinates(ArrayRef<Tensor> Starts) const;
  /// Runs \p Body with the coordinates of each chunk and its first row. The
  /// last chunk overlaps the one before it; \p Once puts those rows outside.
  Tensor forEachChunk(Tensor Coordinates, int64_t Limit, Tensor Init, bool Once,
                      function_ref<Tensor(Tensor, Tensor, Tensor)> Body) const;

  const Slices &Whole;
  /// The operand's dimensions, with the NumIndexed that need an index first.
  DimVector Order;
  int64_t NumIndexed;
  /// The dimensions of all the slices, in the order that the rows have them.
  DimVector SlicesOrder;
  /// The shape of the list of rows, before it is flattened.
  DimVector Listed;
  /// The number of rows, then the shape of one.
  DimVector Shape;
};

} // namespace

Rows::Rows(const Slices &Whole)
    : Whole(Whole), SlicesOrder(Whole.BatchDims), Listed(Whole.Batch) {
  DimVector Sizes = Whole.getSizes();
  // Leading dimensions of size 1 count as indexed, so that they need not move.
  for (auto [Dim, Size] : llvm::enumerate(Sizes))
    if (Size != Whole.Operand[Dim] || (Size == 1 && Dim == Order.size()))
      Order.push_back(Dim);
  NumIndexed = Order.size();
  Order.append(getOtherDims(Sizes.size(), Order));
  for (auto [Position, Dim] : llvm::enumerate(Order)) {
    (int64_t(Position) < NumIndexed ? Listed : Shape).push_back(Sizes[Dim]);
    if (auto *Found = llvm::find(Whole.Kept, Dim); Found != Whole.Kept.end())
      SlicesOrder.push_back(Whole.WindowDims[Found - Whole.Kept.begin()]);
  }
  Shape.insert(Shape.begin(), llvm::product_of(Listed));
}

bool Rows::isLookup(Tensor Table) const {
  int64_t Indexed = Whole.IndexMap.size();
  DimVector Leading = getRange(0, Indexed);
  return Indexed && Whole.Indices.rank() == 2 && Whole.IndexVectorDim == 0 &&
         Whole.Indices.element().isSignlessInteger(32) &&
         Whole.IndexMap == Dims(Leading) && Whole.Collapsed == Dims(Leading) &&
         Whole.BatchDims == DimVector{0} &&
         Whole.All.drop_front() == Whole.Operand.drop_front(Indexed) &&
         Whole.All[0] <= getLookupRows(Table.type(), Indexed);
}

bool Rows::isWorthwhile(Tensor X, int NumTransposes) const {
  double Count = llvm::product_of(Whole.Batch);
  double Cycles = Tuning::RowCycles * Shape[0];
  if (!llvm::is_sorted(Order))
    Cycles += Tuning::TransposeCycles * NumTransposes *
              llvm::product_of(Whole.Operand);
  return NumIndexed && Count > 1 && Cycles < Tuning::SliceCycles * Count &&
         Shape[0] <= limits::TensorDimension &&
         getLookupRows(X.type().clone(pick(X.shape(), Order)), NumIndexed);
}

Tensor Rows::getCoordinates(ArrayRef<Tensor> Starts) const {
  TensorBuilder &B = Whole.Indices.builder();
  DimVector Plain = dropUnits(Listed), Batch = dropUnits(Whole.Batch);
  int64_t Next = Batch.size();
  Tensors Lists;
  for (int64_t Dim : Dims(Order).take_front(NumIndexed)) {
    Tensor List = Starts[Dim] ? Starts[Dim].reshape(Batch).broadcast(
                                    Plain, getRange(0, Batch.size()))
                              : B.splat(Plain, B.getInteger(32), 0);
    if (Whole.getSizes()[Dim] > 1)
      List = List + B.iota(Plain, Next++);
    Lists.push_back(List.reshape({1, Shape[0]}));
  }
  return B.concatenate(Lists, 0);
}

Tensor
Rows::forEachChunk(Tensor Coordinates, int64_t Limit, Tensor Init, bool Once,
                   function_ref<Tensor(Tensor, Tensor, Tensor)> Body) const {
  TensorBuilder &B = Init.builder();
  int64_t Count = Shape[0], Chunk = std::min(Count, Limit);
  auto RunChunk = [&](Tensor Trip, Tensors State) -> Tensors {
    Tensor Start = minimum(Trip * Chunk, Count - Chunk);
    Tensor Part = Coordinates.sliceDimAt(1, Start, Chunk);
    if (Once && Count % Chunk)
      Part = select(B.iota(Part.shape(), 1) < Trip * Chunk - Start, -1, Part);
    return {Body(State[0], Part, Start)};
  };
  return B.forEach(llvm::divideCeil(Count, Chunk), Init, RunChunk)[0];
}

/// Rows that a kernel fetches as its blocks. A narrow one comes with the others
/// that share its words.
static Tensor listRows(Tensor Table, Tensor Coordinates) {
  TensorBuilder &B = Table.builder();
  int64_t Indexed = Coordinates.shape()[0], Count = Coordinates.shape()[1];
  DimVector Shape = chain(Count, Table.shape().drop_front(Indexed));
  bool InWords = Shape.size() == 2 && Table.bits() < 32;
  Type Element = InWords ? B.getInteger(32, /*Signed=*/false) : Table.element();
  Tensor Found = B(CustomCallOp::create(
                       B.Builder, B.Loc, RankedTensorType::get(Shape, Element),
                       ValueRange{Table, Coordinates}, RowsCall,
                       /*has_side_effect=*/false, Attribute(), ArrayAttr())
                       .getResult(0));
  if (!InWords)
    return Found;
  Tensor Row = Coordinates.sliceDim(0, Indexed - 1, 1).reshape(Count);
  Row = minimum(maximum(Row, 0), Table.shape()[Indexed - 1] - 1);
  for (unsigned Shift = 16; Shift >= Table.bits(); Shift /= 2) {
    int64_t RowBit = Shift / Table.bits();
    Found = select(eq((Row & RowBit).broadcast(Shape, int64_t(0)), 0), Found,
                   Found >> Shift);
  }
  return Found.convert(B.getInteger(Table.bits(), /*Signed=*/false))
      .bitcast(Table.element());
}

static Tensor gatherRows(Tensor X, const Rows &Plan) {
  TensorBuilder &B = X.builder();
  const Slices &Whole = Plan.Whole;
  Tensors Starts = Whole.getStarts();
  // A lookup clamps each row, but not a slice of several.
  for (auto [Start, Extent, Size] :
       llvm::zip(Starts, Whole.Operand, Whole.getSizes()))
    if (Start && Size > 1)
      Start = minimum(maximum(Start, 0), Extent - Size);
  Tensor Table = X.transpose(Plan.Order);
  DimVector Leading = getRange(0, Plan.NumIndexed), Sizes(Table.shape());
  std::fill_n(Sizes.begin(), Plan.NumIndexed, 1);
  auto Numbers = B.Builder.getAttr<GatherDimsAttr>(
      getRange(1, Plan.Shape.size()), Leading, Dims(), Dims(), Leading, 0);
  bool Lists = Plan.Shape[0] >= Tuning::MinListedRows &&
               llvm::is_contained({8U, 16U, 32U}, X.bits()) &&
               canListRows(Table.type(), Plan.NumIndexed);
  int64_t Limit = Lists ? getMaxListed(X.type().getContext()) / 4
                        : getLookupRows(Table.type(), Plan.NumIndexed);
  auto Gather = [&](Tensor Partial, Tensor Chunk, Tensor Start) {
    if (Lists)
      return Partial.updateDimAt(0, Start, listRows(Table, Chunk));
    auto Type = RankedTensorType::get(withSize(Plan.Shape, 0, Chunk.shape()[1]),
                                      X.element());
    Value Found = GatherOp::create(B.Builder, B.Loc, Type, Table, Chunk,
                                   Numbers, Sizes, BoolAttr());
    return Partial.updateDimAt(0, Start, B(Found));
  };
  return Plan
      .forEachChunk(Plan.getCoordinates(Starts), Limit,
                    B.splat(Plan.Shape, X.element(), 0), /*Once=*/false, Gather)
      .reshape(applyPermutation(Whole.All, Plan.SlicesOrder))
      .transpose(invertPermutationVector(Plan.SlicesOrder));
}

static Tensors expandGather(TensorBuilder &B, GatherOp Op) {
  GatherDimsAttr N = Op.getDimensionNumbers();
  Tensor X = B(Op.getOperand()), Result = B(Op.getResult());
  Slices Whole{B(Op.getStartIndices()),
               X.shape(),
               Result.shape(),
               N.getOffsetDims(),
               N.getCollapsedSliceDims(),
               N.getOperandBatchingDims(),
               N.getStartIndicesBatchingDims(),
               N.getStartIndexMap(),
               N.getIndexVectorDim()};
  Rows Plan(Whole);
  if (Plan.isLookup(X))
    return {};
  if (Tensor Picked = gatherElements(X, Whole))
    return {Picked};
  if (Plan.isWorthwhile(X, /*NumTransposes=*/1))
    return {gatherRows(X, Plan)};
  return Whole.forEach(Result.like(0), [&](SlicePosition At, Tensors Partial) {
    Tensor Slice = X.sliceAt(At.InOperand, Whole.getSizes());
    return Tensors{
        Partial[0].updateAt(At.InSlices, Slice.reshape(Whole.getShapeInAll()))};
  });
}

/// Whether \p Op replaces words or less, or combines them in a usual way.
static bool suitsLookup(TensorBuilder &B, ScatterOp Op) {
  Tensor X = B(Op.getInputs()[0]);
  Block &Body = Op.getBody().front();
  bool Replaces = llvm::hasSingleElement(Body) &&
                  Body.back().getOperand(0) == Body.getArgument(1);
  return Op.getNumResults() == 1 && X.bits() <= 32 &&
         X.element() == B(Op.getResult(0)).element() &&
         X.element() == B(Op.getUpdates()[0]).element() &&
         (Replaces || !getUsualCombiner(Op.getBody(), X.element()).empty());
}

static Tensor scatterRows(ScatterOp Op, Tensor X, const Rows &Plan) {
  TensorBuilder &B = X.builder();
  const Slices &Whole = Plan.Whole;
  Tensors Starts = Whole.getStarts();
  Tensor Inside = Whole.areInside(Starts, Whole.Batch);
  Tensor &First = Starts[Plan.Order.front()];
  First = select(Inside, First ? First : B.index(0), INT32_MIN);
  Tensor Updates =
      B(Op.getUpdates()[0]).transpose(Plan.SlicesOrder).reshape(Plan.Shape);
  DimVector Leading = getRange(0, Plan.NumIndexed);
  auto Numbers = B.Builder.getAttr<ScatterDimsAttr>(
      getRange(1, Plan.Shape.size()), Leading, Dims(), Dims(), Leading, 0);
  auto Scatter = [&](Tensor Table, Tensor Chunk, Tensor Start) {
    Value Given = Updates.sliceDimAt(0, Start, Chunk.shape()[1]);
    auto Copy = cast<ScatterOp>(B.Builder.clone(*Op));
    Copy->setOperands({Table, Chunk, Given});
    Copy.setScatterDimensionNumbersAttr(Numbers);
    Copy.getResult(0).setType(Table.type());
    return B(Copy.getResult(0));
  };
  Tensor Table = X.transpose(Plan.Order);
  return Plan
      .forEachChunk(Plan.getCoordinates(Starts),
                    getLookupRows(Table.type(), Plan.NumIndexed), Table,
                    /*Once=*/true, Scatter)
      .transpose(invertPermutationVector(Plan.Order));
}

/// As in XLA, a window that is partly outside the input is dropped whole.
static Tensors expandScatter(TensorBuilder &B, ScatterOp Op) {
  ScatterDimsAttr N = Op.getScatterDimensionNumbers();
  Tensors Inputs = B(Op.getInputs()), Updates = B(Op.getUpdates());
  Slices Whole{B(Op.getScatterIndices()),
               Inputs[0].shape(),
               Updates[0].shape(),
               N.getUpdateWindowDims(),
               N.getInsertedWindowDims(),
               N.getInputBatchingDims(),
               N.getScatterIndicesBatchingDims(),
               N.getScatterDimsToOperandDims(),
               N.getIndexVectorDim()};
  if (suitsLookup(B, Op)) {
    Rows Plan(Whole);
    if (Plan.isLookup(Inputs[0]))
      return {};
    if (Tensor Updated = scatterByComparing(Op, Inputs[0], Whole))
      return {Updated};
    if (Plan.isWorthwhile(Inputs[0], /*NumTransposes=*/2))
      return {scatterRows(Op, Inputs[0], Plan)};
  }

  for (auto [Input, Result] : llvm::zip(Inputs, B(Op.getResults())))
    Input = Input.convert(Result.element());
  DimVector Sizes = Whole.getSizes();
  return Whole.forEach(Inputs, [&](SlicePosition At, Tensors Partial) {
    Tensor Inside = Whole.areInside(At.InOperand, {});
    Tensors Old, Given;
    for (auto [Target, Update] : llvm::zip(Partial, Updates)) {
      Old.push_back(Target.sliceAt(At.InOperand, Sizes));
      Given.push_back(
          Update.sliceAt(At.InSlices, Whole.getShapeInAll()).reshape(Sizes));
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
