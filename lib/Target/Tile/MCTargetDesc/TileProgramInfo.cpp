//===- TileProgramInfo.cpp - The tables of a program ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Support/Nesting.h"
#include "tile/Target/ProgramInfo.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace tile;

static constexpr StringLiteral SpaceKeywords[] = {"vmem", "hbm", "smem",
                                                  "semaphores"};

StringRef tile::getSpaceKeyword(AddressSpace Space) {
  return SpaceKeywords[Space];
}

std::optional<AddressSpace> tile::parseSpaceKeyword(StringRef Keyword) {
  const StringLiteral *Found = find(SpaceKeywords, Keyword);
  if (Found == std::end(SpaceKeywords))
    return std::nullopt;
  return static_cast<AddressSpace>(Found - SpaceKeywords);
}

Error tile::checkBufferFits(const BufferInfo &Buffer, const Generation &Gen) {
  uint64_t Capacity = Gen.getMemoryBytes(Buffer.Space);
  if (Buffer.Address <= Capacity && Buffer.Size <= Capacity - Buffer.Address)
    return Error::success();
  return createStringError(formatv(
      "buffer '{0}' of {1} bytes at address {2} does not fit in the {3} bytes "
      "of {4} on {5}",
      Buffer.Name, Buffer.Size, Buffer.Address, Capacity,
      getMemoryName(Buffer.Space), Gen.Name));
}

template <typename T> static json::Object writeFields(const T &Record) {
  json::Object Object;
  T::forEachField(Record, [&]<typename Field>(StringRef Key, const Field &F) {
    if (F != Field())
      Object[Key] = F;
  });
  return Object;
}

template <typename T> static bool readFields(json::ObjectMapper &O, T &Record) {
  bool IsValid = O;
  T::forEachField(Record, [&](StringLiteral Key, auto &Field) {
    IsValid = IsValid && O.mapOptional(Key, Field);
  });
  return IsValid;
}

// The JSON library finds these by argument-dependent lookup.
namespace tile {

static json::Value toJSON(const SourceLocation &Location) {
  return writeFields(Location);
}

static bool fromJSON(const json::Value &Value, SourceLocation &Location,
                     json::Path Path) {
  json::ObjectMapper O(Value, Path);
  return readFields(O, Location);
}

static json::Value toJSON(const BufferInfo &Buffer) {
  json::Object Object = writeFields(Buffer);
  Object["space"] = getSpaceKeyword(Buffer.Space);
  return Object;
}

static bool fromJSON(const json::Value &Value, AddressSpace &Space,
                     json::Path Path) {
  std::optional<AddressSpace> Parsed =
      parseSpaceKeyword(Value.getAsString().value_or(""));
  if (!Parsed)
    Path.report("expected an address space");
  Space = Parsed.value_or(VMEM);
  return Parsed.has_value();
}

static bool fromJSON(const json::Value &Value, BufferInfo &Buffer,
                     json::Path Path) {
  json::ObjectMapper O(Value, Path);
  return readFields(O, Buffer) && O.map("space", Buffer.Space);
}

static json::Value toJSON(const FunctionInfo &Function) {
  return json::Object{{"name", Function.Name},
                      {"parameters", Function.Parameters}};
}

static bool fromJSON(const json::Value &Value, FunctionInfo &Function,
                     json::Path Path) {
  json::ObjectMapper O(Value, Path);
  return O && O.map("name", Function.Name) &&
         O.map("parameters", Function.Parameters);
}

static bool fromJSON(const json::Value &Value, ProgramInfo &Info,
                     json::Path Path) {
  json::ObjectMapper O(Value, Path);
  return O && O.map("cpu", Info.CPU) && O.map("features", Info.Features) &&
         O.map("buffers", Info.Buffers) && O.map("functions", Info.Functions) &&
         O.map("locations", Info.Locations) && O.map("texts", Info.Texts) &&
         O.mapOptional("devices", Info.Slice.Devices) &&
         O.mapOptional("cores", Info.Slice.Cores);
}

} // namespace tile

std::string tile::toJSON(const ProgramInfo &Info) {
  json::Object Tables{{"cpu", Info.CPU},
                      {"features", Info.Features},
                      {"buffers", Info.Buffers},
                      {"functions", Info.Functions},
                      {"locations", Info.Locations},
                      {"texts", Info.Texts}};
  if (!Info.Slice.isOneCore()) {
    Tables["devices"] = Info.Slice.Devices;
    Tables["cores"] = Info.Slice.Cores;
  }
  return formatv("{0}", json::Value(std::move(Tables)));
}

Expected<ProgramInfo> tile::parseProgramInfo(StringRef JSON) {
  if (findExcessNesting(JSON))
    return createStringError("the program's tables nest too deeply");
  return json::parse<ProgramInfo>(JSON, "tables");
}
