//===- TiledLayoutTest.cpp - Tests of tiled layouts -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/TiledLayout.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"
#include <random>
#include <vector>

using namespace llvm;
using namespace tile;
using Numbers = SmallVector<int64_t>;

static constexpr TilingRules Usual;
static constexpr TilingRules TwoRowGranule = {2, false};
static constexpr TilingRules Tall = {1, true};

static int64_t getTileRows(Numbers Shape, unsigned Bits, TilingRules Rules) {
  return TiledLayout::forArgument(Shape, Bits, Rules).getTileRows();
}

TEST(TiledLayoutTest, StridesCountWholeTiles) {
  TiledLayout Layout = TiledLayout::forArgument({3, 20, 300}, 32, Usual);
  EXPECT_EQ(Layout.getTileStrides(), Numbers({9, 3, 1}));
  EXPECT_EQ(Layout.getPaddedShape(), Numbers({3, 24, 384}));
  EXPECT_EQ(Layout.getSizeInBytes(), 27 * 4096);
}

TEST(TiledLayoutTest, ArgumentTiles) {
  EXPECT_EQ(getTileRows({64, 128}, 16, Usual), 8);
  EXPECT_EQ(getTileRows({64, 128}, 16, Tall), 16);
  EXPECT_EQ(getTileRows({24, 128}, 16, Tall), 8);
  EXPECT_EQ(getTileRows({64, 128}, 8, Usual), 32);
  EXPECT_EQ(getTileRows({40, 128}, 8, Usual), 8);
  EXPECT_EQ(getTileRows({64, 128}, 4, Usual), 64);
  EXPECT_EQ(getTileRows({3, 128}, 32, Usual), 4);
  EXPECT_EQ(getTileRows({1, 128}, 32, Usual), 1);
  EXPECT_EQ(getTileRows({1, 128}, 16, Usual), 2);
  EXPECT_EQ(getTileRows({1, 128}, 16, TwoRowGranule), 4);
  EXPECT_EQ(getTileRows({200}, 32, Usual), 2);
  EXPECT_EQ(getTileRows({8192}, 8, Usual), 8);
  EXPECT_EQ(getTileRows({}, 32, Usual), 1);
}

TEST(TiledLayoutTest, ScratchTilesFillRegisters) {
  EXPECT_EQ(TiledLayout::forScratch({24, 128}, 16, Usual).getTileSublanes(), 8);
  EXPECT_EQ(TiledLayout::forScratch({4, 128}, 16, Usual).getTileSublanes(), 2);
}

TEST(TiledLayoutTest, HugeShapesAreNotRepresentable) {
  EXPECT_TRUE(TiledLayout::isRepresentable({1 << 20, 1 << 20}));
  EXPECT_FALSE(TiledLayout::isRepresentable({int64_t(1) << 62, 4}));
}

/// The bit at which each element lies, found by walking memory in order.
static std::vector<int64_t> walkMemory(const TiledLayout &Layout) {
  ArrayRef<int64_t> Shape = Layout.getShape();
  int64_t Elements = product_of(Shape), Packing = Layout.getPacking();
  int64_t Columns = Shape.size() == 1 ? 128 : Shape.back();
  int64_t Rows = Shape.size() == 1 ? (Elements + 127) / 128 : Shape.end()[-2];
  std::vector<int64_t> Bits(Elements);
  int64_t Bit = 0;
  for (int64_t First = 0; First < Elements; First += Rows * Columns)
    for (int64_t Top = 0; Top < Rows; Top += Layout.getTileRows())
      for (int64_t Left = 0; Left < Columns; Left += 128)
        for (int64_t I = 0; I != Layout.getTileRows() * 128; ++I) {
          int64_t Row = Top + I / (128 * Packing) * Packing + I % Packing;
          int64_t Column = Left + I / Packing % 128;
          int64_t Element = First + Row * Columns + Column;
          if (Row < Rows && Column < Columns && Element < Elements)
            Bits[Element] = Bit;
          Bit += Layout.getElementBits();
        }
  EXPECT_EQ(Bit, 8 * Layout.getSizeInBytes());
  return Bits;
}

static Numbers drawShape(std::mt19937 &Random) {
  auto Draw = [&](int64_t Max, int64_t Unit) -> int64_t {
    int64_t Step = Random() % 2 ? Unit : 1;
    return (1 + Random() % (Max / Step)) * Step;
  };
  if (Random() % 4 == 0)
    return {Draw(32768, 1024)};
  Numbers Shape;
  for (int Leading = Random() % 3; Leading != 0; --Leading)
    Shape.push_back(Draw(4, 1));
  Shape.append({Draw(64, 8), Draw(512, 128)});
  return Shape;
}

static void checkAgainstWalk(const TiledLayout &Layout, std::mt19937 &Random) {
  std::vector<int64_t> Bits = walkMemory(Layout);
  unsigned Width = Layout.getElementBits(), Bytes = (Width + 7) / 8;
  unsigned Mask = Width < 8 ? (1 << Width) - 1 : 0xff;
  std::vector<uint8_t> RowMajor(Bits.size() * Bytes);
  for (uint8_t &Byte : RowMajor)
    Byte = Random() & Mask;
  std::vector<uint8_t> Tiled(Layout.getSizeInBytes(), 0xa5);
  Layout.tile(RowMajor, Tiled);

  Numbers Index(Layout.getRank(), 0);
  for (auto [Element, Bit] : enumerate(Bits)) {
    TiledLayout::Position At = Layout.locate(Index);
    ASSERT_EQ((At.Row * 128 + At.Lane) * 32 + At.Subword * Width, Bit);
    for (unsigned I = 0; I != Bytes; ++I)
      ASSERT_EQ(Tiled[Bit / 8 + I] >> Bit % 8 & Mask,
                RowMajor[Element * Bytes + I]);
    for (int Dim = Index.size() - 1;
         Dim >= 0 && ++Index[Dim] == Layout.getShape()[Dim]; --Dim)
      Index[Dim] = 0;
  }
  std::vector<uint8_t> Back(RowMajor.size());
  Layout.untile(Tiled, Back);
  EXPECT_EQ(Back, RowMajor);
}

TEST(TiledLayoutTest, AgreesWithAWalkThroughMemory) {
  std::mt19937 Random(1);
  for (unsigned Bits : {4, 8, 16, 32})
    for (TilingRules Rules : {Usual, TwoRowGranule, Tall})
      for (auto *Make : {TiledLayout::forArgument, TiledLayout::forScratch})
        for (int Draw = 0; Draw != 6; ++Draw)
          checkAgainstWalk(Make(drawShape(Random), Bits, Rules), Random);
}
