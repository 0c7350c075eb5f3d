//===- Arithmetic.h - Elementwise operations --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These work on scalars and vectors alike. Integers are signless in a kernel.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_ARITHMETIC_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_ARITHMETIC_H

#include "mlir/IR/Builders.h"

namespace tile::stablehlo {

using KernelBuilder = mlir::ImplicitLocOpBuilder;

/// The type of \p Tensor's elements in registers.
mlir::Type getRegisterType(mlir::Value Tensor);
/// The type of its elements in memory, where a boolean is a byte.
mlir::Type getMemoryType(mlir::Value Tensor);

mlir::Value convertToMemory(KernelBuilder &B, mlir::Value Register);
mlir::Value convertFromMemory(KernelBuilder &B, mlir::Value Loaded,
                              mlir::Value Tensor);

/// Moves the bits of each element to or from the low end of an i32.
mlir::Value convertToWords(KernelBuilder &B, mlir::Value X);
mlir::Value convertFromWords(KernelBuilder &B, mlir::Value Words,
                             mlir::Type Element);

/// A scalar or vector of \p Shaped with every element \p Element.
mlir::Value emitSplat(KernelBuilder &B, mlir::Type Shaped,
                      mlir::Attribute Element);
mlir::Value emitSplat(KernelBuilder &B, mlir::Type Shaped, int64_t Element);

/// Limits the i32 \p Index to the range from 0 to \p Last.
mlir::Value emitClampedIndex(KernelBuilder &B, mlir::Value Index, int64_t Last);

/// Computes the elementwise \p Op on \p Operands.
mlir::Value emitElementwise(KernelBuilder &B, mlir::Operation *Op,
                            mlir::ValueRange Operands);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_ARITHMETIC_H
