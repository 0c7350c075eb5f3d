//===- TreeReductions.cpp - Long sums as trees ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A running f32 total drifts as it grows, so a long sum is cut into groups of
// about the square root of its length, whose totals are then summed in turn.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/Machine.h"
#include <cmath>

namespace tile {
#define GEN_PASS_DEF_TREEREDUCTIONSPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::stablehlo;

/// The elements along \p Dim that lie in one register, and so have a running
/// total each.
static int64_t getWidth(Tensor X, int64_t Dim) {
  if (Dim + 2 < X.rank())
    return 1;
  return Dim + 1 == X.rank() ? NumLanes : NumSublanes;
}

static int64_t countTerms(Tensor X, Dims Reduced) {
  int64_t Terms = 1;
  for (int64_t Dim : Reduced)
    Terms *= llvm::divideCeil(X.shape()[Dim], getWidth(X, Dim));
  return Terms;
}

/// Whole registers, near the square root; one that needs no padding is best.
static int64_t chooseGroup(Tensor X, int64_t Dim) {
  int64_t Length = X.shape()[Dim], Width = getWidth(X, Dim);
  // A register of totals needs as many registers as a group has elements, and
  // a kernel holds those a few times over.
  int64_t Room =
      getMachine(X.type().getContext()).getGeneration().getMemoryBytes(VMEM) /
      RegisterBytes / 16;
  int64_t Most = std::min(MaxRunningTerms, Room / Width);
  int64_t Nearest =
      std::clamp<int64_t>(std::lround(std::sqrt(Length) / Width), 1, Most);
  for (int64_t Away = 0; Away <= Nearest / 4; ++Away)
    for (int64_t Terms : {Nearest + Away, Nearest - Away})
      if (Terms <= Most && Length % (Terms * Width) == 0)
        return Terms * Width;
  return Nearest * Width;
}

static Tensor reduce(Tensor X, Dims Reduced, StringRef Combiner) {
  TensorBuilder &B = X.builder();
  if (countTerms(X, Reduced) <= MaxRunningTerms)
    return B.reduce(X, Reduced, Combiner);
  // Shorten the dimension with the most terms, or finish it if it is short.
  int64_t Dim = *llvm::max_element(Reduced, [&](int64_t I, int64_t J) {
    return countTerms(X, I) < countTerms(X, J);
  });
  if (countTerms(X, Dim) <= MaxRunningTerms) {
    DimVector Others;
    for (int64_t Other : Reduced)
      if (Other != Dim)
        Others.push_back(Other - (Other > Dim));
    return reduce(reduce(X, Dim, Combiner), Others, Combiner);
  }
  int64_t Length = X.shape()[Dim];
  int64_t Group = chooseGroup(X, Dim);
  if (Length % Group)
    X = X.padDim(Dim, B.splat({}, getIdentity(Combiner, X.element())), 0,
                 Group - Length % Group);
  return reduce(reduce(X.split(Dim, Group), Dim + 1, Combiner), Reduced,
                Combiner);
}

/// Only sums and products of floats round; the order of others cannot show.
static void splitIfLong(ReduceOp Op) {
  OpBuilder Builder(Op);
  TensorBuilder B(Builder, Op.getLoc());
  Tensor X = B(Op.getOperand(0));
  if (!isa_and_present<AddOp, MulOp>(getSoleCombiner(Op.getBody())) ||
      !X.isFloat() || ShapedType::isDynamicShape(X.shape()) ||
      X.element() != B(Op.getResult(0)).element() ||
      countTerms(X, Op.getDimensions()) <= MaxRunningTerms)
    return;
  StringRef Combiner = getUsualCombiner(Op.getBody(), X.element());
  if (getSplat(Op.getOperand(1)) != getIdentity(Combiner, X.element()))
    return;
  Op.getResult(0).replaceAllUsesWith(reduce(X, Op.getDimensions(), Combiner));
  Op.erase();
}

namespace {
struct TreeReductions : tile::impl::TreeReductionsPassBase<TreeReductions> {
  void runOnOperation() override { getOperation().walk(splitIfLong); }
};
} // namespace
