//===- Compile.h - The compiler's one entry point ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DRIVER_COMPILE_H
#define TILE_DRIVER_COMPILE_H

#include "tile/Target/Machine.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class LLVMContext;
class raw_ostream;
class raw_pwrite_stream;
} // namespace llvm

namespace tile {

enum class InputKind : uint8_t {
  /// Text or bitcode.
  LLVM,
  MIR,
  /// StableHLO or a bare Mosaic module, as text or bytecode.
  MLIR,
  HLO
};

/// Returns the kind that the extension of \p Path stands for.
std::optional<InputKind> getInputKind(llvm::StringRef Path);

struct CompileOptions {
  explicit CompileOptions(Machine Target) : Target(std::move(Target)) {}

  Machine Target;
  /// A partitioned program says itself how many devices it has.
  SliceSize Slice;
  InputKind Kind = InputKind::LLVM;
  llvm::CodeGenOptLevel Level = llvm::CodeGenOptLevel::Default;
  llvm::CodeGenFileType FileType = llvm::CodeGenFileType::AssemblyFile;
  /// Whether to accept LLVM IR that names another target.
  bool OverrideTriple = false;
  /// Whether to write the LLVM IR that the back end would be given.
  bool EmitLLVM = false;
  /// LLVM's optimisations to run first, as opt's -passes names them.
  std::string Passes;
  /// If not empty, the only passes to run. The output is then MIR.
  std::vector<std::string> RunPasses;
};

/// Compiles \p Source to \p Output, and returns whether that succeeded. If it
/// did not, the output is incomplete. Errors and remarks go to \p Messages.
bool compile(llvm::MemoryBufferRef Source, const CompileOptions &Options,
             llvm::LLVMContext &Context, llvm::raw_pwrite_stream &Output,
             llvm::raw_ostream &Messages);

} // namespace tile

#endif // TILE_DRIVER_COMPILE_H
