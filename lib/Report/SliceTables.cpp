//===- SliceTables.cpp - Tables of cores and links ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"
#include "Wording.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::report;

using enum Table::Kind;

/// Keeps the rows whose last figure is largest.
static Table shorten(Table Whole, size_t MaxRows) {
  if (Whole.Rows.size() <= MaxRows)
    return Whole;
  std::ranges::sort(
      Whole.Rows, std::greater(),
      [](const std::vector<Cell> &Row) { return Row.back().Share; });
  std::vector<Cell> Rest(Whole.Columns.size(), "");
  Rest.front() = formatv("({0} more)", Whole.Rows.size() - MaxRows).str();
  Whole.Rows.erase(Whole.Rows.begin() + MaxRows, Whole.Rows.end());
  Whole.Rows.push_back(std::move(Rest));
  return Whole;
}

Table report::tabulateCores(const Report &R, size_t MaxRows) {
  Table Cores{{{"Core", Words},
               {"Cycles", Number},
               {"Bundles", Number},
               {"HBM", Number},
               {"Waits for others", Number},
               {"Exposed", Number}}};
  for (const Profile::CoreUse &Next : R.Cores) {
    const Statistics &Own = Next.Stats;
    double Waits = Own.Stalls[unsigned(StallCause::Peer)];
    Cores.Rows.push_back({formatCore(R, Next), formatCount(Own.Cycles),
                          formatCount(Own.Bundles),
                          formatSize(Own.HbmBytesRead + Own.HbmBytesWritten),
                          formatCount(Waits), Cell(Waits / R.Stats.Cycles)});
  }
  return shorten(std::move(Cores), MaxRows);
}

Table report::tabulateLinks(const Report &R, size_t MaxRows) {
  Table Links{{{"Link", Words},
               {"Moved", Number},
               {"Busy cycles", Number},
               {"Use", Number}}};
  for (const Profile::LinkUse &Next : R.Links)
    Links.Rows.push_back({formatLink(Next), formatSize(Next.Bytes),
                          formatCount(Next.BusyCycles),
                          Cell(Next.BusyCycles / R.Stats.Cycles)});
  return shorten(std::move(Links), MaxRows);
}
