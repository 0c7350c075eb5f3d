//===- MatrixProduct.h - Products on the matrix units -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTOREGISTERS_MATRIXPRODUCT_H
#define TILE_LIB_CONVERSION_VECTORTOREGISTERS_MATRIXPRODUCT_H

#include "Buffer.h"
#include "Expr.h"
#include "tile/Cost/Timetable.h"
#include "llvm/ADT/StringRef.h"

namespace tile::vreg {

class Nest;
class NestBody;
class Planner;

/// Both operands and the result have a batch, rows and columns.
constexpr unsigned BatchDim = 0, RowDim = 1, ColumnDim = 2;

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

struct MatrixProduct {
  MatrixOperand Lhs, Rhs;
  bool IsRhsTransposed;
  mlir::Type Element;
  /// The shape of the result.
  Shape Sizes;
  /// The columns of the result that one chunk has.
  int64_t ChunkWidth;

  int64_t getDepth() const { return Lhs.Matrices->getShape()[ColumnDim]; }
  bool coversRows() const { return ChunkWidth == Sizes[ColumnDim]; }
};

/// The part of a result that one trip of a pipeline starts on.
struct Chunk {
  LinearIndex Number, Batch, Row, Column;
  int64_t Height;
};

/// Describes the nest of a product, for chunks of \p Width columns.
Task describeProduct(RegisterBuilder &B, const Nest &Consumers, int64_t Width);

/// Emits the events of one product in a pipeline.
class ProductEmitter {
public:
  ProductEmitter(Planner &P, const Nest &Consumers, int64_t Width,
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
            const MatrixOperand &Operand, const Window &Part,
            bool AreRowsSummed, mlir::Value Accumulator) const;
  mlir::Value receive(int64_t Unit, mlir::Value Accumulator,
                      int64_t Half) const;
  void popResult(NestBody &Code, const Chunk &Rows, const Event &Now,
                 llvm::ArrayRef<MatrixJob> Jobs, int64_t FirstUnit) const;

  RegisterBuilder &B;
  const Nest &Consumers;
  const MatrixProduct &Product;
  const MatrixPlan &Plan;
  Task Description;
  int64_t Width, Edge, StripsPerTrip;
  /// The sums of a result whose jobs continue in the next pass.
  std::optional<View> Carried;
};

} // namespace tile::vreg

#endif // TILE_LIB_CONVERSION_VECTORTOREGISTERS_MATRIXPRODUCT_H
