//===- Network.cpp - The links between cores ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Network.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

void Network::occupy(Wire &Used, double Begin, double Cycles, uint64_t Bytes) {
  Used.Use.Bytes += Bytes;
  Used.Use.BusyCycles += Cycles;
  std::vector<Profile::Span> &Spans = Used.Use.Spans;
  if (!Spans.empty() && Spans.back().End >= Begin)
    Spans.back().End = Begin + Cycles;
  else if (NumSpans++ < Profile::MaxSpans)
    Spans.push_back({Begin, Begin + Cycles});
  Used.FreeCycle = Begin + Cycles;
}

Network::Passage Network::sendCopy(unsigned From, unsigned To, double Cycle,
                                   uint64_t Bytes) {
  const Interconnect &Links = Gen.Links;
  unsigned Here = Shape.getChip(From), Goal = Shape.getChip(To);
  bool IsOnChip = Here == Goal;
  SmallVector<Wire *> Route;
  do {
    unsigned Next = IsOnChip ? Goal : Shape.getNextHop(Here, Goal);
    Route.push_back(&Wires[{std::exchange(Here, Next), Next}]);
  } while (Here != Goal);

  double Hop = IsOnChip ? 0 : Gen.toCycles(Links.HopNanoseconds);
  double Cycles = double(Bytes) * Gen.Megahertz /
                  (IsOnChip ? Links.OnChipMegabytesPerSecond
                            : Links.LinkMegabytesPerSecond);
  double Begin = Cycle + Gen.toCycles(IsOnChip ? Links.OnChipCopyNanoseconds
                                               : Links.CopyNanoseconds);
  for (auto [Index, Next] : enumerate(Route))
    Begin = std::max(Begin, Next->FreeCycle - double(Index) * Hop);
  for (auto [Index, Next] : enumerate(Route))
    occupy(*Next, Begin + double(Index) * Hop, Cycles, Bytes);
  return {Begin, Begin + Cycles, Begin + Cycles + double(Route.size()) * Hop};
}

double Network::sendSignal(unsigned From, unsigned To, double Cycle) const {
  const Interconnect &Links = Gen.Links;
  unsigned Here = Shape.getChip(From), Goal = Shape.getChip(To);
  Cycle += Gen.toCycles(Here == Goal ? Links.OnChipSignalNanoseconds
                                     : Links.SignalNanoseconds);
  for (; Here != Goal; Here = Shape.getNextHop(Here, Goal))
    Cycle += Gen.toCycles(Links.HopNanoseconds);
  return Cycle;
}

std::vector<Profile::LinkUse> Network::takeUses() {
  std::vector<Profile::LinkUse> Uses;
  for (auto &[Ends, Used] : Wires) {
    Used.Use.From = Shape.getPlace(Ends.first);
    Used.Use.To = Shape.getPlace(Ends.second);
    Uses.push_back(std::move(Used.Use));
  }
  return Uses;
}
