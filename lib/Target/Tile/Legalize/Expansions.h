//===- Expansions.h - Operations in terms of simpler ones -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An expansion emits ordinary IR before its instruction, and what it emits is
// expanded in turn. Most work on scalars and on vectors of any length alike.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_EXPANSIONS_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_EXPANSIONS_H

#include "Emitter.h"
#include "llvm/IR/IntrinsicInst.h"

namespace tile::legalize {

/// What replaces an instruction, which is null if that has no result, or
/// nothing if the instruction stays.
using Replacement = std::optional<llvm::Value *>;

/// llvm.tile.* operations that lack an instruction, or would fault.
Replacement expandTileOperation(Emitter &E, llvm::Instruction &I);
/// Accesses other than those of a vector to VMEM or of a scalar to SMEM.
Replacement expandAccess(Emitter &E, llvm::Instruction &I);
/// Operations that involve several elements of a vector.
Replacement expandAcrossElements(Emitter &E, llvm::Instruction &I);
Replacement expandInteger(Emitter &E, llvm::Instruction &I);
Replacement expandConversion(Emitter &E, llvm::Instruction &I);
Replacement expandFloat(Emitter &E, llvm::Instruction &I);

/// The parts of expandTileOperation for vector memory and for packed data.
Replacement expandRowOperation(Emitter &E, llvm::CallInst &Call);
Replacement emulatePackedOperation(Emitter &E, llvm::CallInst &Call);

inline llvm::Intrinsic::ID getIntrinsic(const llvm::Instruction &I) {
  const auto *Call = llvm::dyn_cast<llvm::IntrinsicInst>(&I);
  return Call ? Call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
}

/// Returns the llvm.tile.* operation that computes \p I on packed elements, if
/// some generation has one.
llvm::StringRef getPackedOperation(const llvm::Instruction &I);

/// Emits the elementwise operation \p I again, on operands of other types.
IRValue reapply(const llvm::Instruction &I, llvm::Type *Result,
                llvm::ArrayRef<IRValue> Operands);
/// The operands of \p I, less the callee.
IRValues getOperands(Emitter &E, const llvm::Instruction &I);
/// Computes the elementwise operation \p I one element at a time.
IRValue scalarize(Emitter &E, const llvm::Instruction &I);
/// Builds the two-field result of \p I.
llvm::Value *makePair(const llvm::Instruction &I, IRValue First,
                      IRValue Second);

/// The high word of the unsigned product of two i32, or two registers.
IRValue multiplyHigh(IRValue A, IRValue B);

/// Converts between f32 and the bits of a narrower format, in an i32.
IRValue narrowFloat(IRValue X, const llvm::fltSemantics &Format);
IRValue widenFloat(IRValue Bits, const llvm::fltSemantics &Format);

/// Calls the run-time routine of this name on doubles, if there is one.
Replacement callRuntime(llvm::StringRef Name, llvm::ArrayRef<IRValue> Operands);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_EXPANSIONS_H
