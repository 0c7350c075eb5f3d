//===- Wording.h - Names and numbers for people to read ---------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_REPORT_WORDING_H
#define TILE_LIB_REPORT_WORDING_H

#include "tile/Report/Report.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace tile::report {

struct Term {
  /// In JSON.
  llvm::StringLiteral Key;
  /// For people.
  llvm::StringLiteral Name;
};

const Term &getTerm(Resource Kind);
/// The name completes "waiting for".
llvm::StringRef getStallName(StallCause Cause);

/// The resource that is busy for the most cycles.
Resource findBusiest(const BusyCycles &Busy);
StallCause findMainCause(const StallCycles &Stalls);

/// Replaces control characters and invalid UTF-8.
std::string makePrintable(llvm::StringRef Text);

/// Such as "1,234,567", "12.5%", "1.5 MiB", "3.2 us" and "kernel.py:12".
std::string formatCount(double Count);
std::string formatShare(double Share);
std::string formatSize(uint64_t Bytes);
std::string formatTime(double Seconds);
std::string formatLine(llvm::StringRef File, uint64_t Line);

/// Such as "Warning at kernel.py:12, 3 times: ...".
std::string formatFinding(const Report &R, const Finding &Found);

/// The cycles and the time, beside the floor.
std::string getHeadline(const Report &R);

std::string formatCore(const Profile &Run, const Profile::CoreUse &Core);
std::string formatLink(const Profile::LinkUse &Link);

} // namespace tile::report

#endif // TILE_LIB_REPORT_WORDING_H
