//===- Patchwork.h - Blocks of one matrix product ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTONESTS_PATCHWORK_H
#define TILE_LIB_CONVERSION_VECTORTONESTS_PATCHWORK_H

#include "tile/Dialect/TPU/TPU.h"
#include <array>

namespace tile {

/// A concatenation whose pieces are blocks of one product, each in its own
/// place, or are filled with one value. A block may end its sums early.
class Patchwork {
public:
  using Pair = std::array<int64_t, 2>;

  struct Cell {
    Pair Start, Sizes;
    /// The length of its sums, or 0 if it is filled.
    int64_t Depth;
  };

  static std::optional<Patchwork> match(tpu::ConcatenateOp Join);

  llvm::ArrayRef<Cell> getCells() const { return Cells; }
  /// The terms from \p Begin up to \p End of the sums of the whole product.
  mlir::Value multiply(mlir::ImplicitLocOpBuilder &B, mlir::VectorType Result,
                       int64_t Begin, int64_t End) const;
  /// Null if no cell is filled.
  mlir::Value createFill(mlir::ImplicitLocOpBuilder &B,
                         mlir::VectorType Result) const;

private:
  /// The matrix that an operand is a slice of.
  struct Source {
    mlir::Value Whole;
    unsigned SummedDim;
    /// Where the operand of the whole product starts in it.
    Pair Start;

    bool operator==(const Source &) const = default;
  };

  bool addPieces(tpu::ConcatenateOp Join, Pair Start);
  bool addPiece(mlir::Value Piece, Pair Start);
  bool addTerms(mlir::Value Sum, Cell &Owner);
  bool addProduct(tpu::MatmulOp Product, Cell &Owner);

  llvm::SmallVector<Cell> Cells;
  mlir::OpFoldResult Fill;
  /// The first block's product.
  mlir::Operation *Model = nullptr;
  std::array<Source, 2> Sources;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_VECTORTONESTS_PATCHWORK_H
