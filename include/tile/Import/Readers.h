//===- Readers.h - Readers of whole programs --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_IMPORT_READERS_H
#define TILE_IMPORT_READERS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

namespace tile {

/// Rewrites what JAX or an editor writes and MLIR's parser rejects: booleans
/// with a byte each in hexadecimal, and a byte order mark. Lines and columns
/// stay as they were, and so does bytecode.
std::unique_ptr<llvm::MemoryBuffer>
normalizeMLIR(std::unique_ptr<llvm::MemoryBuffer> Input);

/// Reads and verifies the MLIR text in the main buffer of \p Sources.
mlir::OwningOpRef<mlir::ModuleOp> readMLIR(llvm::SourceMgr &Sources,
                                           mlir::MLIRContext *Context);

/// Reads the HLO text in the main buffer of \p Sources as verified StableHLO.
mlir::OwningOpRef<mlir::ModuleOp> readHLO(llvm::SourceMgr &Sources,
                                          mlir::MLIRContext *Context);

} // namespace tile

#endif // TILE_IMPORT_READERS_H
