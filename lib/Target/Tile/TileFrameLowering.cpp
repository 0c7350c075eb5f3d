//===- TileFrameLowering.cpp - Tile's two stacks --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileFrameLowering.h"
#include "MCTargetDesc/TileBaseInfo.h"
#include "TileMachineFunctionInfo.h"
#include "TileSubtarget.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/RegisterScavenging.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

/// A multiple of every DMA granule would waste most of the smallest SMEM, so
/// this is only what scalar accesses need.
static constexpr Align SmemStackAlign = Align::Constant<8>();

TileFrameLowering::TileFrameLowering()
    : TargetFrameLowering(StackGrowsDown, Align(tile::RegisterBytes),
                          /*LAO=*/0, Align(tile::RegisterBytes),
                          /*StackReal=*/false) {}

bool TileFrameLowering::hasFPImpl(const MachineFunction &MF) const {
  return MF.getFrameInfo().hasVarSizedObjects();
}

static int64_t getSmemFrameSize(const MachineFunction &MF) {
  return MF.getInfo<TileMachineFunctionInfo>()->SmemFrameSize;
}

static void emitAdd(MachineBasicBlock &MBB, MachineBasicBlock::iterator Where,
                    Register To, Register From, int64_t Amount,
                    MachineInstr::MIFlag Flag) {
  if (To == From && Amount == 0)
    return;
  const auto &TII =
      *MBB.getParent()->getSubtarget<TileSubtarget>().getInstrInfo();
  TII.build(MBB, Where, DebugLoc(), Tile::SADD,
            {Tile::def(To), Tile::use(From), Tile::imm(Amount)})
      .setMIFlag(Flag);
}

static void checkFrameFits(const MachineFunction &MF, tile::AddressSpace Space,
                           uint64_t Size) {
  uint64_t Limit =
      MF.getSubtarget<TileSubtarget>().getGeneration().getMemoryBytes(Space);
  const Function &F = MF.getFunction();
  if (Size > Limit)
    F.getContext().diagnose(DiagnosticInfoUnsupported(
        F,
        "the stack frame takes " + Twine(Size) + " bytes, but " +
            tile::getMemoryName(Space) + " holds " + Twine(Limit),
        F.getSubprogram()));
}

void TileFrameLowering::emitPrologue(MachineFunction &MF,
                                     MachineBasicBlock &MBB) const {
  const MachineFrameInfo &MFI = MF.getFrameInfo();
  auto VmemSize = static_cast<int64_t>(MFI.getStackSize());
  checkFrameFits(MF, tile::VMEM, VmemSize);
  checkFrameFits(MF, tile::SMEM, getSmemFrameSize(MF));

  MachineBasicBlock::iterator Where = MBB.begin();
  emitAdd(MBB, Where, Tile::SmemStackPointer, Tile::SmemStackPointer,
          -getSmemFrameSize(MF), MachineInstr::FrameSetup);
  emitAdd(MBB, Where, Tile::VmemStackPointer, Tile::VmemStackPointer, -VmemSize,
          MachineInstr::FrameSetup);
  if (hasFP(MF))
    emitAdd(MBB, std::next(Where, std::ssize(MFI.getCalleeSavedInfo())),
            Tile::FramePointer, Tile::VmemStackPointer, 0,
            MachineInstr::FrameSetup);
}

void TileFrameLowering::emitEpilogue(MachineFunction &MF,
                                     MachineBasicBlock &MBB) const {
  const MachineFrameInfo &MFI = MF.getFrameInfo();
  MachineBasicBlock::iterator Return = MBB.getFirstTerminator();
  // The frame pointer must be read before it is restored.
  emitAdd(MBB, std::prev(Return, std::ssize(MFI.getCalleeSavedInfo())),
          Tile::VmemStackPointer,
          MF.getSubtarget().getRegisterInfo()->getFrameRegister(MF),
          static_cast<int64_t>(MFI.getStackSize()), MachineInstr::FrameDestroy);
  emitAdd(MBB, Return, Tile::SmemStackPointer, Tile::SmemStackPointer,
          getSmemFrameSize(MF), MachineInstr::FrameDestroy);
}

void TileFrameLowering::determineCalleeSaves(MachineFunction &MF,
                                             BitVector &SavedRegs,
                                             RegScavenger *RS) const {
  TargetFrameLowering::determineCalleeSaves(MF, SavedRegs, RS);
  if (hasFP(MF))
    SavedRegs.set(Tile::FramePointer);
}

static bool containsOpcode(const MachineFunction &MF, unsigned Opcode) {
  return any_of(MF, [Opcode](const MachineBasicBlock &MBB) {
    return any_of(MBB, [Opcode](const MachineInstr &MI) {
      return MI.getOpcode() == Opcode;
    });
  });
}

void TileFrameLowering::processFunctionBeforeFrameFinalized(
    MachineFunction &MF, RegScavenger *) const {
  MachineFrameInfo &MFI = MF.getFrameInfo();
  auto &Emergency = MF.getInfo<TileMachineFunctionInfo>()->EmergencySlots;
  if (containsOpcode(MF, Tile::SPILL_MASK))
    Emergency.push_back(
        MFI.CreateSpillStackObject(tile::RegisterBytes, Align(tile::RowBytes)));
  if (containsOpcode(MF, Tile::SPILL_PREDICATE))
    Emergency.push_back(MFI.CreateStackObject(4, Align(4), /*isSpillSlot=*/true,
                                              nullptr, Tile::SmemStack));

  // Fixed objects, which are incoming arguments, come first.
  int64_t Size = 0;
  for (int FI : seq(MFI.getObjectIndexBegin(), MFI.getObjectIndexEnd())) {
    if (MFI.getStackID(FI) != Tile::SmemStack || MFI.isDeadObjectIndex(FI))
      continue;
    if (MFI.isFixedObjectIndex(FI)) {
      Size = std::max(Size, -MFI.getObjectOffset(FI));
      continue;
    }
    Size = static_cast<int64_t>(
        alignTo(Size + MFI.getObjectSize(FI),
                std::min(MFI.getObjectAlign(FI), SmemStackAlign)));
    MFI.setObjectOffset(FI, -Size);
  }
  MF.getInfo<TileMachineFunctionInfo>()->SmemFrameSize =
      static_cast<int64_t>(alignTo(Size, SmemStackAlign));
}

/// Any earlier, the generic layout would put the slots of both stacks in VMEM.
void TileFrameLowering::processFunctionBeforeFrameIndicesReplaced(
    MachineFunction &MF, RegScavenger *RS) const {
  for (int FI : MF.getInfo<TileMachineFunctionInfo>()->EmergencySlots)
    RS->addScavengingFrameIndex(FI);
}

StackOffset
TileFrameLowering::getFrameIndexReference(const MachineFunction &MF, int FI,
                                          Register &FrameReg) const {
  const MachineFrameInfo &MFI = MF.getFrameInfo();
  if (MFI.getStackID(FI) != Tile::SmemStack)
    return TargetFrameLowering::getFrameIndexReference(MF, FI, FrameReg);
  FrameReg = Tile::SmemStackPointer;
  return StackOffset::getFixed(MFI.getObjectOffset(FI) + getSmemFrameSize(MF));
}
