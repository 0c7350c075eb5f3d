//===- AddressMap.cpp - What a program may access -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AddressMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

/// Vector code touches whole rows, and scalar code whole words.
static Range getBufferBounds(const BufferInfo &Buffer) {
  uint64_t Unit =
      Buffer.Space == VMEM || Buffer.Space == HBM ? RowBytes : sizeof(uint32_t);
  return {int64_t(alignDown(Buffer.Address, Unit)),
          int64_t(alignTo(Buffer.Address + Buffer.Size, Unit))};
}

static std::vector<Range> merge(std::vector<Range> Ranges) {
  sort(Ranges, [](Range A, Range B) { return A.Begin < B.Begin; });
  std::vector<Range> Merged;
  for (Range R : Ranges) {
    if (!Merged.empty() && R.Begin <= Merged.back().End)
      Merged.back().End = std::max(Merged.back().End, R.End);
    else
      Merged.push_back(R);
  }
  return Merged;
}

AddressMap::AddressMap(std::vector<BufferInfo> AllBuffers,
                       const Generation &Gen, uint64_t GuardBytes)
    : Buffers(std::move(AllBuffers)) {
  for (const BufferInfo &Buffer : Buffers) {
    BufferBounds.push_back(getBufferBounds(Buffer));
    Regions[Buffer.Space].push_back(BufferBounds.back());
  }
  for (std::vector<Range> &Ranges : Regions)
    Ranges = merge(std::move(Ranges));
  int64_t First = Gen.getMemoryBytes(Semaphores);
  Regions[Semaphores].push_back(
      {First, First + int64_t(NumBarriers * sizeof(uint32_t))});
  for (AddressSpace Space : {VMEM, SMEM}) {
    // Nothing is at address 0, so that a null pointer faults.
    int64_t Floor =
        Regions[Space].empty() ? RowBytes : Regions[Space].back().End;
    int64_t Top = Gen.getMemoryBytes(Space);
    if (Space == VMEM)
      Floor += GuardBytes;
    Stacks[Space] = {std::min(Floor, Top), Top};
    Regions[Space].push_back(Stacks[Space]);
  }
}

Range AddressMap::findRegion(AddressSpace Space, int64_t Address) const {
  auto Found = partition_point(Regions[Space],
                               [=](Range R) { return R.End <= Address; });
  return Found == Regions[Space].end() ? Range() : *Found;
}

uint32_t AddressMap::findBufferBelow(AddressSpace Space,
                                     int64_t Address) const {
  uint32_t Best = NoIndex;
  for (auto [Index, Bounds] : enumerate(BufferBounds))
    if (Buffers[Index].Space == Space && Bounds.Begin <= Address &&
        (Best == NoIndex || Bounds.Begin > BufferBounds[Best].Begin))
      Best = Index;
  return Best;
}

std::string AddressMap::describe(AddressSpace Space, uint32_t Buffer,
                                 int64_t Address) const {
  if (Space == Semaphores && getBarriers().contains({Address, Address + 1}))
    return formatv("barrier semaphore {0}",
                   (Address - getBarriers().Begin) / sizeof(uint32_t));
  if (Buffer == NoIndex)
    Buffer = findBufferBelow(Space, Address);
  if (Buffer == NoIndex || Stacks[Space].contains({Address, Address + 1}))
    return formatv("{0} at address {1}", getMemoryName(Space), Address);
  const BufferInfo &Info = Buffers[Buffer];
  std::string Text =
      Space == Semaphores
          ? formatv("semaphore '{0}'", Info.Name).str()
          : formatv("{0} buffer '{1}'", getMemoryName(Info.Space), Info.Name);
  if (!Info.Type.empty() && Space != Semaphores)
    Text += " (" + Info.Type + ")";
  return Text;
}

std::string AddressMap::describeOutOfBounds(AddressSpace Space, uint32_t Buffer,
                                            Range Access) const {
  if (Buffer == NoIndex)
    Buffer = findBufferBelow(Space, Access.Begin);
  if (Buffer == NoIndex || Buffers[Buffer].Space != Space)
    return formatv("is out of bounds: {0} has no buffer at address {1}",
                   getMemoryName(Space), Access.Begin);
  const BufferInfo &Info = Buffers[Buffer];
  int64_t Start = Info.Address;
  return formatv("is out of bounds: it reaches bytes {0} to {1} of {2}, which "
                 "has {3} bytes",
                 Access.Begin - Start, Access.End - 1 - Start,
                 describe(Space, Buffer, Start), Info.Size);
}
