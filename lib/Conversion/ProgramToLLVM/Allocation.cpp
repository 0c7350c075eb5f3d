//===- Allocation.cpp - A buffer and its live range -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Allocation.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace tile;

bool LiveRange::overlaps(LiveRange Other) const {
  if (Calls.data() == Other.Calls.data())
    return Begin <= Other.End && Other.Begin <= End;
  if (Calls.empty())
    return Other.overlaps(*this);
  const unsigned *Next = llvm::lower_bound(Calls, Other.Begin);
  return Other.Calls.empty() && Next != Calls.end() && *Next <= Other.End;
}

static int64_t getBytes(MemRefType Type) {
  if (tpu::getMemorySpace(Type) == tpu::MemorySpace::Semaphore)
    return Type.getNumElements() * sizeof(int32_t);
  return getLayout(Type).getSizeInBytes();
}

/// The operations that touch \p Buffer, through any view or pointer.
static SmallVector<Operation *> findUsers(Value Buffer) {
  SmallVector<Operation *> Users;
  llvm::SetVector<Value> Aliases;
  Aliases.insert(Buffer);
  for (size_t I = 0; I != Aliases.size(); ++I) {
    for (Operation *User : Aliases[I].getUsers()) {
      if (User->hasTrait<OpTrait::IsTerminator>())
        User = User->getParentOp();
      if (!isMemoryEffectFree(User))
        Users.push_back(User);
      for (Value Result : User->getResults())
        if (isa<MemRefType, LLVM::LLVMPointerType>(Result.getType()))
          Aliases.insert(Result);
    }
  }
  return Users;
}

static bool startsDMA(Operation *Op) {
  auto Call = dyn_cast<LLVM::CallOp>(Op);
  return Call && Call.getCallee().value_or("").starts_with("llvm.tile.dma.");
}

MemoryUse::MemoryUse(func::FuncOp Main) {
  SmallVector<Value> Temporaries;
  unsigned Clock = 0;
  for (Value Argument : Main.getArguments())
    Allocations.emplace_back().Buffer = Argument;
  Main->getParentOp()->walk([&](Operation *Op, const WalkStage &Stage) {
    if (Stage.isBeforeAllRegions())
      Extents[Op].Begin = ++Clock;
    Extents[Op].End = Clock;
    if (isa<memref::AllocOp, memref::AllocaOp>(Op))
      Temporaries.push_back(Op->getResult(0));
    if (auto Call = dyn_cast<func::CallOp>(Op))
      Calls[Call.getCallee()].push_back(Clock);
    if (isa<memref::GetGlobalOp>(Op))
      Allocations.emplace_back().Buffer = Op->getResult(0);
  });

  // A DMA may run until the last use of its semaphore, so those come first.
  std::partition(Temporaries.begin(), Temporaries.end(), [](Value Buffer) {
    return tpu::getMemorySpace(cast<MemRefType>(Buffer.getType())) ==
           tpu::MemorySpace::Semaphore;
  });
  DenseMap<Operation *, unsigned> DMAEnds;
  for (Value Buffer : Temporaries) {
    Allocation Temporary;
    Temporary.Buffer = Buffer;
    Temporary.Live = {UINT_MAX, 0,
                      Calls[Buffer.getParentRegion()
                                ->getParentOfType<func::FuncOp>()
                                .getName()]};
    LiveRange &Live = Temporary.Live;
    Block *Scope = Buffer.getParentBlock();
    SmallVector<Operation *> Users = findUsers(Buffer);
    for (Operation *User : Users) {
      // A use inside a loop or a branch counts for all of that.
      Operation *Top = Scope->findAncestorOpInBlock(*User);
      Top = Top ? Top : User;
      if (Extents[Top].Begin < Live.Begin)
        Temporary.FirstUser = Top;
      if (!Temporary.LastUser ||
          Extents[Top].End > Extents[Temporary.LastUser].End)
        Temporary.LastUser = Top;
      Live.Begin = std::min(Live.Begin, Extents[Top].Begin);
      Live.End = std::max({Live.End, Extents[Top].End, DMAEnds.lookup(User)});
    }
    if (Temporary.getSpace() == tpu::MemorySpace::Semaphore)
      for (Operation *Start : llvm::make_filter_range(Users, startsDMA))
        DMAEnds[Start] = Live.End;
    if (!Users.empty())
      Allocations.push_back(Temporary);
  }
  for (Allocation &Each : Allocations)
    Each.Bytes = getBytes(Each.getType());
}

void MemoryUse::widenLives() {
  // By operation: the first and the last of its stretch.
  DenseMap<Operation *, std::pair<Operation *, Operation *>> Stretches;
  auto FindStretch = [&](Operation *Op) {
    if (Op->getNumRegions() != 0 || Stretches.contains(Op))
      return Stretches.lookup_or(Op, std::pair(Op, Op));
    Operation *First = Op, *Last = Op;
    while (First->getPrevNode() && First->getPrevNode()->getNumRegions() == 0)
      First = First->getPrevNode();
    while (Last->getNextNode() && Last->getNextNode()->getNumRegions() == 0)
      Last = Last->getNextNode();
    for (Operation *Next = First; Next != Last->getNextNode();
         Next = Next->getNextNode())
      Stretches[Next] = {First, Last};
    return std::pair(First, Last);
  };
  for (Allocation &Each : Allocations) {
    if (!Each.FirstUser || Each.getSpace() != tpu::MemorySpace::VMEM ||
        !Each.Buffer.getDefiningOp()->hasAttr(tpu::attr::Intermediate))
      continue;
    Each.FirstUser = FindStretch(Each.FirstUser).first;
    Each.Live = {
        Extents[Each.FirstUser].Begin,
        std::max(Each.Live.End, Extents[FindStretch(Each.LastUser).second].End),
        Each.Live.Calls};
  }
}

std::string Allocation::getName() const {
  Operation *Op = Buffer.getDefiningOp();
  if (!Op) {
    auto Main =
        cast<func::FuncOp>(Value(Buffer).getParentBlock()->getParentOp());
    return Main.getArgAttr(cast<BlockArgument>(Buffer).getArgNumber(),
                           tpu::attr::Result)
               ? "result"
               : "argument";
  }
  if (auto Name = Op->getAttrOfType<StringAttr>(tpu::attr::BufferName))
    return Name.str();
  if (getSpace() == tpu::MemorySpace::Semaphore)
    return "semaphore";
  return isa<memref::GetGlobalOp>(Op) ? "constant" : "temporary";
}

MemRefType Allocation::getBlockType() const {
  Operation *Op = Buffer.getDefiningOp();
  auto Block =
      Op ? Op->getAttrOfType<TypeAttr>(tpu::attr::BufferedBlock) : TypeAttr();
  return Block ? cast<MemRefType>(Block.getValue()) : getType();
}

bool tile::isLarger(const Allocation *A, const Allocation *B) {
  return std::pair(A->Bytes, B) > std::pair(B->Bytes, A);
}

BufferList tile::listBuffers(ArrayRef<const Allocation *> Buffers) {
  SmallVector<const Allocation *> Sorted(Buffers);
  llvm::sort(Sorted, isLarger);
  BufferList List;
  for (const Allocation *Each : Sorted)
    List.add({Each->getName(), Each->Buffer.getLoc(), Each->getBlockType(),
              Each->getNumSlots(), Each->Bytes,
              Each->getBlockType() != Each->getType()});
  return List;
}
