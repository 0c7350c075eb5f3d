//===- Synchronize.cpp - Synchronous copies -------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Conversion/Common/Synchronize.h"
#include "tile/Conversion/Common/Indices.h"

using namespace mlir;
using namespace tile;

Operation *tile::finishAtOnce(tpu::EnqueueDMAOp Copy) {
  IndexBuilder Builder(Copy);
  Builder.setInsertionPointAfter(Copy);
  Value Semaphore = Copy.getTargetSemaphore() ? Copy.getTargetSemaphore()
                                              : Copy.getSourceSemaphore();
  Value Amount = Builder.emit(1);
  if (isa<tpu::DMASemaphoreType>(
          cast<MemRefType>(Semaphore.getType()).getElementType()))
    Amount =
        tpu::DMASizeOp::create(Builder, Copy.getTarget(), Copy.getPadded());
  tpu::SemaphoreWaitOp::create(Builder, Semaphore, Amount);
  return tpu::SemaphoreSignalOp::create(Builder, Semaphore, Amount, nullptr,
                                        nullptr, nullptr);
}
