//===- StructuredOps.cpp - Combining elements -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "TypeRules.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tile::stablehlo;

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/StructuredOps.cpp.inc"

void StableHLODialect::addStructuredOps() {
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/StableHLO/StructuredOps.cpp.inc"
      >();
}

static LogicalResult inferDot(Operation *Op, DotDimsAttr Numbers,
                              TypeList &Types) {
  FailureOr<Extents> Shape = getDotShape(Op, Numbers);
  if (failed(Shape))
    return failure();
  Types.push_back(
      getTensorType(*Shape, getElementTypeOrSelf(Op->getResult(0))));
  return success();
}

LogicalResult DotGeneralOp::inferTypes(TypeList &Types) {
  return inferDot(*this, getDotDimensionNumbers(), Types);
}

LogicalResult DotOp::inferTypes(TypeList &Types) {
  if (getRank(getLhs()) > 2 || getRank(getRhs()) > 2)
    return emitOpError("needs vectors or matrices");
  return inferDot(
      *this, DotDimsAttr::get(getContext(), {}, {}, getRank(getLhs()) - 1, {0}),
      Types);
}

int64_t WindowDim::countPlaces(int64_t Length) const {
  int64_t Padded = (Length ? (Length - 1) * BaseDilation + 1 : 0) + Low + High;
  int64_t Span = Size ? (Size - 1) * Dilation + 1 : 0;
  return Padded <= 0 || Span > Padded ? 0 : (Padded - Span) / Stride + 1;
}

namespace {
/// The attributes that describe a window. Absent ones take their defaults.
struct WindowAttributes {
  SmallVector<int64_t> Sizes;
  std::optional<Dims> Strides, BaseDilations, Dilations;
  DenseIntElementsAttr Padding;

  Window get() const;
  /// The number of places for the window along each of \p Shape.
  FailureOr<Extents> countPlaces(Operation *Op, Extents Shape) const;
};
} // namespace

Window WindowAttributes::get() const {
  Window Result;
  for (auto [Dim, Size] : llvm::enumerate(Sizes)) {
    auto Entry = [&](std::optional<Dims> List) {
      return List ? (*List)[Dim] : 1;
    };
    auto Edge = [&](size_t Side) {
      return Padding ? Padding.getValues<int64_t>()[2 * Dim + Side] : 0;
    };
    Result.push_back({Size, Entry(Strides), Edge(0), Edge(1),
                      Entry(BaseDilations), Entry(Dilations)});
  }
  return Result;
}

FailureOr<Extents> WindowAttributes::countPlaces(Operation *Op,
                                                 Extents Shape) const {
  int64_t Rank = Shape.size();
  for (std::optional<Dims> List :
       {std::optional<Dims>(Sizes), Strides, BaseDilations, Dilations})
    if (List && failed(checkCount(Op, "window entries", List->size(), Rank)))
      return failure();
  if (Padding && Padding.getType().getShape() != Dims({Rank, 2}))
    return Op->emitOpError("needs padding of shape ") << Rank << "x2";
  for (auto [Size, W] : llvm::zip(Shape, get())) {
    if (std::min({W.Stride, W.BaseDilation, W.Dilation}) < 1 || W.Size < 0)
      return Op->emitOpError("needs a static window, with positive steps");
    if (std::max({W.Size, W.Stride, W.BaseDilation, W.Dilation, W.Low, W.High,
                  Size.getLimit()}) > MaxStep ||
        std::min(W.Low, W.High) < -MaxStep)
      return Op->emitOpError("has a window or an operand that is too large");
    Size = Size.map([&](int64_t Length) { return W.countPlaces(Length); });
  }
  return Shape;
}

static Dims getSpatial(Dims Roles) { return Roles.drop_front().drop_back(); }

static WindowAttributes getAttributes(ConvolutionOp Op) {
  auto Sizes = llvm::map_to_vector(
      getSpatial(Op.getDimensionNumbers().getKernel()),
      [&](int64_t Dim) { return Op.getRhs().getType().getDimSize(Dim); });
  return {Sizes, Op.getWindowStrides(), Op.getLhsDilation(),
          Op.getRhsDilation(), Op.getPaddingAttr()};
}

static WindowAttributes getAttributes(ReduceWindowOp Op) {
  return {llvm::to_vector(Op.getWindowDimensions()), Op.getWindowStrides(),
          Op.getBaseDilations(), Op.getWindowDilations(), Op.getPaddingAttr()};
}

static WindowAttributes getAttributes(SelectAndScatterOp Op) {
  SmallVector<int64_t> Ones(getRank(Op.getOperand()), 1);
  return {llvm::to_vector(Op.getWindowDimensions().value_or(Ones)),
          Op.getWindowStrides(), std::nullopt, std::nullopt,
          Op.getPaddingAttr()};
}

Window ConvolutionOp::getWindow() { return ::getAttributes(*this).get(); }
Window ReduceWindowOp::getWindow() { return ::getAttributes(*this).get(); }
Window SelectAndScatterOp::getWindow() { return ::getAttributes(*this).get(); }

LogicalResult ConvolutionOp::inferTypes(TypeList &Types) {
  ConvDimsAttr Numbers = getDimensionNumbers();
  size_t Rank = Numbers.getInput().size();
  for (size_t Count :
       {size_t(getRank(getLhs())), size_t(getRank(getRhs())),
        Numbers.getKernel().size(), Numbers.getOutput().size(),
        getWindowReversal() ? getWindowReversal()->size() + 2 : Rank})
    if (failed(checkCount(*this, "dimensions throughout", Count, Rank)))
      return failure();
  Extents Input = selectExtents(getLhs(), Numbers.getInput());
  Extents Kernel = selectExtents(getRhs(), Numbers.getKernel());
  int64_t FeatureGroups = getFeatureGroupCount();
  int64_t BatchGroups = getBatchGroupCount();
  auto Divides = [](int64_t Groups, Extent Size) {
    return Groups == 1 || (Size.isStatic() && Size.getLimit() % Groups == 0);
  };
  auto Share = [](Extent Size, int64_t Groups) {
    return Size.map([&](int64_t Length) { return Length / Groups; });
  };
  if (std::min(FeatureGroups, BatchGroups) != 1 ||
      !Divides(BatchGroups, Input.front()) ||
      !Divides(FeatureGroups, Input.back()) ||
      !Divides(FeatureGroups * BatchGroups, Kernel.back()))
    return emitOpError("has group counts that do not divide its operands");
  if (!getMostSpecific(Share(Input.back(), FeatureGroups), Kernel.front()))
    return emitOpError("needs as many input features in its kernel as in a "
                       "group of its input");
  FailureOr<Extents> Ordered = ::getAttributes(*this).countPlaces(
      *this, selectExtents(getLhs(), getSpatial(Numbers.getInput())));
  if (failed(Ordered))
    return failure();
  Ordered->insert(Ordered->begin(), Share(Input.front(), BatchGroups));
  Ordered->push_back(Kernel.back());
  Extents Shape = *Ordered;
  for (auto [Dim, Size] : llvm::zip(Numbers.getOutput(), *Ordered))
    Shape[Dim] = Size;
  Types.push_back(getTensorType(Shape, getType().getElementType()));
  return success();
}

static SmallVector<Type> getScalarTypes(ValueRange Tensors) {
  return llvm::map_to_vector(Tensors, [](Value Tensor) -> Type {
    return getTensorType({}, getElementTypeOrSelf(Tensor));
  });
}

/// Checks a region that combines two elements of each input into one, and gives
/// results of \p Shape. The region may compute in other types than the inputs'.
static LogicalResult inferCombined(Region &Body, ValueRange Inputs,
                                   ArrayRef<Extent> Shape, TypeList &Types) {
  if (failed(checkCount(Body.getParentOp(), "region arguments",
                        Body.getNumArguments(), 2 * Inputs.size())))
    return failure();
  SmallVector<Type> Scalars;
  for (auto [Input, Argument] : llvm::zip(Inputs, Body.getArguments())) {
    Type Element = getElementTypeOrSelf(
        isa<RankedTensorType>(Argument.getType()) ? Argument : Input);
    Scalars.push_back(getTensorType({}, Element));
    Types.push_back(getTensorType(Shape, Element));
  }
  return checkRegion(
      Body, llvm::to_vector(llvm::concat<Type>(Scalars, Scalars)), Scalars);
}

/// The shape of a reduction's inputs: the first half of its operands.
static FailureOr<Extents> getReducedInputShape(Operation *Op) {
  unsigned Count = Op->getNumOperands() / 2;
  if (Op->getNumOperands() % 2)
    return Op->emitOpError("needs an initial value for each input");
  for (Value Init : Op->getOperands().drop_front(Count))
    if (failed(checkScalarFor(Op, Init, Init)))
      return failure();
  return getCommonShape(Op, Op->getOperands().take_front(Count));
}

LogicalResult ReduceOp::inferTypes(TypeList &Types) {
  FailureOr<Extents> Input = getReducedInputShape(*this);
  if (failed(Input) ||
      failed(checkDims(*this, "dimensions", getDimensions(), Input->size())))
    return failure();
  Extents Shape;
  for (int64_t Dim : getOtherDims(Input->size(), getDimensions()))
    Shape.push_back((*Input)[Dim]);
  return inferCombined(getBody(), getInputs(), Shape, Types);
}

LogicalResult ReduceWindowOp::inferTypes(TypeList &Types) {
  if (llvm::is_contained(getWindowDimensions(), 0))
    return emitOpError("needs a window that is not empty");
  FailureOr<Extents> Shape = getReducedInputShape(*this);
  if (failed(Shape) ||
      failed(Shape = ::getAttributes(*this).countPlaces(*this, *Shape)))
    return failure();
  return inferCombined(getBody(), getInputs(), *Shape, Types);
}

/// Checks a region that orders two elements of each of \p Inputs.
static LogicalResult checkComparator(Region &Body, ValueRange Inputs) {
  SmallVector<Type> Arguments;
  for (Type Scalar : getScalarTypes(Inputs))
    Arguments.append(2, Scalar);
  Type Bool = getTensorType({}, IntegerType::get(Body.getContext(), 1));
  return checkRegion(Body, Arguments, Bool);
}

LogicalResult SelectAndScatterOp::inferTypes(TypeList &Types) {
  Extents Shape = getExtents(getOperand());
  FailureOr<Extents> Places = ::getAttributes(*this).countPlaces(*this, Shape);
  if (failed(Places) || failed(checkComparator(getSelect(), getOperand())) ||
      failed(checkScalarFor(*this, getInitValue(), getSource())))
    return failure();
  if (llvm::is_contained(::getAttributes(*this).Sizes, 0) ||
      !getMostSpecific(*Places, getExtents(getSource())))
    return emitOpError("needs one source element for each window");
  return inferCombined(getScatter(), getSource(), Shape, Types);
}

LogicalResult ScatterOp::inferTypes(TypeList &Types) {
  if (getNumOperands() % 2 == 0)
    return emitOpError("needs an update for each input");
  ScatterDimsAttr N = getScatterDimensionNumbers();
  SliceIndexing Indexing{
      N.getUpdateWindowDims(),         N.getInsertedWindowDims(),
      N.getInputBatchingDims(),        N.getScatterIndicesBatchingDims(),
      N.getScatterDimsToOperandDims(), N.getIndexVectorDim()};
  FailureOr<Extents> Shape = getCommonShape(*this, getInputs()), Updates;
  if (failed(Shape) || failed(Updates = getCommonShape(*this, getUpdates())))
    return failure();
  // A window may be smaller than the input.
  Extents Window;
  for (int64_t Dim : getOtherDims(Shape->size(), Indexing.Collapsed,
                                  Indexing.OperandBatching))
    Window.push_back(Extent::bounded((*Shape)[Dim].getLimit()));
  FailureOr<Extents> Expected = Indexing.getSlicesShape(
      *this, getInputs().front(), getScatterIndices(), Window);
  if (failed(Expected))
    return failure();
  if (!getMostSpecific(*Expected, *Updates))
    return emitOpError("has updates that do not match its indices and inputs");
  return inferCombined(getBody(), getInputs(), *Shape, Types);
}

LogicalResult SortOp::inferTypes(TypeList &Types) {
  FailureOr<Extents> Shape = getCommonShape(*this, getInputs());
  if (failed(Shape))
    return failure();
  int64_t Rank = Shape->size();
  if (getDimension() < -Rank || getDimension() >= Rank)
    return emitOpError("has no dimension ") << getDimension();
  for (Value Input : getInputs())
    Types.push_back(getTensorType(*Shape, getElementTypeOrSelf(Input)));
  return checkComparator(getBody(), getInputs());
}

LogicalResult MapOp::inferTypes(TypeList &Types) {
  FailureOr<Extents> Shape = getCommonShape(*this, getInputs());
  if (failed(Shape))
    return failure();
  Types.push_back(getTensorType(*Shape, getType().getElementType()));
  return checkRegion(getBody(), getScalarTypes(getInputs()),
                     getScalarTypes(getResult()));
}
