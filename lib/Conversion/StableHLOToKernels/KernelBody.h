//===- KernelBody.h - The code of one grid step -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_KERNELBODY_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_KERNELBODY_H

#include "Arithmetic.h"
#include "Tiling.h"

namespace tile::stablehlo {

/// The shape of the buffer or vector for \p Shape: a scalar has one element.
llvm::SmallVector<int64_t> getStoredShape(llvm::ArrayRef<int64_t> Shape);

/// Moves a vector, or a scalar, between registers and a buffer in VMEM. Offsets
/// are i32, and zero if absent.
mlir::Value emitLoad(KernelBuilder &B, mlir::Value Buffer,
                     llvm::ArrayRef<int64_t> Shape,
                     mlir::ValueRange Offsets = {},
                     llvm::ArrayRef<int64_t> Strides = {});
void emitStore(KernelBuilder &B, mlir::Value Stored, mlir::Value Buffer,
               mlir::ValueRange Offsets = {},
               llvm::ArrayRef<int64_t> Strides = {});

/// Computes one step of \p Plan, and hands the result's piece to \p Finish in
/// the step that completes it. \p Counters has the index of each loop that has
/// several trips. \p Inputs has a buffer or a scalar for each input node.
/// \p Total is a buffer for the anchor's running total, if it needs one.
void emitStep(KernelBuilder &B, const Tiling &Plan,
              llvm::ArrayRef<mlir::Value> Counters,
              llvm::ArrayRef<mlir::Value> Inputs, mlir::Value Total,
              llvm::function_ref<void(mlir::Value)> Finish);

/// The node of the anchor, if it takes several steps.
const Node *findRunningTotal(const Tiling &Plan);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_KERNELBODY_H
