//===- Access.h - One view of all that touches memory -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_UTILS_ACCESS_H
#define TILE_DIALECT_TPU_UTILS_ACCESS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace tile {

/// A scalar or vector load or store, in any of its spellings.
struct ReferenceAccess {
  static std::optional<ReferenceAccess> get(mlir::Operation *Op);

  /// How far below its index the access reaches in \p Dim, if it runs
  /// backwards.
  int64_t getReachBelow(unsigned Dim) const {
    return (Sizes[Dim] - 1) * std::max(-Strides[Dim], 0);
  }

  mlir::OpOperand *Base = nullptr;
  mlir::ValueRange Indices;
  /// The type that is loaded or stored.
  mlir::Type ValueType;
  /// Null for a load.
  mlir::Value Stored;
  mlir::Value Mask;
  bool Accumulates = false;
  /// The elements and their spacing, for each dimension of the base.
  llvm::SmallVector<int64_t> Sizes;
  llvm::SmallVector<int32_t> Strides;
};

/// The source and target of a memref.copy or a tpu.enqueue_dma.
struct CopyOperands {
  static std::optional<CopyOperands> get(mlir::Operation *Op);

  mlir::OpOperand *Source;
  mlir::OpOperand *Target;
};

/// Whether the owner of \p Use stores or copies to it.
bool isWrite(mlir::OpOperand &Use);

/// Calls \p Visit for each use of \p MemRef or of a view of it, other than by
/// the views themselves.
void forEachLeafUse(mlir::Value MemRef,
                    llvm::function_ref<void(mlir::OpOperand &)> Visit);

/// Whether the first thing to happen to \p MemRef is a store to all of it.
bool isOverwrittenFirst(mlir::Value MemRef);

/// Writes \p Type as messages do: 8x128xf32.
std::string formatShape(mlir::ShapedType Type);

} // namespace tile

#endif // TILE_DIALECT_TPU_UTILS_ACCESS_H
