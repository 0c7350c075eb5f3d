//===- FlowGraph.h - The paths through a program ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_FLOWGRAPH_H
#define TILE_LIB_SIM_FLOWGRAPH_H

#include "Executable.h"
#include <optional>
#include <vector>

namespace tile::sim {

/// Operations that run one after another. A branch's delay slots are in a block
/// for each way that it can go, which has only what runs on that way.
struct FlowBlock {
  struct Step {
    const Op *Operation;
    /// Whether it runs whenever the block does.
    bool IsCertain;
  };
  using Bundle = llvm::SmallVector<Step, 4>;

  std::vector<Bundle> Bundles;
  llvm::SmallVector<unsigned, 2> Successors;
};

/// The first block starts at the bundle \p Entry. There is no graph for a
/// program that computes where to go.
std::optional<std::vector<FlowBlock>> buildFlowGraph(const Executable &Code,
                                                     uint32_t Entry);

} // namespace tile::sim

#endif // TILE_LIB_SIM_FLOWGRAPH_H
