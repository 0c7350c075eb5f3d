//===- IndexMap.cpp - Where each element comes from -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/IndexMap.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;
using namespace tile;
using namespace tile::nest;

IndexMap::IndexMap(ArrayRef<int64_t> Result, unsigned SourceRank)
    : Sizes(Result), Coordinates(SourceRank, {Shape(Result.size(), 0)}) {}

IndexMap IndexMap::select(ArrayRef<int64_t> Result,
                          ArrayRef<OptionalDim> Dims) {
  IndexMap Map(Result, Dims.size());
  for (auto [Source, Dim] : zip_equal(Map.Coordinates, Dims))
    if (Dim)
      Source.Steps[*Dim] = 1;
  return Map;
}

IndexMap IndexMap::identity(ArrayRef<int64_t> Sizes) {
  return slice(Sizes, Position(Sizes.size()));
}

IndexMap IndexMap::slice(ArrayRef<int64_t> Result, const Position &Offsets,
                         ArrayRef<int64_t> Steps) {
  IndexMap Map(Result, Result.size());
  for (auto [Dim, Source] : enumerate(Map.Coordinates)) {
    Source.Steps[Dim] = Dim < Steps.size() ? Steps[Dim] : 1;
    Source.Offset = Offsets[Dim];
  }
  return Map;
}

IndexMap IndexMap::reshape(ArrayRef<int64_t> Result, ArrayRef<int64_t> Source) {
  IndexMap Map(Result, Source.size());
  // From the last dimensions backwards, find the smallest groups that hold the
  // same number of elements on both sides.
  size_t ResultDim = Result.size(), SourceDim = Source.size();
  while (SourceDim > 0) {
    Shape Steps(Result.size(), 0);
    size_t GroupEnd = SourceDim;
    int64_t ResultCount = 1, SourceCount = 1;
    do {
      if (SourceCount <= ResultCount) {
        Map[--SourceDim].Divisor = SourceCount;
        SourceCount *= Source[SourceDim];
      } else {
        Steps[--ResultDim] = ResultCount;
        ResultCount *= Result[ResultDim];
      }
    } while (SourceCount != ResultCount);

    for (size_t Dim = SourceDim; Dim < GroupEnd; ++Dim) {
      if (Source[Dim] == 1)
        continue;
      Map[Dim].Steps = Steps;
      if (Dim != SourceDim)
        Map[Dim].Modulus = Source[Dim];
    }
  }
  return Map;
}

IndexMap IndexMap::afterSelection(const IndexMap &First) const {
  IndexMap Map(First.Sizes, getSourceRank());
  for (auto [New, Old] : zip_equal(Map.Coordinates, Coordinates))
    if (const int64_t *Step = find(Old.Steps, 1); Step != Old.Steps.end())
      New = First[Step - Old.Steps.begin()];
  return Map;
}

std::optional<IndexMap> IndexMap::after(const IndexMap &First) const {
  IndexMap Map(First.Sizes, getSourceRank());
  for (auto [Dim, New, Old] : enumerate(Map.Coordinates, Coordinates)) {
    if (OptionalDim Copied = getShiftedDim(Dim); Copied && Old.Offset == 0) {
      New = First[*Copied];
      continue;
    }
    New = {New.Steps, Old.Offset, Old.Divisor, Old.Modulus};
    for (auto [Step, Size, Term] :
         zip_equal(Old.Steps, Sizes, First.Coordinates)) {
      if (Step == 0 || Size == 1)
        continue;
      if (Term.Divisor != 1 || Term.Modulus != 0)
        return std::nullopt;
      New.Offset = New.Offset + Term.Offset * Step;
      for (auto [Sum, Factor] : zip_equal(New.Steps, Term.Steps))
        Sum += Factor * Step;
    }
  }
  return Map;
}

IndexMap IndexMap::dropUnitDims() const {
  IndexMap Map = *this;
  Map.Sizes = tile::nest::dropUnitDims(Sizes);
  for (auto [New, Old] : zip_equal(Map.Coordinates, Coordinates)) {
    New.Steps.clear();
    for (auto [Size, Step] : zip_equal(Sizes, Old.Steps))
      if (Size != 1)
        New.Steps.push_back(Step);
  }
  return Map;
}

LaneImage IndexMap::getLaneImage(unsigned Dim) const {
  LaneImage Image;
  if (Sizes[Dim] == 1)
    return Image;
  for (auto [SourceDim, Source] : enumerate(Coordinates)) {
    if (Source.Steps[Dim] == 0)
      continue;
    if (Source.Steps[Dim] != 1)
      return {LaneImage::Scattered};

    // The run must not cross a point where the quotient steps or the remainder
    // wraps. Such points, and what is added to the run, are multiples of this.
    int64_t Period = Source.Divisor > 1 ? Source.Divisor : Source.Modulus;
    int64_t Multiple = std::gcd(Period, Source.Offset.getKnownMultiple());
    for (auto [Other, Step] : enumerate(Source.Steps))
      if (Other != Dim && Sizes[Other] != 1)
        Multiple = std::gcd(Multiple, Step);
    bool IsAligned = Multiple % RegisterWidth == 0;
    if (Period != 0 && Multiple < Sizes[Dim]) {
      if (!IsAligned)
        return {LaneImage::Scattered};
      Image.NeedsAlignment = true;
    }

    if (Source.Divisor > 1)
      continue;
    if (Image.Kind == LaneImage::Run)
      return {LaneImage::Scattered};
    Image = {LaneImage::Run, unsigned(SourceDim), Image.NeedsAlignment,
             IsAligned};
  }
  return Image;
}

OptionalDim IndexMap::getShiftedDim(unsigned SourceDim) const {
  const Coordinate &Source = Coordinates[SourceDim];
  if (Source.Divisor != 1 || Source.Modulus != 0)
    return std::nullopt;
  OptionalDim Found;
  for (auto [Dim, Step] : enumerate(Source.Steps)) {
    if (Step == 0 || Sizes[Dim] == 1)
      continue;
    if (Step != 1 || Found)
      return std::nullopt;
    Found = Dim;
  }
  return Found;
}

Position IndexMap::apply(const Position &At, IndexTable &Table) const {
  Position Result;
  for (const Coordinate &Source : Coordinates) {
    LinearIndex Index = Source.Offset;
    for (auto [Value, Step] : zip_equal(At, Source.Steps))
      if (Step != 0)
        Index = Index + Value * Step;
    if (Source.Divisor > 1)
      Index = Table.floorDiv(Index, Source.Divisor);
    Result.push_back(Source.Modulus ? Table.mod(Index, Source.Modulus) : Index);
  }
  return Result;
}

Window IndexMap::apply(const Window &Result, IndexTable &Table) const {
  Window Source{{}, std::nullopt, Result.Width};
  for (const Position &Row : Result.Rows)
    Source.Rows.push_back(apply(Row, Table));
  if (!Result.LaneDim)
    return Source;
  LaneImage Image = getLaneImage(*Result.LaneDim);
  TILE_CHECK(Image.Kind != LaneImage::Scattered, "lanes are scattered");
  if (Image.Kind == LaneImage::Run)
    Source.LaneDim = Image.Dim;
  return Source;
}
