//===- ShufflePlan.h - Any movement of words in registers -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// No instruction moves words across both sublanes and lanes. A plan therefore
// works in rounds: move along one axis, then along the other, and merge the
// rounds with selects. Two words share a round unless they need the same
// intermediate position, so every index map has a plan.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_SHUFFLEPLAN_H
#define TILE_LAYOUT_SHUFFLEPLAN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <vector>

namespace tile::shuffle {

/// An index, or an entry of a step's table, whose value does not matter.
inline constexpr int DontCare = -1;

enum class Axis { Sublane, Lane };

/// What a step along one axis costs, in any unit that both axes share.
struct AxisCosts {
  unsigned Rotate = 1;
  unsigned Broadcast = 1;
  unsigned Gather = 1;
};

/// The register that plans are made for. Word `i` is in sublane `i / Lanes`.
struct RegisterShape {
  int Sublanes = 8;
  int Lanes = 128;
  AxisCosts SublaneCosts;
  AxisCosts LaneCosts;
  unsigned SelectCost = 1;
};

/// Computes one register. Operands are numbers of earlier steps.
struct Step {
  enum Kind {
    /// Source register number `Amount`.
    Source,
    /// Position `p` of `First` goes to `p + Amount`, wrapping around.
    Rotate,
    /// Position `Amount` of `First` goes to every position.
    Broadcast,
    /// Each word comes from the position of `First` that `Table` gives it.
    Gather,
    /// Each word comes from `First` where `Table` is 1 and `Second` where 0.
    Select,
  };

  Kind Operation;
  Axis Along = Axis::Lane;
  unsigned First = 0;
  unsigned Second = 0;
  int Amount = 0;
  std::vector<int> Table = {};
};

/// The last step is the result. With no steps, any value will do.
struct Plan {
  llvm::SmallVector<Step, 4> Steps;
  unsigned Cost = 0;
};

/// Plans the register whose word `i` is word `Indices[i]` of the concatenated
/// source registers.
Plan plan(llvm::ArrayRef<int> Indices, const RegisterShape &Shape);

} // namespace tile::shuffle

#endif // TILE_LAYOUT_SHUFFLEPLAN_H
