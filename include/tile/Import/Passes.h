//===- Passes.h - Importing as a pass ---------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_IMPORT_PASSES_H
#define TILE_IMPORT_PASSES_H

#include "mlir/Pass/Pass.h"

namespace tile {

/// Adds the kernel of each Pallas call to the module, and names it on the call.
std::unique_ptr<mlir::Pass> createImportKernelsPass();

} // namespace tile

#endif // TILE_IMPORT_PASSES_H
