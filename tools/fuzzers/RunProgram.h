//===- RunProgram.h - What the fuzzers of programs share --------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TOOLS_FUZZERS_RUNPROGRAM_H
#define TILE_TOOLS_FUZZERS_RUNPROGRAM_H

#include "tile/Report/Report.h"
#include "tile/Sim/Simulator.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/SmallString.h"

namespace tile {

/// Runs the start of a program that takes no arguments. If it ends, its report
/// must print, and read back.
inline void runBriefly(llvm::MemoryBufferRef Program) {
  SimulatorOptions Options;
  Options.MaxCycles = 1000;
  Options.Output = &llvm::nulls();
  Options.Profile = true;
  llvm::Expected<Simulator> Sim = Simulator::load(Program, Options);
  if (errorToBool(Sim.takeError()) || errorToBool(Sim->setArguments({})) ||
      errorToBool(Sim->run().takeError()))
    return;
  // The names of files are the fuzzer's, so none is opened.
  Report R = createReport(Sim->getProfile(), "input",
                          [](llvm::StringRef) { return "one\ntwo\n"; });
  printReports(R, ReportFormat::Text, llvm::nulls());
  printReports(R, ReportFormat::HTML, llvm::nulls());
  llvm::SmallString<0> Saved;
  llvm::raw_svector_ostream OS(Saved);
  printReports(R, ReportFormat::JSON, OS);
  TILE_CHECK(!errorToBool(parseReport({Saved, "saved"}).takeError()),
             "a saved report does not read back");
}

} // namespace tile

#endif // TILE_TOOLS_FUZZERS_RUNPROGRAM_H
