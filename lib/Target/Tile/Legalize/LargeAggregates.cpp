//===- LargeAggregates.cpp - Keep large aggregates in memory --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The code for an aggregate value names each of its members. A large one is
// nearly always just being copied or cleared, which a loop does better.
//
//===----------------------------------------------------------------------===//

#include "Interface.h"
#include "Stages.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace tile::legalize {

static constexpr uint64_t MostLeavesInRegisters = 32;

uint64_t countLeaves(const Type *Ty) {
  if (Ty->isArrayTy())
    return SaturatingMultiply(
        Ty->getArrayNumElements(),
        std::max<uint64_t>(1, countLeaves(Ty->getArrayElementType())));
  if (!Ty->isStructTy())
    return 1;
  uint64_t Count = 0;
  for (const Type *Member : Ty->subtypes())
    Count = SaturatingAdd(Count, countLeaves(Member));
  return Count;
}

static bool isLarge(const Type *Ty) {
  return countLeaves(Ty) > MostLeavesInRegisters && !Ty->isScalableTy();
}

static void storeFrom(StoreInst &Store, Value *Source, Align Alignment) {
  uint64_t Size = Store.getDataLayout().getTypeStoreSize(
      Store.getValueOperand()->getType());
  IRBuilder<> B(&Store);
  if (Source)
    B.CreateMemCpy(Store.getPointerOperand(), Store.getAlign(), Source,
                   Alignment, Size);
  else
    B.CreateMemSet(Store.getPointerOperand(), B.getInt8(0), Size,
                   Store.getAlign());
  Store.eraseFromParent();
}

static void storeConstant(StoreInst &Store, Constant &Data) {
  if (Data.isNullValue() || isa<UndefValue>(Data))
    return storeFrom(Store, nullptr, Align());
  auto *Table = new GlobalVariable(
      *Store.getModule(), Data.getType(), /*isConstant=*/true,
      GlobalValue::PrivateLinkage, &Data, "aggregate");
  Table->setAlignment(Align(RowBytes));
  storeFrom(Store, Table, Align(RowBytes));
}

/// Serves the uses of \p Loaded from the unchanging copy of it at \p Copy.
static void useCopy(Instruction &Loaded, Value *Copy, Align Alignment) {
  for (User *By : to_vector(Loaded.users())) {
    if (auto *Store = dyn_cast<StoreInst>(By)) {
      storeFrom(*Store, Copy, Alignment);
      continue;
    }
    auto &Extract = *cast<ExtractValueInst>(By);
    IRBuilder<> B(&Extract);
    SmallVector<Value *> Indices = {B.getInt32(0)};
    for (unsigned Index : Extract.indices())
      Indices.push_back(B.getInt32(Index));
    int64_t Offset = Loaded.getDataLayout().getIndexedOffsetInType(
        Loaded.getType(), Indices);
    Extract.replaceAllUsesWith(B.CreateAlignedLoad(
        Extract.getType(), B.CreatePtrAdd(Copy, B.getInt32(Offset)),
        commonAlignment(Alignment, Offset)));
    Extract.eraseFromParent();
  }
  Loaded.eraseFromParent();
}

void keepAggregatesInMemory(Function &F) {
  SmallVector<LoadInst *> Loads;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isa<LoadInst, StoreInst>(I) || !isLarge(getLoadStoreType(&I)))
      continue;
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      if (all_of(I.users(), IsaPred<StoreInst, ExtractValueInst>))
        Loads.push_back(Load);
    } else if (auto *Data = dyn_cast<Constant>(I.getOperand(0))) {
      storeConstant(cast<StoreInst>(I), *Data);
    }
  }
  for (LoadInst *Load : Loads) {
    AllocaInst *Copy = createLocal(F, Load->getType(), Align(RowBytes));
    IRBuilder<>(Load).CreateMemCpy(
        Copy, Copy->getAlign(), Load->getPointerOperand(), Load->getAlign(),
        F.getDataLayout().getTypeStoreSize(Load->getType()));
    useCopy(*Load, Copy, Copy->getAlign());
  }
}

} // namespace tile::legalize
