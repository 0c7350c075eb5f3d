//===- SemaphoreOperands.h - Semaphores passed between kernels --*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One kernel may start a copy and return its semaphore, for a later one to wait
// on. Between kernels such a semaphore is an ordinary array of counts, so the
// copies that signal it finish before their kernel goes on. A watch keeps the
// balance that the real semaphore would have.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_KERNELTOLOOPS_SEMAPHOREOPERANDS_H
#define TILE_LIB_CONVERSION_KERNELTOLOOPS_SEMAPHOREOPERANDS_H

#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "llvm/ADT/MapVector.h"

namespace tile {

class SemaphoreOperands {
public:
  SemaphoreOperands(IndexBuilder &Builder, tpu::LaunchOp Launch)
      : Builder(Builder), Launch(Launch) {}

  /// The semaphores that stand for \p Array inside the kernel.
  mlir::Value get(mlir::Value Array, const tpu::Kernel &Kernel,
                  const tpu::Window &Seen);
  /// Gives the semaphores the counts of the inputs.
  void emitEntry();
  /// Saves the counts of the outputs, and leaves every semaphore at zero. The
  /// kernel must have been inlined.
  void emitExit();

private:
  struct Passed {
    mlir::Value Semaphores;
    /// At most one of these is set; see tpu::attr::Ledger.
    mlir::IntegerAttr Ledger, GivenAs;
  };

  IndexBuilder &Builder;
  tpu::LaunchOp Launch;
  llvm::SmallMapVector<mlir::Value, Passed, 2> ByArray;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_KERNELTOLOOPS_SEMAPHOREOPERANDS_H
