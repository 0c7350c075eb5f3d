//===- System.h - Memories, links and cores ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_SYSTEM_H
#define TILE_LIB_SIM_SYSTEM_H

#include "Core.h"
#include <deque>
#include <memory>

namespace tile::sim {

/// Owns the memories and the path to HBM, and steps the cores that share them.
class System {
public:
  explicit System(const Generation &Gen) : Gen(Gen) {}

  /// Makes all memory fresh, for \p NumCores cores.
  llvm::Error createMemories(uint64_t HbmBytes, unsigned NumCores);
  MemorySet getMemories(unsigned CoreNumber);

  /// Resets a core, which keeps its memories.
  Core &createCore(unsigned CoreNumber, const Executable &Code, AddressMap Map,
                   const SimulatorOptions &Options);
  /// Runs until every core has ended. It is a deadlock if the others are all
  /// blocked.
  llvm::Error run();

private:
  struct Node {
    Memory Vmem, Smem;
    std::unique_ptr<Core> Processor;
  };

  const Generation &Gen;
  Memory Hbm;
  Link HbmLink{Gen.getHbmBytesPerCycle(), Gen.CopiesShareHbm};
  std::deque<Node> Nodes;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_SYSTEM_H
