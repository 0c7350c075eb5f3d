//===- RegisterLayoutTest.cpp - Windows, index maps and plans -------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/AccessPlan.h"
#include "tile/Layout/IndexMap.h"
#include "tile/Layout/IndexTable.h"

#include "tile/Layout/Window.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include "gtest/gtest.h"
#include <functional>
#include <random>

using namespace llvm;
using namespace tile;
using namespace tile::nest;

namespace {

class RegisterLayoutTest : public testing::Test {
protected:
  int64_t draw(int64_t Low, int64_t High) {
    return Low + Random() % (High - Low + 1);
  }

  /// A line, or a small stack of matrices that is aligned half of the time.
  Shape drawShape() {
    if (draw(0, 5) == 0)
      return {draw(1, 32768)};
    Shape Sizes;
    for (int64_t Leading = draw(0, 2); Leading > 0; --Leading)
      Sizes.push_back(draw(1, 4));
    Sizes.push_back(draw(0, 1) ? draw(1, 64) : 8 * draw(1, 8));
    Sizes.push_back(draw(0, 1) ? draw(1, 512) : 128 * draw(1, 4));
    return Sizes;
  }

  Shape drawFactors(int64_t Count) {
    Shape Sizes;
    for (int64_t Left = draw(0, 3); Left > 0; --Left) {
      int64_t Factor = draw(1, 64);
      while (Count % Factor != 0)
        --Factor;
      Sizes.push_back(Factor);
      Count /= Factor;
    }
    Sizes.push_back(Count);
    return Sizes;
  }

  RegisterLayout drawLayout(ArrayRef<int64_t> Sizes) {
    unsigned Dim = draw(0, Sizes.size());
    return {Sizes, Dim < Sizes.size() ? Dim : OptionalDim()};
  }

  /// Checks that each window that \p Map can move holds the elements that
  /// \p Expected numbers, and returns how many could be moved.
  int checkMap(const IndexMap &Map, ArrayRef<int64_t> Source,
               function_ref<int64_t(const Position &)> Expected);

  std::mt19937 Random{1};
  IndexTable Table;
};

int64_t linearize(const Position &At, ArrayRef<int64_t> Sizes) {
  int64_t Number = 0;
  for (auto [Index, Size] : zip_equal(At, Sizes)) {
    EXPECT_TRUE(Index.isConstant() && Index.getConstant() >= 0 &&
                Index.getConstant() < Size);
    Number = Number * Size + Index.getConstant();
  }
  return Number;
}

Position getElement(const Window &Part, int64_t Row, int64_t Lane) {
  Position At = Part.Rows[Row];
  if (Part.LaneDim)
    At[*Part.LaneDim] = At[*Part.LaneDim] + Lane;
  return At;
}

int RegisterLayoutTest::checkMap(
    const IndexMap &Map, ArrayRef<int64_t> Source,
    function_ref<int64_t(const Position &)> Expected) {
  RegisterLayout Layout = drawLayout(Map.getShape());
  if (OptionalDim Dim = Layout.getLaneDim();
      Dim && Map.getLaneImage(*Dim).Kind == LaneImage::Scattered)
    return 0;
  auto Windows =
      Layout.cover(Position(Map.getShape().size()), Map.getShape(), 8);
  for (int Sample = 0; Sample < 8; ++Sample) {
    const Window &Part = Windows[draw(0, Windows.size() - 1)];
    Window Moved = Map.apply(Part, Table);
    for (int64_t Row : seq(Part.getHeight()))
      for (int64_t Lane : seq(Part.Width))
        EXPECT_EQ(linearize(getElement(Moved, Row, Lane), Source),
                  Expected(getElement(Part, Row, Lane)));
  }
  return 1;
}

TEST_F(RegisterLayoutTest, DivisionCancelsWhatItKnows) {
  LinearIndex A = Table.addVariable();
  EXPECT_EQ(Table.floorDiv(A * 8 + 3, 8), A);
  EXPECT_EQ(Table.mod(A * 8 + 3, 8), 3);
  EXPECT_EQ(Table.mod(A * 4 + 3, 16), Table.mod(A * 4, 16) + 3);
  EXPECT_EQ(Table.floorDiv(A * 5 + Table.mod(A, 5), 5), A);
  EXPECT_NE(Table.floorDiv(A + 1, 2), Table.floorDiv(A, 2));
}

TEST_F(RegisterLayoutTest, IndicesAgreeWithIntegers) {
  std::function<int64_t(const LinearIndex &)> Evaluate;
  int64_t Variables[2];
  Evaluate = [&](const LinearIndex &Index) {
    int64_t Sum = Index.getConstant();
    for (auto [Unknown, Coefficient] : Index.getTerms()) {
      auto Parts = Table.getDivision(Unknown);
      int64_t Term = Parts ? Evaluate(Parts->Dividend) : Variables[Unknown];
      if (Parts)
        Term = Parts->IsRemainder ? mod(Term, Parts->Divisor)
                                  : divideFloorSigned(Term, Parts->Divisor);
      Sum += Coefficient * Term;
    }
    return Sum;
  };
  LinearIndex Symbols[] = {Table.addVariable(), Table.addVariable()};
  for (int Trial = 0; Trial < 2000; ++Trial) {
    Variables[0] = draw(-500, 500);
    Variables[1] = draw(-500, 500);
    LinearIndex Index;
    int64_t Number = 0;
    for (int Step = 0; Step < 4; ++Step) {
      int64_t Which = draw(0, 1), Factor = draw(-4, 4) << draw(0, 4);
      int64_t Offset = draw(-40, 40), Divisor = draw(1, 4) << draw(0, 4);
      Index = Index + Symbols[Which] * Factor + Offset;
      Number += Variables[Which] * Factor + Offset;
      bool Divides = draw(0, 1);
      Index =
          Divides ? Table.floorDiv(Index, Divisor) : Table.mod(Index, Divisor);
      Number =
          Divides ? divideFloorSigned(Number, Divisor) : mod(Number, Divisor);
      ASSERT_EQ(Evaluate(Index), Number);
    }
  }
}

TEST_F(RegisterLayoutTest, WindowsCoverEachElementOnce) {
  for (int Trial = 0; Trial < 60; ++Trial) {
    Shape Sizes = drawShape();
    RegisterLayout Layout = drawLayout(Sizes);
    int64_t Height = RegisterHeight << draw(0, 3);
    std::vector<int> Visits(product_of(Sizes));
    for (const Window &Part :
         Layout.cover(Position(Sizes.size()), Sizes, Height)) {
      ASSERT_LE(Part.getHeight(), Height);
      ASSERT_LE(Part.Width, RegisterWidth);
      for (int64_t Row : seq(Part.getHeight()))
        for (int64_t Lane : seq(Part.Width))
          ++Visits[linearize(getElement(Part, Row, Lane), Sizes)];
    }
    ASSERT_EQ(count(Visits, 1), product_of(Sizes));
  }
}

TEST_F(RegisterLayoutTest, ReshapesKeepRowMajorOrder) {
  int Checked = 0;
  for (int Trial = 0; Trial < 300; ++Trial) {
    Shape Source = drawShape(), Result = drawFactors(product_of(Source));
    if (draw(0, 1))
      std::swap(Source, Result);
    Checked +=
        checkMap(IndexMap::reshape(Result, Source), Source,
                 [&](const Position &At) { return linearize(At, Result); });
  }
  EXPECT_GT(Checked, 100);
}

TEST_F(RegisterLayoutTest, ReshapesThatKeepLanesAreRuns) {
  auto Image = [](ArrayRef<int64_t> Result, ArrayRef<int64_t> Source) {
    return IndexMap::reshape(Result, Source).getLaneImage(Result.size() - 1);
  };
  EXPECT_EQ(Image({91, 100}, {7, 13, 100}).Kind, LaneImage::Run);
  EXPECT_EQ(Image({16, 8, 64}, {16, 512}).Kind, LaneImage::Run);
  EXPECT_FALSE(Image({16, 8, 64}, {16, 512}).KeepsAlignment);
  EXPECT_EQ(Image({16, 512}, {64, 128}).Kind, LaneImage::Run);
  EXPECT_TRUE(Image({16, 512}, {64, 128}).NeedsAlignment);
  EXPECT_EQ(Image({16, 512}, {16, 8, 64}).Kind, LaneImage::Scattered);
}

TEST_F(RegisterLayoutTest, SlicesTakeTheirElements) {
  for (int Trial = 0; Trial < 100; ++Trial) {
    Shape Source = drawShape(), Result, Steps;
    Position Offsets;
    for (int64_t Size : Source) {
      Offsets.push_back(draw(0, Size - 1));
      Steps.push_back(draw(0, 2) ? 1 : draw(2, 3));
      Result.push_back(
          divideCeil(Size - Offsets.back().getConstant(), Steps.back()));
    }
    checkMap(IndexMap::slice(Result, Offsets, Steps), Source, [&](Position At) {
      for (auto [Index, Offset, Step] : zip_equal(At, Offsets, Steps))
        Index = Offset + Index * Step;
      return linearize(At, Source);
    });
  }
}

TEST_F(RegisterLayoutTest, AccessesReachEachRowOnce) {
  LinearIndex Bases[] = {0, Table.addVariable()};
  for (int Trial = 0; Trial < 2000; ++Trial) {
    SmallVector<std::optional<LinearIndex>> Rows, Reached(RegisterHeight);
    int64_t Stride = draw(-3, 9);
    for (int64_t Sublane : seq(RegisterHeight))
      if (int64_t Kind = draw(0, 7); Kind == 0)
        Rows.emplace_back();
      else
        Rows.push_back(Bases[Kind == 1] +
                       (Kind == 2 ? draw(0, 30) : Sublane * Stride));

    for (const RowAccess &Access :
         planAccesses(Rows, /*CanShuffle=*/draw(0, 1)))
      for (int64_t Sublane : seq(RegisterHeight))
        if (Access.SublaneMask >> Sublane & 1) {
          ASSERT_FALSE(Reached[Sublane]);
          Reached[Sublane] =
              Access.Base + (Access.Pattern
                                 ? *Access.Pattern >> 4 * Sublane & 15
                                 : Sublane * Access.Stride);
        }
    ASSERT_EQ(Reached, Rows);
  }
}

TEST_F(RegisterLayoutTest, AccessesAreFew) {
  using Rows = SmallVector<std::optional<LinearIndex>>;
  EXPECT_EQ(planAccesses(Rows{5, 8, 11, 14, 17, 20, 23, 26}, false).size(), 1u);
  EXPECT_EQ(planAccesses(Rows{5, 6, 7, 16, 17, 18, 19, 20}, false).size(), 2u);
  EXPECT_EQ(planAccesses(Rows{0, 0, 1, 1, 2, 2, 3, 3}, true).size(), 1u);
}

} // namespace
