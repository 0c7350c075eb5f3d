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

#include "TensorBuilder.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Conversion/StableHLO/Program.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/TPU/TPU.h"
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
static int64_t chooseGroup(int64_t Length, int64_t Width) {
  int64_t Nearest = std::clamp<int64_t>(std::lround(std::sqrt(Length) / Width),
                                        1, MaxRunningTerms);
  for (int64_t Away = 0; Away <= Nearest / 4; ++Away)
    for (int64_t Terms : {Nearest + Away, Nearest - Away})
      if (Terms <= MaxRunningTerms && Length % (Terms * Width) == 0)
        return Terms * Width;
  return Nearest * Width;
}

static Tensor sum(Tensor X, Dims Reduced) {
  TensorBuilder &B = X.builder();
  if (countTerms(X, Reduced) <= MaxRunningTerms)
    return B.reduce(X, Reduced, AddOp::getOperationName());
  // Shorten the dimension with the most terms, or finish it if it is short.
  int64_t Dim = *llvm::max_element(Reduced, [&](int64_t I, int64_t J) {
    return countTerms(X, I) < countTerms(X, J);
  });
  if (countTerms(X, Dim) <= MaxRunningTerms) {
    DimVector Others;
    for (int64_t Other : Reduced)
      if (Other != Dim)
        Others.push_back(Other - (Other > Dim));
    return sum(sum(X, Dim), Others);
  }
  int64_t Length = X.shape()[Dim],
          Group = chooseGroup(Length, getWidth(X, Dim));
  int64_t Groups = llvm::divideCeil(Length, Group);
  if (Groups * Group != Length)
    X = X.padDim(Dim, B.splat({}, X.element(), 0), 0, Groups * Group - Length);
  DimVector Shape = withSize(X.shape(), Dim, Groups);
  Shape.insert(Shape.begin() + Dim + 1, Group);
  return sum(sum(X.reshape(Shape), Dim + 1), Reduced);
}

namespace {
struct TreeReductions : tile::impl::TreeReductionsPassBase<TreeReductions> {
  void runOnOperation() override {
    getOperation().walk([](ReduceOp Op) {
      OpBuilder Builder(Op);
      TensorBuilder B(Builder, Op.getLoc());
      Tensor X = B(Op.getOperand(0));
      if (!isa_and_present<AddOp>(getSoleCombiner(Op.getBody())) ||
          !X.isFloat() || ShapedType::isDynamicShape(X.shape()) ||
          getSplat(Op.getOperand(1)) != Builder.getZeroAttr(X.element()) ||
          X.element() != B(Op.getResult(0)).element() ||
          countTerms(X, Op.getDimensions()) <= MaxRunningTerms)
        return;
      Op.getResult(0).replaceAllUsesWith(sum(X, Op.getDimensions()));
      Op.erase();
    });
  }
};
} // namespace
