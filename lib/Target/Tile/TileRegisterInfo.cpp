//===- TileRegisterInfo.cpp - Tile's registers ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileRegisterInfo.h"
#include "MCTargetDesc/TileBaseInfo.h"
#include "TileSubtarget.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;

#define GET_REGINFO_TARGET_DESC
#include "TileGenRegisterInfo.inc"

TileRegisterInfo::TileRegisterInfo()
    : TileGenRegisterInfo(Tile::ReturnAddress) {}

const MCPhysReg *
TileRegisterInfo::getCalleeSavedRegs(const MachineFunction *MF) const {
  // A program is self-contained, so a function that nothing refers to can only
  // be an entry, and has no caller's registers to keep.
  return MF->getFunction().use_empty() ? CSR_Entry_SaveList : CSR_Tile_SaveList;
}

const uint32_t *TileRegisterInfo::getCallPreservedMask(const MachineFunction &,
                                                       CallingConv::ID) const {
  return CSR_Tile_RegMask;
}

BitVector TileRegisterInfo::getReservedRegs(const MachineFunction &MF) const {
  const auto &ST = MF.getSubtarget<TileSubtarget>();
  BitVector Reserved(getNumRegs());
  auto ReserveFrom = [&](const TargetRegisterClass &RC, unsigned First) {
    for (MCPhysReg Reg : drop_begin(RC, First))
      Reserved.set(Reg);
  };
  ReserveFrom(Tile::VRRegClass, ST.getGeneration().VectorRegisters);
  ReserveFrom(Tile::MRRegClass, ST.getGeneration().MaskRegisters);
  ReserveFrom(Tile::PRRegClass, ST.getGeneration().PredicateRegisters);
  Reserved.set(Tile::ReturnAddress);
  Reserved.set(Tile::VmemStackPointer);
  Reserved.set(Tile::SmemStackPointer);
  if (ST.getFrameLowering()->hasFP(MF))
    Reserved.set(Tile::FramePointer);
  return Reserved;
}

Register TileRegisterInfo::getFrameRegister(const MachineFunction &MF) const {
  return MF.getSubtarget().getFrameLowering()->hasFP(MF)
             ? Tile::FramePointer
             : Tile::VmemStackPointer;
}

const TargetRegisterClass *
TileRegisterInfo::getPointerRegClass(unsigned) const {
  return &Tile::SRRegClass;
}

bool TileRegisterInfo::eliminateFrameIndex(MachineBasicBlock::iterator MI, int,
                                           unsigned FIOperandNum,
                                           RegScavenger *) const {
  const MachineFunction &MF = *MI->getMF();
  const auto &ST = MF.getSubtarget<TileSubtarget>();
  MachineOperand &Base = MI->getOperand(FIOperandNum);
  MachineOperand &Offset = MI->getOperand(FIOperandNum + 1);
  Register FrameReg;
  StackOffset ObjectOffset = ST.getFrameLowering()->getFrameIndexReference(
      MF, Base.getIndex(), FrameReg);
  Base.ChangeToRegister(FrameReg, /*isDef=*/false);
  Offset.setImm(Offset.getImm() + ObjectOffset.getFixed());
  return ST.getInstrInfo()->expandStackPseudo(*MI);
}
