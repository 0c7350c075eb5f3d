//===- DynamicShapes.h - Sizes that are operands ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_DYNAMICSHAPES_H
#define TILE_LIB_CONVERSION_STABLEHLO_DYNAMICSHAPES_H

#include "SizeRanges.h"
#include "TensorBuilder.h"

namespace tile::stablehlo {

/// What the values of its operands tell of the shape of \p Op's result. It is
/// dynamic_broadcast_in_dim, or is SizedByOperands.
Extents inferSizes(mlir::Operation *Op, const SizeRanges &Ranges);

/// Computes the result of \p Op, which must be bounded by now, with operations
/// on bounded tensors. Their types still need to be checked and refined.
mlir::Value expandDynamic(TensorBuilder &B, mlir::Operation *Op,
                          const SizeRanges &Ranges);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_DYNAMICSHAPES_H
