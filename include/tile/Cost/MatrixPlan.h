//===- MatrixPlan.h - Sharing a product among units -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A unit holds one square of weights while rows stream through it. A chunk of
// rows is cut into groups, and a *job* multiplies one group by one square. In a
// *pass*, each unit does one job. Results leave the units after a *round* of
// passes, which is longer than one only where the units can add them up.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_COST_MATRIXPLAN_H
#define TILE_COST_MATRIXPLAN_H

#include "tile/Cost/Effort.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>

namespace tile::nest {

/// A product, as the units see it.
struct ProductShape {
  /// The squares of weights along K and along N.
  int64_t Depths, Columns;
  int64_t RowsPerPush, CyclesPerPush;
  /// What one square takes.
  int64_t CyclesToStage;
  /// Whether a unit may keep the sum along K.
  bool Accumulates = false;

  /// The weights of one square.
  Effort ToStage = {};
  /// A strip of 8 whole rows of the left operand. Each pass that takes them
  /// gets them again, but their feeder runs once.
  Effort Operand = {}, Feeder = {};
  /// For such a strip, and a column of squares.
  double PushesPerStrip = 1;
  /// For a strip of one result of one unit.
  int64_t PopsPerStrip = 1;
};

struct MatrixJob {
  int64_t Group, Column, Depth;
};

class MatrixPlan {
public:
  /// Finds the fastest way for \p Rows rows, in groups that are a multiple of
  /// \p Granule. Weights that \p MayStay cost nothing if one pass holds them.
  /// The rows may be those of several \p Matrices, each with its own weights.
  static MatrixPlan choose(const ProductShape &Product, int64_t Rows,
                           int64_t Granule, int64_t Units, bool MayStay,
                           int64_t Matrices = 1);

  /// The rows of a group.
  int64_t getSpan() const { return Span; }
  int64_t getNumJobs() const {
    return Groups * Product.Columns * Product.Depths;
  }
  int64_t getNumPasses() const;
  int64_t getPassesPerRound() const { return Round; }
  /// The cycles in which a unit takes the rows of a job.
  int64_t getCyclesToPush() const {
    return Span / Product.RowsPerPush * Product.CyclesPerPush;
  }
  /// The instructions of all passes that get the rows into the units, and the
  /// finished sums out of them.
  Effort countPushes() const;
  Effort countPops() const;
  /// The job of each unit that has one. Jobs that add to one result follow each
  /// other, and so do the results of one group.
  llvm::SmallVector<MatrixJob, 4> getJobs(int64_t Pass) const;

private:
  ProductShape Product = {};
  int64_t Units = 1, Groups = 1, Span = 0, Round = 1;
  /// The rounds or units among which the sum of one result is divided.
  int64_t Shares = 1;
};

} // namespace tile::nest

#endif // TILE_COST_MATRIXPLAN_H
