//===- SourcePosition.h - What a location says ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An operation from a kernel has the location
//   "scope/operation"(callsite(Python line at line of the input))
// in which the name and the Python line are optional. JAX names the locations
// of StableHLO in the same way. A mark is the metadata of a fused location
// around it.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_UTILS_SOURCEPOSITION_H
#define TILE_DIALECT_TPU_UTILS_SOURCEPOSITION_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"
#include "tile/Support/Mark.h"
#include <optional>
#include <string>

namespace tile {

struct SourcePosition {
  explicit SourcePosition(mlir::Location Loc);

  /// The Python line if there is one, else the same as Outermost. Both are
  /// null for an unknown location.
  mlir::FileLineColRange Innermost;
  mlir::FileLineColRange Outermost;
  Mark Reason = Mark::None;
};

/// The jax.named_scope blocks around \p Loc, as "outer/inner".
mlir::StringAttr getScope(mlir::Location Loc);

/// Returns \p Loc with the mark \p Reason in place of any other.
mlir::Location withMark(mlir::Location Loc, Mark Reason);
mlir::Location withoutMark(mlir::Location Loc);

/// The kernel that an operation is part of.
struct KernelTag {
  /// Empty for the code between kernels.
  mlir::StringAttr Name;
  /// Whether Tile chose its copies, rather than the user.
  bool IsGenerated;
};
std::optional<KernelTag> findKernelTag(mlir::Location Loc);
/// Tags \p Root and the operations in it, but for those that have a tag.
void tagKernel(mlir::Operation *Root, KernelTag Tag);

/// Returns "FILE:LINE:COLUMN".
std::string formatPosition(mlir::FileLineColRange Position);

/// Returns the innermost "FILE:LINE" of \p Loc.
std::string formatLine(mlir::Location Loc);

} // namespace tile

#endif // TILE_DIALECT_TPU_UTILS_SOURCEPOSITION_H
