//===- MLIRFrontEnd.h - From MLIR or HLO to LLVM IR -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DRIVER_MLIRFRONTEND_H
#define TILE_DRIVER_MLIRFRONTEND_H

#include "tile/Conversion/ProgramToLLVM/SpillArea.h"
#include "tile/Target/Machine.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <memory>

namespace tile {
enum class ProgramSyntax : uint8_t {
  /// StableHLO or a bare Mosaic module, as text or bytecode.
  MLIR,
  HLO
};

struct LoweredProgram {
  /// Null after an error. Its functions report the sizes of their frames, by
  /// the attribute "warn-stack-size", since those must fit in Spills.
  std::unique_ptr<llvm::Module> IR;
  SpillArea Spills;
  SliceSize Slice;
};

/// Lowers \p Source to LLVM IR. Errors and warnings are written to \p Errors,
/// and remarks go to \p Context under the names of the MLIR passes.
LoweredProgram lowerProgram(llvm::MemoryBufferRef Source, ProgramSyntax Syntax,
                            const Machine &Target, SliceSize Slice,
                            llvm::LLVMContext &Context,
                            llvm::raw_ostream &Errors);

/// Adds MLIR's options, such as -mlir-print-ir-after-all and -mlir-timing.
void registerMLIROptions();

} // namespace tile

#endif // TILE_DRIVER_MLIRFRONTEND_H
