//===- Pipeline.h - Loops around matrix products ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTOREGISTERS_PIPELINE_H
#define TILE_LIB_CONVERSION_VECTORTOREGISTERS_PIPELINE_H

#include "Schedule.h"

namespace tile::vreg {

class Planner;

/// Emits the first of \p Nests, which is a product, together with as many of
/// the next ones as can share its loop. Returns how many it emitted.
size_t emitPipeline(Planner &P, llvm::ArrayRef<Nest> Nests);

} // namespace tile::vreg

#endif // TILE_LIB_CONVERSION_VECTORTOREGISTERS_PIPELINE_H
