//===- Transfer.h - One DMA -------------------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_TRANSFER_H
#define TILE_LIB_SIM_TRANSFER_H

#include "AddressMap.h"
#include "History.h"
#include "Memory.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace tile::sim {

struct Op;

/// What will add to a semaphore: a copy, one end of a copy between cores, or
/// another core's signal, which has no runs.
struct Transfer {
  /// One side of a copy, as an instruction gives it.
  struct Endpoint {
    AddressSpace Space;
    int64_t Address;
  };
  struct Level {
    int64_t Count;
    /// In bytes, for the target and the source.
    int64_t Strides[2];
  };
  enum Side : uint8_t { Target, Source };

  const Op *Starter;
  Endpoint Sides[2];
  int64_t RunBytes;
  llvm::SmallVector<Level, 3> Levels;
  Range Extents[2] = {};
  int64_t NumRuns = 1;
  /// The greatest number until it is known.
  uint64_t EndCycle = UINT64_MAX;

  int64_t Units = 0;
  /// Whether each side is in the memory of the core that waits for this.
  bool IsHere[2] = {true, true};
  Knowledge Told = {};
  bool IsAbandoned = false;

  bool isRemote() const { return !IsHere[Target] || !IsHere[Source]; }

  /// Calls Visit with each run's two addresses, until it returns false.
  bool forEachRun(auto Visit) const {
    llvm::SmallVector<int64_t, 3> Index(Levels.size());
    int64_t Addresses[] = {Sides[Target].Address, Sides[Source].Address};
    for (int64_t Run = 0; Run != NumRuns; ++Run) {
      if (!Visit(Addresses))
        return false;
      for (auto [I, L] : llvm::zip(Index, Levels)) {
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

  bool touches(Side S, AddressSpace Space, Range Bytes) const;

  /// Calls Visit(Space, Bytes, IsWrite) for each run of the sides that are
  /// here.
  void forEachAccess(auto Visit) const {
    forEachRun([&](const int64_t *At) {
      for (Side S : {Target, Source})
        if (IsHere[S])
          Visit(Sides[S].Space, Range{At[S], At[S] + RunBytes}, S == Target);
      return true;
    });
  }

  /// Tells the rows that it touches that it starts (1) or has ended (-1).
  void countUses(MemorySet Memories, int Change) const {
    forEachAccess([&](AddressSpace Space, Range Bytes, bool IsWrite) {
      Memories[Space].countDmaUse(Bytes.Begin, Bytes.End, IsWrite, Change);
    });
  }
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_TRANSFER_H
