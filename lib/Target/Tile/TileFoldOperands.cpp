//===- TileFoldOperands.cpp - Folds immediates and splats -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An operand can be an immediate, and a vector operand can be a scalar register
// too. This pass runs on whole functions, so it also sees the constants,
// offsets and splats that selection left in other blocks.
//
//===----------------------------------------------------------------------===//

#include "Schedule/ReservationTable.h"
#include "Tile.h"
#include "TileSubtarget.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/InitializePasses.h"

using namespace llvm;

#define DEBUG_TYPE "tile-fold-operands"

namespace {
class TileFoldOperands : public MachineFunctionPass {
public:
  static char ID;
  TileFoldOperands() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<MachineLoopInfoWrapperPass>();
    AU.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(AU);
  }
  MachineFunctionProperties getRequiredProperties() const override {
    return MachineFunctionProperties().setIsSSA();
  }
  bool runOnMachineFunction(MachineFunction &MF) override;

private:
  const MachineOperand *getMovedValue(const MachineOperand &Use,
                                      unsigned MoveOpcode) const;
  void foldOffset(MachineInstr &Access);
  void dropMask(MachineOperand &Use);
  void foldSplat(MachineOperand &Use);
  void foldImmediate(MachineOperand &Use, bool PreferRegister);

  const tile::Generation *Gen = nullptr;
  MachineRegisterInfo *MRI = nullptr;
};
} // namespace

char TileFoldOperands::ID;
INITIALIZE_PASS_BEGIN(TileFoldOperands, DEBUG_TYPE, "Tile operand folding",
                      false, false)
INITIALIZE_PASS_DEPENDENCY(MachineLoopInfoWrapperPass)
INITIALIZE_PASS_END(TileFoldOperands, DEBUG_TYPE, "Tile operand folding", false,
                    false)

FunctionPass *llvm::createTileFoldOperandsPass() {
  return new TileFoldOperands;
}

/// Returns the source of the move that defines \p Use, if one does.
const MachineOperand *
TileFoldOperands::getMovedValue(const MachineOperand &Use,
                                unsigned MoveOpcode) const {
  if (!Use.isReg() || !Use.getReg().isVirtual())
    return nullptr;
  const MachineInstr *Def = MRI->getVRegDef(Use.getReg());
  if (Def && Def->isCopy())
    return getMovedValue(Def->getOperand(1), MoveOpcode);
  return Def && Def->getOpcode() == MoveOpcode ? &Def->getOperand(1) : nullptr;
}

/// Moves into the offset a constant that another block added to the base.
void TileFoldOperands::foldOffset(MachineInstr &Access) {
  MachineOperand *Base = Tile::findBaseRegister(Access);
  const MachineInstr *Def = Base ? MRI->getVRegDef(Base->getReg()) : nullptr;
  if (auto Sum = Def ? Tile::matchAddition(*Def) : std::nullopt)
    Tile::changeBase(*Base, Sum->Reg, Sum->Imm);
}

/// \p Use reads only the low half of each word.
void TileFoldOperands::dropMask(MachineOperand &Use) {
  MachineInstr *Def = Use.isReg() && Use.getReg().isVirtual()
                          ? MRI->getVRegDef(Use.getReg())
                          : nullptr;
  if (!Def || Def->getOpcode() != Tile::VAND || !Def->getOperand(1).isReg())
    return;
  const MachineOperand *Mask = getMovedValue(Def->getOperand(2), Tile::SMOV);
  Mask = Mask ? Mask : &Def->getOperand(2);
  if (!Mask->isImm() || uint16_t(Mask->getImm()) != UINT16_MAX)
    return;
  Use.setReg(Def->getOperand(1).getReg());
  MRI->clearKillFlags(Use.getReg());
  if (MRI->use_empty(Def->getOperand(0).getReg()))
    Def->eraseFromParent();
}

void TileFoldOperands::foldSplat(MachineOperand &Use) {
  const MachineOperand *Scalar = getMovedValue(Use, Tile::VMOV);
  if (Scalar && Scalar->isReg())
    Use.setReg(Scalar->getReg());
}

void TileFoldOperands::foldImmediate(MachineOperand &Use, bool PreferRegister) {
  const MachineOperand *Constant = getMovedValue(Use, Tile::SMOV);
  if (!Constant || !Constant->isImm())
    return;
  unsigned Cost =
      Tile::getImmediateCost(Constant->getImm(), Gen->ImmediateBits);
  if (PreferRegister && Cost > 1)
    return;
  Tile::ImmediatePool Pool(*Use.getParent(), *Gen);
  Pool.add(Constant->getImm(), Cost);
  if (Pool.size() <= Gen->Immediates)
    Use.ChangeToImmediate(Constant->getImm());
}

bool TileFoldOperands::runOnMachineFunction(MachineFunction &MF) {
  Gen = &MF.getSubtarget<TileSubtarget>().getGeneration();
  MRI = &MF.getRegInfo();
  const MachineLoopInfo &Loops =
      getAnalysis<MachineLoopInfoWrapperPass>().getLI();

  SmallVector<MachineInstr *> Splats;
  for (MachineBasicBlock &MBB : MF) {
    // A few wide constants would use up a bundle's immediates. In a loop they
    // are better kept in scalar registers, which vector code has to spare.
    bool InLoop = Loops.getLoopFor(&MBB) != nullptr;
    for (MachineInstr &MI : MBB) {
      // Folding makes registers live for longer.
      MI.clearKillInfo();
      if (MI.getOpcode() == Tile::VMOV) {
        Splats.push_back(&MI);
        continue;
      }
      foldOffset(MI);
      if (is_contained({Tile::VPACK_C_B16, Tile::VPACK_I_B16}, MI.getOpcode()))
        for (unsigned Source : {1, 2})
          dropMask(MI.getOperand(Source));
      for (auto [Use, Info] : zip(MI.operands(), MI.getDesc().operands())) {
        bool IsVector = Tile::acceptsVectorRegister(Info.OperandType);
        if (IsVector)
          foldSplat(Use);
        if (Tile::acceptsScalarOrImmediate(Info.OperandType))
          foldImmediate(Use, IsVector && InLoop);
      }
    }
  }

  // These come last, so that their users could still choose the register.
  for (MachineInstr *Splat : Splats) {
    if (MRI->use_empty(Splat->getOperand(0).getReg()))
      Splat->eraseFromParent();
    else
      foldImmediate(Splat->getOperand(1), /*PreferRegister=*/false);
  }
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : make_early_inc_range(MBB))
      if (MI.getOpcode() == Tile::SMOV &&
          MRI->use_empty(MI.getOperand(0).getReg()))
        MI.eraseFromParent();
  return true;
}
