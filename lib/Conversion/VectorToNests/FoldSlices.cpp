//===- FoldSlices.cpp - Slices of concatenations --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Conversion/VectorToNests/Passes.h"
#include "tile/Dialect/TPU/TPU.h"

namespace tile {
#define GEN_PASS_DEF_FOLDSLICESPASS
#include "tile/Conversion/VectorToNests/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using vector::ExtractStridedSliceOp;

/// What \p Slice takes from \p Join, made of the pieces that it touches.
static Value takeFromPieces(ExtractStridedSliceOp Slice,
                            tpu::ConcatenateOp Join) {
  ImplicitLocOpBuilder B(Slice.getLoc(), Slice);
  VectorType Result = Slice.getType();
  unsigned Dim = Join.getDimension();
  SmallVector<int64_t> Offsets, Sizes(Result.getShape());
  Slice.getOffsets(Offsets);
  Offsets.resize(Sizes.size());
  int64_t Begin = Offsets[Dim], End = Begin + Sizes[Dim];
  SmallVector<Value> Parts;
  for (Value Piece : Join.getSources()) {
    int64_t Length = cast<VectorType>(Piece.getType()).getDimSize(Dim);
    Offsets[Dim] = std::max<int64_t>(Begin, 0);
    Sizes[Dim] = std::min(End, Length) - Offsets[Dim];
    if (Sizes[Dim] > 0)
      Parts.push_back(B.createOrFold<ExtractStridedSliceOp>(
          Piece, Offsets, Sizes, SmallVector<int64_t>(Sizes.size(), 1)));
    Begin -= Length;
    End -= Length;
  }
  if (Parts.size() == 1)
    return Parts.front();
  return tpu::ConcatenateOp::create(B, Result, Parts, Dim);
}

/// Slices that overlap would join the same elements again and again.
static bool isOnlySliced(tpu::ConcatenateOp Join) {
  int64_t Taken = 0;
  for (Operation *User : Join->getUsers()) {
    auto Slice = dyn_cast<ExtractStridedSliceOp>(User);
    if (!Slice || Slice->getBlock() != Join->getBlock())
      return false;
    Taken += Slice.getType().getNumElements();
  }
  return Taken <= 2 * Join.getType().getNumElements();
}

namespace {
struct FoldSlices : tile::impl::FoldSlicesPassBase<FoldSlices> {
  void runOnOperation() override {
    SmallVector<tpu::ConcatenateOp> Joins;
    getOperation().walk([&](tpu::ConcatenateOp Op) { Joins.push_back(Op); });
    for (tpu::ConcatenateOp Join : llvm::reverse(Joins)) {
      if (!isOnlySliced(Join))
        continue;
      for (Operation *Slice : llvm::make_early_inc_range(Join->getUsers())) {
        Slice->getResult(0).replaceAllUsesWith(
            takeFromPieces(cast<ExtractStridedSliceOp>(Slice), Join));
        Slice->erase();
      }
      Join.erase();
    }
  }
};
} // namespace
