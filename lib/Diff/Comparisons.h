//===- Comparisons.h - The comparison of each kind of program ---*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIFF_COMPARISONS_H
#define TILE_LIB_DIFF_COMPARISONS_H

#include "tile/Diff/Diff.h"
#include "llvm/ADT/DenseMap.h"

namespace tile::diff {

/// Something of the first program, and its counterpart in the second.
template <typename T> using Both = std::array<T, 2>;

using Outcome = std::optional<Difference>;

llvm::Expected<Outcome> compareModules(Both<llvm::MemoryBufferRef> Files,
                                       const Options &Opts);
llvm::Expected<Outcome> compareMachineCode(Both<llvm::MemoryBufferRef> Files,
                                           const Options &Opts);

/// A correspondence that is learnt from the first use of each name.
template <typename Name> class Renaming {
public:
  /// Returns false if either name already stands for another.
  bool pair(const Name &First, const Name &Second) {
    return Forward.try_emplace(First, Second).first->second == Second &&
           Backward.try_emplace(Second, First).first->second == First;
  }
  bool isPaired(unsigned Side, const Name &N) const {
    return (Side == 0 ? Forward : Backward).contains(N);
  }

private:
  llvm::DenseMap<Name, Name> Forward, Backward;
};

} // namespace tile::diff

#endif // TILE_LIB_DIFF_COMPARISONS_H
