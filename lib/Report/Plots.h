//===- Plots.h - The pictures of the HTML report ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_REPORT_PLOTS_H
#define TILE_LIB_REPORT_PLOTS_H

#include "tile/Report/Report.h"

namespace tile::report {

/// These print SVG elements, which the page's style sheet colours.
void printTimeline(const Report &R, llvm::raw_ostream &OS);
void printRoofline(const Report &R, llvm::raw_ostream &OS);

} // namespace tile::report

#endif // TILE_LIB_REPORT_PLOTS_H
