//===- OrderCheck.h - Checks a new order against the old --------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A second opinion on the schedulers, for -verify-machineinstrs. It shares none
// of their dependence graph or address analysis: it looks at each pair of
// instructions that changed places, and asks whether they could.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_VERIFY_ORDERCHECK_H
#define TILE_LIB_TARGET_TILE_VERIFY_ORDERCHECK_H

#include "Schedule/ResultQueues.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace llvm::Tile {

/// One execution of an instruction, and its place in the new order.
struct Issue {
  const MachineInstr *MI;
  /// When it reads its operands. Its results can be read in the next bundle.
  int Bundle;
  /// Its position among all. A call's is after its delay slots.
  int Rank;
  /// Whether it is a half of a value form, which may pass others in its queue.
  bool Floats = false;
};

/// Whether -verify-machineinstrs was given.
bool shouldCheckOrder();

/// Checks that straight-line code, listed in its old order, keeps every
/// dependence through registers, memory, queues and side effects. A phi of a
/// loop of one block stands for the value from the last trip in the list.
/// \p Queues is the occupancy before the code.
Error checkOrder(ArrayRef<Issue> Issues, const Occupancy &Queues);

/// Stops the compiler if a check failed, as the machine verifier does.
inline void requireOrder(Error Result) {
  if (Result)
    reportFatalInternalError(std::move(Result));
}

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_VERIFY_ORDERCHECK_H
