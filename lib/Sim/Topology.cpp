//===- Topology.cpp - The chips of a slice --------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Sim/Topology.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;

Expected<Topology> Topology::parse(const Generation &Gen, StringRef Name) {
  const Interconnect &Links = Gen.Links;
  Topology Result(Gen);
  SmallVector<StringRef> Parts;
  Name.split(Parts, 'x');
  bool IsValid = Parts.size() <= Links.Axes;
  for (auto [Part, Size] : zip(Parts, Result.Sizes))
    IsValid &=
        to_integer(Part, Size, 10) && Size != 0 && Size <= Links.LongestAxis;
  if (IsValid && Result.getNumChips() <= Links.MostChips)
    return Result;
  return createStringError(
      formatv("'{0}' is no slice of {1}, which has up to {2} chips along each "
              "of {3} axes, as in {4}, and {5} in all",
              Name, Gen.Name, Links.LongestAxis, Links.Axes,
              Links.Axes == 2 ? "2x4" : "2x2x2", Links.MostChips));
}

Topology Topology::getDefault(const Generation &Gen, uint64_t Devices) {
  Topology Result(Gen);
  MutableArrayRef<unsigned> Sizes(Result.Sizes.data(), Gen.Links.Axes);
  while (Result.getNumDevices() < Devices) {
    unsigned &Shortest = *min_element(Sizes);
    Shortest = std::min(2 * Shortest, Gen.Links.LongestAxis);
  }
  return Result;
}

std::string Topology::getName() const {
  return formatv("{0:$[x]}",
                 make_range(Sizes.begin(), Sizes.begin() + Links->Axes));
}

bool Topology::wraps(unsigned Axis) const {
  auto IsWhole = [&](unsigned Size) { return Size % Links->WrapLength == 0; };
  return Links->WrapsInCubes ? all_of(Sizes, IsWhole) : IsWhole(Sizes[Axis]);
}

unsigned Topology::getNextHop(unsigned From, unsigned To) const {
  Place Here = getPlace(From);
  unsigned Axis = std::ranges::mismatch(Here, getPlace(To)).in1 - Here.begin();
  unsigned Goal = getPlace(To)[Axis], Size = Sizes[Axis];
  unsigned Ahead = (Goal + Size - Here[Axis]) % Size;
  bool GoesUp =
      wraps(Axis) && 2 * Ahead != Size ? 2 * Ahead < Size : Goal > Here[Axis];
  Here[Axis] = (Here[Axis] + (GoesUp ? 1 : Size - 1)) % Size;
  return (Here[2] * Sizes[1] + Here[1]) * Sizes[0] + Here[0];
}
