//===- CostModel.h - The memory and time of kernels -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_COSTMODEL_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_COSTMODEL_H

#include "Tiling.h"

namespace tile::stablehlo {

/// The bytes that \p Tensor takes in VMEM.
int64_t getBytes(mlir::Value Tensor);
/// The same for the elements of \p Tensor in \p Shape.
int64_t getBytes(mlir::Type Tensor, llvm::ArrayRef<int64_t> Shape);

/// Whether \p Tensor may stay in VMEM between kernels.
bool isSmall(mlir::Value Tensor);
int64_t getSmallBytes(mlir::MLIRContext *Context);

/// The bytes of VMEM that all such tensors may take together.
int64_t getResidentBudget(mlir::MLIRContext *Context);

/// What a block's size along \p Dim must be a multiple of, to be whole tiles.
int64_t getAlignment(mlir::Value Tensor, size_t Dim);

/// An estimate of the kernel's time, if its buffers fit in VMEM.
std::optional<double> estimateCycles(const Tiling &Plan);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_COSTMODEL_H
