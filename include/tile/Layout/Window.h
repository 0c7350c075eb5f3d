//===- Window.h - The part of an array in a register ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_WINDOW_H
#define TILE_LAYOUT_WINDOW_H

#include "tile/Layout/LinearIndex.h"
#include "tile/Layout/TiledLayout.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <optional>

namespace tile::nest {

constexpr int64_t RegisterHeight = TiledLayout::Sublanes;
constexpr int64_t RegisterWidth = TiledLayout::Lanes;
constexpr unsigned AllSublanes = (1u << RegisterHeight) - 1;

using Shape = llvm::SmallVector<int64_t, 4>;

/// A dimension, or none.
using OptionalDim = std::optional<unsigned>;

/// \p Sizes without its ones.
Shape dropUnitDims(llvm::ArrayRef<int64_t> Sizes);

/// Says which elements of an array one register holds.
///
/// Lane 0 of sublane `s` holds the element at `Rows[s]`, and the next lanes
/// hold its successors along `LaneDim`, or copies of it if there is no such
/// dimension. Sublanes past the last row and lanes past `Width` are padding and
/// may hold anything. A packed register has up to 8 rows for each element of a
/// word.
struct Window {
  llvm::SmallVector<Position, 0> Rows;
  OptionalDim LaneDim;
  int64_t Width = 1;

  int64_t getHeight() const { return Rows.size(); }

  /// The window of up to \p Count rows, starting at row \p First and taking
  /// every \p Step th.
  Window takeRows(int64_t First, int64_t Count, int64_t Step = 1) const;

  bool operator<(const Window &Other) const;
};

/// Cuts an array into registers: one dimension may run along lanes, and the
/// last other one that is longer than 1 runs along sublanes. When the lane
/// dimension is the only long one, it continues from sublane to sublane.
class RegisterLayout {
public:
  /// \p IsReplicated asks for every lane to be filled when no dimension runs
  /// along lanes.
  RegisterLayout(llvm::ArrayRef<int64_t> Sizes, OptionalDim LaneDim,
                 bool IsReplicated = false);

  /// Has the last dimension along lanes.
  static RegisterLayout getRowMajor(llvm::ArrayRef<int64_t> Sizes,
                                    bool IsReplicated = false) {
    return {Sizes, Sizes.empty() ? OptionalDim() : Sizes.size() - 1,
            IsReplicated};
  }

  llvm::ArrayRef<int64_t> getShape() const { return Sizes; }
  OptionalDim getLaneDim() const { return LaneDim; }
  OptionalDim getSublaneDim() const { return SublaneDim; }
  bool isReplicated() const { return IsReplicated; }

  RegisterLayout dropUnitDims() const;
  /// The same lanes for an array of other sizes.
  RegisterLayout withShape(llvm::ArrayRef<int64_t> Other) const {
    return {Other, LaneDim, IsReplicated};
  }
  /// Puts another dimension along sublanes, or none.
  RegisterLayout withSublaneDim(OptionalDim Dim) const;

  /// The extent in each dimension of a register that has \p Height rows.
  Shape getRegisterShape(int64_t Height = RegisterHeight) const;
  int64_t getNumRegisters() const;

  /// The windows of up to \p Height rows that cover a box of the array. Windows
  /// in one column of registers are neighbours in the list.
  llvm::SmallVector<Window, 0> cover(const Position &Origin,
                                     llvm::ArrayRef<int64_t> Extents,
                                     int64_t Height) const;

  bool operator==(const RegisterLayout &Other) const = default;

private:
  Shape Sizes;
  OptionalDim LaneDim, SublaneDim;
  bool IsReplicated;
};

} // namespace tile::nest

#endif // TILE_LAYOUT_WINDOW_H
