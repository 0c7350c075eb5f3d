//===- SemaphoreFile.cpp - A core's semaphores ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SemaphoreFile.h"
#include "Executable.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

bool SemaphoreFile::check(const Op &O, uint32_t Address, uint32_t Buffer) {
  Range Word = {Address, int64_t(Address) + int64_t(sizeof(uint32_t))};
  if (!Map.getBounds(Semaphores, Buffer, Address).contains(Word))
    return Time.fail(O, "the semaphore " +
                            Map.describeOutOfBounds(Semaphores, Buffer, Word));
  return Address % sizeof(uint32_t) == 0 ||
         Time.fail(O,
                   formatv("the semaphore address {0} is misaligned", Address));
}

SemaphoreFile::Place SemaphoreFile::expect(Semaphore &S, Transfer Started) {
  Started.countUses(Memories, 1);
  return S.InFlight.insert(S.InFlight.end(), std::move(Started));
}

void SemaphoreFile::noteEnd(Semaphore &S, Place Copy, uint64_t Cycle) {
  if (Copy->IsAbandoned)
    return;
  if (&S == Awaited)
    Wake(Cycle);
  Copy->EndCycle = Cycle;
  auto Later = Copy;
  while (Later != S.InFlight.begin() && std::prev(Later)->EndCycle > Cycle)
    --Later;
  S.InFlight.splice(Later, S.InFlight, Copy);
}

void SemaphoreFile::retireFirst(const Op &O, Semaphore &S) {
  const Transfer &T = S.InFlight.front();
  Time.waitUntil(O, T.EndCycle,
                 T.isRemote() ? StallCause::Peer : StallCause::Dma);
  T.countUses(Memories, -1);
  if (Time.Past) {
    Time.Past->hear(T.Told);
    T.forEachAccess(
        std::bind_front(&History::note, &*Time.Past, std::cref(*T.Starter)));
  }
  S.Value += T.Units;
  S.LastChange = T.Starter;
  S.InFlight.pop_front();
}

bool SemaphoreFile::tryWait(const Op &O, uint32_t Address, int32_t Count) {
  Semaphore *S = find(O, Address, O.Buffers[0]);
  if (!S)
    return true;
  while (S->Value < Count) {
    uint64_t End =
        S->InFlight.empty() ? UINT64_MAX : S->InFlight.front().EndCycle;
    if (End == UINT64_MAX || !Events.reach(double(End))) {
      Awaited = S;
      Wake(End);
      return false;
    }
    retireFirst(O, *S);
  }
  Awaited = nullptr;
  S->Value -= Count;
  S->Seen = std::max(S->Seen, S->Taken += Count);
  if (Count < 0)
    S->LastChange = &O;
  return true;
}

std::string SemaphoreFile::describeWait(const Op &O, uint32_t Address,
                                        int32_t Count) {
  return formatv("the wait needs {0} to reach {1}, but it stays at {2}",
                 Map.describe(Semaphores, O.Buffers[0], Address), Count,
                 InUse[Address].Value);
}

void SemaphoreFile::signal(const Op &O, uint32_t Address, int32_t Count) {
  if (Semaphore *S = find(O, Address, O.Buffers[0])) {
    S->Value += Count;
    S->LastChange = &O;
  }
}

int32_t SemaphoreFile::read(const Op &O, uint32_t Address) {
  Semaphore *S = find(O, Address, O.Buffers[0]);
  if (!S)
    return 0;
  while (!S->InFlight.empty() && S->InFlight.front().EndCycle <= Time.now())
    retireFirst(O, *S);
  S->Seen = std::max(S->Seen, S->Taken + S->Value);
  return S->Value;
}

SemaphoreFile::Ticket SemaphoreFile::getTicket(uint32_t Address) {
  const Semaphore &S = InUse[Address];
  int64_t Total = S.Taken + S.Value;
  for (const Transfer &T : S.InFlight)
    Total += T.Units;
  return {Address, Total};
}

void SemaphoreFile::checkIdle(Range Words, StringRef Scope) {
  for (const auto &[Address, S] : getSemaphores(Words)) {
    if (!S.InFlight.empty())
      Time.fail(*S.InFlight.front().Starter,
                Scope + " ends with this " +
                    (S.InFlight.front().NumRuns ? "DMA" : "signal") +
                    " pending; nothing waits for it");
    else if (S.Value != 0)
      Time.fail(*S.LastChange,
                formatv("{0} ends with {1} pending at {2}, not 0", Scope,
                        Map.describe(Semaphores, NoIndex, Address), S.Value));
  }
}

bool SemaphoreFile::abandon(Range Words) {
  bool WasBusy = false;
  for (auto &[Address, S] : getSemaphores(Words)) {
    WasBusy |= S.Value != 0 || !S.InFlight.empty();
    S.Seen = S.Taken = getTicket(Address).Total;
    S.Value = 0;
    for (Transfer &T : S.InFlight) {
      T.countUses(Memories, -1);
      T.IsAbandoned = true;
    }
    Abandoned.splice(Abandoned.end(), S.InFlight);
  }
  return WasBusy;
}
