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

/// Returns the type that takes a last parameter to store the result at, or null
/// if the result fits in registers.
static FunctionType *demote(FunctionType *Ty, const DataLayout &DL) {
  Type *Result = getInterfaceType(Ty->getReturnType(), DL);
  if (countRegisters(Result, false, DL) <= ScalarResults &&
      countRegisters(Result, true, DL) <= VectorResults)
    return nullptr;
  SmallVector<Type *> Parameters(Ty->params());
  Parameters.push_back(PointerType::get(Ty->getContext(), VMEM));
  return FunctionType::get(Type::getVoidTy(Ty->getContext()), Parameters,
                           false);
}

static AllocaInst *createLocal(Function &F, Type *Ty, Align Alignment) {
  return new AllocaInst(Ty, VMEM, nullptr, Alignment, "",
                        F.getEntryBlock().begin());
}

static void adaptCall(CallInst &Call) {
  for (unsigned Number = 0; Number < Call.arg_size(); ++Number)
    Call.removeParamAttr(Number, Attribute::ByVal);
  FunctionType *Demoted = demote(Call.getFunctionType(), Call.getDataLayout());
  if (!Demoted || Call.getIntrinsicID())
    return;
  Align Row(RowBytes);
  SmallVector<Value *> Arguments(Call.args());
  Arguments.push_back(createLocal(*Call.getFunction(), Call.getType(), Row));
  IRBuilder<> B(&Call);
  B.CreateCall(Demoted, Call.getCalledOperand(), Arguments);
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

static void storeResults(Function &F, FunctionType *Demoted) {
  Function &New = moveBody(F, Demoted);
  New.setAttributes(AttributeList::get(
      F.getContext(), AttributeList::FunctionIndex,
      AttrBuilder(F.getContext(), F.getAttributes().getFnAttrs())));
  New.setMemoryEffects(MemoryEffects::unknown());
  for (auto [From, To] : zip(F.args(), New.args()))
    From.replaceAllUsesWith(&To);
  for (BasicBlock &Block : New)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
      IRBuilder<> B(Return);
      B.CreateAlignedStore(Return->getReturnValue(), New.getArg(F.arg_size()),
                           Align(RowBytes));
      B.CreateRetVoid();
      Return->eraseFromParent();
    }
  F.eraseFromParent();
}

void passThroughMemory(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I))
      adaptCall(*Call);
  for (Argument &Parameter : F.args())
    if (Parameter.hasByValAttr())
      copyArgument(F, Parameter);
  if (FunctionType *Demoted = demote(F.getFunctionType(), F.getDataLayout()))
    storeResults(F, Demoted);
}

} // namespace tile::legalize
