//===- MemoryDependences.h - The order of loads and stores ------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_MEMORYDEPENDENCES_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_MEMORYDEPENDENCES_H

#include "Schedule/DependenceGraph.h"
#include "Schedule/MemoryAccess.h"
#include "llvm/ADT/MapVector.h"

namespace llvm::Tile {

/// Adds the dependences of the last node of a growing graph on earlier
/// accesses, in linear time.
class MemoryDependences {
public:
  explicit MemoryDependences(DependenceGraph &Graph) : Graph(Graph) {}

  void addAccess(MemoryAccess Access);
  /// No access passes the node, in either direction.
  void addBarrier();

private:
  using Accesses = SmallVector<std::pair<unsigned, MemoryAccess>, 0>;

  struct History {
    Accesses Loads, Stores;
    /// A node that follows all the accesses that were forgotten.
    int Summary = NoNode;
    size_t Edges = 0;
  };

  void compare(const MemoryAccess &Access, const History &Earlier);
  void forgetOldest(History &Long);

  DependenceGraph &Graph;
  int Barrier = NoNode;
  /// Null stands for the accesses that are not known to keep to one object.
  MapVector<const void *, History> ByObject;
};

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_MEMORYDEPENDENCES_H
