//===- PeerScope.h - A launch that others reach into ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_KERNELTOLOOPS_PEERSCOPE_H
#define TILE_LIB_CONVERSION_KERNELTOLOOPS_PEERSCOPE_H

#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Indices.h"

namespace tile {

/// A peer may write a kernel's buffers as soon as the two have met, whatever
/// the kernel is doing. So those buffers must exist from its start to its end.
class PeerScope {
public:
  /// Opens it where the code of \p Launch begins.
  PeerScope(IndexBuilder &Builder, tpu::LaunchOp Launch,
            const tpu::Kernel &Kernel);

  /// Gives a barrier to a kernel that has none of its own.
  void meet();
  void close();

private:
  IndexBuilder &Builder;
  tpu::LaunchOp Launch;
  mlir::func::FuncOp Function;
  /// Null if the kernel does not communicate.
  mlir::Operation *Start = nullptr;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_KERNELTOLOOPS_PEERSCOPE_H
