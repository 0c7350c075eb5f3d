//===- Window.cpp - The part of an array in a register --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/Window.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <tuple>

using namespace llvm;
using namespace tile::nest;

Shape tile::nest::dropUnitDims(ArrayRef<int64_t> Sizes) {
  return filter_to_vector<4>(Sizes, [](int64_t Size) { return Size != 1; });
}

Window Window::takeRows(int64_t First, int64_t Count, int64_t Step) const {
  Window Part{{}, LaneDim, Width};
  for (int64_t Row = First; Row < getHeight() && Count-- > 0; Row += Step)
    Part.Rows.push_back(Rows[Row]);
  return Part;
}

bool Window::operator<(const Window &Other) const {
  return std::tie(LaneDim, Width, Rows) <
         std::tie(Other.LaneDim, Other.Width, Other.Rows);
}

RegisterLayout::RegisterLayout(ArrayRef<int64_t> Sizes, OptionalDim Lanes,
                               bool Replicate)
    : Sizes(Sizes), LaneDim(Lanes && Sizes[*Lanes] > 1 ? Lanes : std::nullopt),
      SublaneDim(LaneDim), IsReplicated(Replicate && !LaneDim) {
  for (unsigned Dim : seq<unsigned>(Sizes.size()))
    if (Dim != LaneDim && Sizes[Dim] > 1)
      SublaneDim = Dim;
}

RegisterLayout RegisterLayout::dropUnitDims() const {
  OptionalDim Lanes;
  if (LaneDim)
    Lanes = tile::nest::dropUnitDims(getShape().take_front(*LaneDim)).size();
  return {tile::nest::dropUnitDims(Sizes), Lanes, IsReplicated};
}

RegisterLayout RegisterLayout::withSublaneDim(OptionalDim Dim) const {
  RegisterLayout Other = *this;
  Other.SublaneDim = Dim;
  return Other;
}

Shape RegisterLayout::getRegisterShape(int64_t Height) const {
  Shape Extents(Sizes.size(), 1);
  if (LaneDim)
    Extents[*LaneDim] *= RegisterWidth;
  if (SublaneDim)
    Extents[*SublaneDim] *= Height;
  return Extents;
}

int64_t RegisterLayout::getNumRegisters() const {
  int64_t Count = 1;
  for (auto [Size, Extent] : zip_equal(Sizes, getRegisterShape()))
    Count *= divideCeilSigned(Size, Extent);
  return Count;
}

SmallVector<Window, 0> RegisterLayout::cover(const Position &Origin,
                                             ArrayRef<int64_t> Extents,
                                             int64_t Height) const {
  SmallVector<Window, 0> Windows;
  Windows.push_back({{Origin}, LaneDim, IsReplicated ? RegisterWidth : 1});

  // Copies the list, with its origin moved along Dim in steps.
  auto Repeat = [&](unsigned Dim, int64_t Step) {
    SmallVector<Window, 0> Repeated;
    for (int64_t Offset = 0; Offset < Extents[Dim]; Offset += Step)
      for (Window Moved : Windows) {
        for (Position &Row : Moved.Rows)
          Row[Dim] = Row[Dim] + Offset;
        if (Dim == LaneDim)
          Moved.Width = std::min(RegisterWidth, Extents[Dim] - Offset);
        Repeated.push_back(std::move(Moved));
      }
    Windows = std::move(Repeated);
  };

  if (SublaneDim) {
    Repeat(*SublaneDim, SublaneDim == LaneDim ? RegisterWidth : 1);
    SmallVector<Window, 0> Stacks;
    for (Window &Row : Windows)
      if (Stacks.empty() || Stacks.back().getHeight() == Height ||
          Stacks.back().Width != Row.Width)
        Stacks.push_back(std::move(Row));
      else
        Stacks.back().Rows.push_back(std::move(Row.Rows.front()));
    Windows = std::move(Stacks);
  }
  for (unsigned Dim : reverse(seq<unsigned>(Sizes.size())))
    if (Dim != SublaneDim && Dim != LaneDim)
      Repeat(Dim, 1);
  if (LaneDim != SublaneDim && LaneDim)
    Repeat(*LaneDim, RegisterWidth);
  return Windows;
}
