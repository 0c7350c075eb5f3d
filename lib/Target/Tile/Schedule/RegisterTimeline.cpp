//===- RegisterTimeline.cpp - Live registers by cycle ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/RegisterTimeline.h"
#include "TileSubtarget.h"
#include "tile/Cost/Tuning.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace llvm::Tile;
using tile::Tuning;

RegisterTimeline::RegisterTimeline(const MachineRegisterInfo &MRI,
                                   const Counts &Limits, const Counts &LiveIn)
    : MRI(MRI) {
  // Values from other blocks are cheaper to reload than the stalls of a block
  // that has no registers to work in.
  for (auto [T, Limit, Count] : zip(Tracks, Limits, LiveIn))
    T = {Limit, std::min(Count, Limit * Tuning::MaxLiveInPercent / 100), {}};
}

void RegisterTimeline::Track::add(int Amount, int From) {
  if (std::ssize(Live) <= From)
    Live.resize(From + 1, Open);
  for (int &Count : drop_begin(Live, From))
    Count += Amount;
  Open += Amount;
}

unsigned RegisterTimeline::getClass(Register Reg) const {
  return MRI.getRegClass(Reg)->getID();
}

static SmallVector<Register, 4> getKilled(const MachineInstr &MI) {
  SmallVector<Register, 4> Killed;
  for (const MachineOperand &Use : MI.all_uses())
    if (Use.isKill() && Use.getReg().isVirtual() &&
        !is_contained(Killed, Use.getReg()))
      Killed.push_back(Use.getReg());
  return Killed;
}

static Register getResult(const MachineInstr &MI) {
  for (const MachineOperand &Def : MI.all_defs())
    if (Def.getReg().isVirtual() && !Def.isDead())
      return Def.getReg();
  return Register();
}

/// Whether \p Reg only makes its way to a unit, which frees its register soon.
static bool isPushedSoon(Register Reg, const MachineRegisterInfo &MRI) {
  constexpr unsigned MaxSteps = 4;
  for (unsigned Step = 0; Step < MaxSteps && Reg; ++Step) {
    auto IsPush = [](const MachineInstr &User) {
      const InstrRecord *Record = lookupInstr(User.getOpcode());
      return Record && (Record->Unit == Mxu || Record->Unit == Xlu);
    };
    if (all_of(MRI.use_nodbg_instructions(Reg), IsPush))
      return true;
    if (!MRI.hasOneNonDBGUser(Reg))
      return false;
    Reg = getResult(*MRI.use_instr_nodbg_begin(Reg));
  }
  return false;
}

int RegisterTimeline::findCycle(const MachineInstr &MI, int Earliest) const {
  Register Result = getResult(MI);
  if (!Result)
    return Earliest;
  const Track &T = Tracks[getClass(Result)];

  // From these cycles on, the result can have an operand's register.
  int Reusable = INT_MAX;
  for (Register Reg : getKilled(MI))
    if (getClass(Reg) == getClass(Result))
      Reusable = std::min(Reusable, LastNeeded.lookup(Reg));

  // Where the source order spills already, a few more spills buy overlap.
  int Limit = T.Open < T.Limit - 1 ? T.Limit : T.Open + T.Limit / 4;
  // A few registers are kept for feeding the units, which can then start early
  // although older work fills the rest.
  if (getClass(Result) == VRRegClassID && !isPushedSoon(Result, MRI))
    Limit = std::max(Limit - T.Limit / 12, std::min(T.Open + 4, Limit));
  for (int Cycle = std::min<int>(std::ssize(T.Live), Reusable) - 1;
       Cycle >= Earliest; --Cycle)
    if (T.Live[Cycle] >= Limit)
      return std::min<int>(Cycle + 1, std::ssize(T.Live) - 1);
  return Earliest;
}

void RegisterTimeline::place(const MachineInstr &MI, int Cycle) {
  for (const MachineOperand &Use : MI.all_uses()) {
    if (Use.getReg().isVirtual()) {
      int &Last = LastNeeded[Use.getReg()];
      Last = std::max(Last, Cycle);
    }
  }
  for (Register Reg : getKilled(MI)) {
    Tracks[getClass(Reg)].add(-1, LastNeeded.lookup(Reg));
    LastNeeded.erase(Reg);
  }
  if (Register Result = getResult(MI))
    Tracks[getClass(Result)].add(1, Cycle);
}

void RegisterTimeline::delay(const MachineInstr &MI, int From, int To) {
  if (Register Result = getResult(MI)) {
    Track &T = Tracks[getClass(Result)];
    T.add(-1, From);
    T.add(1, To);
  }
}

void RegisterTimeline::restart() {
  for (Track &T : Tracks)
    T.Live.clear();
  LastNeeded.clear();
}
