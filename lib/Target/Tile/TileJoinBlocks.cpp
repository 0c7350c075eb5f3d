//===- TileJoinBlocks.cpp - Joins the blocks that were cut for selection --===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tile.h"
#include "TileInstrInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"

using namespace llvm;

#define DEBUG_TYPE "tile-join-blocks"

namespace {
struct TileJoinBlocks : MachineFunctionPass {
  static char ID;
  TileJoinBlocks() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction &MF) override;
};
} // namespace

char TileJoinBlocks::ID;
INITIALIZE_PASS(TileJoinBlocks, DEBUG_TYPE, "Tile joining of blocks", false,
                false)

FunctionPass *llvm::createTileJoinBlocksPass() { return new TileJoinBlocks; }

/// Returns the next block if \p MBB is the only way into it and always goes on.
static MachineBasicBlock *getContinuation(MachineBasicBlock &MBB) {
  MachineBasicBlock *Next = MBB.getSingleSuccessor();
  bool IsJoinable =
      Next && Next == MBB.getNextNode() && Next->pred_size() == 1 &&
      Next->phis().empty() && !Next->hasAddressTaken() &&
      all_of(MBB.terminators(),
             [](const MachineInstr &MI) { return MI.getOpcode() == Tile::BR; });
  return IsJoinable ? Next : nullptr;
}

bool TileJoinBlocks::runOnMachineFunction(MachineFunction &MF) {
  bool Changed = false;
  for (MachineBasicBlock &MBB : MF) {
    while (MachineBasicBlock *Next = getContinuation(MBB)) {
      MBB.erase(MBB.getFirstTerminator(), MBB.end());
      MBB.splice(MBB.end(), Next, Next->begin(), Next->end());
      MBB.removeSuccessor(Next);
      MBB.transferSuccessorsAndUpdatePHIs(Next);
      Next->eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}
