//===- Trial.h - Tries a reader that may not survive ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_TRIAL_H
#define TILE_SUPPORT_TRIAL_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <cstddef>

namespace tile {

/// MLIR's bytecode reader and LLVM's bitcode reader trust their input: one
/// wrong byte can make them corrupt the heap or loop for ever. This calls
/// \p Read in a copy of the process, and returns its error, or one that says
/// that it crashed or took too long for \p InputBytes. Nothing else that it
/// does has an effect.
llvm::Error tryInChildProcess(size_t InputBytes,
                              llvm::function_ref<llvm::Error()> Read);

} // namespace tile

#endif // TILE_SUPPORT_TRIAL_H
