//===- Target.h - The target, as MLIR passes see it -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_UTILS_TARGET_H
#define TILE_DIALECT_TPU_UTILS_TARGET_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "tile/Layout/TiledLayout.h"

namespace tile {
class Machine;

/// The attribute that says what a module is compiled for.
constexpr llvm::StringLiteral MachineAttrName = "tpu.machine";

/// Makes the machine that \p Module names what getMachine() returns. A module
/// that names none is given \p Default. If \p MustMatch, another is an error.
mlir::LogicalResult selectMachine(mlir::ModuleOp Module, const Machine &Default,
                                  bool MustMatch);
const Machine &getMachine(mlir::MLIRContext *Context);
TilingRules getTilingRules(mlir::MLIRContext *Context);

/// Builds `llvm.call @llvm.tile.<Name>`, and declares the callee in the
/// enclosing module if need be, so only a pass on the module may use it.
/// Returns the result, or null if \p Result is null.
mlir::Value createTileCall(mlir::OpBuilder &Builder, mlir::Location Loc,
                           llvm::StringRef Name, mlir::Type Result,
                           mlir::ValueRange Arguments);

/// Builds a pointer to \p Text for llvm.tile.check or llvm.tile.print. It adds
/// a global to the enclosing module.
mlir::Value createMessage(mlir::OpBuilder &Builder, mlir::Location Loc,
                          llvm::StringRef Text);

} // namespace tile

#endif // TILE_DIALECT_TPU_UTILS_TARGET_H
