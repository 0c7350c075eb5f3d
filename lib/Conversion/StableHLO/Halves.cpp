//===- Halves.cpp - Work on halves of registers ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A rotary embedding splits the lanes in two, works on each half and joins
// them. The halves are the first and the last lanes, or the even and the odd.
// Doing both halves' work at once fills the registers, and leaves one exchange.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

namespace {
struct Halves {
  bool AreInterleaved;

  bool areHalves(SliceOp Low, SliceOp High) const;
  bool canJoin(Value LowHalf, Value HighHalf, unsigned Depth = 0) const;
  Tensor choose(Tensor Low, Tensor High) const;
  Tensor exchange(Tensor Whole) const;
  Tensor putTogether(Tensor Low, Tensor High) const;
  Tensor join(Tensor LowHalf, Tensor HighHalf) const;
  Tensor joinOpposed(Tensor LowHalf, Tensor HighHalf, bool NegatesLow) const;
};
} // namespace

/// Whether two slices are the halves of their operand's lanes, in any order.
bool Halves::areHalves(SliceOp Low, SliceOp High) const {
  int64_t Half = getShape(Low).back(), Last = getRank(Low) - 1;
  int64_t Distance = AreInterleaved ? 1 : Half;
  DimVector Strides(Last, 1);
  Strides.push_back(AreInterleaved ? 2 : 1);
  return Low.getOperand() == High.getOperand() &&
         getShape(Low.getOperand()) ==
             Dims(withSize(getShape(Low), Last, 2 * Half)) &&
         Low.getStrides() == Dims(Strides) &&
         High.getStrides() == Dims(Strides) &&
         Low.getStartIndices().back() + High.getStartIndices().back() ==
             Distance &&
         Low.getStartIndices().back() % Distance == 0;
}

static bool areSumOrDifference(Operation *Low, Operation *High) {
  return isa<AddOp, SubOp>(Low) && isa<AddOp, SubOp>(High);
}

/// Whether the two are alike as far as tensors that are cheap to put together.
bool Halves::canJoin(Value LowHalf, Value HighHalf, unsigned Depth) const {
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

Tensor Halves::choose(Tensor Low, Tensor High) const {
  Tensor Lane = Low.builder().iota(Low.shape(), Low.rank() - 1);
  int64_t Middle = Low.shape().back() / 2;
  return select(AreInterleaved ? eq(Lane & 1, 0) : Lane < Middle, Low, High);
}

Tensor Halves::putTogether(Tensor Low, Tensor High) const {
  TensorBuilder &B = Low.builder();
  int64_t Last = Low.rank() - 1;
  Tensor Zero = B.splat({}, Low.element(), 0);
  return AreInterleaved ? choose(Low.padDim(Last, Zero, 0, 1, 1),
                                 High.padDim(Last, Zero, 1, 0, 1))
                        : B.concatenate({Low, High}, Last);
}

/// Elements that were narrower move before they are widened.
Tensor Halves::exchange(Tensor Whole) const {
  TensorBuilder &B = Whole.builder();
  if (auto Convert = Value(Whole).getDefiningOp<ConvertOp>();
      Convert && B(Convert.getOperand()).bits() < Whole.bits())
    return exchange(B(Convert.getOperand())).convert(Whole.element());
  int64_t Last = Whole.rank() - 1, Length = Whole.shape().back();
  auto Roll = [&](int64_t First) {
    return B.concatenate({Whole.sliceDim(Last, First, Length - First),
                          Whole.sliceDim(Last, 0, First)},
                         Last);
  };
  return AreInterleaved ? choose(Roll(1), Roll(Length - 1)) : Roll(Length / 2);
}

/// Joins two products with one of them negated, if each has a second factor
/// that is broadcast. That then takes the sign.
Tensor Halves::joinOpposed(Tensor LowHalf, Tensor HighHalf,
                           bool NegatesLow) const {
  TensorBuilder &B = LowHalf.builder();
  auto Low = Value(LowHalf).getDefiningOp<MulOp>(),
       High = Value(HighHalf).getDefiningOp<MulOp>();
  auto Shared =
      Low && High ? Low.getRhs().getDefiningOp<BroadcastOp>() : nullptr;
  if (!Shared || !LowHalf.isFloat())
    return {};
  Tensor First = B(Shared.getOperand());
  Tensor Second = B(High.getRhs().getDefiningOp()->getOperand(0));
  Tensor Factor = join(B(Low.getLhs()), B(High.getLhs()));
  return Factor *
         putTogether(NegatesLow ? -First : First, NegatesLow ? Second : -Second)
             .broadcast(Factor.shape(), Shared.getBroadcastDimensions());
}

Tensor Halves::join(Tensor LowHalf, Tensor HighHalf) const {
  TensorBuilder &B = LowHalf.builder();
  Operation *Low = Value(LowHalf).getDefiningOp(),
            *High = Value(HighHalf).getDefiningOp();
  int64_t Last = LowHalf.rank() - 1, Half = LowHalf.shape().back();
  DimVector Shape = withSize(LowHalf.shape(), Last, 2 * Half);
  if (auto Slice = dyn_cast<SliceOp>(Low))
    return Slice.getStartIndices().back() == 0
               ? B(Slice.getOperand())
               : exchange(B(Slice.getOperand()));
  if (auto Shared = dyn_cast<BroadcastOp>(Low))
    return putTogether(B(Low->getOperand(0)), B(High->getOperand(0)))
        .broadcast(Shape, Shared.getBroadcastDimensions());
  if (isa<NegOp>(Low) && !isa<NegOp>(High)) {
    Tensor Both = join(B(Low->getOperand(0)), HighHalf);
    return choose(-Both, Both);
  }
  if (Low->getName() != High->getName())
    if (Tensor Term = joinOpposed(B(Low->getOperand(1)), B(High->getOperand(1)),
                                  isa<SubOp>(Low)))
      return join(B(Low->getOperand(0)), B(High->getOperand(0))) + Term;
  Tensors Operands;
  for (auto [X, Y] : llvm::zip(Low->getOperands(), High->getOperands()))
    Operands.push_back(join(B(X), B(Y)));
  auto Apply = [&](Operation *Op) {
    return B.make(Op->getName().getStringRef(), Operands, Shape,
                  LowHalf.element(), Op->getAttrDictionary().getValue());
  };
  Tensor First = Apply(Low);
  return Low->getName() == High->getName() ? First : choose(First, Apply(High));
}

Tensor joinInterleaved(Tensor Even, Tensor Odd) {
  constexpr Halves Pairs{/*AreInterleaved=*/true};
  return Pairs.canJoin(Even, Odd) ? Pairs.join(Even, Odd) : Tensor();
}

Tensors joinHalves(TensorBuilder &B, ConcatenateOp Op) {
  constexpr Halves Sides{/*AreInterleaved=*/false};
  if (Op.getNumOperands() != 2 || Op.getDimension() + 1 != getRank(Op) ||
      getShape(Op).back() > NumLanes ||
      !Sides.canJoin(Op.getOperand(0), Op.getOperand(1)))
    return {};
  return {Sides.join(B(Op.getOperand(0)), B(Op.getOperand(1)))};
}

} // namespace tile::stablehlo
