//===- ProgressLine.cpp - Shows that a long run is alive ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Report/ProgressLine.h"
#include "Wording.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace tile;
using namespace tile::report;

static constexpr StringLiteral EraseLine = "\r\x1b[K";

void ProgressLine::erase() {
  if (std::exchange(IsShown, false))
    (OS << EraseLine).flush();
}

void ProgressLine::update(uint64_t Cycles, StringRef Place) {
  Clock::time_point Now = Clock::now();
  if (Now < NextUpdate || !OS.is_displayed())
    return;
  NextUpdate = Now + std::chrono::milliseconds(200);
  IsShown = true;
  // A line that wraps cannot be erased.
  constexpr size_t MaxPlaceLength = 36;
  OS << EraseLine
     << formatv("{0} cycles in {1:F0} s, at {2}", formatCount(Cycles),
                std::chrono::duration<double>(Now - Start).count(),
                makePrintable(
                    sys::path::filename(Place).take_back(MaxPlaceLength)));
  OS.flush();
}
