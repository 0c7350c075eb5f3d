//===- Interface.h - Vectors in calls and aggregates ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Outside a function's own arithmetic a vector is its memory image: one
// register, or an array of them. A mask has a word for each element instead.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_INTERFACE_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_INTERFACE_H

#include "SplitVector.h"

namespace tile::legalize {

/// Returns \p Ty, which may be a function's, with only registers for vectors.
llvm::Type *getInterfaceType(llvm::Type *Ty, const llvm::DataLayout &DL);

/// Converts a vector of type \p Ty to its interface type, and back.
IRValue toInterface(const SplitVector &Vector, llvm::Type *Ty);
SplitVector fromInterface(IRValue Value, llvm::Type *Ty, const Spread &Layout);

/// Drops the attributes of the parameters and the result whose types change.
llvm::AttributeList adaptAttributes(llvm::AttributeList Attributes,
                                    llvm::FunctionType *Old,
                                    llvm::FunctionType *New);

/// Returns a function of type \p Ty that has the name, the uses and the body of
/// \p F. The body still refers to the arguments of \p F.
llvm::Function &moveBody(llvm::Function &F, llvm::FunctionType *Ty);

/// Returns \p Ty with another result, a last parameter that points to VMEM, and
/// no variable arguments.
llvm::FunctionType *appendPointer(llvm::FunctionType *Ty, llvm::Type *Result);
/// Replaces \p F with a function of such a type.
llvm::Function &appendPointer(llvm::Function &F, llvm::Type *Result);

llvm::AllocaInst *createLocal(llvm::Function &F, llvm::Type *Ty,
                              llvm::Align Alignment);
/// Rounds \p Pointer up.
llvm::Value *alignPointer(llvm::IRBuilderBase &B, llvm::Value *Pointer,
                          llvm::Align Alignment);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_INTERFACE_H
