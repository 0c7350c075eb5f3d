//===- tile-report.cpp - Shows and compares saved reports -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Report/Report.h"
#include "tile/Support/Files.h"
#include "tile/Support/LocatedError.h"
#include "tile/Support/Parent.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace llvm;
using namespace tile;

static cl::OptionCategory Category("Report options");
static cl::list<std::string> InputPaths(cl::Positional, cl::OneOrMore,
                                        cl::desc("<report.json>..."),
                                        cl::cat(Category));
static cl::opt<std::string> OutputPath("o", cl::desc("Output file"),
                                       cl::value_desc("file"), cl::init("-"),
                                       cl::cat(Category));
static cl::opt<ReportFormat> Format(
    "format",
    cl::desc("What to write; by default, as the extension of -o says"),
    cl::values(clEnumValN(ReportFormat::Text, "text", "Text for a terminal"),
               clEnumValN(ReportFormat::Comparison, "comparison",
                          "Only the table that compares the reports"),
               clEnumValN(ReportFormat::Difference, "difference",
                          "What each source line takes in two reports"),
               clEnumValN(ReportFormat::HTML, "html", "A self-contained page"),
               clEnumValN(ReportFormat::JSON, "json", "JSON"),
               clEnumValN(ReportFormat::Trace, "trace",
                          "A timeline for Perfetto")),
    cl::cat(Category));

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  endWithParent();
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(
      Argc, Argv, "Shows what tile-sim --report=FILE.json has saved\n");
  ExitOnError Exit;
  if (Format == ReportFormat::Difference && InputPaths.size() != 2)
    Exit(makeLocatedError("tile-report", "a difference needs two reports"));
  std::vector<Report> Reports;
  for (StringRef Path : InputPaths)
    Reports.push_back(Exit(parseReport(*Exit(readProgramFile(Path)))));
  OutputFiles Files;
  printReports(Reports,
               Format.getNumOccurrences() ? Format
                                          : getReportFormat(OutputPath),
               Exit(Files.open(OutputPath)));
  Exit(Files.commit());
}
