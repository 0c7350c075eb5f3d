//===- Ring.h - An order in which to pass data on ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_RING_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_RING_H

#include "mlir/IR/BuiltinAttributes.h"

namespace tile::stablehlo {

/// The ranks of \p Members in an order in which each, and the last too, is as
/// near to the next as can be. \p Places has a row of coordinates for each
/// device.
llvm::SmallVector<int32_t> orderAsRing(llvm::ArrayRef<int32_t> Members,
                                       mlir::DenseIntElementsAttr Places);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_RING_H
