//===- Slice.h - Code for several cores -------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_UTILS_SLICE_H
#define TILE_DIALECT_TPU_UTILS_SLICE_H

#include "mlir/IR/BuiltinOps.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Target/Machine.h"

namespace tile {

/// On a module: the x, y, z and core of each device. It only guides the choice
/// of routes, so the program is right wherever it runs.
constexpr llvm::StringLiteral PlacesAttr = "tile.places";

/// What the module around \p Inner is compiled for.
SliceSize getSliceSize(mlir::Operation *Inner);
SliceSize getSliceSize(const mlir::OpBuilder &Builder);
void setSliceSize(mlir::ModuleOp Module, SliceSize Size);

/// These are constants where there is only one.
mlir::Value emitDeviceId(mlir::ImplicitLocOpBuilder &Builder);
mlir::Value emitCoreId(mlir::ImplicitLocOpBuilder &Builder);

/// Lets only the first core of a device run \p Body. If there is a second, the
/// two meet before and after.
void emitOnFirstCore(mlir::ImplicitLocOpBuilder &Builder,
                     llvm::function_ref<void()> Body);

/// Keeps other buffers out of the memory of \p MemRef at this point.
void keepAlive(mlir::ImplicitLocOpBuilder &Builder, mlir::Value MemRef);

/// Whether \p Op starts a copy or sends a signal that may go to another core.
bool isRemote(mlir::Operation *Op);
bool communicates(mlir::Operation *Outer);

} // namespace tile

#endif // TILE_DIALECT_TPU_UTILS_SLICE_H
