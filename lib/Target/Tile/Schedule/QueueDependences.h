//===- QueueDependences.h - Order within a unit -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_QUEUEDEPENDENCES_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_QUEUEDEPENDENCES_H

#include "Schedule/DependenceGraph.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>

namespace llvm::Tile {

/// Adds to a growing graph the edges that keep pushes in order, pops in order
/// and after their results, and each queue within its depth.
class QueueDependences {
public:
  QueueDependences(DependenceGraph &Graph, const Occupancy &AtStart,
                   const tile::Generation &Gen);

  /// Adds the edges of the graph's last node.
  void add(const QueueUse &Use, bool Floats);

private:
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
    SmallDenseMap<unsigned, Dependence> Accumulators;
    SmallDenseMap<unsigned, int> LastReads;
    int LastUnnumberedRead = NoNode;
  };

  unsigned current() const { return Graph.size() - 1; }
  void dependOn(int From, int Latency) { addDependence(Graph, From, Latency); }
  void dependOn(Dependence D) { Graph.back().Predecessors.push_back(D); }

  void addFloating(const QueueUse &Use);
  void addPush(const MachineInstr &MI, const QueueUse &Use);
  void addPop(const QueueUse &Use);
  void addAccumulatorUse(const MachineInstr &MI, const QueueUse &Use);
  int getMatrixLatency(unsigned Group, unsigned NumGroups) const;

  DependenceGraph &Graph;
  const tile::Generation &Gen;
  std::array<QueueHistory, NumQueues> Queues;
};

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_QUEUEDEPENDENCES_H
