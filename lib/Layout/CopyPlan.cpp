//===- CopyPlan.cpp - A strided copy as contiguous runs -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/CopyPlan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include <functional>

using namespace llvm;
using namespace tile;

/// Whether each step of \p Outer begins where a sweep of \p Inner ends.
static bool continues(const CopyPlan::Level &Outer,
                      const CopyPlan::Level &Inner) {
  return checkedMul(Inner.Count, Inner.SourceStride) == Outer.SourceStride &&
         checkedMul(Inner.Count, Inner.TargetStride) == Outer.TargetStride;
}

Expected<CopyPlan> CopyPlan::get(ArrayRef<int64_t> Shape,
                                 ArrayRef<int64_t> SourceStrides,
                                 ArrayRef<int64_t> TargetStrides) {
  if (SourceStrides.size() != Shape.size() ||
      TargetStrides.size() != Shape.size())
    return createStringError("a copy's shape and strides differ in rank");

  CopyPlan Plan;
  Offsets Last;
  for (auto [Count, Source, Target] :
       zip(Shape, SourceStrides, TargetStrides)) {
    if (Count < 1)
      return createStringError("a copy has a size below 1");
    if (Count == 1)
      continue;
    if (Source < 0 || Target < 0)
      return createStringError("a copy has a negative stride");
    auto Size = checkedMul(Plan.Size, Count);
    auto LastSource = checkedMulAdd(Count - 1, Source, Last.Source);
    auto LastTarget = checkedMulAdd(Count - 1, Target, Last.Target);
    if (!Size || !LastSource || !LastTarget)
      return createStringError("a copy's size or offsets overflow 64 bits");
    Plan.Size = *Size;
    Last = {*LastSource, *LastTarget};

    Level Inner = {Count, Source, Target};
    if (!Plan.Levels.empty() && continues(Plan.Levels.back(), Inner))
      Inner.Count *= Plan.Levels.pop_back_val().Count;
    Plan.Levels.push_back(Inner);
  }
  if (!Plan.Levels.empty() && Plan.Levels.back().SourceStride == 1 &&
      Plan.Levels.back().TargetStride == 1)
    Plan.RunLength = Plan.Levels.pop_back_val().Count;
  return Plan;
}

Expected<CopyPlan::Offsets> CopyPlan::getRunOffsets(int64_t Run) const {
  if (Run < 0 || Run >= getNumRuns())
    return createStringError("run " + Twine(Run) + " is outside a copy of " +
                             Twine(getNumRuns()) + " runs");
  Offsets Start;
  for (const Level &Dim : reverse(Levels)) {
    Start.Source += Run % Dim.Count * Dim.SourceStride;
    Start.Target += Run % Dim.Count * Dim.TargetStride;
    Run /= Dim.Count;
  }
  return Start;
}

int64_t CopyPlan::getNumRequests(unsigned StrideLevels) const {
  auto Counts = to_vector(map_range(Levels, std::mem_fn(&Level::Count)));
  sort(Counts, std::greater());
  if (Counts.size() <= StrideLevels)
    return 1;
  return product_of(drop_begin(Counts, StrideLevels));
}
