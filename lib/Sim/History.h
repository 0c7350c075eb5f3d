//===- History.h - What a core has done, and who knows ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each copy or signal that a core sends ends an epoch of that core, and carries
// a vector clock. Two cores' accesses race unless a chain of those leads from
// one to the other, however far apart in time they are.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_HISTORY_H
#define TILE_LIB_SIM_HISTORY_H

#include "AddressMap.h"
#include "Memory.h"
#include <map>

namespace tile::sim {

struct Op;

/// What a message tells of the past: the last epoch of each core.
struct Knowledge {
  /// Null for a core's messages to itself.
  std::shared_ptr<const std::vector<uint32_t>> Epochs;
  /// The sender's own entry is apart, so that messages can share the others.
  uint32_t Sender = 0, SenderEpoch = 0;
};

class History {
public:
  /// Only copies from elsewhere reach a core's VMEM and SMEM, so those are
  /// followed only \p WithRemoteCopies.
  static llvm::Expected<History> create(const Generation &Gen, unsigned Number,
                                        unsigned NumCores,
                                        bool WithRemoteCopies);

  /// For a copy, call this as the core learns that it has ended.
  void note(const Op &O, AddressSpace Space, Range Bytes, bool IsWrite) {
    if (Space == HBM)
      return noteRun(HbmRuns[IsWrite], {&O, Epoch}, Bytes);
    if (Stamp *All = getStamps(Space))
      std::fill(All + Bytes.Begin / getUnit(Space),
                All + (Bytes.End - 1) / getUnit(Space) + 1, Stamp{&O, Epoch});
  }
  /// An access of this core's that conflicts with one of \p Other's, which has
  /// not heard of it.
  const Op *findConflict(const History &Other, AddressSpace Space, Range Bytes,
                         bool IsWrite) const;

  /// Ends the epoch.
  Knowledge tell() { return {Known, Number, Epoch++}; }
  void hear(const Knowledge &Told);

private:
  struct Stamp {
    const Op *Access;
    uint32_t Epoch;
  };
  /// The last access to each stretch, by its end.
  using Runs = std::map<int64_t, std::pair<int64_t, Stamp>>;

  static void noteRun(Runs &All, Stamp New, Range Bytes);
  static int64_t getUnit(AddressSpace Space) {
    return Space == VMEM ? RowBytes : DmaUnitBytes;
  }
  Stamp *getStamps(AddressSpace Space) const {
    return reinterpret_cast<Stamp *>(Stamps[Space == VMEM].data());
  }

  uint32_t Number = 0, Epoch = 1;
  std::shared_ptr<std::vector<uint32_t>> Known;
  /// For SMEM and VMEM.
  SparseBytes Stamps[2];
  /// For reads and writes.
  Runs HbmRuns[2];
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_HISTORY_H
