//===- Product.h - Pushes and pops of a product -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_NESTSTOREGISTERS_PRODUCT_H
#define TILE_LIB_CONVERSION_NESTSTOREGISTERS_PRODUCT_H

#include "Loops.h"
#include "tile/Cost/Timetable.h"

namespace tile::nest {

/// The part of a result that one trip of a pipeline starts on.
struct Chunk {
  LinearIndex Number, Batch, Row, Column;
  /// The rows that it has of each matrix, and Timetable::getPitch().
  int64_t Height, Pitch;
  int64_t Matrices;

  /// Where the row with \p Number starts, and the rows left in its matrix.
  std::pair<Position, int64_t> locate(int64_t Number) const {
    int64_t Matrix = Matrices > 1 ? Number / Pitch : 0;
    Number -= Matrix * Pitch;
    return {{Batch + Matrix, Row + Number, Column}, Height - Number};
  }
};

/// Emits the events of one product in a pipeline.
class ProductEmitter {
public:
  ProductEmitter(NestBuilder &B, const LoopNest &Consumers, int64_t Width,
                 const Timetable &Table, unsigned Number);

  /// Emits share \p Part of \p Parts of the pushes of a pass's weights.
  void stage(const Chunk &Rows, int64_t Pass, int64_t Part = 0,
             int64_t Parts = 1) const;
  void latch(int64_t Pass) const;
  /// After each round of pushes, tells \p Progress which of how many in the
  /// pass that was.
  void push(const Chunk &Rows, const Event &Now,
            llvm::function_ref<void(int64_t, int64_t)> Progress) const;
  void pop(const Chunk &Rows, const Event &Now) const;

private:
  /// What a job covers in one event.
  struct Piece {
    Position Origin;
    int64_t Height, Width, Depth;
  };

  Piece locate(const Chunk &Rows, const MatrixJob &Job, int64_t Row) const;
  mlir::Value getAccumulator(Body &Code, const Chunk &Rows, const Event &Now,
                             int64_t Row) const;
  void send(Body &Code, const llvm::Twine &Name, int64_t Unit,
            const Expr *Operand, const Window &Part, bool AreRowsSummed,
            mlir::Value Accumulator) const;
  mlir::Value receive(int64_t Unit, mlir::Value Accumulator,
                      int64_t Half) const;
  void popResult(NestBody &Code, const Chunk &Rows, const Event &Now,
                 llvm::ArrayRef<MatrixJob> Jobs, int64_t FirstUnit) const;

  NestBuilder &B;
  const LoopNest &Consumers;
  mutable ProductOp Product;
  const Expr *Lhs, *Rhs;
  const MatrixPlan &Plan;
  Task Description;
  int64_t Width, Edge, StripsPerTrip, FirstAccumulator;
  /// The sums of a result whose jobs continue in the next pass.
  std::optional<View> Carried;
};

} // namespace tile::nest

#endif // TILE_LIB_CONVERSION_NESTSTOREGISTERS_PRODUCT_H
