//===- Expressions.h - The registers of expressions -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Whoever needs a window of an expression asks for just that register, and the
// request travels down to the loads.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_NESTSTOREGISTERS_EXPRESSIONS_H
#define TILE_LIB_CONVERSION_NESTSTOREGISTERS_EXPRESSIONS_H

#include "Body.h"

namespace tile::nest {

/// Call these two through Body, which remembers their results.
mlir::Value emitStrip(Body &Code, const Expr *Vector, const Window &Part);
/// A packed register with elements of \p Bits, or the condition for one that a
/// mask makes. Null if there is no better way than packing strips.
mlir::Value emitPacked(Body &Code, const Expr *Vector, const Window &Part,
                       unsigned Bits);

mlir::Value emitFold(Body &Code, const Expr *Folded, const Window &Part);
mlir::Value emitGather(Body &Code, const Expr *Gathered, const Window &Part);
mlir::Value emitPackedGather(Body &Code, const Expr *Gathered,
                             const Window &Part);
/// For a packed register, these two may return null.
mlir::Value emitShuffle(Body &Code, const Expr *Shuffled, const Window &Part,
                        bool IsPacked);
mlir::Value
emitJoin(Body &Code, const Expr *Joined, const Window &Part,
         llvm::function_ref<mlir::Value(const Expr *, const Window &)> Get,
         bool IsPacked);
mlir::Value emitSkew(Body &Code, const Expr *Skewed, const Window &Part);

} // namespace tile::nest

#endif // TILE_LIB_CONVERSION_NESTSTOREGISTERS_EXPRESSIONS_H
