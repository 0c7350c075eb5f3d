//===- MatrixPlan.cpp - Shares a product among matrix units ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/MatrixPlan.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <limits>

using namespace llvm;
using namespace tile::vreg;

/// Enough to hide a loop's overhead, and a fraction of any latency.
constexpr int64_t PreferredChunkStrips = 8;
/// Fewer rows do not repay giving a second unit the same weights.
constexpr int64_t MinRowsPerUnit = 64;

int64_t MatrixAxis::getExtent(int64_t Unit) const {
  return std::clamp<int64_t>(getPaddedSize() - Unit * Span, 0, Span);
}

static MatrixAxis split(int64_t Size, int64_t Units, int64_t Span) {
  return {Size, Units, divideCeilSigned(Size, Units * Span), Span};
}

/// The strips that a unit is pushed before the first is popped. It is a power
/// of two, so that the staging of weights divides among them.
static int64_t getLagStrips(const MatrixUnits &Units) {
  int64_t Pushes = divideCeilSigned(Units.Latency, Units.CyclesPerPush) - 1;
  return std::min<int64_t>(bit_ceil<uint64_t>(Pushes * Units.StripsPerPush),
                           Units.Capacity);
}

static MatrixAxis splitRows(int64_t Rows, int64_t Count,
                            const MatrixUnits &Units) {
  int64_t PushRows = Units.StripsPerPush * RegisterHeight;
  int64_t Share = alignTo(divideCeilSigned(Rows, Count), PushRows);
  if (Share <= getLagStrips(Units) * RegisterHeight)
    return split(Rows, divideCeilSigned(Rows, Share), Share);

  int64_t Preferred = std::max(PreferredChunkStrips * RegisterHeight, PushRows);
  for (int64_t Span = Preferred; Span >= PushRows; Span /= 2)
    if (Rows % (Count * Span) == 0)
      return split(Rows, Count, Span);
  return split(Rows, Count, Preferred);
}

static int64_t estimateCycles(const MatrixPlan &Plan,
                              const MatrixUnits &Units) {
  int64_t Pushes =
      Plan.M.Steps * Plan.M.Span / RegisterHeight / Units.StripsPerPush;
  int64_t Cycles = Plan.N.Steps * Plan.K.Steps *
                   std::max(Pushes * Units.CyclesPerPush, Units.CyclesToStage);
  // Padding takes a copy, at about a register in each cycle.
  auto Copy = [](const MatrixAxis &First, const MatrixAxis &Second) {
    int64_t Padded = First.getPaddedSize() * Second.getPaddedSize();
    return Padded == First.Size * Second.Size
               ? 0
               : 2 * Padded / (RegisterHeight * RegisterWidth);
  };
  return Cycles + Copy(Plan.M, Plan.K) + Copy(Plan.K, Plan.N);
}

MatrixPlan MatrixPlan::choose(int64_t M, int64_t N, int64_t K,
                              const MatrixUnits &Units) {
  MatrixPlan Best;
  int64_t BestCycles = std::numeric_limits<int64_t>::max();
  auto Limit = [](int64_t Available, int64_t Size, int64_t Span) {
    return std::min(Available, divideCeilSigned(Size, Span));
  };
  // Units that share out K have their sums added in registers, and units that
  // share out N have the same rows, so those win a tie, in that order.
  for (int64_t ForK = Limit(Units.Count, K, Units.Edge); ForK > 0; --ForK)
    for (int64_t ForN = Limit(Units.Count / ForK, N, Units.Edge); ForN > 0;
         --ForN) {
      int64_t ForM = Limit(Units.Count / ForK / ForN, M, MinRowsPerUnit);
      MatrixPlan Plan{splitRows(M, ForM, Units), split(N, ForN, Units.Edge),
                      split(K, ForK, Units.Edge)};
      if (int64_t Cycles = estimateCycles(Plan, Units); Cycles < BestCycles) {
        Best = Plan;
        BestCycles = Cycles;
      }
    }
  Best.Lag =
      std::clamp<int64_t>(getLagStrips(Units) * RegisterHeight / Best.M.Span, 1,
                          bit_floor<uint64_t>(Best.M.Steps));
  return Best;
}
