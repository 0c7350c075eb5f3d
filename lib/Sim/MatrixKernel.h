//===- MatrixKernel.h - The host's part of a matrix push --------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_MATRIXKERNEL_H
#define TILE_LIB_SIM_MATRIXKERNEL_H

#include "Units.h"
#include "tile/Sim/Simulator.h"

namespace tile::sim {

constexpr unsigned MaxMatrixEdge = 256;

/// Eight rows of an operand or a product.
struct alignas(64) RowGroup {
  float Values[NumSublanes][MaxMatrixEdge];
};

/// Multiplies the first \p Depth columns of \p Rows by as many rows of \p W.
/// Each sum runs in the order of k, rounding once at each step.
void multiply(HostISA ISA, const RowGroup &Rows, Weights &W, unsigned Depth,
              RowGroup &Product);

} // namespace tile::sim

#endif // TILE_LIB_SIM_MATRIXKERNEL_H
