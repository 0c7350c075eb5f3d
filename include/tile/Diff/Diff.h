//===- Diff.h - Compare programs up to renaming -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// docs/tile-diff.md says what counts as the same.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIFF_DIFF_H
#define TILE_DIFF_DIFF_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/raw_ostream.h"
#include <array>
#include <optional>
#include <string>

namespace tile::diff {

struct Options {
  /// Whether the second program may have annotations that the first lacks.
  bool FirstIsReference = false;
};

struct Difference {
  struct Side {
    /// "FILE:LINE:COLUMN", or "FILE" for what has no line.
    std::string Place;
    /// What the program has there.
    std::string Found;
  };

  /// Such as "the shape of result 0 of arith.addf".
  std::string Subject;
  std::array<Side, 2> Sides;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, const Difference &D);

/// Returns the first difference between two programs in MLIR or HLO, or in
/// Tile's assembly or objects. The buffers' names tell which. The message of an
/// error is ready to print.
llvm::Expected<std::optional<Difference>> compare(llvm::MemoryBufferRef First,
                                                  llvm::MemoryBufferRef Second,
                                                  const Options &Opts);

} // namespace tile::diff

#endif // TILE_DIFF_DIFF_H
