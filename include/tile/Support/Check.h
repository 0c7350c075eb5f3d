//===- Check.h - Assertions that survive NDEBUG -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_CHECK_H
#define TILE_SUPPORT_CHECK_H

#include "llvm/Support/Compiler.h"
#include "llvm/Support/ErrorHandling.h"

/// Checks an internal invariant. Tile builds with NDEBUG to match the installed
/// LLVM, which turns `assert` off. Never use this for bad input.
#define TILE_CHECK(Condition, Message)                                         \
  (LLVM_LIKELY(Condition) ? (void)0 : ::llvm::reportFatalInternalError(Message))

#endif // TILE_SUPPORT_CHECK_H
