//===- CopyCost.cpp - What a DMA costs ------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Conversion/Common/CopyCost.h"
#include "tile/Layout/CopyPlan.h"
#include "tile/Target/Machine.h"
#include <algorithm>
#include <cmath>

using namespace tile;

CopyCost tile::estimateCopy(const CopyPlan &Plan, int64_t UnitBytes,
                            bool WritesHBM, const Machine &Target) {
  const Generation &Chip = Target.getGeneration();
  int64_t Bytes = Plan.getSize() * UnitBytes;
  int64_t Requests = Plan.getNumRequests(Chip.DmaStrideLevels);
  // The start-ups of requests overlap, and a core starts one in a cycle.
  int64_t Transfer = std::ceil(Bytes / Chip.getHbmBytesPerCycle());
  return {Bytes, Requests,
          (WritesHBM ? Chip.DmaWriteStartUp : Chip.DmaReadStartUp) +
              std::max(Transfer, Requests)};
}
