//===- Clock.h - Simulated time and faults ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_CLOCK_H
#define TILE_LIB_SIM_CLOCK_H

#include "History.h"
#include "Profiler.h"
#include "tile/Sim/Statistics.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Compiler.h"
#include <cstdint>
#include <optional>
#include <string>

namespace tile::sim {

struct Fault {
  const Op *Culprit;
  std::string Message;
  /// An operation that is involved too, and what a note says of it.
  const Op *Other;
  std::string Note;
};

/// What every part of the core shares: the time, the counts, and the first
/// fault.
class Clock {
public:
  /// The cycle in which the current bundle issues, as far as is known.
  uint64_t now() const { return Stats.Cycles; }

  /// Holds up the bundle on behalf of \p O.
  void waitUntil(const Op &O, uint64_t Cycle, StallCause Cause) {
    if (Cycle <= now())
      return;
    if (Observer)
      Observer->countStall(O, Cause, now(), Cycle);
    if (Cause == StallCause::Peer && PeerWaits.size() < MaxPeerWaits)
      PeerWaits.push_back({double(now()), double(Cycle)});
    Stats.Stalls[unsigned(Cause)] += Cycle - now();
    Stats.Cycles = Cycle;
  }

  /// Ends the run after the current operation. Returns false.
  LLVM_ATTRIBUTE_NOINLINE bool
  fail(const Op &Culprit, const llvm::Twine &Message, const Op *Other = nullptr,
       const llvm::Twine &Note = "the DMA started here") {
    if (!FirstFault)
      FirstFault = Fault{&Culprit, Message.str(), Other, Note.str()};
    return false;
  }
  const std::optional<Fault> &getFault() const { return FirstFault; }

  Statistics Stats;
  std::optional<Profiler> Observer;
  std::vector<Profile::Span> PeerWaits;
  size_t MaxPeerWaits = 0;
  /// Absent for a lone core.
  std::optional<History> Past;

private:
  std::optional<Fault> FirstFault;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_CLOCK_H
