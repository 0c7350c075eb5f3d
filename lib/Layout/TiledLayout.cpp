//===- TiledLayout.cpp - Where an array's elements lie --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/TiledLayout.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <cstring>

using namespace llvm;
using namespace tile;

static int64_t getRows(ArrayRef<int64_t> Shape) {
  if (Shape.size() >= 2)
    return Shape[Shape.size() - 2];
  return Shape.empty() ? 1 : divideCeilSigned(Shape[0], TiledLayout::Lanes);
}

/// The smallest tile that covers \p Rows, or \p Tallest if that is less.
static unsigned fitTileRows(int64_t Rows, int64_t Tallest, unsigned ElementBits,
                            TilingRules Rules) {
  unsigned Packing = TiledLayout::WordBits / ElementBits;
  return std::max(bit_ceil<unsigned>(std::min(Rows, Tallest)),
                  Rules.MinTileSublanes * Packing);
}

TiledLayout::TiledLayout(ArrayRef<int64_t> Shape, unsigned ElementBits,
                         unsigned TileRows)
    : Shape(Shape), ElementBits(ElementBits), TileRows(TileRows) {
  TILE_CHECK(isPowerOf2_32(ElementBits) && ElementBits <= WordBits,
             "elements must divide a word");
  TILE_CHECK(isPowerOf2_32(TileRows) && getTileSublanes() >= 1 &&
                 getTileSublanes() <= Sublanes,
             "a tile must divide a register");
}

TiledLayout TiledLayout::forArgument(ArrayRef<int64_t> Shape,
                                     unsigned ElementBits, TilingRules Rules) {
  int64_t Rows = getRows(Shape);
  int64_t RegisterRows = Sublanes * WordBits / ElementBits;
  bool FillsRegisters = Shape.size() >= 2 && Rows % RegisterRows == 0 &&
                        (ElementBits != 16 || Rules.WholeRegisterHalfWordTiles);
  int64_t Tallest = FillsRegisters ? RegisterRows : Sublanes;
  return {Shape, ElementBits, fitTileRows(Rows, Tallest, ElementBits, Rules)};
}

TiledLayout TiledLayout::forScratch(ArrayRef<int64_t> Shape,
                                    unsigned ElementBits, TilingRules Rules) {
  int64_t RegisterRows = Sublanes * WordBits / ElementBits;
  return {Shape, ElementBits,
          fitTileRows(getRows(Shape), RegisterRows, ElementBits, Rules)};
}

bool TiledLayout::isRepresentable(ArrayRef<int64_t> Shape) {
  // An element that has a whole tile to itself is the worst case.
  int64_t Bytes = Sublanes * RowBytes;
  return all_of(Shape, [&](int64_t Size) {
    return Size >= 0 && !MulOverflow(Bytes, std::max<int64_t>(Size, 1), Bytes);
  });
}

int64_t TiledLayout::getColumnTiles() const {
  return getRank() < 2 ? 1 : divideCeilSigned(Shape.back(), Lanes);
}

SmallVector<int64_t> TiledLayout::getPaddedShape() const {
  SmallVector<int64_t> Padded(getShape());
  if (getRank() == 1)
    Padded[0] = alignTo(Shape[0], TileRows * Lanes);
  if (getRank() >= 2) {
    Padded[getRank() - 2] = alignTo(getRows(Shape), TileRows);
    Padded.back() = alignTo(Shape.back(), Lanes);
  }
  return Padded;
}

SmallVector<int64_t> TiledLayout::getTileStrides() const {
  SmallVector<int64_t> Strides(getRank(), 1);
  if (getRank() < 2)
    return Strides;
  Strides[getRank() - 2] = getColumnTiles();
  int64_t Tiles =
      getColumnTiles() * divideCeilSigned(getRows(Shape), getTileRows());
  for (int Dim = int(getRank()) - 3; Dim >= 0; --Dim) {
    Strides[Dim] = Tiles;
    Tiles *= Shape[Dim];
  }
  return Strides;
}

int64_t TiledLayout::getSizeInRows() const {
  int64_t Tiles =
      getColumnTiles() * divideCeilSigned(getRows(Shape), getTileRows());
  for (unsigned Dim = 0; Dim + 2 < getRank(); ++Dim)
    Tiles *= Shape[Dim];
  return Tiles * getTileSublanes();
}

/// Locates an element of the \p Matrix-th matrix of an array.
static TiledLayout::Position locateInMatrix(const TiledLayout &Layout,
                                            int64_t Matrix, int64_t Row,
                                            int64_t Column) {
  int64_t TileRows = Layout.getTileRows();
  int64_t RowTiles = divideCeilSigned(getRows(Layout.getShape()), TileRows);
  int64_t Tile =
      (Matrix * RowTiles + Row / TileRows) * Layout.getColumnTiles() +
      Column / TiledLayout::Lanes;
  return {Tile * Layout.getTileSublanes() +
              Row % TileRows / Layout.getPacking(),
          Column % TiledLayout::Lanes, Row % Layout.getPacking()};
}

TiledLayout::Position TiledLayout::locate(ArrayRef<int64_t> Index) const {
  TILE_CHECK(Index.size() == getRank(), "index of the wrong rank");
  if (getRank() < 2) {
    int64_t Element = Index.empty() ? 0 : Index[0];
    return locateInMatrix(*this, 0, Element / Lanes, Element % Lanes);
  }
  int64_t Matrix = 0;
  for (unsigned Dim = 0; Dim + 2 < getRank(); ++Dim)
    Matrix = Matrix * Shape[Dim] + Index[Dim];
  return locateInMatrix(*this, Matrix, Index[getRank() - 2], Index.back());
}

/// Calls \p Visit(Element, Bit, Count) for each run of row-major elements that
/// lie in consecutive words, where Bit is the position of the first.
template <typename Visitor>
static void forEachRun(const TiledLayout &Layout, size_t RowMajorBytes,
                       size_t TiledBytes, Visitor Visit) {
  constexpr int64_t Lanes = TiledLayout::Lanes;
  ArrayRef<int64_t> Shape = Layout.getShape();
  int64_t Elements = product_of(Shape);
  TILE_CHECK(int64_t(RowMajorBytes) ==
                     Elements *
                         int64_t(divideCeil(Layout.getElementBits(), 8)) &&
                 int64_t(TiledBytes) >= Layout.getSizeInBytes(),
             "array of the wrong size");
  int64_t Rows = getRows(Shape);
  int64_t Columns = Shape.size() < 2 ? Lanes : Shape.back();
  for (int64_t Line = 0; Line * Columns < Elements; ++Line) {
    TiledLayout::Position Start =
        locateInMatrix(Layout, Line / Rows, Line % Rows, 0);
    int64_t Bit = Start.Row * TiledLayout::RowBytes * 8 +
                  Start.Subword * Layout.getElementBits();
    int64_t End = std::min((Line + 1) * Columns, Elements);
    for (int64_t Element = Line * Columns; Element < End; Element += Lanes) {
      Visit(Element, Bit, std::min(Lanes, End - Element));
      Bit += Layout.getTileSublanes() * TiledLayout::RowBytes * 8;
    }
  }
}

void TiledLayout::tile(ArrayRef<uint8_t> RowMajor,
                       MutableArrayRef<uint8_t> Tiled) const {
  auto CopyRun = [&](int64_t Element, int64_t Bit, int64_t Count) {
    const uint8_t *From = &RowMajor[Element * divideCeil(ElementBits, 8)];
    uint8_t *To = &Tiled[Bit / 8];
    if (ElementBits == WordBits) {
      std::memcpy(To, From, Count * 4);
    } else if (ElementBits == 16) {
      for (int64_t I = 0; I != Count; ++I)
        std::memcpy(To + I * 4, From + I * 2, 2);
    } else {
      unsigned Mask = maskTrailingOnes<unsigned>(ElementBits) << Bit % 8;
      for (int64_t I = 0; I != Count; ++I)
        To[I * 4] = (To[I * 4] & ~Mask) | (From[I] << Bit % 8 & Mask);
    }
  };
  forEachRun(*this, RowMajor.size(), Tiled.size(), CopyRun);
}

void TiledLayout::untile(ArrayRef<uint8_t> Tiled,
                         MutableArrayRef<uint8_t> RowMajor) const {
  auto CopyRun = [&](int64_t Element, int64_t Bit, int64_t Count) {
    const uint8_t *From = &Tiled[Bit / 8];
    uint8_t *To = &RowMajor[Element * divideCeil(ElementBits, 8)];
    if (ElementBits == WordBits) {
      std::memcpy(To, From, Count * 4);
    } else if (ElementBits == 16) {
      for (int64_t I = 0; I != Count; ++I)
        std::memcpy(To + I * 2, From + I * 4, 2);
    } else {
      unsigned Mask = maskTrailingOnes<unsigned>(ElementBits);
      for (int64_t I = 0; I != Count; ++I)
        To[I] = From[I * 4] >> Bit % 8 & Mask;
    }
  };
  forEachRun(*this, RowMajor.size(), Tiled.size(), CopyRun);
}
