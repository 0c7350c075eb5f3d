//===- Globals.h - Buffers as LLVM globals ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_PROGRAMTOLLVM_GLOBALS_H
#define TILE_LIB_CONVERSION_PROGRAMTOLLVM_GLOBALS_H

#include "Allocation.h"

namespace tile {

/// Replaces every buffer of \p Main with a global at its planned address, and
/// removes the function's arguments.
mlir::LogicalResult replaceWithGlobals(mlir::func::FuncOp Main,
                                       llvm::ArrayRef<Allocation> Allocations);

} // namespace tile

#endif // TILE_LIB_CONVERSION_PROGRAMTOLLVM_GLOBALS_H
