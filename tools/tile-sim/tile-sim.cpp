//===- tile-sim.cpp - The Tile simulator ----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Report/ProgressLine.h"
#include "tile/Report/Report.h"
#include "tile/Sim/HostArray.h"
#include "tile/Sim/Simulator.h"
#include "tile/Support/Files.h"
#include "tile/Support/LocatedError.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include <atomic>
#include <csignal>

using namespace llvm;
using namespace tile;

static cl::OptionCategory Category("Simulator options");
static cl::list<std::string> ProgramPaths(cl::Positional, cl::OneOrMore,
                                          cl::desc("<assembly or object>..."),
                                          cl::cat(Category));
static cl::opt<std::string>
    Entry("entry", cl::desc("The function to run, if several are visible"),
          cl::value_desc("name"), cl::cat(Category));
static cl::list<std::string> InputPaths("i", cl::desc("The next argument"),
                                        cl::value_desc("file.npy"),
                                        cl::cat(Category));
static cl::list<std::string> OutputPaths("o", cl::desc("The next result"),
                                         cl::value_desc("file.npy"),
                                         cl::cat(Category));
static cl::list<std::string> ReportPaths(
    "report", cl::ValueOptional,
    cl::desc("Print a report, or write it as .html, .json or text; with "
             "several programs, it compares them"),
    cl::value_desc("file"), cl::cat(Category));
static cl::opt<std::string> TracePath("trace",
                                      cl::desc("Write a timeline for Perfetto"),
                                      cl::value_desc("file.json"),
                                      cl::cat(Category));
static cl::opt<uint64_t> MaxCycles("max-cycles",
                                   cl::desc("Fail if the run takes longer"),
                                   cl::init(SimulatorOptions().MaxCycles),
                                   cl::cat(Category));
static cl::opt<HostISA>
    ISA("host-isa", cl::desc("The widest host instructions to use"),
        cl::values(clEnumValN(HostISA::Portable, "portable", "No extensions"),
                   clEnumValN(HostISA::AVX2, "avx2", "AVX2 and FMA"),
                   clEnumValN(HostISA::AVX512, "avx512", "AVX-512")),
        cl::init(SimulatorOptions().ISA), cl::cat(Category));

static std::atomic<bool> IsInterrupted;

namespace {
/// The files are opened first, so that a mistyped path does not cost a run.
struct Outputs {
  Error open(StringRef StatsPath);

  OutputFiles Files;
  std::vector<raw_ostream *> Results, Reports;
  raw_ostream *Stats = nullptr, *Trace = nullptr;
};
} // namespace

Error Outputs::open(StringRef StatsPath) {
  if (ProgramPaths.size() > 1 && (ReportPaths.empty() || !OutputPaths.empty() ||
                                  !StatsPath.empty() || !TracePath.empty()))
    return makeLocatedError("tile-sim",
                            "several programs need --report, and cannot share "
                            "-o, --stats-json or --trace");
  SmallVector<std::pair<StringRef, raw_ostream **>> Wanted;
  Results.resize(OutputPaths.size());
  for (auto [Path, Stream] : zip(OutputPaths, Results))
    Wanted.push_back({Path, &Stream});
  Reports.resize(ReportPaths.size());
  for (auto [Path, Stream] : zip(ReportPaths, Reports))
    Wanted.push_back({Path.empty() ? "-" : StringRef(Path), &Stream});
  if (!StatsPath.empty())
    Wanted.push_back({StatsPath, &Stats});
  if (!TracePath.empty())
    Wanted.push_back({TracePath, &Trace});
  for (auto [Path, Stream] : Wanted) {
    Expected<raw_ostream &> File = Files.open(Path);
    if (!File)
      return File.takeError();
    *Stream = &*File;
  }
  return Error::success();
}

static Error readArguments(Simulator &Sim) {
  std::vector<HostArray> Arguments;
  for (StringRef Path : InputPaths) {
    auto File = MemoryBuffer::getFileOrSTDIN(Path, /*IsText=*/false,
                                             /*RequiresNullTerminator=*/false);
    if (!File)
      return makeLocatedError(Path, File.getError().message());
    if (Error Failure =
            parseNpy(std::move(*File)).moveInto(Arguments.emplace_back()))
      return makeLocatedError(Path, std::move(Failure));
  }
  return Sim.setArguments(Arguments);
}

static Error simulate(StringRef Path, Outputs &Out,
                      std::vector<Report> &Reports) {
  auto Program = readProgramFile(Path);
  if (!Program)
    return Program.takeError();
  std::optional<ProgressLine> Progress(std::in_place);
  SimulatorOptions Options{Entry, MaxCycles, ISA};
  Options.Profile = Out.Trace || !Out.Reports.empty();
  Options.Poll = [&](uint64_t Cycles, StringRef Place) {
    Progress->update(Cycles, Place);
    return !IsInterrupted;
  };
  Expected<Simulator> Sim = Simulator::load(**Program, Options);
  if (!Sim)
    return Sim.takeError();
  if (Error Failure = readArguments(*Sim))
    return Failure;
  if (Error Failure = Sim->checkResultCount(Out.Results.size()))
    return Failure;

  sys::SetInterruptFunction([] { IsInterrupted = true; });
  Expected<Statistics> Stats = Sim->run();
  sys::SetInterruptFunction(nullptr);
  Progress.reset();
  outs().flush();
  if (!Stats)
    return Stats.takeError();
  if (IsInterrupted)
    return makeLocatedError(Path, "interrupted");

  for (auto [Index, Stream] : enumerate(Out.Results))
    if (Error Failure = Sim->writeResult(Index, *Stream))
      return Failure;
  if (Out.Stats)
    *Out.Stats << formatv("{0:2}\n", toJSON(*Stats));
  if (Options.Profile)
    Reports.push_back(createReport(Sim->getProfile()));
  return Error::success();
}

static Error run(StringRef StatsPath) {
  Outputs Out;
  if (Error Failure = Out.open(StatsPath))
    return Failure;
  std::vector<Report> Reports;
  for (StringRef Path : ProgramPaths)
    if (Error Failure = simulate(Path, Out, Reports))
      return Failure;
  for (auto [Path, Stream] : zip(ReportPaths, Out.Reports)) {
    std::string Kind = sys::path::extension(Path).lower();
    if (Kind == ".html" || Kind == ".htm")
      printHTML(Reports, *Stream);
    else if (Kind != ".json")
      printText(Reports, *Stream);
    else
      *Stream << formatv("{0:2}\n", Reports.size() == 1 ? toJSON(Reports[0])
                                                        : json::Value(Reports));
  }
  if (Out.Trace)
    printTrace(Reports[0], *Out.Trace);
  return Out.Files.commit();
}

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  // LLVM has an option of this name too, for its own statistics.
  cl::getRegisteredOptions().lookup("stats-json")->removeArgument();
  cl::opt<std::string> StatsPath("stats-json",
                                 cl::desc("Write cycles and stalls here"),
                                 cl::value_desc("file"), cl::cat(Category));
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv, "Tile simulator\n");
  ExitOnError Exit;
  Exit.setExitCodeMapper(
      [](const Error &) { return IsInterrupted ? 128 + SIGINT : 1; });
  Exit(run(StatsPath));
}
