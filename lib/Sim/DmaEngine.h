//===- DmaEngine.h - Copies in flight, and semaphores -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_DMAENGINE_H
#define TILE_LIB_SIM_DMAENGINE_H

#include "Link.h"
#include "SemaphoreFile.h"

namespace tile::sim {

/// Checks and starts a core's copies. Each moves its data at once, and any
/// conflicting access while it is in flight is a fault.
class DmaEngine {
public:
  using Endpoint = Transfer::Endpoint;

  DmaEngine(const Generation &Gen, Clock &Time, const AddressMap &Map,
            MemorySet Memories, SemaphoreFile &Flags, Link &HbmLink)
      : Gen(Gen), Time(Time), Map(Map), Memories(Memories), Flags(Flags),
        HbmLink(HbmLink) {}

  void addLevel(const Op &O, uint32_t Count, int32_t ToStride,
                int32_t FromStride);
  void start(const Op &O, Endpoint To, Endpoint From, uint32_t Length,
             uint32_t SemaphoreAddress);

  /// Faults if the bytes belong to a copy in flight that conflicts. \p Noun is
  /// what the message calls the access.
  bool checkRace(const Op &O, const char *Noun, AddressSpace Space,
                 uint32_t Buffer, Range Bytes, bool IsWrite);

private:
  using Level = Transfer::Level;
  using Side = Transfer::Side;
  using enum Transfer::Side;

  bool checkGranules(const Transfer &T);
  bool checkBounds(Transfer &T, Side S);
  bool checkRaces(const Transfer &T);
  void schedule(SemaphoreFile::Semaphore &S, Transfer Started);

  const Generation &Gen;
  Clock &Time;
  const AddressMap &Map;
  MemorySet Memories;
  llvm::SmallVector<Level, 3> PendingLevels;
  SemaphoreFile &Flags;
  Link &HbmLink;
  /// Between VMEM and SMEM.
  Link LocalLink{RegisterBytes, /*IsShared=*/false};
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_DMAENGINE_H
