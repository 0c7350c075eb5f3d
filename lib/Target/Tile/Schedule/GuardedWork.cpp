//===- GuardedWork.cpp - Work for delay slots from after a branch ---------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/GuardedWork.h"
#include "TileInstrInfo.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"

using namespace llvm;
using namespace llvm::Tile;

/// More than the delay slots of any generation can hold.
constexpr unsigned MaxInstrsPerBlock = 48;

void Tile::removeGuard(MachineInstr &MI) { setGuard(MI, Register(), false); }

SmallVector<MachineInstr *>
Tile::guardSuccessorWork(const MachineInstr &Branch, const BitVector &Closed,
                         const MachineBranchProbabilityInfo &Probabilities) {
  const MachineBasicBlock &MBB = *Branch.getParent();
  if (Branch.getOpcode() != BR_IF || MBB.succ_size() != 2 ||
      getGuard(Branch).isUndef())
    return {};
  SmallVector<MachineBasicBlock *, 2> Blocks(MBB.successors());
  if (Probabilities.getEdgeProbability(&MBB, Blocks[0]) <
      Probabilities.getEdgeProbability(&MBB, Blocks[1]))
    std::swap(Blocks[0], Blocks[1]);

  Register Predicate = getGuard(Branch).getReg();
  auto UsesUnit = [](const MachineInstr *MI) {
    return lookupInstr(MI->getOpcode())->Unit != NoUnit;
  };
  SmallVector<MachineInstr *> Work;
  for (MachineBasicBlock *Next : Blocks) {
    if (Next->pred_size() != 1 || Closed.test(Next->getNumber()))
      continue;
    bool IsTaken = Branch.getOperand(0).getMBB() == Next;
    bool Negate = (Branch.getOperand(2).getImm() != 0) == IsTaken;
    // The dependence graph can follow the queues along only one path.
    bool MayUseUnits = none_of(Work, UsesUnit);
    size_t Limit = Work.size() + MaxInstrsPerBlock;
    for (MachineInstr &MI : *Next) {
      if (Work.size() == Limit || !lookupInstr(MI.getOpcode()) || MI.isCall() ||
          MI.isTerminator() || getGuard(MI).getReg() ||
          MI.definesRegister(Predicate, /*TRI=*/nullptr) ||
          (UsesUnit(&MI) && !MayUseUnits))
        break;
      setGuard(MI, Predicate, Negate);
      Work.push_back(&MI);
    }
  }
  return Work;
}
