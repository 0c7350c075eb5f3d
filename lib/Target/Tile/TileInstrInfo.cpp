//===- TileInstrInfo.cpp - Tile's instructions ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileInstrInfo.h"
#include "TileSubtarget.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace llvm::Tile;

#define GET_INSTRINFO_CTOR_DTOR
#include "TileGenInstrInfo.inc"

void Tile::setGuard(MachineInstr &MI, Register Predicate, bool Negate) {
  unsigned Index = getGuard(MI).getOperandNo();
  MI.getOperand(Index).setReg(Predicate);
  MI.getOperand(Index + 1).setImm(Negate);
}

std::optional<RegImmPair> Tile::matchAddition(const MachineInstr &MI) {
  bool IsAddition =
      MI.getOpcode() == SADD ||
      (MI.getOpcode() == SOR && MI.getFlag(MachineInstr::Disjoint));
  if (!IsAddition || !MI.getOperand(1).isReg() || !MI.getOperand(2).isImm())
    return std::nullopt;
  return RegImmPair(MI.getOperand(1).getReg(), MI.getOperand(2).getImm());
}

MachineOperand *Tile::findBaseRegister(MachineInstr &Access) {
  std::optional<unsigned> Index = findOperand(Access, OPERAND_BASE);
  return Index && Access.getOperand(*Index).isReg() ? &Access.getOperand(*Index)
                                                    : nullptr;
}

void Tile::changeBase(MachineOperand &Old, Register Base, int64_t Change) {
  MachineInstr &Access = *Old.getParent();
  if (findOperand(Access, OPERAND_ROW_OFFSET) && Change % tile::RowBytes != 0)
    return;
  MachineOperand &Offset = Access.getOperand(Old.getOperandNo() + 1);
  Offset.setImm(SignExtend64<32>(Offset.getImm() + Change));
  Old.setReg(Base);
}

std::optional<unsigned> Tile::findOperand(const MachineInstr &MI,
                                          OperandType Type) {
  for (auto [Index, Info] : enumerate(MI.getDesc().operands()))
    if (Info.OperandType == Type)
      return Index;
  return std::nullopt;
}

TileInstrInfo::TileInstrInfo(const TileSubtarget &ST,
                             const TargetRegisterInfo &TRI)
    : TileGenInstrInfo(ST, TRI, CALL_START, CALL_END), ST(ST) {}

MachineInstrBuilder
TileInstrInfo::build(MachineBasicBlock &MBB, MachineBasicBlock::iterator Where,
                     const DebugLoc &DL, unsigned Opcode,
                     ArrayRef<MachineOperand> Operands) const {
  return BuildMI(MBB, Where, DL, get(Opcode))
      .add(Operands)
      .addReg(NoRegister)
      .addImm(0);
}

//===----------------------------------------------------------------------===//
// Copies and spills
//===----------------------------------------------------------------------===//

void TileInstrInfo::copyPhysReg(MachineBasicBlock &MBB,
                                MachineBasicBlock::iterator Where,
                                const DebugLoc &DL, Register To, Register From,
                                bool IsKill, bool, bool) const {
  if (SRRegClass.contains(To) || VRRegClass.contains(To))
    build(MBB, Where, DL, SRRegClass.contains(To) ? SMOV : VMOV,
          {def(To), use(From, IsKill)});
  else
    build(MBB, Where, DL, PRRegClass.contains(To) ? POR : MOR,
          {def(To), use(From), use(From, IsKill)});
}

namespace {
struct SpillKind {
  const TargetRegisterClass *Class;
  unsigned Store;
  unsigned Load;
  TargetStackID::Value Stack;
};
} // namespace

static const SpillKind SpillKinds[] = {
    {&SRRegClass, SST, SLD, SmemStack},
    {&PRRegClass, SPILL_PREDICATE, RELOAD_PREDICATE, SmemStack},
    {&VRRegClass, VST, VLD, TargetStackID::Default},
    {&MRRegClass, SPILL_MASK, RELOAD_MASK, TargetStackID::Default}};

/// Returns the operands of a load or store of all of \p Reg.
static SmallVector<MachineOperand, 5>
getAccessOperands(unsigned Opcode, const MachineOperand &Reg,
                  const MachineOperand &Base, int64_t Offset) {
  SmallVector<MachineOperand, 5> Operands = {Reg, Base, imm(Offset)};
  if (Opcode == VLD || Opcode == VST)
    Operands.append({/*stride=*/imm(1), /*sublanes=*/imm(-1)});
  return Operands;
}

static void buildStackAccess(const TileInstrInfo &TII, MachineBasicBlock &MBB,
                             MachineBasicBlock::iterator Where,
                             const MachineOperand &Reg, int FI,
                             const TargetRegisterClass *RC,
                             MachineInstr::MIFlag Flags) {
  const SpillKind &Kind = *find_if(
      SpillKinds, [RC](const SpillKind &Kind) { return Kind.Class == RC; });
  MachineFunction &MF = *MBB.getParent();
  MachineFrameInfo &MFI = MF.getFrameInfo();
  MFI.setStackID(FI, Kind.Stack);
  unsigned Opcode = Reg.isDef() ? Kind.Load : Kind.Store;
  TII.build(MBB, Where, MBB.findDebugLoc(Where), Opcode,
            getAccessOperands(Opcode, Reg, MachineOperand::CreateFI(FI), 0))
      .addMemOperand(MF.getMachineMemOperand(
          MachinePointerInfo::getFixedStack(MF, FI),
          Reg.isDef() ? MachineMemOperand::MOLoad : MachineMemOperand::MOStore,
          MFI.getObjectSize(FI), MFI.getObjectAlign(FI)))
      .setMIFlag(Flags);
}

void TileInstrInfo::storeRegToStackSlot(MachineBasicBlock &MBB,
                                        MachineBasicBlock::iterator Where,
                                        Register Reg, bool IsKill, int FI,
                                        const TargetRegisterClass *RC, Register,
                                        MachineInstr::MIFlag Flags) const {
  buildStackAccess(*this, MBB, Where, use(Reg, IsKill), FI, RC, Flags);
}

void TileInstrInfo::loadRegFromStackSlot(MachineBasicBlock &MBB,
                                         MachineBasicBlock::iterator Where,
                                         Register Reg, int FI,
                                         const TargetRegisterClass *RC,
                                         Register, unsigned,
                                         MachineInstr::MIFlag Flags) const {
  buildStackAccess(*this, MBB, Where, def(Reg), FI, RC, Flags);
}

static Register matchSpillSlotAccess(const MachineInstr &MI,
                                     unsigned SpillKind::*Opcode, int &FI) {
  auto Matches = [&](const SpillKind &Kind) {
    return Kind.*Opcode == MI.getOpcode();
  };
  if (none_of(SpillKinds, Matches) || !MI.getOperand(1).isFI() ||
      !MI.getMF()->getFrameInfo().isSpillSlotObjectIndex(
          MI.getOperand(1).getIndex()))
    return Register();
  FI = MI.getOperand(1).getIndex();
  return MI.getOperand(0).getReg();
}

Register TileInstrInfo::isLoadFromStackSlot(const MachineInstr &MI,
                                            int &FI) const {
  return matchSpillSlotAccess(MI, &SpillKind::Load, FI);
}

Register TileInstrInfo::isStoreToStackSlot(const MachineInstr &MI,
                                           int &FI) const {
  return matchSpillSlotAccess(MI, &SpillKind::Store, FI);
}

bool TileInstrInfo::expandStackPseudo(MachineInstr &MI) const {
  unsigned Opcode = MI.getOpcode();
  if (Opcode == FRAME_ADDRESS) {
    MI.setDesc(get(SADD));
    return false;
  }
  bool IsMask = Opcode == SPILL_MASK || Opcode == RELOAD_MASK;
  if (!IsMask && Opcode != SPILL_PREDICATE && Opcode != RELOAD_PREDICATE)
    return false;

  Register Temporary = MI.getMF()->getRegInfo().createVirtualRegister(
      IsMask ? &VRRegClass : &SRRegClass);
  const MachineOperand &Bits = MI.getOperand(0);
  auto Build = [&](unsigned Opcode, ArrayRef<MachineOperand> Operands) {
    return build(*MI.getParent(), MI, MI.getDebugLoc(), Opcode, Operands);
  };
  auto BuildAccess = [&](unsigned Opcode, const MachineOperand &Reg) {
    Build(Opcode, getAccessOperands(Opcode, Reg, MI.getOperand(1),
                                    MI.getOperand(2).getImm()))
        .cloneMemRefs(MI);
  };
  if (MI.mayStore()) {
    Build(IsMask ? VSEL : SSEL, {def(Temporary), Bits, imm(-1), imm(0)});
    BuildAccess(IsMask ? VST : SST, use(Temporary));
  } else {
    BuildAccess(IsMask ? VLD : SLD, def(Temporary));
    if (IsMask && ST.hasMaskBytes())
      Build(VMASK_B8, {Bits, use(Temporary)});
    else if (IsMask && ST.hasMaskHalves())
      Build(VMASK_B16, {Bits, use(Temporary)});
    else
      Build(IsMask ? VCMP_NE : SCMP_NE, {Bits, use(Temporary), imm(0)});
  }
  MI.eraseFromParent();
  return true;
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

static bool isDirectBranch(const MachineInstr &MI) {
  return MI.getOpcode() == BR || MI.getOpcode() == BR_IF;
}

bool TileInstrInfo::analyzeBranch(MachineBasicBlock &MBB,
                                  MachineBasicBlock *&TBB,
                                  MachineBasicBlock *&FBB,
                                  SmallVectorImpl<MachineOperand> &Cond,
                                  bool AllowModify) const {
  TBB = FBB = nullptr;
  for (MachineInstr &MI : MBB.terminators()) {
    if (!isDirectBranch(MI))
      return true;
    // If-conversion may leave a branch that nothing reaches.
    if (FBB || (TBB && Cond.empty())) {
      if (!AllowModify)
        return true;
      MBB.erase(MI.getIterator(), MBB.end());
      break;
    }
    if (MI.getOpcode() == BR_IF) {
      if (TBB)
        return true;
      Cond.append({use(MI.getOperand(1).getReg()), MI.getOperand(2)});
      Cond.front().setIsUndef(MI.getOperand(1).isUndef());
    }
    (TBB ? FBB : TBB) = MI.getOperand(0).getMBB();
  }
  return false;
}

unsigned TileInstrInfo::removeBranch(MachineBasicBlock &MBB, int *) const {
  unsigned Count = 0;
  for (; !MBB.empty() && isDirectBranch(MBB.back()); ++Count)
    MBB.back().eraseFromParent();
  return Count;
}

unsigned TileInstrInfo::insertBranch(MachineBasicBlock &MBB,
                                     MachineBasicBlock *TBB,
                                     MachineBasicBlock *FBB,
                                     ArrayRef<MachineOperand> Cond,
                                     const DebugLoc &DL, int *) const {
  if (!Cond.empty())
    BuildMI(&MBB, DL, get(BR_IF)).addMBB(TBB).add(Cond);
  if (MachineBasicBlock *Otherwise = Cond.empty() ? TBB : FBB)
    build(MBB, MBB.end(), DL, BR, MachineOperand::CreateMBB(Otherwise));
  return FBB ? 2 : 1;
}

bool TileInstrInfo::reverseBranchCondition(
    SmallVectorImpl<MachineOperand> &Cond) const {
  Cond[1].setImm(Cond[1].getImm() ^ 1);
  return false;
}

//===----------------------------------------------------------------------===//
// Predication
//===----------------------------------------------------------------------===//

bool TileInstrInfo::isPredicated(const MachineInstr &MI) const {
  return lookupInstr(MI.getOpcode()) && !MI.isBranch() &&
         getGuard(MI).getReg().isValid();
}

bool TileInstrInfo::isPredicable(const MachineInstr &MI) const {
  // Guarded pushes and pops would hide from the scheduler how full a queue is.
  const InstrRecord *Record = lookupInstr(MI.getOpcode());
  return Record && Record->Unit == NoUnit && !MI.isCall() &&
         !MI.isTerminator() && !getGuard(MI).getReg();
}

bool TileInstrInfo::PredicateInstruction(MachineInstr &MI,
                                         ArrayRef<MachineOperand> Cond) const {
  if (!isPredicable(MI))
    return false;
  setGuard(MI, Cond[0].getReg(), Cond[1].getImm());
  MI.getOperand(getGuard(MI).getOperandNo()).setIsUndef(Cond[0].isUndef());
  return true;
}

bool TileInstrInfo::ClobbersPredicate(MachineInstr &MI,
                                      std::vector<MachineOperand> &Pred,
                                      bool) const {
  // If-conversion does not say which predicate it means to guard with, but the
  // branches into the block show it.
  for (const MachineOperand &Def : MI.all_defs())
    for (const MachineBasicBlock *From : MI.getParent()->predecessors())
      for (const MachineInstr &Branch : From->terminators())
        if (Branch.getOpcode() == BR_IF &&
            getGuard(Branch).getReg() == Def.getReg())
          Pred.push_back(Def);
  return !Pred.empty();
}

/// Returns the instructions that cost about as much as a branch does.
static unsigned getBranchCost(const TileSubtarget &ST) {
  constexpr unsigned InstrsPerBundle = 3;
  return InstrsPerBundle * (ST.getGeneration().DelaySlots + 2);
}

static unsigned countWork(const MachineBasicBlock &MBB) {
  return count_if(
      MBB, [](const MachineInstr &MI) { return !isFreeWatch(MI.getOpcode()); });
}

bool TileInstrInfo::isProfitableToIfCvt(MachineBasicBlock &MBB, unsigned,
                                        unsigned, BranchProbability) const {
  return countWork(MBB) <= getBranchCost(ST);
}

bool TileInstrInfo::isProfitableToIfCvt(MachineBasicBlock &TBB, unsigned,
                                        unsigned, MachineBasicBlock &FBB,
                                        unsigned, unsigned,
                                        BranchProbability) const {
  return countWork(TBB) + countWork(FBB) <= 2 * getBranchCost(ST);
}
