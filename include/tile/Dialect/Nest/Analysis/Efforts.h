//===- Efforts.h - Count the instructions of nests --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_ANALYSIS_EFFORTS_H
#define TILE_DIALECT_NEST_ANALYSIS_EFFORTS_H

#include "tile/Cost/Effort.h"
#include "tile/Dialect/Nest/Analysis/LoopNest.h"

namespace tile::nest {

/// The statements of \p Owner, for a strip of \p Registers.
Effort countStatements(const LoopNest &Owner, int64_t Registers);

/// The same for an operand of a product, whose rows run along \p RowDim. What
/// \p Feeder computes needs no load.
Effort countOperand(const Expr *Operand, unsigned RowDim, int64_t Registers,
                    const LoopNest *Feeder = nullptr);

/// Whether only statements inside \p Owner use \p Array, through any
/// expressions.
bool isUsedOnlyIn(mlir::Value Array, mlir::Operation *Owner);

} // namespace tile::nest

#endif // TILE_DIALECT_NEST_ANALYSIS_EFFORTS_H
