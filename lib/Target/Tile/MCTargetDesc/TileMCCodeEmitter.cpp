//===- TileMCCodeEmitter.cpp - Encoding of operations ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileEncoding.h"
#include "MCTargetDesc/TileObjectEmission.h"
#include "MCTargetDesc/TileOperands.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;
using namespace llvm::Tile;

namespace {
struct TileMCCodeEmitter : MCCodeEmitter {
  void encodeInstruction(const MCInst &Inst, SmallVectorImpl<char> &Bytes,
                         SmallVectorImpl<MCFixup> &Fixups,
                         const MCSubtargetInfo &STI) const override;
};
} // namespace

void TileMCCodeEmitter::encodeInstruction(const MCInst &Inst,
                                          SmallVectorImpl<char> &Bytes,
                                          SmallVectorImpl<MCFixup> &Fixups,
                                          const MCSubtargetInfo &STI) const {
  uint64_t Word = 0;
  MCRegister Guard = getGuard(Inst);
  Bitfield::set<EncodingField>(Word, lookupInstr(Inst.getOpcode())->Encoding);
  Bitfield::set<GuardField>(Word, Guard ? getRegisterNumber(Guard) : NoGuard);
  Bitfield::set<NegateField>(Word, isGuardNegated(Inst));
  Bitfield::set<EndOfBundleField>(Word, Inst.getFlags() & EndOfBundleFlag);

  SmallVector<uint32_t, MaxOperands> Literals;
  unsigned Bit = FirstOperandBit;
  for (auto [Operand, Info] : zip(Inst, getOperandInfos(Inst.getOpcode()))) {
    uint8_t Code = LiteralCode;
    if (Operand.isReg()) {
      Code = getRegisterCode(Operand.getReg());
    } else if (Operand.isExpr()) {
      Fixups.push_back(
          MCFixup::create(sizeof(Word) + Literals.size() * sizeof(uint32_t),
                          Operand.getExpr(), FK_Data_4));
      Literals.push_back(0);
    } else if (isInlineNumber(Info.OperandType)) {
      Code = Operand.getImm();
    } else {
      Literals.push_back(getImmediate(Operand, Info.OperandType));
    }
    Word |= uint64_t(Code) << Bit;
    Bit += 8;
  }

  support::endian::write(Bytes, Word, endianness::little);
  for (uint32_t Literal : Literals)
    support::endian::write(Bytes, Literal, endianness::little);
}

MCCodeEmitter *llvm::createTileMCCodeEmitter() { return new TileMCCodeEmitter; }
