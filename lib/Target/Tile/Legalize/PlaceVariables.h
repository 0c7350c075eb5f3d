//===- PlaceVariables.h - Choose the memory of variables --------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_PLACEVARIABLES_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_PLACEVARIABLES_H

#include "tile/Target/Machine.h"
#include "llvm/IR/Module.h"

namespace tile::legalize {

/// Whether \p Pointer is used only for scalar accesses, and never escapes.
bool hasOnlyScalarUses(const llvm::Value &Pointer);

/// Moves to SMEM the variables that only scalar instructions access, and aligns
/// those that stay in VMEM to a row.
void placeVariables(llvm::Module &M, const Machine &Target);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_PLACEVARIABLES_H
