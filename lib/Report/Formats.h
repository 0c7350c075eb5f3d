//===- Formats.h - The printers of reports ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_REPORT_FORMATS_H
#define TILE_LIB_REPORT_FORMATS_H

#include "tile/Report/Report.h"

namespace tile::report {

void printText(llvm::ArrayRef<Report> Reports, llvm::raw_ostream &OS);
void printComparison(llvm::ArrayRef<Report> Reports, llvm::raw_ostream &OS);
void printHTML(llvm::ArrayRef<Report> Reports, llvm::raw_ostream &OS);
void printDifference(const Report &Before, const Report &After,
                     llvm::raw_ostream &OS);
void printJSON(llvm::ArrayRef<Report> Reports, llvm::raw_ostream &OS);
void printTrace(llvm::ArrayRef<Report> Reports, llvm::raw_ostream &OS);

} // namespace tile::report

#endif // TILE_LIB_REPORT_FORMATS_H
