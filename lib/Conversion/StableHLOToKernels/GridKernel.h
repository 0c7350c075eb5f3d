//===- GridKernel.h - A fusion as a kernel ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_GRIDKERNEL_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_GRIDKERNEL_H

#include "Tiling.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

namespace tile::stablehlo {

/// Adds a kernel that takes any list of visits, then the inputs of \p Plan, its
/// outputs, and its scalars. It has a further output, in VMEM, for a copy of
/// each input in \p Kept.
mlir::func::FuncOp buildGridKernel(const Tiling &Plan,
                                   llvm::ArrayRef<unsigned> Kept,
                                   mlir::SymbolTable &Symbols);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_GRIDKERNEL_H
