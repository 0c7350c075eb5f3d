//===- AccessPlan.h - Loads and stores for a list of rows -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_ACCESSPLAN_H
#define TILE_LAYOUT_ACCESSPLAN_H

#include "tile/Layout/LinearIndex.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <optional>

namespace tile::nest {

/// One load or store. Each sublane `s` of `SublaneMask` accesses the memory row
/// `Base + s * Stride`, or with a pattern, `Base` plus its `s`th four bits.
struct RowAccess {
  LinearIndex Base;
  int64_t Stride = 1;
  unsigned SublaneMask = 0;
  std::optional<uint32_t> Pattern;

  bool isConsecutive() const { return Stride == 1 && !Pattern; }
};

/// Finds few accesses that together give each sublane `s` the row `Rows[s]`,
/// and leave the sublanes without a row alone.
llvm::SmallVector<RowAccess, 2>
planAccesses(llvm::ArrayRef<std::optional<LinearIndex>> Rows, bool CanShuffle);

} // namespace tile::nest

#endif // TILE_LAYOUT_ACCESSPLAN_H
