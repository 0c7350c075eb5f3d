//===- Statistics.h - What a run measured -----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SIM_STATISTICS_H
#define TILE_SIM_STATISTICS_H

#include "llvm/Support/JSON.h"
#include <array>
#include <cstdint>
#include <map>

namespace tile {

/// What a stalled bundle waited for last.
enum class StallCause : uint8_t {
  ScalarOperand,
  VectorOperand,
  StoreToLoad,
  /// The interval of SMEM loads or of the random number generator.
  OtherBusy,
  EupBusy,
  XluBusy,
  MxuBusy,
  EupResult,
  XluResult,
  MxuResult,
  Dma,
  /// A copy to or from another core, or its signal.
  Peer,
};
constexpr unsigned NumStallCauses = unsigned(StallCause::Peer) + 1;

/// By cause.
using StallCycles = std::array<uint64_t, NumStallCauses>;

struct Statistics {
  /// The bundles plus the stalls.
  uint64_t Cycles = 0;
  uint64_t Bundles = 0;
  /// Those whose guard held, nops aside.
  uint64_t Operations = 0;
  StallCycles Stalls = {};
  uint64_t Dmas = 0;
  uint64_t HbmBytesRead = 0;
  uint64_t HbmBytesWritten = 0;
  /// What kernels added to the semaphores that the program was given, by the
  /// number of the argument and the position in it.
  std::map<std::pair<int64_t, int64_t>, int64_t> SemaphoreChanges;
};

llvm::json::Value toJSON(const StallCycles &Stalls);
llvm::json::Value toJSON(const Statistics &Stats);

} // namespace tile

#endif // TILE_SIM_STATISTICS_H
