//===- Expander.h - Rebuilds a program value by value -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_EXPANDER_H
#define TILE_LIB_CONVERSION_STABLEHLO_EXPANDER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/DenseMap.h"

namespace tile::stablehlo {

/// The base of passes that replace each value of a program with several parts.
/// It handles the signature and control flow, and leaves the rest to them.
class Expander {
public:
  using Parts = llvm::SmallVector<mlir::Value, 2>;

  explicit Expander(mlir::MLIRContext *Context) : Builder(Context) {}
  virtual ~Expander() = default;

  /// Replaces the body and the signature of \p Entry.
  mlir::LogicalResult run(mlir::func::FuncOp Entry);

protected:
  /// An argument or a result of the program.
  struct Port {
    mlir::Type Type;
    mlir::DictionaryAttr Attributes;
  };

  virtual llvm::SmallVector<mlir::Type> getPartTypes(mlir::Type Whole) = 0;
  /// Builds the replacement of \p Op, and records the parts of its results.
  virtual mlir::LogicalResult expand(mlir::Operation *Op) = 0;

  /// The ports that stand for \p Whole, and the conversions from and to them.
  virtual llvm::SmallVector<Port> getPorts(Port Whole) = 0;
  virtual Parts readPorts(mlir::Type Whole, mlir::ValueRange Ports) {
    return Ports;
  }
  virtual Parts writePorts(mlir::Type Whole, mlir::ValueRange Values) {
    return Values;
  }

  /// The parts of \p Whole for a use that expects the compatible type \p As.
  virtual Parts getPartsAs(mlir::Value Whole, mlir::Type As) {
    return getParts(Whole);
  }

  Parts getParts(mlir::ValueRange Wholes);
  /// Deals out \p Values as the parts of \p Wholes, in order.
  void setParts(mlir::ValueRange Wholes, mlir::ValueRange Values);

  /// Expands all of \p Source but its terminator, at the insertion point.
  mlir::LogicalResult expandBody(mlir::Block &Source);
  /// Copies \p Op with parts in place of operands, results and region
  /// arguments.
  mlir::LogicalResult copyWithParts(mlir::Operation *Op);

  mlir::OpBuilder Builder;

private:
  llvm::SmallVector<mlir::Type> getAllPartTypes(mlir::TypeRange Wholes);
  void expandTransfer(mlir::Operation *Op);
  Parts getOperandParts(mlir::Operation *Op);

  llvm::DenseMap<mlir::Value, Parts> Known;
};

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_EXPANDER_H
