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
    return plan();
  }
  Now = Cycle + Bytes / BytesPerCycle;
  Done(Cycle, Now);
}

double Link::getRate() const {
  return BytesPerCycle / double(std::max<size_t>(Moving.size(), 1));
}

double Link::getNextEnd() const {
  return Moving.empty()
             ? INFINITY
             : Now +
                   std::max(Moving.begin()->first - Progress, 0.0) / getRate();
}

void Link::plan() {
  double Next = std::min<double>(
      Starting.empty() ? INFINITY : Starting.begin()->first, getNextEnd());
  if (std::isfinite(Next))
    Events.add(Next, [this, Next, Number = ++NumPlans] {
      if (Number == NumPlans)
        step(Next);
    });
}

void Link::step(double Cycle) {
  bool Ends = getNextEnd() <= Cycle;
  Progress += (Cycle - std::exchange(Now, Cycle)) * getRate();
  if (Ends) {
    Copy Ended = std::move(Moving.extract(Moving.begin()).mapped());
    Ended.Done(Ended.Begin, Now);
  } else {
    Copy Begun = std::move(Starting.extract(Starting.begin()).mapped());
    double Goal = Progress + Begun.Bytes;
    Moving.emplace(Goal, std::move(Begun));
  }
  plan();
}
