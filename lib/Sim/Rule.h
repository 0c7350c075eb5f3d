//===- Rule.h - What a watch tells the simulator ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_RULE_H
#define TILE_LIB_SIM_RULE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace tile::sim {

/// A number, a cell, or a function of other terms.
struct Term {
  enum Kind : uint8_t {
    Number,
    Cell,
#define FUNCTION(Enumerator, Name, Arguments) Enumerator,
#include "RuleFunctions.def"
  };

  Kind What = Number;
  /// The number itself, or that of the cell.
  int64_t Value = 0;
  std::vector<Term> Arguments;
};

/// The text "TERM; MESSAGE", which docs/watches.md describes.
struct Rule {
  static llvm::Expected<Rule> parse(llvm::StringRef Text);

  Term Root;
  std::string Message;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_RULE_H
