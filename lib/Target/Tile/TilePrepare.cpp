//===- TilePrepare.cpp - The last IR pass before selection ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// SelectionDAG spells a constant vector as a node with 1024 operands, which
// makes it several times slower. This pass replaces splat constants with calls
// to llvm.tile.splat. It cuts long blocks, on which SelectionDAG can take
// quadratic time; TileJoinBlocks undoes that. It also leaves the pipeliner the
// trip counts of loops, and drops variable locations, which programs do not
// record, and the optimiser's fences.
//
//===----------------------------------------------------------------------===//

#include "Tile.h"
#include "tile/Target/Operations.h"
#include "tile/Target/OptimizerFence.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Pass.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

#define DEBUG_TYPE "tile-prepare"

namespace {
struct TilePrepare : FunctionPass {
  static char ID;
  TilePrepare() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<LoopInfoWrapperPass>();
    AU.addRequired<ScalarEvolutionWrapperPass>();
  }
  bool runOnFunction(Function &F) override;
};
} // namespace

char TilePrepare::ID;
INITIALIZE_PASS(TilePrepare, DEBUG_TYPE, "Tile preparation for selection",
                false, false)

FunctionPass *llvm::createTilePreparePass() { return new TilePrepare; }

static Constant *getSplatWord(Value *V) {
  auto *C = dyn_cast<Constant>(V);
  if (!C || !C->getType()->isVectorTy() || isa<UndefValue>(C) ||
      C->getType()->getScalarSizeInBits() != 32)
    return nullptr;
  return C->getSplatValue();
}

static void recordTripCounts(const LoopInfo &Loops, ScalarEvolution &SE) {
  for (Loop *L : Loops.getLoopsInPreorder())
    if (unsigned Count = SE.getSmallConstantTripCount(L))
      addStringMetadataToLoop(L, Tile::TripCountProperty, Count);
}

static void cutLongBlock(BasicBlock &BB) {
  // In pieces, a loop's accesses to one buffer lose their common base, and with
  // it the proof that they do not overlap.
  constexpr size_t MaxLength = 4096, MaxLoopLength = 16384, PieceLength = 512;
  if (BB.size() <=
      (is_contained(successors(&BB), &BB) ? MaxLoopLength : MaxLength))
    return;
  // From the end, so that each instruction moves once. An alloca would stop
  // being static if it left the entry block.
  size_t Length = 0;
  for (Instruction *I = BB.getTerminator();
       I && !isa<PHINode, AllocaInst>(I);) {
    Instruction *Previous = I->getPrevNode();
    if (++Length % PieceLength == 0 && Previous)
      BB.splitBasicBlock(I);
    I = Previous;
  }
}

bool TilePrepare::runOnFunction(Function &F) {
  recordTripCounts(getAnalysis<LoopInfoWrapperPass>().getLoopInfo(),
                   getAnalysis<ScalarEvolutionWrapperPass>().getSE());
  for (BasicBlock &BB : F)
    cutLongBlock(BB);
  SyncScope::ID ForOptimizer =
      F.getContext().getOrInsertSyncScopeID(tile::OptimizerScope);
  for (BasicBlock &BB : F) {
    DenseMap<Value *, Value *> Splats;
    for (Instruction &I : make_early_inc_range(BB)) {
      I.dropDbgRecords();
      if (auto *Fence = dyn_cast<FenceInst>(&I);
          Fence && Fence->getSyncScopeID() == ForOptimizer) {
        Fence->eraseFromParent();
        continue;
      }
      if (isa<PHINode>(I))
        continue;
      for (Use &Operand : I.operands()) {
        if (Value *Known = Splats.lookup(Operand)) {
          Operand = Known;
        } else if (Constant *Word = getSplatWord(Operand)) {
          IRBuilder<> Builder(&I);
          Value *&Splat = Splats[Operand];
          Splat = tile::createOperation(
              Builder, Word->getType()->isFloatTy() ? "splat.f32" : "splat",
              Word);
          Operand = Splat;
        }
      }
    }
  }
  return true;
}
