//===- ExpressionOps.cpp - Verifiers of expressions -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Nest.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// Whether only symbols are divided, and only by rounding down.
static bool isLinearInDims(AffineExpr Index) {
  auto Result = Index.walk([](AffineExpr Part) {
    if (Part.getKind() != AffineExprKind::FloorDiv &&
        Part.getKind() != AffineExprKind::Mod)
      return WalkResult(success(Part.getKind() != AffineExprKind::CeilDiv));
    auto Divisor =
        dyn_cast<AffineConstantExpr>(cast<AffineBinaryOpExpr>(Part).getRHS());
    return WalkResult(success(Part.isSymbolicOrConstant() && Divisor &&
                              Divisor.getValue() > 0));
  });
  return Index.isPureAffine() && !Result.wasInterrupted();
}

static LogicalResult verifyMap(Operation *Op, AffineMap Map, size_t Dims,
                               size_t Symbols, size_t Results) {
  if (Map.getNumDims() != Dims || Map.getNumSymbols() != Symbols ||
      Map.getNumResults() != Results)
    return Op->emitOpError("needs a map from ")
           << Dims << " dimensions and " << Symbols << " symbols to " << Results
           << " indices";
  if (!llvm::all_of(Map.getResults(), isLinearInDims))
    return Op->emitOpError("needs a map that is linear in its dimensions");
  return success();
}

template <typename OpT>
static LogicalResult verifyIndexMap(OpT Op, size_t SourceRank) {
  auto IsValid = [&](std::optional<ArrayRef<int64_t>> Values, int64_t Least) {
    return !Values || (Values->size() == SourceRank &&
                       llvm::all_of(*Values, [&](int64_t Value) {
                         return Value >= Least;
                       }));
  };
  if (!IsValid(Op.getDivisors(), 1) || !IsValid(Op.getModuli(), 0))
    return Op.emitOpError("needs a valid divisor and modulus for each index");
  if (Op.getType().getRank() > 2 * limits::VectorRank)
    return Op.emitOpError("has too many dimensions");
  return verifyMap(Op, Op.getMap(), Op.getType().getRank(),
                   Op.getSymbols().size(), SourceRank);
}

LogicalResult TableOp::verify() {
  if (!isa<DenseIntOrFPElementsAttr>(getElements()) ||
      getElements().size() != llvm::product_of(getType().getShape()) ||
      getType().getPacking() != 1)
    return emitOpError("needs a number for each word of its scratch");
  return success();
}

LogicalResult ViewOp::verify() {
  auto Scratch = dyn_cast<ScratchType>(getSource().getType());
  size_t Rank = Scratch ? Scratch.getShape().size()
                        : cast<MemRefType>(getSource().getType()).getRank();
  if (Rank == 0)
    return emitOpError("needs an array with a dimension for the lanes");
  return verifyIndexMap(*this, Rank);
}

LogicalResult RemapOp::verify() {
  return verifyIndexMap(*this, getSource().getType().getRank());
}

LogicalResult ShuffleOp::verify() {
  int64_t SourceRank = getSource().getType().getRank();
  if (getLanes() >= getType().getRank() || getFrom() >= SourceRank)
    return emitOpError("has no such dimension");
  return verifyIndexMap(*this, SourceRank);
}

LogicalResult JoinOp::verify() {
  if (getPieces().empty() || getLanes() >= getType().getRank())
    return emitOpError("needs pieces, and a dimension to join them along");
  auto Piece = cast<RankedTensorType>(getPieces().front().getType());
  Shape Sizes(getType().getShape());
  Sizes[getLanes()] /= std::ssize(getPieces());
  if (Piece != getType().clone(Sizes) || Sizes[getLanes()] % RegisterWidth != 0)
    return emitOpError("needs pieces of whole registers that fill its result");
  return success();
}

SmallVector<Type> ApplyOp::getSignature(Region &Form) {
  SmallVector<Type> Elements;
  for (Type Input : getInputs().getTypes())
    Elements.push_back(getElementTypeOrSelf(Input));
  Type Result = getType().getElementType();
  if (&Form == &getRepack())
    Elements.assign(
        std::max<int64_t>(getPacking(Result) / getPacking(Elements.front()), 1),
        Type(Elements.front()));
  Elements.push_back(Result);
  for (Type &Element : Elements) {
    if (&Form != &getStrips() && !Element.isF32())
      Element = IntegerType::get(getContext(), TiledLayout::WordBits);
    Element = getRegisterType(Element);
  }
  return Elements;
}

LogicalResult ApplyOp::verify() {
  for (Type Input : getInputs().getTypes())
    if (cast<ShapedType>(Input).getShape() != getType().getShape())
      return emitOpError("needs operands with the shape of its result");
  if (getPrefersPacked() ? getPacked().empty() && getRepack().empty()
                         : getStrips().empty())
    return emitOpError("lacks the form that it prefers");
  if ((!getRepack().empty() || getKeepsValue()) && getInputs().size() != 1)
    return emitOpError("can convert only one operand");
  for (Region &Form : (*this)->getRegions()) {
    if (Form.empty())
      continue;
    SmallVector<Type> Types(Form.getArgumentTypes());
    if (auto Yield = Form.front().empty()
                         ? nullptr
                         : dyn_cast<YieldOp>(Form.front().back()))
      Types.push_back(Yield.getResult().getType());
    if (Types != getSignature(Form))
      return emitOpError("needs a region that takes, then yields, ")
             << getSignature(Form);
  }
  return success();
}

LogicalResult IotaOp::verify() {
  if (std::ssize(getSteps()) != getType().getRank())
    return emitOpError("needs a step for each dimension");
  return success();
}

LogicalResult FoldOp::verify() {
  Shape Sizes(getSource().getType().getShape());
  for (auto [Dim, Limit] : {std::pair(getSublanes(), RegisterHeight),
                            std::pair(getLanes(), RegisterWidth)})
    if (Dim && (*Dim >= Sizes.size() || std::exchange(Sizes[*Dim], 1) > Limit))
      return emitOpError("can fold only a dimension within a register");
  if (getType().getShape() != ArrayRef(Sizes))
    return emitOpError("must leave one element of what it folds");
  return success();
}

LogicalResult GatherOp::verify() {
  if (!isAlongLanes() && getAxis() + 2 != getType().getRank())
    return emitOpError("needs one of the last two dimensions as its axis");
  if (isPacked() && getIndices().getType().getElementTypeBitWidth() !=
                        getType().getElementTypeBitWidth())
    return emitOpError("needs indices of 32 bits, or as wide as the elements");
  return success();
}

LogicalResult SkewOp::verify() {
  if (std::max(getRows(), getLanes()) >= getType().getRank() ||
      getType().getDimSize(getLanes()) % RegisterWidth != 0)
    return emitOpError("needs rows of whole registers");
  return verifyMap(*this, getAmount(), 0, getSymbols().size(), 1);
}

LogicalResult JoinHalvesOp::verify() {
  Shape Sizes(getTop().getType().getShape());
  if (getRows() >= Sizes.size() ||
      2 * std::exchange(Sizes[getRows()], RegisterHeight) != RegisterHeight ||
      getType().getShape() != ArrayRef(Sizes))
    return emitOpError("needs two halves of a register's rows");
  return success();
}

static LogicalResult verifyDriver(Operation *Op) {
  for (Operation *User : Op->getUsers())
    if (!isa<StoreOp>(User) || User->getPrevNode() ||
        User->getOperand(0).getDefiningOp() != Op)
      return Op->emitOpError("must be stored by the first statement of a nest");
  return success();
}

LogicalResult TransposeOp::verify() {
  if (getFrom() && *getFrom() >= getType().getRank())
    return emitOpError("has no such dimension");
  if (getPacking() != 1 &&
      int64_t(getPacking()) != nest::getPacking(getType().getElementType()))
    return emitOpError("needs one element in each word, or all that fit");
  return verifyDriver(*this);
}

Shape ProductOp::getSizes() {
  Shape Sizes(getLhs().getType().getShape());
  Sizes[ColumnDim] = getRhs().getType().getDimSize(ColumnDim);
  return Sizes;
}

LogicalResult ProductOp::verify() {
  RankedTensorType Left = getLhs().getType(), Right = getRhs().getType();
  if (Left.getRank() != 3 || Right.getRank() != 3 ||
      Left.getDimSize(BatchDim) != Right.getDimSize(BatchDim) ||
      getDepth() != Right.getDimSize(RowDim) ||
      getType().getShape() != ArrayRef<int64_t>(dropUnitDims(getSizes())))
    return emitOpError("needs B x M x K and B x K x N, and gives B x M x N "
                       "without its ones");
  for (Type Element : {Left.getElementType(), Right.getElementType()})
    if (getMatrixFormat(Element).empty())
      return emitOpError("has no format for ") << Element;
  if (int64_t(getWidth()) > getSizes()[ColumnDim])
    return emitOpError("has chunks that are wider than its result");
  return verifyDriver(*this);
}
