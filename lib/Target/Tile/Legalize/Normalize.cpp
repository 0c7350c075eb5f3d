//===- Normalize.cpp - Reduce IR to its plain forms -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Much of LLVM IR makes distinctions that mean nothing on one core with one
// rounding mode. Dropping them first leaves the checks and the expansions one
// form of each operation to deal with.
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/ExpandVectorPredication.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/LowerConstantIntrinsics.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace llvm;

namespace tile::legalize {

static Value *unconstrain(IRBuilder<> &B, ConstrainedFPIntrinsic &Call) {
  SmallVector<Value *> Operands(Call.args());
  Operands.truncate(Call.getNonMetadataArgCount());
  if (auto *Compare = dyn_cast<ConstrainedFPCmpIntrinsic>(&Call))
    return B.CreateFCmp(Compare->getPredicate(), Operands[0], Operands[1]);
  StringRef Name =
      Intrinsic::getBaseName(Call.getIntrinsicID()).rsplit('.').second;
  for (unsigned Opcode :
       seq<unsigned>(Instruction::BinaryOpsBegin, Instruction::OtherOpsBegin))
    if (Name == Instruction::getOpcodeName(Opcode))
      return Instruction::isCast(Opcode)
                 ? B.CreateCast(Instruction::CastOps(Opcode), Operands[0],
                                Call.getType())
                 : B.CreateNAryOp(Opcode, Operands);
  return B.CreateIntrinsic(Call.getType(),
                           Intrinsic::lookupIntrinsicID(("llvm." + Name).str()),
                           Operands);
}

static Value *dropAtomicity(IRBuilder<> &B, AnyMemIntrinsic &Call) {
  if (auto *Copy = dyn_cast<AnyMemTransferInst>(&Call))
    return B.CreateMemMove(Call.getRawDest(), Call.getDestAlign(),
                           Copy->getRawSource(), Copy->getSourceAlign(),
                           Call.getLength());
  return B.CreateMemSet(Call.getRawDest(), cast<AnyMemSetInst>(Call).getValue(),
                        Call.getLength(), Call.getDestAlign());
}

/// Returns what replaces \p Call, or null if it stays.
static Value *simplifyIntrinsic(IntrinsicInst &Call) {
  IRBuilder<> B(&Call);
  if (auto *Constrained = dyn_cast<ConstrainedFPIntrinsic>(&Call))
    return unconstrain(B, *Constrained);
  if (auto *Bulk = dyn_cast<AnyMemIntrinsic>(&Call); Bulk && Bulk->isAtomic())
    return dropAtomicity(B, *Bulk);
  Type *Ty = Call.getType();
  switch (Call.getIntrinsicID()) {
  case Intrinsic::annotation:
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::preserve_static_offset:
  case Intrinsic::ptr_annotation:
  case Intrinsic::ssa_copy:
  case Intrinsic::strip_invariant_group:
    return Call.getArgOperand(0);
  case Intrinsic::clear_cache:
  case Intrinsic::donothing:
  case Intrinsic::fake_use:
  case Intrinsic::pcmarker:
  case Intrinsic::prefetch:
  case Intrinsic::pseudoprobe:
  case Intrinsic::vaend:
  case Intrinsic::var_annotation:
    return PoisonValue::get(B.getInt1Ty());
  // LLVM allows zero where a target cannot tell.
  case Intrinsic::frameaddress:
  case Intrinsic::get_dynamic_area_offset:
  case Intrinsic::readcyclecounter:
  case Intrinsic::readsteadycounter:
  case Intrinsic::returnaddress:
    return Constant::getNullValue(Ty);
  case Intrinsic::allow_runtime_check:
  case Intrinsic::allow_ubsan_check:
  case Intrinsic::experimental_widenable_condition:
    return B.getTrue();
  case Intrinsic::get_rounding:
    return B.getInt32(unsigned(RoundingMode::NearestTiesToEven));
  case Intrinsic::convert_from_fp16:
    return B.CreateFPCast(B.CreateBitCast(Call.getArgOperand(0), B.getHalfTy()),
                          Ty);
  case Intrinsic::convert_to_fp16:
    return B.CreateBitCast(B.CreateFPCast(Call.getArgOperand(0), B.getHalfTy()),
                           Ty);
  case Intrinsic::load_relative: {
    Value *Table = Call.getArgOperand(0);
    Value *Entry = B.CreatePtrAdd(Table, Call.getArgOperand(1));
    return B.CreatePtrAdd(Table, B.CreateLoad(B.getInt32Ty(), Entry));
  }
  default:
    return nullptr;
  }
}

static void normalize(Instruction &I) {
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
    lowerAtomicCmpXchgInst(Exchange);
  } else if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    lowerAtomicRMWInst(Update);
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    Load->setAtomic(AtomicOrdering::NotAtomic);
  } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Store->setAtomic(AtomicOrdering::NotAtomic);
  } else if (auto *Predicated = dyn_cast<VPIntrinsic>(&I)) {
    expandVectorPredicationIntrinsic(*Predicated,
                                     TargetTransformInfo(I.getDataLayout()));
  } else if (auto *Fill = dyn_cast<MemSetPatternInst>(&I)) {
    expandMemSetPatternAsLoop(Fill);
    Fill->eraseFromParent();
  } else if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    Value *Result = simplifyIntrinsic(*Call);
    if (Result && !I.use_empty())
      I.replaceAllUsesWith(Result);
    if (Result)
      I.eraseFromParent();
  }
}

/// These need a system's support, and do not change what a program computes.
static void dropInstrumentation(Function &F) {
  for (Attribute::AttrKind Kind :
       {Attribute::SafeStack, Attribute::StackProtect,
        Attribute::StackProtectReq, Attribute::StackProtectStrong})
    F.removeFnAttr(Kind);
  for (StringRef Name :
       {"fentry-call", "function-instrument", "patchable-function",
        "patchable-function-entry", "xray-instruction-threshold"})
    F.removeFnAttr(Name);
}

void normalize(Module &M) {
  // Nothing will be linked, so there are no other definitions.
  for (GlobalValue &Symbol : M.global_values())
    if (Symbol.hasExternalWeakLinkage())
      Symbol.replaceAllUsesWith(Constant::getNullValue(Symbol.getType()));
    else if (Symbol.hasAvailableExternallyLinkage())
      Symbol.setLinkage(GlobalValue::InternalLinkage);
  replaceLibraryCalls(M);

  TargetLibraryInfoImpl NoLibrary(M.getTargetTriple());
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    lowerConstantIntrinsics(F, TargetLibraryInfo(NoLibrary), nullptr);
    dropInstrumentation(F);
    keepAggregatesInMemory(F);
    EliminateUnreachableBlocks(F);
    for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
      normalize(*I);
  }
}

} // namespace tile::legalize
