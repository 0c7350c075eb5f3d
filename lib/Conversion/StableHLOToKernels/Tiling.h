//===- Tiling.h - Chooses the blocks of a fusion ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A fusion's grid has a loop for each dimension of its result, and may have
// more for the dimensions that one operation, its anchor, reduces. The piece of
// the result that one step computes determines the piece of every other value.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TILING_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TILING_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"
#include <optional>
#include <vector>

namespace tile::stablehlo {

/// The indices along one dimension that a grid step needs.
struct Span {
  static constexpr int NoLoop = -1;

  int64_t Size;
  /// The loop that advances it by Size at each step.
  int Loop = NoLoop;
  /// Where it starts: a multiple of Size, and 0 but for an input.
  int64_t Base = 0;

  bool moves() const { return Loop != NoLoop; }
  bool operator==(const Span &) const = default;
};
using Piece = llvm::SmallVector<Span, 4>;

llvm::SmallVector<int64_t> getSizes(const Piece &Spans);

/// One piece of one tensor.
struct Node {
  mlir::Value Tensor;
  Piece Spans;
  /// Null for an input of the fusion.
  mlir::Operation *Op;
  llvm::SmallVector<unsigned, 3> Operands;
};

struct Loop {
  int64_t Extent;
  int64_t Block;

  int64_t getTrips() const { return llvm::divideCeil(Extent, Block); }
};

struct Tiling {
  /// The result's dimensions, then those that the anchor reduces.
  llvm::SmallVector<Loop> Loops;
  /// Null if every reduction sees all its input in one step.
  mlir::Operation *Anchor = nullptr;
  /// Operands come before their users, and the result is last.
  std::vector<Node> Nodes;
  double Cycles = 0;

  int64_t countSteps() const;
};

/// The operations of a fusion: the root, then producers after their users.
using OperationSet = llvm::SetVector<mlir::Operation *>;

/// The cheapest tiling that the search finds, if any fits in VMEM.
std::optional<Tiling> chooseTiling(const OperationSet &Ops);

/// Tiles \p Ops with the loops of \p Earlier, if they still serve.
std::optional<Tiling> repeatTiling(const OperationSet &Ops,
                                   const Tiling &Earlier);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TILING_H
