//===- Refusals.h - What Tile accepts in a program --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLO_REFUSALS_H
#define TILE_LIB_CONVERSION_STABLEHLO_REFUSALS_H

#include "mlir/IR/Operation.h"

namespace tile::stablehlo {

/// Reports an error at \p Loc unless Tile can hold values of type \p Whole.
mlir::LogicalResult checkSupported(mlir::Type Whole, mlir::Location Loc);

/// Reports an error unless the lowering handles \p Op and its results.
mlir::LogicalResult checkSupported(mlir::Operation *Op);

/// Whether \p Op only says where its operand should live. Any result is that
/// operand.
bool isAnnotation(mlir::Operation *Op);

/// Whether the regions of \p Op combine or compare single elements.
bool hasCombiners(mlir::Operation *Op);

/// Reports an error unless all such regions in \p Entry are plain arithmetic,
/// which can be applied to whole tensors.
mlir::LogicalResult checkCombiners(mlir::Operation *Entry);

/// The custom call that stands for an array whose contents do not matter.
constexpr llvm::StringLiteral AllocateCall = "AllocateBuffer";

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLO_REFUSALS_H
