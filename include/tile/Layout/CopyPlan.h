//===- CopyPlan.h - A strided copy as contiguous runs -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_COPYPLAN_H
#define TILE_LAYOUT_COPYPLAN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include <cstdint>

namespace tile {

/// Describes a strided copy as equally long runs that are contiguous on both
/// sides. Sizes, strides and offsets all count one unit of the caller's choice.
/// Every query takes time proportional to the rank.
class CopyPlan {
public:
  /// One dimension of the nest of runs.
  struct Level {
    int64_t Count;
    int64_t SourceStride;
    int64_t TargetStride;
    bool operator==(const Level &) const = default;
  };

  struct Offsets {
    int64_t Source = 0;
    int64_t Target = 0;
    bool operator==(const Offsets &) const = default;
  };

  /// Fails on mismatched ranks, a size below 1, a negative stride, and a count
  /// or an offset that overflows. The strides of unit dimensions are ignored.
  static llvm::Expected<CopyPlan> get(llvm::ArrayRef<int64_t> Shape,
                                      llvm::ArrayRef<int64_t> SourceStrides,
                                      llvm::ArrayRef<int64_t> TargetStrides);

  /// The dimensions that remain after merging, outermost first.
  llvm::ArrayRef<Level> getLevels() const { return Levels; }
  int64_t getRunLength() const { return RunLength; }
  int64_t getNumRuns() const { return Size / RunLength; }
  /// The units that the copy moves in all.
  int64_t getSize() const { return Size; }
  /// Where a run starts. Runs are numbered in row-major order.
  llvm::Expected<Offsets> getRunOffsets(int64_t Run) const;
  /// The fewest requests that an engine with \p StrideLevels needs.
  int64_t getNumRequests(unsigned StrideLevels) const;

private:
  CopyPlan() = default;

  llvm::SmallVector<Level, 4> Levels;
  int64_t RunLength = 1;
  int64_t Size = 1;
};

} // namespace tile

#endif // TILE_LAYOUT_COPYPLAN_H
