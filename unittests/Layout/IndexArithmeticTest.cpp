//===- IndexArithmeticTest.cpp - Tests of symbolic indices ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/IndexArithmetic.h"
#include "mlir/IR/MLIRContext.h"
#include "tile/Layout/IndexTable.h"
#include "llvm/Support/MathExtras.h"
#include "gtest/gtest.h"
#include <random>

using namespace mlir;
using namespace tile;
using Numbers = SmallVector<int64_t>;

static int64_t evaluate(AffineExpr Expr, const Numbers &Symbols) {
  if (auto Constant = dyn_cast<AffineConstantExpr>(Expr))
    return Constant.getValue();
  if (auto Symbol = dyn_cast<AffineSymbolExpr>(Expr))
    return Symbols[Symbol.getPosition()];
  int64_t Left = evaluate(cast<AffineBinaryOpExpr>(Expr).getLHS(), Symbols);
  int64_t Right = evaluate(cast<AffineBinaryOpExpr>(Expr).getRHS(), Symbols);
  switch (Expr.getKind()) {
  case AffineExprKind::Add:
    return Left + Right;
  case AffineExprKind::Mul:
    return Left * Right;
  case AffineExprKind::Mod:
    return llvm::mod(Left, Right);
  case AffineExprKind::CeilDiv:
    return llvm::divideCeilSigned(Left, Right);
  default:
    return llvm::divideFloorSigned(Left, Right);
  }
}

namespace {
struct IndexArithmeticTest : testing::Test {
  AffineExpr draw(ArrayRef<AffineExpr> Symbols, int Depth) {
    static constexpr int64_t Factors[] = {2, 3, 4, 6, 8, 12, 16, 128};
    if (Depth == 0)
      return Symbols[Random() % Symbols.size()];
    AffineExpr Inner = draw(Symbols, Depth - 1);
    int64_t Factor = Factors[Random() % std::size(Factors)];
    AffineExpr Other = draw(Symbols, Random() % Depth);
    AffineExpr Choices[] = {Inner + Other,          Inner - Other,
                            Inner * Factor + Other, Inner + (Factor - 7),
                            Inner.floorDiv(Factor), Inner.ceilDiv(Factor),
                            Inner % Factor};
    return Choices[Random() % std::size(Choices)];
  }

  MLIRContext Context{MLIRContext::Threading::DISABLED};
  IndexSimplifier Simplifier{&Context};
  std::mt19937 Random{3};
};
} // namespace

TEST_F(IndexArithmeticTest, SmallTermsLeaveADivision) {
  AffineExpr A = Simplifier.addSymbol({});
  AffineExpr Lane = Simplifier.addSymbol({0, 127});
  EXPECT_EQ(Simplifier.simplify((A * 4 + 3) % 16), A % 4 * 4 + 3);
  EXPECT_EQ(Simplifier.simplify((A * 4 + 3).floorDiv(16)), A.floorDiv(4));
  EXPECT_EQ(Simplifier.simplify((A * 128 + Lane).floorDiv(128)), A);
  EXPECT_EQ(Simplifier.simplify((A * 256 + Lane) % 128), Lane);
}

TEST_F(IndexArithmeticTest, ProvesAlignment) {
  AffineExpr Start = Simplifier.addSymbol({0, 1000, 24});
  EXPECT_EQ(Simplifier.simplify((Start + 16) % 8), 0);
  EXPECT_TRUE(Simplifier.getFacts(Start * 2 + 16).isMultipleOf(16));
  EXPECT_FALSE(Simplifier.getFacts(Start + 16).isMultipleOf(16));
}

TEST_F(IndexArithmeticTest, DelinearisingUndoesLinearising) {
  Numbers Shape = {3, 20, 7};
  SmallVector<AffineExpr> Indices;
  for (int64_t Size : Shape)
    Indices.push_back(Simplifier.addSymbol({0, Size - 1}));
  AffineExpr Position = linearizeIndex(&Context, Indices, Shape);
  EXPECT_EQ(evaluate(Position, {2, 5, 6}), 321);
  for (auto [Back, Index] :
       llvm::zip(delinearizeIndex(Position, Shape), Indices))
    EXPECT_EQ(Simplifier.simplify(Back), Index);
}

TEST_F(IndexArithmeticTest, AccessEndsAfterItsLastElement) {
  IndexAccess Access = {Simplifier.addSymbol({}), Simplifier.addSymbol({}), 3};
  EXPECT_EQ(evaluate(Access.getEnd(), {10, 4}), 20);
}

TEST_F(IndexArithmeticTest, SplitsOuterDimensionsFirst) {
  EvenSplit Split = llvm::cantFail(splitEvenly({6, 10}, 15));
  EXPECT_EQ(Split.Counts, Numbers({3, 5}));
  EXPECT_EQ(Split.Chunk, Numbers({2, 2}));
  EXPECT_EQ(llvm::cantFail(splitEvenly({8, 8}, 4)).Counts, Numbers({4, 1}));
  EXPECT_EQ(llvm::toString(splitEvenly({128, 256}, 12).takeError()),
            "cannot divide the shape 128x256 evenly into 12 chunks");
  EXPECT_TRUE(llvm::errorToBool(splitEvenly({4}, 0).takeError()));
}

TEST_F(IndexArithmeticTest, SimplifyingKeepsValuesAndFacts) {
  IndexFacts Known[] = {
      {0, 3, 1}, {0, 127, 1}, {-40, 40, 1}, {-64, 512, 8}, {6, 600, 6}};
  SmallVector<AffineExpr> Symbols;
  for (IndexFacts Facts : Known)
    Symbols.push_back(Simplifier.addSymbol(Facts));
  for (int Draw = 0; Draw != 5000; ++Draw) {
    AffineExpr Expr = draw(Symbols, 1 + Draw % 5);
    AffineExpr Simple = Simplifier.simplify(Expr);
    IndexFacts Facts = Simplifier.getFacts(Simple);
    for (int Point = 0; Point != 20; ++Point) {
      Numbers Values;
      for (auto [Min, Max, Step] : Known)
        Values.push_back(Min + Random() % ((Max - Min) / Step + 1) * Step);
      int64_t Value = evaluate(Expr, Values);
      ASSERT_EQ(evaluate(Simple, Values), Value) << "draw " << Draw;
      ASSERT_TRUE(Facts.Min <= Value && Value <= Facts.Max) << "draw " << Draw;
      ASSERT_EQ(Facts.Multiple ? Value % Facts.Multiple : Value, 0);
    }
  }
}
