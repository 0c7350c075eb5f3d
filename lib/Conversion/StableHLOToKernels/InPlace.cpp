//===- InPlace.cpp - Arrays that are updated where they are ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InPlace.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tile::stablehlo {

/// On a case: for each result, what getThreadedArgument gives, or -1.
static constexpr StringLiteral ThreadedAttr = "tile.threaded";

static uint64_t getResultNumber(AliasAttr Alias) {
  ArrayRef<int64_t> Path = Alias.getOutputTupleIndices();
  return Path.empty() ? 0 : Path[0];
}

FailureOr<SmallVector<Value>> findAliases(CustomCallOp Op) {
  SmallVector<Value> Overwritten(Op.getNumResults());
  if (!Op.getOutputOperandAliases())
    return Overwritten;
  for (auto Alias : Op.getOutputOperandAliases()->getAsRange<AliasAttr>()) {
    uint64_t Result = getResultNumber(Alias), Operand = Alias.getOperandIndex();
    if (Result >= Op.getNumResults() || Operand >= Op.getNumOperands() ||
        !Alias.getOperandTupleIndices().empty() ||
        Op.getType(Result) != Op.getOperand(Operand).getType())
      return Op.emitError("an alias must join an operand and a result of the "
                          "same type");
    Overwritten[Result] = Op.getOperand(Operand);
  }
  return Overwritten;
}

std::optional<unsigned> getThreadedArgument(OpResult Result) {
  auto List = Result.getOwner()->getAttrOfType<DenseI32ArrayAttr>(ThreadedAttr);
  if (!List || List[Result.getResultNumber()] < 0)
    return std::nullopt;
  return List[Result.getResultNumber()];
}

Value getUpdatedTensor(Value Tensor) {
  auto Result = dyn_cast<OpResult>(Tensor);
  Operation *Op = Tensor.getDefiningOp();
  if (isa_and_present<DynamicUpdateSliceOp, ScatterOp, WhileOp, BarrierOp,
                      AwaitOp>(Op))
    return Op->getOperand(Result.getResultNumber());
  if (isa_and_present<CaseOp>(Op)) {
    std::optional<unsigned> Position = getThreadedArgument(Result);
    return Position ? Op->getOperand(1 + *Position) : nullptr;
  }
  auto Call = dyn_cast_if_present<CustomCallOp>(Op);
  if (Call && Call.getOutputOperandAliases())
    for (auto Alias : Call.getOutputOperandAliases()->getAsRange<AliasAttr>())
      if (getResultNumber(Alias) == Result.getResultNumber() &&
          uint64_t(Alias.getOperandIndex()) < Op->getNumOperands() &&
          Op->getOperand(Alias.getOperandIndex()).getType() == Tensor.getType())
        return Op->getOperand(Alias.getOperandIndex());
  return nullptr;
}

bool isEverUpdated(Value Tensor) {
  return llvm::any_of(Tensor.getUsers(), [&](Operation *User) {
    return llvm::any_of(User->getResults(), [&](Value Result) {
      return getUpdatedTensor(Result) == Tensor;
    });
  });
}

/// The tensor from outside that \p Branch updates to give a result, or null.
static Value findOuterSource(Region &Branch, unsigned Number) {
  Value Tensor = Branch.front().back().getOperand(Number);
  while (Tensor && Tensor.getParentRegion() == &Branch)
    Tensor = getUpdatedTensor(Tensor);
  return Tensor;
}

static void threadUpdates(CaseOp Case) {
  SmallVector<int32_t> Positions(Case.getNumResults(), -1);
  for (auto [Number, Position] : llvm::enumerate(Positions)) {
    Value Source = findOuterSource(Case->getRegion(0), Number);
    if (!Source || isScalar(Source) || isEmpty(Source) ||
        Source.getDefiningOp<ConstantOp>() ||
        llvm::any_of(Case->getRegions(), [&](Region &Branch) {
          return findOuterSource(Branch, Number) != Source;
        }))
      continue;
    Position = Case->getNumOperands() - 1;
    Case->insertOperands(Case->getNumOperands(), Source);
    for (Region &Branch : Case->getRegions())
      replaceAllUsesInRegionWith(
          Source, Branch.addArgument(Source.getType(), Source.getLoc()),
          Branch);
  }
  Case->setAttr(ThreadedAttr,
                DenseI32ArrayAttr::get(Case.getContext(), Positions));
}

void threadUpdatesThroughCases(func::FuncOp Entry) {
  Entry.walk(threadUpdates);
}

} // namespace tile::stablehlo
