//===- RaggedRules.cpp - Products of groups of rows -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Products.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Dialect/StableHLO/ChloOps.h"

using namespace mlir;

namespace tile::stablehlo {

namespace {
/// M x K by G x K x N or G x N x K, which gives M x N. Or, if the ragged rows
/// are summed, M x K by M x N, which gives G x K x N.
struct RaggedProduct {
  Tensor Lhs, Rhs, Sizes;
  /// The dimension of Rhs that is summed.
  int64_t RhsInner;

  bool sumsRows() const { return RhsInner == 0; }
  DimVector getShape() const {
    if (sumsRows())
      return {Sizes.shape()[0], Lhs.shape()[1], Rhs.shape()[1]};
    return {Lhs.shape()[0], Rhs.shape()[3 - RhsInner]};
  }
  chlo::RaggedDotDimsAttr getNumbers() const {
    return chlo::RaggedDotDimsAttr::get(Lhs.type().getContext(), {}, {},
                                        !sumsRows(), RhsInner, int64_t(0),
                                        DimVector(!sumsRows(), 0));
  }
  Tensor multiplyEachGroup(Type Sum, Precision Wanted) const;
  Tensor compute(chlo::RaggedDotOp Op) const;
};
} // namespace

/// One product for each group, with the rows of the others masked.
Tensor RaggedProduct::multiplyEachGroup(Type Sum, Precision Wanted) const {
  TensorBuilder &B = Lhs.builder();
  auto Numbers =
      DotDimsAttr::get(Sum.getContext(), {}, {}, !sumsRows(), RhsInner);
  auto AddGroup = [&](Tensor Group, Tensors State) -> Tensors {
    Tensor Start = State[1], End = Start + Sizes.elementAt(Group);
    auto Keep = [&](Tensor X, Term Others) {
      Tensor Row = B.iota(X.shape(), 0);
      return select((Row >= Start) & (Row < End), X, Others);
    };
    if (!sumsRows())
      return {
          Keep(multiply(Lhs, Rhs.sliceDimAt(0, Group, 1), Numbers, Sum, Wanted)
                   .reshape(getShape()),
               State[0]),
          End};
    // Other rows may hold anything, and 0 times NaN is NaN.
    Tensor Left = Keep(Lhs, 0);
    Tensor Product = multiply(Left, Keep(Rhs, 0), Numbers, Sum, Wanted);
    return {State[0].updateDimAt(0, Group,
                                 Product.reshape(withSize(getShape(), 0, 1))),
            End};
  };
  return B.forEach(Sizes.shape()[0], {B.splat(getShape(), Sum, 0), B.index(0)},
                   AddGroup)[0];
}

Tensor RaggedProduct::compute(chlo::RaggedDotOp Op) const {
  // A block of more rows would not fit the smallest VMEM.
  constexpr int64_t MaxBlockRows = 1024;
  TensorBuilder &B = Lhs.builder();
  Tensor Result = B(Op.getResult());
  Type Element = getMatrixType(Lhs, Rhs, Result), Sum = getSumType(Result);
  if (!Element || Sizes.shape()[0] + Lhs.shape()[0] / MaxBlockRows >=
                      getMaxVisits(Op.getContext()))
    return multiplyEachGroup(Sum, getHighest(Op.getPrecisionConfigAttr()));
  ArrayAttr Config = getConfig(
      Op.getContext(), Element.isF32()
                           ? getPrecision(Lhs, Rhs, Op.getPrecisionConfigAttr())
                           : Precision::DEFAULT);
  Value Left = Lhs.convert(Element), Right = Rhs.convert(Element);
  auto Type = RankedTensorType::get(getShape(), Sum);
  if (Op.getLhs() == Left && Op.getRhs() == Right && Op.getType() == Type &&
      Op.getGroupSizes() == Value(Sizes) &&
      Op.getPrecisionConfigAttr() == Config &&
      Op.getRaggedDotDimensionNumbers() == getNumbers())
    return Result;
  return B(chlo::RaggedDotOp::create(B.Builder, B.Loc, Type, Left, Right, Sizes,
                                     getNumbers(), Config)
               .getResult());
}

/// Index \p At of the first dimension, which \p X lacks if it has one index.
static Tensor takeBatch(Tensor X, Tensor At, int64_t Count) {
  return Count == 1 ? X
                    : X.sliceDimAt(0, At, 1).reshape(X.shape().drop_front());
}

static Tensor arrange(Tensor X, Dims Order, int64_t Count, Dims Each) {
  return X.transpose(Order).reshape(chain(DimVector(Count > 1, Count), Each));
}

/// Each index of the batch, and of the dimensions of its kind that come before
/// the ragged one, has sizes of its own. Those after it lengthen the rows.
static Tensors expandRaggedDot(TensorBuilder &B, chlo::RaggedDotOp Op) {
  chlo::RaggedDotDimsAttr N = Op.getRaggedDotDimensionNumbers();
  Tensor Lhs = B(Op.getLhs()), Rhs = B(Op.getRhs()), Result = B(Op.getResult());
  Dims LhsBatch = N.getLhsBatchingDimensions(),
       RhsBatch = N.getRhsBatchingDimensions();
  Dims LhsInner = N.getLhsContractingDimensions(),
       Group = N.getRhsGroupDimensions();
  Dims RhsInner = N.getRhsContractingDimensions();
  int64_t Ragged = N.getLhsRaggedDimensions()[0];
  if (llvm::is_contained(LhsBatch, Ragged))
    return {multiply(Lhs, Rhs,
                     DotDimsAttr::get(Op.getContext(), LhsBatch, RhsBatch,
                                      LhsInner, RhsInner),
                     Result.element(),
                     getHighest(Op.getPrecisionConfigAttr()))};

  bool SumsRows = Group.empty();
  DimVector LhsFree = getOtherDims(Lhs.rank(), LhsBatch, LhsInner);
  DimVector RhsFree =
      getOtherDims(Rhs.rank(), chain(RhsBatch, Group), RhsInner);
  Dims Kind = SumsRows ? LhsInner : Dims(LhsFree);
  Dims Others = SumsRows ? Dims(LhsFree) : LhsInner;
  size_t Position = llvm::find(Kind, Ragged) - Kind.begin();
  int64_t Batch = getVolume(Lhs, LhsBatch),
          Before = getVolume(Lhs, Kind.take_front(Position));
  int64_t Count = Batch * Before,
          Rows = getVolume(Lhs, Kind.drop_front(Position));
  int64_t Depth = getVolume(Lhs, Others), Columns = getVolume(Rhs, RhsFree);

  Tensor Sizes = convertIndices(B(Op.getGroupSizes()));
  int64_t Groups = Sizes.shape().back(), Lists = Sizes.rank() > 1 ? Count : 1;
  if (int64_t Extent = Lhs.shape()[Ragged]; Rows != Extent) {
    int64_t RowsPerIndex = Rows / Extent;
    Sizes = minimum(Sizes, Extent) * RowsPerIndex;
  }
  Sizes = arrange(Sizes, getRange(0, Sizes.rank()), Lists, Groups);
  Lhs = arrange(Lhs, chain(LhsBatch, Kind, Others), Count, {Rows, Depth});
  bool IsTransposed = !SumsRows && !RhsFree.empty() && !RhsInner.empty() &&
                      RhsFree.back() < RhsInner.back();
  if (SumsRows)
    Rhs = arrange(Rhs, chain(RhsBatch, RhsInner, RhsFree), Count,
                  {Rows, Columns});
  else if (IsTransposed)
    Rhs = arrange(Rhs, chain(chain(RhsBatch, Group), RhsFree, RhsInner), Batch,
                  {Groups, Columns, Depth});
  else
    Rhs = arrange(Rhs, chain(chain(RhsBatch, Group), RhsInner, RhsFree), Batch,
                  {Groups, Depth, Columns});

  auto Compute = [&](Tensor At) {
    Tensor Left = takeBatch(Lhs, At, Count);
    Tensor Right = SumsRows
                       ? takeBatch(Rhs, At, Count)
                       : takeBatch(Rhs, Batch > 1 ? At / Before : At, Batch);
    return RaggedProduct{Left, Right, takeBatch(Sizes, At, Lists),
                         SumsRows ? 0 : 1 + IsTransposed}
        .compute(Op);
  };
  if (Count == 1) {
    Tensor Product = Compute({});
    if (Value(Product) == Result)
      return {};
    return {Product.convert(Result.element()).reshape(Result.shape())};
  }
  bool Adds = SumsRows && Before > 1;
  DimVector Shape = SumsRows ? DimVector{Batch, Groups, Depth, Columns}
                             : DimVector{Count, Rows, Columns};
  Type Kept = Adds ? getSumType(Result) : Result.element();
  Tensor All =
      B.forEach(Count, B.splat(Shape, Kept, 0), [&](Tensor At, Tensors State) {
        Tensor Part = Compute(At).convert(Kept).reshape(withSize(Shape, 0, 1));
        if (Adds)
          Part = Part + State[0].sliceDimAt(0, At = At / Before, 1);
        return Tensors{State[0].updateDimAt(0, At, Part)};
      })[0];
  if (SumsRows)
    All = All.transpose({1, 0, 2, 3});
  return {All.convert(Result.element()).reshape(Result.shape())};
}

void addRaggedRules(RuleSet &Rules) { Rules.add(expandRaggedDot); }

} // namespace tile::stablehlo
