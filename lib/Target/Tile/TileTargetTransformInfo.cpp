//===- TileTargetTransformInfo.cpp - What IR costs on Tile ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileTargetTransformInfo.h"
#include "tile/Cost/Costs.h"

using namespace llvm;

TypeSize TileTTIImpl::getRegisterBitWidth(TTI::RegisterKind Kind) const {
  if (Kind == TTI::RGK_ScalableVector)
    return TypeSize::getScalable(0);
  return TypeSize::getFixed(Kind == TTI::RGK_Scalar ? 32
                                                    : 8 * tile::RegisterBytes);
}

/// Legalisation gives each element at least a word of its own.
static unsigned countRegisters(const FixedVectorType &Ty) {
  return divideCeil(Ty.getNumElements(), tile::NumWords) *
         divideCeil(Ty.getScalarSizeInBits(), 32);
}

InstructionCost TileTTIImpl::getArithmeticInstrCost(
    unsigned Opcode, Type *Ty, TTI::TargetCostKind Kind,
    TTI::OperandValueInfo Left, TTI::OperandValueInfo Right,
    ArrayRef<const Value *> Arguments, const Instruction *Context) const {
  const auto *Vector = dyn_cast<FixedVectorType>(Ty);
  if (!Vector || Kind != TTI::TCK_RecipThroughput)
    return BasicTTIImplBase::getArithmeticInstrCost(Opcode, Ty, Kind, Left,
                                                    Right, Arguments, Context);
  bool IsExpanded =
      Ty->getScalarSizeInBits() > 32 ||
      (!Right.isPowerOf2() &&
       (Instruction::isIntDivRem(Opcode) || Opcode == Instruction::FDiv ||
        Opcode == Instruction::FRem ||
        (Opcode == Instruction::Mul && !ST.hasValuMulI32())));
  return countRegisters(*Vector) * (IsExpanded ? tile::cost::Expansion : 1);
}

InstructionCost TileTTIImpl::getMemoryOpCost(unsigned Opcode, Type *Ty,
                                             Align Alignment, unsigned Space,
                                             TTI::TargetCostKind Kind,
                                             TTI::OperandValueInfo Stored,
                                             const Instruction *I) const {
  const auto *Vector = dyn_cast<FixedVectorType>(Ty);
  if (Space != tile::VMEM || Kind != TTI::TCK_RecipThroughput)
    return BasicTTIImplBase::getMemoryOpCost(Opcode, Ty, Alignment, Space, Kind,
                                             Stored, I);
  tile::Costs Model(ST.getMachine());
  if (!Vector)
    return Model.getScalarInVector();
  return countRegisters(*Vector) *
         (Alignment >= tile::RowBytes ? 1 : 3 + Model.getCrossLane());
}

InstructionCost TileTTIImpl::getVectorInstrCost(unsigned Opcode, Type *Ty,
                                                TTI::TargetCostKind Kind,
                                                unsigned Index,
                                                const Value *Vector,
                                                const Value *Scalar) const {
  if (Kind != TTI::TCK_RecipThroughput)
    return BasicTTIImplBase::getVectorInstrCost(Opcode, Ty, Kind, Index, Vector,
                                                Scalar);
  // An insertion makes a mask, and selects.
  return Opcode == Instruction::InsertElement
             ? 2
             : tile::Costs(ST.getMachine()).getScalarInVector();
}
