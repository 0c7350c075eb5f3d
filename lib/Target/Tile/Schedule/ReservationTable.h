//===- ReservationTable.h - Slots and ports by cycle ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_RESERVATIONTABLE_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_RESERVATIONTABLE_H

#include "tile/Target/Machine.h"
#include "llvm/ADT/SmallVector.h"
#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

namespace llvm {
class MachineInstr;

namespace Tile {

/// The immediates that some operations of one bundle need between them.
class ImmediatePool {
public:
  ImmediatePool() = default;
  ImmediatePool(const MachineInstr &MI, const tile::Generation &Gen);

  void add(uint32_t Value, unsigned Cost);
  void add(const ImmediatePool &Other);
  unsigned size() const { return Size; }
  /// Returns the size that adding \p Other would give.
  unsigned sizeWith(const ImmediatePool &Other) const;

private:
  struct Entry {
    uint32_t Value;
    unsigned Cost;
  };
  bool contains(uint32_t Value) const;

  SmallVector<Entry, 2> Entries;
  /// More than the entries' costs if there are symbols, which are not shared.
  unsigned Size = 0;
};

/// What one operation takes from the cycle in which it issues.
struct Demand {
  struct SlotUse {
    uint8_t Slot;
    uint8_t Count;
  };

  Demand() = default;
  Demand(const MachineInstr &MI, const tile::Machine &Machine);

  SmallVector<SlotUse, 4> Slots;
  /// The port's resource number, or 0 for none.
  uint8_t Port = 0;
  /// Which matrix or cross-lane unit's port it is.
  uint8_t Unit = 0;
  unsigned Interval = 0;
  unsigned Latency = 0;
  ImmediatePool Immediates;
};

/// Records what each cycle of a schedule has given out. Demands must stay at
/// their addresses while they are reserved.
class ReservationTable {
public:
  /// With a \p Period, cycles that far apart are the same, as in a loop.
  explicit ReservationTable(const tile::Machine &Machine, unsigned Period = 0);

  bool fits(const Demand &D, int Cycle) const;
  /// Returns the first cycle from \p Earliest on that \p D fits in. The table
  /// must have no period.
  int findCycle(const Demand &D, int Earliest) const;
  void reserve(const Demand &D, int Cycle);
  void release(const Demand &D, int Cycle);

private:
  static constexpr unsigned MaxResources = 32;
  static constexpr unsigned MaxUnits = 4;

  struct Row {
    std::array<uint8_t, MaxResources> UsedSlots{};
    std::bitset<MaxResources * MaxUnits> BusyPorts;
    ImmediatePool Immediates;
    SmallVector<const Demand *, 0> ImmediateUsers;
  };

  static unsigned getPortBit(const Demand &D) {
    return D.Port * MaxUnits + D.Unit;
  }
  size_t getRow(int Cycle) const { return Period ? Cycle % Period : Cycle; }
  void setPort(const Demand &D, int Cycle, bool Busy);

  std::array<uint8_t, MaxResources> Capacities{};
  unsigned MaxImmediates;
  unsigned Period;
  std::vector<Row> Rows;
};

} // namespace Tile
} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_RESERVATIONTABLE_H
