//===- OptimizerFence.h - A fence for the optimiser -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TARGET_OPTIMIZERFENCE_H
#define TILE_TARGET_OPTIMIZERFENCE_H

#include "llvm/ADT/StringRef.h"

namespace tile {

/// A fence with this scope only stops IR passes from forwarding and hoisting
/// loads. It is dropped before selection, so the scheduler does not see it.
constexpr llvm::StringLiteral OptimizerScope = "optimizer";

} // namespace tile

#endif // TILE_TARGET_OPTIMIZERFENCE_H
