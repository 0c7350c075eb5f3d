//===- Library.cpp - The C library and the run-time routines --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Stages.h"
#include "tile/Target/Operations.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/MemoryBufferRef.h"

using namespace llvm;

namespace tile::legalize {

static constexpr StringLiteral RoutinePrefix = "__tile_f64_";

// The files of Runtime/, compiled.
alignas(4) static constexpr unsigned char Arithmetic[] = {
#include "Double.inc"
};
alignas(4) static constexpr unsigned char Functions[] = {
#include "DoubleMath.inc"
};
static constexpr ArrayRef<unsigned char> RuntimeParts[] = {Arithmetic,
                                                           Functions};

static std::unique_ptr<Module> openRuntime(ArrayRef<unsigned char> Bitcode,
                                           LLVMContext &Context) {
  return cantFail(getLazyBitcodeModule(
      MemoryBufferRef(toStringRef(Bitcode), "runtime"), Context));
}

static Function *declareRoutine(Module &M, StringRef Symbol) {
  if (Function *Known = M.getFunction(Symbol))
    return Known;
  for (ArrayRef<unsigned char> Part : RuntimeParts) {
    std::unique_ptr<Module> Runtime = openRuntime(Part, M.getContext());
    if (const Function *Definition = Runtime->getFunction(Symbol))
      return Function::Create(Definition->getFunctionType(),
                              GlobalValue::ExternalLinkage, Symbol, M);
  }
  return nullptr;
}

Replacement callRuntime(StringRef Name, ArrayRef<IRValue> Operands) {
  Emitter &E = Operands.front().emitter();
  Function *Routine =
      declareRoutine(E.getModule(), (RoutinePrefix + Name).str());
  if (!Routine)
    return std::nullopt;
  return E.CreateCall(Routine,
                      SmallVector<Value *>(Operands.begin(), Operands.end()));
}

/// Adds the names of what it links to \p Linked.
static void linkPart(Module &M, ArrayRef<unsigned char> Part,
                     StringSet<> &Linked) {
  // It was compiled for another target with the same sizes of types.
  std::unique_ptr<Module> Runtime = openRuntime(Part, M.getContext());
  cantFail(Runtime->materializeMetadata());
  Runtime->setTargetTriple(M.getTargetTriple());
  Runtime->setDataLayout(M.getDataLayout());
  for (NamedMDNode &Node : make_early_inc_range(Runtime->named_metadata()))
    Node.eraseFromParent();
  for (Function &F : *Runtime) {
    F.removeFnAttr("target-cpu");
    F.removeFnAttr("target-features");
  }
  Linker::linkModules(M, std::move(Runtime), Linker::LinkOnlyNeeded,
                      [&](Module &, const StringSet<> &Names) {
                        Linked.insert_range(Names.keys());
                      });
}

bool linkRuntime(Module &M) {
  StringSet<> Linked;
  for (ArrayRef<unsigned char> Part : RuntimeParts)
    if (any_of(M, [](const Function &F) {
          return F.isDeclaration() && F.getName().starts_with(RoutinePrefix);
        }))
      linkPart(M, Part, Linked);
  for (StringRef Name : Linked.keys())
    if (GlobalValue *Symbol = M.getNamedValue(Name))
      Symbol->setLinkage(GlobalValue::InternalLinkage);
  return !Linked.empty();
}

/// Matches a call by name and type. Returns null if it is none of these.
static Value *replaceMemoryCall(CallInst &Call, StringRef Name) {
  if (Call.arg_size() != 3 || !Call.getType()->isPointerTy() ||
      Call.getArgOperand(0)->getType() != Call.getType() ||
      !Call.getArgOperand(2)->getType()->isIntegerTy())
    return nullptr;
  IRBuilder<> B(&Call);
  Value *To = Call.getArgOperand(0), *From = Call.getArgOperand(1);
  Value *Size = Call.getArgOperand(2);
  if (Name == "memset" && From->getType()->isIntegerTy())
    B.CreateMemSet(To, B.CreateZExtOrTrunc(From, B.getInt8Ty()), Size, {});
  else if (Name == "memcpy" && From->getType()->isPointerTy())
    B.CreateMemCpy(To, {}, From, {}, Size);
  else if (Name == "memmove" && From->getType()->isPointerTy())
    B.CreateMemMove(To, {}, From, {}, Size);
  else
    return nullptr;
  return To;
}

static Value *replaceMathCall(CallInst &Call, StringRef Name) {
  Type *Ty = Call.getType();
  SmallVector<Value *> Arguments(Call.args());
  if (!(Ty->isDoubleTy() || (Ty->isFloatTy() && Name.consume_back("f"))) ||
      any_of(Arguments, [&](Value *V) { return V->getType() != Ty; }))
    return nullptr;

  IRBuilder<> B(&Call);
  B.setFastMathFlags(Call.getFastMathFlags());
  if (Name == "fmod" && Arguments.size() == 2)
    return B.CreateFRem(Arguments[0], Arguments[1]);
  std::string Scalar = (Name + ".scalar").str();
  if (const OperationInfo *Op = lookupOperation(Scalar);
      Op && Op->getType(B.getContext()) == Call.getFunctionType())
    return createOperation(B, Scalar, Arguments);

  Name = Name == "fmin" ? "minnum" : Name == "fmax" ? "maxnum" : Name;
  Intrinsic::ID ID = Intrinsic::lookupIntrinsicID(("llvm." + Name).str());
  SmallVector<Type *> Overloads;
  if (ID &&
      Intrinsic::getIntrinsicSignature(ID, Call.getFunctionType(), Overloads))
    return B.CreateIntrinsic(ID, Overloads, Arguments);
  return nullptr;
}

void replaceLibraryCalls(Module &M) {
  for (Function &F : M) {
    if (!F.isDeclaration() || F.isIntrinsic())
      continue;
    for (User *U : make_early_inc_range(F.users())) {
      auto *Call = dyn_cast<CallInst>(U);
      if (!Call || Call->getCalledFunction() != &F)
        continue;
      Value *Result = replaceMemoryCall(*Call, F.getName());
      if (!Result)
        Result = replaceMathCall(*Call, F.getName());
      if (!Result)
        continue;
      Call->replaceAllUsesWith(Result);
      Call->eraseFromParent();
    }
  }
}

} // namespace tile::legalize
