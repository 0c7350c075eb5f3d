//===- Calls.cpp - Arguments and results that go through memory -----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interface.h"
#include "Stages.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace tile::legalize {

// The registers of RetCC_Tile.
static constexpr uint64_t ScalarResults = 16, VectorResults = 24;

/// Counts the vector or the scalar registers of an interface type.
static uint64_t countRegisters(Type *Ty, bool Vectors, const DataLayout &DL) {
  if (Ty->isArrayTy())
    return Ty->getArrayNumElements() *
           countRegisters(Ty->getArrayElementType(), Vectors, DL);
  if (Ty->isVectorTy())
    return Vectors;
  if (!Ty->isStructTy())
    return !Vectors && Ty->isSized() ? divideCeil(DL.getTypeAllocSize(Ty), 4)
                                     : 0;
  uint64_t Count = 0;
  for (Type *Member : Ty->subtypes())
    Count += countRegisters(Member, Vectors, DL);
  return Count;
}

static bool fitsInRegisters(Type *Result, const DataLayout &DL) {
  Type *Interface = getInterfaceType(Result, DL);
  return countRegisters(Interface, false, DL) <= ScalarResults &&
         countRegisters(Interface, true, DL) <= VectorResults;
}

static void adaptCall(CallInst &Call) {
  // No call is a jump, and the callee may now read the caller's locals.
  Call.setTailCallKind(CallInst::TCK_None);
  for (unsigned Number = 0; Number < Call.arg_size(); ++Number)
    for (Attribute::AttrKind Kind : {Attribute::ByVal, Attribute::InAlloca})
      Call.removeParamAttr(Number, Kind);
  if (Call.getIntrinsicID() || Call.isInlineAsm() ||
      fitsInRegisters(Call.getType(), Call.getDataLayout()))
    return;
  Align Row(RowBytes);
  SmallVector<Value *> Arguments(Call.args());
  Arguments.push_back(createLocal(*Call.getFunction(), Call.getType(), Row));
  IRBuilder<> B(&Call);
  B.CreateCall(appendPointer(Call.getFunctionType(), B.getVoidTy()),
               Call.getCalledOperand(), Arguments);
  Call.replaceAllUsesWith(
      B.CreateAlignedLoad(Call.getType(), Arguments.back(), Row));
  Call.eraseFromParent();
}

/// The callee makes its own copy of an argument that is passed by value.
static void copyArgument(Function &F, Argument &Pointer) {
  Type *Ty = Pointer.getParamByValType();
  Align Alignment = Pointer.getParamAlign().valueOrOne();
  AllocaInst *Copy = createLocal(F, Ty, Alignment);
  Copy->mutateType(Pointer.getType());
  Pointer.replaceAllUsesWith(Copy);
  Pointer.removeAttr(Attribute::ByVal);
  IRBuilder<> B(F.getContext());
  B.SetInsertPointPastAllocas(&F);
  B.CreateMemCpy(Copy, Alignment, &Pointer, Alignment,
                 F.getDataLayout().getTypeAllocSize(Ty));
}

static void storeResults(Function &F) {
  Function &New = appendPointer(F, Type::getVoidTy(F.getContext()));
  for (BasicBlock &Block : New)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
      IRBuilder<> B(Return);
      B.CreateAlignedStore(Return->getReturnValue(),
                           New.getArg(New.arg_size() - 1), Align(RowBytes));
      B.CreateRetVoid();
      Return->eraseFromParent();
    }
}

void passThroughMemory(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I))
      adaptCall(*Call);
  for (Argument &Parameter : F.args()) {
    Parameter.removeAttr(Attribute::InAlloca);
    if (Parameter.hasByValAttr())
      copyArgument(F, Parameter);
  }
  if (!fitsInRegisters(F.getReturnType(), F.getDataLayout()))
    storeResults(F);
}

} // namespace tile::legalize
