//===- MatrixLoops.h - Loops over the matrix units --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTOREGISTERS_MATRIXLOOPS_H
#define TILE_LIB_CONVERSION_VECTORTOREGISTERS_MATRIXLOOPS_H

#include "Expr.h"
#include "llvm/ADT/StringRef.h"

namespace tile::vreg {

class Planner;

/// A batch of matrices, of a type that the matrix units take.
struct MatrixOperand {
  const Expr *Matrices;
  /// The suffix of the units' operations.
  llvm::StringRef Format;
};

/// Multiplies `B x M x K` by `B x K x N`. The result is i32 if \p IsInteger,
/// and else f32. An integer product may have float operands, if they hold
/// integers of at most 8 bits.
const Expr *multiplyMatrices(Planner &P, MatrixOperand Lhs, MatrixOperand Rhs,
                             bool IsInteger);

} // namespace tile::vreg

#endif // TILE_LIB_CONVERSION_VECTORTOREGISTERS_MATRIXLOOPS_H
