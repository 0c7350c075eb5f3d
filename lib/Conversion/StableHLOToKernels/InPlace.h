//===- InPlace.h - Arrays that are updated where they are -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_INPLACE_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_INPLACE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tile/Dialect/StableHLO/Ops.h"

namespace tile::stablehlo {

/// For each result of \p Op, the operand that it overwrites, or null.
mlir::FailureOr<llvm::SmallVector<mlir::Value>> findAliases(CustomCallOp Op);

/// The tensor whose buffer \p Tensor takes over if it can, or null.
mlir::Value getUpdatedTensor(mlir::Value Tensor);

/// Where all the branches of a case give an update of one outer tensor, makes
/// that an operand of the case and an argument of each branch, as in a loop.
/// The operation is then no longer valid StableHLO.
void threadUpdatesThroughCases(mlir::func::FuncOp Entry);

/// The position of the branches' argument that \p Result updates.
std::optional<unsigned> getThreadedArgument(mlir::OpResult Result);

/// Whether anything may take over the memory of \p Tensor to change it.
bool isEverUpdated(mlir::Value Tensor);

/// Drops the first contents of each tensor that a loop overwrites slice by
/// slice without reading it, as `scan` stacks its results.
void dropOverwrittenInits(mlir::func::FuncOp Entry);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_INPLACE_H
