//===- TypeRules.cpp - Checks that type rules share -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TypeRules.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;

#include "tile/Dialect/StableHLO/Interfaces.cpp.inc"

namespace tile::stablehlo {

LogicalResult verifyTypeRule(Operation *Op) {
  for (TypeRange Types :
       {TypeRange(Op->getOperands()), TypeRange(Op->getResults())})
    for (Type Leaf : flattenTuples(Types))
      if (!hasValidBounds(cast<RankedTensorType>(Leaf)))
        return Op->emitOpError("needs one bound for each dimension, and '?' "
                               "for each static one, in ")
               << Leaf;
  SmallVector<Type> Inferred;
  if (failed(cast<TypeRule>(Op).inferTypes(Inferred)))
    return failure();
  if (!areCompatible(TypeRange(Inferred), TypeRange(Op->getResults())))
    return Op->emitOpError("gives ")
           << Inferred << ", which is not compatible with the declared "
           << Op->getResultTypes();
  return success();
}

LogicalResult inferSameType(Operation *Op, TypeList &Types) {
  Types.push_back(getMostSpecificType(Op->getOperandTypes()));
  if (!Types.back())
    return Op->emitOpError("needs compatible operands, but has ")
           << Op->getOperandTypes();
  return success();
}

bool isDefinedForAllSizes(Operation *Op) {
  auto IsDynamic = [](Type T) { return !cast<ShapedType>(T).hasStaticShape(); };
  if (isa<DynamicBroadcastOp, SetDimensionSizeOp>(Op) ||
      Op->hasTrait<SizedByOperands>())
    return false;
  if (llvm::none_of(flattenTuples(Op->getOperandTypes()), IsDynamic))
    return true;
  // A lone operand has no size to disagree with but those of the results.
  SmallVector<Type> Inferred;
  return Op->getNumOperands() == 1 &&
         (Op->hasTrait<Elementwise>() ||
          isa<TransposeOp, ReverseOp, GetDimensionSizeOp>(Op)) &&
         succeeded(cast<TypeRule>(Op).inferTypes(Inferred)) &&
         llvm::equal(Inferred, Op->getResultTypes());
}

SmallVector<int64_t> getOtherDims(int64_t Rank, Dims A, Dims B) {
  return llvm::filter_to_vector(llvm::seq(Rank), [&](int64_t Dim) {
    return !llvm::is_contained(A, Dim) && !llvm::is_contained(B, Dim);
  });
}

Operation *getSoleCombiner(Region &Body) {
  Block &Entry = Body.front();
  if (Entry.getNumArguments() != 2 || !llvm::hasNItems(Entry, 2))
    return nullptr;
  Operation &Op = Entry.front();
  if (!Op.hasTrait<SameTypeRule>() ||
      !llvm::equal(Op.getResults(), Entry.back().getOperands()) ||
      !std::ranges::is_permutation(
          llvm::to_vector_of<Value>(Op.getOperands()),
          llvm::to_vector_of<Value>(Entry.getArguments())))
    return nullptr;
  return &Op;
}

Extents selectExtents(Value Tensor, Dims Selected) {
  Extents All = getExtents(Tensor), Result;
  for (int64_t Dim : Selected)
    Result.push_back(All[Dim]);
  return Result;
}

LogicalResult checkDims(Operation *Op, StringRef What, Dims List,
                        int64_t Rank) {
  llvm::SmallBitVector Seen(Rank);
  for (int64_t Dim : List) {
    if (Dim < 0 || Dim >= Rank)
      return Op->emitOpError("has ")
             << Dim << " in its " << What << ", but the rank is " << Rank;
    if (Seen[Dim])
      return Op->emitOpError("has ") << Dim << " twice in its " << What;
    Seen.set(Dim);
  }
  return success();
}

LogicalResult checkCount(Operation *Op, StringRef What, size_t Count,
                         size_t Expected) {
  if (Count != Expected)
    return Op->emitOpError("needs ")
           << Expected << ' ' << What << ", but has " << Count;
  return success();
}

LogicalResult checkScalarFor(Operation *Op, Value Scalar, Value Tensor) {
  Type Expected = getTensorType({}, getElementTypeOrSelf(Tensor));
  if (!areCompatible(Scalar.getType(), Expected))
    return Op->emitOpError("needs a scalar of type ")
           << Expected << ", but has " << Scalar.getType();
  return success();
}

FailureOr<Extents> getCommonShape(Operation *Op, ValueRange Tensors) {
  if (Tensors.empty())
    return Op->emitOpError("needs an input");
  std::optional<Extents> Shape = getExtents(Tensors.front());
  for (Value Tensor : Tensors)
    if (!(Shape = getMostSpecific(*Shape, getExtents(Tensor))))
      return Op->emitOpError("needs compatible shapes, but has ")
             << Tensors.getTypes();
  return *Shape;
}

FailureOr<TypeRange> checkRegion(Region &Body, TypeRange Arguments) {
  Operation *Op = Body.getParentOp();
  Block &Entry = Body.front();
  if (!areCompatible(TypeRange(Entry.getArguments()), Arguments))
    return Op->emitOpError("needs a region that takes (")
           << Arguments << "), not (" << Entry.getArgumentTypes() << ')';
  if (Entry.empty() || !isa<ReturnOp>(Entry.back()))
    return Op->emitOpError("needs regions that end in 'stablehlo.return'");
  return TypeRange(Entry.back().getOperands());
}

LogicalResult checkRegion(Region &Body, TypeRange Arguments,
                          TypeRange Results) {
  FailureOr<TypeRange> Returned = checkRegion(Body, Arguments);
  if (failed(Returned))
    return failure();
  if (!areCompatible(*Returned, Results))
    return Body.getParentOp()->emitOpError("needs a region that returns (")
           << Results << "), not (" << *Returned << ')';
  return success();
}

static SmallVector<int64_t> join(Dims A, Dims B, Dims C = {}) {
  return llvm::to_vector(llvm::concat<const int64_t>(A, B, C));
}

static LogicalResult checkPairedDims(Operation *Op, StringRef What, Value Lhs,
                                     Dims LhsDims, Value Rhs, Dims RhsDims) {
  if (!getMostSpecific(selectExtents(Lhs, LhsDims),
                       selectExtents(Rhs, RhsDims)))
    return Op->emitOpError("needs ")
           << What << " of the same sizes in " << Lhs.getType() << " and "
           << Rhs.getType();
  return success();
}

FailureOr<Extents>
SliceIndexing::getSlicesShape(Operation *Op, Value Operand, Value Indices,
                              ArrayRef<Extent> Window) const {
  int64_t Rank = getRank(Operand), IndexRank = getRank(Indices);
  if (failed(checkDims(Op, "index vector and batching dimensions",
                       join(IndexBatching, IndexVectorDim), IndexRank + 1)) ||
      failed(checkDims(Op, "batching dimensions", IndexBatching, IndexRank)) ||
      failed(checkDims(Op, "index map and batching dimensions",
                       join(IndexMap, OperandBatching), Rank)) ||
      failed(checkDims(Op, "collapsed and batching dimensions",
                       join(Collapsed, OperandBatching), Rank)) ||
      failed(checkPairedDims(Op, "batching dimensions", Operand,
                             OperandBatching, Indices, IndexBatching)) ||
      failed(checkCount(Op, "window dimensions", WindowDims.size(),
                        Rank - Collapsed.size() - OperandBatching.size())))
    return failure();
  Extent VectorLength =
      IndexVectorDim == IndexRank ? 1 : getExtents(Indices)[IndexVectorDim];
  if (VectorLength != Extent(IndexMap.size()))
    return Op->emitOpError("needs index vectors as long as its index map");

  Extents Shape =
      selectExtents(Indices, getOtherDims(IndexRank, IndexVectorDim));
  if (failed(checkDims(Op, "window dimensions", WindowDims,
                       Shape.size() + WindowDims.size())))
    return failure();
  if (!llvm::is_sorted(WindowDims))
    return Op->emitOpError("needs its window dimensions in order");
  for (auto [Dim, Size] : llvm::zip(WindowDims, Window))
    Shape.insert(Shape.begin() + Dim, Size);
  return Shape;
}

FailureOr<Extents> getDotShape(Operation *Op, DotDimsAttr Numbers,
                               Dims RhsGroups) {
  Value Lhs = Op->getOperand(0), Rhs = Op->getOperand(1);
  Dims LhsBatch = Numbers.getLhsBatchingDimensions();
  Dims RhsBatch = Numbers.getRhsBatchingDimensions();
  Dims LhsInner = Numbers.getLhsContractingDimensions();
  Dims RhsInner = Numbers.getRhsContractingDimensions();
  SmallVector<int64_t> LhsUsed = join(LhsBatch, LhsInner);
  SmallVector<int64_t> RhsUsed = join(RhsBatch, RhsInner, RhsGroups);
  if (failed(checkDims(Op, "left dimensions", LhsUsed, getRank(Lhs))) ||
      failed(checkDims(Op, "right dimensions", RhsUsed, getRank(Rhs))) ||
      failed(checkPairedDims(Op, "batching dimensions", Lhs, LhsBatch, Rhs,
                             RhsBatch)) ||
      failed(checkPairedDims(Op, "contracting dimensions", Lhs, LhsInner, Rhs,
                             RhsInner)))
    return failure();
  Extents Shape = *getMostSpecific(selectExtents(Lhs, LhsBatch),
                                   selectExtents(Rhs, RhsBatch));
  Shape.append(selectExtents(Lhs, getOtherDims(getRank(Lhs), LhsUsed)));
  Shape.append(selectExtents(Rhs, getOtherDims(getRank(Rhs), RhsUsed)));
  return Shape;
}

} // namespace tile::stablehlo
