//===- Nesting.cpp - Guards recursive parsers -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Support/Nesting.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/SmallString.h"

using namespace llvm;
using namespace tile;

TextPosition tile::getTextPosition(StringRef Text, size_t Offset) {
  StringRef Before = Text.take_front(Offset);
  return {unsigned(Before.count('\n') + 1),
          unsigned(Offset - Before.rfind('\n'))};
}

std::string tile::describeExcessNesting() {
  return "brackets may nest at most " + std::to_string(limits::Nesting) +
         " deep";
}

/// Returns the position of the quote that closes the one at \p Start, or of the
/// end of its line.
static size_t skipString(StringRef Text, size_t Start) {
  size_t At = Start + 1;
  while (At < Text.size() && Text[At] != '"' && Text[At] != '\n')
    At += Text[At] == '\\' ? 2 : 1;
  return At;
}

std::optional<TextPosition> tile::findExcessNesting(StringRef Text,
                                                    StringRef Comment) {
  constexpr StringLiteral Openers = "([{<", Closers = ")]}>";
  // A closer counts only if it matches, since "->" and ">=" close nothing.
  SmallString<64> Awaited;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (C == '"') {
      At = skipString(Text, At);
    } else if (C == Comment[0] && Text.substr(At).starts_with(Comment)) {
      At = std::min(Text.find_first_of("\r\n", At), Text.size());
    } else if (C == '(' || C == '[' || C == '{' ||
               (C == '<' && !Text.substr(At).starts_with("<="))) {
      Awaited.push_back(Closers[Openers.find(C)]);
      if (Awaited.size() > limits::Nesting)
        return getTextPosition(Text, At);
    } else if (!Awaited.empty() && C == Awaited.back() &&
               !(C == '>' && Text[At - 1] == '-')) {
      Awaited.pop_back();
    }
  }
  return std::nullopt;
}
