//===- ParameterBinding.cpp - Scalar and pointer arguments ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Binding.h"
#include "DeviceArray.h"
#include "tile/Support/LocatedError.h"
#include "llvm/ADT/APInt.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

namespace {
class ParameterBinding : public Binding {
public:
  ParameterBinding(const Executable &Code, ArrayRef<std::string> Parameters,
                   MemorySet Memories)
      : Code(Code), Parameters(Parameters), Memories(Memories) {}

  size_t getNumArguments() const override { return Parameters.size(); }
  uint64_t getExtraHbmBytes(ArrayRef<HostArray> Arguments) const override;
  Error bind(ArrayRef<HostArray> Arguments, EntryState &Entry) override;
  Error checkResultCount(size_t Count) const override;
  Expected<HostType> getResultType(size_t Index) override {
    return Arrays[Index].Type;
  }
  void readResult(size_t Index, MutableArrayRef<uint8_t> Data) override {
    copy(Arrays[Index].Bytes, Data.begin());
  }

private:
  struct PlacedArray {
    HostType Type;
    ArrayRef<uint8_t> Bytes;
  };

  Error passArray(size_t Index, AddressSpace Space, const HostArray &Array,
                  EntryState &Entry);

  const Executable &Code;
  ArrayRef<std::string> Parameters;
  MemorySet Memories;
  std::vector<PlacedArray> Arrays;
};
} // namespace

static constexpr uint64_t ArrayAlignment = 4096;
static constexpr uint64_t MaxGuardBytes = 1 << 20;

static void appendWords(const APInt &Value, std::vector<uint32_t> &Words) {
  for (unsigned Bit = 0; Bit != Value.getBitWidth(); Bit += 32)
    Words.push_back(Value.extractBitsAsZExtValue(32, Bit));
}

/// LLVM's integers have no sign, so either kind of integer will do, and any
/// width if the value fits.
static std::optional<APInt> convertScalar(StringRef Parameter,
                                          const HostArray &Array) {
  const HostType &Type = Array.Type;
  APInt Value(8 * Type.ElementBytes, 0);
  LoadIntFromMemory(Value, Array.Data.data(), Type.ElementBytes);

  constexpr unsigned MaxBits = 1024;
  StringRef Width = Parameter;
  bool IsUnsigned = Width.consume_front("u");
  unsigned Bits;
  if (!Width.consume_front("i") || Width.getAsInteger(10, Bits) || Bits == 0 ||
      Bits > MaxBits) {
    std::optional<ElementType> Float = ElementType::parse(Parameter);
    if (!Float || !Float->matches(Type))
      return std::nullopt;
    return Value.zext(alignTo(Value.getBitWidth(), 32));
  }

  if (Type.Kind == HostType::Float || Type.Kind == HostType::Opaque)
    return std::nullopt;
  Value = Type.Kind == HostType::Signed ? Value.sext(2 * MaxBits)
                                        : Value.zext(2 * MaxBits);
  if (!Value.isIntN(Bits) && !Value.isSignedIntN(Bits))
    return std::nullopt;
  Value = Value.trunc(Bits);
  return IsUnsigned ? Value.zext(alignTo(Bits, 32))
                    : Value.sext(alignTo(Bits, 32));
}

Error ParameterBinding::passArray(size_t Index, AddressSpace Space,
                                  const HostArray &Array, EntryState &Entry) {
  uint64_t End = 1;
  for (const BufferInfo &Buffer : Entry.Buffers)
    if (Buffer.Space == Space)
      End = std::max(End, Buffer.Address + Buffer.Size);
  BufferInfo Buffer;
  Buffer.Name = formatv("argument {0}", Index);
  Buffer.Type = Array.Type.str();
  Buffer.Space = Space;
  Buffer.Size = Array.Data.size();
  Buffer.Address =
      alignTo(End + (Space == SMEM ? 0 : Entry.GuardBytes), ArrayAlignment);
  if (Error Failure = checkBufferFits(Buffer, Code.getGeneration()))
    return makeLocatedError(Array.Name, std::move(Failure));

  uint8_t *Bytes = Memories[Space].getBytes(Buffer.Address, Buffer.Size);
  copy(Array.Data, Bytes);
  Arrays.push_back({Array.Type, {Bytes, Buffer.Size}});
  appendWords(APInt(Space == HBM ? 64 : 32, Buffer.Address), Entry.Words);
  Entry.Buffers.push_back(std::move(Buffer));
  return Error::success();
}

uint64_t
ParameterBinding::getExtraHbmBytes(ArrayRef<HostArray> Arguments) const {
  uint64_t Bytes = 0;
  for (auto [Parameter, Array] : zip(Parameters, Arguments))
    if (parseSpaceKeyword(Parameter) == HBM)
      Bytes += MaxGuardBytes + ArrayAlignment + Array.Data.size();
  return Bytes;
}

Error ParameterBinding::bind(ArrayRef<HostArray> Arguments, EntryState &Entry) {
  // Gaps keep an access that overruns one array from landing in the next. They
  // take at most half of the VMEM that is left.
  int64_t Spare = Code.getGeneration().getMemoryBytes(VMEM);
  for (const BufferInfo &Buffer : Entry.Buffers)
    Spare -= Buffer.Space == VMEM ? Buffer.Size : 0;
  for (const HostArray &Array : Arguments)
    Spare -= Array.Data.size();
  Entry.GuardBytes = std::clamp<int64_t>(
      Spare / int64_t(2 * Arguments.size() + 2), 0, MaxGuardBytes);

  for (auto [Index, Parameter, Array] : enumerate(Parameters, Arguments)) {
    if (Array.isAbsent())
      return makeLocatedError(
          Code.getFileName(),
          formatv("argument {0} of a function needs an input", Index));
    std::optional<AddressSpace> Space = parseSpaceKeyword(Parameter);
    bool IsScalar = Array.Type.Shape.empty();
    std::optional<APInt> Value;
    if (Space && *Space != Semaphores && !IsScalar) {
      if (Error Failure = passArray(Index, *Space, Array, Entry))
        return Failure;
    } else if (IsScalar && (Value = convertScalar(Parameter, Array))) {
      appendWords(*Value, Entry.Words);
    } else {
      std::string Wanted =
          Space ? ("a pointer to " + getMemoryName(*Space)).str() : Parameter;
      return makeLocatedError(
          Array.Name,
          formatv("argument {0} is {1}, which cannot take this {2} of type {3}",
                  Index, Wanted, IsScalar ? "scalar" : "array",
                  Array.Type.str()));
    }
  }
  return Error::success();
}

Error ParameterBinding::checkResultCount(size_t Count) const {
  if (Count <= Arrays.size())
    return Error::success();
  return makeLocatedError(Code.getFileName(),
                          formatv("the function has {0}, but got {1}",
                                  countOf(Arrays.size(), "array argument"),
                                  countOf(Count, "output")));
}

std::unique_ptr<Binding> sim::bindParameters(const Executable &Code,
                                             const FunctionInfo &Entry,
                                             MemorySet Memories) {
  return std::make_unique<ParameterBinding>(Code, *Entry.Parameters, Memories);
}
