//===- Rehearsal.h - The cycles of a timetable ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_COST_REHEARSAL_H
#define TILE_COST_REHEARSAL_H

#include "tile/Cost/Timetable.h"

namespace tile::nest {

/// Estimates the cycles in which the code of \p Table works on some chunks.
/// Each of \p Legs counts chunks that can share a loop.
double rehearse(const Timetable &Table, llvm::ArrayRef<int64_t> Legs);

} // namespace tile::nest

#endif // TILE_COST_REHEARSAL_H
