//===- IndexMap.h - Where each element comes from ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_INDEXMAP_H
#define TILE_LAYOUT_INDEXMAP_H

#include "tile/Layout/IndexTable.h"
#include "tile/Layout/LinearIndex.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>

namespace tile::nest {

/// What a run of lanes along one dimension of a result is in the source.
struct LaneImage {
  enum KindTy {
    /// Copies of one element.
    Repeated,
    /// A run along `Dim`.
    Run,
    /// Anything else, which no window can describe.
    Scattered
  };
  KindTy Kind = Repeated;
  unsigned Dim = 0;
  /// It is a run only if it starts at a multiple of the number of lanes.
  bool NeedsAlignment = false;
  /// A run that starts at such a multiple has a source that does.
  bool KeepsAlignment = true;
};

/// Describes a data movement by giving the source position of each element of
/// the result.
class IndexMap {
public:
  /// A source index: `(Steps . result position + Offset) / Divisor % Modulus`.
  struct Coordinate {
    Shape Steps;
    LinearIndex Offset = 0;
    int64_t Divisor = 1;
    /// 0 for none.
    int64_t Modulus = 0;

    bool operator==(const Coordinate &Other) const = default;
  };

  /// Source dimension `i` takes the index of result dimension `Dims[i]`, or 0
  /// where there is none. This covers broadcasts and transposes.
  static IndexMap select(llvm::ArrayRef<int64_t> Result,
                         llvm::ArrayRef<OptionalDim> Dims);
  static IndexMap identity(llvm::ArrayRef<int64_t> Sizes);
  /// Missing steps are 1.
  static IndexMap slice(llvm::ArrayRef<int64_t> Result, const Position &Offsets,
                        llvm::ArrayRef<int64_t> Steps = {});
  static IndexMap reshape(llvm::ArrayRef<int64_t> Result,
                          llvm::ArrayRef<int64_t> Source);

  llvm::ArrayRef<int64_t> getShape() const { return Sizes; }
  unsigned getSourceRank() const { return Coordinates.size(); }
  Coordinate &operator[](unsigned Dim) { return Coordinates[Dim]; }
  const Coordinate &operator[](unsigned Dim) const { return Coordinates[Dim]; }

  void append(const Coordinate &Added) { Coordinates.push_back(Added); }

  /// The map that applies \p First and then this one, which select() made.
  IndexMap afterSelection(const IndexMap &First) const;
  /// The same for any two maps, if one map can say it.
  std::optional<IndexMap> after(const IndexMap &First) const;
  /// The same map, for a result without its dimensions of size 1.
  IndexMap dropUnitDims() const;

  LaneImage getLaneImage(unsigned Dim) const;
  /// The dimension of the result that a source index equals, but for its
  /// offset.
  OptionalDim getShiftedDim(unsigned SourceDim) const;

  Position apply(const Position &At, IndexTable &Table) const;
  /// The window of the source that holds the same elements as \p Result, whose
  /// lanes must not be scattered.
  Window apply(const Window &Result, IndexTable &Table) const;

  bool operator==(const IndexMap &Other) const = default;

private:
  IndexMap(llvm::ArrayRef<int64_t> Result, unsigned SourceRank);

  Shape Sizes;
  llvm::SmallVector<Coordinate, 0> Coordinates;
};

} // namespace tile::nest

#endif // TILE_LAYOUT_INDEXMAP_H
