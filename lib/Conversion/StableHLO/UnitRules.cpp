//===- UnitRules.cpp - Remove dimensions of size 1 ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A last dimension of size 1 fills one lane of 128, in memory and in registers.
// These rules move such dimensions into reshapes, which then cancel.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tile::stablehlo {

static DimVector getLongDims(Dims Shape) {
  return llvm::filter_to_vector(llvm::seq<int64_t>(Shape.size()),
                                [&](int64_t Dim) { return Shape[Dim] != 1; });
}

static Tensors squeezeBroadcast(TensorBuilder &B, BroadcastOp Op) {
  Tensor X = B(Op.getOperand());
  Dims Mapping = Op.getBroadcastDimensions();
  if (X.rank() && llvm::is_sorted(Mapping) &&
      dropUnits(X.shape()) == dropUnits(getShape(Op)))
    return {X.reshape(getShape(Op))};
  // One element stays in a vector, since a scalar is slow to extract.
  DimVector Long = getLongDims(X.shape());
  if (Long.empty() || std::ssize(Long) == X.rank())
    return {};
  return {X.reshape(dropUnits(X.shape()))
              .broadcast(getShape(Op), pick(Mapping, Long))};
}

/// Takes a reshape that only adds or drops units into what makes its operand.
static Tensors absorbReshape(TensorBuilder &B, ReshapeOp Op) {
  Tensor X = B(Op.getOperand());
  if (!X.rank())
    return {X.broadcast(getShape(Op))};
  if (dropUnits(X.shape()) != dropUnits(getShape(Op)))
    return {};
  DimVector Renamed(X.rank(), -1);
  for (auto [From, To] :
       llvm::zip(getLongDims(X.shape()), getLongDims(getShape(Op))))
    Renamed[From] = To;
  if (auto Iota = Op.getOperand().getDefiningOp<IotaOp>();
      Iota && X.element().isSignlessInteger(32)) {
    int64_t Dim = Renamed[Iota.getIotaDimension()];
    return {Dim < 0 ? B(Op.getResult()).like(0) : B.iota(getShape(Op), Dim)};
  }
  auto Inner = Op.getOperand().getDefiningOp<BroadcastOp>();
  if (!Inner || llvm::is_contained(getShape(Inner.getOperand()), 1))
    return {};
  return {B(Inner.getOperand())
              .broadcast(getShape(Op),
                         pick(Renamed, Inner.getBroadcastDimensions()))};
}

static Tensors squeezeTranspose(TensorBuilder &B, TransposeOp Op) {
  Tensor X = B(Op.getOperand());
  DimVector Long = getLongDims(X.shape());
  if (std::ssize(Long) == X.rank())
    return {};
  DimVector Order = pick(Op.getPermutation(), getLongDims(getShape(Op)));
  for (int64_t &Dim : Order)
    Dim = llvm::find(Long, Dim) - Long.begin();
  if (!llvm::is_sorted(Order))
    X = X.reshape(dropUnits(X.shape())).transpose(Order);
  return {X.reshape(getShape(Op))};
}

/// A dimension of size 1 before the last fills one sublane of 8.
static Tensors squeezeRows(TensorBuilder &B, Operation *Op) {
  if (!Op->hasTrait<Elementwise>())
    return {};
  Dims Shape = getShape(Op->getResult(0));
  DimVector Long = dropUnits(Shape);
  if (Long.size() < 2 || Shape.end()[-2] != 1)
    return {};
  Tensors X = B(Op->getOperands());
  for (Tensor &Operand : X)
    Operand = Operand.reshape(Long);
  return {B.make(Op->getName().getStringRef(), X, Long,
                 getElementTypeOrSelf(Op->getResult(0)), Op->getAttrs())
              .reshape(Shape)};
}

static Tensors squeezeLast(TensorBuilder &B, Operation *Op) {
  if (!Op->hasTrait<Elementwise>() &&
      !isa<SliceOp, DynamicSliceOp, PadOp, ConcatenateOp>(Op))
    return {};
  Dims Shape = getShape(Op->getResult(0));
  Tensors X = B(Op->getOperands());
  auto Pad = dyn_cast<PadOp>(Op);
  if (Shape.size() < 2 || Shape.back() != 1 || X[0].shape().back() != 1 ||
      (Pad && Pad.getEdgePaddingLow().back()))
    return {};
  for (Tensor &Operand : X)
    if (Operand.rank())
      Operand = Operand.reshape(Operand.shape().drop_back());
  Dims Short = Shape.drop_back();
  Tensor Result =
      TypeSwitch<Operation *, Tensor>(Op)
          .Case([&](SliceOp Slice) {
            return X[0].slice(Slice.getStartIndices().drop_back(), Short,
                              Slice.getStrides().drop_back());
          })
          .Case([&](DynamicSliceOp) {
            return X[0].sliceAt(ArrayRef(X).drop_front().drop_back(), Short);
          })
          .Case([&](PadOp) {
            return X[0].pad(X[1], Pad.getEdgePaddingLow().drop_back(),
                            Pad.getEdgePaddingHigh().drop_back(),
                            Pad.getInteriorPadding().drop_back());
          })
          .Default([&](Operation *) {
            return B.make(Op->getName().getStringRef(), X, Short,
                          getElementTypeOrSelf(Op->getResult(0)),
                          Op->getAttrs());
          });
  return {Result.reshape(Shape)};
}

void addUnitRules(RuleSet &Rules) {
  Rules.addAll(squeezeBroadcast, absorbReshape, squeezeTranspose, squeezeRows,
               squeezeLast);
}

} // namespace tile::stablehlo
