//===- Tiling.h - The grid and the blocks of a fusion -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A fusion's grid has a loop for each dimension of its first root, and may have
// more for the dimensions that one operation reduces. Other roots and
// reductions follow some of these loops. The pieces of the roots that one step
// computes determine the piece of every other value.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TILING_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TILING_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"
#include <functional>
#include <map>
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
  /// Whether the kernel reaches it inside the whole tensor, with no copy.
  bool IsInPlace = false;
};

/// A bit for each loop.
using LoopSet = uint64_t;

/// One piece of one tensor.
struct Node {
  mlir::Value Tensor;
  Piece Spans;
  /// Null for an input of the fusion.
  mlir::Operation *Op = nullptr;
  llvm::SmallVector<unsigned, 3> Operands = {};
  /// The input that contains it, or else the output that it is, if any.
  std::optional<unsigned> Port = std::nullopt;
  /// The loops over which it is a running total.
  LoopSet Sums = 0;
  /// It is complete only in the last step of these loops.
  LoopSet Awaits = 0;
};

struct Loop {
  int64_t Extent;
  int64_t Block;
  /// Whether it counts the groups of a ragged product, one at a time.
  bool IsGroups = false;

  int64_t getTrips() const { return llvm::divideCeil(Extent, Block); }
};

/// The loop, or none, along each dimension that an operation gives or reduces.
/// It covers the dimension in as many trips as it has, whatever their extents.
struct Axes {
  mlir::Operation *Op;
  llvm::SmallVector<int, 4> Loops;
};

struct Tiling {
  llvm::SmallVector<Loop> Loops;
  /// For the results that nothing in the fusion uses.
  llvm::SmallVector<Axes, 1> Roots;
  /// For the reductions and products that may take several steps.
  llvm::SmallVector<Axes, 1> Anchors;
  /// Whether the blocks of inputs and outputs are whole registers.
  bool IsAligned = true;

  /// Operands come before their users.
  std::vector<Node> Nodes;
  std::vector<Port> Inputs, Outputs;
  double Cycles = 0;
  /// The cycles of the last step in which HBM is idle.
  double Lull = 0;
  /// The VMEM for blocks and temporaries.
  int64_t Bytes = 0;

  /// The position of the first loop that only reduces.
  size_t getRootRank() const { return Roots.front().Loops.size(); }
  /// With a ragged product, the loops over its rows and its groups are one,
  /// which *visits* the pairs that meet. They are the first that only reduces,
  /// and the one before it.
  bool isRagged() const;
  int64_t getMaxVisits() const;
  /// How often the body of the first \p Count loops runs.
  int64_t countSteps(size_t Count) const;
  int64_t countSteps() const { return countSteps(Loops.size()); }
  /// The least and the greatest index at which \p S starts.
  std::pair<int64_t, int64_t> getStarts(const Span &S) const;
};

/// The operations of a fusion, with producers after their users.
using OperationSet = llvm::SetVector<mlir::Operation *>;

/// What a kernel finds around it.
struct Surroundings {
  /// The VMEM that it may fill, unless its smallest blocks need more.
  int64_t Room;
  std::function<bool(mlir::Value)> IsInVMEM;
  /// The cycles for which it may fetch before it starts.
  int64_t HeadStart = 0;
};

/// Equal only for fusions that can have the same code.
using Signature = std::vector<uintptr_t>;
Signature getSignature(const OperationSet &Ops, const Tiling &Plan,
                       const Surroundings &Around);

/// Searches for cheap tilings that fit in VMEM, once for each signature.
class Tiler {
public:
  /// For a fusion with one root.
  std::optional<Tiling> choose(const OperationSet &Ops,
                               const Surroundings &Around);
  /// For two fusions as one, with the loops of \p Leader.
  std::optional<Tiling> join(const OperationSet &Ops, const Tiling &Leader,
                             const Tiling &Follower,
                             const Surroundings &Around);
  /// Searches again with the loops of \p Plan, with more care.
  Tiling tune(const OperationSet &Ops, const Tiling &Plan,
              const Surroundings &Around);

private:
  std::optional<Tiling> search(const OperationSet &Ops, const Tiling &Seed,
                               const Surroundings &Around, bool Trade);

  std::map<Signature, std::optional<llvm::SmallVector<Loop>>> Known;
};

/// Tiles \p Ops with the blocks of \p Earlier, if they still serve.
std::optional<Tiling> repeatTiling(const OperationSet &Ops,
                                   const Tiling &Earlier,
                                   const Surroundings &Around);

/// The same for a tiling that is known to serve, whatever its size.
Tiling restoreTiling(const OperationSet &Ops, const Tiling &Earlier,
                     const Surroundings &Around);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_TILING_H
