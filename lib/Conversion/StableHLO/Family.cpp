//===- Family.cpp - Tensors that share a layout ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Family.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Dialect/StableHLO/Program.h"

using namespace mlir;

namespace tile::stablehlo {

bool isMatrixProduct(Operation *Op) {
  auto Dot = dyn_cast_if_present<DotGeneralOp>(Op);
  if (!Dot)
    return false;
  DotDimsAttr N = Dot.getDotDimensionNumbers();
  return N.getLhsContractingDimensions().size() == 1 &&
         getRank(Dot.getLhs()) == getRank(Dot) &&
         getRank(Dot.getRhs()) == getRank(Dot) &&
         std::ssize(N.getLhsBatchingDimensions()) + 2 == getRank(Dot);
}

/// The tensor that takes the order of the one that \p Use reads, or null.
static Value getFollower(OpOperand &Use) {
  Operation *User = Use.getOwner();
  if (User->hasTrait<Elementwise>())
    return User->getResult(0);
  auto Loop =
      dyn_cast<WhileOp>(isa<ReturnOp>(User) ? User->getParentOp() : User);
  return Loop && User->getParentRegion() != &Loop.getCond()
             ? Loop.getResult(Use.getOperandNumber())
             : nullptr;
}

static bool isFlexible(Value X) {
  Operation *Op = X.getDefiningOp();
  return Op ? Op->hasTrait<Elementwise>() || isa<WhileOp>(Op)
            : isa<WhileOp>(X.getParentBlock()->getParentOp());
}

void Family::add(Value Member) {
  if (auto Argument = dyn_cast<BlockArgument>(Member))
    Member =
        Argument.getOwner()->getParentOp()->getResult(Argument.getArgNumber());
  auto Loop = Member.getDefiningOp<WhileOp>();
  if (Members.insert(Member) && Loop)
    for (Region &Part : Loop->getRegions())
      Members.insert(
          Part.getArgument(cast<OpResult>(Member).getResultNumber()));
}

Family::Family(Value First) {
  bool HasProducts = isMatrixProduct(First.getDefiningOp());
  add(First);
  for (size_t Next = 0; Next != Members.size(); ++Next) {
    Value Member = Members[Next];
    for (OpOperand &Use : Member.getUses()) {
      if (Value Follower = getFollower(Use))
        add(Follower);
      else if (HasProducts && isMatrixProduct(Use.getOwner()) &&
               Use.getOperandNumber() == 0)
        add(Use.getOwner()->getResult(0));
      else
        Exits.push_back(&Use);
    }
    SmallVector<OpOperand *> Sources;
    if (auto Loop = Member.getDefiningOp<WhileOp>()) {
      unsigned Position = cast<OpResult>(Member).getResultNumber();
      Sources = {&Loop->getOpOperand(Position),
                 &Loop.getBody().front().back().getOpOperand(Position)};
    } else if (Operation *Op = Member.getDefiningOp();
               Op && !isMatrixProduct(Op)) {
      llvm::append_range(Sources,
                         llvm::make_pointer_range(Op->getOpOperands()));
    }
    for (OpOperand *Use : Sources) {
      if (isFlexible(Use->get()) ||
          (HasProducts && isMatrixProduct(Use->get().getDefiningOp())))
        add(Use->get());
      else
        Entries.push_back(Use);
    }
  }
}

void Family::setShape(Dims Shape) {
  for (Value Member : Members)
    Member.setType(cast<ShapedType>(Member.getType()).clone(Shape));
}

void Family::permute(Dims Order) {
  for (Value Member : Members)
    Member.setType(cast<ShapedType>(Member.getType())
                       .clone(pick(stablehlo::getShape(Member), Order)));
  for (OpOperand *Use : Entries)
    adapt(*Use, [&](Tensor X) { return X.transpose(Order); });
  for (OpOperand *Use : Exits)
    adapt(*Use, [&](Tensor X) {
      return X.transpose(invertPermutationVector(Order));
    });
}

void forEachFamily(func::FuncOp Entry, function_ref<void(Family &)> Visit) {
  SmallVector<Value> Tensors;
  Entry.walk([&](Operation *Op) {
    for (Value Result : Op->getResults())
      if (getRank(Result) > 1 && !isEmpty(Result) && isFlexible(Result))
        Tensors.push_back(Result);
  });
  DenseSet<Value> Seen;
  for (Value First : Tensors) {
    if (Seen.contains(First))
      continue;
    Family Related(First);
    Seen.insert_range(Related.Members);
    Visit(Related);
  }
}

void adapt(OpOperand &Use, function_ref<Tensor(Tensor)> Adapt) {
  OpBuilder Builder(Use.get().getContext());
  Builder.setInsertionPointAfterValue(Use.get());
  TensorBuilder B(Builder, Use.getOwner()->getLoc());
  Use.set(Adapt(B(Use.get())));
}

} // namespace tile::stablehlo
