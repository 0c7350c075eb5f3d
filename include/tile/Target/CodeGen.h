//===- CodeGen.h - Entry to the back end ------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TARGET_CODEGEN_H
#define TILE_TARGET_CODEGEN_H

#include "tile/Target/Machine.h"
#include "llvm/Support/CodeGen.h"
#include <memory>

namespace llvm {
class Pass;
class TargetMachine;
} // namespace llvm

namespace tile {

/// Registers the target and its passes. It may be called more than once.
void initializeCodeGen();

std::unique_ptr<llvm::TargetMachine>
createTargetMachine(const Machine &Target, llvm::CodeGenOptLevel Level);

/// Returns null unless the pass of this name can run by itself.
llvm::Pass *createPass(llvm::StringRef Name, llvm::TargetMachine &TM);

} // namespace tile

#endif // TILE_TARGET_CODEGEN_H
