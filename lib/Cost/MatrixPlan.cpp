//===- MatrixPlan.cpp - Sharing a product among units ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Cost/MatrixPlan.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>

using namespace llvm;
using namespace tile;
using namespace tile::nest;

MatrixPlan MatrixPlan::choose(const ProductShape &Product, int64_t Rows,
                              int64_t Granule, int64_t Units, bool MayStay,
                              int64_t Matrices) {
  // Of equally fast plans, that with the fewest results to pop is the best.
  SmallVector<int64_t, 3> Rounds = {1};
  if (Product.Accumulates)
    Rounds = {Product.Depths, divideCeilSigned(Product.Depths, Units), 1};
  MatrixPlan Best;
  int64_t BestCycles = INT64_MAX;
  for (int64_t Groups : seq_inclusive<int64_t>(1, Units))
    for (int64_t Round : Rounds) {
      MatrixPlan Plan;
      Plan.Product = Product;
      Plan.Units = Units;
      Plan.Span = divideCeilSigned(Rows / Matrices, Groups * Granule) * Granule;
      if (Matrices > 1 && Rows / Matrices % Plan.Span != 0)
        continue;
      Plan.Groups = divideCeilSigned(Rows, Plan.Span);
      Plan.Round = Round;
      Plan.Shares = divideCeilSigned(Product.Depths, Round);
      // The units that run out of jobs in a round must be its last.
      if (Product.Depths % Round != 0 && Plan.Shares != Units)
        continue;
      bool Stays = MayStay && Plan.getNumPasses() == 1;
      int64_t Cycles =
          Plan.getNumPasses() *
          std::max(Plan.getCyclesToPush(), Stays ? 0 : Product.CyclesToStage);
      if (Cycles < BestCycles) {
        Best = Plan;
        BestCycles = Cycles;
      }
    }
  return Best;
}

int64_t MatrixPlan::getNumPasses() const {
  return divideCeilSigned(Groups * Product.Columns * Shares, Units) * Round;
}

Effort MatrixPlan::countPushes() const {
  // The units of a pass share the rows that they all take.
  int64_t Sharing = std::clamp<int64_t>(Units / Shares, 1, Product.Columns);
  Effort Strip = Product.Operand * (double(Product.Columns) / double(Sharing)) +
                 Product.Feeder;
  Strip.Pushes += Product.PushesPerStrip * double(Product.Columns);
  return Strip * (double(Groups * Span) / RegisterHeight);
}

Effort MatrixPlan::countPops() const {
  Effort Result{.Alu = double(Shares - 1), .Pops = double(Shares)};
  return Result *
         (double(Groups * Span * Product.Columns * Product.PopsPerStrip) /
          RegisterHeight);
}

SmallVector<MatrixJob, 4> MatrixPlan::getJobs(int64_t Pass) const {
  SmallVector<MatrixJob, 4> Jobs;
  int64_t First = Pass / Round * Units;
  for (int64_t Share :
       seq(First, std::min(First + Units, Groups * Product.Columns * Shares))) {
    int64_t Result = Share / Shares;
    if (int64_t Depth = Share % Shares * Round + Pass % Round;
        Depth < Product.Depths)
      Jobs.push_back(
          {Result / Product.Columns, Result % Product.Columns, Depth});
  }
  return Jobs;
}
