//===- Interface.cpp - Vectors in calls and aggregates --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interface.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace tile::legalize {

static Spread widenMask(Spread Layout) {
  if (Layout.Bits == 1)
    Layout.Bits = 32;
  return Layout;
}

Type *getInterfaceType(Type *Ty, const DataLayout &DL) {
  if (isRegisterType(Ty) || (!containsVector(Ty) && !Ty->isFunctionTy()))
    return Ty;
  LLVMContext &Context = Ty->getContext();
  if (Ty->isVectorTy()) {
    Type *Register = FixedVectorType::get(Type::getInt32Ty(Context), NumWords);
    unsigned Count = widenMask(Spread(DL, Ty, 1)).countImageRegisters();
    return Count == 1 ? Register : ArrayType::get(Register, Count);
  }

  SmallVector<Type *> Members =
      map_to_vector(Ty->subtypes(),
                    [&](Type *Member) { return getInterfaceType(Member, DL); });
  if (equal(Members, Ty->subtypes()))
    return Ty;
  if (Ty->isFunctionTy())
    return FunctionType::get(Members[0], ArrayRef(Members).drop_front(),
                             Ty->isFunctionVarArg());
  if (Ty->isArrayTy())
    return ArrayType::get(Members[0], Ty->getArrayNumElements());
  return StructType::get(Context, Members);
}

IRValue toInterface(const SplitVector &Vector, Type *Ty) {
  IRValue First = Vector.Parts[0][0];
  Emitter &E = First.emitter();
  bool IsRegister = isRegisterType(Ty);
  if (IsRegister && Vector.Layout.Packing == 1)
    return First.bitcast(Ty->getScalarType());

  IRValues Image =
      Vector.resize(widenMask(Vector.Layout).Bits, true).getImage();
  if (IsRegister)
    return Vector.Layout.Bits == 1 ? Image[0] != 0
                                   : Image[0].bitcast(Ty->getScalarType());
  if (Image.size() == 1)
    return Image[0];
  Value *Array = PoisonValue::get(getInterfaceType(Ty, E.getDataLayout()));
  for (auto [Number, Register] : enumerate(Image))
    Array = E.CreateInsertValue(Array, Register, Number);
  return E(Array);
}

SplitVector fromInterface(IRValue Value, Type *Ty, const Spread &Layout) {
  Emitter &E = Value.emitter();
  if (isRegisterType(Ty) && Layout.Packing == 1)
    return {Layout, {{Value.bits()}}};
  IRValues Image;
  if (Value.isVector())
    Image.push_back(Value.bits().resize(32, true));
  else
    for (unsigned Number = 0; Number < countMembers(Value.type()); ++Number)
      Image.push_back(E(E.CreateExtractValue(Value, Number)));
  return SplitVector::fromImage(Image, widenMask(Layout))
      .resize(Layout.Bits, false);
}

AttributeList adaptAttributes(AttributeList Attributes, FunctionType *Old,
                              FunctionType *New) {
  LLVMContext &Context = Old->getContext();
  if (Old->getReturnType() != New->getReturnType())
    Attributes =
        Attributes.removeAttributesAtIndex(Context, AttributeList::ReturnIndex);
  for (unsigned Number = 0; Number < Old->getNumParams(); ++Number) {
    if (Old->getParamType(Number) != New->getParamType(Number))
      Attributes = Attributes.removeParamAttributes(Context, Number);
  }
  return Attributes;
}

Function &moveBody(Function &F, FunctionType *Ty) {
  Function *New = Function::Create(Ty, F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), New);
  New->copyAttributesFrom(&F);
  New->copyMetadata(&F, 0);
  New->takeName(&F);
  for (auto [From, To] : zip(F.args(), New->args()))
    To.takeName(&From);
  New->splice(New->begin(), &F);
  F.replaceAllUsesWith(New);
  return *New;
}

FunctionType *appendPointer(FunctionType *Ty, Type *Result) {
  SmallVector<Type *> Parameters(Ty->params());
  Parameters.push_back(PointerType::get(Ty->getContext(), VMEM));
  return FunctionType::get(Result, Parameters, /*isVarArg=*/false);
}

Function &appendPointer(Function &F, Type *Result) {
  Function &New = moveBody(F, appendPointer(F.getFunctionType(), Result));
  New.setAttributes(adaptAttributes(F.getAttributes(), F.getFunctionType(),
                                    New.getFunctionType()));
  New.setMemoryEffects(MemoryEffects::unknown());
  for (auto [From, To] : zip(F.args(), New.args())) {
    From.replaceAllUsesWith(&To);
    To.removeAttr(Attribute::Returned);
  }
  F.eraseFromParent();
  return New;
}

AllocaInst *createLocal(Function &F, Type *Ty, Align Alignment) {
  return new AllocaInst(Ty, VMEM, nullptr, Alignment, "",
                        F.getEntryBlock().begin());
}

Value *alignPointer(IRBuilderBase &B, Value *Pointer, Align Alignment) {
  Value *Address = B.CreatePtrToInt(Pointer, B.getInt32Ty());
  return B.CreatePtrAdd(
      Pointer, B.CreateAnd(B.CreateNeg(Address), Alignment.value() - 1));
}

} // namespace tile::legalize
