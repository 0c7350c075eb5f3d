//===- Server.cpp - Many runs in one process ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Server.h"
#include "tile/Report/Report.h"
#include "tile/Sim/Topology.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include <cstdio>
#include <cstdlib>

using namespace llvm;
using namespace tile;

/// The server's work ends with its input.
static void readBytes(void *Bytes, size_t Count) {
  if (std::fread(Bytes, 1, Count, stdin) != Count)
    std::exit(0);
}

static std::unique_ptr<MemoryBuffer> readFrame() {
  support::ulittle64_t Count;
  readBytes(&Count, sizeof(Count));
  auto Frame = WritableMemoryBuffer::getNewUninitMemBuffer(Count, "<stdin>");
  if (!Frame)
    report_fatal_error("a frame is too large", /*gen_crash_diag=*/false);
  readBytes(Frame->getBufferStart(), Count);
  return Frame;
}

static void writeFrame(StringRef Bytes) {
  support::ulittle64_t Count(Bytes.size());
  outs().write(reinterpret_cast<char *>(&Count), sizeof(Count)) << Bytes;
}

/// With no topology, a device is a lone core.
static json::Object describeSlice(const Generation &Gen, StringRef Name) {
  Topology Shape = cantFail(Topology::parse(Gen, Name.empty() ? "1" : Name));
  json::Array Places;
  for (unsigned Device : seq(Name.empty() ? 1 : Shape.getNumDevices())) {
    auto [X, Y, Z] = Shape.getPlace(Shape.getChip(Device));
    Places.push_back(json::Array{X, Y, Z, Device % Gen.Links.DevicesPerChip});
  }
  unsigned Cores = Name.empty() ? 1 : Gen.CoresPerKernel;
  return json::Object{{"places", std::move(Places)},
                      {"cores", Cores},
                      {"hbm_bytes", Gen.getMemoryBytes(HBM)}};
}

namespace {
class Session {
public:
  explicit Session(SimulatorOptions Defaults);
  void answer();

private:
  Error run();
  Error transfer(unsigned Device, uint64_t Channel, bool ToHost,
                 MutableArrayRef<uint8_t> Data);
  /// Adds what the program has printed since the last reply.
  void reply(json::Object Fields);

  SimulatorOptions Options;
  std::string Printed, Warned;
  raw_string_ostream Output{Printed}, Warnings{Warned};
};
} // namespace

Session::Session(SimulatorOptions Defaults) : Options(std::move(Defaults)) {
  Options.Output = &Output;
  Options.Warnings = &Warnings;
  Options.Transfer = std::bind_front(&Session::transfer, this);
}

void Session::reply(json::Object Fields) {
  auto Take = [](std::string &Text) {
    return json::isUTF8(Text) ? std::exchange(Text, "")
                              : json::fixUTF8(std::exchange(Text, ""));
  };
  Fields["printed"] = Take(Printed);
  Fields["messages"] = Take(Warned);
  writeFrame(formatv("{0}", json::Value(std::move(Fields))).str());
}

Error Session::transfer(unsigned Device, uint64_t Channel, bool ToHost,
                        MutableArrayRef<uint8_t> Data) {
  reply(json::Object{{ToHost ? "send" : "receive", Channel},
                     {"device", Device},
                     {"bytes", Data.size()}});
  if (ToHost)
    writeFrame(toStringRef(Data));
  outs().flush();
  if (ToHost)
    return Error::success();
  std::unique_ptr<MemoryBuffer> Given = readFrame();
  if (Given->getBufferSize() != Data.size())
    return createStringError("the host gave an array of the wrong size");
  copy(Given->getBuffer(), Data.begin());
  return Error::success();
}

Error Session::run() {
  Expected<json::Value> Parsed = json::parse(readFrame()->getBuffer());
  if (!Parsed)
    return Parsed.takeError();
  const json::Object *Request = Parsed->getAsObject();
  if (!Request)
    return createStringError("a request must be an object");
  std::unique_ptr<MemoryBuffer> Program = readFrame();
  std::vector<std::unique_ptr<MemoryBuffer>> Files;
  for (int64_t Left = Request->getInteger("arguments").value_or(0); Left > 0;
       --Left)
    Files.push_back(readFrame());

  std::optional<StringRef> Title = Request->getString("report");
  Options.Profile = Title.has_value();
  json::Path::Root Fields("request");
  if (json::ObjectMapper Given(*Parsed, Fields);
      !Given.mapOptional("topology", Options.Topology) ||
      !Given.mapOptional("devices", Options.Positions))
    return Fields.getError();
  Expected<Simulator> Sim = Simulator::load(*Program, Options);
  if (!Sim)
    return Sim.takeError();
  if (!Request->get("arguments")) {
    json::Object Facts = describeSlice(Sim->getGeneration(), Options.Topology);
    Facts["program"] = toJSON(Sim->getInfo());
    reply(std::move(Facts));
    return Error::success();
  }
  std::vector<HostArray> Arguments;
  for (std::unique_ptr<MemoryBuffer> &File : Files)
    if (Error Failure =
            parseNpy(std::move(File)).moveInto(Arguments.emplace_back()))
      return Failure;
  std::vector<HostType> Results(
      std::max<int64_t>(Request->getInteger("results").value_or(0), 0));
  if (Error Failure = joinErrors(Sim->setArguments(Arguments),
                                 Sim->setResultCount(Results.size())))
    return Failure;
  Arguments.clear();
  if (Error Failure = Sim->run().takeError())
    return Failure;
  for (auto [Index, Type] : enumerate(Results))
    if (Error Failure = Sim->getResultType(Index).moveInto(Type))
      return Failure;

  reply({});
  for (auto [Index, Type] : enumerate(Results)) {
    std::vector<uint8_t> Data(*Type.getSizeInBytes());
    Sim->readResult(Index, Data);
    writeFrame(toStringRef(Data));
  }
  if (Title) {
    printReports(createReport(Sim->getProfile(), *Title), ReportFormat::JSON,
                 Output);
    writeFrame(Printed);
  }
  return Error::success();
}

void Session::answer() {
  if (Error Failure = run()) {
    Warnings << toString(std::move(Failure));
    reply(json::Object{{"failed", true}});
  }
  outs().flush();
}

void tile::serve(const SimulatorOptions &Defaults) {
  while (true)
    Session(Defaults).answer();
}
