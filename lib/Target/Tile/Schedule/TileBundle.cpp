//===- TileBundle.cpp - Forms bundles and fills delay slots ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Schedules the allocated code and records each cycle's operations as a bundle.
// Empty cycles are left out, since the pipeline is interlocked. Nothing may
// move an instruction afterwards.
//
// A branch or call stays where it takes effect, after the bundles of its delay
// slots, as the machine verifier expects. This pass keeps room for it in the
// bundle before those, and the printer puts it there. Delay slots take the
// block's own last work, and then guarded work from the blocks that follow.
//
//===----------------------------------------------------------------------===//

#include "Pipeliner.h"
#include "Schedule/GuardedWork.h"
#include "Schedule/Placement.h"
#include "Tile.h"
#include "TileMachineFunctionInfo.h"
#include "TileSubtarget.h"
#include "Verify/BundleCheck.h"
#include "tile/Support/Trace.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/Target/TargetMachine.h"
#include <map>

using namespace llvm;
using namespace llvm::Tile;

#define DEBUG_TYPE "tile-bundle"

namespace {
/// The operations of each cycle that has a bundle.
using Bundles = std::map<int, SmallVector<MachineInstr *, 4>>;

class TileBundle : public MachineFunctionPass {
public:
  static char ID;
  TileBundle() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<MachineBranchProbabilityInfoWrapperPass>();
    AU.addRequired<MachineOptimizationRemarkEmitterPass>();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  MachineFunctionProperties getRequiredProperties() const override {
    return MachineFunctionProperties().setNoVRegs();
  }
  // Liveness does not hold between a branch and its delay slots.
  MachineFunctionProperties getClearedProperties() const override {
    return MachineFunctionProperties().setTracksLiveness();
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  Bundles schedule(ArrayRef<MachineInstr *> Region) const;
  void reportLoop(const MachineBasicBlock &MBB, int Interval) const;
  Bundles serialize(ArrayRef<MachineInstr *> Region) const;
  void bundleRegion(ArrayRef<MachineInstr *> Region);

  const TileSubtarget *ST = nullptr;
  bool IsOptimizing = false;
  /// By the number of a block: before its first instruction without a bundle.
  SmallVector<Occupancy, 0> Queues;
  BitVector Started;
};
} // namespace

char TileBundle::ID;
INITIALIZE_PASS(TileBundle, DEBUG_TYPE, "Tile bundling", false, false)

FunctionPass *llvm::createTileBundlePass() { return new TileBundle; }

static bool hasDelaySlots(const MachineInstr &MI) {
  return MI.isTerminator() || MI.isCall();
}

/// Makes sure of a bundle at \p Issue and of \p DelaySlots after it. Those that
/// are added go in cycles that would have been stalls, if there are any.
static void padDelaySlots(Bundles &Schedule, int Issue, unsigned DelaySlots) {
  auto Missing =
      DelaySlots - std::distance(Schedule.upper_bound(Issue), Schedule.end());
  Schedule[Issue];
  for (int Cycle = Issue + 1; Missing > 0; ++Cycle)
    Missing -= Schedule.try_emplace(Cycle).second ? 1 : 0;
}

void TileBundle::reportLoop(const MachineBasicBlock &MBB, int Interval) const {
  const auto &Bounds =
      MBB.getParent()->getInfo<TileMachineFunctionInfo>()->LoopBounds;
  auto Bound = Bounds.find(&MBB);
  if (Bound == Bounds.end())
    return;
  getAnalysis<MachineOptimizationRemarkEmitterPass>().getORE().emit([&] {
    return MachineOptimizationRemarkAnalysis("tile-loops", "Interval",
                                             findLoopLocation(MBB), &MBB)
           << "a trip takes " << ore::NV("Interval", Interval) << " cycles, in "
           << ore::NV("Stages", Bound->second.Stages)
           << " stage(s); the lower bound is "
           << ore::NV("Bound", Bound->second.Cycles) << ", set by "
           << ore::NV("Cause", Bound->second.Cause);
  });
}

/// Puts each watch of \p Region in the last bundle that is no later than its
/// cycle, so that none needs a bundle of its own. The bundles hold only
/// instructions of \p Region so far, in their order.
static void addWatches(Bundles &Schedule, ArrayRef<MachineInstr *> Region,
                       function_ref<int(unsigned)> GetCycle) {
  DenseMap<const MachineInstr *, size_t> Positions;
  for (auto [Index, MI] : enumerate(Region))
    Positions[MI] = Index;
  for (auto [Index, MI] : enumerate(Region)) {
    if (!isFreeWatch(MI->getOpcode()))
      continue;
    if (Schedule.empty())
      Schedule[0];
    auto Later = Schedule.upper_bound(GetCycle(Index));
    auto &Bundle = (Later == Schedule.begin() ? Later : --Later)->second;
    Bundle.insert(partition_point(Bundle,
                                  [&](const MachineInstr *Other) {
                                    return Positions[Other] < Index;
                                  }),
                  MI);
  }
}

/// Adds what fits of \p Work, the next nodes of \p Placed, to the bundles from
/// \p Issue on.
static void fillDelaySlots(Bundles &Schedule, int Issue, Placement &Placed,
                           ArrayRef<MachineInstr *> Work) {
  SmallVector<int> Cycles(make_first_range(
      make_range(Schedule.lower_bound(Issue), Schedule.end())));
  for (MachineInstr *MI : Work) {
    if (std::optional<int> Cycle = Placed.placeAmong(Cycles))
      Schedule[*Cycle].push_back(MI);
    else
      removeGuard(*MI);
  }
}

Bundles TileBundle::schedule(ArrayRef<MachineInstr *> Region) const {
  // A loop is scheduled after a trip through itself, so that it allows for the
  // results and ports that are still busy from there.
  MachineBasicBlock &MBB = *Region.front()->getParent();
  bool IsLoop = MBB.isSuccessor(&MBB) && Region.size() == MBB.size();
  SmallVector<MachineInstr *> Instrs(Region), Work;
  if (!IsLoop)
    Work = guardSuccessorWork(
        *Region.back(), Started,
        getAnalysis<MachineBranchProbabilityInfoWrapperPass>().getMBPI());
  append_range(Instrs, IsLoop ? Region : ArrayRef(Work));
  DependenceGraph Graph = buildDependenceGraph(
      Instrs, Queues[MBB.getNumber()], SmallPtrSet<const MachineInstr *, 1>(),
      ST->getMachine());
  Placement Placed(Graph, ST->getMachine(), /*Registers=*/nullptr);

  bool EndsInBranch = hasDelaySlots(*Region.back());
  unsigned Count = Region.size() - (EndsInBranch ? 1 : 0);
  unsigned First = IsLoop ? Region.size() : 0;
  int Start = IsLoop ? Placed.placeEarlierTrip(Count + 1) : 0;
  Placed.placeNodes(First + Count, Start);
  Placed.mergeBundles(First, EndsInBranch ? &Graph[First + Count] : nullptr);

  Bundles Schedule;
  for (unsigned Index : seq(Count))
    if (!Region[Index]->isMetaInstruction())
      Schedule[Placed.getCycle(First + Index)].push_back(Region[Index]);
  auto GetCycle = [&](unsigned I) { return Placed.getCycle(First + I); };
  if (!EndsInBranch) {
    addWatches(Schedule, Region, GetCycle);
    return Schedule;
  }
  int End = Placed.placeBranch(Start);
  TILE_TRACE("{0}: {1} instructions take {2} cycles, and {3} more may fill "
             "delay slots",
             MBB.getFullName(), Region.size(), End - Start, Work.size());
  int Issue = GetCycle(Count);
  padDelaySlots(Schedule, Issue, ST->getGeneration().DelaySlots);
  addWatches(Schedule, Region, GetCycle);
  fillDelaySlots(Schedule, Issue, Placed, Work);
  if (IsLoop)
    reportLoop(MBB, End - Start);
  return Schedule;
}

/// Gives each instruction a bundle of its own.
Bundles TileBundle::serialize(ArrayRef<MachineInstr *> Region) const {
  Bundles Schedule;
  for (auto [Cycle, MI] : enumerate(Region)) {
    if (hasDelaySlots(*MI))
      padDelaySlots(Schedule, static_cast<int>(Cycle),
                    ST->getGeneration().DelaySlots);
    else if (!MI->isMetaInstruction())
      Schedule[static_cast<int>(Cycle)].push_back(MI);
  }
  addWatches(Schedule, Region, [](unsigned Index) { return Index; });
  return Schedule;
}

/// Only the region's last instruction may be a branch or a call.
void TileBundle::bundleRegion(ArrayRef<MachineInstr *> Region) {
  if (Region.empty())
    return;
  MachineBasicBlock &MBB = *Region.front()->getParent();
  MachineBasicBlock::iterator End = Region.back();
  if (!hasDelaySlots(*End))
    ++End;

  Bundles Schedule = IsOptimizing ? schedule(Region) : serialize(Region);
  for (ArrayRef<MachineInstr *> Bundle : make_second_range(Schedule)) {
    if (Bundle.empty())
      ST->getInstrInfo()->build(MBB, End, DebugLoc(), NOP, {});
    // MIR cannot parse a bundle that starts with an access.
    bool HasHeader = Bundle.size() > 1;
    if (HasHeader)
      BuildMI(MBB, End, DebugLoc(), ST->getInstrInfo()->get(BUNDLE));
    for (MachineInstr *MI : Bundle) {
      Queues[MI->getParent()->getNumber()].advance(*MI, ST->getGeneration());
      MBB.splice(End, MI->getParent(), MI);
      MI->clearKillInfo();
      if (HasHeader)
        MI->bundleWithPred();
    }
  }
  for (MachineInstr *MI : Region)
    if (MI->isMetaInstruction() && !isFreeWatch(MI->getOpcode()))
      MI->eraseFromParent();
}

/// Moves a jump that follows a conditional branch to a block of its own, where
/// bundles may stand before it.
static void splitSecondBranch(MachineBasicBlock &MBB) {
  if (!hasNItems(MBB.terminators(), 2))
    return;
  MachineFunction &MF = *MBB.getParent();
  MachineInstr &Jump = MBB.back();
  MachineBasicBlock *Target = Jump.getOperand(0).getMBB();
  MachineBasicBlock *Tail = MF.CreateMachineBasicBlock(MBB.getBasicBlock());
  MF.insert(std::next(MBB.getIterator()), Tail);
  Tail->splice(Tail->end(), &MBB, Jump);
  Tail->addSuccessor(Target);
  if (MBB.back().getOperand(0).getMBB() == Target)
    MBB.splitSuccessor(Target, Tail, /*NormalizeSuccProbs=*/true);
  else
    MBB.replaceSuccessor(Target, Tail);
}

bool TileBundle::runOnMachineFunction(MachineFunction &MF) {
  ST = &MF.getSubtarget<TileSubtarget>();
  IsOptimizing = MF.getTarget().getOptLevel() != CodeGenOptLevel::None;
  for (MachineBasicBlock &MBB : MF)
    splitSecondBranch(MBB);

  std::optional<BundleCheck> Check;
  if (shouldCheckOrder())
    Check.emplace(MF);
  Queues = computeOccupancies(MF);
  Started = BitVector(MF.getNumBlockIDs());
  for (MachineBasicBlock &MBB : MF) {
    Started.set(MBB.getNumber());
    SmallVector<MachineInstr *> Region;
    for (MachineInstr &MI : MBB) {
      // Inline assembly is printed as it was written, in bundles of its own.
      if (!MI.isInlineAsm())
        Region.push_back(&MI);
      if (hasDelaySlots(MI) || MI.isInlineAsm())
        bundleRegion(std::exchange(Region, {}));
    }
    bundleRegion(Region);
  }
  if (Check)
    requireOrder(Check->run());
  return true;
}
