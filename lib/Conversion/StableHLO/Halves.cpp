//===- Halves.cpp - Work on halves of registers ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A rotary embedding splits the lanes in two, works on each half and joins
// them. Doing both halves' work at once fills the registers, and leaves one
// roll.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

/// Whether two slices are the halves of their operand's lanes, in any order.
static bool areHalves(SliceOp Low, SliceOp High) {
  int64_t Half = getShape(Low).back(), Last = getRank(Low) - 1;
  return Low.getOperand() == High.getOperand() &&
         getShape(Low.getOperand()) ==
             Dims(withSize(getShape(Low), Last, 2 * Half)) &&
         areAllOnes(Low.getStrides()) && areAllOnes(High.getStrides()) &&
         Low.getStartIndices().back() + High.getStartIndices().back() == Half &&
         Low.getStartIndices().back() % Half == 0;
}

static bool areSumOrDifference(Operation *Low, Operation *High) {
  return isa<AddOp, SubOp>(Low) && isa<AddOp, SubOp>(High);
}

/// Whether the two are alike as far as tensors that are cheap to put together.
static bool canJoin(Value LowHalf, Value HighHalf, unsigned Depth) {
  constexpr unsigned MaxDepth = 5;
  Operation *Low = LowHalf.getDefiningOp(), *High = HighHalf.getDefiningOp();
  if (!Low || !High || Depth > MaxDepth ||
      LowHalf.getType() != HighHalf.getType())
    return false;
  if (isa<SliceOp>(Low) && isa<SliceOp>(High))
    return Depth > 0 && areHalves(cast<SliceOp>(Low), cast<SliceOp>(High));
  if (auto Shared = dyn_cast<BroadcastOp>(Low))
    return Depth > 0 && isa<BroadcastOp>(High) &&
           Low->getOperand(0).getType() == High->getOperand(0).getType() &&
           Shared.getBroadcastDimensions() ==
               cast<BroadcastOp>(High).getBroadcastDimensions() &&
           llvm::is_contained(Shared.getBroadcastDimensions(),
                              getRank(LowHalf) - 1) &&
           getShape(Shared.getOperand()).back() == getShape(LowHalf).back();
  if (isa<NegOp>(Low) && !isa<NegOp>(High))
    return canJoin(Low->getOperand(0), HighHalf, Depth + 1);
  return Low->hasTrait<Elementwise>() && Low->hasOneUse() &&
         High->hasOneUse() &&
         (areSumOrDifference(Low, High) ||
          (Low->getName() == High->getName() &&
           Low->getAttrDictionary() == High->getAttrDictionary())) &&
         llvm::all_of(llvm::zip(Low->getOperands(), High->getOperands()),
                      [&](auto Pair) {
                        return canJoin(std::get<0>(Pair), std::get<1>(Pair),
                                       Depth + 1);
                      });
}

/// Elements that were narrower move before they are widened.
static Tensor exchangeHalves(Tensor Whole) {
  TensorBuilder &B = Whole.builder();
  if (auto Convert = Value(Whole).getDefiningOp<ConvertOp>();
      Convert && B(Convert.getOperand()).bits() < Whole.bits())
    return exchangeHalves(B(Convert.getOperand())).convert(Whole.element());
  int64_t Last = Whole.rank() - 1, Half = Whole.shape().back() / 2;
  return B.concatenate(
      {Whole.sliceDim(Last, Half, Half), Whole.sliceDim(Last, 0, Half)}, Last);
}

static Tensor join(Tensor LowHalf, Tensor HighHalf) {
  TensorBuilder &B = LowHalf.builder();
  Operation *Low = Value(LowHalf).getDefiningOp(),
            *High = Value(HighHalf).getDefiningOp();
  int64_t Last = LowHalf.rank() - 1, Half = LowHalf.shape().back();
  DimVector Shape = withSize(LowHalf.shape(), Last, 2 * Half);
  auto Choose = [&](Tensor First, Tensor Second) {
    return select(B.iota(Shape, Last) < Half, First, Second);
  };
  if (auto Slice = dyn_cast<SliceOp>(Low))
    return Slice.getStartIndices().back() == 0
               ? B(Slice.getOperand())
               : exchangeHalves(B(Slice.getOperand()));
  if (auto Shared = dyn_cast<BroadcastOp>(Low))
    return B
        .concatenate(B({Low->getOperand(0), High->getOperand(0)}),
                     getRank(Shared.getOperand()) - 1)
        .broadcast(Shape, Shared.getBroadcastDimensions());
  if (isa<NegOp>(Low) && !isa<NegOp>(High)) {
    Tensor Both = join(B(Low->getOperand(0)), HighHalf);
    return Choose(-Both, Both);
  }
  Tensors Operands;
  for (auto [X, Y] : llvm::zip(Low->getOperands(), High->getOperands()))
    Operands.push_back(join(B(X), B(Y)));
  auto Apply = [&](Operation *Op) {
    return B.make(Op->getName().getStringRef(), Operands, Shape,
                  LowHalf.element(), Op->getAttrDictionary().getValue());
  };
  Tensor First = Apply(Low);
  return Low->getName() == High->getName() ? First : Choose(First, Apply(High));
}

Tensors joinHalves(TensorBuilder &B, ConcatenateOp Op) {
  if (Op.getNumOperands() != 2 || Op.getDimension() + 1 != getRank(Op) ||
      getShape(Op).back() > NumLanes ||
      !canJoin(Op.getOperand(0), Op.getOperand(1), 0))
    return {};
  return {join(B(Op.getOperand(0)), B(Op.getOperand(1)))};
}

} // namespace tile::stablehlo
