//===- Elements.h - Complex and quantised elements --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_ELEMENTS_H
#define TILE_DIALECT_STABLEHLO_ELEMENTS_H

#include "mlir/IR/Types.h"

namespace tile::stablehlo {

/// The type of each part of a complex number. Other types are their own.
mlir::Type getPartType(mlir::Type Element);

/// The integer that holds a quantised number. Other types are their own.
mlir::Type getStorageType(mlir::Type Element);

/// The float that a quantised number stands for. Other types are their own.
mlir::Type getExpressedType(mlir::Type Element);

/// Quantised types may differ in their scales, zero points and axes.
bool areCompatibleElements(mlir::Type A, mlir::Type B);

} // namespace tile::stablehlo

#endif // TILE_DIALECT_STABLEHLO_ELEMENTS_H
