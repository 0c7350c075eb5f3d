//===- SemaphoreFile.h - A core's semaphores --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A copy counts as in flight until a wait or a read of its semaphore has seen
// it end. So whether a race is found does not depend on timing.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_SEMAPHOREFILE_H
#define TILE_LIB_SIM_SEMAPHOREFILE_H

#include "Calendar.h"
#include "Clock.h"
#include "Transfer.h"
#include <list>
#include <map>

namespace tile::sim {

class SemaphoreFile {
public:
  struct Semaphore {
    /// It leaves out the copies in flight.
    int64_t Value = 0;
    /// The sum of all waits, and the most that they and a read have seen.
    int64_t Taken = 0;
    int64_t Seen = 0;
    const Op *LastChange = nullptr;
    /// In the order in which they end.
    std::list<Transfer> InFlight;
  };

  using Place = std::list<Transfer>::iterator;

  /// \p Wake is told a cycle in which a wait that has failed may succeed.
  SemaphoreFile(Clock &Time, const AddressMap &Map, MemorySet Memories,
                Calendar &Events, llvm::unique_function<void(uint64_t)> Wake)
      : Time(Time), Map(Map), Memories(Memories), Events(Events),
        Wake(std::move(Wake)) {}

  /// Returns null after a fault.
  Semaphore *find(const Op &O, uint32_t Address, uint32_t Buffer) {
    return check(O, Address, Buffer) ? &InUse[Address] : nullptr;
  }
  bool check(const Op &O, uint32_t Address, uint32_t Buffer);
  auto getAll() const { return llvm::make_second_range(InUse); }
  /// Makes \p Started signal \p S as it ends.
  Place expect(Semaphore &S, Transfer Started);
  void noteEnd(Semaphore &S, Place Copy, uint64_t Cycle);

  /// Takes \p Count, after the copies that this needs. Returns false and takes
  /// nothing if it is too soon to tell.
  bool tryWait(const Op &O, uint32_t Address, int32_t Count);
  std::string describeWait(const Op &O, uint32_t Address, int32_t Count);
  void signal(const Op &O, uint32_t Address, int32_t Count);
  int32_t read(const Op &O, uint32_t Address);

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
  bool isRedeemed(Ticket T) { return InUse[T.Address].Seen >= T.Total; }

private:
  auto getSemaphores(Range Words) {
    return llvm::make_range(InUse.lower_bound(Words.Begin),
                            InUse.lower_bound(Words.End));
  }
  void retireFirst(const Op &O, Semaphore &S);

  Clock &Time;
  const AddressMap &Map;
  MemorySet Memories;
  Calendar &Events;
  llvm::unique_function<void(uint64_t)> Wake;
  const Semaphore *Awaited = nullptr;
  /// Their links may still be busy with them.
  std::list<Transfer> Abandoned;
  std::map<int64_t, Semaphore> InUse;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_SEMAPHOREFILE_H
