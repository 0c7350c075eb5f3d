//===- IndexArithmetic.h - Symbolic indices ---------------------*- C++ -*-===//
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

/// What is known of an index: it is in [Min, Max], and Multiple divides it.
struct IndexFacts {
  int64_t Min = INT64_MIN;
  int64_t Max = INT64_MAX;
  /// 0 only for an index that is 0.
  int64_t Multiple = 1;

  bool isWithin(int64_t Low, int64_t High) const {
    return Low <= Min && Max <= High;
  }
  bool isMultipleOf(int64_t Factor) const { return Multiple % Factor == 0; }
};

/// Reasons about affine expressions from facts about their symbols.
class IndexSimplifier {
public:
  explicit IndexSimplifier(mlir::MLIRContext *Context) : Context(Context) {}

  /// Returns a new symbol. Symbols are numbered from 0.
  mlir::AffineExpr addSymbol(IndexFacts Facts);

  IndexFacts getFacts(mlir::AffineExpr Expr) const;

  /// Collects like terms, and takes out of each floor division and modulo
  /// whatever the facts allow: (4a + 3) mod 16 becomes (4a mod 16) + 3.
  mlir::AffineExpr simplify(mlir::AffineExpr Expr) const;

private:
  mlir::AffineExpr simplifyDivision(mlir::AffineExprKind Kind,
                                    mlir::AffineExpr Dividend,
                                    int64_t Divisor) const;

  mlir::MLIRContext *Context;
  llvm::SmallVector<IndexFacts> Symbols;
};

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
