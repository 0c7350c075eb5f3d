//===- PieceMerger.h - One operation for many like pieces -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTONESTS_PIECEMERGER_H
#define TILE_LIB_CONVERSION_VECTORTONESTS_PIECEMERGER_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace tile {

/// Finds the operation that gives the concatenation of some values at once,
/// where those come from like operations on neighbouring parts.
class PieceMerger {
public:
  /// Returns null if there is none. What it builds stands by the last piece,
  /// and has no users yet.
  mlir::Value merge(llvm::ArrayRef<mlir::Value> Pieces, unsigned Dim);

  /// Adds the operations whose work \p Merged does again.
  void collectReplaced(mlir::Value Merged,
                       llvm::SetVector<mlir::Operation *> &Replaced) const;
  bool hasBuilt(mlir::Operation *Op) const { return Built.contains(Op); }
  /// Erases what was built and is still unused.
  void discardUnused();

private:
  using Operations = llvm::ArrayRef<mlir::Operation *>;

  mlir::Value mergeOperand(Operations Ops, unsigned Number, unsigned Dim);
  bool findOperands(Operations Ops, unsigned Dim,
                    llvm::MutableArrayRef<mlir::Value> Operands);
  mlir::Value build(llvm::ArrayRef<mlir::Value> Pieces, unsigned Dim);

  std::map<std::pair<std::vector<void *>, unsigned>, mlir::Value> Known;
  llvm::MapVector<mlir::Operation *, llvm::SmallVector<mlir::Operation *, 0>>
      Built;
  unsigned Depth = 0;
};

/// Whether the indices of some accesses are equal, but in dimension \p Dim,
/// where they are constants \p Step apart.
bool areNeighbours(llvm::ArrayRef<mlir::ValueRange> Indices, unsigned Dim,
                   int64_t Step);

/// Whether an operation between \p First and \p Last may write \p Root, or with
/// \p OrRead read it. Those that \p IsHarmless names do not count.
bool isTouchedBetween(mlir::Operation *First, mlir::Operation *Last,
                      mlir::Value Root, bool OrRead,
                      llvm::function_ref<bool(mlir::Operation *)> IsHarmless);

} // namespace tile

#endif // TILE_LIB_CONVERSION_VECTORTONESTS_PIECEMERGER_H
