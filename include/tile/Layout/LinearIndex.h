//===- LinearIndex.h - Indices known only at run time -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_LINEARINDEX_H
#define TILE_LAYOUT_LINEARINDEX_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <optional>
#include <utility>

namespace tile {

/// A constant plus multiples of unknowns, which an IndexTable defines. The form
/// is canonical, so two indices that lie a fixed distance apart have the same
/// terms: that is how a planner sees a stride in run-time addresses.
class LinearIndex {
public:
  /// The number of an unknown, and its coefficient.
  using Term = std::pair<unsigned, int64_t>;

  LinearIndex(int64_t Constant = 0) : Constant(Constant) {}
  static LinearIndex getUnknown(unsigned Number);

  int64_t getConstant() const { return Constant; }
  llvm::ArrayRef<Term> getTerms() const { return Terms; }
  bool isConstant() const { return Terms.empty(); }

  /// The largest number known to divide this one, or 0 if this one is 0.
  int64_t getKnownMultiple() const;

  /// This minus \p Other, if that is a constant.
  std::optional<int64_t> getDistanceFrom(const LinearIndex &Other) const;

  LinearIndex operator+(const LinearIndex &Other) const;
  LinearIndex operator-(const LinearIndex &Other) const;
  LinearIndex operator*(int64_t Factor) const;
  bool operator==(const LinearIndex &Other) const = default;
  /// An arbitrary but repeatable order, for use as a key.
  bool operator<(const LinearIndex &Other) const;

private:
  int64_t Constant;
  llvm::SmallVector<Term, 2> Terms;
};

/// One index for each dimension of an array.
using Position = llvm::SmallVector<LinearIndex, 3>;

} // namespace tile

#endif // TILE_LAYOUT_LINEARINDEX_H
