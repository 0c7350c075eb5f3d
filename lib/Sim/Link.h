//===- Link.h - A path for copies -------------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_LINK_H
#define TILE_LIB_SIM_LINK_H

#include "Calendar.h"
#include <map>

namespace tile::sim {

/// Copies take turns on it in the order of their starts, or share it evenly.
class Link {
public:
  /// Is told the cycles of a copy's first and last byte.
  using Arrival = llvm::unique_function<void(double Begin, double End)>;

  Link(Calendar &Events, double BytesPerCycle, bool IsShared)
      : Events(Events), BytesPerCycle(BytesPerCycle), IsShared(IsShared) {}

  /// Adds a copy that is ready at \p Cycle. On a shared link, its end depends
  /// on later copies, so \p Done is called only once time has passed it.
  void add(double Cycle, double Bytes, Arrival Done);

private:
  struct Copy {
    double Begin, Bytes;
    Arrival Done;
  };

  double getRate() const;
  double getNextEnd() const;
  /// Has the calendar call step() when the next copy begins or ends.
  void plan();
  void step(double Cycle);

  Calendar &Events;
  /// Counts the plans, of which only the last holds.
  uint64_t NumPlans = 0;
  double BytesPerCycle;
  bool IsShared;
  /// How far the link has run, and what a copy that had always been moving
  /// would have moved by then.
  double Now = 0, Progress = 0;
  /// By the cycle at which they begin, and by the progress at which they end.
  std::multimap<double, Copy> Starting, Moving;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_LINK_H
