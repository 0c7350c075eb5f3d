//===- Packing.h - Chooses the packing factors of vectors -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_PACKING_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_PACKING_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Function.h"

namespace tile::legalize {

/// Whether \p I takes and gives vectors only as they lie in memory, so that
/// their packing factors need not agree.
bool usesMemoryImages(const llvm::Instruction &I);

/// Gives one packing factor to the vectors that meet in an operation: that
/// which suits most of the places where they come from, or go to, a memory
/// image. Instructions and arguments that the map lacks have the factor 1.
llvm::DenseMap<const llvm::Value *, unsigned>
choosePackings(const llvm::Function &F);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_PACKING_H
