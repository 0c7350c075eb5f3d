//===- MatrixPlan.h - Shares a product among matrix units -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A unit holds one square of weights while rows stream through it. A *pass*
// gives each unit a square and streams all the rows. Rows go in *chunks*, and
// a chunk is popped several chunks after it was pushed, in the next pass if
// need be, so that a unit never waits for its own latency.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_MATRIXPLAN_H
#define TILE_LAYOUT_MATRIXPLAN_H

#include <cstdint>

namespace tile::vreg {

/// The matrix units, as they handle one type of operand. A strip is 8 rows.
struct MatrixUnits {
  int64_t Count, Edge, Latency;
  int64_t StripsPerPush, CyclesPerPush, CyclesToStage;
  /// The strips of results that a unit can hold.
  int64_t Capacity;
};

/// One dimension of a product, which is spread over some units at once and
/// takes them some steps.
struct MatrixAxis {
  int64_t Size = 1, Units = 1, Steps = 1;
  /// What one unit takes in one step.
  int64_t Span = 1;

  int64_t getStepSize() const { return Units * Span; }
  /// With more than one step, all steps are whole, so the operands are padded.
  int64_t getPaddedSize() const {
    return Steps == 1 ? Size : Steps * getStepSize();
  }
  /// How much of its span a unit has data for.
  int64_t getExtent(int64_t Unit) const;
};

struct MatrixPlan {
  MatrixAxis M, N, K;
  /// The chunks between a push and its pop.
  int64_t Lag = 1;

  static MatrixPlan choose(int64_t M, int64_t N, int64_t K,
                           const MatrixUnits &Units);
};

} // namespace tile::vreg

#endif // TILE_LAYOUT_MATRIXPLAN_H
