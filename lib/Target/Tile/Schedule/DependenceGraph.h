//===- DependenceGraph.h - What must wait for what --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_DEPENDENCEGRAPH_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_DEPENDENCEGRAPH_H

#include "Schedule/MemoryAccess.h"
#include "Schedule/ReservationTable.h"
#include "Schedule/ResultQueues.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallPtrSet.h"
#include <vector>

namespace llvm::Tile {

struct Dependence {
  unsigned From;
  /// With 0 the two may share a bundle, in their order.
  int Latency;
};

struct Node {
  MachineInstr *MI;
  Demand Needs;
  SmallVector<Dependence, 4> Predecessors;
  /// A push from a value form. The next node is its pop, and the scheduler
  /// chooses their unit and their place in its queue.
  bool Floats = false;
  /// A pop whose push is not in the graph, so that it may stall at any time.
  bool PopsUnknownResult = false;

  void setUnit(unsigned Unit);
};

/// The nodes are in the order of the instructions, so edges point backwards.
using DependenceGraph = std::vector<Node>;

constexpr int NoNode = -1;

/// Makes the last node wait for \p From, unless that is NoNode or itself.
inline void addDependence(DependenceGraph &Graph, int From, int Latency) {
  if (From != NoNode && From + 1 != std::ssize(Graph))
    Graph.back().Predecessors.push_back({static_cast<unsigned>(From), Latency});
}

/// Returns the latency from \p Def to an instruction that reads its result.
inline int getValueLatency(const Node &Def, const MachineInstr &User) {
  return isFreeWatch(User.getOpcode()) ? 0
                                       : static_cast<int>(Def.Needs.Latency);
}

/// Returns the latency from a load or store to a later one that it overlaps.
int getMemoryLatency(const Node &Earlier, bool LaterIsStore,
                     MemoryAccess::Overlap Overlap);

/// Builds the graph of consecutive instructions, in time linear in their
/// number. \p Queues is the occupancy before them.
DependenceGraph
buildDependenceGraph(ArrayRef<MachineInstr *> Instrs, const Occupancy &Queues,
                     const SmallPtrSetImpl<const MachineInstr *> &Floating,
                     const tile::Machine &Machine);

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_DEPENDENCEGRAPH_H
