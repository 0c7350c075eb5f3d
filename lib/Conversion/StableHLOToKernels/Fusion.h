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
  /// operations, and then drops the barriers.
  explicit FusionPlan(mlir::func::FuncOp Entry);

  /// The fusion that holds \p Op, or null.
  const Fusion *lookup(mlir::Operation *Op) const { return Owners.lookup(Op); }
  /// The operation, in the block that defines the value, during which \p Use
  /// happens.
  mlir::Operation *getStep(mlir::OpOperand &Use) const;

private:
  void place(mlir::Operation *Op);
  bool canJoin(mlir::Operation *Op, const Fusion &F) const;
  llvm::SmallSetVector<Fusion *, 4> findCandidates(mlir::Operation *Op) const;

  std::deque<Fusion> Fusions;
  llvm::DenseMap<mlir::Operation *, Fusion *> Owners;
};

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_FUSION_H
