//===- Grid.h - The steps of one launch -------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_KERNELTOLOOPS_GRID_H
#define TILE_LIB_CONVERSION_KERNELTOLOOPS_GRID_H

#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Indices.h"

namespace tile {

struct GridPoint {
  llvm::SmallVector<mlir::Value> Indices;
  /// False past the last step, where the indices have wrapped around.
  mlir::Value Exists;
};

/// Steps through a kernel's grid, and inlines its functions at a step.
class Grid {
public:
  Grid(IndexBuilder &Builder, tpu::LaunchOp Launch, const tpu::Kernel &Kernel);

  /// Leaves \p Kernel with one core's part of the grid. The other methods too
  /// know only that part, but the functions that they call see the whole.
  static void divide(tpu::LaunchOp Launch, tpu::Kernel &Kernel);

  mlir::Value getBound(unsigned Dim) const { return Bounds[Dim]; }
  /// It does not exist if the grid is empty.
  GridPoint getOrigin();
  /// Counts on in row-major order of the dimensions up to \p Dim.
  GridPoint getSuccessor(const GridPoint &Point, int Dim);
  mlir::Value isLast(const GridPoint &Point);

  /// Inlines the kernel or an index map, or calls a shared kernel. It takes
  /// \p Buffers after the grid indices.
  llvm::SmallVector<mlir::Value> call(mlir::func::FuncOp Function,
                                      const GridPoint &Point,
                                      mlir::ValueRange Buffers);
  /// It is empty for a whole array.
  llvm::SmallVector<mlir::Value> getBlockIndex(const tpu::Window &Seen,
                                               const GridPoint &Point);

  /// The blocks of prefetched scalars, which index maps read.
  llvm::SmallVector<mlir::Value> Prefetched;

private:
  IndexBuilder &Builder;
  tpu::LaunchOp Launch;
  llvm::SmallVector<mlir::Value> Bounds, WholeBounds;
  /// The dimension that the cores divide, and where this one starts in it.
  unsigned DividedDim = 0;
  mlir::Value Offset;
};

} // namespace tile

#endif // TILE_LIB_CONVERSION_KERNELTOLOOPS_GRID_H
