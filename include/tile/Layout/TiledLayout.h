//===- TiledLayout.h - Where an array's elements lie ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Memory is a sequence of rows of 128 words. An array's last two dimensions are
// cut into padded tiles of R x 128 elements, stored in row-major order. A word
// holds P = 32 / bits consecutive rows of one column, lowest row lowest, so a
// tile takes R / P memory rows. An array of rank 1 is laid out as if it had 128
// columns, and one of rank 0 as if it had one element.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_TILEDLAYOUT_H
#define TILE_LAYOUT_TILEDLAYOUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>

namespace tile {

/// The ways in which generations tile arrays differently.
struct TilingRules {
  /// The memory rows of the smallest tile, which is one DMA granule or more.
  unsigned MinTileSublanes = 1;
  /// Whether 16-bit arguments have tiles of a whole register.
  bool WholeRegisterHalfWordTiles = false;
};

class TiledLayout {
public:
  static constexpr int64_t Lanes = 128;
  static constexpr int64_t Sublanes = 8;
  static constexpr int64_t WordBits = 32;
  static constexpr int64_t RowBytes = Lanes * WordBits / 8;

  struct Position {
    int64_t Row;
    int64_t Lane;
    /// Counts elements from the low end of the word.
    int64_t Subword;
    bool operator==(const Position &) const = default;
  };

  /// \p ElementBits is a power of two from 2 to 32, and \p TileRows a power of
  /// two that fills from one to eight memory rows.
  TiledLayout(llvm::ArrayRef<int64_t> Shape, unsigned ElementBits,
              unsigned TileRows);

  /// The layout of an array in HBM, such as an argument or a result.
  static TiledLayout forArgument(llvm::ArrayRef<int64_t> Shape,
                                 unsigned ElementBits, TilingRules Rules);
  /// The layout of a VMEM buffer: a tile is a whole register, unless the array
  /// has too few rows for that.
  static TiledLayout forScratch(llvm::ArrayRef<int64_t> Shape,
                                unsigned ElementBits, TilingRules Rules);
  /// Whether every layout of \p Shape has a size that 63 bits can count. Check
  /// this before building the layout of a shape that a user gave.
  static bool isRepresentable(llvm::ArrayRef<int64_t> Shape);

  llvm::ArrayRef<int64_t> getShape() const { return Shape; }
  unsigned getRank() const { return Shape.size(); }
  unsigned getElementBits() const { return ElementBits; }
  /// The elements in a word.
  int64_t getPacking() const { return WordBits / ElementBits; }
  /// The array rows in a tile.
  int64_t getTileRows() const { return TileRows; }
  /// The memory rows in a tile.
  int64_t getTileSublanes() const { return TileRows / getPacking(); }
  /// The tiles that lie side by side along the last dimension; 1 below rank 2.
  int64_t getColumnTiles() const;

  /// The shape with its tiled dimensions rounded up to whole tiles.
  llvm::SmallVector<int64_t> getPaddedShape() const;
  /// For each dimension, the tiles between neighbouring indices; or, in a tiled
  /// dimension, between neighbouring tiles. 3x20x300 in 8x128 gives 9, 3, 1.
  llvm::SmallVector<int64_t> getTileStrides() const;
  int64_t getSizeInRows() const;
  int64_t getSizeInBytes() const { return getSizeInRows() * RowBytes; }

  Position locate(llvm::ArrayRef<int64_t> Index) const;

  /// Converts from a row-major array, in which an element narrower than a byte
  /// has a byte to itself. The padding in \p Tiled keeps its contents.
  void tile(llvm::ArrayRef<uint8_t> RowMajor,
            llvm::MutableArrayRef<uint8_t> Tiled) const;
  /// The inverse of tile(). Narrow elements are extended with zeros.
  void untile(llvm::ArrayRef<uint8_t> Tiled,
              llvm::MutableArrayRef<uint8_t> RowMajor) const;

  bool operator==(const TiledLayout &) const = default;

private:
  llvm::SmallVector<int64_t, 4> Shape;
  unsigned ElementBits;
  unsigned TileRows;
};

} // namespace tile

#endif // TILE_LAYOUT_TILEDLAYOUT_H
