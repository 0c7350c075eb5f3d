//===- AddressLookahead.cpp - Computes addresses a trip early -------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/AddressLookahead.h"
#include "Schedule/Congruence.h"
#include "Schedule/LoopGraph.h"
#include "TileInstrInfo.h"
#include "tile/Cost/Tuning.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace llvm::Tile;
using tile::Tuning;

namespace {
class Lookahead {
public:
  explicit Lookahead(MachineBasicBlock &Loop)
      : Loop(Loop), MRI(Loop.getParent()->getRegInfo()) {}

  bool isWorthMoving(Register Address) const;
  /// Returns a phi with the value of \p Address.
  Register createPhi(Register Address);

private:
  const MachineInstr *getLoopDef(Register Reg) const {
    const MachineInstr *Def = MRI.getVRegDef(Reg);
    return Def->getParent() == &Loop ? Def : nullptr;
  }
  bool isArithmetic(Register Reg, bool FollowPhis, unsigned Depth = 0) const;
  Register recompute(Register Reg, MachineBasicBlock &At);

  MachineBasicBlock &Loop;
  MachineRegisterInfo &MRI;
  DenseMap<std::pair<Register, MachineBasicBlock *>, Register> Copies;
};
} // namespace

/// Whether \p Reg comes from the loop's counters by a few quick operations.
bool Lookahead::isArithmetic(Register Reg, bool FollowPhis,
                             unsigned Depth) const {
  constexpr unsigned MaxDepth = 8;
  const MachineInstr *Def = getLoopDef(Reg);
  if (!Def)
    return true;
  if (Def->isPHI())
    return !FollowPhis ||
           isArithmetic(getPhiInput(*Def, /*FromLastTrip=*/true), false);
  return Depth < MaxDepth &&
         is_contained<unsigned>({SADD, SSUB, SMUL, SSHL, SSHR, SSAR, SAND, SOR},
                                Def->getOpcode()) &&
         all_of(
             Def->all_uses(),
             [&](const MachineOperand &Use) {
               return !Use.getReg() ||
                      isArithmetic(Use.getReg(), FollowPhis, Depth + 1);
             });
}

bool Lookahead::isWorthMoving(Register Address) const {
  auto IsComputed = [&](Register Reg) {
    return Reg && getLoopDef(Reg) && !getLoopDef(Reg)->isPHI();
  };
  // Behind a phi, the places of a ring could not be told apart.
  if (Congruence::find(Address, MRI).wraps())
    return false;
  // One step from a phi costs no more than the copy would.
  return IsComputed(Address) && isArithmetic(Address, /*FollowPhis=*/true) &&
         any_of(getLoopDef(Address)->all_uses(),
                [&](const MachineOperand &Use) {
                  return IsComputed(Use.getReg());
                });
}

/// Computes, at the end of \p At, the value of \p Reg in the trip that follows.
Register Lookahead::recompute(Register Reg, MachineBasicBlock &At) {
  const MachineInstr *Def = getLoopDef(Reg);
  if (!Def)
    return Reg;
  if (Def->isPHI())
    return getPhiInput(*Def, /*FromLastTrip=*/&At == &Loop);
  if (Register Known = Copies.lookup({Reg, &At}))
    return Known;

  MachineInstr *Copy = Loop.getParent()->CloneMachineInstr(Def);
  Copy->clearKillInfo();
  for (MachineOperand &Use : Copy->all_uses())
    if (Use.getReg())
      Use.setReg(recompute(Use.getReg(), At));
  Register Result = Copies[{Reg, &At}] = MRI.cloneVirtualRegister(Reg);
  Copy->getOperand(0).setReg(Result);
  At.insert(At.getFirstTerminator(), Copy);
  return Result;
}

Register Lookahead::createPhi(Register Address) {
  Register Result = MRI.cloneVirtualRegister(Address);
  MachineInstrBuilder Phi = BuildMI(
      Loop, Loop.begin(), DebugLoc(),
      Loop.getParent()->getSubtarget().getInstrInfo()->get(TargetOpcode::PHI),
      Result);
  for (MachineBasicBlock *From : Loop.predecessors())
    Phi.addReg(recompute(Address, *From)).addMBB(From);
  return Result;
}

void Tile::computeAddressesAhead(MachineBasicBlock &Loop) {
  if (Loop.pred_size() != 2 || Loop.size() < Tuning::MinLookaheadLoop)
    return;
  Lookahead Ahead(Loop);
  SetVector<Register> Addresses;
  for (auto [Position, MI] : zip(seq(Tuning::LookaheadReach),
                                 make_range(Loop.getFirstNonPHI(), Loop.end())))
    if (std::optional<unsigned> Base = findOperand(MI, OPERAND_BASE))
      if (const MachineOperand &Address = MI.getOperand(*Base);
          Address.isReg() && Addresses.size() < Tuning::MaxLookaheadAddresses &&
          Ahead.isWorthMoving(Address.getReg()))
        Addresses.insert(Address.getReg());

  // All are computed before any is replaced, since one may need another.
  SmallVector<Register> Phis = map_to_vector(
      Addresses, [&](Register Address) { return Ahead.createPhi(Address); });
  MachineRegisterInfo &MRI = Loop.getParent()->getRegInfo();
  for (auto [Address, Phi] : zip(Addresses, Phis))
    for (MachineOperand &Use : make_early_inc_range(MRI.use_operands(Address)))
      Use.setReg(Phi);
}
