//===- ExpandConvolution.h - Convolutions as products -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_KERNELTOLOOPS_EXPANDCONVOLUTION_H
#define TILE_LIB_CONVERSION_KERNELTOLOOPS_EXPANDCONVOLUTION_H

#include "tile/Dialect/TPU/TPU.h"

namespace tile {

/// Builds, before \p Op, the same result from slices and matrix products.
mlir::Value expandConvolution(tpu::ConvOp Op);

} // namespace tile

#endif // TILE_LIB_CONVERSION_KERNELTOLOOPS_EXPANDCONVOLUTION_H
