//===- Ring.cpp - An order in which to pass data on -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ring.h"
#include <set>

using namespace mlir;

/// The ring runs to and fro along lines that wind through all axes but one, and
/// keeps the first place of each line for its way back.
SmallVector<int32_t> tile::stablehlo::orderAsRing(ArrayRef<int32_t> Members,
                                                  DenseIntElementsAttr Places) {
  auto Ranks = llvm::to_vector(llvm::seq<int32_t>(Members.size()));
  if (!Places || Places.getType().getRank() != 2 ||
      Places.getType().getDimSize(0) <= *llvm::max_element(Members))
    return Ranks;
  size_t NumAxes = Places.getType().getDimSize(1);
  auto Get = [&](int32_t Member, size_t Axis) {
    return Places.getValues<APInt>()[Member * NumAxes + Axis].getLimitedValue();
  };
  SmallVector<std::set<uint64_t>> Axes(NumAxes);
  for (auto [Axis, Seen] : llvm::enumerate(Axes))
    for (int32_t Member : Members)
      Seen.insert(Get(Member, Axis));
  // With an even number of lines, the last ends beside the way back.
  size_t Across = llvm::find_if(Axes,
                                [](const std::set<uint64_t> &Seen) {
                                  return Seen.size() % 2 == 0;
                                }) -
                  Axes.begin();
  auto Keys = llvm::map_to_vector(Members, [&](int32_t Member) {
    int64_t Line = 0, Along = 0;
    for (auto [Axis, Seen] : llvm::enumerate(Axes)) {
      int64_t Index = std::distance(Seen.begin(), Seen.find(Get(Member, Axis))),
              Size = std::ssize(Seen);
      if (Axis == Across)
        Line = Index;
      else
        Along = Along * Size + (Along % 2 ? Size - 1 - Index : Index);
    }
    return std::tuple(Along == 0, Along == 0 ? -Line : Line,
                      Line % 2 ? -Along : Along);
  });
  llvm::sort(Ranks, [&](int32_t A, int32_t B) {
    return std::pair(Keys[A], A) < std::pair(Keys[B], B);
  });
  return Ranks;
}
