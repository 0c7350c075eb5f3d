//===- CollectiveOps.cpp - Operations between devices ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/IR/Builders.h"
#include "tile/Dialect/StableHLO/Ops.h"

using namespace mlir;
using namespace tile::stablehlo;

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/CollectiveOps.cpp.inc"

void StableHLODialect::addCollectiveOps() {
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/StableHLO/CollectiveOps.cpp.inc"
      >();
}
