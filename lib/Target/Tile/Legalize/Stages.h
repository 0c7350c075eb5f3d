//===- Stages.h - The stages of legalisation --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_STAGES_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_STAGES_H

#include "Emitter.h"

namespace tile::legalize {

constexpr const char *PassName = "tile-legalize";

/// Replaces calls to the C library that LLVM or Tile has an operation for.
void replaceLibraryCalls(llvm::Module &M);

/// Rewrites atomics, hints, library calls and predicated or constrained
/// intrinsics as plain operations.
void normalize(llvm::Module &M);

/// The number of scalars and vectors in \p Ty, saturating.
uint64_t countLeaves(const llvm::Type *Ty);
/// Turns the loads and stores of large aggregates into copies, where it can.
void keepAggregatesInMemory(llvm::Function &F);

/// Returns the function, which is a new one if it was variadic.
llvm::Function &lowerVariableArguments(llvm::Function &F);

/// Passes through memory the arguments marked byval, and results that do not
/// fit in registers. This may replace \p F.
void passThroughMemory(llvm::Function &F);

/// Reports what in the source will be emulated. Returns false after reporting
/// something that cannot be compiled.
bool checkSource(llvm::Module &M, const Machine &Target);

/// Rewrites operations in terms of those that have an instruction. One on a
/// vector that is not a register may wait until the vector has been split.
void expandOperations(Emitter &E, llvm::Function &F);

/// Rewrites all vectors as registers. Returns the function, which is a new one
/// if its signature changes.
llvm::Function &splitVectors(Emitter &E, llvm::Function &F);

/// Returns false after reporting an intrinsic that no stage has dealt with.
bool checkIntrinsics(const llvm::Function &F);

/// Links in the run-time routines that expansions have called. Returns whether
/// there were any.
bool linkRuntime(llvm::Module &M);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_STAGES_H
