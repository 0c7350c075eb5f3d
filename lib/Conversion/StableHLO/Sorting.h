//===- Sorting.h - Sorting networks -----------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_SORTING_H
#define TILE_LIB_CONVERSION_STABLEHLO_SORTING_H

#include "Rules.h"
#include "tile/Dialect/StableHLO/ChloOps.h"

namespace tile::stablehlo {

/// The steps in which either network sorts 2^Bits elements.
inline int64_t countSortingSteps(int64_t Bits) { return Bits * (Bits + 1) / 2; }

/// The registers that all the steps of sortBitonically() go through.
double getBitonicCost(Dims Shape, int64_t Dim);

/// As sortAlong(), with far less work for a register, but more padding and
/// code.
Tensors sortBitonically(Tensors X, int64_t Dim, Comparator Less);

Tensors expandTopK(TensorBuilder &B, chlo::TopKOp Op);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_SORTING_H
