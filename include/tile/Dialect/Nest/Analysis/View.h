//===- View.h - Where a vector lies in memory -------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_ANALYSIS_VIEW_H
#define TILE_DIALECT_NEST_ANALYSIS_VIEW_H

#include "mlir/IR/Value.h"
#include "tile/Dialect/Nest/Nest.h"
#include "tile/Layout/IndexMap.h"
#include "tile/Layout/TiledLayout.h"
#include <optional>

namespace tile::nest {

/// A tiled array in VMEM: a memref that the kernel names, or scratch.
class Buffer {
public:
  explicit Buffer(mlir::Value Array);

  mlir::Value getArray() const { return Array; }
  /// Buffers overlap only if they have the same root.
  mlir::Value getRoot() const { return Root; }
  const TiledLayout &getLayout() const { return Layout; }
  /// Scratch owns its padding.
  bool isScratch() const { return llvm::isa<ScratchType>(Array.getType()); }
  bool isPromotable() const;
  bool isReplicated() const;

private:
  mlir::Value Array, Root;
  TiledLayout Layout;
};

/// The cross-lane operations that line up the lanes of a register that \p Map
/// takes from a source with lanes along \p Dim.
unsigned countLaneShifts(const IndexMap &Map, unsigned Dim);

/// Index `i` along a dimension of a vector is `i + Offset` along `Dim` of a
/// buffer.
struct MemoryAxis {
  unsigned Dim = 0;
  LinearIndex Offset;

  bool operator==(const MemoryAxis &Other) const = default;
};

/// An axis for each dimension that has one.
using AxisList = llvm::SmallVector<std::optional<MemoryAxis>, 0>;

/// The axes of the result of \p Map, given those of its source.
AxisList mapAxes(const AxisList &Source, const IndexMap &Map);

/// A vector's place in a buffer, whose elements may be wider than its own.
struct View {
  const Buffer *Storage;
  IndexMap Map;
  mlir::Type ElementType;

  /// The layout whose lanes are the buffer's.
  RegisterLayout getLayout() const;
  AxisList getAxes() const;
  /// Roughly the instructions that a load takes.
  unsigned getCost() const;
  /// Whether both name the same elements, dimensions of size 1 aside.
  bool isSameAs(const View &Other) const;
  /// Whether they are known to have no element in common.
  bool isApartFrom(const View &Other) const;
};

} // namespace tile::nest

#endif // TILE_DIALECT_NEST_ANALYSIS_VIEW_H
