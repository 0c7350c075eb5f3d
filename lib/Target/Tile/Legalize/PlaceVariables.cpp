//===- PlaceVariables.cpp - Chooses the memory of variables ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A scalar load from VMEM takes well over a hundred cycles, and one from SMEM
// about five. SMEM can be small, so variables get only a share of it.
//
//===----------------------------------------------------------------------===//

#include "PlaceVariables.h"
#include "Interface.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace tile::legalize {

/// Variables may take this part of the SMEM that the program leaves free.
static constexpr unsigned ShareOfSMEM = 4;

bool hasOnlyScalarUses(const Value &Pointer) {
  return all_of(Pointer.uses(), [](const Use &U) {
    const User *By = U.getUser();
    if (isa<GEPOperator>(By))
      return By->getType()->isPointerTy() && hasOnlyScalarUses(*By);
    if (isa<LoadInst, StoreInst>(By))
      return U.getOperandNo() + 1 == By->getNumOperands() &&
             !containsVector(getLoadStoreType(By));
    return isa<MemSetInst, LifetimeIntrinsic>(By);
  });
}

/// Points the uses of \p Old to \p New, which is in another address space.
static void redirect(Value &Old, Value &New) {
  for (Use *U : to_vector(make_pointer_range(Old.uses()))) {
    U->set(&New);
    auto *By = cast<Instruction>(U->getUser());
    if (isa<GetElementPtrInst>(By)) {
      By->mutateType(New.getType());
      redirect(*By, *By);
    } else if (auto *Fill = dyn_cast<MemSetInst>(By)) {
      Fill->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          By->getModule(), Fill->getIntrinsicID(),
          {New.getType(), Fill->getLength()->getType()}));
    } else if (isa<LifetimeIntrinsic>(By)) {
      By->eraseFromParent();
    }
  }
}

static bool takeBytes(uint64_t &Budget, uint64_t Size, MaybeAlign Alignment) {
  Size += Alignment.valueOrOne().value();
  if (Size > Budget)
    return false;
  Budget -= Size;
  return true;
}

static void placeGlobal(GlobalVariable &Global, uint64_t &Budget) {
  if (Global.getAddressSpace() != VMEM || Global.isDeclaration() ||
      Global.hasSection())
    return;
  Global.removeDeadConstantUsers();
  uint64_t Size =
      Global.getDataLayout().getTypeAllocSize(Global.getValueType());
  // Attributes describe a buffer, whose place is part of the program's design.
  if (!Global.hasLocalLinkage() || Global.hasAttributes() ||
      Global.isThreadLocal() || !hasOnlyScalarUses(Global) ||
      !takeBytes(Budget, Size, Global.getAlign())) {
    if (!Global.hasAttributes())
      Global.setAlignment(
          std::max(Global.getAlign().valueOrOne(), Align(RowBytes)));
    return;
  }

  auto *Moved = new GlobalVariable(*Global.getParent(), Global.getValueType(),
                                   Global.isConstant(), Global.getLinkage(),
                                   Global.getInitializer(), "", &Global,
                                   GlobalValue::NotThreadLocal, SMEM);
  Moved->copyAttributesFrom(&Global);
  Moved->takeName(&Global);
  convertUsersOfConstantsToInstructions({&Global});
  redirect(Global, *Moved);
  Global.eraseFromParent();
}

/// A recursive function has no bound on the SMEM that its frames would take.
static bool mayRecurse(const Function &F) {
  return !F.doesNotRecurse() &&
         any_of(instructions(F), [](const Instruction &I) {
           return isa<CallBase>(I) && !isa<IntrinsicInst>(I);
         });
}

static Align getStackAlignment(unsigned Space) {
  return Align(Space == SMEM ? 8 : RegisterBytes);
}

/// Finds an aligned place for \p Local in a larger one.
static void realign(AllocaInst &Local) {
  IRBuilder<> B(&Local);
  uint64_t Stride =
      Local.getDataLayout().getTypeAllocSize(Local.getAllocatedType());
  Value *Count = B.CreateZExtOrTrunc(Local.getArraySize(), B.getInt32Ty());
  Value *Size = B.CreateAdd(B.CreateMul(Count, B.getInt32(Stride)),
                            B.getInt32(Local.getAlign().value()));
  AllocaInst *Room =
      B.CreateAlloca(B.getInt8Ty(), Local.getAddressSpace(), Size);
  Room->setAlignment(getStackAlignment(Local.getAddressSpace()));
  for (User *By : make_early_inc_range(Local.users()))
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(By))
      Marker->eraseFromParent();
  if (Local.isStaticAlloca())
    B.SetInsertPointPastAllocas(Local.getFunction());
  Local.replaceAllUsesWith(alignPointer(B, Room, Local.getAlign()));
  Local.eraseFromParent();
}

static void placeLocals(Function &F, uint64_t &Budget) {
  bool MayMove = !mayRecurse(F);
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : instructions(F))
    if (auto *Local = dyn_cast<AllocaInst>(&I))
      Locals.push_back(Local);

  for (AllocaInst *Local : Locals) {
    bool InVMEM = Local->getAddressSpace() == VMEM;
    if (InVMEM && MayMove && Local->isStaticAlloca() &&
        hasOnlyScalarUses(*Local) &&
        takeBytes(Budget, *Local->getAllocationSize(F.getDataLayout()),
                  Local->getAlign())) {
      Local->mutateType(PointerType::get(F.getContext(), SMEM));
      Local->setAlignment(std::min(Local->getAlign(), getStackAlignment(SMEM)));
      redirect(*Local, *Local);
    } else if (Local->getAlign() >
               getStackAlignment(Local->getAddressSpace())) {
      realign(*Local);
    } else if (InVMEM) {
      Local->setAlignment(std::max(Local->getAlign(), Align(RowBytes)));
    }
  }
}

void placeVariables(Module &M, const Machine &Target) {
  uint64_t Free = Target.getGeneration().getMemoryBytes(SMEM);
  for (const GlobalVariable &Global : M.globals())
    if (Global.getAddressSpace() == SMEM && Global.getValueType()->isSized())
      Free -= std::min<uint64_t>(
          Free, M.getDataLayout().getTypeAllocSize(Global.getValueType()));

  uint64_t Budget = Free / ShareOfSMEM;
  for (Function &F : M)
    placeLocals(F, Budget);
  for (GlobalVariable &Global : make_early_inc_range(M.globals()))
    placeGlobal(Global, Budget);
}

} // namespace tile::legalize
