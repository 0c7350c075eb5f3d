//===- ModuloSearch.cpp - Finds a loop's steady state ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Nodes go, in their order, in the first cycle that is free modulo the
// interval. If that breaks a dependence between trips, the node that it leads
// to must start later, and the placement is made again. Then every value is
// made as late as its users allow, which keeps lives short.
//
//===----------------------------------------------------------------------===//

#include "Schedule/ModuloSearch.h"
#include "TileInstrInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include <map>

using namespace llvm;
using namespace llvm::Tile;

ModuloSearch::ModuloSearch(LoopGraph &Graph, const MachineInstr &Branch,
                           unsigned Exit, const tile::Machine &Machine)
    : Graph(Graph), Branch(Branch, Machine), Exit(Exit), Machine(Machine) {
  assignUnits();
}

/// Deals the value forms out to the units, and gives those of a kind one delay.
void ModuloSearch::assignUnits() {
  std::map<UnitKindEnum, SmallVector<unsigned>> Pushes;
  for (auto [Index, N] : enumerate(Graph.Nodes))
    if (N.Floats)
      Pushes[lookupInstr(N.MI->getOpcode())->Unit].push_back(Index);

  for (const auto &[Kind, Indices] : Pushes) {
    unsigned Delay = 0;
    for (unsigned Index : Indices)
      Delay = std::max(Delay, Graph.Nodes[Index].Needs.Latency);
    for (auto [Turn, Index] : enumerate(Indices)) {
      unsigned Unit = Turn % getNumUnits(Kind, Machine.getGeneration());
      Graph.Nodes[Index].setUnit(Unit);
      Graph.Nodes[Index + 1].setUnit(Unit);
      Graph.Nodes[Index].Needs.Latency = Delay;
      for (unsigned Edge : Graph.Outgoing[Index])
        Graph.Edges[Edge].Latency = static_cast<int>(Delay);
    }
  }
}

/// Raises \p Earliest until it keeps every dependence. Returns false if a cycle
/// of them takes longer than the interval.
bool ModuloSearch::relax(int Interval, SmallVectorImpl<int> &Earliest) const {
  // Each round follows paths over one more edge between trips. Few schedules
  // need more, and giving up on them is safe.
  constexpr unsigned MaxRounds = 16;
  for ([[maybe_unused]] unsigned Round : seq(MaxRounds)) {
    bool Changed = false;
    auto Raise = [&](unsigned Index, int Cycle) {
      Changed |= Cycle > Earliest[Index];
      Earliest[Index] = std::max(Earliest[Index], Cycle);
    };
    for (auto [Index, Edges] : enumerate(Graph.Incoming)) {
      for (unsigned Number : Edges) {
        const LoopEdge &E = Graph.Edges[Number];
        Raise(Index, Earliest[E.From] + E.Latency - E.Distance * Interval);
      }
      if (isFloatingPop(Index))
        Raise(Index - 1,
              Earliest[Index] -
                  static_cast<int>(Graph.Nodes[Index - 1].Needs.Latency));
    }
    if (!Changed)
      return true;
  }
  return false;
}

LoopBound ModuloSearch::computeBound() const {
  const MCSchedModel &Model = Machine.getSubtargetInfo().getSchedModel();
  LoopBound Bound = {static_cast<int>(Machine.getGeneration().DelaySlots) + 1,
                     "the branch's delay slots"};
  auto Consider = [&](unsigned Resource, unsigned Cycles) {
    if (static_cast<int>(Cycles) > Bound.Cycles)
      Bound = {static_cast<int>(Cycles),
               StringRef(Model.getProcResource(Resource)->Name)
                   .split('_')
                   .second.str()};
  };

  std::map<unsigned, unsigned> Slots;
  std::map<std::pair<unsigned, unsigned>, unsigned> Ports;
  auto Count = [&](const Demand &D) {
    for (auto [Slot, Taken] : D.Slots)
      Consider(Slot, divideCeil(Slots[Slot] += Taken,
                                Model.getProcResource(Slot)->NumUnits));
    if (D.Port != 0)
      Consider(D.Port, Ports[{D.Port, D.Unit}] += D.Interval);
  };
  Count(Branch);
  for (const Node &N : Graph.Nodes)
    Count(N.Needs);

  auto IsTooShort = [&](int Interval) {
    SmallVector<int, 0> Earliest(Graph.Nodes.size(), 0);
    return !relax(Interval, Earliest);
  };
  if (!IsTooShort(Bound.Cycles))
    return Bound;
  int Longest = Bound.Cycles;
  for (const LoopEdge &E : Graph.Edges)
    Longest += std::max(E.Latency, 0);
  return {*partition_point(seq_inclusive(Bound.Cycles, Longest), IsTooShort),
          "a chain of dependences from trip to trip"};
}

bool ModuloSearch::fits(const ReservationTable &Table, unsigned Index,
                        int Cycle) const {
  const Node &N = Graph.Nodes[Index];
  return Table.fits(N.Needs, Cycle) &&
         (!N.Floats || Table.fits(Graph.Nodes[Index + 1].Needs,
                                  Cycle + static_cast<int>(N.Needs.Latency)));
}

void ModuloSearch::occupy(ReservationTable &Table, LoopSchedule &Schedule,
                          unsigned Index, int Cycle) const {
  const Node &N = Graph.Nodes[Index];
  Schedule.Cycles[Index] = Cycle;
  Table.reserve(N.Needs, Cycle);
  if (N.Floats)
    occupy(Table, Schedule, Index + 1,
           Cycle + static_cast<int>(N.Needs.Latency));
}

void ModuloSearch::vacate(ReservationTable &Table, const LoopSchedule &Schedule,
                          unsigned Index) const {
  Table.release(Graph.Nodes[Index].Needs, Schedule.Cycles[Index]);
  if (Graph.Nodes[Index].Floats)
    vacate(Table, Schedule, Index + 1);
}

bool ModuloSearch::placeEarly(ReservationTable &Table, LoopSchedule &Schedule,
                              ArrayRef<int> Earliest) const {
  // Pushes that are not whole intervals apart leave gaps that no other fits,
  // so the first one on a port sets the beat for the rest.
  std::map<std::pair<unsigned, unsigned>, int> Beats;
  for (auto [Index, N] : enumerate(Graph.Nodes)) {
    if (isFloatingPop(Index))
      continue;
    int First = Earliest[Index];
    for (unsigned Number : Graph.Incoming[Index]) {
      const LoopEdge &E = Graph.Edges[Number];
      if (E.From < Index)
        First = std::max(First, Schedule.Cycles[E.From] + E.Latency -
                                    E.Distance * Schedule.Interval);
    }
    auto Candidates = seq(First, First + Schedule.Interval);
    auto Fits = [&](int Cycle) { return fits(Table, Index, Cycle); };
    auto Found = find_if(Candidates, Fits);
    if (Found == Candidates.end())
      return false;
    if (N.Floats && N.Needs.Interval > 1) {
      int Beat =
          Beats.try_emplace({N.Needs.Port, N.Needs.Unit}, *Found).first->second;
      auto OnBeat = find_if(Candidates, [&](int Cycle) {
        return mod(Cycle - Beat, Schedule.Interval) % N.Needs.Interval == 0 &&
               Fits(Cycle);
      });
      if (OnBeat != Candidates.end())
        Found = OnBeat;
    }
    occupy(Table, Schedule, Index, *Found);
  }
  return true;
}

void ModuloSearch::sinkProducers(ReservationTable &Table,
                                 LoopSchedule &Schedule) const {
  for (unsigned Index : reverse(seq<unsigned>(Graph.Nodes.size()))) {
    if (isFloatingPop(Index) || Index == Exit)
      continue;
    unsigned Producer = Graph.Nodes[Index].Floats ? Index + 1 : Index;
    int Slack = INT_MAX;
    bool FeedsItsTrip = false;
    for (unsigned Number : Graph.Outgoing[Producer]) {
      const LoopEdge &E = Graph.Edges[Number];
      FeedsItsTrip |= E.CarriesValue && E.Distance == 0;
      if (E.To != Index)
        Slack = std::min(Slack, Schedule.Cycles[E.To] - E.Latency +
                                    E.Distance * Schedule.Interval -
                                    Schedule.Cycles[Producer]);
    }
    if (!FeedsItsTrip || Slack == 0)
      continue;
    vacate(Table, Schedule, Index);
    int Cycle = Schedule.Cycles[Index] + Slack;
    while (!fits(Table, Index, Cycle))
      --Cycle;
    occupy(Table, Schedule, Index, Cycle);
  }
}

bool ModuloSearch::fitsRegisters(const LoopSchedule &Schedule,
                                 const RegisterTimeline::Counts &Free) const {
  const MachineRegisterInfo &MRI = Graph.Nodes[0].MI->getMF()->getRegInfo();
  std::vector<RegisterTimeline::Counts> Live(Schedule.Interval);
  for (auto [Index, N] : enumerate(Graph.Nodes)) {
    if (N.MI->getNumExplicitDefs() == 0)
      continue;
    int Death = Schedule.Cycles[Index] + 1;
    for (unsigned Number : Graph.Outgoing[Index])
      if (const LoopEdge &E = Graph.Edges[Number]; E.CarriesValue)
        Death = std::max(Death, Schedule.Cycles[E.To] +
                                    E.Distance * Schedule.Interval);
    unsigned Class = MRI.getRegClass(N.MI->getOperand(0).getReg())->getID();
    for (int Cycle : seq(Schedule.Cycles[Index], Death))
      if (++Live[Cycle % Schedule.Interval][Class] > Free[Class])
        return false;
  }
  return true;
}

std::optional<LoopSchedule>
ModuloSearch::find(int Interval, int StageLimit,
                   const RegisterTimeline::Counts &Free) {
  constexpr unsigned MaxAttempts = 6;
  int BranchCycle =
      Interval - 1 - static_cast<int>(Machine.getGeneration().DelaySlots);
  LoopSchedule Schedule = {Interval,
                           SmallVector<int, 0>(Graph.Nodes.size(), 0)};
  SmallVector<int, 0> Earliest = Schedule.Cycles;
  for ([[maybe_unused]] unsigned Attempt : seq(MaxAttempts)) {
    ReservationTable Table(Machine, Interval);
    Table.reserve(Branch, BranchCycle);
    if (!relax(Interval, Earliest) || !placeEarly(Table, Schedule, Earliest))
      return std::nullopt;

    bool IsValid = true;
    for (const LoopEdge &E : Graph.Edges) {
      int Needed = Schedule.Cycles[E.From] + E.Latency - E.Distance * Interval;
      if (Needed > Schedule.Cycles[E.To]) {
        Earliest[E.To] = std::max(Earliest[E.To], Needed);
        IsValid = false;
      }
    }
    if (!IsValid)
      continue;

    sinkProducers(Table, Schedule);
    int ExitKnown = Schedule.Cycles[Exit] +
                    static_cast<int>(Graph.Nodes[Exit].Needs.Latency);
    if (ExitKnown > BranchCycle || Schedule.getNumStages() > StageLimit ||
        !fitsRegisters(Schedule, Free))
      return std::nullopt;
    return Schedule;
  }
  return std::nullopt;
}
