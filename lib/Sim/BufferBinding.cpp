//===- BufferBinding.cpp - Arguments and results in buffers ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Binding.h"
#include "DeviceArray.h"
#include "tile/Support/LocatedError.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

using namespace llvm;
using namespace tile;
using namespace tile::sim;

namespace {
struct BufferBinding : Binding {
  size_t getNumArguments() const override { return Arguments.size(); }
  Error bind(ArrayRef<HostArray> Arrays, EntryState &) override;
  Error checkResultCount(size_t Count) const override;
  Expected<HostType> getResultType(size_t Index) override;
  void readResult(size_t Index, MutableArrayRef<uint8_t> Data) override {
    Results[Index].read(cantFail(getResultType(Index)), Memories, Data);
  }

  StringRef FileName;
  MemorySet Memories;
  std::vector<DeviceArray> Arguments, Results;
  /// By argument.
  BitVector Matters;
};
} // namespace

Error BufferBinding::bind(ArrayRef<HostArray> Arrays, EntryState &) {
  for (auto [Index, Argument, Array] : enumerate(Arguments, Arrays)) {
    if (Array.isAbsent() && Matters[Index])
      return makeLocatedError(
          FileName,
          formatv("argument {0} ({1}) can decide a branch, an address "
                  "or a check, so it needs an input",
                  Index, Argument.describeType()));
    if (!Array.isAbsent() && !Argument.accepts(Array.Type))
      return makeLocatedError(
          Array.Name,
          formatv("argument {0} must be {1}, but the array is {2}", Index,
                  Argument.describeType(), Array.Type.str()));
  }
  for (unsigned Index : Matters.set_bits())
    Arguments[Index].write(Arrays[Index], Memories);
  return Error::success();
}

Error BufferBinding::checkResultCount(size_t Count) const {
  if (Count == 0 || Count == Results.size())
    return Error::success();
  return makeLocatedError(FileName, formatv("the program has {0}, but got {1}",
                                            countOf(Results.size(), "result"),
                                            countOf(Count, "output")));
}

Expected<HostType> BufferBinding::getResultType(size_t Index) {
  Expected<HostType> Type = Results[Index].readType(Memories);
  if (!Type)
    return makeLocatedError(FileName, Type.takeError());
  return Type;
}

using NumberField = std::optional<uint64_t> BufferInfo::*;

/// The arrays of the buffers that have a \p Number, in its order.
static Error collectArrays(const Executable &Code, StringRef Noun,
                           NumberField Number, NumberField ShapeNumber,
                           std::vector<DeviceArray> &Arrays) {
  std::multimap<uint64_t, const BufferInfo *> Numbered;
  std::map<uint64_t, const BufferInfo *> Shapes;
  for (const BufferInfo &Buffer : Code.getInfo().Buffers) {
    if (Buffer.Space == Semaphores)
      continue;
    if (Buffer.*Number)
      Numbered.emplace(*(Buffer.*Number), &Buffer);
    if (Buffer.*ShapeNumber)
      Shapes[*(Buffer.*ShapeNumber)] = &Buffer;
  }
  for (auto [Index, Buffer] : Numbered) {
    if (Index != Arrays.size())
      return createStringError("the " + Noun +
                               " numbers must count from 0, each once");
    Expected<DeviceArray> Array =
        DeviceArray::create(*Buffer, Shapes[Index], Code.getGeneration());
    if (!Array)
      return Array.takeError();
    Arrays.push_back(std::move(*Array));
  }
  return Error::success();
}

Expected<std::unique_ptr<Binding>> sim::bindBuffers(const Executable &Code,
                                                    MemorySet Memories,
                                                    const BitVector &Relevant) {
  auto Self = std::make_unique<BufferBinding>();
  Self->FileName = Code.getFileName();
  Self->Memories = Memories;
  if (Error Failure =
          collectArrays(Code, "argument", &BufferInfo::Argument,
                        &BufferInfo::ArgumentShape, Self->Arguments))
    return makeLocatedError(Self->FileName, std::move(Failure));
  if (Error Failure = collectArrays(Code, "result", &BufferInfo::Result,
                                    &BufferInfo::ResultShape, Self->Results))
    return makeLocatedError(Self->FileName, std::move(Failure));
  Self->Matters.resize(Self->Arguments.size());
  for (auto [Index, Buffer] : enumerate(Code.getInfo().Buffers))
    for (std::optional<uint64_t> Number :
         {Buffer.Argument, Buffer.ArgumentShape})
      if (Relevant[Index] && Buffer.Space != Semaphores && Number &&
          *Number < Self->Arguments.size())
        Self->Matters.set(*Number);
  return Self;
}
