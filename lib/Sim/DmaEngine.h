//===- DmaEngine.h - Copies in flight, and semaphores -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A copy moves its data when it starts, but counts as in flight until a wait
/// or a read of its semaphore has seen it end. Any conflicting access in
/// between is a fault, so whether a race is found does not depend on timing.
///
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_DMAENGINE_H
#define TILE_LIB_SIM_DMAENGINE_H

#include "AddressMap.h"
#include "Clock.h"
#include "Memory.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <deque>
#include <map>

namespace tile::sim {

class DmaEngine {
public:
  /// One side of a copy, as an instruction gives it.
  struct Endpoint {
    AddressSpace Space;
    int64_t Address;
  };

  DmaEngine(const Generation &Gen, Clock &Time, const AddressMap &Map,
            llvm::MutableArrayRef<Memory> Memories);

  void addLevel(const Op &O, uint32_t Count, int32_t ToStride,
                int32_t FromStride);
  void start(const Op &O, Endpoint To, Endpoint From, uint32_t Length,
             uint32_t SemaphoreAddress);
  void wait(const Op &O, uint32_t Address, int32_t Count);
  void signal(const Op &O, uint32_t Address, int32_t Count);
  int32_t read(const Op &O, uint32_t Address);

  /// Faults if the bytes belong to a copy in flight that conflicts. \p Noun is
  /// what the message calls the access.
  bool checkRace(const Op &O, const char *Noun, AddressSpace Space,
                 uint32_t Buffer, Range Bytes, bool IsWrite);
  /// Faults if a copy that signals one of the semaphores in \p Words is still
  /// in flight, or one is not zero, as \p Scope ends.
  void checkIdle(Range Words, llvm::StringRef Scope);
  /// Makes those semaphores idle. Returns whether any was not.
  bool abandon(Range Words);

  /// Stands for all that has been promised to a semaphore so far.
  struct Ticket {
    uint32_t Address;
    int64_t Total;
  };
  Ticket getTicket(uint32_t Address);
  /// Whether waits have taken all that, or a read has seen it.
  bool isRedeemed(Ticket T) {
    return SemaphoresInUse[T.Address].Seen >= T.Total;
  }

private:
  struct Level {
    int64_t Count;
    /// In bytes, for the target and the source.
    int64_t Strides[2];
  };
  enum Side : uint8_t { Target, Source };
  struct Transfer {
    const Op *Starter;
    Endpoint Sides[2];
    int64_t RunBytes;
    llvm::SmallVector<Level, 3> Levels;
    Range Extents[2] = {};
    int64_t NumRuns = 1;
    uint64_t EndCycle = 0;

    int64_t getUnits() const { return NumRuns * RunBytes / DmaUnitBytes; }
    /// Calls Visit with each run's two addresses, until it returns false.
    bool forEachRun(auto Visit) const;
    bool touches(Side S, AddressSpace Space, Range Bytes) const;
  };
  struct Semaphore {
    /// It leaves out the copies in flight.
    int64_t Value = 0;
    /// The sum of all waits, and the most that they and a read have seen.
    int64_t Taken = 0;
    int64_t Seen = 0;
    const Op *LastChange = nullptr;
    /// In the order in which they end.
    std::deque<Transfer> InFlight;
  };

  Semaphore *getSemaphore(const Op &O, uint32_t Address, uint32_t Buffer);
  auto getSemaphores(Range Words) {
    return llvm::make_range(SemaphoresInUse.lower_bound(Words.Begin),
                            SemaphoresInUse.lower_bound(Words.End));
  }
  bool checkGranules(const Transfer &T);
  bool checkBounds(Transfer &T, Side S);
  bool checkRaces(const Transfer &T);
  uint64_t schedule(const Transfer &T);
  void countUses(const Transfer &T, int Change);
  void retireFirst(const Op &O, Semaphore &S);

  const Generation &Gen;
  Clock &Time;
  const AddressMap &Map;
  llvm::MutableArrayRef<Memory> Memories;
  llvm::SmallVector<Level, 3> PendingLevels;
  std::map<int64_t, Semaphore> SemaphoresInUse;
  /// When the path to HBM, and that between VMEM and SMEM, are next free.
  double HbmFreeCycle = 0;
  double LocalFreeCycle = 0;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_DMAENGINE_H
