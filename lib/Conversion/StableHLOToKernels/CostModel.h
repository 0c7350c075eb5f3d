//===- CostModel.h - The memory and time of kernels -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_COSTMODEL_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_COSTMODEL_H

#include "Tiling.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"

namespace tile::stablehlo {

/// The bytes that \p Tensor takes in VMEM.
int64_t getBytes(mlir::Value Tensor);
/// The same for the elements of \p Tensor in \p Shape.
int64_t getBytes(mlir::Type Tensor, llvm::ArrayRef<int64_t> Shape);

/// Whether \p Tensor is better copied whole than in blocks.
bool isSmall(mlir::Value Tensor);

/// The most VMEM for one kernel, and for all the tensors between kernels.
int64_t getKernelBytes(mlir::MLIRContext *Context);
int64_t getResidentBytes(mlir::MLIRContext *Context);

/// What a block's size along \p Dim must be a multiple of, to be whole tiles.
int64_t getAlignment(mlir::Value Tensor, size_t Dim);

/// Roughly, the vector operations for each register that \p Op handles.
double getWeight(mlir::Operation *Op);

/// Finds the ports of \p Plan that are used in place, and its cycles and bytes.
/// Fails if it is too large to count.
mlir::LogicalResult estimate(Tiling &Plan, const Surroundings &Around);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_COSTMODEL_H
