//===- Legalize.cpp - From any IR to IR that Tile selects -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Legalize.h"
#include "Stages.h"
#include "TileTargetMachine.h"
#include "tile/Target/Operations.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/Pass.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace tile;
using namespace tile::legalize;

namespace {

class TileLegalize : public ModulePass {
public:
  static char ID;

  TileLegalize() : ModulePass(ID) {}

  StringRef getPassName() const override { return "Tile IR legalisation"; }
  bool runOnModule(Module &M) override;
};

} // namespace

char TileLegalize::ID = 0;

INITIALIZE_PASS(TileLegalize, PassName, "Tile IR legalisation", false, false)

ModulePass *llvm::createTileLegalizePass() { return new TileLegalize; }

/// There is one core, so an atomic access is an ordinary one, and hints to the
/// optimiser have done their work.
static void dropDistinctions(Instruction &I) {
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    lowerAtomicCmpXchgInst(Exchange);
  else if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    lowerAtomicRMWInst(Update);
  else if (auto *Load = dyn_cast<LoadInst>(&I))
    Load->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *Store = dyn_cast<StoreInst>(&I))
    Store->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *Hint = dyn_cast<IntrinsicInst>(&I);
           Hint &&
           (Hint->getIntrinsicID() == Intrinsic::expect ||
            Hint->getIntrinsicID() == Intrinsic::expect_with_probability)) {
    Hint->replaceAllUsesWith(Hint->getArgOperand(0));
    Hint->eraseFromParent();
  } else if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isInlineAsm()) {
    // Only the empty statement that serves as a barrier gets this far.
    IRBuilder<>(Call).CreateFence(AtomicOrdering::SequentiallyConsistent,
                                  SyncScope::SingleThread);
    Call->eraseFromParent();
  }
}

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

static void simplify(Function &F, const TargetLibraryInfo &Library) {
  lowerConstantIntrinsics(F, Library, nullptr);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    dropDistinctions(I);
  promoteLocals(F);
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

/// Returns false after an error.
static bool legalizeModule(Module &M, const Machine &Target) {
  annotateOperations(M);
  replaceLibraryCalls(M);
  bool Valid = true;
  for (Function *F : listDefinitions(M))
    Valid &= checkSource(*F, Target);
  if (!Valid)
    return false;

  TargetLibraryInfoImpl NoLibrary(M.getTargetTriple());
  for (Function *F : listDefinitions(M)) {
    simplify(*F, TargetLibraryInfo(NoLibrary));
    EliminateUnreachableBlocks(*F);
    passThroughMemory(*F);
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

bool TileLegalize::runOnModule(Module &M) {
  // The pass is added before the configuration is, so it cannot require it.
  auto &TM =
      getAnalysisIfAvailable<TargetPassConfig>()->getTM<TileTargetMachine>();
  if (!legalizeModule(M, TM.getMachine()))
    for (Function &F : M)
      F.deleteBody();
  return true;
}
