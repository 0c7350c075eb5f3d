//===- Calendar.h - What will happen, in order ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_CALENDAR_H
#define TILE_LIB_SIM_CALENDAR_H

#include "llvm/ADT/FunctionExtras.h"
#include <map>

namespace tile::sim {

/// The time that all cores share. Events of one cycle keep the order in which
/// they were added, so a run repeats exactly.
class Calendar {
public:
  void add(double Cycle, llvm::unique_function<void()> Event) {
    Events.emplace(Cycle, std::move(Event));
  }

  /// Moves on to \p Cycle, unless something else must happen first.
  bool reach(double Cycle) {
    if (Cycle > Now && !Events.empty() && Events.begin()->first <= Cycle)
      return false;
    Now = std::max(Now, Cycle);
    return true;
  }

  /// Runs the next event, if there is one.
  bool step() {
    if (Events.empty())
      return false;
    auto Next = Events.extract(Events.begin());
    Now = std::max(Now, Next.key());
    Next.mapped()();
    return true;
  }

private:
  double Now = 0;
  std::multimap<double, llvm::unique_function<void()>> Events;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_CALENDAR_H
