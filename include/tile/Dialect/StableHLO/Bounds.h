//===- Bounds.h - Types with bounded dimensions -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A dimension of a tensor is static, dynamic with a bound, or unbounded. Each
// stands for the set of sizes that it admits, and types are ordered by those.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_BOUNDS_H
#define TILE_DIALECT_STABLEHLO_BOUNDS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeRange.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace tile::stablehlo {

/// What a type says of one dimension.
class Extent {
public:
  /*implicit*/ Extent(int64_t Size) : Limit(Size), Static(true) {}
  static Extent bounded(int64_t Bound) { return {Bound, false}; }
  static Extent unbounded() { return bounded(mlir::ShapedType::kDynamic); }

  bool isStatic() const { return Static; }
  bool hasLimit() const { return Limit != mlir::ShapedType::kDynamic; }
  /// The size if it is static, and otherwise the bound.
  int64_t getLimit() const { return Limit; }

  /// Applies a non-decreasing function to the size or the bound.
  Extent map(llvm::function_ref<int64_t(int64_t)> Function) const {
    return hasLimit() ? Extent(Function(Limit), Static) : *this;
  }

  bool operator==(const Extent &) const = default;

private:
  Extent(int64_t Limit, bool Static) : Limit(Limit), Static(Static) {}

  int64_t Limit;
  bool Static;
};

using Extents = llvm::SmallVector<Extent>;

/// Whether the type has no encoding, or bounds for its dynamic dimensions only.
bool hasValidBounds(mlir::RankedTensorType Type);
Extents getExtents(mlir::Type Tensor);
mlir::RankedTensorType getTensorType(llvm::ArrayRef<Extent> Shape,
                                     mlir::Type Element);

/// The sizes that both admit, if there are any.
std::optional<Extent> getMostSpecific(Extent A, Extent B);
std::optional<Extents> getMostSpecific(llvm::ArrayRef<Extent> A,
                                       llvm::ArrayRef<Extent> B);
/// The tightest extent that admits the sizes of both.
Extent getLeastSpecific(Extent A, Extent B);
/// The extent of a concatenation, unless it overflows.
std::optional<Extent> add(Extent A, Extent B);

/// Whether some value has both types, which are tensors or tuples.
bool areCompatible(mlir::Type A, mlir::Type B);
bool areCompatible(mlir::TypeRange A, mlir::TypeRange B);
/// The type of the values that have all of \p Types; null if there are none.
mlir::Type getMostSpecificType(mlir::TypeRange Types);
/// The tightest type of the values that have any of \p Types; null if their
/// ranks, element types or tuple structures differ.
mlir::Type getLeastSpecificType(mlir::TypeRange Types);

/// The tensors in \p Types, depth first.
llvm::SmallVector<mlir::Type> flattenTuples(mlir::TypeRange Types);
/// Gives \p Leaves the tuple structure of \p Pattern, which has as many.
mlir::Type rebuildTuple(mlir::Type Pattern, llvm::ArrayRef<mlir::Type> Leaves);

} // namespace tile::stablehlo

#endif // TILE_DIALECT_STABLEHLO_BOUNDS_H
