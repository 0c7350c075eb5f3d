//===- JSON.cpp - Reports for other programs ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Wording.h"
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

json::Value tile::toJSON(const Report &R) {
  json::Object Units;
  for (auto [Index, Cycles] : enumerate(R.Busy))
    Units[getTerm(Resource(Index)).Key] = Cycles / R.Stats.Cycles;
  json::Array Lines, Scopes;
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
                      {"chip", R.Gen->Name},
                      {"seconds", R.toSeconds(R.Stats.Cycles)},
                      {"floor", json::Object{{"cycles", R.getFloor()},
                                             {"mxu", R.MatrixFloor},
                                             {"hbm", R.getHbmFloor()}}},
                      {"bound_by", R.Limit},
                      {"verdict", R.Verdict},
                      {"matrix_operations", R.MatrixOperations},
                      {"units", std::move(Units)},
                      {"lines", std::move(Lines)},
                      {"scopes", std::move(Scopes)},
                      {"vmem", describeVmem(R)}};
  // The first entry for a key stays, so the cycles are the exact count.
  for (json::Value Totals : {toJSON(R.Stats), json::Value(describe(R.Total))})
    for (auto &[Key, Value] : *Totals.getAsObject())
      Result.try_emplace(Key, std::move(Value));
  return Result;
}
