//===- IRReader.h - Reads LLVM IR for Tile ----------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DRIVER_IRREADER_H
#define TILE_LIB_DRIVER_IRREADER_H

#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <memory>

namespace tile {

/// Reads and verifies text or bitcode, with Tile's data layout. Text that has
/// no source positions gets its own lines and columns for them, so that errors
/// and run-time faults are always located. Returns null after a diagnostic.
std::unique_ptr<llvm::Module> readIR(llvm::MemoryBufferRef Source,
                                     llvm::LLVMContext &Context);

} // namespace tile

#endif // TILE_LIB_DRIVER_IRREADER_H
