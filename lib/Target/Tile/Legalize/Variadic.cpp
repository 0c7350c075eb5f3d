//===- Variadic.cpp - Variable arguments ----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The caller stores the extra arguments on the VMEM stack and passes their
// address last. A va_list is a pointer to the next. Each takes whole words, and
// one of 8 bytes or more is aligned to 8, as Clang expects of riscv32.
//
//===----------------------------------------------------------------------===//

#include "Interface.h"
#include "Stages.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace tile::legalize {

static Align getSlotAlignment(Type *Ty, const DataLayout &DL) {
  return std::clamp(DL.getABITypeAlign(Ty), Align(4), Align(8));
}

static uint64_t getSlotSize(Type *Ty, const DataLayout &DL) {
  return alignTo(DL.getTypeAllocSize(Ty).getFixedValue(), 4);
}

static void packArguments(CallInst &Call) {
  const DataLayout &DL = Call.getDataLayout();
  unsigned Fixed = Call.getFunctionType()->getNumParams();
  IRBuilder<> B(&Call);
  AllocaInst *Area =
      createLocal(*Call.getFunction(), B.getInt8Ty(), Align(RowBytes));
  uint64_t Size = 0;
  for (unsigned Number = Fixed; Number < Call.arg_size(); ++Number) {
    Value *Argument = Call.getArgOperand(Number);
    if (Type *Pointee = Call.getParamByValType(Number))
      Argument = B.CreateAlignedLoad(Pointee, Argument, Align(1));
    Align Alignment = getSlotAlignment(Argument->getType(), DL);
    Size = alignTo(Size, Alignment);
    B.CreateAlignedStore(Argument, B.CreatePtrAdd(Area, B.getInt32(Size)),
                         Alignment);
    Size += getSlotSize(Argument->getType(), DL);
  }
  Area->setAllocatedType(ArrayType::get(B.getInt8Ty(), Size));

  SmallVector<Value *> Arguments(Call.arg_begin(), Call.arg_begin() + Fixed);
  Arguments.push_back(Area);
  FunctionType *Ty = appendPointer(Call.getFunctionType(), Call.getType());
  Call.replaceAllUsesWith(B.CreateCall(Ty, Call.getCalledOperand(), Arguments));
  Call.eraseFromParent();
}

static void takeArgument(VAArgInst &Take) {
  const DataLayout &DL = Take.getDataLayout();
  IRBuilder<> B(&Take);
  Align Alignment = getSlotAlignment(Take.getType(), DL);
  Value *Next = B.CreateLoad(B.getPtrTy(), Take.getPointerOperand());
  Value *Slot = alignPointer(B, Next, Alignment);
  B.CreateStore(
      B.CreatePtrAdd(Slot, B.getInt32(getSlotSize(Take.getType(), DL))),
      Take.getPointerOperand());
  Take.replaceAllUsesWith(B.CreateAlignedLoad(Take.getType(), Slot, Alignment));
  Take.eraseFromParent();
}

Function &lowerVariableArguments(Function &Source) {
  Function &F = Source.isVarArg()
                    ? appendPointer(Source, Source.getReturnType())
                    : Source;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    IRBuilder<> B(&I);
    if (auto *Take = dyn_cast<VAArgInst>(&I)) {
      takeArgument(*Take);
    } else if (auto *Start = dyn_cast<VAStartInst>(&I)) {
      B.CreateStore(F.getArg(F.arg_size() - 1), Start->getArgList());
      I.eraseFromParent();
    } else if (auto *Copy = dyn_cast<VACopyInst>(&I)) {
      B.CreateStore(B.CreateLoad(B.getPtrTy(), Copy->getSrc()),
                    Copy->getDest());
      I.eraseFromParent();
    } else if (auto *Call = dyn_cast<CallInst>(&I);
               Call && Call->getFunctionType()->isVarArg() &&
               !isa<IntrinsicInst>(Call)) {
      packArguments(*Call);
    }
  }
  return F;
}

} // namespace tile::legalize
