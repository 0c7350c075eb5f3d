//===- TileLayoutBlocks.cpp - Block order ---------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A branch costs its delay slots whether or not it is taken. LLVM's block
// placement minimises taken branches; this pass minimises the jumps that are
// executed at all, and otherwise keeps the order of the source.
//
//===----------------------------------------------------------------------===//

#include "Tile.h"
#include "TileSubtarget.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/InitializePasses.h"

using namespace llvm;

#define DEBUG_TYPE "tile-layout-blocks"

namespace {
/// An edge that would need no jump if its blocks were neighbours.
struct Fallthrough {
  MachineBasicBlock *From;
  MachineBasicBlock *To;
  /// In bundles for each call of the function.
  double Saving;
};

/// The end of a block, as analyzeBranch describes it.
struct Branch {
  MachineBasicBlock *Taken = nullptr;
  MachineBasicBlock *Otherwise = nullptr;
  SmallVector<MachineOperand, 2> Guard;
};

class TileLayoutBlocks : public MachineFunctionPass {
public:
  static char ID;
  TileLayoutBlocks() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<MachineBlockFrequencyInfoWrapperPass>();
    AU.addRequired<MachineBranchProbabilityInfoWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  std::optional<Branch> analyze(MachineBasicBlock &MBB) const;
  double getSaving(const MachineBasicBlock &MBB) const;
  SmallVector<Fallthrough> rankFallthroughs(MachineFunction &MF) const;
  void testLikelierEdgeFirst(MachineBasicBlock &MBB) const;

  const TileSubtarget *ST = nullptr;
  const MachineBlockFrequencyInfo *Frequencies = nullptr;
  const MachineBranchProbabilityInfo *Probabilities = nullptr;
};
} // namespace

char TileLayoutBlocks::ID;
INITIALIZE_PASS_BEGIN(TileLayoutBlocks, DEBUG_TYPE, "Tile block layout", false,
                      false)
INITIALIZE_PASS_DEPENDENCY(MachineBlockFrequencyInfoWrapperPass)
INITIALIZE_PASS_DEPENDENCY(MachineBranchProbabilityInfoWrapperPass)
INITIALIZE_PASS_END(TileLayoutBlocks, DEBUG_TYPE, "Tile block layout", false,
                    false)

FunctionPass *llvm::createTileLayoutBlocksPass() {
  return new TileLayoutBlocks;
}

std::optional<Branch> TileLayoutBlocks::analyze(MachineBasicBlock &MBB) const {
  Branch End;
  if (MBB.succ_empty() ||
      ST->getInstrInfo()->analyzeBranch(MBB, End.Taken, End.Otherwise,
                                        End.Guard, /*AllowModify=*/false))
    return std::nullopt;
  return End;
}

/// Returns what it saves if any successor of \p MBB follows it.
double TileLayoutBlocks::getSaving(const MachineBasicBlock &MBB) const {
  unsigned DelaySlots = ST->getGeneration().DelaySlots;
  double Bundles = DelaySlots + 1;
  if (MBB.succ_size() == 1) {
    // The block's own work fills the delay slots of its only branch.
    constexpr unsigned InstrsPerBundle = 3;
    Bundles -= std::min(MBB.size() / InstrsPerBundle, DelaySlots);
  }
  BranchProbability Rarest = BranchProbability::getOne();
  for (const MachineBasicBlock *Next : MBB.successors())
    Rarest = std::min(Rarest, Probabilities->getEdgeProbability(&MBB, Next));
  return Frequencies->getBlockFreqRelativeToEntryBlock(&MBB) * Bundles *
         Rarest.getNumerator() / BranchProbability::getDenominator();
}

SmallVector<Fallthrough>
TileLayoutBlocks::rankFallthroughs(MachineFunction &MF) const {
  SmallVector<Fallthrough> Edges;
  for (MachineBasicBlock &MBB : MF) {
    if (!analyze(MBB))
      continue;
    double Saving = getSaving(MBB);
    for (MachineBasicBlock *Next : MBB.successors())
      if (!Next->isEntryBlock())
        Edges.push_back({&MBB, Next, Saving});
  }
  // Of two successors, take the one that no other block competes for, and then
  // the next in the source.
  auto GetKey = [](const Fallthrough &E) {
    return std::tuple(-E.Saving, E.To->pred_size() != 1,
                      unsigned(E.To->getNumber() - E.From->getNumber()),
                      E.From->getNumber());
  };
  sort(Edges, [&](const Fallthrough &A, const Fallthrough &B) {
    return GetKey(A) < GetKey(B);
  });
  return Edges;
}

void TileLayoutBlocks::testLikelierEdgeFirst(MachineBasicBlock &MBB) const {
  std::optional<Branch> End = analyze(MBB);
  if (!End || !End->Otherwise ||
      Probabilities->getEdgeProbability(&MBB, End->Taken) >=
          Probabilities->getEdgeProbability(&MBB, End->Otherwise))
    return;
  const TileInstrInfo &TII = *ST->getInstrInfo();
  DebugLoc DL = MBB.findBranchDebugLoc();
  TII.reverseBranchCondition(End->Guard);
  TII.removeBranch(MBB, nullptr);
  TII.insertBranch(MBB, End->Otherwise, End->Taken, End->Guard, DL, nullptr);
}

bool TileLayoutBlocks::runOnMachineFunction(MachineFunction &MF) {
  ST = &MF.getSubtarget<TileSubtarget>();
  Frequencies = &getAnalysis<MachineBlockFrequencyInfoWrapperPass>().getMBFI();
  Probabilities =
      &getAnalysis<MachineBranchProbabilityInfoWrapperPass>().getMBPI();
  MF.RenumberBlocks();
  SmallVector<MachineBasicBlock *> Source(make_pointer_range(MF));

  SmallVector<MachineBasicBlock *> Followers(Source.size());
  BitVector Follows(Source.size());
  IntEqClasses Chains(Source.size());
  for (const Fallthrough &Edge : rankFallthroughs(MF)) {
    unsigned From = Edge.From->getNumber(), To = Edge.To->getNumber();
    if (Followers[From] || Follows[To] ||
        Chains.findLeader(From) == Chains.findLeader(To))
      continue;
    Followers[From] = Edge.To;
    Follows.set(To);
    Chains.join(From, To);
  }

  for (MachineBasicBlock *Head : Source)
    if (!Follows[Head->getNumber()])
      for (MachineBasicBlock *MBB = Head; MBB;
           MBB = Followers[MBB->getNumber()])
        MF.splice(MF.end(), MBB);

  for (auto [Index, MBB] : enumerate(Source)) {
    if (!analyze(*MBB))
      continue;
    MBB->updateTerminator(Index + 1 < Source.size() ? Source[Index + 1]
                                                    : nullptr);
    testLikelierEdgeFirst(*MBB);
  }
  MF.RenumberBlocks();
  return true;
}
