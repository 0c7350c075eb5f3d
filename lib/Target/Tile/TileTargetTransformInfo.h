//===- TileTargetTransformInfo.h - Costs for IR passes ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_TILETARGETTRANSFORMINFO_H
#define TILE_LIB_TARGET_TILE_TILETARGETTRANSFORMINFO_H

#include "TileSubtarget.h"
#include "tile/Target/Operations.h"
#include "llvm/CodeGen/BasicTTIImpl.h"

namespace llvm {

class TileTTIImpl final : public BasicTTIImplBase<TileTTIImpl> {
  friend BasicTTIImplBase<TileTTIImpl>;
  using TTI = TargetTransformInfo;

  const TileSubtarget &ST;
  const TileSubtarget *getST() const { return &ST; }
  const TileTargetLowering *getTLI() const { return ST.getTargetLowering(); }

public:
  TileTTIImpl(const TargetMachine &TM, const Function &F)
      : BasicTTIImplBase(&TM, F.getDataLayout()),
        ST(TM.getSubtarget<TileSubtarget>(F)) {}

  unsigned getNumberOfRegisters(unsigned ClassID) const override {
    bool IsVector = ClassID == 1;
    return IsVector ? ST.getGeneration().VectorRegisters : 28;
  }

  TypeSize getRegisterBitWidth(TTI::RegisterKind Kind) const override;
  /// A shorter vector takes a whole register too.
  unsigned getMinVectorRegisterBitWidth() const override {
    return 8 * tile::RegisterBytes;
  }

  InstructionCost
  getArithmeticInstrCost(unsigned Opcode, Type *Ty, TTI::TargetCostKind Kind,
                         TTI::OperandValueInfo Left = {},
                         TTI::OperandValueInfo Right = {},
                         ArrayRef<const Value *> Arguments = {},
                         const Instruction *Context = nullptr) const override;
  InstructionCost
  getMemoryOpCost(unsigned Opcode, Type *Ty, Align Alignment, unsigned Space,
                  TTI::TargetCostKind Kind, TTI::OperandValueInfo Stored = {},
                  const Instruction *I = nullptr) const override;
  using BasicTTIImplBase::getVectorInstrCost;
  InstructionCost getVectorInstrCost(unsigned Opcode, Type *Ty,
                                     TTI::TargetCostKind Kind, unsigned Index,
                                     const Value *Vector,
                                     const Value *Scalar) const override;

  /// A table would be in VMEM, which scalar code reads slowly.
  bool shouldBuildLookupTables() const override { return false; }

  /// The few scalar slots bind sooner than the scalar registers do.
  bool isLSRCostLess(const TargetTransformInfo::LSRCost &A,
                     const TargetTransformInfo::LSRCost &B) const override {
    if (A.Insns != B.Insns)
      return A.Insns < B.Insns;
    return BasicTTIImplBase::isLSRCostLess(A, B);
  }

  /// Tells strength reduction which argument of an operation is an address.
  bool getTgtMemIntrinsic(IntrinsicInst *Call,
                          MemIntrinsicInfo &Info) const override {
    const tile::OperationInfo *Op = tile::getCalledOperation(*Call);
    if (!Op || (Op->Effects != tile::OperationInfo::Loads &&
                Op->Effects != tile::OperationInfo::Stores))
      return false;
    Info.PtrVal = Call->getArgOperand(Op->getArgumentLetters().find('p'));
    Info.ReadMem = Op->Effects == tile::OperationInfo::Loads;
    Info.WriteMem = !Info.ReadMem;
    // The pointer alone does not say which rows are accessed, so EarlyCSE must
    // not match two calls by it.
    Info.IsVolatile = true;
    return true;
  }
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_TILETARGETTRANSFORMINFO_H
