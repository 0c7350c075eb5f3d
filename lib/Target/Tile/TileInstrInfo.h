//===- TileInstrInfo.h - Tile's instructions --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_TILEINSTRINFO_H
#define TILE_LIB_TARGET_TILE_TILEINSTRINFO_H

#include "MCTargetDesc/TileBaseInfo.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

#define GET_INSTRINFO_HEADER
#include "TileGenInstrInfo.inc"

namespace llvm {

class TileSubtarget;

namespace Tile {
inline MachineOperand def(Register Reg) {
  return MachineOperand::CreateReg(Reg, /*isDef=*/true);
}
inline MachineOperand use(Register Reg, bool IsKill = false) {
  return MachineOperand::CreateReg(Reg, /*isDef=*/false, /*isImp=*/false,
                                   IsKill);
}
inline MachineOperand imm(int64_t Value) {
  return MachineOperand::CreateImm(Value);
}

/// Returns the guard's register; its negation is the next operand.
inline const MachineOperand &getGuard(const MachineInstr &MI) {
  return MI.getOperand(MI.getDesc().getNumOperands() - NumGuardOperands);
}

void setGuard(MachineInstr &MI, Register Predicate, bool Negate);

/// Returns the index of the operand of the given kind.
std::optional<unsigned> findOperand(const MachineInstr &MI, OperandType Type);

/// Returns the register and the constant that \p MI adds, if it does.
std::optional<RegImmPair> matchAddition(const MachineInstr &MI);
/// Returns the operand that holds the base of an access in a register, or null.
MachineOperand *findBaseRegister(MachineInstr &Access);
/// Puts \p Base in place of \p Old, and adds \p Change to the offset of its
/// access, if the offset can express that.
void changeBase(MachineOperand &Old, Register Base, int64_t Change);
} // namespace Tile

/// A branch condition is a guard: a predicate and whether to negate it.
class TileInstrInfo : public TileGenInstrInfo {
public:
  TileInstrInfo(const TileSubtarget &ST, const TargetRegisterInfo &TRI);

  /// Inserts an instruction that has no guard.
  MachineInstrBuilder build(MachineBasicBlock &MBB,
                            MachineBasicBlock::iterator Where,
                            const DebugLoc &DL, unsigned Opcode,
                            ArrayRef<MachineOperand> Operands) const;

  /// Makes real instructions of a pseudo-instruction whose frame index has been
  /// resolved. Returns whether it erased \p MI.
  bool expandStackPseudo(MachineInstr &MI) const;

  void copyPhysReg(MachineBasicBlock &MBB, MachineBasicBlock::iterator Where,
                   const DebugLoc &DL, Register To, Register From, bool IsKill,
                   bool RenamableDest, bool RenamableSrc) const override;
  void storeRegToStackSlot(MachineBasicBlock &MBB,
                           MachineBasicBlock::iterator Where, Register Reg,
                           bool IsKill, int FI, const TargetRegisterClass *RC,
                           Register VReg,
                           MachineInstr::MIFlag Flags) const override;
  void loadRegFromStackSlot(MachineBasicBlock &MBB,
                            MachineBasicBlock::iterator Where, Register Reg,
                            int FI, const TargetRegisterClass *RC,
                            Register VReg, unsigned SubReg,
                            MachineInstr::MIFlag Flags) const override;
  Register isLoadFromStackSlot(const MachineInstr &MI, int &FI) const override;
  Register isStoreToStackSlot(const MachineInstr &MI, int &FI) const override;

  bool analyzeBranch(MachineBasicBlock &MBB, MachineBasicBlock *&TBB,
                     MachineBasicBlock *&FBB,
                     SmallVectorImpl<MachineOperand> &Cond,
                     bool AllowModify) const override;
  unsigned removeBranch(MachineBasicBlock &MBB,
                        int *BytesRemoved) const override;
  unsigned insertBranch(MachineBasicBlock &MBB, MachineBasicBlock *TBB,
                        MachineBasicBlock *FBB, ArrayRef<MachineOperand> Cond,
                        const DebugLoc &DL, int *BytesAdded) const override;
  bool
  reverseBranchCondition(SmallVectorImpl<MachineOperand> &Cond) const override;

  bool isPredicated(const MachineInstr &MI) const override;
  bool isPredicable(const MachineInstr &MI) const override;
  bool PredicateInstruction(MachineInstr &MI,
                            ArrayRef<MachineOperand> Cond) const override;
  bool ClobbersPredicate(MachineInstr &MI, std::vector<MachineOperand> &Pred,
                         bool SkipDead) const override;
  bool isProfitableToIfCvt(MachineBasicBlock &MBB, unsigned Cycles,
                           unsigned ExtraCycles,
                           BranchProbability Probability) const override;
  bool isProfitableToIfCvt(MachineBasicBlock &TBB, unsigned TCycles,
                           unsigned TExtraCycles, MachineBasicBlock &FBB,
                           unsigned FCycles, unsigned FExtraCycles,
                           BranchProbability Probability) const override;

private:
  const TileSubtarget &ST;
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_TILEINSTRINFO_H
