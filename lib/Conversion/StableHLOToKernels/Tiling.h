//===- Tiling.h - The grid and the blocks of a fusion -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A fusion's grid has a loop for each dimension of its root, and may have more
// for the dimensions that one operation, its anchor, reduces. The piece of the
// root that one step computes determines the piece of every other value.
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

/// The indices along one dimension that a grid step needs: Size of them, from
/// Base + Step * (the loop's counter) + Shift. Those outside the tensor hold
/// anything. A span that no loop moves is the whole dimension, but in an input.
struct Span {
  static constexpr int NoLoop = -1;

  int64_t Size;
  int Loop = NoLoop;
  int64_t Step = 0;
  int64_t Base = 0;
  /// Null, or a scalar tensor that is clamped to the range from 0 to MaxShift.
  mlir::Value Shift = nullptr;
  int64_t MaxShift = 0;

  bool moves() const { return Loop != NoLoop; }
  /// Whether the two stay at a fixed distance.
  bool follows(const Span &Other) const {
    return Loop == Other.Loop && Step == Other.Step && Shift == Other.Shift &&
           MaxShift == Other.MaxShift;
  }
  bool operator==(const Span &) const = default;
};
using Piece = llvm::SmallVector<Span, 4>;

llvm::SmallVector<int64_t> getSizes(const Piece &Spans);

/// What a kernel holds of a tensor that it reads or writes: a block in VMEM, or
/// a scalar.
struct Port {
  mlir::Value Tensor;
  Piece Spans;
};

/// One piece of one tensor.
struct Node {
  mlir::Value Tensor;
  Piece Spans;
  /// Null for an input of the fusion.
  mlir::Operation *Op = nullptr;
  llvm::SmallVector<unsigned, 3> Operands = {};
  /// The input that contains it, or else the output that it is, if any.
  std::optional<unsigned> Port = std::nullopt;
};

struct Loop {
  int64_t Extent;
  int64_t Block;

  int64_t getTrips() const { return llvm::divideCeil(Extent, Block); }
};

struct Tiling {
  /// The root's dimensions, then those that the anchor reduces.
  llvm::SmallVector<Loop> Loops;
  /// Null if every reduction sees all its input in one step.
  mlir::Operation *Anchor = nullptr;
  /// Operands come before their users.
  std::vector<Node> Nodes;
  /// The root is the first output.
  std::vector<Port> Inputs, Outputs;
  double Cycles = 0;

  int64_t countSteps() const;
  /// The position of the anchor's first loop.
  size_t getRootRank() const { return Outputs.front().Spans.size(); }
  /// The least and the greatest index at which \p S starts.
  std::pair<int64_t, int64_t> getStarts(const Span &S) const;
};

/// The operations of a fusion: the root, then producers after their users.
using OperationSet = llvm::SetVector<mlir::Operation *>;

/// A cheap tiling, if any fits in VMEM.
std::optional<Tiling> chooseTiling(const OperationSet &Ops);

/// Tiles \p Ops with the loops of \p Earlier, if they still serve.
std::optional<Tiling> repeatTiling(const OperationSet &Ops,
                                   const Tiling &Earlier);

/// Searches around \p Plan for a cheaper tiling, with more care.
Tiling tuneTiling(const OperationSet &Ops, Tiling Plan);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TILING_H
