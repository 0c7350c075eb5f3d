//===- Tables.h - The tables that text and HTML share -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_REPORT_TABLES_H
#define TILE_LIB_REPORT_TABLES_H

#include "tile/Report/Report.h"
#include <optional>
#include <string>
#include <vector>

namespace tile::report {

struct Cell {
  Cell(std::string Text) : Text(std::move(Text)) {}
  Cell(llvm::StringRef Text) : Text(Text) {}
  Cell(const char *Text) : Text(Text) {}
  /// A share of some whole, which is drawn as a bar too.
  explicit Cell(double Share);

  std::string Text;
  std::optional<double> Share;
};

struct Table {
  enum Kind : uint8_t { Words, Number, Code };
  struct Column {
    llvm::StringRef Heading;
    Kind Holds;
  };

  std::vector<Column> Columns;
  std::vector<std::vector<Cell>> Rows = {};
};

Table tabulateUnits(const Report &R);
Table tabulateStalls(const Report &R);
/// The lines after the first \p MaxRows share a row.
Table tabulateLines(const Report &R, size_t MaxRows);
Table tabulateScopes(const Report &R);
/// Likewise for the kernels. It has no rows if only one ran.
Table tabulateKernels(const Report &R, size_t MaxRows);
/// Likewise for the buffers.
Table tabulateVmem(const Report &R, size_t MaxRows);
Table tabulateHbm(const Report &R);
/// These have no rows for a lone core, and else those that are busiest.
Table tabulateCores(const Report &R, size_t MaxRows);
Table tabulateLinks(const Report &R, size_t MaxRows);
Table tabulateDifference(const Report &Before, const Report &After);
Table tabulateComparison(llvm::ArrayRef<Report> Reports);

} // namespace tile::report

#endif // TILE_LIB_REPORT_TABLES_H
