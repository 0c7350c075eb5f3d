//===- NestOps.cpp - Verifiers of statements and their loops --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Nest.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

static LogicalResult verifyStatement(Operation *Op, ValueRange Targets) {
  for (Value Target : Targets)
    if (!Target.getDefiningOp<ViewOp>())
      return Op->emitOpError("can write only a view");
  if (cast<ShapedType>(Targets.front().getType()).getShape() !=
      cast<LoopsOp>(Op->getParentOp()).getSizes())
    return Op->emitOpError("must have the shape of its loops");
  return success();
}

LogicalResult StoreOp::verify() { return verifyStatement(*this, getTarget()); }

LogicalResult AccumulateOp::verify() {
  return verifyStatement(*this, {getTarget(), getTotals()});
}

template <typename... OpTs>
static LogicalResult verifyContents(Region &Contents, StringRef What) {
  if (Contents.front().empty() ||
      !llvm::all_of(Contents.front(),
                    [](Operation &Op) { return isa<OpTs...>(Op); }))
    return Contents.getParentOp()->emitOpError("must hold ")
           << What << ", and nothing else";
  return success();
}

Operation *LoopsOp::getDriver() {
  auto First = dyn_cast<StoreOp>(getStatements().front().front());
  Operation *Source = First && First->getNumOperands() > 0
                          ? First->getOperand(0).getDefiningOp()
                          : nullptr;
  return isa_and_present<ProductOp, TransposeOp>(Source) ? Source : nullptr;
}

LoopsOp LoopsOp::getFeederNest() {
  return getFeeder().empty() ? nullptr
                             : cast<LoopsOp>(getFeeder().front().front());
}

LogicalResult LoopsOp::verify() {
  ArrayRef<int64_t> Sizes = getSizes();
  if (llvm::any_of(Sizes, [](int64_t Size) { return Size < 2; }))
    return emitOpError("needs at least 2 elements in each dimension");
  if (getLanes() && (*getLanes() >= Sizes.size() || getReplicated()))
    return emitOpError("cannot have its lanes along dimension ") << *getLanes();
  if (std::optional<ArrayRef<int64_t>> Steps = getSteps();
      Steps && (Steps->size() != Sizes.size() ||
                llvm::any_of(*Steps, [](int64_t Step) { return Step < 1; })))
    return emitOpError("needs a positive step for each dimension");
  if (failed(
          verifyContents<StoreOp, AccumulateOp>(getStatements(), "statements")))
    return failure();
  if (getFeeder().empty())
    return success();
  if (failed(verifyContents<LoopsOp>(getFeeder(), "one feeder")))
    return failure();
  if (!isa_and_present<ProductOp>(getDriver()) ||
      !llvm::hasSingleElement(getFeeder().front()))
    return emitOpError("can be fed only by one nest, and only into a product");
  return success();
}

LogicalResult PipelineOp::verify() {
  if (getSections().empty())
    return emitOpError("needs a section");
  return verifyContents<LoopsOp>(getNests(), "nests");
}

LogicalResult GroupOp::verify() {
  return verifyContents<LoopsOp, PipelineOp>(getNests(), "nests and pipelines");
}
