//===- System.cpp - Memories, links and cores -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "System.h"
#include "tile/Support/LocatedError.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

System::System(const Executable &Code, const SimulatorOptions &Options,
               const Topology &Shape, ArrayRef<unsigned> Positions)
    : Code(Code), Options(Options), Links(Code.getGeneration(), Shape) {
  const Generation &Gen = Code.getGeneration();
  for (auto [Number, Position] : enumerate(Positions))
    Devices.push_back(
        {unsigned(Number), Position,
         Link(Events, Gen.getHbmBytesPerCycle(), Gen.CopiesShareHbm)});
}

Error System::createMemories(Device &Of, uint64_t HbmBytes) {
  for (unsigned Number : seq(Code.getInfo().Slice.Cores))
    for (AddressSpace Space : {VMEM, SMEM})
      if (Error Failed =
              Memory::create(Code.getGeneration().getMemoryBytes(Space),
                             /*IsFineGrained=*/true)
                  .moveInto(Of.getMemories(Number)[Space]))
        return Failed;
  return Memory::create(HbmBytes, /*IsFineGrained=*/false).moveInto(Of.Hbm);
}

Core &System::addCore(Device &Home, AddressMap Map) {
  Core &Added =
      Cores.emplace_back(*this, Home, Home.Cores.size(), std::move(Map));
  Home.Cores.push_back(&Added);
  return Added;
}

Error System::followAccesses() {
  bool HasRemoteCopies = any_of(Code.getOperations(), [](const Op &O) {
    return O.Opcode == Tile::DMA_REMOTE;
  });
  for (auto [Number, C] : enumerate(Cores)) {
    C.MaxPeerWaits = Options.Profile ? Profile::MaxSpans / Cores.size() : 0;
    if (Error Failed =
            History::create(C.Gen, Number, Cores.size(), HasRemoteCopies)
                .moveInto(C.Past))
      return makeLocatedError(Code.getFileName(), std::move(Failed));
  }
  return Error::success();
}

void System::noteOutcome(Error Outcome) {
  if (Outcome)
    Failure = std::move(Outcome);
}

Error System::checkForDeadlock() {
  // Null stands for the cores that have ended.
  MapVector<const Op *, SmallVector<Core *>> Stuck;
  for (Core &C : Cores)
    Stuck[C.getBlocker()].push_back(&C);
  SmallVector<Core *> Ended = Stuck.lookup(nullptr);
  Stuck.remove_if([](const auto &Entry) { return !Entry.first; });
  if (Stuck.empty())
    return Error::success();
  auto List = [](ArrayRef<Core *> Group) {
    constexpr size_t MostNames = 8;
    std::string Names = join(
        map_range(Group.take_front(MostNames), std::mem_fn(&Core::getName)),
        "; ");
    return Group.size() <= MostNames
               ? Names
               : formatv("{0}; and {1} more", Names, Group.size() - MostNames)
                     .str();
  };
  Core &First = *Stuck.front().second.front();
  std::string Message =
      "deadlock: " + First.describeWait() + ", as no DMA in flight signals it";
  if (Cores.size() == 1)
    return First.makeError(First.getBlocker()->Index, Message);
  Message += Ended.empty() ? " and every core waits"
                           : " and these have ended: " + List(Ended);
  for (const auto &[Wait, Group] : Stuck)
    Message += formatv("\n{0}: note: waiting here: {1}",
                       Code.getPlace(Wait->Index), List(Group));
  return First.makeError(First.getBlocker()->Index, Message);
}

Expected<Statistics> System::run() {
  if (Cores.size() > 1)
    noteOutcome(followAccesses());
  while (!Failure && Events.step())
    ;
  if (Failure)
    return std::move(*Failure);
  if (Error Failed = checkForDeadlock())
    return Failed;
  uint64_t End = 0;
  for (Core &C : Cores) {
    if (Error Failed = C.finish())
      return Failed;
    End = std::max(End, C.now());
    if (C.Past)
      Uses.push_back(
          {C.Home.Number, C.Number, C.Stats, std::exchange(C.PeerWaits, {})});
  }
  Cores.front().idleUntil(End);
  Statistics Stats = Cores.front().Stats;
  for (Core *Second : drop_begin(Devices.front().Cores)) {
    Stats.Dmas += Second->Stats.Dmas;
    Stats.HbmBytesRead += Second->Stats.HbmBytesRead;
    Stats.HbmBytesWritten += Second->Stats.HbmBytesWritten;
  }
  return Stats;
}

Profile System::takeProfile(const Statistics &Stats,
                            std::vector<BufferInfo> Buffers) {
  Profile Result = Cores.front().Observer->finish(Stats, std::move(Buffers));
  for (Core *Second : drop_begin(Devices.front().Cores))
    Result.MatrixOperations += Second->Observer->getMatrixOperations();
  for (Core &C : Cores)
    for (Finding &Found : C.Watch.takeFindings())
      if (none_of(Result.Findings, [&](const Finding &Old) {
            return &C != &Cores.front() && Old.Location == Found.Location;
          }))
        Result.Findings.push_back(std::move(Found));
  Result.Cores = std::move(Uses);
  Result.Links = Links.takeUses();
  return Result;
}
