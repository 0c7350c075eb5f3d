//===- Trace.h - Tracing a pass's decisions ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_TRACE_H
#define TILE_SUPPORT_TRACE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace tile {

/// Makes passes whose names match \p Pattern, a regular expression, write
/// their decisions to standard error.
llvm::Error enableTracing(llvm::StringRef Pattern);
bool isTracing(llvm::StringRef Pass);
void writeTrace(llvm::StringRef Pass, const llvm::formatv_object_base &Line);

} // namespace tile

/// Takes the arguments of llvm::formatv, and evaluates them only when tracing
/// the pass that DEBUG_TYPE names. LLVM_DEBUG needs an LLVM with assertions.
#define TILE_TRACE(...)                                                        \
  (::tile::isTracing(DEBUG_TYPE)                                               \
       ? ::tile::writeTrace(DEBUG_TYPE, ::llvm::formatv(__VA_ARGS__))          \
       : void())

#endif // TILE_SUPPORT_TRACE_H
