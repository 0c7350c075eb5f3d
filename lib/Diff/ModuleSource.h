//===- ModuleSource.h - An MLIR program and where its parts stand -*- C++
//-*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIFF_MODULESOURCE_H
#define TILE_LIB_DIFF_MODULESOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <string>

namespace tile::diff {

class ModuleSource {
public:
  /// Reads MLIR text or bytecode, or HLO. A serialised kernel is decoded, and
  /// its call refers to it by a symbol.
  llvm::Error read(llvm::MemoryBufferRef File, mlir::MLIRContext &Context);

  mlir::ModuleOp getModule() const { return *Module; }
  std::string getPlace(mlir::Operation *Op) const;
  /// The name that the text gives the value, or else the printer.
  std::string getName(mlir::Value V) const;

private:
  mlir::LogicalResult parseText(llvm::MemoryBufferRef File,
                                mlir::MLIRContext &Context);
  mlir::LogicalResult decodeKernels();

  std::string FileName;
  mlir::OwningOpRef<mlir::ModuleOp> Module;
  llvm::DenseMap<mlir::Value, std::string> Names;
};

} // namespace tile::diff

#endif // TILE_LIB_DIFF_MODULESOURCE_H
