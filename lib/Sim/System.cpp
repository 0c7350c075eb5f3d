//===- System.cpp - Memories, links and cores -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "System.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

Error System::createMemories(uint64_t HbmBytes, unsigned NumCores) {
  Nodes.resize(NumCores);
  for (unsigned Number : seq(NumCores))
    for (AddressSpace Space : {VMEM, SMEM})
      if (Error Failure =
              Memory::create(Gen.getMemoryBytes(Space), /*IsFineGrained=*/true)
                  .moveInto(getMemories(Number)[Space]))
        return Failure;
  return Memory::create(HbmBytes, /*IsFineGrained=*/false).moveInto(Hbm);
}

MemorySet System::getMemories(unsigned CoreNumber) {
  return {{&Nodes[CoreNumber].Vmem, &Hbm, &Nodes[CoreNumber].Smem}};
}

Core &System::createCore(unsigned CoreNumber, const Executable &Code,
                         AddressMap Map, const SimulatorOptions &Options) {
  std::unique_ptr<Core> &Processor = Nodes[CoreNumber].Processor;
  Processor = std::make_unique<Core>(Code, std::move(Map),
                                     getMemories(CoreNumber), HbmLink, Options);
  return *Processor;
}

Error System::run() {
  // No copy reaches a link sooner than this after it starts.
  uint64_t Turn = std::min(Gen.DmaReadStartUp, Gen.DmaWriteStartUp);
  HbmLink = Link(Gen.getHbmBytesPerCycle(), Gen.CopiesShareHbm);
  for (uint64_t Cycle = Turn;; Cycle += Turn) {
    Core *Waiting = nullptr;
    bool GoesOn = false;
    for (Node &Next : Nodes) {
      Core &C = *Next.Processor;
      if (C.hasEnded())
        continue;
      uint64_t Bundles = C.Stats.Bundles;
      if (Error Failure = C.runUntil(Cycle))
        return Failure;
      // A core that has moved may have signalled one that is blocked.
      GoesOn |= C.Stats.Bundles != Bundles || !C.isBlocked();
      if (C.isBlocked() && !Waiting)
        Waiting = &C;
    }
    if (!GoesOn)
      return Waiting ? Waiting->reportDeadlock() : Error::success();
  }
}
