//===- tile-sim.cpp - The Tile simulator ----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Server.h"
#include "tile/Report/ProgressLine.h"
#include "tile/Report/Report.h"
#include "tile/Sim/HostArray.h"
#include "tile/Sim/Simulator.h"
#include "tile/Support/Files.h"
#include "tile/Support/LocatedError.h"
#include "tile/Support/Parent.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Signals.h"
#include <atomic>
#include <csignal>

using namespace llvm;
using namespace tile;

static cl::OptionCategory Category("Simulator options");
static cl::opt<std::string> ProgramPath(cl::Positional,
                                        cl::desc("<assembly or object>"),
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
static cl::opt<bool>
    Serve("serve", cl::desc("Run the programs that come on standard input"),
          cl::cat(Category));
static cl::opt<bool> TimingOnly(
    "timing-only",
    cl::desc("Count cycles without results; '-i _' leaves an input out"),
    cl::cat(Category));
static cl::opt<std::string>
    TopologyName("topology", cl::desc("The chips of the slice, such as 2x4"),
                 cl::value_desc("sizes"), cl::cat(Category));
static cl::list<unsigned>
    Positions("devices", cl::CommaSeparated,
              cl::desc("Which of its devices run the program, in order"),
              cl::value_desc("numbers"), cl::cat(Category));
static cl::list<std::string> ReportPaths(
    "report", cl::ValueOptional,
    cl::desc("Print a report, or write it to a .html, .json or text file"),
    cl::value_desc("file"), cl::cat(Category));
static cl::opt<ReportFormat> Format(
    "report-format", cl::desc("What to write, if not as the extension says"),
    cl::values(clEnumValN(ReportFormat::Text, "text", "Text for a terminal"),
               clEnumValN(ReportFormat::HTML, "html", "A self-contained page"),
               clEnumValN(ReportFormat::JSON, "json", "JSON")),
    cl::cat(Category));
static cl::opt<std::string>
    ReportTitle("report-title", cl::desc("What reports call the program"),
                cl::value_desc("text"), cl::cat(Category));
static cl::opt<std::string> TracePath("trace",
                                      cl::desc("Write a timeline for Perfetto"),
                                      cl::value_desc("file.json"),
                                      cl::cat(Category));
static cl::opt<int>
    ProgressDescriptor("progress-fd",
                       cl::desc("Show progress here, if it is a terminal"),
                       cl::init(2), cl::cat(Category));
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
  bool needProfile() const { return Trace || !Reports.empty(); }

  OutputFiles Files;
  std::vector<raw_ostream *> Results, Reports;
  raw_ostream *Stats = nullptr, *Trace = nullptr;
};
} // namespace

Error Outputs::open(StringRef StatsPath) {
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
    if (TimingOnly && Path == "_") {
      Arguments.emplace_back();
      continue;
    }
    auto File = readDataFile(Path);
    if (!File)
      return File.takeError();
    if (Error Failure =
            parseNpy(std::move(*File)).moveInto(Arguments.emplace_back()))
      return makeLocatedError(Path, std::move(Failure));
  }
  return Sim.setArguments(Arguments);
}

static Error writeOutputs(Simulator &Sim, const Statistics &Stats,
                          Outputs &Out) {
  for (auto [Index, Stream] : enumerate(Out.Results))
    if (Error Failure = Sim.writeResult(Index, *Stream))
      return Failure;
  if (Out.Stats)
    *Out.Stats << formatv("{0:2}\n", toJSON(Stats));
  if (Out.needProfile()) {
    Report R = createReport(Sim.getProfile(), ReportTitle.empty()
                                                  ? ProgramPath.getValue()
                                                  : ReportTitle.getValue());
    for (auto [Path, Stream] : zip(ReportPaths, Out.Reports))
      printReports(R,
                   Format.getNumOccurrences() ? Format : getReportFormat(Path),
                   *Stream);
    if (Out.Trace)
      printReports(R, ReportFormat::Trace, *Out.Trace);
  }
  return Out.Files.commit();
}

static Error run(StringRef StatsPath) {
  auto Program = readProgramFile(ProgramPath);
  if (!Program)
    return Program.takeError();
  Outputs Out;
  if (Error Failure = Out.open(StatsPath))
    return Failure;
  raw_fd_ostream Terminal(ProgressDescriptor, /*shouldClose=*/false);
  ProgressLine Progress(Terminal);
  SimulatorOptions Options{Entry, MaxCycles, ISA};
  Options.Profile = Out.needProfile();
  Options.TimingOnly = TimingOnly;
  Options.Topology = TopologyName;
  Options.Positions = Positions;
  Options.Poll = [&](uint64_t Cycles, StringRef Place) {
    Progress.update(Cycles, Place);
    return !IsInterrupted;
  };
  Expected<Simulator> Sim = Simulator::load(**Program, Options);
  if (!Sim)
    return Sim.takeError();
  if (Error Failure = readArguments(*Sim))
    return Failure;
  if (Error Failure = Sim->setResultCount(OutputPaths.size()))
    return Failure;

  sys::SetInterruptFunction([] { IsInterrupted = true; });
  Expected<Statistics> Stats = Sim->run();
  sys::SetInterruptFunction(nullptr);
  Progress.erase();
  outs().flush();
  if (!Stats)
    return Stats.takeError();
  if (IsInterrupted)
    return makeLocatedError(ProgramPath, "interrupted");
  return writeOutputs(*Sim, *Stats, Out);
}

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  endWithParent();
  // LLVM has an option of this name too, for its own statistics.
  cl::getRegisteredOptions().lookup("stats-json")->removeArgument();
  cl::opt<std::string> StatsPath("stats-json",
                                 cl::desc("Write cycles and stalls here"),
                                 cl::value_desc("file"), cl::cat(Category));
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv, "Tile simulator\n");
  if (Serve)
    serve({Entry, MaxCycles, ISA});
  ExitOnError Exit;
  if (!ProgramPath.getNumOccurrences())
    Exit(makeLocatedError("tile-sim", "no program is given"));
  Exit.setExitCodeMapper(
      [](const Error &) { return IsInterrupted ? 128 + SIGINT : 1; });
  Exit(run(StatsPath));
}
