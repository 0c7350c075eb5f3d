//===- Placement.cpp - Where each tensor lives ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Placement.h"
#include "CostModel.h"
#include "KernelBody.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Conversion/Common/Buffer.h"
#include "tile/Dialect/StableHLO/Ops.h"

using namespace mlir;

namespace tile::stablehlo {

bool isInVMEM(Value Home) {
  auto Buffer = dyn_cast<MemRefType>(Home.getType());
  return Buffer && tpu::getMemorySpace(Buffer) == tpu::MemorySpace::VMEM;
}

Operation *Placement::getStep(OpOperand &Use) const {
  Operation *User = Use.getOwner();
  if (const Fusion *F = Fusions.lookup(User))
    User = F->getRoot();
  return Use.get().getParentBlock()->findAncestorOpInBlock(*User);
}

void Placement::findLastUses(Block &Body) {
  auto Note = [&](Value Tensor, Operation *Last) {
    for (OpOperand &Use : Tensor.getUses())
      if (Operation *Step = getStep(Use); Last->isBeforeInBlock(Step))
        Last = Step;
    LastUses[Last].push_back(Tensor);
  };
  for (Value Argument : Body.getArguments())
    Note(Argument, &Body.front());
  for (Operation &Op : Body)
    for (Value Result : Op.getResults())
      Note(Result, &Op);
}

bool Placement::isConsumedBy(Value Tensor, Operation *Step) const {
  auto Dying = LastUses.find(Step);
  return Dying != LastUses.end() && llvm::is_contained(Dying->second, Tensor) &&
         llvm::count_if(Tensor.getUses(), [&](OpOperand &Use) {
           return getStep(Use) == Step;
         }) == 1;
}

void Placement::occupy(Value Tensor, Value Buffer) {
  Now.Homes[Tensor] = Buffer;
  if (Now.Occupants.insert_or_assign(Buffer, Tensor).second && isInVMEM(Buffer))
    Now.ResidentBytes += getBytes(Tensor);
}

void Placement::release(Operation *Step) {
  for (Value Tensor : LastUses.lookup(Step)) {
    if (Now.Staged.erase(Tensor))
      Now.ResidentBytes -= getBytes(Tensor);
    Value Home = Now.Homes.lookup(Tensor);
    Now.Homes.erase(Tensor);
    if (!Home || Now.Occupants.lookup(Home) != Tensor)
      continue;
    Now.Occupants.erase(Home);
    if (isInVMEM(Home))
      Now.ResidentBytes -= getBytes(Tensor);
  }
}

void Placement::prefer(Value Tensor, Value Buffer) {
  Block *Body = Tensor.getParentBlock();
  // What is updated in place should start out there too.
  while (Tensor.getParentBlock() == Body &&
         Preferred.try_emplace(Tensor, Buffer).second) {
    if (auto Update = Tensor.getDefiningOp<DynamicUpdateSliceOp>())
      Tensor = Update.getOperand();
    else if (auto Loop = Tensor.getDefiningOp<WhileOp>())
      Tensor = Loop.getOperand(cast<OpResult>(Tensor).getResultNumber());
  }
}

bool Placement::hasRoomFor(Value Tensor) const {
  return isSmall(Tensor) && Now.ResidentBytes + getBytes(Tensor) <=
                                getResidentBudget(Tensor.getContext());
}

Value Placement::createInVMEM(Value Tensor) {
  return createBuffer(B, Tensor.getLoc(), getStoredShape(getShape(Tensor)),
                      getMemoryType(Tensor));
}

Value Placement::createInHBM(Value Tensor) {
  return memref::AllocOp::create(B, Tensor.getLoc(),
                                 tpu::getMemRefType(getShape(Tensor),
                                                    getMemoryType(Tensor),
                                                    tpu::MemorySpace::HBM));
}

/// The operands and results of users' kernels are arrays in HBM.
static bool needsHBM(Value Tensor) {
  return Tensor.getDefiningOp<CustomCallOp>() ||
         llvm::any_of(Tensor.getUsers(), llvm::IsaPred<CustomCallOp>);
}

Value Placement::allocate(Value Tensor) {
  bool InVMEM = hasRoomFor(Tensor) && !needsHBM(Tensor);
  Value Buffer = Preferred.lookup(Tensor);
  if (!Buffer || Now.Occupants.contains(Buffer) ||
      (isInVMEM(Buffer) ? needsHBM(Tensor) : InVMEM))
    Buffer = InVMEM ? createInVMEM(Tensor) : createInHBM(Tensor);
  occupy(Tensor, Buffer);
  return Buffer;
}

Value Placement::inherit(Value Result, Value Operand, Operation *Step) {
  Value Home = getHome(Operand);
  if (Now.Occupants.lookup(Home) == Operand && isConsumedBy(Operand, Step) &&
      !(isInVMEM(Home) && isa<CustomCallOp>(Step))) {
    occupy(Result, Home);
    return Home;
  }
  Value Buffer = allocate(Result);
  copy(Now.Staged.lookup_or(Operand, Home), Buffer);
  return Buffer;
}

void Placement::stage(Value Tensor) {
  if (isScalar(Tensor) || isEmpty(Tensor) || !hasRoomFor(Tensor) ||
      isInVMEM(getHome(Tensor)) || Now.Staged.contains(Tensor))
    return;
  Value Buffer = createInVMEM(Tensor);
  copy(getHome(Tensor), Buffer);
  Now.Staged[Tensor] = Buffer;
  Now.ResidentBytes += getBytes(Tensor);
}

Value Placement::getInVMEM(Value Tensor) {
  stage(Tensor);
  Value Home = Now.Staged.lookup_or(Tensor, getHome(Tensor));
  if (isInVMEM(Home))
    return Home;
  Value Buffer = createInVMEM(Tensor);
  copy(Home, Buffer);
  return Buffer;
}

Value Placement::getInHBM(Value Tensor) {
  Value Home = getHome(Tensor);
  if (!isScalar(Tensor) && !isInVMEM(Home))
    return Home;
  Value Buffer = createInHBM(Tensor);
  copy(Home, Buffer);
  return Buffer;
}

void Placement::copy(Value From, Value To) {
  if (From == To || isEmpty(To))
    return;
  if (isa<MemRefType>(From.getType()))
    copyInto(From, To, {});
  else if (isInVMEM(To))
    emitStore(B, From, To);
  else
    memref::StoreOp::create(B, convertToMemory(B, From), To);
}

/// The part of \p Buffer at \p Offsets that has the shape of \p Like.
static Value slice(KernelBuilder &B, Value Buffer, ValueRange Offsets,
                   Value Like) {
  if (getShape(Buffer) == getShape(Like))
    return Buffer;
  return tpu::MemRefSliceOp::create(
      B, cast<MemRefType>(Buffer.getType()).clone(getShape(Like)), Buffer,
      Offsets, ValueRange());
}

void Placement::copyInto(Value From, Value To, ValueRange Offsets) {
  if (isInVMEM(From) && isInVMEM(To))
    emitStore(B, emitLoad(B, From, getShape(From)), To, Offsets);
  else
    memref::CopyOp::create(B, From, slice(B, To, Offsets, From));
}

void Placement::copyOutOf(Value From, ValueRange Offsets, Value To) {
  memref::CopyOp::create(B, slice(B, From, Offsets, To), To);
}

} // namespace tile::stablehlo
