//===- CopyPlanTest.cpp - Tests of copy plans -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/CopyPlan.h"
#include "gtest/gtest.h"
#include <random>
#include <vector>

using namespace llvm;
using namespace tile;
using Numbers = SmallVector<int64_t>;
using Offsets = CopyPlan::Offsets;

static CopyPlan plan(Numbers Shape, Numbers Source, Numbers Target) {
  return cantFail(CopyPlan::get(Shape, Source, Target));
}

static bool isRefused(Numbers Shape, Numbers Source, Numbers Target,
                      StringRef Cause) {
  return StringRef(toString(CopyPlan::get(Shape, Source, Target).takeError()))
      .contains(Cause);
}

TEST(CopyPlanTest, Rows) {
  CopyPlan Plan = plan({3, 4}, {8, 1}, {4, 1});
  EXPECT_EQ(Plan.getNumRuns(), 3);
  EXPECT_EQ(Plan.getRunLength(), 4);
  EXPECT_EQ(cantFail(Plan.getRunOffsets(2)), (Offsets{16, 8}));
  EXPECT_TRUE(errorToBool(Plan.getRunOffsets(3).takeError()));
  EXPECT_TRUE(errorToBool(Plan.getRunOffsets(-1).takeError()));
}

TEST(CopyPlanTest, MergesAcrossUnitDimensions) {
  CopyPlan Plan = plan({3, 1, 4}, {4, -77, 1}, {4, INT64_MAX, 1});
  EXPECT_EQ(Plan.getNumRuns(), 1);
  EXPECT_EQ(Plan.getRunLength(), 12);
  EXPECT_EQ(plan({2, 3, 4}, {24, 8, 1}, {12, 4, 1}).getLevels().size(), 1u);
}

TEST(CopyPlanTest, RankZeroIsOneRunOfOne) {
  CopyPlan Plan = plan({}, {}, {});
  EXPECT_EQ(Plan.getNumRuns(), 1);
  EXPECT_EQ(Plan.getRunLength(), 1);
  EXPECT_EQ(cantFail(Plan.getRunOffsets(0)), Offsets());
}

TEST(CopyPlanTest, BillionRuns) {
  CopyPlan Plan =
      plan({1000, 1'000'000, 2}, {4'000'000, 3, 1}, {2'000'000, 2, 1});
  EXPECT_EQ(Plan.getNumRuns(), 1'000'000'000);
  EXPECT_EQ(cantFail(Plan.getRunOffsets(999'999'999)),
            (Offsets{3'998'999'997, 1'999'999'998}));
  EXPECT_EQ(Plan.getNumRequests(0), 1'000'000'000);
  EXPECT_EQ(Plan.getNumRequests(1), 1000);
  EXPECT_EQ(Plan.getNumRequests(3), 1);
}

TEST(CopyPlanTest, Refusals) {
  EXPECT_TRUE(isRefused({2, 2}, {1}, {2, 1}, "rank"));
  EXPECT_TRUE(isRefused({2}, {1}, {2, 1}, "rank"));
  EXPECT_TRUE(isRefused({0}, {1}, {1}, "below 1"));
  EXPECT_TRUE(isRefused({2}, {1}, {-1}, "negative"));
  EXPECT_TRUE(isRefused({INT64_MAX, 2}, {0, 0}, {0, 0}, "overflow"));
  // Here every run starts in range, and only the last element is beyond it.
  EXPECT_TRUE(isRefused({2, 3}, {INT64_MAX - 1, 1}, {3, 1}, "overflow"));
  EXPECT_EQ(plan({2, 2}, {INT64_MAX - 1, 1}, {2, 1}).getNumRuns(), 2);
}

TEST(CopyPlanTest, RunsVisitTheElementsInOrder) {
  std::mt19937 Random(2);
  for (int Draw = 0; Draw != 2000; ++Draw) {
    int Rank = Random() % 5;
    Numbers Shape(Rank), Source(Rank), Target(Rank);
    for (int64_t &Size : Shape)
      Size = 1 + Random() % 5;
    for (Numbers *Strides : {&Source, &Target})
      for (int64_t Dim = Rank - 1, Dense = 1; Dim >= 0; --Dim) {
        (*Strides)[Dim] = Random() % 4 ? Dense : Random() % 40;
        Dense = (*Strides)[Dim] * Shape[Dim];
      }

    std::vector<Offsets> Expected(1);
    for (int Dim = 0; Dim != Rank; ++Dim)
      for (Offsets Outer : std::exchange(Expected, {}))
        for (int64_t I = 0; I != Shape[Dim]; ++I)
          Expected.push_back(
              {Outer.Source + I * Source[Dim], Outer.Target + I * Target[Dim]});

    CopyPlan Plan = plan(Shape, Source, Target);
    std::vector<Offsets> Actual;
    for (int64_t Run = 0; Run != Plan.getNumRuns(); ++Run) {
      Offsets Start = cantFail(Plan.getRunOffsets(Run));
      for (int64_t I = 0; I != Plan.getRunLength(); ++I)
        Actual.push_back({Start.Source + I, Start.Target + I});
    }
    ASSERT_EQ(Actual, Expected) << "draw " << Draw;
  }
}
