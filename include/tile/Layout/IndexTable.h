//===- IndexTable.h - The algebra of indices --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_INDEXTABLE_H
#define TILE_LAYOUT_INDEXTABLE_H

#include "mlir/IR/AffineExpr.h"
#include "tile/Layout/LinearIndex.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>
#include <tuple>
#include <vector>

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

/// Defines the unknowns of linear indices. Each is a variable, or a division
/// that does not simplify.
class IndexTable {
public:
  struct Division {
    LinearIndex Dividend;
    int64_t Divisor;
    bool IsRemainder;

    bool operator<(const Division &Other) const {
      return std::tie(Dividend, Divisor, IsRemainder) <
             std::tie(Other.Dividend, Other.Divisor, Other.IsRemainder);
    }
  };

  LinearIndex addVariable(IndexFacts Facts = {});

  /// Division and remainder round down, and the divisor is positive. They take
  /// out whatever the facts allow: (4a + 3) mod 16 becomes 4 (a mod 4) + 3.
  LinearIndex floorDiv(const LinearIndex &Dividend, int64_t Divisor) {
    return divide({Dividend, Divisor, /*IsRemainder=*/false});
  }
  LinearIndex mod(const LinearIndex &Dividend, int64_t Divisor) {
    return divide({Dividend, Divisor, /*IsRemainder=*/true});
  }

  /// What an unknown stands for, unless it is a variable.
  std::optional<Division> getDivision(unsigned Unknown) const {
    return Unknowns[Unknown].Definition;
  }
  IndexFacts getFacts(const LinearIndex &Index) const;

  /// Indices are written in IR as affine expressions of symbols. A dimension
  /// is read as 0.
  LinearIndex read(mlir::AffineExpr Expr,
                   llvm::function_ref<LinearIndex(unsigned)> GetSymbol);
  mlir::AffineExpr
  write(const LinearIndex &Index, mlir::MLIRContext *Context,
        llvm::function_ref<unsigned(unsigned)> GetPosition) const;

private:
  struct Meaning {
    std::optional<Division> Definition;
    IndexFacts Facts;
  };

  LinearIndex divide(const Division &Wanted);
  LinearIndex define(Division Wanted);

  std::vector<Meaning> Unknowns;
  std::map<Division, LinearIndex> Divisions;
};

/// An IndexTable for those who hold their indices as affine expressions.
class IndexSimplifier {
public:
  explicit IndexSimplifier(mlir::MLIRContext *Context) : Context(Context) {}

  /// Returns a new symbol. Symbols are numbered from 0.
  mlir::AffineExpr addSymbol(IndexFacts Facts);

  IndexFacts getFacts(mlir::AffineExpr Expr) const {
    return Table.getFacts(read(Expr));
  }
  /// Gives equal indices one form, as far as the table can tell.
  mlir::AffineExpr simplify(mlir::AffineExpr Expr) const;

private:
  LinearIndex read(mlir::AffineExpr Expr) const;

  mlir::MLIRContext *Context;
  mutable IndexTable Table;
  /// The unknown of each symbol, in increasing order.
  llvm::SmallVector<unsigned> Variables;
};

} // namespace tile

#endif // TILE_LAYOUT_INDEXTABLE_H
