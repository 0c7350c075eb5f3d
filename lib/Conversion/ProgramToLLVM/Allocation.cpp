//===- Allocation.cpp - A buffer and its live range -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Allocation.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Conversion/Common/Access.h"
#include "tile/Conversion/Common/Buffer.h"
#include "tile/Conversion/Common/SourcePosition.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tile;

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
  DenseMap<Operation *, LiveRange> Extents;
  SmallVector<Value> Temporaries;
  unsigned Clock = 0;
  for (Value Argument : Main.getArguments())
    Allocations.emplace_back().Buffer = Argument;
  Main.walk([&](Operation *Op, const WalkStage &Stage) {
    if (Stage.isBeforeAllRegions())
      Extents[Op].Begin = ++Clock;
    Extents[Op].End = Clock;
    if (isa<memref::AllocOp, memref::AllocaOp>(Op))
      Temporaries.push_back(Op->getResult(0));
    if (isa<memref::GetGlobalOp>(Op))
      Allocations.emplace_back().Buffer = Op->getResult(0);
    auto Limit = dyn_cast<tpu::VMEMLimitOp>(Op);
    if (Limit && Limit.getBytes())
      Limits.push_back({Limit, {Clock}});
    else if (Limit && !Limits.empty())
      Limits.back().Range.End = Clock;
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
    Temporary.Live = {UINT_MAX, 0};
    LiveRange &Live = Temporary.Live;
    Block *Scope = Buffer.getParentBlock();
    SmallVector<Operation *> Users = findUsers(Buffer);
    for (Operation *User : Users) {
      // A use inside a loop or a branch counts for all of that.
      Operation *Top = Scope->findAncestorOpInBlock(*User);
      Top = Top ? Top : User;
      if (Extents[Top].Begin < Live.Begin)
        Temporary.FirstUser = Top;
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

std::string tile::formatBytes(int64_t Bytes) {
  double Amount = Bytes;
  StringRef Unit = "bytes";
  for (StringRef Larger : {"KiB", "MiB", "GiB"}) {
    if (Amount < 1024)
      break;
    Amount /= 1024;
    Unit = Larger;
  }
  std::string Digits = llvm::formatv("{0:F2}", Amount);
  return (StringRef(Digits).rtrim('0').rtrim('.') + " " + Unit).str();
}

std::string tile::listBuffers(ArrayRef<const Allocation *> Buffers) {
  SmallVector<const Allocation *> Sorted(Buffers);
  llvm::sort(Sorted, isLarger);
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  for (const Allocation *Each : Sorted) {
    MemRefType Block = Each->getBlockType();
    Stream << "\n  " << formatBytes(Each->Bytes) << ": " << Each->getName()
           << ", " << formatShape(Block);
    if (Each->getSpace() != tpu::MemorySpace::Semaphore) {
      MemRefType Padded = Block.clone(getLayout(Block).getPaddedShape());
      Stream << (Padded == Block ? " unpadded"
                                 : " padded to " + formatShape(Padded));
    }
    int64_t NumSlots = Each->getNumSlots();
    Stream << (NumSlots == 1   ? ", single-buffered"
               : NumSlots == 2 ? ", double-buffered"
                               : ", triple-buffered");
    if (auto Line = SourcePosition(Each->Buffer.getLoc()).Innermost)
      Stream << ", at " << formatPosition(Line);
  }
  return Text;
}
