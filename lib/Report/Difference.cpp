//===- Difference.cpp - Two runs, line by line ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"
#include "Wording.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace tile;
using namespace tile::report;

namespace {
struct Change {
  double getSize() const { return std::abs(Cycles[1] - Cycles[0]); }

  std::string Place;
  StringRef Source;
  double Cycles[2] = {};
};
} // namespace

Table report::tabulateDifference(const Report &Before, const Report &After) {
  // Edits move lines, so one goes by its text, and which of its like it is.
  std::map<std::tuple<StringRef, StringRef, uint64_t>, Change> Lines;
  for (auto [Side, R] : enumerate(std::array{&Before, &After})) {
    std::vector<const Report::LineCost *> InOrder;
    append_range(InOrder, make_pointer_range(R->Lines));
    std::ranges::sort(InOrder, {}, &Report::LineCost::Line);
    std::map<std::pair<StringRef, StringRef>, uint64_t> Seen;
    for (const Report::LineCost *Line : InOrder) {
      StringRef File = sys::path::filename(Line->File),
                Source = R->getSourceLine(Line->File, Line->Line).trim();
      Change &Entry = Lines[{
          File, Source, Source.empty() ? Line->Line : Seen[{File, Source}]++}];
      Entry.Place = formatLine(Line->File, Line->Line);
      Entry.Source = Source;
      Entry.Cycles[Side] += Line->Cycles;
    }
  }
  auto Sorted = to_vector(make_second_range(Lines));
  sort(Sorted, [](const Change &A, const Change &B) {
    return std::tuple(B.getSize(), A.Place, A.Source) <
           std::tuple(A.getSize(), B.Place, B.Source);
  });
  Sorted.push_back(
      {"all", "", {double(Before.Stats.Cycles), double(After.Stats.Cycles)}});

  using enum Table::Kind;
  Table Changes{{{"Line", Words},
                 {"Before", Number},
                 {"After", Number},
                 {"Change", Number},
                 {"Source", Code}}};
  for (const Change &Next : Sorted) {
    auto [Old, New] = Next.Cycles;
    Changes.Rows.push_back(
        {Next.Place, formatCount(Old), formatCount(New),
         (New < Old ? "-" : "+") + formatCount(Next.getSize()), Next.Source});
  }
  return Changes;
}
