//===- Checks.h - Find what cannot be compiled ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_CHECKS_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_CHECKS_H

#include "tile/Target/Machine.h"
#include "llvm/IR/Instructions.h"
#include <optional>
#include <string>

namespace tile::legalize {

/// Why something cannot be compiled, if it cannot.
using Problem = std::optional<std::string>;

std::string spell(const llvm::Type *Ty);

Problem checkAssembly(const llvm::CallInst &Call, const Generation &Gen);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_CHECKS_H
