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
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Slice.h"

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
  DenseMap<Operation *, size_t> KernelsBefore;
  size_t Count = 0;
  for (Operation &Op : Body) {
    KernelsBefore[&Op] = Count;
    const Fusion *F = Fusions.lookup(&Op);
    Count += F && F->getRoot() == &Op;
  }
  auto Note = [&](Value Tensor, Operation *First) {
    Operation *Last = First;
    for (OpOperand &Use : Tensor.getUses())
      if (Operation *Step = Fusions.getStep(Use); Last->isBeforeInBlock(Step))
        Last = Step;
    LastUses[Last].push_back(Tensor);
    if (KernelsBefore[Last] - KernelsBefore[First] > Tuning::LongLife &&
        !isa<BlockArgument>(Tensor))
      LongLived.insert(Tensor);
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

/// What each trip writes into \p Tensor, if that is a loop's stack, or null.
static Value getStacked(Value Tensor) {
  auto Loop = Tensor.getDefiningOp<WhileOp>();
  if (!Loop)
    return nullptr;
  Value Next = Loop.getBody().front().back().getOperand(
      cast<OpResult>(Tensor).getResultNumber());
  auto Update = Next.getDefiningOp<DynamicUpdateSliceOp>();
  return Update ? Update.getUpdate() : Value();
}

/// Whether what makes \p Tensor writes it in many small or repeated steps.
static bool isReworked(Value Tensor) {
  if (Value Part = getStacked(Tensor))
    return isSmall(Part);
  return isa_and_present<WhileOp, ScatterOp>(Tensor.getDefiningOp());
}

void TensorPlaces::prefer(Value Tensor, Value Buffer) {
  Block *Body = Tensor.getParentBlock();
  SmallVector<Value> Chain;
  // What is updated in place should start out there too.
  for (; Tensor && Tensor.getParentBlock() == Body &&
         Preferred.try_emplace(Tensor, Buffer).second;
       Tensor = getUpdatedTensor(Tensor))
    Chain.push_back(Tensor);
  // An argument that is only borrowed has to be copied anyway.
  auto IsOwned = [&](Value X) {
    return isa<BlockArgument>(X) && Now.Occupants.contains(Now.Homes.lookup(X));
  };
  if (llvm::any_of(Chain, isReworked) && llvm::none_of(Chain, IsOwned))
    Reworked.insert_range(Chain);
}

bool TensorPlaces::hasRoomFor(Value Tensor) const {
  int64_t Room = Fusions.getResidentRoom();
  if (LongLived.contains(Tensor) && !isSmall(Tensor))
    Room /= 2;
  // Small tensors gain most, so large ones leave some room to them.
  if (!isSmall(Tensor))
    Room -= Room / 8;
  // What a trip passes from kernel to kernel gains more than a stack does.
  if (Value Part = getStacked(Tensor); Part && !isSmall(Part))
    Room -= getBytes(Part);
  return !isEmpty(Tensor) && Now.ResidentBytes + getBytes(Tensor) <= Room;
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

bool TensorPlaces::hasTwoCores() const { return getSliceSize(B).Cores > 1; }

void TensorPlaces::share(Value Tensor) {
  if (hasTwoCores())
    Shared.insert(Tensor);
}

void TensorPlaces::write(Value Buffer, function_ref<void()> Fill) {
  isInVMEM(Buffer) ? Fill() : emitOnFirstCore(B, Fill);
}

Value TensorPlaces::allocate(Value Tensor) {
  bool NeedsHBM = MeetsKernel.contains(Tensor) || Shared.contains(Tensor);
  bool InVMEM =
      hasRoomFor(Tensor) && !NeedsHBM && (isSmall(Tensor) || !hasTwoCores());
  Value Buffer = Preferred.lookup(Tensor);
  if (!Buffer || Now.Occupants.contains(Buffer) ||
      (isInVMEM(Buffer)
           ? NeedsHBM
           : InVMEM && (isSmall(Tensor) || Reworked.contains(Tensor))))
    Buffer = InVMEM ? createInVMEM(Tensor) : createInHBM(Tensor);
  occupy(Tensor, Buffer);
  return Buffer;
}

Value TensorPlaces::inherit(Value Result, Value Operand, Operation *Step) {
  if (isCallOf(Operand.getDefiningOp(), UnwrittenCall))
    return allocate(Result);
  Value Home = getHome(Operand);
  // A kernel needs HBM. Many updates of a small argument are quicker in VMEM.
  bool IsMisplaced =
      isInVMEM(Home)
          ? isa<CustomCallOp>(Step) || Shared.contains(Result)
          : isa<BlockArgument>(Home) && isa<WhileOp, ScatterOp>(Step) &&
                getBytes(Result) <= getTableBytes(B.getContext()) / 2 &&
                hasRoomFor(Result) && !MeetsKernel.contains(Result);
  if (Now.Occupants.lookup(Home) == Operand && isConsumedBy(Operand, Step) &&
      !IsMisplaced) {
    occupy(Result, Home);
    return Home;
  }
  Value Buffer = allocate(Result);
  copy(getNearest(Operand), Buffer);
  return Buffer;
}

Value TensorPlaces::findPredecessor(Value Result, Operation *Step) const {
  Value Buffer = Preferred.lookup(Result);
  Value Occupant = Buffer ? Now.Occupants.lookup(Buffer) : nullptr;
  auto Dying = LastUses.find(Step);
  return Occupant && !isInVMEM(Buffer) && !isEverUpdated(Occupant) &&
                 Dying != LastUses.end() &&
                 llvm::is_contained(Dying->second, Occupant)
             ? Occupant
             : nullptr;
}

void TensorPlaces::produce(Value Tensor, function_ref<void(Value)> Fill) {
  Value Home = allocate(Tensor);
  Value Buffer = isInVMEM(Home) ? Home : createInVMEM(Tensor);
  Fill(Buffer);
  copy(Buffer, Home);
}

TensorPlaces::Arrival
TensorPlaces::startCopies(ArrayRef<std::pair<Value, Value>> Copies) {
  if (Copies.empty())
    return {};
  Value Semaphore, Owed = emitSplat(B, B.getI32Type(), 0);
  for (auto [From, To] : Copies) {
    // A plain store to HBM would first wait to read the words around it.
    if (auto Array = cast<MemRefType>(To.getType());
        !isa<MemRefType>(From.getType()) && !hasTwoCores() &&
        tpu::getMemorySpace(Array) == tpu::MemorySpace::HBM) {
      Value Near = createBuffer(B, B.getLoc(), {}, Array.getElementType(),
                                tpu::MemorySpace::SMEM);
      copy(std::exchange(From, Near), Near);
    }
    if (!isa<MemRefType>(From.getType()) || From == To || isEmpty(To) ||
        (isInVMEM(To) ? isInVMEM(From) : hasTwoCores())) {
      copy(From, To);
      continue;
    }
    Semaphore = Semaphore ? Semaphore : createSemaphore(B);
    Owed = B.createOrFold<arith::AddIOp>(
        startPaddedCopy(B, From, To, Semaphore, /*IsNarrow=*/true), Owed);
  }
  return {Semaphore, Owed};
}

void TensorPlaces::await(Arrival Copies) {
  if (Copies.Semaphore)
    tpu::SemaphoreWaitOp::create(B, Copies.Semaphore, Copies.Owed);
}

void TensorPlaces::copyAll(ArrayRef<std::pair<Value, Value>> Copies) {
  await(startCopies(Copies));
}

void TensorPlaces::stage(ArrayRef<Value> Tensors) {
  await(startStaging(Tensors));
}

TensorPlaces::Arrival TensorPlaces::startStaging(ArrayRef<Value> Tensors) {
  SmallVector<std::pair<Value, Value>> Copies;
  for (Value Tensor : Tensors) {
    if (isScalar(Tensor) || !hasRoomFor(Tensor) || isInVMEM(getNearest(Tensor)))
      continue;
    Copies.emplace_back(getHome(Tensor),
                        Now.Staged[Tensor] = createInVMEM(Tensor));
    Now.ResidentBytes += getBytes(Tensor);
  }
  return startCopies(Copies);
}

Value TensorPlaces::keep(Value Tensor, Operation *Step) {
  if (hasTwoCores() || isInVMEM(getNearest(Tensor)) ||
      MeetsKernel.contains(Tensor) || !hasRoomFor(Tensor) ||
      Tensor.getParentBlock() != Step->getBlock())
    return nullptr;
  // The copy holds its room until the last use, so that must come soon.
  size_t Soon = 0;
  Operation *Next = Step->getNextNode();
  for (size_t Kernels = 0; Next && Kernels < Tuning::LongLife;
       Next = Next->getNextNode()) {
    const Fusion *F = Fusions.lookup(Next);
    Kernels += F && F->getRoot() == Next;
    Soon += F && F->getRoot() != Step &&
            llvm::is_contained(Next->getOperands(), Tensor);
  }
  if (Soon == 0 || (Next && llvm::any_of(Tensor.getUses(), [&](OpOperand &Use) {
                      return Next->isBeforeInBlock(Fusions.getStep(Use));
                    })))
    return nullptr;
  Now.ResidentBytes += getBytes(Tensor);
  return Now.Staged[Tensor] = createInVMEM(Tensor);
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

void TensorPlaces::readScalar(Value Tensor, Value Buffer) {
  Value Loaded = isInVMEM(Buffer)
                     ? emitLoad(B, Buffer, {})
                     : memref::LoadOp::create(B, Buffer, ValueRange());
  borrow(Tensor, convertFromMemory(B, Loaded, Tensor));
}

SmallVector<Value> TensorPlaces::getOffsets(ValueRange Indices, Value Whole,
                                            Value Part) {
  SmallVector<Value> Offsets;
  for (auto [Index, Extent, Size] :
       llvm::zip(Indices, getShape(Whole), getShape(Part)))
    Offsets.push_back(emitClampedIndex(B, getHome(Index), Extent - Size));
  return Offsets;
}

void TensorPlaces::copyOutOf(Value From, ValueRange Offsets, Value To) {
  memref::CopyOp::create(B, emitSubview(B, From, Offsets, getShape(To)), To);
}

} // namespace tile::stablehlo
