//===- RegisterTimeline.h - Live registers by cycle -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_SCHEDULE_REGISTERTIMELINE_H
#define TILE_LIB_TARGET_TILE_SCHEDULE_REGISTERTIMELINE_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/CodeGen/MachineInstr.h"
#include <array>
#include <vector>

namespace llvm::Tile {

/// Counts the virtual registers of each class that are live in each cycle of a
/// growing schedule. Instructions come in their source order, with kill flags.
/// A value counts as live for ever until its last use has been placed.
class RegisterTimeline {
public:
  static constexpr unsigned NumClasses = 4;
  using Counts = std::array<int, NumClasses>;

  RegisterTimeline(const MachineRegisterInfo &MRI, const Counts &Limits,
                   const Counts &LiveIn);

  /// Returns the first cycle, from \p Earliest on, after which a register is
  /// free for the result of \p MI.
  int findCycle(const MachineInstr &MI, int Earliest) const;
  void place(const MachineInstr &MI, int Cycle);
  /// Records that \p MI, whose result has no use placed yet, issues later.
  void delay(const MachineInstr &MI, int From, int To);
  /// Starts again at cycle 0, with what is live now.
  void restart();

private:
  struct Track {
    int Limit = 0;
    /// The count in every cycle after those of Live.
    int Open = 0;
    std::vector<int> Live;

    void add(int Amount, int From);
  };

  unsigned getClass(Register Reg) const;

  const MachineRegisterInfo &MRI;
  std::array<Track, NumClasses> Tracks;
  /// The last cycle in which each value is known to be needed.
  DenseMap<Register, int> LastNeeded;
};

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_SCHEDULE_REGISTERTIMELINE_H
