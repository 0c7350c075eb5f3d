//===- TileSchedule.cpp - Scheduling before allocation --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Orders each block's instructions by a cycle-accurate schedule that stays
// within the register files. Allocation then adds no dependence that this
// schedule breaks, so TileBundle can find it again.
//
// Loops of one block are software-pipelined where that is faster.
//
// This pass also splits the value form of a unit's operation into a push and a
// pop, and chooses the unit.
//
//===----------------------------------------------------------------------===//

#include "Schedule/AddressLookahead.h"
#include "Schedule/Pipeliner.h"
#include "Schedule/Placement.h"
#include "Tile.h"
#include "TileSubtarget.h"
#include "Verify/OrderCheck.h"
#include "tile/Cost/Tuning.h"
#include "llvm/CodeGen/LiveVariables.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::Tile;

#define DEBUG_TYPE "tile-schedule"

namespace {
class TileSchedule : public MachineFunctionPass {
public:
  static char ID;
  TileSchedule() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    // LiveVariables needs every block to be reachable.
    AU.addRequiredID(UnreachableMachineBlockElimID);
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  MachineFunctionProperties getRequiredProperties() const override {
    return MachineFunctionProperties().setIsSSA();
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  void pipelineLoops(MachineFunction &MF);
  void splitValueForm(MachineInstr &MI);
  void checkRegion(ArrayRef<MachineInstr *> Region, ArrayRef<unsigned> Order,
                   const Occupancy &Queues) const;
  void scheduleRegion(ArrayRef<MachineInstr *> Region, Occupancy &Queues,
                      RegisterTimeline &Registers);
  void scheduleBlock(MachineBasicBlock &MBB, Occupancy Queues,
                     RegisterTimeline &Registers);

  const TileSubtarget *ST = nullptr;
  SmallPtrSet<const MachineInstr *, 32> Floating;
  SmallPtrSet<const MachineBasicBlock *, 8> Pipelined;
};
} // namespace

char TileSchedule::ID;
INITIALIZE_PASS(TileSchedule, DEBUG_TYPE, "Tile scheduling", false, false)

FunctionPass *llvm::createTileSchedulePass() { return new TileSchedule; }

void TileSchedule::splitValueForm(MachineInstr &MI) {
  const InstrRecord *Record = lookupInstr(MI.getOpcode());
  if (!Record || Record->Unit == NoUnit || !MI.isPseudo())
    return;
  SmallVector<MachineOperand> Push, Pop = {MI.getOperand(0)};
  if (Record->Unit == Xlu) {
    Push.push_back(imm(0));
    Pop.push_back(imm(0));
  }
  append_range(Push, drop_end(MI.explicit_uses(), NumGuardOperands));
  auto Build = [&](unsigned Opcode, ArrayRef<MachineOperand> Operands) {
    Floating.insert(ST->getInstrInfo()->build(
        *MI.getParent(), MI, MI.getDebugLoc(), Opcode, Operands));
  };
  Build(Record->Real, Push);
  Build(Record->Unit == Xlu ? XLU_POP : EUP_POP, Pop);
  MI.eraseFromParent();
}

static RegisterTimeline::Counts getLimits(const MachineFunction &MF) {
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  RegisterTimeline::Counts Limits{};
  for (const TargetRegisterClass *RC : TRI.regclasses()) {
    // The allocator is not perfect, so it is left a few.
    auto Count = static_cast<int>(TRI.getAllocatableSet(MF, RC).count());
    Limits[RC->getID()] = Count - Count / 16 - 1;
  }
  return Limits;
}

/// Also sets the kill flags.
static SmallVector<RegisterTimeline::Counts, 0>
countLiveIns(MachineFunction &MF) {
  LiveVariables LV(MF);
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  SmallVector<RegisterTimeline::Counts, 0> LiveIns(MF.getNumBlockIDs());
  for (unsigned Index : seq(MRI.getNumVirtRegs())) {
    Register Reg = Register::index2VirtReg(Index);
    const MachineInstr *Def = MRI.getVRegDef(Reg);
    if (!Def)
      continue;
    unsigned Class = MRI.getRegClass(Reg)->getID();
    const LiveVariables::VarInfo &Info = LV.getVarInfo(Reg);
    for (unsigned Block : Info.AliveBlocks)
      ++LiveIns[Block][Class];
    for (const MachineInstr *Kill : Info.Kills)
      if (Kill->getParent() != Def->getParent())
        ++LiveIns[Kill->getParent()->getNumber()][Class];
  }
  return LiveIns;
}

/// Keeps a vector that a loop carries from being made while its last value is
/// still needed, which would take a copy on every trip.
static void protectCarriedVectors(DependenceGraph &Graph) {
  const MachineBasicBlock &MBB = *Graph.front().MI->getParent();
  if (!MBB.isSuccessor(&MBB))
    return;
  const MachineRegisterInfo &MRI = MBB.getParent()->getRegInfo();
  DenseMap<const MachineInstr *, unsigned> Indices;
  for (auto [Index, N] : enumerate(Graph))
    Indices[N.MI] = Index;

  for (const MachineInstr &Phi : MBB.phis()) {
    Register Carried = Phi.getOperand(0).getReg();
    if (MRI.getRegClass(Carried) != &VRRegClass)
      continue;
    for (unsigned I = 1; I < Phi.getNumOperands(); I += 2) {
      auto Next = Indices.find(MRI.getVRegDef(Phi.getOperand(I).getReg()));
      // The pop of a value form is placed together with its push.
      if (Next == Indices.end() ||
          (Next->second != 0 && Graph[Next->second - 1].Floats))
        continue;
      for (const MachineInstr &User : MRI.use_instructions(Carried)) {
        unsigned Use = Indices.lookup_or(&User, Next->second);
        if (Use < Next->second)
          Graph[Next->second].Predecessors.push_back({Use, 0});
      }
    }
  }
}

void TileSchedule::checkRegion(ArrayRef<MachineInstr *> Region,
                               ArrayRef<unsigned> Order,
                               const Occupancy &Queues) const {
  SmallVector<Issue, 0> Issues(Region.size());
  for (int Rank : seq<int>(Order.size())) {
    const MachineInstr *MI = Region[Order[Rank]];
    Issues[Order[Rank]] = {MI, Rank, Rank, Floating.contains(MI)};
  }
  requireOrder(checkOrder(Issues, Queues));
}

void TileSchedule::scheduleRegion(ArrayRef<MachineInstr *> Region,
                                  Occupancy &Queues,
                                  RegisterTimeline &Registers) {
  if (Region.empty())
    return;
  DependenceGraph Graph =
      buildDependenceGraph(Region, Queues, Floating, ST->getMachine());
  protectCarriedVectors(Graph);
  Placement Schedule(Graph, ST->getMachine(), &Registers);
  Registers.restart();
  Schedule.placeNodes(Graph.size());
  Registers.restart();

  MachineBasicBlock &MBB = *Region.front()->getParent();
  MachineBasicBlock::iterator End = std::next(Region.back()->getIterator());
  SmallVector<unsigned, 0> Order = Schedule.getOrder();
  if (shouldCheckOrder())
    checkRegion(Region, Order, Queues);
  for (unsigned Index : Order) {
    MBB.splice(End, &MBB, Region[Index]);
    Region[Index]->clearKillInfo();
    Queues.advance(*Region[Index], ST->getGeneration());
  }
}

/// Calls, and the copies around them, stay where they are.
static bool isBoundary(const MachineInstr &MI) {
  return MI.isPHI() || MI.isTerminator() || MI.isCall() || MI.isPosition() ||
         MI.isInlineAsm() || any_of(MI.operands(), [](const MachineOperand &O) {
           return O.isReg() && O.getReg().isPhysical();
         });
}

void TileSchedule::scheduleBlock(MachineBasicBlock &MBB, Occupancy Queues,
                                 RegisterTimeline &Registers) {
  SmallVector<MachineInstr *> Region;
  for (MachineInstr &MI : MBB) {
    if (!isBoundary(MI)) {
      Region.push_back(&MI);
      continue;
    }
    scheduleRegion(std::exchange(Region, {}), Queues, Registers);
    Registers.place(MI, 0);
  }
  scheduleRegion(Region, Queues, Registers);
}

void TileSchedule::pipelineLoops(MachineFunction &MF) {
  SmallVector<MachineBasicBlock *> Loops;
  for (MachineBasicBlock &MBB : MF)
    if (MBB.isSuccessor(&MBB))
      Loops.push_back(&MBB);
  if (Loops.empty())
    return;

  RegisterTimeline::Counts Limits = getLimits(MF);
  SmallVector<RegisterTimeline::Counts, 0> LiveIns = countLiveIns(MF);
  SmallVector<Occupancy, 0> Queues = computeOccupancies(MF);
  for (MachineBasicBlock *Loop : Loops) {
    RegisterTimeline::Counts Free = Limits;
    for (auto [Count, Taken] : zip(Free, LiveIns[Loop->getNumber()]))
      Count -= std::min(Taken, Count * tile::Tuning::MaxLiveInPercent / 100);
    if (pipelineLoop(*Loop, Queues[Loop->getNumber()], Free, Floating))
      Pipelined.insert(Loop);
    else
      computeAddressesAhead(*Loop);
  }
}

bool TileSchedule::runOnMachineFunction(MachineFunction &MF) {
  ST = &MF.getSubtarget<TileSubtarget>();
  Floating.clear();
  Pipelined.clear();
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : make_early_inc_range(MBB))
      splitValueForm(MI);
  if (MF.getTarget().getOptLevel() == CodeGenOptLevel::None)
    return true;

  pipelineLoops(MF);
  RegisterTimeline::Counts Limits = getLimits(MF);
  SmallVector<RegisterTimeline::Counts, 0> LiveIns = countLiveIns(MF);
  SmallVector<Occupancy, 0> Queues = computeOccupancies(MF);
  for (MachineBasicBlock &MBB : MF) {
    RegisterTimeline Registers(MF.getRegInfo(), Limits,
                               LiveIns[MBB.getNumber()]);
    if (!Pipelined.contains(&MBB))
      scheduleBlock(MBB, Queues[MBB.getNumber()], Registers);
  }
  return true;
}
