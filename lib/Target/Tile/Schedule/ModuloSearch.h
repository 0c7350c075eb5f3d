//===- ModuloSearch.h - Finds a loop's steady state -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_MODULOSEARCH_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_MODULOSEARCH_H

#include "Schedule/LoopGraph.h"
#include "Schedule/RegisterTimeline.h"
#include "TileMachineFunctionInfo.h"

namespace llvm::Tile {

/// A trip starts every Interval cycles.
struct LoopSchedule {
  int Interval;
  /// For each node, from the start of its trip.
  SmallVector<int, 0> Cycles;

  int getStage(unsigned Index) const { return Cycles[Index] / Interval; }
  int getNumStages() const { return *max_element(Cycles) / Interval + 1; }
};

class ModuloSearch {
public:
  /// Node \p Exit computes the condition of \p Branch. This chooses the units
  /// of the value forms.
  ModuloSearch(LoopGraph &Graph, const MachineInstr &Branch, unsigned Exit,
               const tile::Machine &Machine);

  LoopBound computeBound() const;

  /// Returns a schedule in which the exit is decided in the first stage, and
  /// whose values fit in \p Free registers.
  std::optional<LoopSchedule> find(int Interval, int StageLimit,
                                   const RegisterTimeline::Counts &Free);

private:
  /// A node, and its pop if it floats, which follows at a fixed distance. Equal
  /// distances keep a queue in order however the trips overlap.
  bool fits(const ReservationTable &Table, unsigned Index, int Cycle) const;
  void occupy(ReservationTable &Table, LoopSchedule &Schedule, unsigned Index,
              int Cycle) const;
  void vacate(ReservationTable &Table, const LoopSchedule &Schedule,
              unsigned Index) const;
  bool isFloatingPop(unsigned Index) const {
    return Index != 0 && Graph.Nodes[Index - 1].Floats;
  }

  void assignUnits();
  bool relax(int Interval, SmallVectorImpl<int> &Earliest) const;
  bool placeEarly(ReservationTable &Table, LoopSchedule &Schedule,
                  ArrayRef<int> Earliest) const;
  void sinkProducers(ReservationTable &Table, LoopSchedule &Schedule) const;
  bool fitsRegisters(const LoopSchedule &Schedule,
                     const RegisterTimeline::Counts &Free) const;

  LoopGraph &Graph;
  Demand Branch;
  unsigned Exit;
  const tile::Machine &Machine;
};

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_MODULOSEARCH_H
