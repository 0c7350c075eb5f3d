//===- Ledgers.h - Semaphores that kernels hand on --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_LEDGERS_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_LEDGERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace tile::stablehlo {

/// Between kernels, a semaphore is a tensor like any other. This finds the
/// tensors that may stand for the same one, so that they share a balance.
class Ledgers {
public:
  explicit Ledgers(mlir::func::FuncOp Entry) : Entry(Entry) {}

  /// The attribute for a kernel's argument that is \p Semaphore, unless its
  /// balance cannot be known.
  std::optional<mlir::NamedAttribute> describe(mlir::Value Semaphore);

private:
  void joinFlows();

  mlir::func::FuncOp Entry;
  bool IsReady = false;
  llvm::EquivalenceClasses<mlir::Value> Flows;
  llvm::DenseMap<mlir::Value, int64_t> Numbers;
};

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_LEDGERS_H
