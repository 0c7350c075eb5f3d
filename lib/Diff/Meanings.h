//===- Meanings.h - Values as expressions that two programs share -*- C++
//-*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Constants, index arithmetic and broadcasts to the same shape are transparent:
// only the value that they lead to counts, not how or where it is computed.
// Every other value is a symbol, and the n-th such of each program is the same
// symbol. Two values are then the same if their difference simplifies to 0.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIFF_MEANINGS_H
#define TILE_LIB_DIFF_MEANINGS_H

#include "Comparisons.h"
#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/Operation.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "tile/Layout/IndexArithmetic.h"
#include "tile/Layout/IndexTable.h"

namespace tile::diff {

bool isTransparent(mlir::Operation *Op);

class Meanings {
public:
  /// Covers the values within \p Scopes.
  explicit Meanings(Both<mlir::Operation *> Scopes);

  mlir::AffineExpr get(mlir::Value V);
  bool isSame(mlir::AffineExpr A, mlir::AffineExpr B) const;
  /// Names one of the two values that a symbol stands for.
  using Namer = llvm::function_ref<std::string(Both<mlir::Value>)>;
  std::string spell(mlir::AffineExpr Expr, Namer Name,
                    unsigned Depth = 0) const;

private:
  /// What an affine expression cannot hold: a constant, or an operation's name
  /// and operands.
  using Atom = std::tuple<mlir::Attribute, mlir::AffineExpr, mlir::AffineExpr>;

  struct Symbol {
    Both<mlir::Value> Values = {};
    Atom Definition = {};
  };

  mlir::AffineExpr addSymbol(const Symbol &New, IndexFacts Facts = {});
  mlir::AffineExpr getAtom(const Atom &Definition);
  mlir::AffineExpr normalize(mlir::AffineExpr Expr) const;
  mlir::AffineExpr compute(mlir::Operation *Op);

  mlir::MLIRContext *Context;
  IndexSimplifier Simplifier;
  std::vector<Symbol> Symbols;
  llvm::DenseMap<Atom, mlir::AffineExpr> Atoms;
  llvm::DenseMap<mlir::Value, mlir::AffineExpr> Exprs;
};

} // namespace tile::diff

#endif // TILE_LIB_DIFF_MEANINGS_H
