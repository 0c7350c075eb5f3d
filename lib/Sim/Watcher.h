//===- Watcher.h - Applies the rules of watches -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_WATCHER_H
#define TILE_LIB_SIM_WATCHER_H

#include "Box.h"
#include "Rule.h"
#include "SemaphoreFile.h"
#include "tile/Sim/Simulator.h"
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

namespace tile::sim {

/// Addresses that stand for a window that sticks out of its reference. An
/// access through them can tell which of its elements do.
struct Shadow {
  /// VMEM and SMEM end below this address.
  static constexpr int64_t Start = 1 << 28;

  Range Addresses;
  /// The address that stands for the start of the buffer.
  int64_t Origin;
  /// The buffer's own address.
  int64_t Buffer;
  BitRuns Window, Allowed;
  const Rule *Source;
};

/// Keeps what rules remember. Nothing here takes simulated time.
class Watcher {
public:
  Watcher(const Executable &Code, Clock &Time, SemaphoreFile &Flags,
          MemorySet Memories, const SimulatorOptions &Options)
      : Code(Code), Time(Time), Flags(Flags), Memories(Memories),
        Options(Options) {}

  void set(uint32_t Cell, uint32_t Value) { Cells[Cell] = Value; }
  /// Returns the value of the rule of \p O.
  uint32_t apply(const Op &O);
  /// Returns null if no shadow has \p Address.
  const Shadow *findShadow(int64_t Address) const;
  /// Faults if a semaphore that kernels passed on is not back at zero.
  void checkLedgers();

  std::vector<Finding> takeFindings() { return std::move(Findings); }

private:
  using Numbers = std::vector<int64_t>;

  struct Visits {
    Numbers Last;
    /// By the index of a block: the parallel step that came first.
    std::map<Numbers, Numbers> Owners;
    std::set<Numbers> Seen;
  };
  /// The memory of a copy that has finished, but has not been waited for.
  struct Hold {
    const Op *Starter;
    SemaphoreFile::Ticket Release;
    bool IsWrite;
    Box Elements;
  };
  struct Balance {
    int64_t Count = 0;
    const Op *LastRise = nullptr;
  };

  int64_t evaluate(const Term &T);
  Numbers evaluateAll(llvm::ArrayRef<Term> Terms);
  std::optional<Box> evaluateBox(const Term &T);
  bool require(bool Condition);

  void report(Term::Kind Severity, llvm::ArrayRef<Term> Details);
  void poison(int64_t Space, int64_t Address, int64_t Bytes);
  void poisonAround(const Box &Kept);
  int64_t createShadow(const Box &Window, const Box &Allowed);
  bool revisits(int64_t Output, Numbers Block);
  bool shares(int64_t Output, Numbers Block, const Numbers &Step);
  void releaseHolds();
  void touch(bool IsWrite, const Box &Elements);
  int64_t owe(int64_t Ledger, int64_t Index, int32_t Count);

  const Executable &Code;
  Clock &Time;
  SemaphoreFile &Flags;
  MemorySet Memories;
  const SimulatorOptions &Options;
  const Op *Current = nullptr;
  std::unordered_map<int64_t, int32_t> Cells;
  std::map<int64_t, Visits> Outputs;
  std::vector<Hold> Holds;
  /// The newest first.
  std::deque<Shadow> Shadows;
  std::map<std::pair<int64_t, int64_t>, Balance> Ledgers;
  std::vector<Finding> Findings;
  /// Positions in Findings, by location and message.
  std::map<std::pair<uint32_t, llvm::StringRef>, size_t> Reported;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_WATCHER_H
