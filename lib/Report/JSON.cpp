//===- JSON.cpp - Reports for other programs ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "SavedProfile.h"
#include "Wording.h"
#include "tile/Support/LocatedError.h"
#include "tile/Support/Nesting.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tile;
using namespace tile::report;

static json::Object describe(const Report::Cost &Cost) {
  return json::Object{{"cycles", Cost.Cycles},
                      {"stalls", toJSON(Cost.Stalls)},
                      {"operations", sum_of(Cost.Operations)},
                      {"spills", Cost.Operations[unsigned(Mark::Spill)]},
                      {"relayouts", Cost.Operations[unsigned(Mark::Relayout)]},
                      {"emulated", Cost.Operations[unsigned(Mark::Emulated)]}};
}

static json::Object describeVmem(const Report &R) {
  json::Array Buffers;
  for (const Report::VmemBuffer &Buffer : R.VmemBuffers)
    Buffers.push_back(json::Object{{"name", Buffer.Name},
                                   {"type", Buffer.Type},
                                   {"address", Buffer.Address},
                                   {"bytes", Buffer.Size},
                                   {"padding_bytes", Buffer.Padding},
                                   {"source", Buffer.Source}});
  return json::Object{{"capacity_bytes", R.Gen->getMemoryBytes(VMEM)},
                      {"used_bytes", R.VmemBytes},
                      {"spill_bytes", R.VmemStackBytes},
                      {"buffers", std::move(Buffers)}};
}

static json::Array describeKernels(const Report &R) {
  json::Array Kernels;
  for (const Report::KernelCost &Kernel : R.KernelCosts) {
    json::Array Lines;
    for (const auto &[File, Line] : Kernel.Lines)
      Lines.push_back(json::Object{{"file", File}, {"line", Line}});
    json::Object Entry = describe(Kernel);
    Entry["name"] = Kernel.Name;
    Entry["floor_cycles"] = Kernel.getFloor();
    Entry["hbm_bytes"] = Kernel.HbmBytes;
    Entry["lines"] = std::move(Lines);
    Kernels.push_back(std::move(Entry));
  }
  return Kernels;
}

static json::Array describeCores(const Report &R) {
  json::Array Cores;
  for (const Profile::CoreUse &Next : R.Cores) {
    Cores.push_back(toJSON(Next.Stats));
    Cores.back().getAsObject()->insert({"device", Next.Device});
    Cores.back().getAsObject()->insert({"core", Next.Core});
  }
  return Cores;
}

static json::Array describeLinks(const Report &R) {
  json::Array Links;
  for (const Profile::LinkUse &Next : R.Links)
    Links.push_back(json::Object{{"from", json::Array(Next.From)},
                                 {"to", json::Array(Next.To)},
                                 {"bytes", Next.Bytes},
                                 {"busy_cycles", Next.BusyCycles}});
  return Links;
}

static json::Array describeFindings(const Report &R) {
  json::Array Findings;
  for (const Finding &Found : R.Findings) {
    const SourceLocation &At = R.getLocation(Found.Location);
    Findings.push_back(
        json::Object{{"severity", Found.IsWarning ? "warning" : "note"},
                     {"message", Found.Message},
                     {"file", At.File},
                     {"line", At.Line},
                     {"count", Found.Count}});
  }
  return Findings;
}

/// The lines that the report does not hold are empty.
static json::Object describeSources(const Report &R) {
  json::Object Files;
  for (const auto &[File, Lines] : R.Sources) {
    std::string Text;
    uint64_t Current = 1;
    for (const auto &[Number, Line] : Lines)
      Text.append(Number - std::exchange(Current, Number), '\n') += Line;
    Files[File] = std::move(Text);
  }
  return Files;
}

static json::Value describe(const Report &R) {
  json::Object Units;
  for (auto [Index, Cycles] : enumerate(R.Busy))
    Units[getTerm(Resource(Index)).Key] = Cycles / R.Stats.Cycles;
  json::Object Floors;
  for (Resource Unit : FloorUnits)
    Floors[getTerm(Unit).Key] = R.Necessary[unsigned(Unit)];
  json::Array Lines, Scopes, Gains;
  for (auto [Cause, Share] : R.Gains)
    Gains.push_back(json::Object{{"cause", Cause}, {"share", Share}});
  for (const Report::LineCost &Line : R.Lines) {
    json::Object Entry = describe(Line);
    Entry["file"] = Line.File;
    Entry["line"] = Line.Line;
    Entry["source"] = R.getSourceLine(Line.File, Line.Line).str();
    Lines.push_back(std::move(Entry));
  }
  for (const Report::ScopeCost &Scope : R.Scopes) {
    json::Object Entry = describe(Scope);
    Entry["name"] = Scope.Name;
    Scopes.push_back(std::move(Entry));
  }

  json::Object Result{{"title", R.Title},
                      {"cpu", R.Gen->Name},
                      {"seconds", R.getSeconds()},
                      {"launch_seconds", R.LaunchSeconds},
                      {"floor_cycles", R.getFloor()},
                      {"matrix_floor_cycles", R.MatrixFloor},
                      {"hbm_floor_cycles", R.HbmFloor},
                      {"unit_floor_cycles", std::move(Floors)},
                      {"advice", R.Advice},
                      {"gains", std::move(Gains)},
                      {"bound_by", R.Limit},
                      {"bound", R.Verdict},
                      {"matrix_operations", R.MatrixOperations},
                      {"units", std::move(Units)},
                      {"lines", std::move(Lines)},
                      {"scopes", std::move(Scopes)},
                      {"kernels", describeKernels(R)},
                      {"cores", describeCores(R)},
                      {"links", describeLinks(R)},
                      {"peak_hbm_bytes", R.PeakHbmBytes},
                      {"findings", describeFindings(R)},
                      {"vmem", describeVmem(R)},
                      {"sources", describeSources(R)}};
  Result["profile"] = saveProfile(R);
  // The first entry for a key stays, so the cycles are the exact count.
  for (json::Value Totals : {toJSON(R.Stats), json::Value(describe(R.Total))})
    for (auto &[Key, Value] : *Totals.getAsObject())
      Result.try_emplace(Key, std::move(Value));
  return Result;
}

void report::printJSON(ArrayRef<Report> Reports, raw_ostream &OS) {
  for (const Report &R : Reports)
    OS << describe(R) << '\n';
}

/// Reports of version 0.1 have only HBM's floor.
static bool restoreFloors(const json::Value &Saved, Profile &Run) {
  json::Path::Root Path;
  json::ObjectMapper Fields(Saved, Path);
  std::map<std::string, double> Floors;
  if (!Fields.map("hbm_floor_cycles", Run.HbmFloor) ||
      !Fields.mapOptional("launch_seconds", Run.LaunchSeconds) ||
      !Fields.mapOptional("unit_floor_cycles", Floors))
    return false;
  for (Resource Unit : FloorUnits)
    Run.Necessary[unsigned(Unit)] = Floors[std::string(getTerm(Unit).Key)];
  return Run.HbmFloor >= 0 && Run.LaunchSeconds >= 0 &&
         *min_element(Run.Necessary) >= 0;
}

Expected<Report> tile::parseReport(MemoryBufferRef JSON) {
  StringRef Name = JSON.getBufferIdentifier(), Text = JSON.getBuffer();
  Text.consume_front("\xef\xbb\xbf");
  if (findExcessNesting(Text))
    return makeLocatedError(Name, describeExcessNesting());
  Expected<json::Value> Root = json::parse(Text);
  if (!Root)
    return makeLocatedError(Name,
                            "not a JSON report: " + toString(Root.takeError()));
  const json::Object *Fields = Root->getAsObject();
  if (!Fields || !Fields->get("profile") || !Fields->getObject("sources"))
    return makeLocatedError(
        Name, "not a report; tile-sim --report=FILE.json writes one");
  Expected<Profile> Run = restoreProfile(*Fields->get("profile"));
  if (!Run)
    return makeLocatedError(Name, Run.takeError());
  if (!restoreFloors(*Root, *Run))
    return makeLocatedError(Name, "the report's floors are damaged");
  return createReport(
      std::move(*Run), Fields->getString("title").value_or(Name),
      [&](StringRef File) {
        return Fields->getObject("sources")->getString(File).value_or("").str();
      });
}
