//===- Fusion.h - Groups operations into kernels ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_FUSION_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_FUSION_H

#include "Tiling.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>

namespace tile::stablehlo {

/// Operations that one kernel computes, at the place of the last: the root.
struct Fusion {
  OperationSet Ops;
  Tiling Plan;

  mlir::Operation *getRoot() const { return Ops.front(); }
};

/// Whether \p Op is arithmetic on scalars, which needs no kernel.
bool isScalarArithmetic(mlir::Operation *Op);

class FusionPlan {
public:
  /// Gives each user its own copy of what is cheap to recompute, groups the
  /// operations, and then drops the barriers. The plan fills VMEM's shares
  /// halved \p Thrift times.
  FusionPlan(mlir::func::FuncOp Entry, unsigned Thrift);

  /// The fusion that holds \p Op, or null. That is also so for the rows that it
  /// fetches from a table, and for the updates that it writes in place.
  const Fusion *lookup(mlir::Operation *Op) const { return Owners.lookup(Op); }
  /// The operation, in the block that defines the value, during which \p Use
  /// happens.
  mlir::Operation *getStep(mlir::OpOperand &Use) const;
  /// The VMEM for one kernel, and for the tensors between kernels.
  int64_t getKernelRoom() const { return Expected.Room; }
  int64_t getResidentRoom() const { return ResidentRoom; }

private:
  void recomputeForUsers(mlir::Operation *Op);
  void place(mlir::Operation *Op);
  bool canJoin(mlir::Operation *Op, const Fusion &F) const;
  bool tryToFuse(Fusion &Consumer, mlir::Operation *Op, double Apart);

  // FusionMerging.cpp
  void mergeKernels(llvm::ArrayRef<mlir::Operation *> Roots);
  llvm::SmallVector<Fusion *> findNeighbours(const Fusion &Later) const;
  std::optional<OperationSet> findDependents(const Fusion &Earlier,
                                             const Fusion &Later) const;
  bool tryToMerge(Fusion &Earlier, Fusion &Later);
  void attachUpdate(DynamicUpdateSliceOp Update);

  int64_t ResidentRoom;
  /// Where tensors are likely to be, before they have places.
  Surroundings Expected;
  Tiler Tilings;
  std::deque<Fusion> Fusions;
  llvm::DenseMap<mlir::Operation *, Fusion *> Owners;
};

/// Whether each step of \p Plan would copy more blocks than there are scalar
/// registers and semaphores for.
bool hasTooManyBlocks(const Tiling &Plan);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_FUSION_H
