//===- TileOperations.cpp - The llvm.tile.* operations --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileMCTargetDesc.h"
#include "tile/Support/Check.h"
#include "tile/Target/Machine.h"
#include "tile/Target/Operations.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/CodeGen/TargetOpcodes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace tile;

namespace tile {
using namespace llvm::Tile;
using enum OperationInfo::Effect;
#define GET_OperationTable_IMPL
#include "TileGenTables.inc"
} // namespace tile

ArrayRef<OperationInfo> tile::getOperations() { return OperationTable; }

const OperationInfo *tile::lookupOperation(StringRef Name) {
  static const StringMap<const OperationInfo *> ByName = [] {
    StringMap<const OperationInfo *> Map;
    for (const OperationInfo &Op : getOperations())
      Map[Op.Name] = &Op;
    return Map;
  }();
  return ByName.lookup(Name);
}

static const OperationInfo *getDeclaredOperation(const Function &F) {
  StringRef Name = F.getName();
  return Name.consume_front(OperationPrefix) ? lookupOperation(Name) : nullptr;
}

const OperationInfo *tile::getCalledOperation(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee ? getDeclaredOperation(*Callee) : nullptr;
}

static Type *getLetterType(char Letter, LLVMContext &Context) {
  switch (Letter) {
  case '-':
    return Type::getVoidTy(Context);
  case 'b':
    return Type::getInt1Ty(Context);
  case 'i':
  case 'k':
  case 'u':
    return Type::getInt32Ty(Context);
  case 'r':
    return Type::getFloatTy(Context);
  case 'v':
    return FixedVectorType::get(Type::getInt32Ty(Context), NumWords);
  case 'f':
    return FixedVectorType::get(Type::getFloatTy(Context), NumWords);
  case 'm':
    return FixedVectorType::get(Type::getInt1Ty(Context), NumWords);
  case 'p':
  case 't':
    return PointerType::get(Context, VMEM);
  case 'h':
    return PointerType::get(Context, HBM);
  case 's':
    return PointerType::get(Context, SMEM);
  case 'q':
    return PointerType::get(Context, Semaphores);
  default:
    reportFatalInternalError("unknown letter in an operation's signature");
  }
}

FunctionType *OperationInfo::getType(LLVMContext &Context) const {
  SmallVector<Type *> Parameters;
  for (char Letter : getArgumentLetters())
    Parameters.push_back(getLetterType(Letter, Context));
  return FunctionType::get(getLetterType(getResultLetter(), Context),
                           Parameters, /*isVarArg=*/false);
}

static MemoryEffects getMemoryEffects(const OperationInfo &Op) {
  switch (Op.Effects) {
  case Pure:
    return MemoryEffects::none();
  case BorrowsQueues:
    return MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref);
  case ChangesUnit:
    return MemoryEffects::inaccessibleMemOnly();
  case Loads:
    return MemoryEffects::argMemOnly(ModRefInfo::Ref);
  case Stores:
    return MemoryEffects::argMemOnly(ModRefInfo::Mod);
  case Synchronises:
  case StartsCopy:
    return MemoryEffects::unknown();
  }
  llvm_unreachable("unknown effect");
}

static void annotate(Function &F, const OperationInfo &Op) {
  F.setAttributes({});
  F.setMemoryEffects(getMemoryEffects(Op));
  F.setDoesNotThrow();
  // A wait completes a DMA that was given its buffers earlier, so alias
  // analysis must not take it for a call that reaches only its arguments.
  if (Op.Effects == Synchronises || Op.Effects == StartsCopy)
    return;
  F.setNoSync();
  F.addFnAttr(Attribute::NoCallback);
  if (Op.Opcode != Tile::TRAP_IF)
    F.setWillReturn();
  if (Op.Effects == Pure)
    F.setSpeculatable();
  for (auto [Index, Letter] : enumerate(Op.getArgumentLetters())) {
    if (Letter == 'k' || Letter == 'u')
      F.addParamAttr(Index, Attribute::ImmArg);
    if (Letter == 'p')
      F.addParamAttr(Index, Attribute::getWithCaptureInfo(F.getContext(),
                                                          CaptureInfo::none()));
  }
}

void tile::annotateOperations(Module &M) {
  for (Function &F : M)
    if (const OperationInfo *Op = getDeclaredOperation(F))
      if (F.getFunctionType() == Op->getType(M.getContext()))
        annotate(F, *Op);
}

CallInst *tile::createOperation(IRBuilderBase &Builder, const Twine &Name,
                                ArrayRef<Value *> Arguments) {
  SmallString<48> FullName;
  (OperationPrefix + Name).toVector(FullName);
  Module &M = *Builder.GetInsertBlock()->getModule();
  Function *F = M.getFunction(FullName);
  if (!F) {
    const OperationInfo *Op =
        lookupOperation(FullName.substr(OperationPrefix.size()));
    TILE_CHECK(Op, "no operation " + FullName);
    F = Function::Create(Op->getType(M.getContext()),
                         GlobalValue::ExternalLinkage, FullName, M);
    annotate(*F, *Op);
  }
  TILE_CHECK(equal(F->getFunctionType()->params(),
                   map_range(Arguments, std::mem_fn(&Value::getType))),
             "wrong arguments for " + FullName);
  return Builder.CreateCall(F, Arguments);
}
