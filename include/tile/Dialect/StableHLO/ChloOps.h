//===- ChloOps.h - CHLO operations ------------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_CHLOOPS_H
#define TILE_DIALECT_STABLEHLO_CHLOOPS_H

#include "tile/Dialect/StableHLO/Ops.h"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/StableHLO/ChloAttributes.h.inc"

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/ChloOps.h.inc"

#endif // TILE_DIALECT_STABLEHLO_CHLOOPS_H
