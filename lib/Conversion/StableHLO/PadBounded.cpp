//===- PadBounded.cpp - Bounded shapes as static ones ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A bounded tensor becomes one of its greatest shape, and a scalar for each
// dynamic size. The padding holds anything, and is masked where it could reach
// a result.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"
#include "Rules.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/Bounds.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"
#include "llvm/ADT/TypeSwitch.h"
#include <numeric>

namespace tile {
#define GEN_PASS_DEF_PADBOUNDEDSHAPESPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::stablehlo;

static bool isDynamic(Type Tensor) {
  return !cast<ShapedType>(Tensor).hasStaticShape();
}

static DimVector getLimits(Type Tensor) {
  return llvm::map_to_vector(getExtents(Tensor),
                             [](Extent E) { return E.getLimit(); });
}

namespace {

/// A padded tensor. A size is null where it is the padded one.
struct Sized {
  Tensor Data;
  Tensors Sizes = Tensors(Data.rank());

  Tensor getSize(int64_t Dim) const {
    return Sizes[Dim] ? Sizes[Dim] : Data.builder().index(Data.shape()[Dim]);
  }
  /// Changes the padded size, which must leave room for the real one.
  void resize(int64_t Dim, int64_t Limit);
  /// Puts \p Fill in the padding along \p Dim.
  void mask(int64_t Dim, Tensor Fill) {
    if (Sizes[Dim])
      Data = select(Data.builder().iota(Data.shape(), Dim) < Sizes[Dim], Data,
                    Fill.convert(Data.element()));
  }
};

/// Rewrites one operation. A dynamic dimension that no rule claims is refused.
class OpPadder {
public:
  OpPadder(TensorBuilder &B, Operation *Op, SmallVector<Sized> Operands)
      : B(B), Op(Op), X(std::move(Operands)) {}

  /// The padded results, or nothing if the operation is not supported.
  SmallVector<Sized> run();

private:
  /// Makes two dimensions equal, with a check where the types leave it open.
  void tie(Sized &A, int64_t DimA, Sized &C, int64_t DimC);
  /// Ties \p Dim across the operands that have it, and gives it to the results.
  void keep(int64_t Dim, int64_t ResultDim);
  void keepAllBut(Dims Changed);
  void give(int64_t ResultDim, Sized &From, int64_t Dim);
  /// Gives the results the places of \p W along \p Dim of the first operand.
  void slide(int64_t ResultDim, int64_t Dim, const WindowDim &W);
  /// Copies the operation with the operands as they now are.
  SmallVector<Sized> rebuild();

  SmallVector<Sized> padBroadcast(Dims Mapping);
  SmallVector<Sized> padReshape();
  SmallVector<Sized> padConcatenate(int64_t Dim);
  SmallVector<Sized> padPad(PadOp Pad);
  SmallVector<Sized> padReverse(Dims Flipped);
  SmallVector<Sized> padSlice(Dims Needed);
  SmallVector<Sized> padReduce(ReduceOp Reduce);
  SmallVector<Sized> padDot(DotDimsAttr Numbers);
  SmallVector<Sized> padGather(GatherOp Gather);
  SmallVector<Sized> padScatter(ScatterOp Scatter);
  SmallVector<Sized> padReduceWindow(ReduceWindowOp Reduce);
  SmallVector<Sized> padConvolution(ConvolutionOp Conv);
  SmallVector<Sized> padSort(SortOp Sort);
  SmallVector<Sized> padTopK(int64_t Count);

  TensorBuilder &B;
  Operation *Op;
  SmallVector<Sized> X;
  /// The padded shape and the sizes of the results. An unknown size is dynamic.
  DimVector Shape{getShape(Op->getResult(0))};
  Tensors Sizes = Tensors(Shape.size());
};

class Padder : public Expander {
public:
  using Expander::Expander;

private:
  SmallVector<Type> getPartTypes(Type Whole) override;
  SmallVector<Port> getPorts(Port Whole) override;
  Parts readPorts(Type Whole, ValueRange Ports) override;
  Parts writePorts(Type Whole, ValueRange Values) override;
  Parts getPartsAs(Value Whole, Type As) override;
  LogicalResult expand(Operation *Op) override;

  Sized join(TensorBuilder &B, Type Whole, ValueRange Values);
  Parts split(Sized X, Type As);
};

struct PadBoundedShapes
    : tile::impl::PadBoundedShapesPassBase<PadBoundedShapes> {
  void runOnOperation() override {
    if (failed(transformEntry(getOperation(), [&](func::FuncOp Entry) {
          return Padder(&getContext()).run(Entry);
        })))
      signalPassFailure();
  }
};

} // namespace

void Sized::resize(int64_t Dim, int64_t Limit) {
  if (int64_t More = Limit - Data.shape()[Dim]; More > 0)
    Data =
        Data.padDim(Dim, Data.builder().splat({}, Data.element(), 0), 0, More);
  else if (More < 0)
    Data = Data.sliceDim(Dim, 0, Limit);
}

void OpPadder::tie(Sized &A, int64_t DimA, Sized &C, int64_t DimC) {
  if (Value(A.Sizes[DimA]) != C.Sizes[DimC])
    B.check(eq(A.getSize(DimA), C.getSize(DimC)),
            "the run-time sizes of the operands of '" +
                Op->getName().getStringRef() + "' do not match");
  int64_t Limit = std::min(A.Data.shape()[DimA], C.Data.shape()[DimC]);
  A.resize(DimA, Limit);
  C.resize(DimC, Limit);
  A.Sizes[DimA] = C.Sizes[DimC] = C.Sizes[DimC] ? A.Sizes[DimA] : Tensor();
}

void OpPadder::give(int64_t ResultDim, Sized &From, int64_t Dim) {
  Shape[ResultDim] = From.Data.shape()[Dim];
  Sizes[ResultDim] = From.Sizes[Dim];
}

void OpPadder::keep(int64_t Dim, int64_t ResultDim) {
  Sized &First =
      *llvm::find_if(X, [](const Sized &S) { return S.Data.rank(); });
  // The second round hands on what the first has learned.
  for (int Round = 0; Round < 2; ++Round)
    for (Sized &Other : X)
      if (Other.Data.rank())
        tie(First, Dim, Other, Dim);
  if (ResultDim >= 0)
    give(ResultDim, First, Dim);
}

void OpPadder::keepAllBut(Dims Changed) {
  for (int64_t Dim : getOtherDims(Shape.size(), Changed))
    keep(Dim, Dim);
}

void OpPadder::slide(int64_t ResultDim, int64_t Dim, const WindowDim &W) {
  Shape[ResultDim] = W.countPlaces(X[0].Data.shape()[Dim]);
  if (Tensor Size = X[0].Sizes[Dim]) {
    Tensor Room = maximum((Size - 1) * W.BaseDilation + 1, 0) +
                  (W.Low + W.High - (W.Size - 1) * W.Dilation - 1);
    Sizes[ResultDim] = select(Room < 0, 0, Room / W.Stride + 1);
  }
}

SmallVector<Sized> OpPadder::rebuild() {
  if (ShapedType::isDynamicShape(Shape))
    return {};
  Operation *Copy = B.Builder.clone(*Op);
  Copy->setOperands(
      llvm::map_to_vector(X, [](Sized &S) -> Value { return S.Data; }));
  return llvm::map_to_vector(Copy->getResults(), [&](Value Result) {
    Result.setType(RankedTensorType::get(Shape, B(Result).element()));
    return Sized{B(Result), Sizes};
  });
}

SmallVector<Sized> OpPadder::padBroadcast(Dims Mapping) {
  if (X.size() > 1) {
    Shape = getLimits(Op->getResultTypes()[0]);
    for (auto [Dim, Size] : llvm::enumerate(Sizes)) {
      Size = convertIndices(X[1].Data).elementAt(B.index(Dim));
      B.check(Size.asUnsigned() <= Shape[Dim], "a broadcast exceeds its bound");
    }
  }
  for (auto [Dim, ResultDim] : llvm::enumerate(Mapping)) {
    if (!X[0].Sizes[Dim] && X[0].Data.shape()[Dim] == 1)
      continue;
    if (Sizes[ResultDim])
      B.check(eq(X[0].getSize(Dim), Sizes[ResultDim]),
              "a broadcast cannot change a dimension of dynamic size");
    give(ResultDim, X[0], Dim);
  }
  if (ShapedType::isDynamicShape(Shape))
    return {};
  return {{X[0].Data.broadcast(Shape, Mapping), Sizes}};
}

/// The static volumes before, between and after the dynamic dimensions.
static DimVector getVolumes(Dims Declared) {
  DimVector Volumes = {1};
  for (int64_t Size : Declared) {
    if (ShapedType::isDynamic(Size))
      Volumes.push_back(1);
    else
      Volumes.back() *= Size;
  }
  return Volumes;
}

/// The padding must stay at the end of each dynamic dimension. Only the last of
/// those may merge with static ones, or split them off.
SmallVector<Sized> OpPadder::padReshape() {
  Dims Declared = getShape(Op->getOperand(0));
  DimVector From = getVolumes(Declared), To = getVolumes(Shape);
  if (Dims(From).drop_back() != Dims(To).drop_back() || !To.back())
    return {};
  for (auto [Dim, Size] : llvm::enumerate(Declared)) {
    if (ShapedType::isStatic(Size))
      continue;
    int64_t ResultDim = llvm::find(Shape, Size) - Shape.begin();
    give(ResultDim, X[0], Dim);
    if (ShapedType::isDynamicShape(Shape) || From == To)
      continue;
    int64_t Common = std::gcd(From.back(), To.back());
    int64_t Merged = To.back() / Common, Split = From.back() / Common;
    B.check(eq(Sizes[ResultDim] % Merged, 0),
            "a reshape does not divide the run-time size of its operand");
    X[0].resize(Dim, llvm::alignTo(Shape[ResultDim], Merged));
    Shape[ResultDim] = X[0].Data.shape()[Dim] / Merged * Split;
    Sizes[ResultDim] = Sizes[ResultDim] / Merged * Split;
  }
  return rebuild();
}

/// Each input overwrites the padding of the one before it.
SmallVector<Sized> OpPadder::padConcatenate(int64_t Dim) {
  keepAllBut(Dim);
  Shape[Dim] = 0;
  for (const Sized &Input : X)
    Shape[Dim] += Input.Data.shape()[Dim];
  if (llvm::none_of(X,
                    [&](const Sized &Input) { return bool(Input.Sizes[Dim]); }))
    return rebuild();
  Tensor Result = B.splat(Shape, X[0].Data.element(), 0);
  Sizes[Dim] = B.index(0);
  for (const Sized &Input : X) {
    Result = Result.updateDimAt(Dim, Sizes[Dim], Input.Data);
    Sizes[Dim] = Sizes[Dim] + Input.getSize(Dim);
  }
  return {{Result, Sizes}};
}

SmallVector<Sized> OpPadder::padPad(PadOp Pad) {
  Dims Low = Pad.getEdgePaddingLow(), High = Pad.getEdgePaddingHigh();
  for (auto [Dim, Gap] : llvm::enumerate(Pad.getInteriorPadding())) {
    Tensor Size = X[0].Sizes[Dim];
    if (Size)
      Sizes[Dim] = Size + maximum(Size - 1, 0) * Gap + (Low[Dim] + High[Dim]);
    if (High[Dim] > 0)
      X[0].mask(Dim, X[1].Data);
  }
  return {
      {X[0].Data.pad(X[1].Data, Low, High, Pad.getInteriorPadding()), Sizes}};
}

/// Reversing brings the padding to the front.
SmallVector<Sized> OpPadder::padReverse(Dims Flipped) {
  Sized Result{X[0].Data.flip(Flipped), X[0].Sizes};
  for (int64_t Dim : Flipped) {
    if (!Result.Sizes[Dim])
      continue;
    int64_t Limit = Result.Data.shape()[Dim];
    Result.resize(Dim, 2 * Limit);
    Result.Data = Result.Data.sliceDimAt(Dim, Limit - Result.Sizes[Dim], Limit);
  }
  return {Result};
}

/// The operand must have \p Needed elements, from its start or from an index.
SmallVector<Sized> OpPadder::padSlice(Dims Needed) {
  size_t FirstIndex = X.size() - Needed.size();
  for (auto [Dim, Size] : llvm::enumerate(X[0].Sizes)) {
    if (!Size)
      continue;
    B.check(Size >= Needed[Dim],
            "a slice exceeds the run-time size of its operand");
    if (isa<SliceOp>(Op))
      continue;
    Tensor &Index = X[FirstIndex + Dim].Data;
    Index = minimum(convertIndices(Index), Size - Needed[Dim])
                .convert(Index.element());
  }
  if (isa<DynamicUpdateSliceOp>(Op))
    for (int64_t Dim : llvm::seq<int64_t>(Shape.size()))
      give(Dim, X[0], Dim);
  return rebuild();
}

SmallVector<Sized> OpPadder::padReduce(ReduceOp Reduce) {
  size_t Count = Reduce.getNumResults();
  for (auto [ResultDim, Dim] :
       llvm::enumerate(getOtherDims(X[0].Data.rank(), Reduce.getDimensions())))
    keep(Dim, ResultDim);
  Operation *Combiner = getSoleCombiner(Reduce.getBody());
  TypedAttr Identity = getIdentity(
      Combiner ? Combiner->getName().getStringRef() : "", X[0].Data.element());
  for (int64_t Dim : Reduce.getDimensions()) {
    keep(Dim, -1);
    for (size_t I = 0; I < Count; ++I)
      X[I].mask(Dim, Identity ? B.splat({}, Identity) : X[Count + I].Data);
  }
  return rebuild();
}

SmallVector<Sized> OpPadder::padDot(DotDimsAttr N) {
  Dims Batch[] = {N.getLhsBatchingDimensions(), N.getRhsBatchingDimensions()};
  Dims Inner[] = {N.getLhsContractingDimensions(),
                  N.getRhsContractingDimensions()};
  int64_t ResultDim = 0;
  for (auto [Left, Right] : llvm::zip(Batch[0], Batch[1])) {
    tie(X[0], Left, X[1], Right);
    give(ResultDim++, X[0], Left);
  }
  for (auto [Left, Right] : llvm::zip(Inner[0], Inner[1]))
    tie(X[0], Left, X[1], Right);
  for (int Side : {0, 1}) {
    for (int64_t Dim : Inner[Side])
      X[Side].mask(Dim, B.index(0));
    for (int64_t Dim :
         getOtherDims(X[Side].Data.rank(), Batch[Side], Inner[Side]))
      give(ResultDim++, X[Side], Dim);
  }
  return rebuild();
}

/// Whether each of \p Indices is the entry \p Component of its index vector.
static Tensor isComponent(Tensor Indices, int64_t VectorDim,
                          int64_t Component) {
  TensorBuilder &B = Indices.builder();
  return VectorDim < Indices.rank()
             ? eq(B.iota(Indices.shape(), VectorDim), Component)
             : B.splat(Indices.shape(), B.getInteger(1), 1);
}

/// Indices in the padding are clamped like any others.
SmallVector<Sized> OpPadder::padGather(GatherOp Gather) {
  GatherDimsAttr N = Gather.getDimensionNumbers();
  Dims Taken = Gather.getSliceSizes();
  for (auto [Dim, IndexDim] :
       llvm::zip(N.getOperandBatchingDims(), N.getStartIndicesBatchingDims()))
    tie(X[0], Dim, X[1], IndexDim);
  for (int64_t Dim : getOtherDims(Taken.size(), N.getOperandBatchingDims()))
    if (Tensor Size = X[0].Sizes[Dim])
      B.check(Size >= Taken[Dim],
              "a slice exceeds the run-time size of its operand");
  Tensor &Indices = X[1].Data = convertIndices(X[1].Data);
  for (auto [Component, Dim] : llvm::enumerate(N.getStartIndexMap()))
    if (Tensor Size = X[0].Sizes[Dim])
      Indices = select(isComponent(Indices, N.getIndexVectorDim(), Component),
                       minimum(Indices, Size - Taken[Dim]), Indices);
  for (auto [ResultDim, Dim] :
       llvm::zip(getOtherDims(Shape.size(), N.getOffsetDims()),
                 getOtherDims(Indices.rank(), N.getIndexVectorDim())))
    give(ResultDim, X[1], Dim);
  return rebuild();
}

/// Updates in the padding, and those that would reach it, are sent outside.
SmallVector<Sized> OpPadder::padScatter(ScatterOp Scatter) {
  ScatterDimsAttr N = Scatter.getScatterDimensionNumbers();
  Dims Map = N.getScatterDimsToOperandDims();
  if (X.size() > 3 || Map.empty() || !N.getInputBatchingDims().empty())
    return {};
  Sized &Indices = X[1], &Updates = X[2];
  DimVector Written(Shape.size(), 1);
  for (auto [Dim, UpdateDim] :
       llvm::zip(getOtherDims(Shape.size(), N.getInsertedWindowDims()),
                 N.getUpdateWindowDims())) {
    if (Updates.Sizes[UpdateDim])
      return {};
    Written[Dim] = Updates.Data.shape()[UpdateDim];
  }
  Indices.Data = convertIndices(Indices.Data);
  for (auto [Dim, UpdateDim] :
       llvm::zip(getOtherDims(Indices.Data.rank(), N.getIndexVectorDim()),
                 getOtherDims(Updates.Data.rank(), N.getUpdateWindowDims()))) {
    tie(Indices, Dim, Updates, UpdateDim);
    Indices.mask(Dim, B.index(-1));
  }
  for (auto [Component, Dim] : llvm::enumerate(Map))
    if (Tensor Size = X[0].Sizes[Dim])
      Indices.Data =
          select(isComponent(Indices.Data, N.getIndexVectorDim(), Component) &
                     (Indices.Data > Size - Written[Dim]),
                 -1, Indices.Data);
  for (int64_t Dim : llvm::seq<int64_t>(Shape.size()))
    give(Dim, X[0], Dim);
  return rebuild();
}

SmallVector<Sized> OpPadder::padReduceWindow(ReduceWindowOp Reduce) {
  size_t Count = Reduce.getNumResults();
  for (auto [Dim, W] : llvm::enumerate(Reduce.getWindow())) {
    keep(Dim, Dim);
    if (W == WindowDim())
      continue;
    for (size_t I = 0; I < Count; ++I)
      X[I].mask(Dim, X[Count + I].Data);
    slide(Dim, Dim, W);
  }
  return rebuild();
}

SmallVector<Sized> OpPadder::padConvolution(ConvolutionOp Conv) {
  ConvDimsAttr N = Conv.getDimensionNumbers();
  if (X[0].Sizes[N.getInput().back()] || isDynamic(Conv.getRhs().getType()))
    return {};
  if (X[0].Sizes[N.getInput().front()])
    give(N.getOutput().front(), X[0], N.getInput().front());
  for (auto [W, Dim, ResultDim] :
       llvm::zip(Conv.getWindow(), N.getInput().drop_front(),
                 N.getOutput().drop_front())) {
    X[0].mask(Dim, B.index(0));
    slide(ResultDim, Dim, W);
  }
  return rebuild();
}

/// One more key puts the padding last.
SmallVector<Sized> OpPadder::padSort(SortOp Sort) {
  keepAllBut({});
  int64_t Dim = llvm::mod(Sort.getDimension(), Shape.size());
  if (!Sizes[Dim])
    return rebuild();
  auto Operands =
      llvm::map_to_vector(X, [](Sized &S) -> Value { return S.Data; });
  Operands.push_back(B.iota(Shape, Dim) < Sizes[Dim]);
  auto Longer =
      SortOp::create(B.Builder, B.Loc, ValueRange(Operands).getTypes(),
                     Operands, Sort.getProperties());
  Longer.getBody().takeBody(Sort.getBody());
  Operation *Yield = Longer.getBody().front().getTerminator();
  Type Bool = Yield->getOperand(0).getType();
  Tensor Left = B(Longer.getBody().addArgument(Bool, B.Loc));
  Tensor Right = B(Longer.getBody().addArgument(Bool, B.Loc));
  OpBuilder::InsertionGuard Guard(B.Builder);
  B.Builder.setInsertionPoint(Yield);
  Yield->setOperand(0, select(Left & Right, B(Yield->getOperand(0)), Left));
  return llvm::map_to_vector(
      B(Longer.getResults().drop_back()),
      [&](Tensor Sorted) { return Sized{Sorted, Sizes}; });
}

/// The padding loses to every element, or ties and comes later.
SmallVector<Sized> OpPadder::padTopK(int64_t Count) {
  int64_t Dim = Shape.size() - 1;
  keepAllBut(Dim);
  if (Tensor Size = X[0].Sizes[Dim])
    B.check(Size >= Count, "top_k exceeds the run-time size of its operand");
  X[0].mask(Dim, B.splat({}, getIdentity(MaxOp::getOperationName(),
                                         X[0].Data.element())));
  return rebuild();
}

SmallVector<Sized> OpPadder::run() {
  using Results = SmallVector<Sized>;
  if (isa<BitcastOp>(Op) && X[0].Data.rank() != std::ssize(Shape))
    return {};
  if (Op->hasTrait<Elementwise>() || isa<MapOp>(Op)) {
    keepAllBut({});
    return rebuild();
  }
  return TypeSwitch<Operation *, Results>(Op)
      .Case([&](GetDimensionSizeOp Get) {
        return Results{{X[0].getSize(Get.getDimension())}};
      })
      .Case([&](SetDimensionSizeOp Set) {
        Tensor Size = X[0].Sizes[Set.getDimension()] = X[1].Data;
        B.check(Size.asUnsigned() <= X[0].Data.shape()[Set.getDimension()],
                "a dimension is set to a size beyond its bound");
        return Results{X[0]};
      })
      .Case<BroadcastOp, DynamicBroadcastOp>([&](auto Cast) {
        return padBroadcast(Cast.getBroadcastDimensions());
      })
      .Case([&](TransposeOp Transpose) {
        for (auto [ResultDim, Dim] :
             llvm::enumerate(Transpose.getPermutation()))
          give(ResultDim, X[0], Dim);
        return rebuild();
      })
      .Case([&](ReshapeOp) { return padReshape(); })
      .Case(
          [&](ConcatenateOp Cat) { return padConcatenate(Cat.getDimension()); })
      .Case([&](PadOp Pad) { return padPad(Pad); })
      .Case([&](ReverseOp Flip) { return padReverse(Flip.getDimensions()); })
      .Case([&](SliceOp Slice) { return padSlice(Slice.getLimitIndices()); })
      .Case(
          [&](DynamicSliceOp Slice) { return padSlice(Slice.getSliceSizes()); })
      .Case([&](DynamicUpdateSliceOp Update) {
        return isDynamic(Update.getUpdate().getType())
                   ? Results()
                   : padSlice(X[1].Data.shape());
      })
      .Case([&](ReduceOp Reduce) { return padReduce(Reduce); })
      .Case([&](DotGeneralOp Dot) {
        return padDot(Dot.getDotDimensionNumbers());
      })
      .Case([&](DotOp) {
        return padDot(DotDimsAttr::get(Op->getContext(), {}, {},
                                       X[0].Data.rank() - 1, {0}));
      })
      .Case([&](GatherOp Gather) { return padGather(Gather); })
      .Case([&](ScatterOp Scatter) { return padScatter(Scatter); })
      .Case([&](SortOp Sort) { return padSort(Sort); })
      .Case([&](chlo::TopKOp TopK) { return padTopK(TopK.getK()); })
      .Case([&](ReduceWindowOp Reduce) { return padReduceWindow(Reduce); })
      .Case([&](ConvolutionOp Conv) { return padConvolution(Conv); })
      .Default(Results());
}

SmallVector<Type> Padder::getPartTypes(Type Whole) {
  auto Tensor = cast<RankedTensorType>(Whole);
  SmallVector<Type> Types(1 + Tensor.getNumDynamicDims(),
                          RankedTensorType::get({}, Builder.getI32Type()));
  Types[0] = RankedTensorType::get(getLimits(Whole), Tensor.getElementType());
  return Types;
}

SmallVector<Expander::Port> Padder::getPorts(Port Whole) {
  SmallVector<Port> Ports = {{getPartTypes(Whole.Type)[0], Whole.Attributes}};
  if (isDynamic(Whole.Type))
    Ports.push_back(
        {RankedTensorType::get(cast<ShapedType>(Whole.Type).getRank(),
                               Builder.getI32Type()),
         Builder.getDictionaryAttr({{ShapeAttr, Builder.getUnitAttr()}})});
  return Ports;
}

Sized Padder::join(TensorBuilder &B, Type Whole, ValueRange Values) {
  Sized X{B(Values[0])};
  auto Next = Values.begin();
  for (auto [Size, Declared] :
       llvm::zip(X.Sizes, cast<ShapedType>(Whole).getShape()))
    if (ShapedType::isDynamic(Declared))
      Size = B(*++Next);
  return X;
}

/// The parts of \p X as a value of the compatible type \p As.
Expander::Parts Padder::split(Sized X, Type As) {
  TensorBuilder &B = X.Data.builder();
  Parts Values(1);
  for (auto [Dim, E] : llvm::enumerate(getExtents(As))) {
    Tensor Size = X.getSize(Dim);
    if (E.isStatic() && X.Sizes[Dim])
      B.check(eq(Size, E.getLimit()),
              "a run-time size is not the declared " + Twine(E.getLimit()));
    else if (E.getLimit() < X.Data.shape()[Dim])
      B.check(Size.asUnsigned() <= E.getLimit(),
              "a run-time size exceeds its bound of " + Twine(E.getLimit()));
    X.resize(Dim, E.getLimit());
    if (!E.isStatic())
      Values.push_back(Size);
  }
  Values[0] = X.Data;
  return Values;
}

Expander::Parts Padder::readPorts(Type Whole, ValueRange Ports) {
  TensorBuilder B(Builder, Ports[0].getLoc());
  Parts Values = {Ports[0]};
  for (auto [Dim, Size] : llvm::enumerate(cast<ShapedType>(Whole).getShape()))
    if (ShapedType::isDynamic(Size))
      Values.push_back(B(Ports[1]).elementAt(B.index(Dim)));
  return Values;
}

Expander::Parts Padder::writePorts(Type Whole, ValueRange Values) {
  if (!isDynamic(Whole))
    return Values;
  TensorBuilder B(Builder, Values[0].getLoc());
  Sized X = join(B, Whole, Values);
  auto Sizes = llvm::map_to_vector(llvm::seq(X.Data.rank()), [&](int64_t Dim) {
    return X.getSize(Dim).reshape(1);
  });
  return {X.Data, B.concatenate(Sizes, 0)};
}

Expander::Parts Padder::getPartsAs(Value Whole, Type As) {
  if (Whole.getType() == As)
    return getParts(Whole);
  TensorBuilder B(Builder, Whole.getLoc());
  return split(join(B, Whole.getType(), getParts(Whole)), As);
}

LogicalResult Padder::expand(Operation *Op) {
  if (isa<WhileOp, CaseOp, IfOp, BarrierOp>(Op) ||
      (!isa<GetDimensionSizeOp, SetDimensionSizeOp, DynamicBroadcastOp>(Op) &&
       llvm::none_of(Op->getOperandTypes(), isDynamic) &&
       llvm::none_of(Op->getResultTypes(), isDynamic)))
    return copyWithParts(Op);
  // A combiner is copied as it is, and may use scalars from outside.
  visitUsedValuesDefinedAbove(Op->getRegions(), [&](OpOperand *Use) {
    Use->set(getParts(Use->get()).front());
  });
  TensorBuilder B(Builder, Op->getLoc());
  auto Operands = llvm::map_to_vector(Op->getOperands(), [&](Value Operand) {
    return join(B, Operand.getType(), getParts(Operand));
  });
  SmallVector<Sized> Results;
  if (Op->getNumResults())
    Results = OpPadder(B, Op, Operands).run();
  if (Results.empty())
    return Op->emitOpError("is not supported with these dynamic dimensions");
  for (auto [Result, Padded] : llvm::zip(Op->getResults(), Results))
    setParts(Result, split(Padded, Result.getType()));
  return success();
}
