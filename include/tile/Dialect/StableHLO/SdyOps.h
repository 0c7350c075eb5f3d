//===- SdyOps.h - Sharding annotations --------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_SDYOPS_H
#define TILE_DIALECT_STABLEHLO_SDYOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tile/Dialect/StableHLO/Dialect.h"

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/SdyOps.h.inc"

#endif // TILE_DIALECT_STABLEHLO_SDYOPS_H
