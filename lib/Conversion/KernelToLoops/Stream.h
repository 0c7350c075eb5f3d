//===- Stream.h - Blocks that change from step to step ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A stream remembers what each semaphore is owed, which is 0 if nothing was
// started, so that waiting needs no branch.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_KERNELTOLOOPS_STREAM_H
#define TILE_LIB_CONVERSION_KERNELTOLOOPS_STREAM_H

#include "Buffering.h"
#include "Grid.h"
#include "WindowBuffer.h"

namespace tile {

/// Operands with the same index map and buffering. They share their slot
/// numbers and semaphores, and the test of whether their blocks change.
class Stream {
public:
  using Visitor =
      llvm::function_ref<void(mlir::Value &, std::optional<int64_t> Greatest)>;

  Stream(IndexBuilder &Builder, Grid &Steps, const Buffering &Plan,
         const tpu::Window &Seen);

  bool accepts(const Buffering &OtherPlan, tpu::Window Other) const;
  void add(WindowBuffer &Member) { Members.push_back(&Member); }
  const Buffering &getPlan() const { return Plan; }
  /// The slot that the kernel uses.
  mlir::Value getSlot() const { return Slot; }
  /// Visits the values that loops must carry.
  void forEachCarried(Visitor Visit);

  /// Starts to fetch the first block of \p Member.
  void startFirst(WindowBuffer &Member, const GridPoint &Origin);
  /// Fetches the block of the step \p Distance after \p Point, if that is new.
  void fetch(const GridPoint &Point, unsigned Distance);
  /// With a lookahead: turns to the next step's slot as the step at \p Point
  /// ends, and starts the fetch for a later step.
  void fetchAhead(const GridPoint &Point);
  /// Waits until the kernel may use its slot.
  mlir::Operation *waitForSlot();
  /// Without one: writes back the block that the step leaves, and turns to the
  /// next step's.
  void leave(const GridPoint &Point);
  /// Waits for the last write-backs, and returns those waits.
  llvm::SmallVector<mlir::Operation *> drain();

private:
  mlir::Value startCopies(WindowBuffer::Direction Way, mlir::ValueRange Index,
                          mlir::Value Into, mlir::Value Condition);
  mlir::Value getSemaphore(mlir::Value Of);
  mlir::Value differs(mlir::ValueRange Index, mlir::ValueRange Other);
  mlir::Value getNextSlot(mlir::Value Of);
  mlir::Value advanceSlot(mlir::Value Of, mlir::Value Amount);
  mlir::Value select(mlir::Value Condition, mlir::Value Then, mlir::Value Else);

  IndexBuilder &Builder;
  Grid &Steps;
  Buffering Plan;
  tpu::Window Seen;
  llvm::SmallVector<WindowBuffer *> Members;
  mlir::Value Zero;
  /// One for each slot.
  mlir::Value Semaphores;
  mlir::Value Slot;
  /// The slot that was last fetched into.
  mlir::Value NewestSlot;
  /// With a lookahead, what this step and each later one must wait for, which
  /// is 0 for a step that keeps its block. Otherwise, what this slot and the
  /// other one are owed.
  llvm::SmallVector<mlir::Value, 3> Owed;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_KERNELTOLOOPS_STREAM_H
