//===- IndexArithmetic.h - Indices into shapes ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_INDEXARITHMETIC_H
#define TILE_LAYOUT_INDEXARITHMETIC_H

#include "mlir/IR/AffineExpr.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include <cstdint>

namespace tile {

/// The indices Start, Start + Stride, ... that an access has in one dimension.
struct IndexAccess {
  mlir::AffineExpr Start;
  mlir::AffineExpr Size;
  int64_t Stride = 1;

  /// One past the last index.
  mlir::AffineExpr getEnd() const { return Start + (Size - 1) * Stride + 1; }
};

/// The row-major position of \p Indices in \p Shape.
mlir::AffineExpr linearizeIndex(mlir::MLIRContext *Context,
                                llvm::ArrayRef<mlir::AffineExpr> Indices,
                                llvm::ArrayRef<int64_t> Shape);

/// The inverse of linearizeIndex.
llvm::SmallVector<mlir::AffineExpr>
delinearizeIndex(mlir::AffineExpr Position, llvm::ArrayRef<int64_t> Shape);

/// A shape cut into equal chunks: Counts[I] * Chunk[I] is dimension I.
struct EvenSplit {
  llvm::SmallVector<int64_t> Counts;
  llvm::SmallVector<int64_t> Chunk;
};

/// Cuts \p Shape into \p NumChunks equal chunks, outer dimensions first.
llvm::Expected<EvenSplit> splitEvenly(llvm::ArrayRef<int64_t> Shape,
                                      int64_t NumChunks);

} // namespace tile

#endif // TILE_LAYOUT_INDEXARITHMETIC_H
