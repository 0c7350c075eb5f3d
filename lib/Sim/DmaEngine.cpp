//===- DmaEngine.cpp - Copies in flight, and semaphores -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DmaEngine.h"
#include "Executable.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <cstring>

using namespace llvm;
using namespace tile;
using namespace tile::sim;

static constexpr const char *SideNouns[] = {"the DMA's target",
                                            "the DMA's source"};

bool DmaEngine::Transfer::forEachRun(auto Visit) const {
  SmallVector<int64_t, 3> Index(Levels.size());
  int64_t Addresses[] = {Sides[Target].Address, Sides[Source].Address};
  for (int64_t Run = 0; Run != NumRuns; ++Run) {
    if (!Visit(Addresses))
      return false;
    for (auto [I, L] : zip(Index, Levels)) {
      bool Wraps = ++I == L.Count;
      for (Side S : {Target, Source})
        Addresses[S] += L.Strides[S] * (Wraps ? 1 - L.Count : 1);
      if (!Wraps)
        break;
      I = 0;
    }
  }
  return true;
}

bool DmaEngine::Transfer::touches(Side S, AddressSpace Space,
                                  Range Bytes) const {
  return Sides[S].Space == Space && Extents[S].overlaps(Bytes) &&
         !forEachRun([&](const int64_t *At) {
           return !Bytes.overlaps({At[S], At[S] + RunBytes});
         });
}

DmaEngine::DmaEngine(const Generation &Gen, Clock &Time, const AddressMap &Map,
                     MutableArrayRef<Memory> Memories)
    : Gen(Gen), Time(Time), Map(Map), Memories(Memories) {}

void DmaEngine::addLevel(const Op &O, uint32_t Count, int32_t ToStride,
                         int32_t FromStride) {
  if (PendingLevels.size() == Gen.DmaStrideLevels)
    Time.fail(O, formatv("a DMA on {0} has at most {1} stride levels", Gen.Name,
                         Gen.DmaStrideLevels));
  PendingLevels.push_back(
      {Count,
       {int64_t(ToStride) * DmaUnitBytes, int64_t(FromStride) * DmaUnitBytes}});
}

DmaEngine::Semaphore *DmaEngine::getSemaphore(const Op &O, uint32_t Address,
                                              uint32_t Buffer) {
  Range Word = {Address, int64_t(Address) + int64_t(sizeof(uint32_t))};
  if (!Map.getBounds(Semaphores, Buffer, Address).contains(Word))
    Time.fail(O, "the semaphore " +
                     Map.describeOutOfBounds(Semaphores, Buffer, Word));
  else if (Address % sizeof(uint32_t) != 0)
    Time.fail(O, formatv("the semaphore address {0} is misaligned", Address));
  else
    return &SemaphoresInUse[Address];
  return nullptr;
}

bool DmaEngine::checkGranules(const Transfer &T) {
  auto Check = [&](const Twine &What, int64_t Bytes, int64_t Granule) {
    return Bytes % Granule == 0 ||
           Time.fail(*T.Starter,
                     formatv("misaligned DMA: its {0}, {1}, is not a multiple "
                             "of the {2}-byte granule of {3}",
                             What.str(), Bytes, Granule, Gen.Name));
  };
  for (Side S : {Target, Source}) {
    StringRef Name = S == Target ? "target" : "source";
    if (!Check(Name + " address", T.Sides[S].Address, Gen.DmaGranule))
      return false;
    for (const Level &L : T.Levels)
      if (!Check(Name + " stride", L.Strides[S], Gen.DmaGranule))
        return false;
  }
  return Check("length", T.RunBytes, Gen.DmaLengthGranule);
}

bool DmaEngine::checkBounds(Transfer &T, Side S) {
  auto [Space, Address] = T.Sides[S];
  Range &Extent = T.Extents[S] = {Address, Address + T.RunBytes};
  for (const Level &L : T.Levels) {
    // This is beyond every memory, yet small enough to add up.
    constexpr uint64_t Far = uint64_t(1) << 48;
    int64_t Reach = std::min(
        SaturatingMultiply<uint64_t>(L.Count - 1, std::abs(L.Strides[S])), Far);
    if (L.Strides[S] < 0)
      Extent.Begin -= Reach;
    else
      Extent.End += Reach;
  }
  uint32_t Buffer = T.Starter->Buffers[S];
  return Map.getBounds(Space, Buffer, Address).contains(Extent) ||
         Time.fail(*T.Starter,
                   Twine(SideNouns[S]) + " " +
                       Map.describeOutOfBounds(Space, Buffer, Extent));
}

bool DmaEngine::checkRace(const Op &O, const char *Noun, AddressSpace Space,
                          uint32_t Buffer, Range Bytes, bool IsWrite) {
  if (!Memories[Space].mayRace(Bytes.Begin, Bytes.End, IsWrite))
    return true;
  for (const Semaphore &S : make_second_range(SemaphoresInUse))
    for (const Transfer &T : S.InFlight) {
      bool IsWritten = T.touches(Target, Space, Bytes);
      if (IsWritten || (IsWrite && T.touches(Source, Space, Bytes)))
        return Time.fail(
            O,
            formatv("{0} races with a DMA in flight that {1} {2}; wait for "
                    "that DMA first",
                    Noun, IsWritten ? "writes" : "reads",
                    Map.describe(Space, Buffer, Bytes.Begin)),
            T.Starter);
    }
  return true;
}

bool DmaEngine::checkRaces(const Transfer &T) {
  return T.forEachRun([&](const int64_t *At) {
    return all_of(std::array{Target, Source}, [&](Side S) {
      return checkRace(*T.Starter, SideNouns[S], T.Sides[S].Space,
                       T.Starter->Buffers[S], {At[S], At[S] + T.RunBytes},
                       S == Target);
    });
  });
}

void DmaEngine::countUses(const Transfer &T, int Change) {
  T.forEachRun([&](const int64_t *At) {
    for (Side S : {Target, Source})
      Memories[T.Sides[S].Space].countDmaUse(At[S], At[S] + T.RunBytes,
                                             S == Target, Change);
    return true;
  });
}

/// Start-ups overlap, and then copies take turns on their path.
uint64_t DmaEngine::schedule(const Transfer &T) {
  bool WritesHbm = T.Sides[Target].Space == HBM;
  bool ReadsHbm = T.Sides[Source].Space == HBM;
  ++Time.Stats.Dmas;
  Time.Stats.HbmBytesWritten += WritesHbm * T.NumRuns * T.RunBytes;
  Time.Stats.HbmBytesRead += ReadsHbm * T.NumRuns * T.RunBytes;

  double Start = Time.now() + (WritesHbm && !ReadsHbm ? Gen.DmaWriteStartUp
                                                      : Gen.DmaReadStartUp);
  double Bytes = T.NumRuns * alignTo(T.RunBytes, Gen.DmaGranule);
  bool UsesHbm = WritesHbm || ReadsHbm;
  double &Free = UsesHbm ? HbmFreeCycle : LocalFreeCycle;
  Start = std::max(Free, Start);
  Free = Start +
         (UsesHbm ? (WritesHbm + ReadsHbm) * Bytes / Gen.getHbmBytesPerCycle()
                  : Bytes / RegisterBytes);
  if (Time.Observer)
    Time.Observer->countDma(
        *T.Starter, {Time.now(), Start, Free, uint64_t(T.NumRuns * T.RunBytes),
                     T.Sides[Source].Space, T.Sides[Target].Space});
  return std::ceil(Free);
}

void DmaEngine::start(const Op &O, Endpoint To, Endpoint From, uint32_t Length,
                      uint32_t SemaphoreAddress) {
  Transfer T{&O,
             {To, From},
             int64_t(Length) * DmaUnitBytes,
             std::exchange(PendingLevels, {})};
  erase_if(T.Levels, [](const Level &L) { return L.Count == 1; });
  uint64_t Bytes = T.RunBytes;
  for (const Level &L : T.Levels)
    Bytes = SaturatingMultiply<uint64_t>(Bytes, L.Count);
  if (Bytes == 0)
    return;
  Semaphore *S = getSemaphore(O, SemaphoreAddress, NoIndex);
  if (!S || !checkBounds(T, Source) || !checkBounds(T, Target) ||
      !checkGranules(T))
    return;
  if (Bytes > uint64_t(T.Extents[Target].End - T.Extents[Target].Begin)) {
    Time.fail(O, "the runs of the DMA overlap in its target");
    return;
  }
  T.NumRuns = Bytes / T.RunBytes;
  if (!checkRaces(T))
    return;

  T.forEachRun([&](const int64_t *At) {
    std::memmove(Memories[To.Space].getBytes(At[Target], T.RunBytes),
                 Memories[From.Space].getBytes(At[Source], T.RunBytes),
                 T.RunBytes);
    return true;
  });
  countUses(T, 1);
  T.EndCycle = schedule(T);
  auto Later = partition_point(
      S->InFlight, [&](const Transfer &U) { return U.EndCycle <= T.EndCycle; });
  S->InFlight.insert(Later, std::move(T));
}

void DmaEngine::retireFirst(const Op &O, Semaphore &S) {
  const Transfer &T = S.InFlight.front();
  Time.waitUntil(O, T.EndCycle, StallCause::Dma);
  countUses(T, -1);
  S.Value += T.getUnits();
  S.LastChange = T.Starter;
  S.InFlight.pop_front();
}

void DmaEngine::wait(const Op &O, uint32_t Address, int32_t Count) {
  Semaphore *S = getSemaphore(O, Address, O.Buffers[0]);
  if (!S)
    return;
  while (S->Value < Count && !S->InFlight.empty())
    retireFirst(O, *S);
  if (S->Value < Count)
    Time.fail(O, formatv("deadlock: the wait needs {0} to reach {1}, but it "
                         "stays at {2}, as no DMA in flight signals it",
                         Map.describe(Semaphores, O.Buffers[0], Address), Count,
                         S->Value));
  S->Value -= Count;
  S->Seen = std::max(S->Seen, S->Taken += Count);
  if (Count < 0)
    S->LastChange = &O;
}

void DmaEngine::signal(const Op &O, uint32_t Address, int32_t Count) {
  if (Semaphore *S = getSemaphore(O, Address, O.Buffers[0])) {
    S->Value += Count;
    S->LastChange = &O;
  }
}

int32_t DmaEngine::read(const Op &O, uint32_t Address) {
  Semaphore *S = getSemaphore(O, Address, O.Buffers[0]);
  if (!S)
    return 0;
  while (!S->InFlight.empty() && S->InFlight.front().EndCycle <= Time.now())
    retireFirst(O, *S);
  S->Seen = std::max(S->Seen, S->Taken + S->Value);
  return S->Value;
}

DmaEngine::Ticket DmaEngine::getTicket(uint32_t Address) {
  const Semaphore &S = SemaphoresInUse[Address];
  int64_t Total = S.Taken + S.Value;
  for (const Transfer &T : S.InFlight)
    Total += T.getUnits();
  return {Address, Total};
}

void DmaEngine::checkIdle(Range Words, StringRef Scope) {
  for (const auto &[Address, S] : getSemaphores(Words)) {
    if (!S.InFlight.empty())
      Time.fail(*S.InFlight.front().Starter,
                Scope + " ends with this DMA pending; nothing waits for it");
    else if (S.Value != 0)
      Time.fail(*S.LastChange,
                formatv("{0} ends with {1} pending at {2}, not 0", Scope,
                        Map.describe(Semaphores, NoIndex, Address), S.Value));
  }
}

bool DmaEngine::abandon(Range Words) {
  bool WasBusy = false;
  for (auto &[Address, S] : getSemaphores(Words)) {
    WasBusy |= S.Value != 0 || !S.InFlight.empty();
    S.Seen = S.Taken = getTicket(Address).Total;
    S.Value = 0;
    for (const Transfer &T : std::exchange(S.InFlight, {}))
      countUses(T, -1);
  }
  return WasBusy;
}
