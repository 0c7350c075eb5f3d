//===- ShufflePlanTest.cpp - Plans against their index maps ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/ShufflePlan.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"
#include <random>

using namespace tile::shuffle;

namespace {

using Words = std::vector<int>;

/// The word that a step puts at a position, when each source word holds its own
/// index. What the step leaves open comes out as DontCare.
int evaluate(const Step &S, int At, const std::vector<Words> &Earlier,
             const RegisterShape &Shape) {
  bool Lanes = S.Along == Axis::Lane;
  int Extent = Lanes ? Shape.Lanes : Shape.Sublanes;
  int Stride = Lanes ? 1 : Shape.Lanes;
  int Here = At / Stride % Extent;
  auto From = [&](int There) {
    return Earlier[S.First][At + (There - Here) * Stride];
  };
  if (!S.Table.empty() && S.Table[At] == DontCare)
    return DontCare;
  switch (S.Operation) {
  case Step::Source:
    return S.Amount * Shape.Sublanes * Shape.Lanes + At;
  case Step::Rotate:
    return From((Here - S.Amount + Extent) % Extent);
  case Step::Broadcast:
    return From(S.Amount);
  case Step::Gather:
    return From(S.Table[At]);
  case Step::Select:
    return Earlier[S.Table[At] ? S.First : S.Second][At];
  }
  return DontCare;
}

void expectRight(const Words &Indices, const RegisterShape &Shape) {
  std::vector<Words> Values;
  for (const Step &S : plan(Indices, Shape).Steps) {
    Words Value;
    for (int At = 0, End = Indices.size(); At < End; ++At)
      Value.push_back(evaluate(S, At, Values, Shape));
    Values.push_back(Value);
  }
  for (auto [At, Index] : llvm::enumerate(Indices))
    if (Index != DontCare)
      ASSERT_EQ(Values.back()[At], Index) << "at word " << At;
}

Words tabulate(llvm::function_ref<int(int)> Index) {
  Words Indices;
  for (int At = 0; At < 1024; ++At)
    Indices.push_back(Index(At));
  return Indices;
}

RegisterShape withCosts(AxisCosts Sublane, AxisCosts Lane) {
  return {.SublaneCosts = Sublane, .LaneCosts = Lane};
}

TEST(ShufflePlan, EveryMapOfAToyRegister) {
  for (AxisCosts Costs : {AxisCosts{1, 9, 9}, {9, 1, 9}, {9, 9, 1}}) {
    RegisterShape Shape{2, 2, Costs, Costs};
    // Each of four words is one of two sources' words, or does not matter.
    for (int Code = 0; Code < 9 * 9 * 9 * 9; ++Code)
      expectRight(
          {Code % 9 - 1, Code / 9 % 9 - 1, Code / 81 % 9 - 1, Code / 729 - 1},
          Shape);
  }
}

TEST(ShufflePlan, RandomMapsAndCosts) {
  std::mt19937 Random(1);
  auto Below = [&](unsigned Bound) -> unsigned { return Random() % Bound; };
  for (int Trial = 0; Trial < 40; ++Trial) {
    unsigned Range = 1 + Below(4096), Holes = Below(10);
    Words Indices = tabulate([&](int) -> int {
      return Below(10) < Holes ? DontCare : Below(Range);
    });
    SCOPED_TRACE(Trial);
    expectRight(Indices, withCosts({1, 1 + Below(20), 1 + Below(20)},
                                   {4, 4, 1 + Below(400)}));
  }
}

TEST(ShufflePlan, SimpleMapsTakeOneStep) {
  RegisterShape Shape = withCosts({1, 2, 3}, {10, 20, 30});
  auto Cost = [&](llvm::function_ref<int(int)> Index) {
    expectRight(tabulate(Index), Shape);
    return plan(tabulate(Index), Shape).Cost;
  };
  EXPECT_EQ(Cost([](int) { return DontCare; }), 0u);
  EXPECT_EQ(Cost([](int I) { return I + 2048; }), 0u);
  EXPECT_EQ(Cost([](int I) { return (I + 384) % 1024; }), 1u);
  EXPECT_EQ(Cost([](int I) { return 256 + I % 128; }), 2u);
  EXPECT_EQ(Cost([](int I) { return I ^ 896; }), 3u);
  EXPECT_EQ(Cost([](int I) { return I / 128 * 128 + (I + 5) % 128; }), 10u);
  EXPECT_EQ(Cost([](int I) { return I / 128 * 128 + 7; }), 20u);
  EXPECT_EQ(Cost([](int I) { return I ^ 127; }), 30u);
}

TEST(ShufflePlan, SlidingWindowCrossesLanesOnce) {
  RegisterShape Shape = withCosts({1, 9, 9}, {100, 100, 100});
  Words Indices = tabulate([](int I) { return I + 77; });
  expectRight(Indices, Shape);
  EXPECT_LT(plan(Indices, Shape).Cost, 200u);
}

} // namespace
