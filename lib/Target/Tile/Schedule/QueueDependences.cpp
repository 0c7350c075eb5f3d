//===- QueueDependences.cpp - Order within a unit -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/QueueDependences.h"
#include "TileInstrInfo.h"

using namespace llvm;
using namespace llvm::Tile;

QueueDependences::QueueDependences(DependenceGraph &Graph,
                                   const Occupancy &AtStart,
                                   const tile::Generation &Gen)
    : Graph(Graph), Gen(Gen) {
  for (auto [Queue, Count] : zip(Queues, AtStart))
    Queue.Inherited = Count;
}

void QueueDependences::addFloating(const QueueUse &Use) {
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
int QueueDependences::getMatrixLatency(unsigned Group,
                                       unsigned NumGroups) const {
  const Demand &Push = Graph.back().Needs;
  return static_cast<int>(Push.Latency + Group * Push.Interval / NumGroups +
                          (Push.Unit >= 2 ? Gen.FarMatrixLatency : 0));
}

void QueueDependences::addPush(const MachineInstr &MI, const QueueUse &Use) {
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

void QueueDependences::addPop(const QueueUse &Use) {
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
    // Only the order of the source says when an earlier block's result is due.
    dependOn(Queue.LastPush, 0);
    return;
  }
  Queue.Inherited.reset();
  dependOn(Queue.LastPush, 1);
}

/// A read and an addition keep their order unless their numbers tell them
/// apart.
void QueueDependences::addAccumulatorUse(const MachineInstr &MI,
                                         const QueueUse &Use) {
  QueueHistory &Queue = Queues[Use.Queue];
  SmallVector<unsigned, 4> Numbers = getAccumulators(MI, Gen);
  if (!Use.IsPop) {
    dependOn(Numbers.empty() ? Queue.LastPop : Queue.LastUnnumberedRead, 0);
    addPush(MI, Use);
    if (Numbers.empty()) {
      Queue.Accumulators.clear();
      return;
    }
    for (auto [Group, Number] : enumerate(Numbers)) {
      dependOn(Queue.LastReads.lookup_or(Number, NoNode), 0);
      Queue.Accumulators[Number] = {current(),
                                    getMatrixLatency(Group, Numbers.size())};
    }
    return;
  }
  dependOn(std::exchange(Queue.LastPop, static_cast<int>(current())), 0);
  (Numbers.empty() ? Queue.LastUnnumberedRead : Queue.LastReads[Numbers[0]]) =
      Queue.LastPop;
  if (!Numbers.empty() && Queue.Accumulators.contains(Numbers[0]))
    return dependOn(Queue.Accumulators.at(Numbers[0]));
  dependOn(Queue.LastPush, 0);
  Graph.back().PopsUnknownResult = true;
}

void QueueDependences::add(const QueueUse &Use, bool Floats) {
  if (Floats) {
    addFloating(Use);
    return;
  }
  for (unsigned Pop : std::exchange(Queues[Use.Queue].FloatingPops, {}))
    dependOn({Pop, 1});
  if (Use.UsesAccumulators)
    addAccumulatorUse(*Graph.back().MI, Use);
  else if (Use.IsPop)
    addPop(Use);
  else
    addPush(*Graph.back().MI, Use);
}
