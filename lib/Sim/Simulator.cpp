//===- Simulator.cpp - Runs a Tile program --------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Sim/Simulator.h"
#include "Binding.h"
#include "Executable.h"
#include "Relevance.h"
#include "System.h"
#include "tile/Support/LocatedError.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

HostISA tile::getBestHostISA() {
  StringMap<bool> Features = sys::getHostCPUFeatures();
  auto HasAll = [&](ArrayRef<StringRef> Names) {
    return all_of(Names, [&](StringRef Name) { return Features.lookup(Name); });
  };
  if (!HasAll({"avx2", "fma"}))
    return HostISA::Portable;
  return HasAll({"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"})
             ? HostISA::AVX512
             : HostISA::AVX2;
}

namespace {
/// How the host's arrays reach one device.
struct Port {
  Device *Home;
  std::unique_ptr<Binding> Arrays = nullptr;
  EntryState Entry = {};
};
} // namespace

struct Simulator::State {
  Error findEntry();
  Error createSystem();
  /// \p ArgumentBytes is the HBM that arguments take beyond the buffers.
  Error createMemories(Port &Of, uint64_t ArgumentBytes);
  Error createBindings();
  Error passWords(Core &C, ArrayRef<uint32_t> Words);
  /// The binding of a result, and its number there.
  std::pair<Binding *, size_t> findResult(size_t Index) const {
    return {Ports[Index / NumResults].Arrays.get(), Index % NumResults};
  }

  SimulatorOptions Options;
  std::unique_ptr<Executable> Code;
  size_t EntryIndex = 0;
  std::optional<System> Slice;
  std::vector<Port> Ports;
  /// Those that each device is asked for.
  size_t NumResults = SIZE_MAX;
  Profile Measured;
};

Error Simulator::State::findEntry() {
  SmallVector<StringRef> Visible;
  size_t NumMatches = 0;
  for (auto [Index, Function] : enumerate(Code->getInfo().Functions)) {
    if (!Function.Parameters)
      continue;
    Visible.push_back(Function.Name);
    if (Options.Entry.empty() || Options.Entry == Function.Name) {
      EntryIndex = Index;
      ++NumMatches;
    }
  }
  auto Fail = [&](const Twine &Message) {
    return makeLocatedError(Code->getFileName(), Message);
  };
  if (Visible.empty())
    return Fail("the program has no externally visible function");
  if (NumMatches != 1)
    return Fail((NumMatches == 0 ? "no externally visible function is named '" +
                                       Options.Entry + "'"
                                 : "several functions are externally visible") +
                "; choose with --entry among " + join(Visible, ", "));
  if (Code->getProgram().FunctionStarts[EntryIndex] == Code->getNumBundles())
    return Fail("the entry has no bundles");
  return Error::success();
}

Error Simulator::State::createSystem() {
  const Generation &Gen = Code->getGeneration();
  uint64_t Count = Code->getInfo().Slice.Devices;
  Expected<Topology> Shape = Options.Topology.empty()
                                 ? Topology::getDefault(Gen, Count)
                                 : Topology::parse(Gen, Options.Topology);
  if (!Shape)
    return makeLocatedError(Code->getFileName(), Shape.takeError());
  std::vector<unsigned> Positions = Options.Positions;
  if (Positions.empty())
    append_range(Positions, seq<unsigned>(Count));
  if (Positions.size() != Count ||
      DenseSet<uint64_t>(Positions.begin(), Positions.end()).size() != Count ||
      *max_element(Positions) >= Shape->getNumDevices())
    return makeLocatedError(Code->getFileName(),
                            formatv("the program needs {0}, each a different "
                                    "one of the {1} that the slice {2} has",
                                    countOf(Count, "device"),
                                    Shape->getNumDevices(), Shape->getName()));
  for (Device &Home : Slice.emplace(*Code, Options, *Shape, Positions).Devices)
    if (Error Failure = createMemories(Ports.emplace_back(Port{&Home}), 0))
      return Failure;
  return Error::success();
}

Error Simulator::State::createMemories(Port &Of, uint64_t ArgumentBytes) {
  Of.Entry.Buffers = Code->getInfo().Buffers;
  // HBM has no stack, so only what buffers and arguments take is mapped.
  uint64_t HbmBytes = 0;
  for (const BufferInfo &Buffer : Of.Entry.Buffers)
    if (Buffer.Space == HBM)
      HbmBytes = std::max(HbmBytes, Buffer.Address + Buffer.Size);
  if (Error Failure = Slice->createMemories(
          *Of.Home, alignTo(HbmBytes + ArgumentBytes, RowBytes)))
    return makeLocatedError(Code->getFileName(), std::move(Failure));

  for (auto [Index, Contents] : Code->getProgram().Contents) {
    const BufferInfo &Buffer = Of.Entry.Buffers[Index];
    if (Buffer.Space != Semaphores)
      Of.Home->getMemories(0)[Buffer.Space].initialize(Buffer.Address,
                                                       Buffer.Size, Contents);
    else if (Contents.find_first_not_of('\0') != StringRef::npos)
      return makeLocatedError(Code->getFileName(), "semaphore '" + Buffer.Name +
                                                       "' must start at 0");
  }
  return Error::success();
}

Error Simulator::State::createBindings() {
  const FunctionInfo &Function = Code->getInfo().Functions[EntryIndex];
  BitVector Buffers(Code->getInfo().Buffers.size(), true);
  if (Options.TimingOnly) {
    Relevance Found =
        findRelevance(*Code, Code->getProgram().FunctionStarts[EntryIndex]);
    Code->skipAllBut(Found.Operations);
    Buffers = std::move(Found.Buffers);
  }
  for (Port &Next : Ports) {
    MemorySet Memories = Next.Home->getMemories(0);
    if (!Function.Parameters->empty())
      Next.Arrays = bindParameters(*Code, Function, Memories);
    else if (Error Failure =
                 bindBuffers(*Code, Memories, Buffers).moveInto(Next.Arrays))
      return Failure;
  }
  return Error::success();
}

/// Follows TileCallingConv.td.
Error Simulator::State::passWords(Core &C, ArrayRef<uint32_t> Words) {
  constexpr size_t NumRegisters = 16;
  Range Stack = C.Map.getStack(SMEM);
  int64_t Address = Stack.End;
  for (auto [Index, Word] : enumerate(Words)) {
    if (Index < NumRegisters) {
      C.initialize(Tile::S0 + Index, Word);
      continue;
    }
    Address -= sizeof(Word);
    if (Address < Stack.Begin)
      return makeLocatedError(Code->getFileName(),
                              "the arguments overflow the SMEM stack");
    support::endian::write32le(C.Memories[SMEM].getBytes(Address, sizeof(Word)),
                               Word);
  }
  return Error::success();
}

Simulator::Simulator(std::unique_ptr<State> Self) : Self(std::move(Self)) {}
Simulator::Simulator(Simulator &&) = default;
Simulator::~Simulator() = default;

Expected<Simulator> Simulator::load(MemoryBufferRef Program,
                                    const SimulatorOptions &Options) {
  auto Self = std::make_unique<State>();
  Self->Options = Options;
  Self->Options.ISA = std::min(Options.ISA, getBestHostISA());
  if (Error Failure =
          Executable::load(Program, Self->Options.ISA).moveInto(Self->Code))
    return Failure;
  for (auto Step :
       {&State::findEntry, &State::createSystem, &State::createBindings})
    if (Error Failure = std::invoke(Step, *Self))
      return Failure;
  return Simulator(std::move(Self));
}

Error Simulator::setArguments(ArrayRef<HostArray> Arguments) {
  size_t Count = Self->Ports.front().Arrays->getNumArguments();
  std::vector<HostArray> Completed;
  if (Self->Options.TimingOnly && Arguments.size() < Count) {
    for (const HostArray &Given : Arguments)
      Completed.push_back({Given.Name, Given.Type, Given.Data, nullptr});
    Completed.resize(Count);
    Arguments = Completed;
  }
  size_t NumDevices = Self->Ports.size();
  if (Arguments.size() != Count && Arguments.size() != Count * NumDevices)
    return makeLocatedError(
        Self->Code->getFileName(),
        formatv(
            "the program takes {0}{1}, but got {2}", countOf(Count, "argument"),
            NumDevices == 1 ? ""
                            : " on each of " + countOf(NumDevices, "device"),
            countOf(Arguments.size(), "input")));
  for (auto [Number, Next] : enumerate(Self->Ports)) {
    ArrayRef<HostArray> Own =
        Arguments.slice(Arguments.size() == Count ? 0 : Number * Count, Count);
    if (uint64_t Bytes = Next.Arrays->getExtraHbmBytes(Own))
      if (Error Failure = Self->createMemories(Next, Bytes))
        return Failure;
    if (Error Failure = Next.Arrays->bind(Own, Next.Entry))
      return Failure;
  }
  return Error::success();
}

Error Simulator::setResultCount(size_t Count) {
  if (Self->Options.TimingOnly && Count != 0)
    return makeLocatedError(Self->Code->getFileName(),
                            "a timing-only run has no results");
  size_t NumDevices = Self->Ports.size();
  if (Count % NumDevices != 0)
    return makeLocatedError(
        Self->Code->getFileName(),
        formatv("each of the {0} devices gives its results, but there are {1}",
                NumDevices, countOf(Count, "output")));
  Self->NumResults = Count / NumDevices;
  return Self->Ports.front().Arrays->checkResultCount(Self->NumResults);
}

Expected<Statistics> Simulator::run() {
  const Executable &Code = *Self->Code;
  for (Port &Next : Self->Ports)
    for (unsigned Number : seq(Code.getInfo().Slice.Cores)) {
      // Each core starts with the constants and arguments in its own memories.
      if (Number != 0)
        for (AddressSpace Space : {VMEM, SMEM})
          Next.Home->getMemories(Number)[Space].assign(
              Next.Home->getMemories(0)[Space]);
      Core &C = Self->Slice->addCore(
          *Next.Home, AddressMap(Next.Entry.Buffers, Code.getGeneration(),
                                 Next.Entry.GuardBytes));
      if (Error Failure = Self->passWords(C, Next.Entry.Words))
        return Failure;
      C.start(Code.getProgram().FunctionStarts[Self->EntryIndex]);
    }
  Expected<Statistics> Stats = Self->Slice->run();
  if (Stats && Self->Options.Profile)
    Self->Measured =
        Self->Slice->takeProfile(*Stats, Self->Ports.front().Entry.Buffers);
  return Stats;
}

const ProgramInfo &Simulator::getInfo() const { return Self->Code->getInfo(); }

const Generation &Simulator::getGeneration() const {
  return Self->Code->getGeneration();
}

const Profile &Simulator::getProfile() const { return Self->Measured; }

Expected<HostType> Simulator::getResultType(size_t Index) {
  auto [Arrays, Number] = Self->findResult(Index);
  return Arrays->getResultType(Number);
}

void Simulator::readResult(size_t Index, MutableArrayRef<uint8_t> Data) {
  auto [Arrays, Number] = Self->findResult(Index);
  Arrays->readResult(Number, Data);
}

Error Simulator::writeResult(size_t Index, raw_ostream &OS) {
  Expected<HostType> Type = getResultType(Index);
  if (!Type)
    return Type.takeError();
  uint64_t Size = *Type->getSizeInBytes();
  Expected<SparseBytes> Data = SparseBytes::create(Size);
  if (!Data)
    return makeLocatedError(Self->Code->getFileName(), Data.takeError());
  readResult(Index, {Data->data(), Size});
  OS << getNpyHeader(*Type) << toStringRef(ArrayRef(Data->data(), Size));
  return Error::success();
}
