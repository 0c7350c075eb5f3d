//===- Channels.h - Values that pass through queues and stacks --*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_CHANNELS_H
#define TILE_LIB_SIM_CHANNELS_H

#include "FlowGraph.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/IntEqClasses.h"
#include <deque>
#include <map>
#include <set>

namespace tile::sim {

/// Follows the result queues and the stack pointers along every path, to tell
/// which pops meet which pushes, and which accesses meet on a stack.
class Channels {
public:
  Channels(const Executable &Code, llvm::ArrayRef<FlowBlock> Blocks);

  /// Operations that may pass a result to each other have the same number,
  /// which is below that of the program's operations.
  unsigned getQueueGroup(const Op &O) const { return Groups[O.Index]; }
  /// How far the pointer of a stack has moved since the entry, as \p O sees it.
  std::optional<int32_t> getStackShift(const Op &O, AddressSpace Space) const;

  static uint8_t getStackPointer(AddressSpace Space);
  /// The registers that \p O puts in its unit's queue.
  static unsigned countResults(const Op &O, const Generation &Gen);

private:
  /// By kind of unit, and by unit.
  using QueueName = std::pair<uint8_t, uint8_t>;
  struct State {
    std::map<QueueName, std::deque<FlowBlock::Step>> Queues;
    /// For VMEM and SMEM.
    std::array<int32_t, 2> Shifts = {};
  };

  void followQueue(FlowBlock::Step Next, State &Now);
  void followStacks(const FlowBlock::Bundle &Steps, State &Now);
  void join(State &Known, State Other);

  const Generation &Gen;
  llvm::IntEqClasses Groups;
  /// Queues whose contents depend on the path.
  std::set<QueueName> Irregular;
  std::array<llvm::DenseMap<const Op *, int32_t>, 2> Shifts;
  std::array<bool, 2> IsStackRegular = {true, true};
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_CHANNELS_H
