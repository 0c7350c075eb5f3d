//===- Patchwork.cpp - Blocks of one matrix product -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patchwork.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tile;
using vector::ExtractStridedSliceOp;

static ArrayRef<int64_t> getShape(Value Vector) {
  return cast<VectorType>(Vector.getType()).getShape();
}

/// The summed dimension of each operand, for a plain product of matrices.
static std::optional<Patchwork::Pair> findSummed(tpu::MatmulOp Op) {
  tpu::DotDimensionNumbersAttr Dims = Op.getEffectiveDimensionNumbers();
  ArrayRef<int64_t> Order = Dims.getOutputDimOrder();
  if (getShape(Op.getLhs()).size() != 2 || getShape(Op.getRhs()).size() != 2 ||
      Dims.getLhsContractingDims().size() != 1 ||
      !Dims.getLhsBatchDims().empty() || (!Order.empty() && Order[0] != 0) ||
      !matchPattern(Op.getAcc(), m_AnyZeroFloat()) ||
      !Op.getType().getElementType().isF32())
    return std::nullopt;
  return {{Dims.getLhsContractingDims().front(),
           Dims.getRhsContractingDims().front()}};
}

bool Patchwork::addProduct(tpu::MatmulOp Product, Cell &Owner) {
  std::optional<Pair> Summed = findSummed(Product);
  if (!Summed)
    return false;
  std::array<Source, 2> Own;
  for (auto [Side, From] : llvm::enumerate(Own)) {
    From = {Product.getOperand(Side), unsigned((*Summed)[Side]), {}};
    From.Start[From.SummedDim] = -Owner.Depth;
    From.Start[1 - From.SummedDim] = -Owner.Start[Side];
    while (auto Slice = From.Whole.getDefiningOp<ExtractStridedSliceOp>()) {
      SmallVector<int64_t> Offsets;
      Slice.getOffsets(Offsets);
      for (auto [Start, Offset] : llvm::zip(From.Start, Offsets))
        Start += Offset;
      From.Whole = Slice.getSource();
    }
  }
  Owner.Depth += getShape(Product.getLhs())[Summed->front()];
  if (!Model)
    std::tie(Model, Sources) = std::pair(Product, Own);
  return Sources == Own &&
         Product->getAttrDictionary() == Model->getAttrDictionary();
}

bool Patchwork::addTerms(Value Sum, Cell &Owner) {
  if (!Sum.hasOneUse())
    return false;
  if (auto Add = Sum.getDefiningOp<arith::AddFOp>())
    return addTerms(Add.getLhs(), Owner) && addTerms(Add.getRhs(), Owner);
  auto Product = Sum.getDefiningOp<tpu::MatmulOp>();
  return Product && addProduct(Product, Owner);
}

/// The scalar that all of \p Vector holds, or null.
static OpFoldResult findFill(Value Vector) {
  if (SplatElementsAttr Splat; matchPattern(Vector, m_Constant(&Splat)))
    return Splat.getSplatValue<Attribute>();
  auto Broadcast = Vector.getDefiningOp<vector::BroadcastOp>();
  return Broadcast && !isa<VectorType>(Broadcast.getSourceType())
             ? getAsOpFoldResult(Broadcast.getSource())
             : nullptr;
}

bool Patchwork::addPiece(Value Piece, Pair Start) {
  if (auto Join = Piece.getDefiningOp<tpu::ConcatenateOp>())
    return Piece.hasOneUse() && addPieces(Join, Start);
  ArrayRef<int64_t> Sizes = getShape(Piece);
  Cell &Added = Cells.emplace_back(Start, Pair{Sizes[0], Sizes[1]}, 0);
  OpFoldResult Own = findFill(Piece);
  if (!Own)
    return addTerms(Piece, Added);
  if (!Fill)
    Fill = Own;
  return Fill == Own;
}

bool Patchwork::addPieces(tpu::ConcatenateOp Join, Pair Start) {
  for (Value Piece : Join.getSources()) {
    if (!addPiece(Piece, Start))
      return false;
    Start[Join.getDimension()] += getShape(Piece)[Join.getDimension()];
  }
  return true;
}

std::optional<Patchwork> Patchwork::match(tpu::ConcatenateOp Join) {
  Patchwork Work;
  if (Join.getType().getRank() != 2 || !Work.addPieces(Join, {}) || !Work.Model)
    return std::nullopt;
  // An operand may have no rows or columns for a filled cell.
  for (auto [From, Size] : llvm::zip(Work.Sources, Join.getType().getShape()))
    if (unsigned Free = 1 - From.SummedDim;
        From.Start[Free] < 0 ||
        From.Start[Free] + Size > getShape(From.Whole)[Free])
      return std::nullopt;
  return Work;
}

Value Patchwork::multiply(ImplicitLocOpBuilder &B, VectorType Result,
                          int64_t Begin, int64_t End) const {
  SmallVector<Value> Operands;
  for (auto [From, Size] : llvm::zip(Sources, Result.getShape())) {
    Pair Offsets = From.Start, Sizes = {Size, Size};
    Offsets[From.SummedDim] += Begin;
    Sizes[From.SummedDim] = End - Begin;
    Operands.push_back(B.createOrFold<ExtractStridedSliceOp>(
        From.Whole, ArrayRef(Offsets), ArrayRef(Sizes),
        ArrayRef<int64_t>{1, 1}));
  }
  Operands.push_back(arith::ConstantOp::create(B, B.getZeroAttr(Result)));
  Operation *Product = B.clone(*Model);
  Product->setOperands(Operands);
  Product->getResult(0).setType(Result);
  return Product->getResult(0);
}

Value Patchwork::createFill(ImplicitLocOpBuilder &B, VectorType Result) const {
  if (!Fill)
    return nullptr;
  if (auto Scalar = dyn_cast<Value>(Fill))
    return vector::BroadcastOp::create(B, Result, Scalar);
  return arith::ConstantOp::create(
      B, DenseElementsAttr::get(Result, cast<Attribute>(Fill)));
}
