//===- Accesses.h - Loads and stores of whole vectors -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_ACCESSES_H
#define TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_ACCESSES_H

#include "Arithmetic.h"

namespace tile::stablehlo {

/// The shape of the buffer or vector for \p Shape: a scalar has one element.
llvm::SmallVector<int64_t> getStoredShape(llvm::ArrayRef<int64_t> Shape);

/// In these two, a scalar stands for a vector of rank 0.
mlir::Value emitReshape(KernelBuilder &B, mlir::Value X,
                        llvm::ArrayRef<int64_t> Shape);
mlir::Value emitBroadcast(KernelBuilder &B, mlir::Value X,
                          llvm::ArrayRef<int64_t> Shape);

/// The i32 position of each element along \p Dim.
mlir::Value emitIota(KernelBuilder &B, llvm::ArrayRef<int64_t> Shape,
                     int64_t Dim);

/// Converts i32 offsets into \p Buffer to indices. None means all zeros.
llvm::SmallVector<mlir::Value> emitIndices(KernelBuilder &B, mlir::Value Buffer,
                                           mlir::ValueRange Offsets);

/// Moves a vector, or a scalar, between registers and a buffer in VMEM.
mlir::Value emitLoad(KernelBuilder &B, mlir::Value Buffer,
                     llvm::ArrayRef<int64_t> Shape,
                     mlir::ValueRange Offsets = {},
                     llvm::ArrayRef<int64_t> Strides = {});
void emitStore(KernelBuilder &B, mlir::Value Stored, mlir::Value Buffer,
               mlir::ValueRange Offsets = {},
               llvm::ArrayRef<int64_t> Strides = {});

/// The part of \p Buffer that has \p Shape and starts at \p Offsets.
mlir::Value emitSubview(KernelBuilder &B, mlir::Value Buffer,
                        mlir::ValueRange Offsets,
                        llvm::ArrayRef<int64_t> Shape);

/// The same for a part that lies in one stretch of whole matrices.
mlir::Value emitMatrices(KernelBuilder &B, mlir::Value Buffer,
                         mlir::ValueRange Offsets,
                         llvm::ArrayRef<int64_t> Shape);

/// A new buffer in SMEM with the i32 contents of \p Buffer.
mlir::Value emitCopyToSMEM(KernelBuilder &B, mlir::Value Buffer);

mlir::Value createSemaphore(KernelBuilder &B);

bool isInVMEM(mlir::Value Home);

} // namespace tile::stablehlo

#endif // TILE_LIB_CONVERSION_STABLEHLOTOKERNELS_ACCESSES_H
