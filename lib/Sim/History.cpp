//===- History.cpp - What a core has done, and who knows ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "History.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

Expected<History> History::create(const Generation &Gen, unsigned Number,
                                  unsigned NumCores, bool WithRemoteCopies) {
  History Result;
  Result.Number = Number;
  Result.Known = std::make_shared<std::vector<uint32_t>>(NumCores);
  for (AddressSpace Space : {SMEM, VMEM}) {
    uint64_t Count =
        WithRemoteCopies ? Gen.getMemoryBytes(Space) / getUnit(Space) : 0;
    if (Error Failure = SparseBytes::create(Count * sizeof(Stamp))
                            .moveInto(Result.Stamps[Space == VMEM]))
      return Failure;
  }
  return Result;
}

void History::noteRun(Runs &All, Stamp New, Range Bytes) {
  auto Next = All.upper_bound(Bytes.Begin);
  if (Next != All.end() && Next->second.first < Bytes.Begin)
    All.emplace_hint(Next, Bytes.Begin, Next->second);
  while (Next != All.end() && Next->first <= Bytes.End)
    Next = All.erase(Next);
  if (Next != All.end())
    Next->second.first = std::max(Next->second.first, Bytes.End);
  All.emplace_hint(Next, Bytes.End, std::pair(Bytes.Begin, New));
}

const Op *History::findConflict(const History &Other, AddressSpace Space,
                                Range Bytes, bool IsWrite) const {
  uint32_t Heard = (*Other.Known)[Number];
  if (Space != HBM) {
    for (int64_t At = Bytes.Begin / getUnit(Space);
         At * getUnit(Space) < Bytes.End; ++At)
      if (const Stamp &Last = getStamps(Space)[At]; Last.Epoch > Heard)
        return Last.Access;
    return nullptr;
  }
  for (const Runs &All : ArrayRef(HbmRuns).drop_front(!IsWrite))
    for (auto Next = All.upper_bound(Bytes.Begin);
         Next != All.end() && Next->second.first < Bytes.End; ++Next)
      if (const Stamp &Last = Next->second.second; Last.Epoch > Heard)
        return Last.Access;
  return nullptr;
}

void History::hear(const Knowledge &Told) {
  if (!Told.Epochs)
    return;
  if (Known.use_count() != 1)
    Known = std::make_shared<std::vector<uint32_t>>(*Known);
  for (auto [Own, Theirs] : zip(*Known, *Told.Epochs))
    Own = std::max(Own, Theirs);
  (*Known)[Told.Sender] = std::max((*Known)[Told.Sender], Told.SenderEpoch);
}
