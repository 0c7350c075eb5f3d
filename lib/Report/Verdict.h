//===- Verdict.h - What binds a run, and what would help --------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_REPORT_VERDICT_H
#define TILE_LIB_REPORT_VERDICT_H

#include "tile/Report/Report.h"

namespace tile::report {

/// Sets the limit and the verdict of \p R, once it has its costs.
void judge(Report &R);
/// Sets its advice, once it also has its buffers.
void advise(Report &R);

/// Such as ", most of all at kernel.py:12".
std::string
findWorstLine(const Report &R,
              llvm::function_ref<double(const Report::Cost &)> GetCycles);

} // namespace tile::report

#endif // TILE_LIB_REPORT_VERDICT_H
