//===- Relevance.h - The values that decide timing --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_RELEVANCE_H
#define TILE_LIB_SIM_RELEVANCE_H

#include "Executable.h"
#include "llvm/ADT/BitVector.h"

namespace tile::sim {

/// What can reach a guard, an address, a check or printed text.
struct Relevance {
  /// By Op::Index.
  llvm::BitVector Operations;
  /// Those of the program whose contents can.
  llvm::BitVector Buffers;
};

/// For a run from the bundle \p Entry. Where in doubt, a value is relevant.
Relevance findRelevance(const Executable &Code, uint32_t Entry);

} // namespace tile::sim

#endif // TILE_LIB_SIM_RELEVANCE_H
