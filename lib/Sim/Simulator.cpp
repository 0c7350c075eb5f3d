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

struct Simulator::State {
  Error findEntry();
  Error createMemories();
  Error createBinding();
  Error passWords(Core &C);

  SimulatorOptions Options;
  std::unique_ptr<Executable> Code;
  size_t EntryIndex = 0;
  std::optional<System> Chip;
  /// Those of the only core.
  MemorySet Memories;
  /// The HBM that arguments take beyond the program's buffers.
  uint64_t ArgumentBytes = 0;
  std::unique_ptr<Binding> Arrays;
  EntryState Entry;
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

Error Simulator::State::createMemories() {
  Entry.Buffers = Code->getInfo().Buffers;
  // HBM has no stack, so only what buffers and arguments take is mapped.
  uint64_t HbmBytes = 0;
  for (const BufferInfo &Buffer : Entry.Buffers)
    if (Buffer.Space == HBM)
      HbmBytes = std::max(HbmBytes, Buffer.Address + Buffer.Size);
  if (Error Failure = Chip->createMemories(
          alignTo(HbmBytes + ArgumentBytes, RowBytes), /*NumCores=*/1))
    return makeLocatedError(Code->getFileName(), std::move(Failure));
  Memories = Chip->getMemories(0);

  for (auto [Index, Contents] : Code->getProgram().Contents) {
    const BufferInfo &Buffer = Entry.Buffers[Index];
    if (Buffer.Space != Semaphores)
      Memories[Buffer.Space].initialize(Buffer.Address, Buffer.Size, Contents);
    else if (Contents.find_first_not_of('\0') != StringRef::npos)
      return makeLocatedError(Code->getFileName(), "semaphore '" + Buffer.Name +
                                                       "' must start at 0");
  }
  return Error::success();
}

Error Simulator::State::createBinding() {
  const FunctionInfo &Function = Code->getInfo().Functions[EntryIndex];
  BitVector Buffers(Code->getInfo().Buffers.size(), true);
  if (Options.TimingOnly) {
    Relevance Found =
        findRelevance(*Code, Code->getProgram().FunctionStarts[EntryIndex]);
    Code->skipAllBut(Found.Operations);
    Buffers = std::move(Found.Buffers);
  }
  if (Function.Parameters->empty())
    return bindBuffers(*Code, Memories, Buffers).moveInto(Arrays);
  Arrays = bindParameters(*Code, Function, Memories);
  return Error::success();
}

/// Follows TileCallingConv.td.
Error Simulator::State::passWords(Core &C) {
  constexpr size_t NumRegisters = 16;
  Range Stack = C.Map.getStack(SMEM);
  int64_t Address = Stack.End;
  for (auto [Index, Word] : enumerate(Entry.Words)) {
    if (Index < NumRegisters) {
      C.initialize(Tile::S0 + Index, Word);
      continue;
    }
    Address -= sizeof(Word);
    if (Address < Stack.Begin)
      return makeLocatedError(Code->getFileName(),
                              "the arguments overflow the SMEM stack");
    support::endian::write32le(Memories[SMEM].getBytes(Address, sizeof(Word)),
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
  Self->Chip.emplace(Self->Code->getGeneration());
  for (auto Step :
       {&State::findEntry, &State::createMemories, &State::createBinding})
    if (Error Failure = std::invoke(Step, *Self))
      return Failure;
  return Simulator(std::move(Self));
}

Error Simulator::setArguments(ArrayRef<HostArray> Arguments) {
  size_t Count = Self->Arrays->getNumArguments();
  std::vector<HostArray> Completed;
  if (Self->Options.TimingOnly && Arguments.size() < Count) {
    for (const HostArray &Given : Arguments)
      Completed.push_back({Given.Name, Given.Type, Given.Data, nullptr});
    Completed.resize(Count);
    Arguments = Completed;
  }
  if (Arguments.size() != Count)
    return makeLocatedError(Self->Code->getFileName(),
                            formatv("the program takes {0}, but got {1}",
                                    countOf(Count, "argument"),
                                    countOf(Arguments.size(), "input")));
  Self->ArgumentBytes = Self->Arrays->getExtraHbmBytes(Arguments);
  if (Self->ArgumentBytes != 0)
    if (Error Failure = Self->createMemories())
      return Failure;
  return Self->Arrays->bind(Arguments, Self->Entry);
}

Error Simulator::checkResultCount(size_t Count) const {
  if (Self->Options.TimingOnly && Count != 0)
    return makeLocatedError(Self->Code->getFileName(),
                            "a timing-only run has no results");
  return Self->Arrays->checkResultCount(Count);
}

Expected<Statistics> Simulator::run() {
  const Executable &Code = *Self->Code;
  Core &C = Self->Chip->createCore(0, Code,
                                   AddressMap(Self->Entry.Buffers,
                                              Code.getGeneration(),
                                              Self->Entry.GuardBytes),
                                   Self->Options);
  if (Error Failure = Self->passWords(C))
    return Failure;
  C.start(Code.getProgram().FunctionStarts[Self->EntryIndex]);
  if (Error Failure = Self->Chip->run())
    return Failure;
  if (C.Observer) {
    Self->Measured = C.Observer->finish(C.Stats, Self->Entry.Buffers);
    Self->Measured.Findings = C.Watch.takeFindings();
  }
  return C.Stats;
}

const ProgramInfo &Simulator::getInfo() const { return Self->Code->getInfo(); }

const Generation &Simulator::getGeneration() const {
  return Self->Code->getGeneration();
}

const Profile &Simulator::getProfile() const { return Self->Measured; }

Expected<HostType> Simulator::getResultType(size_t Index) {
  return Self->Arrays->getResultType(Index);
}

void Simulator::readResult(size_t Index, MutableArrayRef<uint8_t> Data) {
  Self->Arrays->readResult(Index, Data);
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
