//===- DmaEngine.cpp - What a core sends ----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DmaEngine.h"
#include "Binding.h"
#include "System.h"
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
static constexpr const char *Remedy =
    "a barrier or a semaphore must order the two";

void DmaEngine::addLevel(const Op &O, uint32_t Count, int32_t ToStride,
                         int32_t FromStride) {
  if (PendingLevels.size() == C.Gen.DmaStrideLevels)
    C.fail(O, formatv("a DMA on {0} has at most {1} stride levels", C.Gen.Name,
                      C.Gen.DmaStrideLevels));
  PendingLevels.push_back(
      {Count,
       {int64_t(ToStride) * DmaUnitBytes, int64_t(FromStride) * DmaUnitBytes}});
}

bool DmaEngine::checkGranules(const Transfer &T) {
  auto Check = [&](const Twine &What, int64_t Bytes, int64_t Granule) {
    return Bytes % Granule == 0 ||
           C.fail(*T.Starter,
                  formatv("misaligned DMA: its {0}, {1}, is not a multiple "
                          "of the {2}-byte granule of {3}",
                          What.str(), Bytes, Granule, C.Gen.Name));
  };
  for (Side S : {Target, Source}) {
    StringRef Name = S == Target ? "target" : "source";
    if (!Check(Name + " address", T.Sides[S].Address, C.Gen.DmaGranule))
      return false;
    for (const Level &L : T.Levels)
      if (!Check(Name + " stride", L.Strides[S], C.Gen.DmaGranule))
        return false;
  }
  return Check("length", T.RunBytes, C.Gen.DmaLengthGranule);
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
  return C.Map.getBounds(Space, Buffer, Address).contains(Extent) ||
         C.fail(*T.Starter,
                Twine(SideNouns[S]) + " " +
                    C.Map.describeOutOfBounds(Space, Buffer, Extent));
}

bool DmaEngine::checkRace(Core &Owner, const Op &O, const char *Noun,
                          AddressSpace Space, uint32_t Buffer, Range Bytes,
                          bool IsWrite) {
  if (!Owner.Memories[Space].mayRace(Bytes.Begin, Bytes.End, IsWrite))
    return true;
  for (Core *User : Owner.getSharers(Space))
    for (const Semaphore &S : User->Flags.getAll())
      for (const Transfer &T : S.InFlight) {
        bool IsWritten = T.touches(Target, Space, Bytes);
        if (!IsWritten && !(IsWrite && T.touches(Source, Space, Bytes)))
          continue;
        std::string Whose = User == &C ? "" : " of " + User->getName();
        return C.fail(
            O,
            formatv("{0} races with a DMA in flight that {1} {2}{3}; {4}", Noun,
                    IsWritten ? "writes" : "reads",
                    C.Map.describe(Space, Buffer, Bytes.Begin), Whose,
                    User == &C && T.IsHere[Source] ? "wait for that DMA first"
                                                   : Remedy),
            T.Starter);
      }
  return true;
}

bool DmaEngine::checkPast(Core &Owner, const Transfer &T, Side S, Range Bytes) {
  AddressSpace Space = T.Sides[S].Space;
  for (Core *User : Owner.getSharers(Space))
    if (const Op *Access = User == &C ? nullptr
                                      : User->Past->findConflict(
                                            *C.Past, Space, Bytes, S == Target))
      return C.fail(
          *T.Starter,
          formatv("{0} races with an access of {1} to {2}; {3}", SideNouns[S],
                  User->getName(),
                  C.Map.describe(Space, T.Starter->Buffers[S], Bytes.Begin),
                  Remedy),
          Access, "that access is here");
  return true;
}

/// One profile has the copies of both cores of a device.
void DmaEngine::observe(const Transfer &T, uint64_t Issued, double Begin,
                        double End) {
  if (std::optional<Profiler> &Observer = C.Home.Cores.front()->Observer)
    Observer->countDma(*T.Starter,
                       {Issued, Begin, End, uint64_t(T.Units * DmaUnitBytes),
                        T.Sides[Source].Space, T.Sides[Target].Space},
                       T.Sides[Target].Address, T.Sides[Source].Address);
}

/// Start-ups overlap, and then copies compete for their path.
void DmaEngine::schedule(Semaphore &S, Transfer Started) {
  auto Place = C.Flags.expect(S, std::move(Started));
  const Transfer &T = *Place;
  bool WritesHbm = T.Sides[Target].Space == HBM;
  bool ReadsHbm = T.Sides[Source].Space == HBM;
  double Start = C.now() + (WritesHbm && !ReadsHbm ? C.Gen.DmaWriteStartUp
                                                   : C.Gen.DmaReadStartUp);
  double Bytes = T.NumRuns * alignTo(T.RunBytes, C.Gen.DmaGranule);
  auto Arrive = [this, &S, Place, Issued = C.now()](double Begin, double End) {
    observe(*Place, Issued, Begin, End);
    C.Flags.noteEnd(S, Place, std::ceil(End));
  };
  if (WritesHbm || ReadsHbm)
    C.Home.HbmLink.add(Start, (WritesHbm + ReadsHbm) * Bytes, Arrive);
  else
    LocalLink.add(Start, Bytes, Arrive);
}

/// Links are far slower than HBM, so they set the pace. HBM still serves the
/// bytes, at the cost of other copies.
void DmaEngine::send(Core &Peer, Semaphore &Sent, Semaphore &Received,
                     Transfer Started) {
  uint64_t Bytes = Started.Units * DmaUnitBytes;
  Network::Passage Times = C.Slice.Links.sendCopy(
      C.Home.Position, Peer.Home.Position, double(C.now()), Bytes);
  for (Side S : {Source, Target}) {
    Core &Owner = S == Source ? C : Peer;
    Semaphore &Own = S == Source ? Sent : Received;
    Transfer End = Started;
    End.IsHere[S == Source ? Target : Source] = false;
    if (S == Target)
      End.Told = C.tell();
    if (End.Sides[S].Space == HBM)
      Owner.Home.HbmLink.add(double(C.now() + C.Gen.DmaReadStartUp),
                             double(Bytes), [](double, double) {});
    Owner.Flags.noteEnd(Own, Owner.Flags.expect(Own, std::move(End)),
                        std::ceil(S == Source ? Times.End : Times.Arrival));
  }
}

Core *DmaEngine::findPeer(const Op &O, const char *Noun, int32_t Device,
                          int32_t CoreNumber) {
  SliceSize Size = C.Code.getInfo().Slice;
  if (uint64_t(Device) >= Size.Devices)
    C.fail(O, formatv("the {0} goes to device {1}, but the program runs on {2}",
                      Noun, Device, countOf(Size.Devices, "device")));
  else if (uint64_t(CoreNumber) >= Size.Cores)
    C.fail(
        O,
        formatv(
            "the {0} goes to core {1}, but the program uses {2} of each device",
            Noun, CoreNumber, countOf(Size.Cores, "core")));
  else
    return C.Slice.Devices[Device].Cores[CoreNumber];
  return nullptr;
}

void DmaEngine::addPeer(const Op &O, uint32_t SentAddress, int32_t Device,
                        int32_t CoreNumber) {
  PendingSent = C.Flags.find(O, SentAddress, NoIndex);
  PendingPeer = findPeer(O, "copy", Device, CoreNumber);
}

void DmaEngine::signal(const Op &O, uint32_t Address, int32_t Count,
                       int32_t Device, int32_t CoreNumber) {
  Core *Peer = findPeer(O, "signal", Device, CoreNumber);
  if (Peer == &C)
    return C.Flags.signal(O, Address, Count);
  if (!Peer || !C.Flags.check(O, Address, O.Buffers[0]))
    return;
  Semaphore &S = *Peer->Flags.find(O, Address, O.Buffers[0]);
  Transfer Signal = {.Starter = &O,
                     .Sides = {},
                     .RunBytes = 0,
                     .Levels = {},
                     .NumRuns = 0,
                     .Units = Count,
                     .IsHere = {},
                     .Told = C.tell()};
  Peer->Flags.noteEnd(
      S, Peer->Flags.expect(S, std::move(Signal)),
      std::ceil(C.Slice.Links.sendSignal(C.Home.Position, Peer->Home.Position,
                                         double(C.now()))));
}

void DmaEngine::start(const Op &O, Endpoint To, Endpoint From, uint32_t Length,
                      uint32_t SemaphoreAddress) {
  Transfer T{&O,
             {To, From},
             int64_t(Length) * DmaUnitBytes,
             std::exchange(PendingLevels, {})};
  Core *Peer = std::exchange(PendingPeer, nullptr);
  Core *Owners[] = {Peer ? Peer : &C, &C};
  erase_if(T.Levels, [](const Level &L) { return L.Count == 1; });
  uint64_t Bytes = T.RunBytes;
  for (const Level &L : T.Levels)
    Bytes = SaturatingMultiply<uint64_t>(Bytes, L.Count);
  if (Bytes == 0 || !C.Flags.check(O, SemaphoreAddress, NoIndex) ||
      !checkBounds(T, Source) || !checkBounds(T, Target) || !checkGranules(T))
    return;
  if (Bytes > uint64_t(T.Extents[Target].End - T.Extents[Target].Begin)) {
    C.fail(O, "the runs of the DMA overlap in its target");
    return;
  }
  T.NumRuns = Bytes / T.RunBytes;
  T.Units = Bytes / DmaUnitBytes;
  if (!T.forEachRun([&](const int64_t *At) {
        return all_of(std::array{Target, Source}, [&](Side S) {
          Range Run = {At[S], At[S] + T.RunBytes};
          return checkRace(*Owners[S], O, SideNouns[S], T.Sides[S].Space,
                           O.Buffers[S], Run, S == Target) &&
                 (!C.Past || checkPast(*Owners[S], T, S, Run));
        });
      }))
    return;

  T.forEachRun([&](const int64_t *At) {
    if (O.IsIrrelevant)
      return false;
    std::memmove(
        Owners[Target]->Memories[To.Space].getBytes(At[Target], T.RunBytes),
        C.Memories[From.Space].getBytes(At[Source], T.RunBytes), T.RunBytes);
    return true;
  });
  ++C.Stats.Dmas;
  Owners[Target]->Stats.HbmBytesWritten += (To.Space == HBM) * Bytes;
  C.Stats.HbmBytesRead += (From.Space == HBM) * Bytes;
  Semaphore &S = *Owners[Target]->Flags.find(O, SemaphoreAddress, NoIndex);
  if (Peer)
    send(*Peer, *PendingSent, S, std::move(T));
  else
    schedule(S, std::move(T));
}
