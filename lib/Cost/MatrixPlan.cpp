//===- MatrixPlan.cpp - Sharing a product among units ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Cost/MatrixPlan.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>

using namespace llvm;
using namespace tile::nest;

MatrixPlan MatrixPlan::choose(const ProductShape &Product, int64_t Rows,
                              int64_t Granule, int64_t Units, bool MayStay) {
  MatrixPlan Best;
  int64_t BestCycles = INT64_MAX;
  for (int64_t Groups : seq_inclusive<int64_t>(1, Units)) {
    MatrixPlan Plan;
    Plan.Product = Product;
    Plan.Units = Units;
    Plan.Span = divideCeilSigned(Rows, Groups * Granule) * Granule;
    Plan.Groups = divideCeilSigned(Rows, Plan.Span);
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
  return divideCeilSigned(getNumJobs(), Units);
}

SmallVector<MatrixJob, 4> MatrixPlan::getJobs(int64_t Pass) const {
  SmallVector<MatrixJob, 4> Jobs;
  for (int64_t Job :
       seq(Pass * Units, std::min((Pass + 1) * Units, getNumJobs()))) {
    int64_t Result = Job / Product.Depths;
    Jobs.push_back({Result / Product.Columns, Result % Product.Columns,
                    Job % Product.Depths});
  }
  return Jobs;
}
