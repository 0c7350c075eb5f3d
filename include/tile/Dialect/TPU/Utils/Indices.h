//===- Indices.h - Index arithmetic on SSA values ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_UTILS_INDICES_H
#define TILE_DIALECT_TPU_UTILS_INDICES_H

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "tile/Layout/IndexArithmetic.h"
#include "tile/Layout/IndexTable.h"
#include "llvm/ADT/DenseMap.h"
#include <optional>

namespace tile {

/// Works out ranges and multiples of scalar integers on demand, from the
/// operations that define them. It is valid while those are unchanged.
class IndexAnalysis {
public:
  mlir::ConstantIntRanges getRange(mlir::Value Index, unsigned Depth = 0);
  /// A factor of \p Index, or 0 if it is 0.
  int64_t getMultiple(mlir::Value Index, unsigned Depth = 0);
  /// Both of the above, for the signed value.
  IndexFacts getFacts(mlir::Value Index);

private:
  mlir::ConstantIntRanges computeRange(mlir::Value Index, unsigned Depth);
  int64_t computeMultiple(mlir::Value Index, unsigned Depth);

  llvm::DenseMap<mlir::Value, mlir::ConstantIntRanges> Ranges;
  llvm::DenseMap<mlir::Value, int64_t> Multiples;
};

inline IndexFacts getKnownFacts(mlir::Value Index) {
  return IndexAnalysis().getFacts(Index);
}

/// A builder that also computes with indices as affine expressions over i32
/// values, so that only their simplified form is ever emitted.
class IndexBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Inserts before \p Op, at its location.
  explicit IndexBuilder(mlir::Operation *Op)
      : ImplicitLocOpBuilder(Op->getLoc(), Op), Simplifier(Op->getContext()) {}

  mlir::AffineExpr getExpr(mlir::Value Index, unsigned Depth = 0);
  mlir::AffineExpr getExpr(int64_t Constant) {
    return getAffineConstantExpr(Constant);
  }
  llvm::SmallVector<mlir::AffineExpr> getExprs(mlir::ValueRange Indices);

  mlir::Value getSymbol(unsigned Position) const { return Symbols[Position]; }

  mlir::AffineExpr simplify(mlir::AffineExpr Expr) const {
    return Simplifier.simplify(Expr);
  }
  IndexFacts getFacts(mlir::AffineExpr Expr) const {
    return Simplifier.getFacts(Expr);
  }
  std::optional<int64_t> getConstant(mlir::AffineExpr Expr) const;

  /// Operations that are not affine. Unless the facts decide them, they are
  /// emitted at the insertion point, and stand for a new symbol.
  mlir::AffineExpr min(mlir::AffineExpr A, mlir::AffineExpr B);
  mlir::AffineExpr max(mlir::AffineExpr A, mlir::AffineExpr B);
  mlir::AffineExpr multiply(mlir::AffineExpr A, mlir::AffineExpr B);

  /// Emits \p Expr as an i32.
  mlir::Value emit(mlir::AffineExpr Expr) { return expand(simplify(Expr)); }
  mlir::Value emit(int64_t Constant);
  /// Emits \p Exprs with the type `index`.
  llvm::SmallVector<mlir::Value>
  emitIndices(llvm::ArrayRef<mlir::AffineExpr> Exprs);
  /// Emits the i1 `Expr >= 0`, which is a constant if the facts decide it.
  mlir::Value emitIsNonNegative(mlir::AffineExpr Expr);
  mlir::Value emitBool(bool Constant);
  mlir::Value emitAnd(mlir::Value A, mlir::Value B);

  /// Calls \p Body for each index in [0, Count): inside a loop, or directly if
  /// there is exactly one.
  void emitLoop(mlir::AffineExpr Count,
                llvm::function_ref<void(mlir::AffineExpr)> Body);
  /// Calls \p Then and \p Else inside the arms of a branch, or only one of
  /// them if \p Condition is constant.
  void emitIf(mlir::Value Condition, llvm::function_ref<void()> Then,
              llvm::function_ref<void()> Else = nullptr);
  /// Stops the program with \p Message unless \p Condition holds.
  void emitCheck(mlir::Value Condition, const llvm::Twine &Message);

private:
  mlir::AffineExpr lookThrough(mlir::Operation *Op, unsigned Depth);
  mlir::Value expand(mlir::AffineExpr Expr);

  IndexAnalysis Analysis;
  IndexSimplifier Simplifier;
  llvm::SmallVector<mlir::Value> Symbols;
  llvm::DenseMap<mlir::Value, mlir::AffineExpr> Exprs;
};

/// Divides an i32 by a positive constant, rounding down.
mlir::Value emitDivision(mlir::ImplicitLocOpBuilder &Builder,
                         mlir::Value Dividend, int64_t Divisor,
                         bool IsRemainder, bool IsNonNegative = false);

/// The size of each dimension of \p MemRef, dynamic ones included.
llvm::SmallVector<mlir::AffineExpr> getSizes(IndexBuilder &Builder,
                                             mlir::Value MemRef);

} // namespace tile

#endif // TILE_DIALECT_TPU_UTILS_INDICES_H
