//===- Reference.h - What a chain of views amounts to -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_REFERENCETOADDRESS_REFERENCE_H
#define TILE_LIB_CONVERSION_REFERENCETOADDRESS_REFERENCE_H

#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "tile/Dialect/TPU/Utils/Watch.h"
#include "tile/Layout/TiledLayout.h"

namespace tile {

/// A box inside a tiled array, of rank 1 or more, that lies in a buffer.
struct Reference {
  /// Sees through the views that define \p MemRef, none of which is irregular.
  static Reference get(IndexBuilder &Builder, mlir::Value MemRef);

  /// The view behind \p MemRef, nearest to the buffer, that a Reference cannot
  /// describe; or null.
  static mlir::Operation *findIrregularView(IndexBuilder &Builder,
                                            mlir::Value MemRef);

  tpu::MemorySpace getSpace() const {
    return tpu::getMemorySpace(llvm::cast<mlir::MemRefType>(Root.getType()));
  }
  /// Moves the box's corner by \p Start and gives it \p NewSizes; both have an
  /// entry for each of Dims.
  Reference slice(llvm::ArrayRef<mlir::AffineExpr> Start,
                  llvm::ArrayRef<mlir::AffineExpr> NewSizes) const;
  /// Spreads \p Values, one for each of Dims, over the array's dimensions. The
  /// others get 1.
  template <typename T>
  llvm::SmallVector<T> spread(llvm::ArrayRef<T> Values) const {
    llvm::SmallVector<T> All(Layout.getRank(), 1);
    for (auto [Dim, Value] : llvm::zip(Dims, Values))
      All[Dim] = Value;
    return All;
  }
  /// Builds a memref for the whole array.
  mlir::Value createView(IndexBuilder &Builder) const;
  /// Builds a pointer \p Bytes into the buffer.
  mlir::Value createPointer(IndexBuilder &Builder,
                            mlir::AffineExpr Bytes) const;

  /// The bytes before a semaphore in its buffer.
  mlir::AffineExpr getSemaphoreOffset() const;
  /// The box for a watch, with the buffer at \p Address.
  watch::Term describe(IndexBuilder &Builder, const watch::Term &Address) const;

  mlir::Value Root;
  TiledLayout Layout;
  mlir::Type Element;
  /// The memory rows before the array in the buffer.
  mlir::AffineExpr Row;
  /// The box, in each dimension of the array.
  llvm::SmallVector<mlir::AffineExpr> Offsets;
  llvm::SmallVector<mlir::AffineExpr> Sizes;
  /// The array's dimension for each of the memref's. The rest have size 1.
  llvm::SmallVector<unsigned> Dims;
  /// If not 0, a direct copy to the box moves only so many bytes of each row.
  int64_t NarrowBytes = 0;
};

/// The box from the first to the last element of \p Access, whose base is \p
/// Whole.
Reference getReach(IndexBuilder &Builder, const Reference &Whole,
                   const ReferenceAccess &Access);

/// Builds a vector.shape_cast to \p Shape unless \p Vector has it.
mlir::Value reshapeVector(IndexBuilder &Builder, mlir::Value Vector,
                          llvm::ArrayRef<int64_t> Shape);

mlir::Value getSemaphorePointer(IndexBuilder &Builder, mlir::Value Semaphore);
mlir::Value getBarrierPointer(IndexBuilder &Builder, unsigned Number);

} // namespace tile

#endif // TILE_LIB_CONVERSION_REFERENCETOADDRESS_REFERENCE_H
