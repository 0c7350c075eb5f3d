//===- PieceMerger.cpp - One operation for many like pieces ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PieceMerger.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace tile;
using vector::ExtractStridedSliceOp;

bool tile::areNeighbours(ArrayRef<ValueRange> Indices, unsigned Dim,
                         int64_t Step) {
  std::optional<int64_t> Start = getConstantIntValue(Indices.front()[Dim]);
  for (auto [Number, Own] : llvm::enumerate(Indices))
    for (auto [Axis, Index, First] : llvm::enumerate(Own, Indices.front()))
      if (Axis == Dim ? !Start || !isConstantIntValue(
                                      Index, *Start + int64_t(Number) * Step)
                      : !isEqualConstantIntOrValue(Index, First))
        return false;
  return true;
}

bool tile::isTouchedBetween(Operation *First, Operation *Last, Value Root,
                            bool OrRead,
                            function_ref<bool(Operation *)> IsHarmless) {
  for (Operation *Op = First; Op != Last; Op = Op->getNextNode()) {
    bool Touches = TypeSwitch<Operation *, bool>(Op)
                       .Case([&](tpu::VectorLoadOp Load) {
                         return OrRead && getRootBuffer(Load.getBase()) == Root;
                       })
                       .Case([&](tpu::VectorStoreOp Store) {
                         return getRootBuffer(Store.getBase()) == Root;
                       })
                       .Case<cf::AssertOp>([](auto) { return false; })
                       .Default([](Operation *Other) {
                         return !isMemoryEffectFree(Other);
                       });
    if (Touches && !IsHarmless(Op))
      return true;
  }
  return false;
}

static ArrayRef<int64_t> getShape(Value Vector) {
  auto Type = dyn_cast<VectorType>(Vector.getType());
  return Type ? Type.getShape() : ArrayRef<int64_t>();
}

static bool shareOperand(ArrayRef<Operation *> Ops, unsigned Number) {
  return llvm::all_of(Ops, [&](Operation *Op) {
    return Op->getOperand(Number) == Ops.front()->getOperand(Number);
  });
}

static SmallVector<int64_t> getOffsets(Operation *Op) {
  auto Slice = cast<ExtractStridedSliceOp>(Op);
  SmallVector<int64_t> Offsets;
  Slice.getOffsets(Offsets);
  Offsets.resize(Slice.getType().getRank());
  return Offsets;
}

/// The dimension of \p From that is \p Dim of \p To, in a reshape.
static std::optional<unsigned>
findReshaped(ArrayRef<int64_t> From, ArrayRef<int64_t> To, unsigned Dim) {
  for (auto [Number, Size] : llvm::enumerate(From))
    if (Size == To[Dim] && llvm::product_of(From.take_front(Number)) ==
                               llvm::product_of(To.take_front(Dim)))
      return Number;
  return std::nullopt;
}

Value PieceMerger::mergeOperand(Operations Ops, unsigned Number, unsigned Dim) {
  return merge(llvm::map_to_vector(
                   Ops, [&](Operation *Op) { return Op->getOperand(Number); }),
               Dim);
}

/// \p Operands start as those of the first operation.
bool PieceMerger::findOperands(Operations Ops, unsigned Dim,
                               MutableArrayRef<Value> Operands) {
  Operation *First = Ops.front();
  ArrayRef<int64_t> Sizes = getShape(First->getResult(0));
  ArrayRef<int64_t> Source = Operands.empty() ? Sizes : getShape(Operands[0]);
  auto Merge = [&](unsigned Number, unsigned Along) {
    return bool(Operands[Number] = mergeOperand(Ops, Number, Along));
  };
  auto MergeAll = [&] {
    return llvm::all_of(llvm::seq<unsigned>(Operands.size()), [&](unsigned I) {
      return getShape(Operands[I]).empty() ? shareOperand(Ops, I)
                                           : Merge(I, Dim);
    });
  };
  return TypeSwitch<Operation *, bool>(First)
      .Case([&](arith::ConstantOp Constant) {
        return isa<SplatElementsAttr>(Constant.getValue());
      })
      .Case([&](tpu::VectorLoadOp Load) {
        auto Indices = llvm::map_to_vector(Ops, [](Operation *Op) {
          return ValueRange(cast<tpu::VectorLoadOp>(Op).getIndices());
        });
        auto IsEarlier = [](Operation *A, Operation *B) {
          return A->isBeforeInBlock(B);
        };
        return !Load.getMask() && Load.getStrides().empty() &&
               shareOperand(Ops, 0) &&
               areNeighbours(Indices, Dim, Sizes[Dim]) &&
               !isTouchedBetween(*llvm::min_element(Ops, IsEarlier),
                                 *llvm::max_element(Ops, IsEarlier),
                                 getRootBuffer(Load.getBase()),
                                 /*OrRead=*/false,
                                 [](Operation *) { return false; });
      })
      .Case([&](ExtractStridedSliceOp) {
        bool IsWhole = Source[Dim] == Sizes[Dim];
        SmallVector<int64_t> Offsets = getOffsets(First);
        for (Operation *Op : Ops) {
          if (getOffsets(Op) != Offsets)
            return false;
          Offsets[Dim] += IsWhole ? 0 : Sizes[Dim];
        }
        return IsWhole ? Merge(0, Dim) : shareOperand(Ops, 0);
      })
      .Case([&](vector::ShapeCastOp) {
        std::optional<unsigned> Along = findReshaped(Source, Sizes, Dim);
        return Along && Merge(0, *Along);
      })
      .Case([&](vector::BroadcastOp) {
        int64_t Along = int64_t(Dim + Source.size()) - std::ssize(Sizes);
        return Along >= 0 && Source[Along] == Sizes[Dim] ? Merge(0, Along)
                                                         : shareOperand(Ops, 0);
      })
      .Case([&](vector::MultiDimReductionOp Reduction) {
        SmallVector<bool> Reduced = Reduction.getReductionMask();
        auto Kept =
            llvm::filter_to_vector(llvm::seq<unsigned>(Source.size()),
                                   [&](unsigned I) { return !Reduced[I]; });
        return Merge(0, Kept[Dim]) && Merge(1, Dim);
      })
      .Case([&](tpu::ConcatenateOp Join) {
        return Join.getDimension() != Dim && MergeAll();
      })
      .Case([&](tpu::MatmulOp Product) {
        tpu::DotDimensionNumbersAttr Dims =
            Product.getEffectiveDimensionNumbers();
        ArrayRef<int64_t> Free = Dim == 0 ? Dims.getLhsNonContractingDims()
                                          : Dims.getRhsNonContractingDims();
        ArrayRef<int64_t> Order = Dims.getOutputDimOrder();
        return Sizes.size() == 2 && Dims.getLhsBatchDims().empty() &&
               Free.size() == 1 && (Order.empty() || Order[2 * Dim] == Dim) &&
               shareOperand(Ops, 1 - Dim) && Merge(Dim, Free.front()) &&
               Merge(2, Dim);
      })
      .Default([&](Operation *) {
        return First->hasTrait<OpTrait::Elementwise>() &&
               isMemoryEffectFree(First) && MergeAll();
      });
}

Value PieceMerger::build(ArrayRef<Value> Pieces, unsigned Dim) {
  SmallVector<Operation *, 0> Ops;
  Operation *First = Pieces.front().getDefiningOp(), *Last = First;
  for (Value Piece : Pieces) {
    Operation *Op = Ops.emplace_back(Piece.getDefiningOp());
    if (!Op || Op->getName() != First->getName() ||
        Op->getBlock() != First->getBlock() || Op->getNumResults() != 1 ||
        Piece.getType() != Pieces.front().getType() ||
        !llvm::equal(Op->getOperandTypes(), First->getOperandTypes()) ||
        (!isa<ExtractStridedSliceOp>(Op) &&
         Op->getAttrDictionary() != First->getAttrDictionary()))
      return nullptr;
    Last = Last->isBeforeInBlock(Op) ? Op : Last;
  }
  SmallVector<Value> Operands(First->getOperands());
  if (!findOperands(Ops, Dim, Operands))
    return nullptr;

  SmallVector<int64_t> Sizes(getShape(Pieces.front()));
  Sizes[Dim] *= std::ssize(Pieces);
  auto Type = VectorType::get(Sizes, getElementTypeOrSelf(Pieces.front()));
  OpBuilder B(Last);
  Operation *Whole;
  if (isa<ExtractStridedSliceOp>(First)) {
    Whole = ExtractStridedSliceOp::create(
        B, First->getLoc(), Operands[0], getOffsets(First), Sizes,
        SmallVector<int64_t>(Sizes.size(), 1));
  } else {
    Whole = B.clone(*First);
    Whole->setOperands(Operands);
    Whole->getResult(0).setType(Type);
  }
  if (auto Constant = dyn_cast<arith::ConstantOp>(Whole))
    Constant.setValueAttr(
        cast<SplatElementsAttr>(Constant.getValue()).resizeSplat(Type));
  Built[Whole] = std::move(Ops);
  return Whole->getResult(0);
}

Value PieceMerger::merge(ArrayRef<Value> Pieces, unsigned Dim) {
  constexpr unsigned MaxDepth = 256;
  std::vector<void *> Key;
  for (Value Piece : Pieces)
    Key.push_back(Piece.getAsOpaquePointer());
  auto [Entry, IsNew] = Known.try_emplace({std::move(Key), Dim});
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (IsNew && Depth < MaxDepth)
    Entry->second = build(Pieces, Dim);
  return Entry->second;
}

void PieceMerger::collectReplaced(
    Value Merged, llvm::SetVector<Operation *> &Replaced) const {
  llvm::SetVector<Operation *> Wholes;
  Wholes.insert(Merged.getDefiningOp());
  for (size_t Next = 0; Next != Wholes.size(); ++Next) {
    const auto *Found = Built.find(Wholes[Next]);
    if (Found == Built.end())
      continue;
    Replaced.insert_range(Found->second);
    for (Value Operand : Found->first->getOperands())
      Wholes.insert(Operand.getDefiningOp());
  }
}

void PieceMerger::discardUnused() {
  for (Operation *Whole : llvm::reverse(llvm::make_first_range(Built)))
    if (Whole->use_empty())
      Whole->erase();
  Built.clear();
  Known.clear();
}
