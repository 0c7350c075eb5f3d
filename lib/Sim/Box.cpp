//===- Box.cpp - Some elements of a tiled array ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Box.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

ArrayRef<BitRuns::Run> BitRuns::getRuns(int64_t Row) const {
  auto First = partition_point(Runs, [=](Run R) { return R.Row < Row; });
  return ArrayRef(Runs).drop_front(First - Runs.begin()).take_while([=](Run R) {
    return R.Row == Row;
  });
}

RowMask BitRuns::getMask(int64_t Row) const {
  RowMask Mask = {};
  for (Run R : getRuns(Row))
    for (unsigned Lane = R.FirstLane; Lane != R.EndLane; ++Lane)
      Mask[Lane] |= R.Bits;
  return Mask;
}

bool BitRuns::overlaps(const BitRuns &Other) const {
  return any_of(Runs, [&](Run A) {
    return any_of(Other.getRuns(A.Row), [&](Run B) {
      return (A.Bits & B.Bits) != 0 && A.FirstLane < B.EndLane &&
             B.FirstLane < A.EndLane;
    });
  });
}

Box Box::clip() const {
  Box Whole = *this;
  fill(Whole.Begins, 0);
  Whole.Ends.assign(Layout.getShape());
  return intersect(Whole);
}

Box Box::intersect(const Box &Other) const {
  Box Part = *this;
  for (size_t Dim : seq(Begins.size())) {
    Part.Begins[Dim] = std::max(Begins[Dim], Other.Begins[Dim]);
    Part.Ends[Dim] = std::min(Ends[Dim], Other.Ends[Dim]);
  }
  return Part;
}

bool Box::empty() const {
  return !std::ranges::equal(Begins, Ends, std::less<>());
}

bool Box::overlaps(const Box &Other) const {
  if (Space != Other.Space || Address != Other.Address ||
      Row + Layout.getSizeInRows() <= Other.Row ||
      Other.Row + Other.Layout.getSizeInRows() <= Row)
    return false;
  if (Row == Other.Row && Layout == Other.Layout)
    return !intersect(Other).empty();
  return getFootprint().overlaps(Other.getFootprint());
}

BitRuns Box::getFootprint() const {
  BitRuns Result;
  if (empty())
    return Result;
  constexpr int64_t Lanes = NumLanes;
  int64_t Packing = Layout.getPacking(), TileRows = Layout.getTileRows();
  SmallVector<int64_t> Strides = Layout.getTileStrides();
  auto AddRun = [&](SmallVector<int64_t, 4> At, int64_t Count) {
    int64_t Lane = mod(At.back(), Lanes);
    int64_t Line = At.back() = divideFloorSigned(At.back(), Lanes);
    int64_t Tile = 0;
    if (At.size() >= 2) {
      Line = mod(At.end()[-2], TileRows);
      At.end()[-2] = divideFloorSigned(At.end()[-2], TileRows);
      for (auto [Index, Stride] : zip(At, Strides))
        Tile += Index * Stride;
    }
    unsigned Bits = Layout.getElementBits();
    Result.Runs.push_back(
        {Row + Tile * Layout.getTileSublanes() +
             divideFloorSigned(Line, Packing),
         uint8_t(Lane), uint8_t(Lane + Count),
         maskTrailingOnes<uint32_t>(Bits) << mod(Line, Packing) * Bits});
  };
  for (SmallVector<int64_t, 4> At = Begins; At[0] < Ends[0];) {
    int64_t Count =
        std::min(Lanes - mod(At.back(), Lanes), Ends.back() - At.back());
    AddRun(At, Count);
    At.back() += Count;
    for (size_t Dim = At.size() - 1; Dim != 0 && At[Dim] == Ends[Dim]; --Dim) {
      At[Dim] = Begins[Dim];
      ++At[Dim - 1];
    }
  }
  sort(Result.Runs, [](auto A, auto B) { return A.Row < B.Row; });
  return Result;
}
