//===- DependenceGraph.cpp - What must wait for what ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/DependenceGraph.h"
#include "Schedule/MemoryAccess.h"
#include "TileInstrInfo.h"
#include <deque>

using namespace llvm;
using namespace llvm::Tile;

namespace {
constexpr int NoNode = -1;

struct RegisterHistory {
  int Def = NoNode;
  SmallVector<unsigned, 2> Uses;
};

struct MemoryHistory {
  /// Every later access follows this node.
  int Barrier = NoNode;
  SmallVector<std::pair<unsigned, MemoryAccess>, 0> Loads, Stores;
};

struct QueueHistory {
  struct Result {
    Dependence Push;
    /// A transpose's result also waits for its first push.
    Dependence FirstPush;
  };

  int LastPush = NoNode;
  int LastPop = NoNode;
  /// The first push of the transpose that is being filled.
  int TransposeStart = NoNode;
  /// Results from before the graph that still wait, if that is known.
  std::optional<int> Inherited;
  std::deque<Result> Waiting;
  SmallVector<unsigned> Pops;
  /// The value forms that may have used the queue since LastPush and LastPop.
  SmallVector<unsigned> FloatingPops;
  /// The result in each accumulator whose number is a constant.
  SmallDenseMap<int64_t, Dependence> Accumulators;
};

class GraphBuilder {
public:
  GraphBuilder(const Occupancy &AtStart, const tile::Machine &Machine);

  void add(MachineInstr &MI, bool Floats);
  DependenceGraph take() { return std::move(Graph); }

private:
  unsigned current() const { return Graph.size() - 1; }
  void dependOn(int From, int Latency);
  void dependOn(Dependence D) { Graph.back().Predecessors.push_back(D); }

  void addRegisters(const MachineInstr &MI);
  void addAccess(const MachineInstr &MI);
  void addBarrier(MemoryHistory &History);
  void addFloating(const QueueUse &Use);
  void addPush(const MachineInstr &MI, const QueueUse &Use);
  void addPop(const QueueUse &Use);
  void addAccumulatorUse(const MachineInstr &MI, const QueueUse &Use);
  int getMatrixLatency(unsigned Group, unsigned NumGroups) const;

  const tile::Machine &Machine;
  const tile::Generation &Gen;
  DependenceGraph Graph;
  DenseMap<Register, RegisterHistory> Registers;
  MemoryHistory Buffers, SpillSlots;
  int LastSideEffect = NoNode;
  std::array<QueueHistory, NumQueues> Queues;
};
} // namespace

GraphBuilder::GraphBuilder(const Occupancy &AtStart,
                           const tile::Machine &Machine)
    : Machine(Machine), Gen(Machine.getGeneration()) {
  for (auto [Queue, Count] : zip(Queues, AtStart))
    Queue.Inherited = Count;
}

void GraphBuilder::dependOn(int From, int Latency) {
  if (From != NoNode && From != static_cast<int>(current()))
    dependOn({static_cast<unsigned>(From), Latency});
}

void GraphBuilder::addRegisters(const MachineInstr &MI) {
  for (const MachineOperand &Use : MI.all_uses()) {
    // A callee's arguments and a function's results are needed only after the
    // delay slots.
    if (!Use.getReg() || Use.isUndef() ||
        (Use.isImplicit() && Use.getReg() != ReturnAddress))
      continue;
    RegisterHistory &History = Registers[Use.getReg()];
    if (History.Def != NoNode)
      dependOn(History.Def, static_cast<int>(Graph[History.Def].Needs.Latency));
    History.Uses.push_back(current());
  }
  for (const MachineOperand &Def : MI.all_defs()) {
    if (MI.isCall() && Def.getReg() != ReturnAddress)
      continue;
    RegisterHistory &History = Registers[Def.getReg()];
    dependOn(History.Def, 1);
    for (unsigned Use : History.Uses)
      dependOn(static_cast<int>(Use), 0);
    History = {static_cast<int>(current()), {}};
  }
}

void GraphBuilder::addBarrier(MemoryHistory &History) {
  dependOn(History.Barrier, 1);
  for (const auto &[Earlier, Access] :
       concat<std::pair<unsigned, MemoryAccess>>(History.Loads, History.Stores))
    dependOn({Earlier, 1});
  History = {static_cast<int>(current()), {}, {}};
}

void GraphBuilder::addAccess(const MachineInstr &MI) {
  const MachineOperand &Base =
      MI.getOperand(findOperand(MI, OPERAND_BASE).value_or(0));
  MemoryAccess Access(MI, Base.isReg() ? Registers[Base.getReg()].Def : NoNode);
  MemoryHistory &History = Access.isSpill() ? SpillSlots : Buffers;
  dependOn(History.Barrier, 1);

  // An occasional needless barrier keeps the number of pairs linear.
  constexpr size_t MaxAccesses = 256;
  if (History.Loads.size() + History.Stores.size() >= MaxAccesses) {
    addBarrier(History);
    return;
  }

  for (const auto &[Store, Earlier] : History.Stores) {
    MemoryAccess::Overlap Overlap = Access.overlaps(Earlier);
    if (Overlap == MemoryAccess::Never)
      continue;
    // The interlock covers an overlap that is only possible.
    int Latency = Overlap == MemoryAccess::Surely
                      ? static_cast<int>(Graph[Store].Needs.Latency)
                      : 1;
    dependOn({Store, Access.isStore() ? 1 : Latency});
  }
  if (Access.isStore())
    for (const auto &[Load, Earlier] : History.Loads)
      if (Access.overlaps(Earlier) != MemoryAccess::Never)
        dependOn({Load, 0});
  (Access.isStore() ? History.Stores : History.Loads)
      .emplace_back(current(), std::move(Access));
}

void GraphBuilder::addFloating(const QueueUse &Use) {
  Graph.back().Floats = !Use.IsPop;
  if (Use.IsPop)
    dependOn(
        {current() - 1, static_cast<int>(Graph[current() - 1].Needs.Latency)});
  for (unsigned Unit : seq(getNumUnits(Use.Kind, Gen))) {
    QueueHistory &Queue = Queues[getQueueNumber(Use.Kind, Unit)];
    dependOn(Queue.LastPush, 1);
    dependOn(Queue.LastPop, 1);
    if (Use.IsPop)
      Queue.FloatingPops.push_back(current());
  }
}

/// Returns when a group of eight rows from the current push is ready.
int GraphBuilder::getMatrixLatency(unsigned Group, unsigned NumGroups) const {
  const Demand &Push = Graph.back().Needs;
  return static_cast<int>(Push.Latency + Group * Push.Interval / NumGroups +
                          (Push.Unit >= 2 ? Gen.FarMatrixLatency : 0));
}

void GraphBuilder::addPush(const MachineInstr &MI, const QueueUse &Use) {
  QueueHistory &Queue = Queues[Use.Queue];
  bool IsPrepared = Queue.LastPush != NoNode &&
                    Graph[Queue.LastPush].MI->getOpcode() == MXU_PREPARE;
  dependOn(Queue.LastPush, IsPrepared ? 0 : 1);
  Queue.LastPush = static_cast<int>(current());

  const Demand &Needs = Graph.back().Needs;
  bool IsTranspose =
      Use.Kind == Xlu && lookupInstr(MI.getOpcode())->Results == 0;
  if (IsTranspose && Queue.TransposeStart == NoNode)
    Queue.TransposeStart = Queue.LastPush;
  if (Use.Results == 0 || Use.UsesAccumulators)
    return;

  for (unsigned Index : seq(Use.Results)) {
    Dependence Push = {current(), static_cast<int>(Needs.Latency)};
    Dependence FirstPush = Push;
    if (Use.Kind == Mxu) {
      unsigned Halves = Gen.MatrixEdge / tile::NumLanes;
      Push.Latency = getMatrixLatency(Index / Halves, Use.Results / Halves);
    } else if (IsTranspose) {
      FirstPush = {static_cast<unsigned>(Queue.TransposeStart),
                   static_cast<int>(Needs.Latency + Index * Needs.Interval)};
      Push.Latency = FirstPush.Latency - 15 * static_cast<int>(Needs.Interval);
    }
    Queue.Waiting.push_back({Push, FirstPush});
  }
  if (IsTranspose)
    Queue.TransposeStart = NoNode;

  // The push may pass earlier pops only while the queue is sure to have room.
  if (!Queue.Inherited) {
    dependOn(Queue.LastPop, 0);
    return;
  }
  int64_t Room = int64_t(getQueueDepth(Use.Kind, Gen)) - *Queue.Inherited -
                 std::ssize(Queue.Waiting);
  int64_t Needed = std::ssize(Queue.Pops) - 1 - std::max<int64_t>(Room, 0);
  if (Needed >= 0)
    dependOn({Queue.Pops[Needed], 1});
}

void GraphBuilder::addPop(const QueueUse &Use) {
  QueueHistory &Queue = Queues[Use.Queue];
  dependOn(Queue.LastPop, 1);
  Queue.LastPop = static_cast<int>(current());
  Queue.Pops.push_back(current());

  if (Queue.Inherited == 0 && !Queue.Waiting.empty()) {
    dependOn(Queue.Waiting.front().Push);
    dependOn(Queue.Waiting.front().FirstPush);
    Queue.Waiting.pop_front();
    return;
  }
  Graph.back().PopsUnknownResult = true;
  if (Queue.Inherited > 0) {
    --*Queue.Inherited;
    return;
  }
  Queue.Inherited.reset();
  dependOn(Queue.LastPush, 1);
}

/// Reads and additions keep their order, since any two may meet.
void GraphBuilder::addAccumulatorUse(const MachineInstr &MI,
                                     const QueueUse &Use) {
  QueueHistory &Queue = Queues[Use.Queue];
  const MachineOperand &Number =
      MI.getOperand(findOperand(MI, OPERAND_SCALAR).value_or(0));
  dependOn(Queue.LastPop, 1);
  if (!Use.IsPop) {
    addPush(MI, Use);
    unsigned Groups = lookupInstr(MI.getOpcode())->Results;
    if (Number.isImm())
      for (unsigned Group : seq(Groups))
        Queue.Accumulators[Number.getImm() + Group] = {
            current(), getMatrixLatency(Group, Groups)};
    return;
  }

  dependOn(Queue.LastPush, 1);
  Queue.LastPop = static_cast<int>(current());
  if (Number.isImm() && Queue.Accumulators.contains(Number.getImm()))
    dependOn(Queue.Accumulators.at(Number.getImm()));
  else
    Graph.back().PopsUnknownResult = true;
}

void GraphBuilder::add(MachineInstr &MI, bool Floats) {
  Graph.push_back({&MI, Demand(MI, Machine), {}});
  std::optional<QueueUse> Use = QueueUse::get(MI, Gen);
  bool IsAccess = findOperand(MI, OPERAND_BASE) && MI.mayLoadOrStore();
  // This must see the base register before a load overwrites it.
  if (IsAccess)
    addAccess(MI);
  addRegisters(MI);

  if (Use && Floats) {
    addFloating(*Use);
  } else if (Use) {
    for (unsigned Pop : std::exchange(Queues[Use->Queue].FloatingPops, {}))
      dependOn({Pop, 1});
    if (Use->UsesAccumulators)
      addAccumulatorUse(MI, *Use);
    else if (Use->IsPop)
      addPop(*Use);
    else
      addPush(MI, *Use);
  } else if (MI.hasUnmodeledSideEffects() && !MI.isCall()) {
    dependOn(LastSideEffect, 0);
    LastSideEffect = static_cast<int>(current());
    if (MI.mayLoadOrStore() || MI.getOpcode() == TargetOpcode::MEMBARRIER)
      addBarrier(Buffers);
  }
}

DependenceGraph Tile::buildDependenceGraph(
    ArrayRef<MachineInstr *> Instrs, const Occupancy &Queues,
    const SmallPtrSetImpl<const MachineInstr *> &Floating,
    const tile::Machine &Machine) {
  GraphBuilder Builder(Queues, Machine);
  for (MachineInstr *MI : Instrs)
    Builder.add(*MI, Floating.contains(MI));
  return Builder.take();
}
