//===- ReportFuzzer.cpp - Fuzzes the reader of saved reports --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Report/Report.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace tile;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Expected<Report> R =
      parseReport({toStringRef(ArrayRef(Data, Size)), "input"});
  if (!errorToBool(R.takeError()))
    for (ReportFormat Format :
         {ReportFormat::Text, ReportFormat::HTML, ReportFormat::Trace})
      printReports(*R, Format, nulls());
  return 0;
}
