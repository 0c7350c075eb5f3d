//===- Link.cpp - A path for copies ---------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Link.h"
#include <cmath>

using namespace tile::sim;

void Link::add(double Cycle, double Bytes, Arrival Done) {
  Cycle = std::max(Cycle, Now);
  if (IsShared) {
    Starting.emplace(Cycle, Copy{Cycle, Bytes, std::move(Done)});
    return;
  }
  Now = Cycle + Bytes / BytesPerCycle;
  Done(Cycle, Now);
}

bool Link::step(double Cycle) {
  double Rate = BytesPerCycle / double(std::max<size_t>(Moving.size(), 1));
  double Begin = Starting.empty() ? INFINITY : Starting.begin()->first;
  double End =
      Moving.empty()
          ? INFINITY
          : Now + std::max(Moving.begin()->first - Progress, 0.0) / Rate;
  double Next = std::min(Begin, End);
  if (Next > Cycle)
    return false;
  Progress += (Next - std::exchange(Now, Next)) * Rate;
  if (End <= Begin) {
    Copy Ended = std::move(Moving.extract(Moving.begin()).mapped());
    Ended.Done(Ended.Begin, Now);
    return true;
  }
  Copy Begun = std::move(Starting.extract(Starting.begin()).mapped());
  double Goal = Progress + Begun.Bytes;
  Moving.emplace(Goal, std::move(Begun));
  return true;
}
