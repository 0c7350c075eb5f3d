//===- BundleCheck.h - Checks final bundles ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_VERIFY_BUNDLECHECK_H
#define TILE_LIB_TARGET_TILE_VERIFY_BUNDLECHECK_H

#include "Verify/OrderCheck.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/CodeGen/Register.h"

namespace llvm {
class MachineBasicBlock;

namespace Tile {

/// Remembers a function before bundling, to compare the bundles with.
class BundleCheck {
public:
  explicit BundleCheck(const MachineFunction &MF);

  /// Checks each block, and each edge that code has moved along.
  Error run();

private:
  struct Original {
    const MachineInstr *MI;
    Register Guard;
  };

  void locateInstructions();
  Error checkGuards(const MachineBasicBlock &MBB) const;
  void appendIssues(const MachineBasicBlock &Home,
                    const MachineBasicBlock &First,
                    SmallVectorImpl<Issue> &Issues) const;

  const MachineFunction &MF;
  SmallVector<Occupancy, 0> Queues;
  /// The instructions of each block, by its number.
  std::vector<SmallVector<Original, 0>> Blocks;
  /// Each instruction's place within the block that holds it now.
  DenseMap<const MachineInstr *, Issue> Places;
};

} // namespace Tile
} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_VERIFY_BUNDLECHECK_H
