//===- Nesting.h - Guards recursive parsers ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_NESTING_H
#define TILE_SUPPORT_NESTING_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace tile {

/// Refuses text whose brackets nest deeper than limits::Nesting, before a
/// recursive parser overflows the stack on it. Quoted strings do not count, nor
/// does the rest of a line after \p Comment. The message is ready to print.
llvm::Error checkNesting(llvm::StringRef Text, llvm::StringRef FileName,
                         llvm::StringRef Comment = "//");

/// Returns "FILE:LINE:COLUMN" for the character at \p Offset.
std::string getPlaceInText(llvm::StringRef Text, llvm::StringRef FileName,
                           size_t Offset);

} // namespace tile

#endif // TILE_SUPPORT_NESTING_H
