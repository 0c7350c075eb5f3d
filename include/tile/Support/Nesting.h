//===- Nesting.h - Guards recursive parsers ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_NESTING_H
#define TILE_SUPPORT_NESTING_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace tile {

/// Both count from 1.
struct TextPosition {
  unsigned Line = 0;
  unsigned Column = 0;
};

TextPosition getTextPosition(llvm::StringRef Text, size_t Offset);

/// Finds a bracket that is nested deeper than limits::Nesting, on which a
/// recursive parser could overflow the stack. Quoted strings do not count, nor
/// does the rest of a line after \p Comment.
std::optional<TextPosition> findExcessNesting(llvm::StringRef Text,
                                              llvm::StringRef Comment = "//");
std::string describeExcessNesting();

} // namespace tile

#endif // TILE_SUPPORT_NESTING_H
