//===- TPU.h - The tpu dialect ----------------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_TPU_H
#define TILE_DIALECT_TPU_TPU_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace tile {
class Machine;
} // namespace tile

#include "tile/Dialect/TPU/TPUDialect.h.inc"
#include "tile/Dialect/TPU/TPUEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/TPU/TPUAttributes.h.inc"
#define GET_TYPEDEF_CLASSES
#include "tile/Dialect/TPU/TPUTypes.h.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/TPU/TPUOps.h.inc"

namespace tile::tpu {

/// The memory that \p Type refers to. No annotation means VMEM, and `any` HBM.
MemorySpace getMemorySpace(mlir::MemRefType Type);

mlir::MemRefType getMemRefType(llvm::ArrayRef<int64_t> Shape,
                               mlir::Type Element, MemorySpace Space);

/// The LLVM address space of VMEM, HBM, SMEM or semaphore memory.
inline unsigned getAddressSpace(MemorySpace Space) {
  return static_cast<unsigned>(Space);
}

/// The bits that an element takes in memory. A boolean takes a byte.
unsigned getStorageBits(mlir::Type Element);

/// Whether memory can hold arrays of \p Element.
bool isStorable(mlir::Type Element);

} // namespace tile::tpu

#endif // TILE_DIALECT_TPU_TPU_H
