//===- Mosaic.h - Reads the kernels that JAX serialises ---------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_IMPORT_MOSAIC_H
#define TILE_IMPORT_MOSAIC_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tile {

/// Decodes the kernel in the backend_config of a tpu_custom_call at \p Call,
/// and adds it and its index maps to \p Symbols under unused names. Each
/// operation gets the location callsite(Python line at Call).
mlir::FailureOr<mlir::func::FuncOp>
importMosaicKernel(llvm::StringRef BackendConfig, mlir::Location Call,
                   mlir::SymbolTable &Symbols);

/// Reads and verifies MLIR bytecode, which may come from JAX's newer MLIR and
/// may be a serialised Mosaic module. Errors are reported at \p Origin.
mlir::OwningOpRef<mlir::ModuleOp> readBytecode(llvm::MemoryBufferRef Bytecode,
                                               mlir::Location Origin);

} // namespace tile

#endif // TILE_IMPORT_MOSAIC_H
