//===- CopyCost.h - What a DMA costs ----------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_COMMON_COPYCOST_H
#define TILE_CONVERSION_COMMON_COPYCOST_H

#include <cstdint>

namespace tile {
class CopyPlan;
class Machine;

struct CopyCost {
  int64_t Bytes;
  /// The DMA instructions that the copy takes.
  int64_t Requests;
  /// From the first request to the last byte, with HBM otherwise idle.
  int64_t Cycles;
};

/// Prices \p Plan, which counts units of \p UnitBytes.
CopyCost estimateCopy(const CopyPlan &Plan, int64_t UnitBytes, bool WritesHBM,
                      const Machine &Target);

} // namespace tile

#endif // TILE_CONVERSION_COMMON_COPYCOST_H
