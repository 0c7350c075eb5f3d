//===- Text.cpp - Reports for a terminal ----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "Tables.h"
#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;
using namespace tile;
using namespace tile::report;

static size_t getWidth(StringRef Text) {
  int Width = sys::unicode::columnWidthUTF8(Text);
  return Width < 0 ? Text.size() : Width;
}

static void print(const Table &T, raw_ostream &OS) {
  if (T.Rows.empty())
    return;
  std::vector<std::vector<Cell>> Rows(1);
  for (const Table::Column &Column : T.Columns)
    Rows[0].push_back(Column.Heading);
  append_range(Rows, T.Rows);
  std::vector<size_t> Widths(T.Columns.size());
  for (const std::vector<Cell> &Row : Rows)
    for (auto [Width, Entry] : zip(Widths, Row))
      Width = std::max(Width, getWidth(Entry.Text));

  OS << '\n';
  for (const std::vector<Cell> &Row : Rows) {
    std::string Line;
    for (auto [Column, Width, Entry] : zip(T.Columns, Widths, Row)) {
      std::string Padding(Width - getWidth(Entry.Text), ' ');
      Line += "  " + (Column.Holds == Table::Number ? Padding + Entry.Text
                                                    : Entry.Text + Padding);
    }
    constexpr unsigned BarWidth = 30;
    if (std::optional<double> Share = Row.back().Share)
      Line += "  " +
              std::string(std::lround(std::min(*Share, 1.0) * BarWidth), '#');
    OS << StringRef(Line).rtrim() << '\n';
  }
}

void report::printComparison(ArrayRef<Report> Reports, raw_ostream &OS) {
  OS << "Across generations\n";
  print(tabulateComparison(Reports), OS);
}

void report::printDifference(const Report &Before, const Report &After,
                             raw_ostream &OS) {
  OS << Before.Title << " on " << Before.Gen->Name << ", then " << After.Title
     << " on " << After.Gen->Name << '\n';
  print(tabulateDifference(Before, After), OS);
}

void report::printText(ArrayRef<Report> Reports, raw_ostream &OS) {
  constexpr size_t MaxLines = 20, MaxBuffers = 12;
  if (Reports.size() > 1)
    printComparison(Reports, OS);
  for (const Report &R : Reports) {
    if (Reports.size() > 1)
      OS << '\n';
    OS << R.Title << " on " << R.Gen->Name << '\n'
       << getHeadline(R) << '\n'
       << R.Verdict << '\n';
    for (const std::string &Sentence : R.Advice)
      OS << Sentence << '\n';
    for (const Finding &Found : R.Findings)
      OS << formatFinding(R, Found) << '\n';
    for (const Table &T :
         {tabulateUnits(R), tabulateStalls(R), tabulateCores(R, MaxLines),
          tabulateLinks(R, MaxLines), tabulateKernels(R, MaxLines),
          tabulateLines(R, MaxLines), tabulateScopes(R), tabulateHbm(R),
          tabulateVmem(R, MaxBuffers)})
      print(T, OS);
  }
}
