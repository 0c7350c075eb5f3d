//===- tile-sim.cpp - The Tile simulator ----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Sim/HostArray.h"
#include "tile/Sim/Simulator.h"
#include "tile/Support/LocatedError.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace tile;

static cl::OptionCategory Category("Simulator options");
static cl::opt<std::string> ProgramPath(cl::Positional, cl::Required,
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

static Expected<std::unique_ptr<MemoryBuffer>> readFile(StringRef Path) {
  auto File = MemoryBuffer::getFileOrSTDIN(Path, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/false);
  if (!File)
    return makeLocatedError(Path, File.getError().message());
  return std::move(*File);
}

static Error readArguments(Simulator &Sim) {
  std::vector<HostArray> Arguments;
  for (StringRef Path : InputPaths) {
    auto File = readFile(Path);
    if (!File)
      return File.takeError();
    if (Error Failure =
            parseNpy(std::move(*File)).moveInto(Arguments.emplace_back()))
      return makeLocatedError(Path, std::move(Failure));
  }
  return Sim.setArguments(Arguments);
}

/// No file appears until all are complete.
static Error writeOutputs(Simulator &Sim, const Statistics &Stats,
                          StringRef StatsPath) {
  std::vector<std::unique_ptr<FileOutputBuffer>> Files;
  auto Create = [&](StringRef Path, StringRef Text, size_t Room) -> Error {
    if (Error Failure = FileOutputBuffer::create(Path, Text.size() + Room)
                            .moveInto(Files.emplace_back()))
      return makeLocatedError(Path, std::move(Failure));
    copy(Text, Files.back()->getBufferStart());
    return Error::success();
  };
  for (auto [Index, Path] : enumerate(OutputPaths)) {
    Expected<HostType> Type = Sim.getResultType(Index);
    if (!Type)
      return Type.takeError();
    size_t Size = *Type->getSizeInBytes();
    if (Error Failure = Create(Path, getNpyHeader(*Type), Size))
      return Failure;
    Sim.readResult(Index, {Files.back()->getBufferEnd() - Size, Size});
  }
  if (!StatsPath.empty())
    if (Error Failure =
            Create(StatsPath, formatv("{0:2}\n", toJSON(Stats)).str(), 0))
      return Failure;
  for (std::unique_ptr<FileOutputBuffer> &File : Files)
    if (Error Failure = File->commit())
      return makeLocatedError(File->getPath(), std::move(Failure));
  return Error::success();
}

static Error run(StringRef StatsPath) {
  auto Program = readFile(ProgramPath);
  if (!Program)
    return Program.takeError();
  Expected<Simulator> Sim = Simulator::load(**Program, {Entry, MaxCycles, ISA});
  if (!Sim)
    return Sim.takeError();
  if (Error Failure = readArguments(*Sim))
    return Failure;
  if (Error Failure = Sim->checkResultCount(OutputPaths.size()))
    return Failure;
  Expected<Statistics> Stats = Sim->run();
  outs().flush();
  return Stats ? writeOutputs(*Sim, *Stats, StatsPath) : Stats.takeError();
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
  ExitOnError()(run(StatsPath));
}
