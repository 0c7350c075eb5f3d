//===- Congruence.cpp - The low bits of an address ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/Congruence.h"
#include "TileInstrInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace llvm::Tile;

Congruence Congruence::find(Register Scalar, const MachineRegisterInfo &MRI,
                            unsigned Depth) {
  constexpr unsigned MaxDepth = 8;
  const MachineInstr *Def = MRI.getVRegDef(Scalar);
  if (!Def || Depth == MaxDepth ||
      !is_contained<unsigned>({SADD, SSHL, SAND, SXOR}, Def->getOpcode()) ||
      getGuard(*Def).getReg() || !Def->getOperand(1).isReg() ||
      !Def->getOperand(1).getReg().isVirtual() || !Def->getOperand(2).isImm())
    return {Scalar};
  auto Constant = uint32_t(Def->getOperand(2).getImm());
  Congruence Known = find(Def->getOperand(1).getReg(), MRI, Depth + 1);
  auto Limit = [&](int Bits) {
    Known.Bits = std::min<unsigned>(Known.Bits, Bits);
  };
  switch (Def->getOpcode()) {
  case SSHL:
    if (Constant >= 32)
      return {Scalar};
    return {Known.Root, Known.Scale << Constant, Known.Offset << Constant,
            std::min(Known.Bits + Constant, 32U)};
  case SAND:
    // Bits that are zero already need not be in the mask.
    Limit(countr_one(Constant | maskTrailingOnes<uint32_t>(
                                    countr_zero(Known.Scale | Known.Offset))));
    return Known;
  case SXOR:
    // Up to the first bit that it flips, this is an addition.
    Limit(countr_zero(Constant) + 1);
    [[fallthrough]];
  default:
    Known.Offset += Constant;
    return Known;
  }
}
