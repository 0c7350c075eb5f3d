//===- ReservationTable.cpp - Slots and ports by cycle --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/ReservationTable.h"
#include "TileInstrInfo.h"
#include "tile/Support/Check.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;
using namespace llvm::Tile;

ImmediatePool::ImmediatePool(const MachineInstr &MI,
                             const tile::Generation &Gen) {
  if (isFreeWatch(MI.getOpcode()))
    return;
  for (auto [Operand, Info] : zip(MI.operands(), MI.getDesc().operands())) {
    uint8_t Type = Info.OperandType;
    if (Type < MCOI::OPERAND_FIRST_TARGET || Type == OPERAND_UNIT ||
        Type == OPERAND_FIELD || Operand.isReg() || Operand.isFI())
      continue;
    if (!Operand.isImm()) {
      Size += 2;
      continue;
    }
    int64_t Value = Operand.getImm();
    if (Type == OPERAND_ROW_OFFSET)
      Value /= tile::RowBytes;
    add(Value, getImmediateCost(Value, Gen.ImmediateBits));
  }
}

bool ImmediatePool::contains(uint32_t Value) const {
  return any_of(Entries, [Value](const Entry &E) { return E.Value == Value; });
}

void ImmediatePool::add(uint32_t Value, unsigned Cost) {
  if (Cost == 0 || contains(Value))
    return;
  Entries.push_back({Value, Cost});
  Size += Cost;
}

void ImmediatePool::add(const ImmediatePool &Other) {
  unsigned NewSize = sizeWith(Other);
  for (const Entry &E : Other.Entries)
    add(E.Value, E.Cost);
  Size = NewSize;
}

unsigned ImmediatePool::sizeWith(const ImmediatePool &Other) const {
  unsigned Total = Size + Other.Size;
  for (const Entry &E : Other.Entries)
    if (contains(E.Value))
      Total -= E.Cost;
  return Total;
}

Demand::Demand(const MachineInstr &MI, const tile::Machine &Machine) {
  // LLVM's own instructions, such as copies, are expected to cost nothing.
  if (!lookupInstr(MI.getOpcode()))
    return;
  const MCSubtargetInfo &STI = Machine.getSubtargetInfo();
  const MCSchedModel &Model = STI.getSchedModel();
  const MCSchedClassDesc *Class =
      Model.getSchedClassDesc(MI.getDesc().getSchedClass());
  for (const MCWriteProcResEntry &Use : make_range(
           STI.getWriteProcResBegin(Class), STI.getWriteProcResEnd(Class))) {
    if (Model.getProcResource(Use.ProcResourceIdx)->BufferSize == 0) {
      Port = Use.ProcResourceIdx;
      Interval = Use.ReleaseAtCycle;
    } else {
      Slots.push_back({static_cast<uint8_t>(Use.ProcResourceIdx),
                       static_cast<uint8_t>(Use.ReleaseAtCycle)});
    }
  }
  if (std::optional<unsigned> Index = findOperand(MI, OPERAND_UNIT))
    Unit = MI.getOperand(*Index).getImm();
  Latency = MCSchedModel::computeInstrLatency(STI, *Class);
  Immediates = ImmediatePool(MI, Machine.getGeneration());
}

ReservationTable::ReservationTable(const tile::Machine &Machine,
                                   unsigned Period)
    : MaxImmediates(Machine.getGeneration().Immediates), Period(Period),
      Rows(Period) {
  const MCSchedModel &Model = Machine.getSubtargetInfo().getSchedModel();
  TILE_CHECK(Model.getNumProcResourceKinds() <= MaxResources,
             "the reservation table is too narrow");
  for (unsigned Resource : seq(1U, Model.getNumProcResourceKinds()))
    Capacities[Resource] = Model.getProcResource(Resource)->NumUnits;
}

bool ReservationTable::fits(const Demand &D, int Cycle) const {
  if (getRow(Cycle) >= Rows.size())
    return true;
  const Row &Issue = Rows[getRow(Cycle)];
  for (auto [Slot, Count] : D.Slots)
    if (Issue.UsedSlots[Slot] + Count > Capacities[Slot])
      return false;
  for (int Later : seq<int>(D.Interval))
    if (size_t Index = getRow(Cycle + Later);
        Index < Rows.size() && Rows[Index].BusyPorts[getPortBit(D)])
      return false;
  return D.Immediates.size() == 0 ||
         Issue.Immediates.sizeWith(D.Immediates) <= MaxImmediates;
}

int ReservationTable::findCycle(const Demand &D, int Earliest) const {
  while (!fits(D, Earliest))
    ++Earliest;
  return Earliest;
}

void ReservationTable::setPort(const Demand &D, int Cycle, bool Busy) {
  for (int Later : seq<int>(D.Interval))
    Rows[getRow(Cycle + Later)].BusyPorts[getPortBit(D)] = Busy;
}

void ReservationTable::reserve(const Demand &D, int Cycle) {
  if (Period == 0)
    Rows.resize(std::max<size_t>(Rows.size(), Cycle + D.Interval + 1));
  Row &Issue = Rows[getRow(Cycle)];
  for (auto [Slot, Count] : D.Slots)
    Issue.UsedSlots[Slot] += Count;
  setPort(D, Cycle, true);
  if (D.Immediates.size() != 0) {
    Issue.Immediates.add(D.Immediates);
    Issue.ImmediateUsers.push_back(&D);
  }
}

void ReservationTable::release(const Demand &D, int Cycle) {
  Row &Issue = Rows[getRow(Cycle)];
  for (auto [Slot, Count] : D.Slots)
    Issue.UsedSlots[Slot] -= Count;
  setPort(D, Cycle, false);
  erase(Issue.ImmediateUsers, &D);
  Issue.Immediates = {};
  for (const Demand *User : Issue.ImmediateUsers)
    Issue.Immediates.add(User->Immediates);
}
