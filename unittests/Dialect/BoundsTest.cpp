//===- BoundsTest.cpp - Tests of types with bounds ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/StableHLO/Bounds.h"
#include "mlir/AsmParser/AsmParser.h"
#include "tile/Dialect/StableHLO/Dialect.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace tile::stablehlo;

namespace {

/// One more than any limit in getAllExtents().
constexpr int64_t Beyond = 5;

Extents getAllExtents() {
  Extents All = {Extent::unbounded()};
  for (int64_t Size = 0; Size < Beyond; ++Size)
    All.append({Size, Extent::bounded(Size)});
  return All;
}

bool admits(Extent E, int64_t Size) {
  return E.isStatic() ? Size == E.getLimit()
                      : !E.hasLimit() || Size <= E.getLimit();
}

TEST(Extent, MostSpecificAdmitsWhatBothDo) {
  for (Extent A : getAllExtents())
    for (Extent B : getAllExtents())
      for (int64_t Size = 0; Size <= Beyond; ++Size) {
        std::optional<Extent> Both = getMostSpecific(A, B);
        EXPECT_EQ(Both && admits(*Both, Size),
                  admits(A, Size) && admits(B, Size));
      }
}

TEST(Extent, LeastSpecificIsTheTightestCover) {
  auto Covers = [](Extent Outer, Extent Inner) {
    return llvm::all_of(llvm::seq(Beyond + 1), [&](int64_t Size) {
      return admits(Outer, Size) || !admits(Inner, Size);
    });
  };
  for (Extent A : getAllExtents())
    for (Extent B : getAllExtents())
      for (Extent Other : getAllExtents())
        EXPECT_EQ(Covers(Other, getLeastSpecific(A, B)),
                  Covers(Other, A) && Covers(Other, B));
}

TEST(Extent, AddsSizesAndBounds) {
  EXPECT_EQ(add(3, 4), Extent(7));
  EXPECT_EQ(add(Extent::bounded(64), 5), Extent::bounded(69));
  EXPECT_EQ(add(Extent::bounded(2), Extent::bounded(3)), Extent::bounded(5));
  EXPECT_EQ(add(5, Extent::unbounded()), Extent::unbounded());
  EXPECT_EQ(add(INT64_MAX, Extent::bounded(1)), std::nullopt);
}

class BoundedType : public testing::Test {
protected:
  Type parse(StringRef Text) {
    Context.loadDialect<StableHLODialect>();
    return parseType(Text, &Context);
  }

  MLIRContext Context{MLIRContext::Threading::DISABLED};
  Type Four = parse("tensor<4xf32>"), Nine = parse("tensor<9xf32>");
  Type UpTo4 = parse("tensor<?xf32, #stablehlo.bounds<4>>");
  Type UpTo9 = parse("tensor<?xf32, #stablehlo.bounds<9>>");
  Type Any = parse("tensor<?xf32>");

  Type tuple(ArrayRef<Type> Members) {
    return TupleType::get(&Context, Members);
  }
};

TEST_F(BoundedType, BoundsBelongToDynamicDimensions) {
  auto IsValid = [&](StringRef Text) {
    return hasValidBounds(cast<RankedTensorType>(parse(Text)));
  };
  EXPECT_TRUE(IsValid("tensor<?x2x?xi8, #stablehlo.bounds<4, ?, ?>>"));
  EXPECT_FALSE(IsValid("tensor<?x2xi8, #stablehlo.bounds<4, 2>>"));
  EXPECT_FALSE(IsValid("tensor<?x2xi8, #stablehlo.bounds<4>>"));
  EXPECT_FALSE(IsValid("tensor<?xi8, #stablehlo.bounds<-1>>"));
}

TEST_F(BoundedType, ExtentsRebuildTheType) {
  Type F32 = Float32Type::get(&Context);
  for (Type Each : {Four, UpTo4, Any})
    EXPECT_EQ(getTensorType(getExtents(Each), F32), Each);
}

TEST_F(BoundedType, Compatibility) {
  EXPECT_TRUE(areCompatible(Four, UpTo4));
  EXPECT_TRUE(areCompatible(UpTo4, UpTo9));
  EXPECT_TRUE(areCompatible(Nine, Any));
  EXPECT_FALSE(areCompatible(Nine, UpTo4));
  EXPECT_FALSE(areCompatible(Four, Nine));
  EXPECT_FALSE(areCompatible(Four, parse("tensor<4xi32>")));
  EXPECT_FALSE(areCompatible(Any, parse("tensor<4x1xf32>")));
}

TEST_F(BoundedType, MostSpecificOfSeveral) {
  EXPECT_EQ(getMostSpecificType({Any, UpTo9, UpTo4}), UpTo4);
  EXPECT_EQ(getMostSpecificType({UpTo9, Four, Any}), Four);
  // Each of these is compatible with the first, but not with the other.
  EXPECT_FALSE(getMostSpecificType({Any, Nine, UpTo4}));
  EXPECT_FALSE(getMostSpecificType({}));
}

TEST_F(BoundedType, LeastSpecificOfSeveral) {
  EXPECT_EQ(getLeastSpecificType({Four, Four}), Four);
  EXPECT_EQ(getLeastSpecificType({Four, UpTo4, Nine}), UpTo9);
  EXPECT_EQ(getLeastSpecificType({Four, Any, UpTo9}), Any);
  EXPECT_FALSE(getLeastSpecificType({Four, parse("tensor<f32>")}));
}

TEST_F(BoundedType, TuplesCombineByMember) {
  EXPECT_EQ(getMostSpecificType(
                {tuple({Any, tuple({Four})}), tuple({Nine, tuple({UpTo9})})}),
            tuple({Nine, tuple({Four})}));
  EXPECT_FALSE(areCompatible(tuple({Four, tuple({Four})}),
                             tuple({tuple({Four}), Four})));
  EXPECT_FALSE(areCompatible(tuple({Four}), Four));
}

TEST_F(BoundedType, TuplesFlattenDepthFirstAndRebuild) {
  Type Nested = tuple({Four, tuple({tuple({}), Nine, tuple({Any})}), UpTo4});
  EXPECT_EQ(flattenTuples(Nested), (SmallVector<Type>{Four, Nine, Any, UpTo4}));
  EXPECT_EQ(rebuildTuple(Nested, {Any, Any, UpTo9, Nine}),
            tuple({Any, tuple({tuple({}), Any, tuple({UpTo9})}), Nine}));
}

} // namespace
