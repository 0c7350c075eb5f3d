//===- LoopExpansion.cpp - Rewrites a loop as a pipeline ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In step t, stage s works on trip t - s. With S stages, steps 0 to S - 2 fill
// the pipeline, and the loop runs the steps from S - 1 on. The first stage
// decides whether there is another trip, so nothing is run that should not be.
// After the last, S - 1 steps drain the pipeline.
//
// LLVM's expanders are not used because they need live intervals, and put each
// of those steps in a block of its own, where none could overlap.
//
//===----------------------------------------------------------------------===//

#include "Schedule/LoopExpansion.h"
#include "TileSubtarget.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace llvm::Tile;

namespace {
/// What each register of the old loop became, by trip.
using Renaming = DenseMap<std::pair<Register, int>, Register>;

/// Straight-line code that is being written.
struct Path {
  MachineBasicBlock *Block;
  MachineBasicBlock::iterator End;
  Renaming Values;
  /// After the loop, trips are numbered as if it had run once.
  bool FollowsLoop = false;
};

class LoopExpander {
public:
  LoopExpander(MachineBasicBlock &Loop, const DependenceGraph &Nodes,
               const LoopSchedule &Schedule);

  void expand(unsigned MinTrips);

private:
  const MachineInstr *getLoopDef(Register Reg) const {
    const MachineInstr *Def = MRI.getVRegDef(Reg);
    return Old.contains(Def) ? Def : nullptr;
  }
  Register lookUp(const Path &P, Register Reg, int Trip);
  Register lookUpInLoop(Register Reg, int Trip);

  void emitStep(Path &P, int Step, int LastTrip);
  void emitKernel();
  MachineBasicBlock *createBlockBefore(MachineBasicBlock &Next);
  void branch(MachineBasicBlock &From, Register Predicate,
              MachineBasicBlock &OnMore, MachineBasicBlock &OnDone);
  void drain(Path P, int LastTrip);
  void replaceResults();

  MachineBasicBlock &Loop;
  const DependenceGraph &Nodes;
  const LoopSchedule &Schedule;
  MachineFunction &MF;
  MachineRegisterInfo &MRI;
  const TileInstrInfo &TII;
  /// The number of the first step, and the newest trip, that the loop runs.
  int KernelStep;
  SmallPtrSet<const MachineInstr *, 32> Old;
  /// The nodes in the order of a step.
  SmallVector<unsigned, 0> Order;

  MachineBasicBlock *Exit = nullptr;
  /// The guard under which the loop goes on.
  SmallVector<MachineOperand, 2> More;
  DebugLoc BranchLocation;
  Path Fill;
  Renaming Kernel;
  /// The ends of the drains, with the last trip of each.
  SmallVector<std::pair<Path, int>, 1> Drains;
};
} // namespace

LoopExpander::LoopExpander(MachineBasicBlock &Loop,
                           const DependenceGraph &Nodes,
                           const LoopSchedule &Schedule)
    : Loop(Loop), Nodes(Nodes), Schedule(Schedule), MF(*Loop.getParent()),
      MRI(MF.getRegInfo()),
      TII(*MF.getSubtarget<TileSubtarget>().getInstrInfo()),
      KernelStep(Schedule.getNumStages() - 1),
      Order(to_vector<0>(seq<unsigned>(Nodes.size()))) {
  // Within a cycle, older trips come first.
  auto GetKey = [&](unsigned Index) {
    return std::tuple(Schedule.Cycles[Index] % Schedule.Interval,
                      -Schedule.getStage(Index), Index);
  };
  sort(Order, [&](unsigned A, unsigned B) { return GetKey(A) < GetKey(B); });
}

Register LoopExpander::lookUp(const Path &P, Register Reg, int Trip) {
  const MachineInstr *Def = getLoopDef(Reg);
  if (!Def)
    return Reg;
  if (Def->isPHI() && Trip > 0)
    return lookUp(P, getPhiInput(*Def, /*FromLastTrip=*/true), Trip - 1);
  if (Register Known = P.Values.lookup({Reg, Trip}))
    return Known;
  return P.FollowsLoop ? lookUpInLoop(Reg, Trip)
                       : getPhiInput(*Def, /*FromLastTrip=*/false);
}

/// Trips are numbered as in the loop's first step. A value from an earlier step
/// arrives in a phi.
Register LoopExpander::lookUpInLoop(Register Reg, int Trip) {
  const MachineInstr *Def = getLoopDef(Reg);
  if (!Def)
    return Reg;
  if (Def->isPHI() && Trip > 0)
    return lookUpInLoop(getPhiInput(*Def, /*FromLastTrip=*/true), Trip - 1);
  if (Register Known = Kernel.lookup({Reg, Trip}))
    return Known;

  Register Carried = Kernel[{Reg, Trip}] = MRI.cloneVirtualRegister(Reg);
  Register Next = lookUpInLoop(Reg, Trip + 1);
  BuildMI(Loop, Loop.begin(), DebugLoc(), TII.get(TargetOpcode::PHI), Carried)
      .addReg(lookUp(Fill, Reg, Trip))
      .addMBB(Fill.Block)
      .addReg(Next)
      .addMBB(&Loop);
  return Carried;
}

void LoopExpander::emitStep(Path &P, int Step, int LastTrip) {
  bool IsKernel = P.Block == &Loop;
  for (unsigned Index : Order) {
    int Trip = Step - Schedule.getStage(Index);
    if (Trip < 0 || Trip > LastTrip)
      continue;
    MachineInstr *Copy = MF.CloneMachineInstr(Nodes[Index].MI);
    Copy->clearKillInfo();
    for (MachineOperand &Operand : Copy->operands()) {
      if (!Operand.isReg() || !Operand.getReg())
        continue;
      Register Reg = Operand.getReg();
      if (Operand.isDef() && !IsKernel)
        P.Values[{Reg, Trip}] = MRI.cloneVirtualRegister(Reg);
      Operand.setReg(lookUp(P, Reg, Trip));
    }
    P.Block->insert(P.End, Copy);
  }
}

void LoopExpander::emitKernel() {
  // Phis refer to these before the instructions exist.
  for (auto [Index, N] : enumerate(Nodes))
    for (const MachineOperand &Def : N.MI->all_defs())
      Kernel[{Def.getReg(), KernelStep - Schedule.getStage(Index)}] =
          MRI.cloneVirtualRegister(Def.getReg());
  Path Body = {&Loop, Loop.end(), Renaming(), /*FollowsLoop=*/true};
  emitStep(Body, KernelStep, KernelStep);
}

MachineBasicBlock *LoopExpander::createBlockBefore(MachineBasicBlock &Next) {
  MachineBasicBlock *Block = MF.CreateMachineBasicBlock();
  MF.insert(Next.getIterator(), Block);
  return Block;
}

void LoopExpander::branch(MachineBasicBlock &From, Register Predicate,
                          MachineBasicBlock &OnMore,
                          MachineBasicBlock &OnDone) {
  TII.insertBranch(From, &OnMore, &OnDone, {use(Predicate), More[1]},
                   BranchLocation, nullptr);
}

void LoopExpander::drain(Path P, int LastTrip) {
  for (int Step : seq_inclusive(LastTrip + 1, LastTrip + KernelStep))
    emitStep(P, Step, LastTrip);
  Drains.emplace_back(std::move(P), LastTrip);
}

/// Gives the code after the loop the values of the last trip.
void LoopExpander::replaceResults() {
  for (const MachineInstr &MI : Loop) {
    if (!Old.contains(&MI) || MI.getNumExplicitDefs() == 0)
      continue;
    Register Reg = MI.getOperand(0).getReg();
    SmallVector<MachineOperand *> Uses;
    for (MachineOperand &Use : MRI.use_operands(Reg))
      if (!Old.contains(Use.getParent()))
        Uses.push_back(&Use);
    if (Uses.empty())
      continue;

    Register Result = lookUp(Drains[0].first, Reg, Drains[0].second);
    if (Drains.size() > 1) {
      Result = MRI.cloneVirtualRegister(Reg);
      MachineInstrBuilder Phi = BuildMI(*Exit, Exit->begin(), DebugLoc(),
                                        TII.get(TargetOpcode::PHI), Result);
      for (const auto &[P, LastTrip] : Drains)
        Phi.addReg(lookUp(P, Reg, LastTrip)).addMBB(P.Block);
    }
    for (MachineOperand *Use : Uses)
      Use->setReg(Result);
  }
}

void LoopExpander::expand(unsigned MinTrips) {
  MachineBasicBlock *Taken = nullptr, *Otherwise = nullptr;
  TII.analyzeBranch(Loop, Taken, Otherwise, More, /*AllowModify=*/false);
  if (Taken != &Loop)
    TII.reverseBranchCondition(More);
  BranchLocation = Loop.findBranchDebugLoc();
  TII.removeBranch(Loop, nullptr);
  Old.insert_range(make_pointer_range(Loop));
  auto IsOutside = [&](const MachineBasicBlock *MBB) { return MBB != &Loop; };
  MachineBasicBlock *Entry = *find_if(Loop.predecessors(), IsOutside);
  Exit = *find_if(Loop.successors(), IsOutside);

  // Where no branch comes between, filling and draining share the blocks of
  // the code around them, and so can overlap it.
  Fill = {Entry, Entry->getFirstTerminator(), Renaming()};
  bool MayEndEarly = static_cast<int>(MinTrips) <= KernelStep;
  auto CreateDrainBlock = [&] {
    MachineBasicBlock *Block = MF.CreateMachineBasicBlock();
    MF.push_back(Block);
    TII.insertUnconditionalBranch(*Block, Exit, BranchLocation);
    Block->addSuccessor(Exit);
    return Block;
  };
  for (int Step : seq(KernelStep)) {
    emitStep(Fill, Step, Step);
    if (Step + 1 < static_cast<int>(MinTrips))
      continue;
    MachineBasicBlock *Next = createBlockBefore(Loop);
    MachineBasicBlock *Done = CreateDrainBlock();
    TII.removeBranch(*Fill.Block, nullptr);
    branch(*Fill.Block, lookUp(Fill, More[0].getReg(), Step), *Next, *Done);
    Fill.Block->replaceSuccessor(&Loop, Next);
    Fill.Block->addSuccessor(Done, BranchProbability(1, 16));
    Fill.Block->normalizeSuccProbs();
    Next->addSuccessor(&Loop);
    drain({Done, Done->begin(), Fill.Values}, Step);
    Fill.Block = Next;
    Fill.End = Next->end();
  }

  emitKernel();
  MachineBasicBlock *Done = MayEndEarly ? CreateDrainBlock() : Exit;
  Loop.replaceSuccessor(Exit, Done);
  branch(Loop, lookUpInLoop(More[0].getReg(), KernelStep), Loop, *Done);
  drain({Done, Done->begin(), Renaming(), /*FollowsLoop=*/true}, KernelStep);
  replaceResults();
  for (MachineInstr &MI : make_early_inc_range(Loop))
    if (Old.contains(&MI))
      MI.eraseFromParent();
}

void Tile::expandLoop(MachineBasicBlock &Loop, const DependenceGraph &Nodes,
                      const LoopSchedule &Schedule, unsigned MinTrips) {
  LoopExpander(Loop, Nodes, Schedule).expand(MinTrips);
}
