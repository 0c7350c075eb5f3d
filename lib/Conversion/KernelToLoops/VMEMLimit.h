//===- VMEMLimit.h - A kernel's allowance of VMEM ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel is charged with what it would take on a chip: its blocks, scratch
// and scoped buffers. What Tile adds for its own purposes does not count.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_KERNELTOLOOPS_VMEMLIMIT_H
#define TILE_LIB_CONVERSION_KERNELTOLOOPS_VMEMLIMIT_H

#include "Buffering.h"
#include "tile/Dialect/TPU/Utils/Indices.h"

namespace tile {

/// Marks the buffers in the scopes of \p Kernel that are allocated when those
/// take most VMEM. It must still have its tpu.region operations.
void chargeScopedBuffers(mlir::func::FuncOp Kernel);

/// Fails past the limit that a user's kernel sets, and warns past the chip's
/// default, both now and when the launch runs.
mlir::LogicalResult checkVMEMLimit(IndexBuilder &Builder, tpu::LaunchOp Launch,
                                   const tpu::Kernel &Kernel,
                                   const LaunchPlan &Plan);

} // namespace tile

#endif // TILE_LIB_CONVERSION_KERNELTOLOOPS_VMEMLIMIT_H
