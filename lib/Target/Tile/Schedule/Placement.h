//===- Placement.h - Gives each node a cycle --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Nodes are taken in their order, and each goes in the first cycle that its
// operands, slots, ports and a free register allow. Older operations so have
// first call on everything, and younger ones fill the gaps, much as in an
// out-of-order core. The time is linear, as a node looks back only so far.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_PLACEMENT_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_PLACEMENT_H

#include "Schedule/DependenceGraph.h"
#include "Schedule/RegisterTimeline.h"
#include "Schedule/ReservationTable.h"

namespace llvm::Tile {

class Placement {
public:
  /// Without \p Registers, there are taken to be enough.
  Placement(DependenceGraph &Graph, const tile::Machine &Machine,
            RegisterTimeline *Registers);

  /// Places the nodes before \p End that have no cycle yet, from \p Floor on.
  void placeNodes(unsigned End, int Floor = 0);
  /// Moves the placed nodes from \p First on into later bundles that have room,
  /// where that delays nothing. This empties some cycles, which then need no
  /// bundle. The nodes that \p Branch needs stay.
  void mergeBundles(unsigned First, const Node *Branch);
  /// Places the next node, a branch, so that what is placed from \p Floor on
  /// fills its delay slots. Returns the first cycle after them.
  int placeBranch(int Floor);
  /// Places the first \p Count nodes, a trip through a loop that ends with its
  /// branch. Returns the cycle at which the next trip starts.
  int placeEarlierTrip(unsigned Count) {
    placeNodes(Count - 1);
    return placeBranch(0);
  }

  /// Places the next node in one of \p Choices, if it fits there. If not, the
  /// nodes that depend on it will not fit either.
  std::optional<int> placeAmong(ArrayRef<int> Choices);

  int getCycle(unsigned Index) const { return Cycles[Index]; }

  /// Returns the placed nodes by cycle, and in their order within one.
  SmallVector<unsigned, 0> getOrder() const;

private:
  /// The cycles of a floating push and its pop.
  struct Trip {
    int Push;
    int Pop;
  };

  int getEarliest(unsigned Index) const;
  void place(unsigned Index, int Cycle);
  void delayProducers(unsigned Index, int Cycle);
  void placeFloating(unsigned Index, int Earliest);
  Trip findTrip(unsigned Index, const QueueUse &Use, Trip Earliest) const;

  DependenceGraph &Graph;
  const tile::Generation &Gen;
  RegisterTimeline *Registers;
  ReservationTable Table;
  SmallVector<int, 0> Cycles;
  /// The latest cycle that each node's placed successors leave it.
  SmallVector<int, 0> Deadlines;
  /// Each queue's trips, in order.
  std::array<SmallVector<Trip, 0>, NumQueues> Trips;
};

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_PLACEMENT_H
