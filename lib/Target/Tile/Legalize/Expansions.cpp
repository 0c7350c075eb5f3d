//===- Expansions.cpp - Applies expansions until none is left -------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Stages.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace tile::legalize {

IRValues getOperands(Emitter &E, const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  IRValues Operands;
  for (Value *V : Call ? Call->args() : I.operands())
    Operands.push_back(E(V));
  return Operands;
}

IRValue reapply(const Instruction &I, Type *Result,
                ArrayRef<IRValue> Operands) {
  Emitter &E = Operands.front().emitter();
  SmallVector<Value *> Values(Operands.begin(), Operands.end());
  Emitter::FastMathFlagGuard Guard(E);
  if (isa<FPMathOperator>(I))
    E.setFastMathFlags(I.getFastMathFlags());
  if (Intrinsic::ID ID = getIntrinsic(I))
    return E(E.CreateIntrinsic(Result, ID, Values));
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    return E(E.CreateCmp(Compare->getPredicate(), Values[0], Values[1]));
  if (const auto *Cast = dyn_cast<CastInst>(&I))
    return E(E.CreateCast(Cast->getOpcode(), Values[0], Result));
  return E(E.CreateNAryOp(I.getOpcode(), Values));
}

IRValue scalarize(Emitter &E, const Instruction &I) {
  auto Step = [&](IRValue Index, ArrayRef<IRValue> Result) -> IRValues {
    IRValues Operands = getOperands(E, I);
    for (IRValue &Operand : Operands)
      if (Operand.isVector())
        Operand = E(E.CreateExtractElement(Operand, Index));
    IRValue Element = reapply(I, I.getType()->getScalarType(), Operands);
    return {E(E.CreateInsertElement(Result[0], Element, Index))};
  };
  return E.repeat(countElements(I.getType()), E(PoisonValue::get(I.getType())),
                  Step)[0];
}

Value *makePair(const Instruction &I, IRValue First, IRValue Second) {
  Emitter &E = First.emitter();
  Value *Pair = E.CreateInsertValue(PoisonValue::get(I.getType()), First, 0);
  return E.CreateInsertValue(Pair, Second, 1);
}

/// Turns operands that are constant expressions on vectors into instructions.
static void unfoldConstants(Emitter &E, Instruction &I) {
  for (Use &Operand : I.operands()) {
    auto *Expression = dyn_cast<ConstantExpr>(Operand);
    if (!Expression || (!Expression->getType()->isVectorTy() &&
                        !Expression->getOperand(0)->getType()->isVectorTy()))
      continue;
    auto *Phi = dyn_cast<PHINode>(&I);
    BasicBlock *From = Phi ? Phi->getIncomingBlock(Operand) : nullptr;
    E.SetInsertPoint(Phi ? From->getTerminator() : &I);
    Instruction *Unfolded = E.Insert(Expression->getAsInstruction());
    if (Phi)
      Phi->setIncomingValueForBlock(From, Unfolded);
    else
      Operand.set(Unfolded);
  }
}

static void expand(Emitter &E, Instruction &I) {
  unfoldConstants(E, I);
  E.SetInsertPoint(&I);
  for (auto *Expansion :
       {expandTileOperation, expandAccess, expandAcrossElements, expandInteger,
        expandConversion, expandFloat}) {
    Replacement Result = Expansion(E, I);
    if (!Result)
      continue;
    if (!I.getType()->isVoidTy())
      I.replaceAllUsesWith(*Result);
    I.eraseFromParent();
    break;
  }
  for (Instruction *Emitted : E.takeEmitted())
    expand(E, *Emitted);
}

void expandOperations(Emitter &E, Function &F) {
  E.takeEmitted();
  for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
    expand(E, *I);
}

} // namespace tile::legalize
