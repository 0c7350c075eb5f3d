//===- TensorPlaces.cpp - Where each tensor lives -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorPlaces.h"
#include "CostModel.h"
#include "InPlace.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"

using namespace mlir;

namespace tile::stablehlo {

bool callsKernel(Operation *Op) {
  auto Stop = [](CustomCallOp Call) -> WalkResult {
    return failure(Call.getCallTargetName() == KernelCall);
  };
  return Op->walk(Stop).wasInterrupted();
}

void TensorPlaces::findLastUses(Block &Body) {
  auto Calls =
      llvm::filter_to_vector(llvm::make_pointer_range(Body), callsKernel);
  auto Note = [&](Value Tensor, Operation *First) {
    Operation *Last = First;
    for (OpOperand &Use : Tensor.getUses())
      if (Operation *Step = Fusions.getStep(Use); Last->isBeforeInBlock(Step))
        Last = Step;
    LastUses[Last].push_back(Tensor);
    auto *Next = llvm::partition_point(
        Calls, [&](Operation *Call) { return Call->isBeforeInBlock(First); });
    if (Next != Calls.end() && !Last->isBeforeInBlock(*Next))
      MeetsKernel.insert(Tensor);
  };
  for (Value Argument : Body.getArguments())
    Note(Argument, &Body.front());
  for (Operation &Op : Body)
    for (Value Result : Op.getResults())
      Note(Result, &Op);
}

void TensorPlaces::dropStaged() {
  for (Value Tensor : Now.Staged.keys())
    Now.ResidentBytes -= getBytes(Tensor);
  Now.Staged.clear();
}

bool TensorPlaces::isConsumedBy(Value Tensor, Operation *Step) const {
  auto Dying = LastUses.find(Step);
  return Dying != LastUses.end() && llvm::is_contained(Dying->second, Tensor) &&
         llvm::count_if(Tensor.getUses(), [&](OpOperand &Use) {
           return Fusions.getStep(Use) == Step;
         }) == 1;
}

void TensorPlaces::occupy(Value Tensor, Value Buffer) {
  Now.Homes[Tensor] = Buffer;
  if (Now.Occupants.insert_or_assign(Buffer, Tensor).second && isInVMEM(Buffer))
    Now.ResidentBytes += getBytes(Tensor);
}

void TensorPlaces::release(Operation *Step) {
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

void TensorPlaces::prefer(Value Tensor, Value Buffer) {
  Block *Body = Tensor.getParentBlock();
  // What is updated in place should start out there too.
  while (Tensor && Tensor.getParentBlock() == Body &&
         Preferred.try_emplace(Tensor, Buffer).second)
    Tensor = getUpdatedTensor(Tensor);
}

bool TensorPlaces::hasRoomFor(Value Tensor) const {
  return isSmall(Tensor) && Now.ResidentBytes + getBytes(Tensor) <=
                                getResidentBudget(Tensor.getContext());
}

Value TensorPlaces::createInVMEM(Value Tensor) {
  return createBuffer(B, Tensor.getLoc(), getStoredShape(getShape(Tensor)),
                      getMemoryType(Tensor));
}

Value TensorPlaces::createInHBM(Value Tensor) {
  return memref::AllocOp::create(B, Tensor.getLoc(),
                                 tpu::getMemRefType(getShape(Tensor),
                                                    getMemoryType(Tensor),
                                                    tpu::MemorySpace::HBM));
}

Value TensorPlaces::allocate(Value Tensor) {
  bool InVMEM = hasRoomFor(Tensor) && !MeetsKernel.contains(Tensor);
  Value Buffer = Preferred.lookup(Tensor);
  if (!Buffer || Now.Occupants.contains(Buffer) ||
      (isInVMEM(Buffer) ? MeetsKernel.contains(Tensor) : InVMEM))
    Buffer = InVMEM ? createInVMEM(Tensor) : createInHBM(Tensor);
  occupy(Tensor, Buffer);
  return Buffer;
}

Value TensorPlaces::inherit(Value Result, Value Operand, Operation *Step) {
  Value Home = getHome(Operand);
  // A kernel needs HBM. Many updates of a small argument are quicker in VMEM.
  bool IsMisplaced = isInVMEM(Home) ? isa<CustomCallOp>(Step)
                                    : isa<BlockArgument>(Home) &&
                                          isa<WhileOp, ScatterOp>(Step) &&
                                          hasRoomFor(Result) &&
                                          !MeetsKernel.contains(Result);
  if (Now.Occupants.lookup(Home) == Operand && isConsumedBy(Operand, Step) &&
      !IsMisplaced) {
    occupy(Result, Home);
    return Home;
  }
  Value Buffer = allocate(Result);
  copy(getNearest(Operand), Buffer);
  return Buffer;
}

void TensorPlaces::produce(Value Tensor, function_ref<void(Value)> Fill) {
  Value Home = allocate(Tensor);
  Value Buffer = isInVMEM(Home) ? Home : createInVMEM(Tensor);
  Fill(Buffer);
  copy(Buffer, Home);
}

void TensorPlaces::stage(ArrayRef<Value> Tensors) {
  Value Semaphore, Owed = emitSplat(B, B.getI32Type(), 0);
  for (Value Tensor : Tensors) {
    if (isScalar(Tensor) || !hasRoomFor(Tensor) || isInVMEM(getNearest(Tensor)))
      continue;
    Semaphore = Semaphore ? Semaphore : createSemaphore(B);
    Value Buffer = Now.Staged[Tensor] = createInVMEM(Tensor);
    Now.ResidentBytes += getBytes(Tensor);
    tpu::EnqueueDMAOp::create(B, getHome(Tensor), Buffer, Semaphore,
                              /*padded=*/true);
    Owed = B.createOrFold<arith::AddIOp>(
        tpu::DMASizeOp::create(B, Buffer, /*padded=*/true), Owed);
  }
  if (Semaphore)
    tpu::SemaphoreWaitOp::create(B, Semaphore, Owed);
}

Value TensorPlaces::getInVMEM(Value Tensor) {
  stage(Tensor);
  Value Home = getNearest(Tensor);
  if (isInVMEM(Home))
    return Home;
  Value Buffer = createInVMEM(Tensor);
  copy(Home, Buffer);
  return Buffer;
}

Value TensorPlaces::getInHBM(Value Tensor) {
  Value Home = getHome(Tensor);
  if (!isScalar(Tensor) && !isInVMEM(Home))
    return Home;
  Value Buffer = createInHBM(Tensor);
  copy(Home, Buffer);
  return Buffer;
}

void TensorPlaces::copy(Value From, Value To) {
  if (From == To || isEmpty(To))
    return;
  if (isa<MemRefType>(From.getType()))
    copyInto(From, To, {});
  else if (isInVMEM(To))
    emitStore(B, From, To);
  else
    memref::StoreOp::create(B, convertToMemory(B, From), To);
}

void TensorPlaces::copyInto(Value From, Value To, ValueRange Offsets) {
  if (isInVMEM(From) && isInVMEM(To))
    emitStore(B, emitLoad(B, From, getShape(From)), To, Offsets);
  else
    memref::CopyOp::create(B, From,
                           emitSubview(B, To, Offsets, getShape(From)));
}

void TensorPlaces::copyOutOf(Value From, ValueRange Offsets, Value To) {
  memref::CopyOp::create(B, emitSubview(B, From, Offsets, getShape(To)), To);
}

} // namespace tile::stablehlo
