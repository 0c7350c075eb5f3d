//===- Pieces.h - Finds each value's piece ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_PIECES_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_PIECES_H

#include "Tiling.h"
#include "tile/Dialect/StableHLO/ChloOps.h"

namespace tile::stablehlo {

/// A loop's block must grow by a factor before the pieces can be found.
struct Demand {
  int Loop;
  int64_t Factor;
};

/// Whether the ragged dimension is the one that \p Op sums over.
bool sumsRaggedRows(chlo::RaggedDotOp Op);

/// The dimension that a product sums over last, in operand \p Index.
int64_t getSummedDim(mlir::Operation *Product, unsigned Index);

/// The sizes of the dimensions that \p Op reduces or contracts, if any. Groups
/// of ragged rows count as one, and come first.
llvm::SmallVector<int64_t> getReducedExtents(mlir::Operation *Op);

/// What the start of a block with span \p S is a multiple of.
int64_t getGrain(mlir::Value Tensor, size_t Dim, const Span &S);

/// Fills in the nodes and ports of \p Plan from its loops. On failure, \p Unmet
/// is set if a larger block would help.
mlir::LogicalResult findPieces(const OperationSet &Ops, Tiling &Plan,
                               std::optional<Demand> &Unmet);

/// Whether the blocks of \p P hold each element of its tensor in just one step.
bool takesTurns(const Tiling &Plan, const Port &P);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_PIECES_H
