//===- Nest.h - The nest dialect --------------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_NEST_H
#define TILE_DIALECT_NEST_NEST_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tile/Layout/Window.h"

namespace tile::nest {

/// The operands and the result of a product have a batch, rows and columns.
constexpr unsigned BatchDim = 0, RowDim = 1, ColumnDim = 2;

/// The elements of a type that a packed register has in each word.
int64_t getPacking(mlir::Type Element);

/// The type of a register that has one element in each word:
///
///   i1             <1024 x i1>
///   f32, bf16      <1024 x float>, with the same value
///   anything else  <1024 x i32>, with the bits extended by their highest
mlir::VectorType getRegisterType(mlir::Type Element);

/// The word that holds a constant element.
uint32_t constantToWord(mlir::TypedAttr Element);

/// The f32 or i32 that leaves any other unchanged.
mlir::TypedAttr getIdentity(mlir::vector::CombiningKind Kind,
                            mlir::Type Element);

/// The suffix of the matrix units' operations on a type, or nothing if no
/// generation has any.
llvm::StringRef getMatrixFormat(mlir::Type Element);

} // namespace tile::nest

#include "tile/Dialect/Nest/NestDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/Nest/NestAttributes.h.inc"
#define GET_TYPEDEF_CLASSES
#include "tile/Dialect/Nest/NestTypes.h.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/Nest/NestOps.h.inc"

#endif // TILE_DIALECT_NEST_NEST_H
