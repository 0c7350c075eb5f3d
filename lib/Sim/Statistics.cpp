//===- Statistics.cpp - What a run measured -------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Sim/Statistics.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

json::Value tile::toJSON(const StallCycles &Stalls) {
  static constexpr const char *Causes[] = {
      "scalar_operand", "vector_operand", "store_to_load", "other_busy",
      "eup_busy",       "xlu_busy",       "mxu_busy",      "eup_result",
      "xlu_result",     "mxu_result",     "dma",           "peer"};
  static_assert(std::size(Causes) == NumStallCauses);
  json::Object Result;
  for (auto [Cause, Cycles] : zip(Causes, Stalls))
    Result[Cause] = Cycles;
  return Result;
}

json::Value tile::toJSON(const Statistics &Stats) {
  json::Object Result{{"cycles", Stats.Cycles},
                      {"bundles", Stats.Bundles},
                      {"operations", Stats.Operations},
                      {"stalls", toJSON(Stats.Stalls)},
                      {"dmas", Stats.Dmas},
                      {"hbm_bytes_read", Stats.HbmBytesRead},
                      {"hbm_bytes_written", Stats.HbmBytesWritten}};
  json::Array Changes;
  for (auto [Semaphore, Change] : Stats.SemaphoreChanges)
    Changes.push_back(json::Object{{"argument", Semaphore.first},
                                   {"index", Semaphore.second},
                                   {"change", Change}});
  if (!Changes.empty())
    Result["semaphore_changes"] = std::move(Changes);
  return Result;
}
