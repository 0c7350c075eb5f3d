//===- ProgressLine.h - Shows that a long run is alive ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_REPORT_PROGRESSLINE_H
#define TILE_REPORT_PROGRESSLINE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"
#include <chrono>
#include <cstdint>

namespace tile {

/// Keeps one line of a terminal up to date, from the run's first second on. It
/// writes nothing to any other stream.
class ProgressLine {
public:
  explicit ProgressLine(llvm::raw_ostream &OS) : OS(OS) {}

  /// Takes the arguments of SimulatorOptions::Poll.
  void update(uint64_t Cycles, llvm::StringRef Place);
  /// Call this when the run has ended.
  void erase();

private:
  using Clock = std::chrono::steady_clock;

  llvm::raw_ostream &OS;
  Clock::time_point Start = Clock::now();
  Clock::time_point NextUpdate = Start + std::chrono::seconds(1);
  bool IsShown = false;
};

} // namespace tile

#endif // TILE_REPORT_PROGRESSLINE_H
