//===- MemoryDependences.cpp - The order of loads and stores --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/MemoryDependences.h"

using namespace llvm;
using namespace llvm::Tile;

int Tile::getMemoryLatency(const Node &Earlier, bool LaterIsStore,
                           MemoryAccess::Overlap Overlap) {
  if (!Earlier.MI->mayStore())
    return 0;
  // The interlock covers an overlap that is only possible.
  return !LaterIsStore && Overlap == MemoryAccess::Surely
             ? static_cast<int>(Earlier.Needs.Latency)
             : 1;
}

void MemoryDependences::addBarrier() {
  addDependence(Graph, Barrier, 1);
  for (History &Earlier : make_second_range(ByObject)) {
    addDependence(Graph, Earlier.Summary, 1);
    for (const Accesses *List : {&Earlier.Loads, &Earlier.Stores})
      for (unsigned Index : make_first_range(*List))
        addDependence(Graph, static_cast<int>(Index), 1);
  }
  ByObject.clear();
  Barrier = static_cast<int>(Graph.size()) - 1;
}

void MemoryDependences::compare(const MemoryAccess &Access,
                                const History &Earlier) {
  addDependence(Graph, Earlier.Summary, 1);
  auto DependOnAll = [&](const Accesses &List) {
    for (const auto &[Index, Other] : List)
      if (auto Overlap = Access.overlaps(Other); Overlap != MemoryAccess::Never)
        addDependence(
            Graph, static_cast<int>(Index),
            getMemoryLatency(Graph[Index], Access.isStore(), Overlap));
  };
  DependOnAll(Earlier.Stores);
  if (Access.isStore())
    DependOnAll(Earlier.Loads);
}

/// An access from the last third stands for the first third. It is far from
/// those and from the ones to come, so the needless order costs no cycles.
void MemoryDependences::forgetOldest(History &Long) {
  SmallVector<unsigned, 0> Nodes(make_first_range(Long.Loads));
  append_range(Nodes, make_first_range(Long.Stores));
  sort(Nodes);
  unsigned Kept = Nodes[Nodes.size() / 3],
           Summary = Nodes[Nodes.size() * 2 / 3];
  if (static_cast<int>(Summary) <= Long.Summary)
    return;
  if (Long.Summary != NoNode)
    Graph[Summary].Predecessors.push_back({unsigned(Long.Summary), 1});
  for (unsigned Index : ArrayRef(Nodes).take_front(Nodes.size() / 3))
    Graph[Summary].Predecessors.push_back({Index, 1});
  for (Accesses *List : {&Long.Loads, &Long.Stores})
    erase_if(*List, [&](const auto &Entry) { return Entry.first < Kept; });
  Long.Summary = static_cast<int>(Summary);
  Long.Edges = 0;
}

void MemoryDependences::addAccess(MemoryAccess Access) {
  addDependence(Graph, Barrier, 1);
  const void *Object = Access.getOnlyObject();
  if (!Object)
    for (const History &Earlier : make_second_range(ByObject))
      compare(Access, Earlier);
  else
    for (const void *Key : {Object, static_cast<const void *>(nullptr)})
      if (const auto *Found = ByObject.find(Key); Found != ByObject.end())
        compare(Access, Found->second);

  History &Own = ByObject[Object];
  (Access.isStore() ? Own.Stores : Own.Loads)
      .emplace_back(Graph.size() - 1, std::move(Access));
  Own.Edges += Graph.back().Predecessors.size();
  constexpr size_t MaxAccesses = 768, MaxEdges = 8192;
  if (Own.Loads.size() + Own.Stores.size() >= MaxAccesses ||
      Own.Edges >= MaxEdges)
    forgetOldest(Own);
}
