//===- Legalize.cpp - From any IR to IR that Tile selects -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Legalize.h"
#include "PlaceVariables.h"
#include "Stages.h"
#include "tile/Target/Operations.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace tile;
using namespace tile::legalize;

/// Keeps in registers the locals that can be, even without optimisation, and
/// gathers the others where splitting the entry block leaves them static.
static void promoteLocals(Function &F) {
  SmallVector<AllocaInst *> Promotable;
  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock::iterator Body = Entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction *I : to_vector(make_pointer_range(Entry))) {
    auto *Local = dyn_cast<AllocaInst>(I);
    if (!Local || !Local->isStaticAlloca())
      continue;
    if (isAllocaPromotable(Local))
      Promotable.push_back(Local);
    else if (Body->comesBefore(Local))
      Local->moveBefore(Body);
  }
  if (Promotable.empty())
    return;
  DominatorTree Dominators(F);
  PromoteMemToReg(Promotable, Dominators);
}

static void removeDeadCode(Function &F) {
  SmallVector<WeakTrackingVH> Dead;
  for (Instruction &I : instructions(F))
    if (isInstructionTriviallyDead(&I))
      Dead.emplace_back(&I);
  RecursivelyDeleteTriviallyDeadInstructions(Dead);
}

/// Returns the function, which may be a new one, or null after an error.
static Function *legalizeFunction(Emitter &E, Function &Source) {
  expandOperations(E, Source);
  removeDeadCode(Source);
  if (!checkIntrinsics(Source))
    return nullptr;
  Function &F = splitVectors(E, Source);
  removeDeadCode(F);
  expandOperations(E, F);
  removeDeadCode(F);
  return &F;
}

static SmallVector<Function *> listDefinitions(Module &M) {
  return to_vector(make_pointer_range(make_filter_range(
      M, [](const Function &F) { return !F.isDeclaration(); })));
}

bool legalize::legalizeModule(Module &M, const Machine &Target) {
  annotateOperations(M);
  normalize(M);
  if (!checkSource(M, Target))
    return false;
  for (Function *F : listDefinitions(M)) {
    promoteLocals(*F);
    passThroughMemory(lowerVariableArguments(*F));
  }
  placeVariables(M, Target);

  // Expansions add routines, which may need others in turn.
  Emitter E(M, Target);
  SmallPtrSet<const Function *, 16> Done;
  do {
    for (Function *F : listDefinitions(M)) {
      if (Done.contains(F))
        continue;
      Function *Legal = legalizeFunction(E, *F);
      if (!Legal)
        return false;
      Done.insert(Legal);
    }
  } while (linkRuntime(M) || Done.size() < listDefinitions(M).size());

  // Keep later passes from folding loads into constants that have no
  // instruction.
  for (GlobalVariable &Global : M.globals())
    if (Global.isConstant() && Global.getAddressSpace() == VMEM)
      Global.setExternallyInitialized(true);
  return true;
}
