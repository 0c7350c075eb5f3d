//===- Operations.h - The llvm.tile.* operations ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Stock LLVM has no intrinsics for Tile, so its operations are calls to
// functions that are declared with these names. TileOperations.td lists them.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TARGET_OPERATIONS_H
#define TILE_TARGET_OPERATIONS_H

#include "tile/Target/Features.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace llvm {
class CallInst;
class Function;
class FunctionType;
class IRBuilderBase;
class LLVMContext;
class Module;
class Value;
} // namespace llvm

namespace tile {

constexpr llvm::StringLiteral OperationPrefix = "llvm.tile.";

struct OperationInfo {
  enum Effect : uint8_t {
    Pure,
    BorrowsQueues,
    ChangesUnit,
    Loads,
    Stores,
    Synchronises,
    StartsCopy
  };

  /// The name without the prefix.
  const char *Name;
  const char *Signature;
  Effect Effects;
  unsigned Opcode;
  FeatureSet Required;
  FeatureSet Excluded;
  /// The range of the argument that the signature marks with `k`.
  unsigned ConstantMin;
  unsigned ConstantMax;

  /// Whether some generation has an instruction for the operation.
  bool hasInstruction() const { return Opcode != 0; }
  char getResultLetter() const { return Signature[0]; }
  llvm::StringRef getArgumentLetters() const { return Signature + 2; }
  llvm::FunctionType *getType(llvm::LLVMContext &Context) const;
};

llvm::ArrayRef<OperationInfo> getOperations();

/// Returns the operation llvm.tile.<Name>, or null.
const OperationInfo *lookupOperation(llvm::StringRef Name);

/// Returns the operation that \p V calls, or null.
const OperationInfo *getCalledOperation(const llvm::Value &V);

/// Gives the declarations of operations in \p M the attributes that tell the
/// optimiser their effects.
void annotateOperations(llvm::Module &M);

/// Calls llvm.tile.<Name>, which must exist, declaring it if need be.
llvm::CallInst *createOperation(llvm::IRBuilderBase &Builder,
                                const llvm::Twine &Name,
                                llvm::ArrayRef<llvm::Value *> Arguments);

} // namespace tile

#endif // TILE_TARGET_OPERATIONS_H
