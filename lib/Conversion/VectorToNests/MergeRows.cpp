//===- MergeRows.cpp - One shape for a product and its neighbours ---------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A product has one batch dimension and one of rows, and shares its loop only
// with work of that shape. So where it has several, they are merged in all the
// work that is connected to it. The rank stays: 2x16x128x128 becomes
// 1x32x128x128, which leaves the operations' attributes as they are.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "tile/Conversion/VectorToNests/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_MERGEROWSPASS
#include "tile/Conversion/VectorToNests/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using vector::ShapeCastOp;

/// How many of \p Dims count up from \p First.
static int64_t countRun(ArrayRef<int64_t> Dims, int64_t First) {
  int64_t Count = 0;
  while (Count < std::ssize(Dims) && Dims[Count] == First + Count)
    ++Count;
  return Count;
}

/// The leading dimensions that are batches in both operands and the result, and
/// the rows that follow them in the left operand and the result.
static std::pair<int64_t, int64_t> countLeading(tpu::MatmulOp Op) {
  tpu::DotDimensionNumbersAttr Dims = Op.getEffectiveDimensionNumbers();
  int64_t Batches = Dims.getLhsBatchDims().size();
  int64_t Rows = countRun(Dims.getLhsNonContractingDims(), Batches);
  ArrayRef<int64_t> Order = Dims.getOutputDimOrder();
  for (int64_t Dim : llvm::seq(Order.empty() ? 0 : Batches + Rows))
    if (Order[2 * Dim] != 0 || Order[2 * Dim + 1] != Dim)
      return {0, 0};
  if (countRun(Dims.getLhsBatchDims(), 0) != Batches ||
      countRun(Dims.getRhsBatchDims(), 0) != Batches)
    return {0, 0};
  return {Batches, Rows};
}

namespace {
/// Merges the dimensions from `First` on, in vectors that start with `Prefix`.
class Merger {
public:
  Merger(ArrayRef<int64_t> Prefix, int64_t First)
      : Prefix(Prefix), First(First) {}

  void spreadFrom(Operation *Product) const;

private:
  bool hasPrefix(Value Vector) const;
  /// Whether \p Op treats all of its vectors' first dimensions alike.
  bool canMerge(Operation *Op) const;
  bool follows(OpOperand &Use) const;
  VectorType merge(Value Vector) const;
  void rewrite(Operation *Op) const;

  SmallVector<int64_t> Prefix;
  int64_t First;
};
} // namespace

bool Merger::hasPrefix(Value Vector) const {
  auto Type = dyn_cast<VectorType>(Vector.getType());
  return Type && Type.getShape().take_front(Prefix.size()) == ArrayRef(Prefix);
}

bool Merger::canMerge(Operation *Op) const {
  if (!Op || Op->getNumResults() != 1 || !hasPrefix(Op->getResult(0)))
    return false;
  int64_t End = Prefix.size();
  return TypeSwitch<Operation *, bool>(Op)
      .Case([&](tpu::MatmulOp Product) {
        auto [Batches, Rows] = countLeading(Product);
        return End <= Batches || (First >= Batches && End <= Batches + Rows);
      })
      .Case([&](vector::MultiDimReductionOp Reduction) {
        return llvm::all_of(Reduction.getReductionDims(),
                            [&](int64_t Dim) { return Dim >= End; });
      })
      .Case([&](vector::BroadcastOp Broadcast) {
        return hasPrefix(Broadcast.getSource()) &&
               cast<VectorType>(Broadcast.getSourceType()).getRank() ==
                   Broadcast.getResultVectorType().getRank();
      })
      .Case([&](tpu::TransposeOp Transpose) {
        return countRun(Transpose.getPermutation(), 0) >= End;
      })
      .Case([&](ShapeCastOp Cast) { return hasPrefix(Cast.getSource()); })
      .Default([](Operation *Other) {
        return Other->hasTrait<OpTrait::Elementwise>();
      });
}

/// Whether an operand of a merged operation is merged too.
bool Merger::follows(OpOperand &Use) const {
  auto Product = dyn_cast<tpu::MatmulOp>(Use.getOwner());
  if (Product && &Use == &Product.getRhsMutable())
    return First < countLeading(Product).first;
  return isa<VectorType>(Use.get().getType());
}

VectorType Merger::merge(Value Vector) const {
  auto Type = cast<VectorType>(Vector.getType());
  SmallVector<int64_t> Sizes(Type.getShape());
  for (int64_t Dim : llvm::seq<int64_t>(First, Prefix.size() - 1))
    Sizes[Dim + 1] *= std::exchange(Sizes[Dim], 1);
  return Type.cloneWith(Sizes, Type.getElementType());
}

/// Casts between merged operations cancel.
void Merger::rewrite(Operation *Op) const {
  ImplicitLocOpBuilder B(Op->getLoc(), Op);
  for (OpOperand &Use : Op->getOpOperands()) {
    if (!follows(Use))
      continue;
    Value Source = Use.get();
    VectorType Merged = merge(Source);
    auto Earlier = Source.getDefiningOp<ShapeCastOp>();
    if (SplatElementsAttr Splat; matchPattern(Source, m_Constant(&Splat)))
      Use.set(arith::ConstantOp::create(B, Splat.resizeSplat(Merged)));
    else if (Earlier && Earlier.getSource().getType() == Merged)
      Use.set(Earlier.getSource());
    else
      Use.set(ShapeCastOp::create(B, Merged, Source));
    if (Earlier && Earlier->use_empty())
      Earlier.erase();
  }
  Value Result = Op->getResult(0);
  B.setInsertionPointAfter(Op);
  auto Back = ShapeCastOp::create(B, Result.getType(), Result);
  Result.replaceAllUsesExcept(Back, Back);
  Result.setType(merge(Result));
}

void Merger::spreadFrom(Operation *Product) const {
  llvm::SetVector<Operation *> Members;
  auto Add = [&](Operation *Op) {
    if (canMerge(Op) && Op->getBlock() == Product->getBlock())
      Members.insert(Op);
  };
  Add(Product);
  for (size_t Next = 0; Next != Members.size(); ++Next) {
    Operation *Member = Members[Next];
    for (OpOperand &Use : Member->getOpOperands())
      if (follows(Use))
        Add(Use.get().getDefiningOp());
    for (OpOperand &Use : Member->getUses())
      if (follows(Use))
        Add(Use.getOwner());
  }
  SmallVector<Operation *> Ordered(Members.getArrayRef());
  llvm::sort(Ordered,
             [](Operation *A, Operation *B) { return A->isBeforeInBlock(B); });
  for (Operation *Member : Ordered)
    rewrite(Member);
}

static void mergeDims(tpu::MatmulOp Product, int64_t First, int64_t Count) {
  ArrayRef<int64_t> Prefix =
      Product.getType().getShape().take_front(First + Count);
  if (nest::dropUnitDims(Prefix.drop_front(First)).size() > 1)
    Merger(Prefix, First).spreadFrom(Product);
}

namespace {
struct MergeRows : tile::impl::MergeRowsPassBase<MergeRows> {
  void runOnOperation() override {
    SmallVector<tpu::MatmulOp> Products;
    getOperation().walk([&](tpu::MatmulOp Op) { Products.push_back(Op); });
    for (tpu::MatmulOp Product : Products) {
      auto [Batches, Rows] = countLeading(Product);
      mergeDims(Product, 0, Batches);
      // Rows that end within a packed register would all have to move.
      if (Rows > 1 && Product.getType().getDimSize(Batches + Rows - 1) %
                              (2 * nest::RegisterHeight) ==
                          0)
        mergeDims(Product, Batches, Rows);
    }
  }
};
} // namespace
