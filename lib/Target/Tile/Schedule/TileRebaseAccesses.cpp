//===- TileRebaseAccesses.cpp - One register for each moving address ------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Scheduling leaves accesses that use an address after it has been stepped, and
// pipelining leaves some that use the address of several trips ago. Each old
// value would take a register and a copy on every trip. This pass gives every
// access the newest value instead, and makes up the difference in its offset.
//
//===----------------------------------------------------------------------===//

#include "Schedule/LoopGraph.h"
#include "Tile.h"
#include "TileInstrInfo.h"
#include "tile/Support/Trace.h"
#include "tile/Target/Machine.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace llvm::Tile;

#define DEBUG_TYPE "tile-rebase-accesses"

namespace {
/// A register, or none, plus a constant that wraps around.
struct Sum {
  Register Root;
  uint32_t Offset = 0;
};

/// A phi to which each trip adds a constant.
struct Induction {
  Register Phi;
  Register Next;
  uint32_t Step;
  Sum Start;
};

/// A phi that stays a constant above an induction.
struct Follower {
  Induction Leader;
  uint32_t Distance;
};

class TileRebaseAccesses : public MachineFunctionPass {
public:
  static char ID;
  TileRebaseAccesses() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  MachineFunctionProperties getRequiredProperties() const override {
    return MachineFunctionProperties().setIsSSA();
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  Sum split(Register Reg) const;
  void findInductions(const MachineBasicBlock &Loop);
  bool findDelayedValue(const MachineInstr &Phi);
  void rebase(MachineInstr &Access,
              const SmallPtrSetImpl<const MachineInstr *> &Earlier);

  MachineRegisterInfo *MRI = nullptr;
  DenseMap<Register, Follower> Followers;
};
} // namespace

char TileRebaseAccesses::ID;
INITIALIZE_PASS(TileRebaseAccesses, DEBUG_TYPE, "Tile rebasing of accesses",
                false, false)

FunctionPass *llvm::createTileRebaseAccessesPass() {
  return new TileRebaseAccesses;
}

Sum TileRebaseAccesses::split(Register Reg) const {
  Sum Result = {Reg, 0};
  for (int Depth = 0; Depth <= 2 * MaxStages && Result.Root.isVirtual();
       ++Depth) {
    const MachineInstr &Def = *MRI->getVRegDef(Result.Root);
    if (Def.getOpcode() == SMOV && Def.getOperand(1).isImm())
      return {Register(), uint32_t(Result.Offset + Def.getOperand(1).getImm())};
    std::optional<RegImmPair> Added = matchAddition(Def);
    if (!Added)
      break;
    Result.Root = Added->Reg;
    Result.Offset += Added->Imm;
  }
  return Result;
}

/// Finds whether \p Phi holds what a follower did a trip ago.
bool TileRebaseAccesses::findDelayedValue(const MachineInstr &Phi) {
  Register Reg = Phi.getOperand(0).getReg();
  Sum Next = split(getPhiInput(Phi, /*FromLastTrip=*/true));
  auto Source = Followers.find(Next.Root);
  if (Followers.contains(Reg) || Source == Followers.end() ||
      MRI->getVRegDef(Next.Root)->getParent() != Phi.getParent())
    return false;
  Follower Delayed = Source->second;
  Delayed.Distance += Next.Offset - Delayed.Leader.Step;
  Sum Start = split(getPhiInput(Phi, /*FromLastTrip=*/false));
  if (Start.Root != Delayed.Leader.Start.Root ||
      Start.Offset != Delayed.Leader.Start.Offset + Delayed.Distance)
    return false;
  Followers[Reg] = Delayed;
  return true;
}

void TileRebaseAccesses::findInductions(const MachineBasicBlock &Loop) {
  SmallVector<Induction> Leaders;
  for (const MachineInstr &Phi : Loop.phis()) {
    Register Reg = Phi.getOperand(0).getReg();
    Register Next = getPhiInput(Phi, /*FromLastTrip=*/true);
    Sum Stepped = split(Next);
    if (Stepped.Root != Reg || Next == Reg)
      continue;
    Sum Start = split(getPhiInput(Phi, /*FromLastTrip=*/false));
    auto *Leader = find_if(Leaders, [&](const Induction &Other) {
      return Other.Step == Stepped.Offset && Other.Start.Root == Start.Root;
    });
    if (Leader == Leaders.end())
      Leader =
          &Leaders.emplace_back(Induction{Reg, Next, Stepped.Offset, Start});
    Followers[Reg] = {*Leader, Start.Offset - Leader->Start.Offset};
  }
  for (bool FoundMore = true; std::exchange(FoundMore, false);)
    for (const MachineInstr &Phi : Loop.phis())
      FoundMore |= findDelayedValue(Phi);
}

/// \p Earlier has the additions that come before \p Access in its block.
void TileRebaseAccesses::rebase(
    MachineInstr &Access,
    const SmallPtrSetImpl<const MachineInstr *> &Earlier) {
  MachineOperand *Base = findBaseRegister(Access);
  if (!Base)
    return;
  Sum Address = split(Base->getReg());
  auto Found = Followers.find(Address.Root);
  if (Found == Followers.end())
    return;

  const auto &[Leader, Distance] = Found->second;
  const MachineInstr *Step = MRI->getVRegDef(Leader.Next);
  bool IsStepped =
      Step->getParent() != Access.getParent() || Earlier.contains(Step);
  uint32_t Change = Address.Offset + Distance - (IsStepped ? Leader.Step : 0);
  TILE_TRACE("an access moves from {0} to the induction {1}",
             printReg(Base->getReg()), printReg(Leader.Phi));
  changeBase(*Base, IsStepped ? Leader.Next : Leader.Phi, Change);
}

bool TileRebaseAccesses::runOnMachineFunction(MachineFunction &MF) {
  MRI = &MF.getRegInfo();
  Followers.clear();
  for (const MachineBasicBlock &MBB : MF)
    if (MBB.isSuccessor(&MBB) && MBB.pred_size() == 2)
      findInductions(MBB);
  if (Followers.empty())
    return false;

  for (MachineBasicBlock &MBB : MF) {
    SmallPtrSet<const MachineInstr *, 8> Additions;
    for (MachineInstr &MI : MBB) {
      if (matchAddition(MI))
        Additions.insert(&MI);
      rebase(MI, Additions);
      MI.clearKillInfo();
    }
  }
  return true;
}
