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
#include "llvm/CodeGen/VirtRegMap.h"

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

/// Returns the register of the last value of its class that was defined shortly
/// before \p Reg.
static MCRegister findPreviousRegister(Register Reg, const VirtRegMap &VRM) {
  constexpr unsigned MaxSteps = 32;
  const MachineRegisterInfo &MRI = VRM.getRegInfo();
  const MachineOperand *Def = MRI.getOneDef(Reg);
  const MachineInstr *MI = Def ? Def->getParent()->getPrevNode() : nullptr;
  for (unsigned Step = 0; MI && Step < MaxSteps; ++Step, MI = MI->getPrevNode())
    for (const MachineOperand &Other : MI->all_defs())
      if (Register Value = Other.getReg();
          Value.isVirtual() && VRM.hasPhys(Value) && MRI.hasOneDef(Value) &&
          MRI.getRegClass(Value) == MRI.getRegClass(Reg))
        return VRM.getPhys(Value);
  return MCRegister();
}

bool TileRegisterInfo::getRegAllocationHints(
    Register Reg, ArrayRef<MCPhysReg> Order, SmallVectorImpl<MCPhysReg> &Hints,
    const MachineFunction &MF, const VirtRegMap *VRM,
    const LiveRegMatrix *Matrix) const {
  TargetRegisterInfo::getRegAllocationHints(Reg, Order, Hints, MF, VRM, Matrix);
  // Taking registers in turn, rather than the one just freed, leaves bundling
  // fewer false dependences. A scalar that has to be saved is not worth it.
  bool MustSave = MF.getRegInfo().getRegClass(Reg) == &Tile::SRRegClass &&
                  !MF.getFunction().use_empty();
  if (!VRM || !Hints.empty() || MustSave)
    return false;
  constexpr size_t NumHints = 8;
  const auto *Previous = find(Order, findPreviousRegister(Reg, *VRM).id());
  if (Previous != Order.end())
    for (size_t Step : seq<size_t>(1, std::min(NumHints + 1, Order.size())))
      Hints.push_back(Order[(Previous - Order.begin() + Step) % Order.size()]);
  return false;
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
