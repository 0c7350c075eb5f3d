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

void DmaEngine::addLevel(const Op &O, uint32_t Count, int32_t ToStride,
                         int32_t FromStride) {
  if (PendingLevels.size() == Gen.DmaStrideLevels)
    Time.fail(O, formatv("a DMA on {0} has at most {1} stride levels", Gen.Name,
                         Gen.DmaStrideLevels));
  PendingLevels.push_back(
      {Count,
       {int64_t(ToStride) * DmaUnitBytes, int64_t(FromStride) * DmaUnitBytes}});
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
  for (const SemaphoreFile::Semaphore &S : Flags.getAll())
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

/// Start-ups overlap, and then copies compete for their path.
void DmaEngine::schedule(SemaphoreFile::Semaphore &S, Transfer Started) {
  auto Place = Flags.expect(S, std::move(Started));
  const Transfer &T = *Place;
  bool WritesHbm = T.Sides[Target].Space == HBM;
  bool ReadsHbm = T.Sides[Source].Space == HBM;
  ++Time.Stats.Dmas;
  Time.Stats.HbmBytesWritten += WritesHbm * T.NumRuns * T.RunBytes;
  Time.Stats.HbmBytesRead += ReadsHbm * T.NumRuns * T.RunBytes;

  double Start = Time.now() + (WritesHbm && !ReadsHbm ? Gen.DmaWriteStartUp
                                                      : Gen.DmaReadStartUp);
  double Bytes = T.NumRuns * alignTo(T.RunBytes, Gen.DmaGranule);
  auto Arrive = [this, &S, Place, Issued = Time.now()](double Begin,
                                                       double End) {
    if (Time.Observer)
      Time.Observer->countDma(
          *Place->Starter,
          {Issued, Begin, End, uint64_t(Place->NumRuns * Place->RunBytes),
           Place->Sides[Source].Space, Place->Sides[Target].Space},
          Place->Sides[Target].Address, Place->Sides[Source].Address);
    SemaphoreFile::noteEnd(S, Place, std::ceil(End));
  };
  if (WritesHbm || ReadsHbm)
    HbmLink.add(Start, (WritesHbm + ReadsHbm) * Bytes, Arrive);
  else
    LocalLink.add(Start, Bytes, Arrive);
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
  SemaphoreFile::Semaphore *S = Flags.find(O, SemaphoreAddress, NoIndex);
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
    if (O.IsIrrelevant)
      return false;
    std::memmove(Memories[To.Space].getBytes(At[Target], T.RunBytes),
                 Memories[From.Space].getBytes(At[Source], T.RunBytes),
                 T.RunBytes);
    return true;
  });
  schedule(*S, std::move(T));
}
