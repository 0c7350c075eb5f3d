//===- DynamicShapes.cpp - Sizes that are operands ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DynamicShapes.h"
#include "Rules.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tile::stablehlo {

static SizeRange exactly(int64_t Number) {
  return APInt(64, Number, /*isSigned=*/true);
}

static SizeRange getPaddedRange(Extent Length, const SizeRange &Low,
                                const SizeRange &High, const SizeRange &Gap) {
  SizeRange Size = getSizeRange(Length);
  SizeRange Gaps = Size.sub(exactly(1)).smax(exactly(0));
  return Size.add(Gaps.multiply(Gap)).add(Low).add(High);
}

static Extents inferSlice(RealDynamicSliceOp Op, const SizeRanges &Ranges) {
  Value Starts = Op.getStartIndices();
  SizeList Spans = Ranges.get(Op.getLimitIndices());
  for (auto [Span, Start] : llvm::zip(Spans, Ranges.get(Starts)))
    Span = Span.sub(Start);
  // The size is often known where the start is not.
  if (auto Sum = Op.getLimitIndices().getDefiningOp<AddOp>();
      Sum && llvm::is_contained(Sum->getOperands(), Starts))
    Spans = Ranges.get(Sum->getOperand(Sum->getOperand(0) == Starts));
  Extents Shape = getExtents(Op.getOperand().getType());
  for (auto [Size, Span, Given] :
       llvm::zip(Shape, Spans, Ranges.get(Op.getStrides()))) {
    SizeRange Stride = Given.smax(exactly(1));
    SizeRange Taken = Span.smax(exactly(0)).smin(exactly(Size.getLimit()));
    Size =
        getExtent(Taken.add(Stride).sub(exactly(1)).udiv(Stride).umin(Taken));
  }
  return Shape;
}

static DimVector getWindowDims(DynamicGatherOp Op) {
  GatherDimsAttr N = Op.getDimensionNumbers();
  return getOtherDims(getRank(Op.getOperand()), N.getCollapsedSliceDims(),
                      N.getOperandBatchingDims());
}

static Extents inferGather(DynamicGatherOp Op, const SizeRanges &Ranges) {
  GatherDimsAttr N = Op.getDimensionNumbers();
  Extents Shape(Op.getType().getRank(), Extent::unbounded());
  Extents Whole = getExtents(Op.getOperand().getType());
  Extents Indices = getExtents(Op.getStartIndices().getType());
  SizeList Sizes = Ranges.get(Op.getSliceSizes());
  for (auto [To, From] : llvm::zip(N.getOffsetDims(), getWindowDims(Op)))
    Shape[To] = getExtent(Sizes[From].smin(exactly(Whole[From].getLimit())));
  for (auto [To, From] :
       llvm::zip(getOtherDims(Shape.size(), N.getOffsetDims()),
                 getOtherDims(Indices.size(), N.getIndexVectorDim())))
    Shape[To] = Indices[From];
  return Shape;
}

/// The padding is an operand, so it is left out.
static Window getWindow(DynamicConvOp Op) {
  Extents Kernel = getExtents(Op.getRhs().getType());
  Window Result(Kernel.size() - 2);
  for (auto [Index, W] : llvm::enumerate(Result)) {
    auto Get = [&](std::optional<Dims> List) {
      return List ? (*List)[Index] : 1;
    };
    W.Size = Kernel[Op.getDimensionNumbers().getKernel()[Index + 1]].getLimit();
    W.Stride = Get(Op.getWindowStrides());
    W.BaseDilation = Get(Op.getLhsDilation());
    W.Dilation = Get(Op.getRhsDilation());
  }
  return Result;
}

static Extents inferConvolution(DynamicConvOp Op, const SizeRanges &Ranges) {
  ConvDimsAttr N = Op.getDimensionNumbers();
  Extents Input = getExtents(Op.getLhs().getType()), Shape = Input;
  Shape[N.getOutput().front()] =
      Input[N.getInput().front()].map([&](int64_t Batch) {
        return Batch / std::max<int64_t>(Op.getBatchGroupCount(), 1);
      });
  Shape[N.getOutput().back()] =
      getExtents(Op.getRhs().getType())[N.getKernel().back()];
  SizeList Padding = Ranges.get(Op.getPadding());
  for (auto [Index, W] : llvm::enumerate(getWindow(Op))) {
    SizeRange Length =
        getPaddedRange(Input[N.getInput()[Index + 1]], Padding[2 * Index],
                       Padding[2 * Index + 1], exactly(W.BaseDilation - 1));
    W.BaseDilation = 1;
    Shape[N.getOutput()[Index + 1]] = getExtent(Length).map(
        [&](int64_t Size) { return W.countPlaces(Size); });
  }
  return Shape;
}

Extents inferSizes(Operation *Op, const SizeRanges &Ranges) {
  return TypeSwitch<Operation *, Extents>(Op)
      .Case([&](DynamicPadOp Pad) {
        Extents Shape = getExtents(Pad.getOperand().getType());
        for (auto [Size, Low, High, Gap] :
             llvm::zip(Shape, Ranges.get(Pad.getEdgePaddingLow()),
                       Ranges.get(Pad.getEdgePaddingHigh()),
                       Ranges.get(Pad.getInteriorPadding())))
          Size = getExtent(getPaddedRange(Size, Low, High, Gap));
        return Shape;
      })
      .Case([&](RealDynamicSliceOp Slice) { return inferSlice(Slice, Ranges); })
      .Case([&](DynamicGatherOp Gather) { return inferGather(Gather, Ranges); })
      .Case([&](DynamicConvOp Conv) { return inferConvolution(Conv, Ranges); })
      .Default([&](Operation *) {
        return llvm::map_to_vector(Ranges.get(Op->getOperands().back()),
                                   getExtent);
      });
}

namespace {
/// A tensor of its greatest shape, and its real sizes.
struct Padded {
  Tensor Data;
  Tensors Sizes;
};

class DynamicExpander {
public:
  DynamicExpander(TensorBuilder &B, Operation *Op, const SizeRanges &Ranges)
      : B(B), Op(Op), Ranges(Ranges),
        Shape(getExtents(Op->getResultTypes()[0])),
        Limits(llvm::map_to_vector(Shape, std::mem_fn(&Extent::getLimit))) {}

  Value expand(DynamicIotaOp Iota);
  Value expand(DynamicReshapeOp Reshape);
  Value expand(DynamicPadOp Pad);
  Value expand(RealDynamicSliceOp Slice);
  Value expand(DynamicGatherOp Gather);
  Value expand(DynamicConvOp Conv);

private:
  /// As i32 scalars, which are constants where they are known.
  Tensors readList(Value List);
  void require(Tensor Condition, StringRef What) {
    B.check(Condition, "'" + Op->getName().getStringRef() + "' needs " + What);
  }
  Value setSize(Value X, int64_t Dim, Tensor Size);
  Padded open(Value X);
  /// The other way, with \p Wanted for the extents.
  Value close(const Padded &X, ArrayRef<Extent> Wanted);
  void pad(Padded &X, int64_t Dim, Tensor Fill, Tensor Low, Tensor High,
           Tensor Gap, int64_t Limit);

  TensorBuilder &B;
  Operation *Op;
  const SizeRanges &Ranges;
  /// Of the result.
  Extents Shape;
  DimVector Limits;
};
} // namespace

static std::optional<int64_t> getNumber(Tensor Scalar) {
  auto Number = dyn_cast_if_present<IntegerAttr>(getSplat(Scalar));
  return Number ? std::optional(Number.getInt()) : std::nullopt;
}

/// The elements at \p Places along \p Dim, and anything for a place outside.
static Tensor take(Tensor X, int64_t Dim, Tensor Places) {
  TensorBuilder &B = X.builder();
  DimVector Shape = withSize(X.shape(), Dim, Places.shape()[0]);
  if (isEmpty(X))
    return B.splat(Shape, X.element(), 0);
  auto Numbers = GatherDimsAttr::get(
      B.Loc.getContext(), getOtherDims(X.rank(), Dim), Dim, {}, {}, Dim, 1);
  return B(GatherOp::create(B.Builder, B.Loc, X.type().clone(Shape), X, Places,
                            Numbers, withSize(X.shape(), Dim, 1), nullptr));
}

/// Likewise for the \p Count places from \p Start on.
static Tensor shift(Tensor X, int64_t Dim, Tensor Start, int64_t Count) {
  Tensor Zero = X.builder().splat({}, X.element(), 0);
  return X.padDim(Dim, Zero, Count, Count)
      .sliceDimAt(Dim, Start + Count, Count);
}

Tensors DynamicExpander::readList(Value List) {
  Tensors Entries;
  for (auto [Index, Range] : llvm::enumerate(Ranges.get(List))) {
    const APInt *Number = Range.getSingleElement();
    Entries.push_back(Number && Number->isSignedIntN(32)
                          ? B.index(Number->getSExtValue())
                          : convertIndices(B(List))
                                .reshape(llvm::product_of(getShape(List)))
                                .elementAt(B.index(Index)));
  }
  return Entries;
}

Value DynamicExpander::setSize(Value X, int64_t Dim, Tensor Size) {
  Extents Now = getExtents(X.getType());
  Now[Dim] = Extent::bounded(Now[Dim].getLimit());
  return SetDimensionSizeOp::create(
      B.Builder, B.Loc, getTensorType(Now, B(X).element()), X, Size, Dim);
}

Padded DynamicExpander::open(Value X) {
  Tensors Sizes;
  DimVector Greatest;
  for (auto [Dim, Size] : llvm::enumerate(getExtents(X.getType()))) {
    Greatest.push_back(Size.getLimit());
    Sizes.push_back(B.index(Size.getLimit()));
    if (Size.isStatic())
      continue;
    Value Real = GetDimensionSizeOp::create(B.Builder, B.Loc,
                                            Sizes.back().type(), X, Dim);
    X = setSize(X, Dim, std::exchange(Sizes.back(), B(Real)));
  }
  if (ShapedType::isDynamicShape(getShape(X)))
    X = SliceOp::create(
        B.Builder, B.Loc, RankedTensorType::get(Greatest, B(X).element()), X,
        DimVector(Greatest.size(), 0), Greatest, DimVector(Greatest.size(), 1));
  return {B(X), Sizes};
}

Value DynamicExpander::close(const Padded &X, ArrayRef<Extent> Wanted) {
  Value Result = X.Data;
  for (auto [Dim, Size, Declared] : llvm::enumerate(X.Sizes, Wanted)) {
    if (Declared.isStatic())
      require(eq(Size, Declared.getLimit()), "sizes that suit its result");
    else
      Result = setSize(Result, Dim, Size);
  }
  return Result;
}

void DynamicExpander::pad(Padded &X, int64_t Dim, Tensor Fill, Tensor Low,
                          Tensor High, Tensor Gap, int64_t Limit) {
  require(Gap >= 0, "interior padding that is not negative");
  Tensor Size = X.Sizes[Dim], Places = B.iota(Limit, 0) - Low;
  Tensor Length = Size + maximum(Size - 1, 0) * Gap;
  Tensor IsElement = (Places >= 0) & (Places < Length);
  if (getNumber(Gap) == 0) {
    X.Data = shift(X.Data, Dim, -Low, Limit);
  } else {
    X.Data = take(X.Data, Dim, Places / (Gap + 1));
    IsElement = IsElement & eq(Places % (Gap + 1), 0);
  }
  X.Data = select(IsElement.broadcast(X.Data.shape(), Dim), X.Data, Fill);
  X.Sizes[Dim] = Low + Length + High;
}

Value DynamicExpander::expand(DynamicIotaOp Iota) {
  Tensor Numbers = B.iota(Limits, Iota.getIotaDimension());
  return close({Numbers.convert(Iota.getType().getElementType()),
                readList(Iota.getOutputShape())},
               Shape);
}

Value DynamicExpander::expand(DynamicReshapeOp Reshape) {
  Padded X = open(Reshape.getOperand());
  Tensors Sizes = readList(Reshape.getOutputShape());
  auto Multiply = [&](Tensors All) {
    return llvm::product_of(All, B.index(1));
  };
  require(eq(Multiply(X.Sizes), Multiply(Sizes)),
          "as many elements in its result as in its operand");

  Tensor Flat = X.Data.reshape(llvm::product_of(X.Data.shape()));
  int64_t Count = llvm::product_of(Limits), Have = Flat.shape()[0];
  auto IsPaddedAtEnd = [](Value Whole) {
    return isScalar(Whole) ||
           ShapedType::isStaticShape(getShape(Whole).drop_front());
  };
  if (IsPaddedAtEnd(Reshape.getOperand()) && IsPaddedAtEnd(Reshape)) {
    Flat = Flat.padDim(0, B.splat({}, Flat.element(), 0), 0,
                       std::max<int64_t>(Count - Have, 0));
    return close({Flat.sliceDim(0, 0, Count).reshape(Limits), Sizes}, Shape);
  }
  Tensor Rest = B.splat(Limits, B.getInteger(32), 0), Places = Rest;
  for (auto [Dim, Size] : llvm::enumerate(Sizes))
    Rest = Rest * Size + B.iota(Limits, Dim);
  for (int64_t Dim : llvm::reverse(llvm::seq(X.Data.rank()))) {
    Places = Places + Rest % X.Sizes[Dim] *
                          llvm::product_of(X.Data.shape().drop_front(Dim + 1));
    Rest = Rest / X.Sizes[Dim];
  }
  return close({take(Flat, 0, Places.reshape(Count)).reshape(Limits), Sizes},
               Shape);
}

Value DynamicExpander::expand(DynamicPadOp Pad) {
  Padded X = open(Pad.getOperand());
  for (auto [Dim, Low, High, Gap] :
       llvm::enumerate(readList(Pad.getEdgePaddingLow()),
                       readList(Pad.getEdgePaddingHigh()),
                       readList(Pad.getInteriorPadding())))
    pad(X, Dim, B(Pad.getPaddingValue()), Low, High, Gap, Limits[Dim]);
  return close(X, Shape);
}

Value DynamicExpander::expand(RealDynamicSliceOp Slice) {
  Padded X = open(Slice.getOperand());
  for (auto [Dim, Size, Start, End, Stride] : llvm::enumerate(
           X.Sizes, readList(Slice.getStartIndices()),
           readList(Slice.getLimitIndices()), readList(Slice.getStrides()))) {
    require((Start >= 0) & (Start <= End) & (End <= Size) & (Stride > 0),
            "a range within its operand, and a positive stride");
    X.Data = getNumber(Stride) == 1
                 ? shift(X.Data, Dim, Start, Limits[Dim])
                 : take(X.Data, Dim, Start + B.iota(Limits[Dim], 0) * Stride);
    Size = select(eq(Start, End), 0, (End - Start - 1) / Stride + 1);
  }
  return close(X, Shape);
}

/// It takes slices of the greatest size. The operand grows by as much as they
/// do, so that their starts are clamped to the same places.
Value DynamicExpander::expand(DynamicGatherOp Gather) {
  GatherDimsAttr N = Gather.getDimensionNumbers();
  Padded X = open(Gather.getOperand());
  Extents Whole = getExtents(Gather.getOperand().getType()), Greatest = Shape;
  Tensors Sizes = readList(Gather.getSliceSizes());
  DimVector Taken(Sizes.size(), 1);
  for (auto [To, From] : llvm::zip(N.getOffsetDims(), getWindowDims(Gather))) {
    Greatest[To] = Taken[From] = Limits[To];
    if (Shape[To].isStatic()) {
      require(eq(Sizes[From], Limits[To]), "sizes that suit its result");
      continue;
    }
    X.Data =
        X.Data.padDim(From, B.splat({}, X.Data.element(), 0), 0, Limits[To]);
    X.Sizes[From] = X.Sizes[From] + (Limits[To] - Sizes[From]);
    Whole[From] = Extent::bounded(X.Data.shape()[From]);
  }
  Value Result = GatherOp::create(
      B.Builder, B.Loc, getTensorType(Greatest, X.Data.element()),
      close(X, Whole), Gather.getStartIndices(), N, Taken, nullptr);
  for (auto [To, From] : llvm::zip(N.getOffsetDims(), getWindowDims(Gather)))
    if (!Shape[To].isStatic())
      Result = setSize(Result, To, Sizes[From]);
  return Result;
}

Value DynamicExpander::expand(DynamicConvOp Conv) {
  ConvDimsAttr N = Conv.getDimensionNumbers();
  Padded X = open(Conv.getLhs());
  Extents Input = getExtents(Conv.getLhs().getType());
  Tensors Padding = readList(Conv.getPadding());
  for (auto [Index, W] : llvm::enumerate(getWindow(Conv))) {
    int64_t Dim = N.getInput()[Index + 1];
    // The longest input that gives no more places than the result has.
    int64_t Limit = Limits[N.getOutput()[Index + 1]] * W.Stride +
                    std::max<int64_t>(W.Size - 1, 0) * W.Dilation;
    pad(X, Dim, B.splat({}, X.Data.element(), 0), Padding[2 * Index],
        Padding[2 * Index + 1], B.index(W.BaseDilation - 1), Limit);
    Input[Dim] = Extent::bounded(Limit);
  }
  return ConvolutionOp::create(
      B.Builder, B.Loc, Conv.getType(), close(X, Input), Conv.getRhs(),
      Conv.getWindowStridesAttr(), /*padding=*/nullptr,
      /*lhs_dilation=*/nullptr, Conv.getRhsDilationAttr(),
      Conv.getWindowReversalAttr(), N, Conv.getFeatureGroupCountAttr(),
      Conv.getBatchGroupCountAttr(), Conv.getPrecisionConfigAttr());
}

Value expandDynamic(TensorBuilder &B, Operation *Op, const SizeRanges &Ranges) {
  return TypeSwitch<Operation *, Value>(Op)
      .Case<DynamicIotaOp, DynamicReshapeOp, DynamicPadOp, RealDynamicSliceOp,
            DynamicGatherOp, DynamicConvOp>([&](auto Dynamic) {
        return DynamicExpander(B, Op, Ranges).expand(Dynamic);
      });
}

} // namespace tile::stablehlo
