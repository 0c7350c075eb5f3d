//===- BundleCheck.cpp - Checks final bundles -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verify/BundleCheck.h"
#include "TileSubtarget.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace llvm::Tile;

static Register getGuardRegister(const MachineInstr &MI) {
  return lookupInstr(MI.getOpcode()) ? getGuard(MI).getReg() : Register();
}

BundleCheck::BundleCheck(const MachineFunction &MF)
    : MF(MF), Queues(computeOccupancies(MF)), Blocks(MF.getNumBlockIDs()) {
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB)
      if (!MI.isMetaInstruction() || isFreeWatch(MI.getOpcode()))
        Blocks[MBB.getNumber()].push_back({&MI, getGuardRegister(MI)});
}

void BundleCheck::locateInstructions() {
  int DelaySlots = static_cast<int>(
      MF.getSubtarget<TileSubtarget>().getGeneration().DelaySlots);
  for (const MachineBasicBlock &MBB : MF) {
    int Bundle = -1, Rank = 0;
    for (const MachineInstr &MI : MBB.instrs()) {
      bool Branches = MI.isTerminator(MachineInstr::IgnoreBundle) ||
                      MI.isCall(MachineInstr::IgnoreBundle);
      if (!Branches && !MI.isBundledWithPred())
        ++Bundle;
      Places.try_emplace(
          &MI, Issue{&MI, Bundle - (Branches ? DelaySlots : 0), Rank++});
    }
  }
}

/// An instruction that left \p MBB must run exactly when the block does.
Error BundleCheck::checkGuards(const MachineBasicBlock &MBB) const {
  SmallVector<Register> Written;
  for (auto [MI, OldGuard] : Blocks[MBB.getNumber()]) {
    const MachineBasicBlock &Now = *MI->getParent();
    bool IsRight = getGuardRegister(*MI) == OldGuard;
    if (&Now != &MBB) {
      const MachineInstr &Branch = Now.instr_back();
      auto IsNegated = [](const MachineInstr &Guarded) {
        return Guarded.getOperand(getGuard(Guarded).getOperandNo() + 1)
                   .getImm() != 0;
      };
      IsRight = !OldGuard && MBB.getSinglePredecessor() == &Now &&
                Branch.getOpcode() == BR_IF &&
                getGuardRegister(*MI) == getGuardRegister(Branch) &&
                !is_contained(Written, getGuardRegister(Branch)) &&
                (IsNegated(*MI) == IsNegated(Branch)) ==
                    (Branch.getOperand(0).getMBB() == &MBB);
    }
    if (!IsRight)
      return createStringError(
          formatv("the schedule of '{0}' changes when this runs: {1}",
                  MF.getName(), *MI));
    for (const MachineOperand &Def : MI->all_defs())
      if (PRRegClass.contains(Def.getReg()))
        Written.push_back(Def.getReg());
  }
  return Error::success();
}

/// Appends the instructions of \p Home, on a path that starts with \p First.
/// Those that moved to an earlier block are left to that block's paths.
void BundleCheck::appendIssues(const MachineBasicBlock &Home,
                               const MachineBasicBlock &First,
                               SmallVectorImpl<Issue> &Issues) const {
  int Length = static_cast<int>(First.size());
  for (const Original &Old : Blocks[Home.getNumber()]) {
    Issue Place = Places.at(Old.MI);
    if (Old.MI->getParent() == &First)
      Issues.push_back(Place);
    else if (Old.MI->getParent() == &Home)
      Issues.push_back({Old.MI, Length + Place.Bundle, Length + Place.Rank});
  }
}

Error BundleCheck::run() {
  locateInstructions();
  for (const MachineBasicBlock &MBB : MF) {
    if (Error E = checkGuards(MBB))
      return E;

    // What left this block has changed the queues before it starts.
    Occupancy AtStart = Queues[MBB.getNumber()];
    for (const Original &Old : Blocks[MBB.getNumber()])
      if (Old.MI->getParent() != &MBB)
        AtStart.advance(*Old.MI,
                        MF.getSubtarget<TileSubtarget>().getGeneration());

    SmallVector<Issue, 0> Issues;
    appendIssues(MBB, MBB, Issues);
    if (Error E = checkOrder(Issues, AtStart))
      return E;
    for (const MachineBasicBlock *Next : MBB.successors()) {
      if (Next->getSinglePredecessor() != &MBB)
        continue;
      SmallVector<Issue, 0> Path = Issues;
      appendIssues(*Next, MBB, Path);
      if (Error E = checkOrder(Path, AtStart))
        return E;
    }
  }
  return Error::success();
}
