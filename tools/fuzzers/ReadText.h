//===- ReadText.h - What the fuzzers of text readers share ------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TOOLS_FUZZERS_READTEXT_H
#define TILE_TOOLS_FUZZERS_READTEXT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Diagnostics.h"
#include "tile/Dialect/StableHLO/Dialect.h"
#include "tile/Import/Readers.h"
#include "llvm/ADT/StringExtras.h"

namespace tile {

/// What \p Read accepts must also print.
inline void readText(decltype(readHLO) Read, llvm::ArrayRef<uint8_t> Text) {
  mlir::DialectRegistry Registry;
  Registry.insert<mlir::func::FuncDialect>();
  registerStableHLODialects(Registry);
  mlir::MLIRContext Context(Registry, mlir::MLIRContext::Threading::DISABLED);
  mlir::ScopedDiagnosticHandler Ignore(&Context, [](mlir::Diagnostic &) {});
  llvm::SourceMgr Sources;
  Sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(llvm::toStringRef(Text), "input"),
      {});
  if (mlir::OwningOpRef<mlir::ModuleOp> Module = Read(Sources, &Context))
    Module->print(llvm::nulls());
}

} // namespace tile

#endif // TILE_TOOLS_FUZZERS_READTEXT_H
