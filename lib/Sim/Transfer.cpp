//===- Transfer.cpp - A copy in flight ------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transfer.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

/// Whether \p Bytes meets a run, given the span of all runs of \p Levels.
static bool meetsRun(ArrayRef<Transfer::Level> Levels, Transfer::Side S,
                     Range Span, Range Bytes) {
  if (!Span.overlaps(Bytes) || Levels.empty())
    return Span.overlaps(Bytes);
  int64_t Count = Levels.back().Count;
  int64_t Stride = std::abs(Levels.back().Strides[S]);
  int64_t Length = Span.End - Span.Begin - (Count - 1) * Stride;
  int64_t First =
      Stride == 0
          ? Count - 1
          : divideFloorSigned(Bytes.Begin - Span.Begin - Length, Stride) + 1;
  for (int64_t I = std::max<int64_t>(First, 0);
       I < Count && Span.Begin + I * Stride < Bytes.End; ++I) {
    int64_t Begin = Span.Begin + I * Stride;
    if (meetsRun(Levels.drop_back(), S, {Begin, Begin + Length}, Bytes))
      return true;
  }
  return false;
}

bool Transfer::touches(Side S, AddressSpace Space, Range Bytes) const {
  return IsHere[S] && Sides[S].Space == Space &&
         meetsRun(Levels, S, Extents[S], Bytes);
}
