//===- LoopGraph.h - Dependences between a loop's trips ---------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_LOOPGRAPH_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_LOOPGRAPH_H

#include "Schedule/DependenceGraph.h"

namespace llvm {
class MachineBasicBlock;

namespace Tile {

/// The most trips that a pipelined loop has under way. A dependence that
/// reaches further holds by itself.
constexpr int MaxStages = 12;

struct LoopEdge {
  unsigned From;
  unsigned To;
  int Latency;
  /// How many trips after that of From.
  int Distance;
  /// Whether the register that From defines must stay live until To.
  bool CarriesValue;
};

struct LoopGraph {
  DependenceGraph Nodes;
  std::vector<LoopEdge> Edges;
  /// The numbers of the edges into and out of each node.
  std::vector<SmallVector<unsigned, 4>> Incoming, Outgoing;
};

/// Adds the dependences between trips to \p Nodes, the graph of the body of
/// \p Loop, which is one block in SSA form with no barrier or call.
LoopGraph buildLoopGraph(const MachineBasicBlock &Loop, DependenceGraph Nodes,
                         const Occupancy &Queues);

/// Returns the operand of \p Phi, a phi of a loop of one block, that comes from
/// the last trip, or else from before the loop.
Register getPhiInput(const MachineInstr &Phi, bool FromLastTrip);

} // namespace Tile
} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_LOOPGRAPH_H
