//===- IndexArithmetic.cpp - Indices into shapes --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/IndexArithmetic.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <numeric>

using namespace mlir;
using namespace tile;

AffineExpr tile::linearizeIndex(MLIRContext *Context,
                                ArrayRef<AffineExpr> Indices,
                                ArrayRef<int64_t> Shape) {
  return linearize(Context, Indices, computeStrides(Shape));
}

SmallVector<AffineExpr> tile::delinearizeIndex(AffineExpr Position,
                                               ArrayRef<int64_t> Shape) {
  return delinearize(Position, computeStrides(Shape));
}

llvm::Expected<EvenSplit> tile::splitEvenly(ArrayRef<int64_t> Shape,
                                            int64_t NumChunks) {
  EvenSplit Split;
  int64_t Remaining = NumChunks;
  for (int64_t Size : Shape) {
    if (Size < 1 || NumChunks < 1)
      break;
    Split.Counts.push_back(std::gcd(Size, Remaining));
    Split.Chunk.push_back(Size / Split.Counts.back());
    Remaining /= Split.Counts.back();
  }
  if (Remaining != 1 || Split.Counts.size() != Shape.size())
    return llvm::createStringError(
        llvm::formatv("cannot divide the shape {0:$[x]} evenly into {1} chunks",
                      llvm::make_range(Shape.begin(), Shape.end()), NumChunks));
  return Split;
}
