//===- MemoryAccess.h - What a load or store touches ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_MEMORYACCESS_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_MEMORYACCESS_H

#include "Schedule/Congruence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/CodeGen/MachineInstr.h"
#include <cstdint>

namespace llvm::Tile {

/// Returns the globals, arguments and allocas that \p Access may be within.
SmallVector<const Value *, 2> findObjects(const MachineMemOperand &Access);

class MemoryAccess {
public:
  enum Overlap : uint8_t { Never, Maybe, Surely };

  /// \p BaseVersion tells apart the values that the base register has held.
  MemoryAccess(const MachineInstr &MI, int BaseVersion);

  bool isStore() const { return MI->mayStore(); }
  /// No DMA can reach a spill slot, so these may cross a barrier.
  bool isSpill() const { return IsSpill; }

  const MachineOperand &getBase() const { return *Base; }

  /// Null unless it is known to be in one object.
  const void *getOnlyObject() const {
    return Objects.size() == 1 ? Objects.front() : nullptr;
  }

  Overlap overlaps(const MemoryAccess &Other) const;
  /// Whether the two can be in the same object.
  bool mayShareObject(const MemoryAccess &Other) const;
  /// Compares the bytes, given how far the other's base is above this one's.
  Overlap overlapsAt(const MemoryAccess &Other, int64_t Distance) const;

private:
  void identifyObjects();
  void findExtent(unsigned BaseIndex);
  bool differsInLowBits(const MemoryAccess &Other) const;

  const MachineInstr *MI;
  const MachineOperand *Base;
  int BaseVersion;
  /// Without a root once registers are allocated.
  Congruence LowBits;
  bool IsVector;
  bool IsSpill = false;
  /// The distinct objects that it may be in; none if that is unknown.
  SmallVector<const void *, 2> Objects;
  /// The bytes, relative to the base.
  int64_t Begin = 0;
  int64_t End = 0;
  bool HasExtent = false;
};

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_MEMORYACCESS_H
