//===- Dialect.h - The StableHLO dialects -----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_DIALECT_H
#define TILE_DIALECT_STABLEHLO_DIALECT_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "tile/Dialect/StableHLO/ChloDialect.h.inc"
#include "tile/Dialect/StableHLO/Dialect.h.inc"
#include "tile/Dialect/StableHLO/Enums.h.inc"
#include "tile/Dialect/StableHLO/SdyDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/StableHLO/Attributes.h.inc"

namespace tile {

/// Adds the dialects that a whole program from JAX is written in.
void registerStableHLODialects(mlir::DialectRegistry &Registry);

namespace stablehlo {

/// The error for an operation, in any spelling, that Tile does not define.
std::string explainUnsupportedOperation(llvm::StringRef Name);

/// Turns labels such as "b01f" into one list of a ConvDimsAttr, in which the
/// dimension labelled \p First comes first and \p Last last.
std::optional<llvm::SmallVector<int64_t>>
decodeConvLabels(llvm::StringRef Labels, char First, char Last);

} // namespace stablehlo
} // namespace tile

#endif // TILE_DIALECT_STABLEHLO_DIALECT_H
