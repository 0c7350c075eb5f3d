//===- Family.h - Tensors that share a layout -------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_FAMILY_H
#define TILE_LIB_CONVERSION_STABLEHLO_FAMILY_H

#include "TensorBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"

namespace tile::stablehlo {

/// Whether \p Op multiplies matrices with one dimension of rows and one of
/// columns, so that its operands can change places.
bool isMatrixProduct(mlir::Operation *Op);

/// Tensors that elementwise operations and loops connect, which share a shape.
class Family {
public:
  /// If \p First is a matrix product, so may other members be. Each then
  /// follows its left operand, and only the rank is shared.
  explicit Family(mlir::Value First);

  Dims getShape() const { return stablehlo::getShape(Members[0]); }
  void setShape(Dims Shape);
  /// Gives the members that order, with transposes on the way in and out.
  void permute(Dims Order);

  llvm::SetVector<mlir::Value> Members;
  /// The uses that bring other tensors in, and that take members out.
  llvm::SmallVector<mlir::OpOperand *> Entries, Exits;

private:
  void add(mlir::Value Member);
};

/// Visits each family of at least two dimensions once.
void forEachFamily(mlir::func::FuncOp Entry,
                   llvm::function_ref<void(Family &)> Visit);

/// Gives \p Use what \p Adapt makes of its tensor.
void adapt(mlir::OpOperand &Use, llvm::function_ref<Tensor(Tensor)> Adapt);

/// Undoes a split of the lanes into short groups, if only small tensors need
/// it.
void mergeLanes(Family &Related);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_FAMILY_H
