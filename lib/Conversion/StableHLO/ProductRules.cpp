//===- ProductRules.cpp - Products and convolutions -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"

using namespace mlir;

namespace tile::stablehlo {

static DimVector chain(Dims A, Dims B, Dims C = {}) {
  return llvm::to_vector(llvm::concat<const int64_t>(A, B, C));
}

static int64_t getVolume(Tensor X, Dims Selected) {
  return llvm::product_of(pick(X.shape(), Selected));
}

/// The type in which products are summed for a result like \p Result.
static Type getSumType(Tensor Result) {
  TensorBuilder &B = Result.builder();
  if (Result.isFloat())
    return B.getF32();
  return Result.bits() == 64 ? Result.element() : B.getInteger(32);
}

static Precision getHighest(ArrayAttr Config) {
  Precision Highest = Precision::DEFAULT;
  if (Config)
    for (auto Entry : Config.getAsRange<PrecisionAttr>())
      Highest = std::max(Highest, Entry.getValue());
  return Highest;
}

static Tensor multiply(Tensor Lhs, Tensor Rhs, DotDimsAttr Numbers,
                       Type Element, Precision Wanted,
                       DotAlgorithmAttr Algorithm = {}) {
  TensorBuilder &B = Lhs.builder();
  ArrayAttr Config;
  if (Wanted != Precision::DEFAULT) {
    Attribute Entry = PrecisionAttr::get(Element.getContext(), Wanted);
    Config = B.Builder.getArrayAttr({Entry, Entry});
  }
  auto Dot =
      DotGeneralOp::create(B.Builder, B.Loc, RankedTensorType::get({}, Element),
                           Lhs, Rhs, Numbers, Config, Algorithm);
  SmallVector<Type> Types;
  if (succeeded(Dot.inferTypes(Types)))
    Dot.getResult().setType(cast<RankedTensorType>(Types[0]));
  return B(Dot.getResult());
}

static Tensors generalizeDot(TensorBuilder &B, DotOp Op) {
  Tensor Lhs = B(Op.getLhs());
  return {
      multiply(Lhs, B(Op.getRhs()),
               DotDimsAttr::get(Op.getContext(), {}, {}, Lhs.rank() - 1, {0}),
               Op.getType().getElementType(),
               getHighest(Op.getPrecisionConfigAttr()), Op.getAlgorithmAttr())};
}

namespace {
/// An operand of a product, and the roles of its dimensions.
struct Factor {
  Tensor X;
  Dims Batch, Inner;
  DimVector Free = getOtherDims(X.rank(), Batch, Inner);

  /// The matrix unit takes either order, so the one at hand saves a transpose.
  bool isInnerFirst(bool Otherwise) const {
    return Free.empty() ? Otherwise : Inner.back() < Free.back();
  }
};

/// An operand as kernels take it: batch dimensions, rows, and one of columns.
struct Matrices {
  Matrices(const Factor &F, bool InnerFirst, bool MergeRows);

  bool isPlain(Tensor X) const {
    return llvm::is_sorted(Order) && X.shape() == Dims(Shape);
  }

  DimVector Order, Shape, Inner;
  int64_t NumBatch;
};
} // namespace

Matrices::Matrices(const Factor &F, bool InnerFirst, bool MergeRows) {
  Dims Rows = InnerFirst ? F.Inner : F.Free;
  Dims Columns = InnerFirst ? F.Free : F.Inner;
  Order = chain(F.Batch, Rows, Columns);
  Shape = dropUnits(pick(F.X.shape(), F.Batch));
  int64_t First = NumBatch = Shape.size();
  if (MergeRows || getVolume(F.X, Rows) == 1)
    Shape.push_back(getVolume(F.X, Rows));
  else
    Shape.append(dropUnits(pick(F.X.shape(), Rows)));
  int64_t Last = Shape.size();
  Inner = llvm::to_vector(InnerFirst ? llvm::seq(First, Last)
                                     : llvm::seq(Last, Last + 1));
  Shape.push_back(getVolume(F.X, Columns));
}

/// Multiplies every pair and sums. Fusion keeps the pairs out of memory.
static Tensor multiplyElements(const Factor &Lhs, const Factor &Rhs,
                               Tensor Result) {
  DimVector Inner = pick(Lhs.X.shape(), Lhs.Inner);
  // Summing over outer dimensions is cheapest, unless the result is tiny.
  bool InnerFirst = Result.rank() && Result.shape().back() > 1;
  DimVector Shape =
      InnerFirst ? chain(Inner, Result.shape()) : chain(Result.shape(), Inner);
  int64_t InnerStart = InnerFirst ? 0 : Result.rank();
  int64_t ResultStart = InnerFirst ? Inner.size() : 0;
  auto Spread = [&](const Factor &F, int64_t Skipped) {
    DimVector Mapping(F.X.rank());
    for (auto [Index, Dim] : llvm::enumerate(F.Batch))
      Mapping[Dim] = ResultStart + Index;
    for (auto [Index, Dim] : llvm::enumerate(F.Free))
      Mapping[Dim] = ResultStart + F.Batch.size() + Skipped + Index;
    for (auto [Index, Dim] : llvm::enumerate(F.Inner))
      Mapping[Dim] = InnerStart + Index;
    return F.X.convert(getSumType(Result)).broadcast(Shape, Mapping);
  };
  Tensor Left = Spread(Lhs, 0), Right = Spread(Rhs, Lhs.Free.size());
  return Result.builder().reduce(Left * Right,
                                 llvm::to_vector(llvm::seq<int64_t>(
                                     InnerStart, InnerStart + Inner.size())),
                                 AddOp::getOperationName());
}

/// What the matrix unit should take both operands as, or null if it cannot.
static Type getMatrixType(Tensor Lhs, Tensor Rhs, Tensor Result) {
  TensorBuilder &B = Lhs.builder();
  auto IsByte = [](Tensor X) {
    return !X.isFloat() && X.bits() + !X.isSigned() <= 8;
  };
  if (!Result.isFloat())
    return IsByte(Lhs) && IsByte(Rhs) && Result.bits() <= 32 ? B.getInteger(8)
                                                             : Type();
  // bf16 holds every value of a type of 8 bits or fewer.
  auto FitsBF16 = [](Tensor X) {
    return X.element().isBF16() || X.bits() <= 8;
  };
  return FitsBF16(Lhs) && FitsBF16(Rhs) ? B.Builder.getBF16Type() : B.getF32();
}

Precision getPrecision(DotGeneralOp Op) {
  if (DotAlgorithmAttr Algorithm = Op.getAlgorithmAttr()) {
    if (!Algorithm.getLhsPrecisionType().isBF16() ||
        Algorithm.getNumPrimitiveOperations() > 3)
      return Precision::HIGHEST;
    return Algorithm.getNumPrimitiveOperations() > 1 ? Precision::HIGH
                                                     : Precision::DEFAULT;
  }
  // Only f32 has leave to be rounded to bf16.
  for (Type Operand : Op->getOperandTypes())
    if (Type Element = cast<ShapedType>(Operand).getElementType();
        Element.isF16() || Element.isInteger())
      return Precision::HIGHEST;
  return getHighest(Op.getPrecisionConfigAttr());
}

static Tensors expandDot(TensorBuilder &B, DotGeneralOp Op) {
  DotDimsAttr N = Op.getDotDimensionNumbers();
  Factor Lhs{B(Op.getLhs()), N.getLhsBatchingDimensions(),
             N.getLhsContractingDimensions()};
  Factor Rhs{B(Op.getRhs()), N.getRhsBatchingDimensions(),
             N.getRhsContractingDimensions()};
  Tensor Result = B(Op.getResult());
  Type Element = getMatrixType(Lhs.X, Rhs.X, Result), Sum = getSumType(Result);
  if (!Element || getVolume(Lhs.X, Lhs.Inner) == 1 ||
      getVolume(Lhs.X, Lhs.Free) * getVolume(Rhs.X, Rhs.Free) == 1)
    return {multiplyElements(Lhs, Rhs, Result).convert(Result.element())};

  Precision Wanted = Element.isF32() ? getPrecision(Op) : Precision::DEFAULT;
  ArrayAttr Config = Op.getPrecisionConfigAttr();
  bool Settled = Config ? Wanted != Precision::DEFAULT && Config.size() == 2 &&
                              Config[0] == Config[1]
                        : Wanted == Precision::DEFAULT;
  // Rows stay apart where they can, since blocks may then cut any of them.
  bool LhsInnerFirst = Lhs.isInnerFirst(false);
  bool RhsInnerFirst = Rhs.isInnerFirst(true);
  Matrices L(Lhs, LhsInnerFirst, LhsInnerFirst && !RhsInnerFirst);
  Matrices R(Rhs, RhsInnerFirst, !LhsInnerFirst || !RhsInnerFirst);
  if (Settled && !Op.getAlgorithm() && L.isPlain(Lhs.X) && R.isPlain(Rhs.X) &&
      Lhs.X.element() == Element && Rhs.X.element() == Element &&
      Result.element() == Sum)
    return {};
  DimVector Batch = llvm::to_vector(llvm::seq(L.NumBatch));
  auto Numbers =
      DotDimsAttr::get(Op.getContext(), Batch, Batch, L.Inner, R.Inner);
  Tensor Left = Lhs.X.transpose(L.Order).reshape(L.Shape).convert(Element);
  Tensor Right = Rhs.X.transpose(R.Order).reshape(R.Shape).convert(Element);
  return {multiply(Left, Right, Numbers, Sum, Wanted)
              .convert(Result.element())
              .reshape(Result.shape())};
}

/// Adds a dimension that does not slide to each end.
static Window surround(Window Spatial) {
  Spatial.insert(Spatial.begin(), WindowDim());
  Spatial.emplace_back();
  return Spatial;
}

/// The gradient of a kernel has a large window and few places, so this makes
/// one product for each place. Both operands have the order inputs, space, and
/// then batch or outputs.
static Tensor convolveByPlace(ConvolutionOp Op, Tensor Input, Tensor Kernel,
                              Dims Shape) {
  TensorBuilder &B = Input.builder();
  Window Sliding = surround(Op.getWindow());
  Tensor Padded = padForWindow(Input, B.splat({}, Input.element(), 0), Sliding);
  int64_t Last = Input.rank() - 1;
  for (int64_t Dim : llvm::seq<int64_t>(1, Last)) {
    Sliding[Dim].Size = Shape[Dim];
    std::swap(Sliding[Dim].Stride, Sliding[Dim].Dilation);
  }
  DimVector Inner = llvm::to_vector(llvm::seq(Last));
  auto Numbers = DotDimsAttr::get(Op.getContext(), {}, {}, Inner, Inner);
  // The places come first while they are filled in.
  DimVector Order = chain(Dims(Inner).drop_front(), {0, Last});
  DimVector ByPlace = pick(Shape, Order);
  DimVector One = chain(DimVector(Last - 1, 1), Dims(ByPlace).take_back(2));
  Type Sum = getSumType(B(Op.getResult()));
  auto AddPlace = [&](const WindowElement &Place, Tensors Partial) -> Tensors {
    Tensor Product = multiply(Place.take(Padded), Kernel, Numbers, Sum,
                              getHighest(Op.getPrecisionConfigAttr()));
    Tensors At(ArrayRef(Place.Coordinates).drop_front());
    At.emplace_back();
    return {Partial[0].updateAt(At, Product.reshape(One))};
  };
  return forEachInWindow(Sliding,
                         withSize(Kernel.shape(), Last, Input.shape().back()),
                         B.splat(ByPlace, Sum, 0), AddPlace)[0]
      .transpose(invertPermutationVector(Order));
}

/// A sum of products, one for each element of the window. The input has the
/// order batch, space, features; the kernel space, inputs, outputs.
static Tensor convolve(ConvolutionOp Op, Tensor Input, Tensor Kernel,
                       Dims Shape) {
  TensorBuilder &B = Input.builder();
  Window Sliding = surround(Op.getWindow());
  Tensor Padded = padForWindow(Input, B.splat({}, Input.element(), 0), Sliding);
  DimVector Places(Shape);
  Places.front() = Input.shape().front();
  Places.back() = Input.shape().back();

  bool ByBatch = Op.getBatchGroupCount() > 1;
  int64_t Groups = Op.getBatchGroupCount() * Op.getFeatureGroupCount();
  int64_t Rows = llvm::product_of(Shape.drop_back());
  int64_t Inputs = Kernel.shape().end()[-2], Outputs = Shape.back() / Groups;
  Type Sum = getSumType(B(Op.getResult()));
  auto Multiply = [&](Tensor Patch, Tensor Weights) {
    Precision Wanted = getHighest(Op.getPrecisionConfigAttr());
    if (Inputs == 1 && Outputs == 1 && !ByBatch)
      return Patch.convert(Sum) *
             Weights.convert(Sum).reshape(Groups).broadcast(Shape,
                                                            Shape.size() - 1);
    if (Groups == 1)
      return multiply(
          Patch, Weights.reshape({Inputs, Outputs}),
          DotDimsAttr::get(Op.getContext(), {}, {}, Patch.rank() - 1, {0}), Sum,
          Wanted);
    Patch = ByBatch ? Patch.reshape({Groups, Rows, Inputs})
                    : Patch.reshape({Rows, Groups, Inputs});
    return multiply(Patch, Weights.reshape({Inputs, Groups, Outputs}),
                    DotDimsAttr::get(Op.getContext(), !ByBatch, 1, 2, {0}), Sum,
                    Wanted)
        .transpose({1, 0, 2})
        .reshape(Shape);
  };
  return forEachInWindow(
      Sliding, Places, B.splat(Shape, Sum, 0),
      [&](const WindowElement &Element, Tensors Total) {
        Tensors At(ArrayRef(Element.Coordinates).drop_front());
        At.emplace_back();
        DimVector Sizes(Kernel.rank() - 2, 1);
        Tensor Weights =
            Kernel.sliceAt(At, chain(Sizes, Kernel.shape().take_back(2)));
        return Tensors{Total[0] + Multiply(Element.take(Padded), Weights)};
      })[0];
}

static Tensors expandConvolution(TensorBuilder &B, ConvolutionOp Op) {
  ConvDimsAttr N = Op.getDimensionNumbers();
  Tensor Input = B(Op.getLhs()).transpose(N.getInput());
  Tensor Kernel = B(Op.getRhs()).transpose(N.getKernel());
  for (auto [Dim, Reversed] :
       llvm::enumerate(Op.getWindowReversal().value_or(ArrayRef<bool>())))
    if (Reversed)
      Kernel = Kernel.flip(Dim + 1);
  DimVector Shape = pick(getShape(Op), N.getOutput());
  int64_t Last = Input.rank() - 1;
  DimVector Spatial = llvm::to_vector(llvm::seq<int64_t>(1, Last));
  bool ByPlace =
      Op.getBatchGroupCount() * Op.getFeatureGroupCount() == 1 &&
      getVolume(Kernel, Spatial) > llvm::product_of(pick(Shape, Spatial));
  Tensor Sum =
      ByPlace ? convolveByPlace(Op, Input.transpose(chain(Last, Spatial, {0})),
                                Kernel, Shape)
              : convolve(Op, Input, Kernel.transpose(chain(Spatial, {0, Last})),
                         Shape);
  return {Sum.convert(Op.getType().getElementType())
              .transpose(invertPermutationVector(N.getOutput()))};
}

/// One product for each group, with the rows of the others masked.
static Tensors expandRaggedDot(TensorBuilder &B, chlo::RaggedDotOp Op) {
  chlo::RaggedDotDimsAttr N = Op.getRaggedDotDimensionNumbers();
  Tensor Lhs = B(Op.getLhs()), Rhs = B(Op.getRhs()), Result = B(Op.getResult());
  Tensor Sizes = convertIndices(B(Op.getGroupSizes()));
  Dims Groups = N.getRhsGroupDimensions();
  int64_t Ragged = N.getLhsRaggedDimensions()[0];
  auto Numbers =
      DotDimsAttr::get(Op.getContext(), {}, {}, N.getLhsContractingDimensions(),
                       N.getRhsContractingDimensions());
  auto AddGroup = [&](Tensor Group, Tensors State) -> Tensors {
    Tensor Start = State[1], End = Start + Sizes.elementAt(Group);
    auto IsInGroup = [&](Tensor X, int64_t Dim) {
      Tensor Position = B.iota(X.shape(), Dim);
      return (Position >= Start) & (Position < End);
    };
    auto Multiply = [&](Tensor Left, Tensor Right) {
      return multiply(Left, Right, Numbers, Result.element(),
                      getHighest(Op.getPrecisionConfigAttr()));
    };
    if (Groups.empty()) {
      // Other rows may hold anything, and 0 times NaN is NaN.
      Dims Inner = N.getLhsContractingDimensions();
      int64_t Paired =
          N.getRhsContractingDimensions()[llvm::find(Inner, Ragged) -
                                          Inner.begin()];
      Tensor Left = select(IsInGroup(Lhs, Ragged), Lhs, 0);
      Tensor Product = Multiply(Left, select(IsInGroup(Rhs, Paired), Rhs, 0));
      return {State[0].updateDimAt(
                  0, Group, Product.reshape(withSize(Result.shape(), 0, 1))),
              End};
    }
    Tensor Product = Multiply(Lhs, Rhs.sliceDimAt(Groups[0], Group, 1));
    DimVector Free = getOtherDims(Lhs.rank(), N.getLhsContractingDimensions());
    return {select(IsInGroup(Result, llvm::find(Free, Ragged) - Free.begin()),
                   Product.reshape(Result.shape()), State[0]),
            End};
  };
  return {
      B.forEach(Sizes.shape()[0], {Result.like(0), B.index(0)}, AddGroup)[0]};
}

void addProductRules(RuleSet &Rules) {
  Rules.addAll(generalizeDot, expandDot, expandConvolution, expandRaggedDot);
}

} // namespace tile::stablehlo
