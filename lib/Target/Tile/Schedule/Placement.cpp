//===- Placement.cpp - Gives each node a cycle ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/Placement.h"
#include "TileInstrInfo.h"
#include "tile/Cost/Tuning.h"

using namespace llvm;
using namespace llvm::Tile;
using tile::Tuning;

Placement::Placement(DependenceGraph &Graph, const tile::Machine &Machine,
                     RegisterTimeline *Registers)
    : Graph(Graph), Gen(Machine.getGeneration()), Registers(Registers),
      Table(Machine), Deadlines(Graph.size(), INT_MAX) {}

int Placement::getEarliest(unsigned Index) const {
  int Earliest = 0;
  for (const Dependence &D : Graph[Index].Predecessors)
    Earliest = std::max(Earliest, Cycles[D.From] + D.Latency);
  return Earliest;
}

/// Whether \p MI makes a value out of no other of its size.
static bool isWorthDelaying(const MachineInstr &MI) {
  if (MI.getOpcode() == VMOV)
    return !MI.getOperand(1).isReg();
  return is_contained<unsigned>({VLD, VLD_SHUFFLE, VIOTA, MRECT, SMOV},
                                MI.getOpcode());
}

/// Moves the loads and constants that a node is the first to use to just
/// before it, so that they leave their registers to others until then.
void Placement::delayProducers(unsigned Index, int Cycle) {
  for (const Dependence &D : Graph[Index].Predecessors) {
    const Node &Producer = Graph[D.From];
    int &Deadline = Deadlines[D.From];
    Deadline = std::min(Deadline, Cycle - D.Latency);
    if (!isWorthDelaying(*Producer.MI) ||
        !Graph[Index].MI->readsVirtualRegister(
            Producer.MI->getOperand(0).getReg()))
      continue;
    int &From = Cycles[D.From];
    int To = Deadline;
    while (To > From && !Table.fits(Producer.Needs, To))
      --To;
    if (To <= From)
      continue;
    Table.release(Producer.Needs, From);
    Table.reserve(Producer.Needs, To);
    Registers->delay(*Producer.MI, From, To);
    Deadline = From = To;
  }
}

void Placement::place(unsigned Index, int Cycle) {
  Cycles.push_back(Cycle);
  Table.reserve(Graph[Index].Needs, Cycle);
  if (Registers) {
    delayProducers(Index, Cycle);
    Registers->place(*Graph[Index].MI, Cycle);
  }
}

/// Finds the first trip through a queue that keeps pops in the order of pushes
/// and the queue within its depth.
Placement::Trip Placement::findTrip(unsigned Index, const QueueUse &Use,
                                    Trip Earliest) const {
  const Demand &Push = Graph[Index].Needs, &Pop = Graph[Index + 1].Needs;
  ArrayRef<Trip> Queue = Trips[getQueueNumber(Use.Kind, Push.Unit)];
  size_t Depth = getQueueDepth(Use.Kind, Gen);
  for (Trip New = Earliest;; ++New.Push) {
    New.Push = Table.findCycle(Push, New.Push);
    size_t At = partition_point(
                    Queue, [&](const Trip &T) { return T.Push < New.Push; }) -
                Queue.begin();
    New.Pop = std::max({Earliest.Pop, New.Push + static_cast<int>(Push.Latency),
                        At == 0 ? 0 : Queue[At - 1].Pop + 1});
    New.Pop = Table.findCycle(Pop, New.Pop);
    if (At < Queue.size() && New.Pop >= Queue[At].Pop) {
      New.Push = Queue[At].Push;
      continue;
    }

    auto Get = [&](size_t K) { return K == At ? New : Queue[K - (K > At)]; };
    auto HasRoom = [&](size_t K) {
      return K + Depth > Queue.size() || Get(K + Depth).Push > Get(K).Pop;
    };
    if (all_of(seq(At - std::min(At, Depth), At + 1), HasRoom))
      return New;
  }
}

void Placement::placeFloating(unsigned Index, int Earliest) {
  Node &Push = Graph[Index], &Pop = Graph[Index + 1];
  QueueUse Use = QueueUse::get(*Push.MI, Gen).value_or(QueueUse());
  Trip Bounds = {Earliest, Registers ? Registers->findCycle(*Pop.MI, Earliest)
                                     : Earliest};

  auto SetUnit = [&](unsigned Unit) {
    Push.setUnit(Unit);
    Pop.setUnit(Unit);
  };
  Trip Best = {INT_MAX, INT_MAX};
  unsigned BestUnit = 0;
  for (unsigned Unit : seq(getNumUnits(Use.Kind, Gen))) {
    SetUnit(Unit);
    Trip Found = findTrip(Index, Use, Bounds);
    if (Found.Pop < Best.Pop)
      std::tie(Best, BestUnit) = std::pair(Found, Unit);
  }
  SetUnit(BestUnit);

  auto &Queue = Trips[getQueueNumber(Use.Kind, BestUnit)];
  Queue.insert(
      partition_point(Queue, [&](const Trip &T) { return T.Push < Best.Push; }),
      Best);
  place(Index, Best.Push);
  place(Index + 1, Best.Pop);
}

void Placement::placeNodes(unsigned End, int Floor) {
  while (Cycles.size() < End) {
    unsigned Index = Cycles.size();
    const Node &N = Graph[Index];
    if (Index >= Tuning::SchedulingWindow)
      Floor = std::max(Floor, Cycles[Index - Tuning::SchedulingWindow]);
    int Earliest = std::max(Floor, getEarliest(Index));
    if (N.Floats) {
      placeFloating(Index, Earliest);
      continue;
    }
    if (Registers)
      Earliest = Registers->findCycle(*N.MI, Earliest);
    else if (N.PopsUnknownResult && Index != 0)
      // Hoisting it further could only make its stall hold up more work.
      Earliest = std::max(Earliest, Cycles[Index - 1]);
    place(Index, Table.findCycle(N.Needs, Earliest));
  }
}

/// How far a node may move to join a bundle.
static int getMaxDelay(const Node &N) {
  constexpr int Near = 3, Far = 128;
  const InstrRecord *Record = lookupInstr(N.MI->getOpcode());
  if (!Record || N.MI->isMetaInstruction())
    return 0;
  if (Record->Unit == NoUnit)
    return N.MI->hasUnmodeledSideEffects() ? 0 : Far;
  // A later block may be waiting for what a push starts.
  return Record->IsPop || Record->Unit == Eup ? Far : Near;
}

void Placement::mergeBundles(unsigned First, const Node *Branch) {
  // A short block needs its bundles for delay slots.
  constexpr size_t MinNodes = 96;
  if (Cycles.size() - First < MinNodes)
    return;
  int End = *max_element(Cycles) + 1;
  SmallVector<unsigned, 0> Sizes(End, 0);
  SmallVector<int, 0> Latest(Cycles);
  for (unsigned Index : seq<unsigned>(First, Cycles.size())) {
    const Node &N = Graph[Index];
    Sizes[Cycles[Index]] += N.MI->isMetaInstruction() ? 0 : 1;
    Latest[Index] =
        std::min<int>(Cycles[Index] + getMaxDelay(N),
                      End - static_cast<int>(std::max(
                                {N.Needs.Latency, N.Needs.Interval, 1U})));
  }
  if (Branch)
    for (const Dependence &D : Branch->Predecessors)
      Latest[D.From] = Cycles[D.From];

  SmallVector<unsigned, 0> Order = getOrder();
  for (unsigned Index : reverse(Order)) {
    const Node &N = Graph[Index];
    int &Cycle = Cycles[Index];
    if (Index >= First && Latest[Index] > Cycle) {
      Table.release(N.Needs, Cycle);
      --Sizes[Cycle];
      int To = Latest[Index];
      while (To > Cycle && (Sizes[To] == 0 || !Table.fits(N.Needs, To)))
        --To;
      Cycle = To;
      Table.reserve(N.Needs, Cycle);
      ++Sizes[Cycle];
    }
    for (const Dependence &D : N.Predecessors) {
      // A load that only may overlap a store would then stall if it does.
      const Node &Earlier = Graph[D.From];
      int Latency = Earlier.MI->mayStore() && N.MI->mayLoad()
                        ? static_cast<int>(Earlier.Needs.Latency)
                        : 0;
      Latest[D.From] =
          std::min(Latest[D.From], Cycle - std::max(D.Latency, Latency));
    }
  }
}

int Placement::placeBranch(int Floor) {
  // Delay slots count bundles, and an empty cycle has none.
  SmallVector<int, 0> Busy;
  for (auto [N, Cycle] : zip(Graph, Cycles))
    if (Cycle >= Floor && !N.MI->isMetaInstruction())
      Busy.push_back(Cycle);
  sort(Busy, std::greater());
  Busy.erase(unique(Busy), Busy.end());

  unsigned Index = Cycles.size();
  int Issue = std::max(Floor, getEarliest(Index));
  if (Busy.size() > Gen.DelaySlots)
    Issue = std::max(Issue, Busy[Gen.DelaySlots]);
  Issue = Table.findCycle(Graph[Index].Needs, Issue);
  place(Index, Issue);
  return 1 + std::max<int>(Issue + Gen.DelaySlots, Busy.empty() ? 0 : Busy[0]);
}

std::optional<int> Placement::placeAmong(ArrayRef<int> Choices) {
  unsigned Index = Cycles.size();
  int Earliest = getEarliest(Index);
  for (int Cycle : Choices) {
    if (Cycle >= Earliest && Table.fits(Graph[Index].Needs, Cycle)) {
      place(Index, Cycle);
      return Cycle;
    }
  }
  constexpr int Never = INT_MAX / 2;
  Cycles.push_back(Never);
  return std::nullopt;
}

SmallVector<unsigned, 0> Placement::getOrder() const {
  auto Order = to_vector<0>(seq<unsigned>(Cycles.size()));
  sort(Order, [&](unsigned A, unsigned B) {
    return std::pair(Cycles[A], A) < std::pair(Cycles[B], B);
  });
  return Order;
}
