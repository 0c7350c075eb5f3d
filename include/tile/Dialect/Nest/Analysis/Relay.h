//===- Relay.h - Chains that share a pipeline -------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel's unrolled loop gives a series of like chains. If they follow one
// timetable, each can fill the pipeline while the one before it drains.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_ANALYSIS_RELAY_H
#define TILE_DIALECT_NEST_ANALYSIS_RELAY_H

#include "tile/Dialect/Nest/Analysis/Chain.h"

namespace tile::nest {

class Relay {
public:
  explicit Relay(const Chain &First);

  /// Says why if \p Next cannot take over from the last chain.
  llvm::Error append(const Chain &Next);

  llvm::ArrayRef<const Chain *> getLegs() const { return Legs; }
  /// Tasks that stand for those of every leg.
  llvm::ArrayRef<Task> getTasks() const { return Tasks; }
  /// Plans chunks of \p Rows rows, which must divide those of each leg.
  Timetable plan(const PipelineMachine &Machine, int64_t Rows) const {
    return {Tasks, Machine, Rows, /*WeightsMayStay=*/false};
  }
  /// The trip in which each leg starts. One leaves trips empty before it if it
  /// would catch up with rows that it needs.
  llvm::SmallVector<int64_t> findStarts(const Timetable &Table) const;

private:
  /// Row `r` of a task must follow row `r + Distance` of one in an earlier leg.
  struct Handover {
    unsigned Leg, Task, EarlierLeg, EarlierTask;
    int64_t Distance;
  };

  llvm::SmallVector<const Chain *> Legs;
  llvm::SmallVector<Task, 0> Tasks;
  llvm::SmallVector<Handover, 0> Handovers;
};

} // namespace tile::nest

#endif // TILE_DIALECT_NEST_ANALYSIS_RELAY_H
