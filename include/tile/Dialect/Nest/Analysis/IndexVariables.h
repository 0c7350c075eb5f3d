//===- IndexVariables.h - Indices as IR and back ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_ANALYSIS_INDEXVARIABLES_H
#define TILE_DIALECT_NEST_ANALYSIS_INDEXVARIABLES_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/ValueRange.h"
#include "tile/Layout/IndexMap.h"
#include "llvm/ADT/DenseMap.h"

namespace tile::nest {

/// The operands and attributes with which an operation states an index map.
struct StatedMap {
  llvm::SmallVector<mlir::Value> Symbols;
  mlir::AffineMap Map;
  /// Null if there are none.
  mlir::DenseI64ArrayAttr Divisors, Moduli;
};

/// An index table whose variables are i32 values.
class IndexVariables : public IndexTable {
public:
  LinearIndex getVariable(mlir::Value Scalar);
  mlir::Value getScalar(unsigned Variable) const {
    return Scalars.at(Variable);
  }

  /// A map from the symbols alone.
  StatedMap state(const LinearIndex &Index, mlir::MLIRContext *Context) const;
  StatedMap state(const IndexMap &Map, mlir::MLIRContext *Context) const;

  using IndexTable::read;
  LinearIndex read(mlir::AffineExpr Index, mlir::ValueRange Symbols) {
    return read(Index,
                [&](unsigned Number) { return getVariable(Symbols[Number]); });
  }
  IndexMap read(const StatedMap &Stated, llvm::ArrayRef<int64_t> Sizes);

private:
  mlir::AffineExpr toAffine(const LinearIndex &Index,
                            llvm::SmallVectorImpl<mlir::Value> &Symbols,
                            mlir::MLIRContext *Context) const;

  llvm::DenseMap<mlir::Value, LinearIndex> Variables;
  llvm::DenseMap<unsigned, mlir::Value> Scalars;
};

} // namespace tile::nest

#endif // TILE_DIALECT_NEST_ANALYSIS_INDEXVARIABLES_H
