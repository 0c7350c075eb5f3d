//===- Watches.h - What is watched in users' kernels ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_KERNELTOLOOPS_WATCHES_H
#define TILE_LIB_CONVERSION_KERNELTOLOOPS_WATCHES_H

#include "Grid.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "tile/Dialect/TPU/Utils/Watch.h"

namespace tile {

/// Says what must hold at the start and the end of the life of \p Allocation,
/// which the user's \p Kernel knows as \p Used.
void markScratch(mlir::Operation *Allocation, mlir::Value Used,
                 mlir::func::FuncOp Kernel);

/// Watches the order in which the grid visits the blocks of an output.
class OutputWatch {
public:
  /// Emits what precedes the loops. \p Level is the dimension whose loop writes
  /// the blocks back, and no other output of the program has this \p Number.
  OutputWatch(IndexBuilder &Builder, const tpu::Kernel &Kernel, Grid &Steps,
              const tpu::Window &Seen, std::optional<unsigned> Level,
              bool IsAliased, int64_t Number, llvm::StringRef Name);

  /// Emits what belongs to a step of that loop.
  void visit(const GridPoint &Point);

private:
  bool isInBlockIndex(unsigned Dim) const;
  void reportSharing(const watch::Term &Condition);

  IndexBuilder &Builder;
  Grid &Steps;
  tpu::Window Seen;
  int64_t Number;
  std::string Name;
  /// A place where the kernel writes the output.
  mlir::Location Loc;
  bool MayRevisit = false;
  bool MayShare = false;
  llvm::SmallVector<unsigned> ParallelDims;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_KERNELTOLOOPS_WATCHES_H
