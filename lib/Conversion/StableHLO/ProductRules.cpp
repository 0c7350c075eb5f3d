//===- ProductRules.cpp - Products and convolutions -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Products.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

int64_t getVolume(Tensor X, Dims Selected) {
  return llvm::product_of(pick(X.shape(), Selected));
}

Type getSumType(Tensor Result) {
  TensorBuilder &B = Result.builder();
  if (Result.bits() == 64)
    return Result.element();
  return Result.isFloat() ? B.getF32() : B.getInteger(32);
}

Precision getHighest(ArrayAttr Config) {
  Precision Highest = Precision::DEFAULT;
  if (Config)
    for (auto Entry : Config.getAsRange<PrecisionAttr>())
      Highest = std::max(Highest, Entry.getValue());
  return Highest;
}

ArrayAttr getConfig(MLIRContext *Context, Precision Wanted) {
  if (Wanted == Precision::DEFAULT)
    return nullptr;
  Attribute Entry = PrecisionAttr::get(Context, Wanted);
  return ArrayAttr::get(Context, {Entry, Entry});
}

Tensor multiply(Tensor Lhs, Tensor Rhs, DotDimsAttr Numbers, Type Element,
                Precision Wanted, DotAlgorithmAttr Algorithm) {
  TensorBuilder &B = Lhs.builder();
  ArrayAttr Config = getConfig(Element.getContext(), Wanted);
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

Type getMatrixType(Tensor Lhs, Tensor Rhs, Tensor Result) {
  TensorBuilder &B = Lhs.builder();
  auto IsByte = [](Tensor X) {
    return !X.isFloat() && X.bits() + !X.isSigned() <= 8;
  };
  if (!Result.isFloat())
    return IsByte(Lhs) && IsByte(Rhs) && Result.bits() <= 32 ? B.getInteger(8)
                                                             : Type();
  if (Result.bits() == 64)
    return {};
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
  return getPrecision(Op.getLhs(), Op.getRhs(), Op.getPrecisionConfigAttr());
}

Precision getPrecision(Value Lhs, Value Rhs, ArrayAttr Config) {
  // Only f32 has leave to be rounded to bf16.
  for (Type Operand : {Lhs.getType(), Rhs.getType()})
    if (Type Element = cast<ShapedType>(Operand).getElementType();
        Element.isF16() || Element.isInteger())
      return Precision::HIGHEST;
  return getHighest(Config);
}

/// `einsum` often multiplies the other way round, and transposes the result.
static Tensors swapOperands(TensorBuilder &B, DotGeneralOp Op) {
  Operation *Last = Op;
  DimVector Order = getRange(0, getRank(Op));
  while (Last->hasOneUse() &&
         isa<ConvertOp, TransposeOp>(*Last->user_begin())) {
    Last = *Last->user_begin();
    if (auto Transpose = dyn_cast<TransposeOp>(Last))
      Order = pick(Order, Transpose.getPermutation());
  }
  DotDimsAttr N = Op.getDotDimensionNumbers();
  int64_t Rank = getRank(Op), Batch = N.getLhsBatchingDimensions().size();
  int64_t Left = getRank(Op.getLhs()) - N.getLhsContractingDimensions().size();
  DotAlgorithmAttr Algorithm = Op.getAlgorithmAttr();
  if (Left == Batch || Left == Rank || Order.back() != Left - 1 ||
      getShape(Op)[Left - 1] == 1 ||
      (Algorithm &&
       Algorithm.getLhsPrecisionType() != Algorithm.getRhsPrecisionType()))
    return {};
  // Odd runs of columns would be dearer to part than to transpose.
  if (int64_t Run = getShape(Op)[Left - 1];
      Left - Batch > 1 && Run % NumLanes != 0 && NumLanes % Run != 0)
    return {};
  auto Numbers = DotDimsAttr::get(Op.getContext(), N.getRhsBatchingDimensions(),
                                  N.getLhsBatchingDimensions(),
                                  N.getRhsContractingDimensions(),
                                  N.getLhsContractingDimensions());
  Tensor Product = multiply(B(Op.getRhs()), B(Op.getLhs()), Numbers,
                            Op.getType().getElementType(),
                            getHighest(Op.getPrecisionConfigAttr()), Algorithm);
  return {Product.transpose(invertPermutationVector(
      chain(getRange(0, Batch), getRange(Left, Rank), getRange(Batch, Left))))};
}

/// Whether a few terms for each of a few rows take less time than loading the
/// matrix unit would.
static bool isTiny(const Factor &Lhs, const Factor &Rhs) {
  return Lhs.Inner.size() == 1 && !Rhs.Free.empty() &&
         Rhs.Inner.front() < Rhs.Free.back() &&
         getVolume(Lhs.X, Lhs.Inner) <= Tuning::MaxUnrolledSteps &&
         getVolume(Lhs.X, Lhs.Free) <= NumSublanes;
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
  if (Element.isFloat() && isTiny(Lhs, Rhs)) {
    if (Wanted == Precision::DEFAULT)
      for (Factor *Rounded : {&Lhs, &Rhs})
        Rounded->X = Rounded->X.convert(B.Builder.getBF16Type());
    return {multiplyElements(Lhs, Rhs, Result).convert(Result.element())};
  }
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

/// Kernels merge the dimensions that a product sums over, which moves every row
/// unless each run of rows fills whole registers.
static Tensors alignSummedRows(TensorBuilder &B, DotGeneralOp Op) {
  DotDimsAttr N = Op.getDotDimensionNumbers();
  Dims Left = N.getLhsContractingDimensions();
  if (Left.size() < 2)
    return {};
  int64_t Run = getShape(Op.getLhs())[Left.back()];
  int64_t Added = llvm::offsetToAlignment(
      Run, llvm::Align(Run > NumSublanes ? 2 * NumSublanes : NumSublanes));
  if (!Added || double(Added) > Tuning::MaxRowPadding * double(Run))
    return {};
  auto Pad = [&](Tensor X, Dims Summed) {
    return X.padDim(Summed.back(), B.splat({}, X.element(), 0), 0, Added);
  };
  return {multiply(Pad(B(Op.getLhs()), Left),
                   Pad(B(Op.getRhs()), N.getRhsContractingDimensions()), N,
                   Op.getType().getElementType(),
                   getHighest(Op.getPrecisionConfigAttr()))};
}

void addProductRules(RuleSet &Rules) {
  Rules.addAll(generalizeDot, swapOperands, expandDot, alignSummedRows);
}

} // namespace tile::stablehlo
