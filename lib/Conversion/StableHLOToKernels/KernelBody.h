//===- KernelBody.h - The code of one grid step -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_KERNELBODY_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_KERNELBODY_H

#include "Accesses.h"
#include "Tiling.h"
#include "Visits.h"

namespace tile::stablehlo {

/// What the code of a step, or of an index map, starts from.
struct GridStep {
  explicit GridStep(const Tiling &Plan)
      : Plan(Plan), Counters(Plan.Loops.size()), Inputs(Plan.Inputs.size()) {}

  /// Where \p S starts, counting only the bits \p ShiftMask of its shift.
  mlir::Value emitStart(KernelBuilder &B, const Span &S,
                        int64_t ShiftMask = -1) const;

  const Tiling &Plan;
  /// The index of each loop that has several trips.
  llvm::SmallVector<mlir::Value> Counters;
  /// A buffer or a scalar for each input.
  llvm::SmallVector<mlir::Value> Inputs;
  /// Only with a ragged product.
  Visit Current;
};

/// Computes one step, and hands the node and the piece of each output to
/// \p Finish once it is complete. \p Totals has a buffer for each running
/// total, in order.
void emitStep(KernelBuilder &B, const GridStep &Step, mlir::ValueRange Totals,
              llvm::function_ref<void(const Node &, mlir::Value)> Finish);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_KERNELBODY_H
