//===- TileOperands.h - What the kinds of operand admit ---------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEOPERANDS_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEOPERANDS_H

#include "MCTargetDesc/TileBaseInfo.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrDesc.h"
#include <string>

namespace llvm::Tile {

/// The values of the operands that assembly may leave out.
constexpr uint32_t DefaultStride = 1;
constexpr uint32_t AllSublanes = 0xff;

/// The operands of an instruction that come before its guard.
ArrayRef<MCOperandInfo> getOperandInfos(unsigned Opcode);

/// The register that guards \p Inst, if any.
inline MCRegister getGuard(const MCInst &Inst) {
  return Inst.getOperand(Inst.size() - NumGuardOperands).getReg();
}
inline bool isGuardNegated(const MCInst &Inst) {
  return getGuard(Inst) && Inst.getOperand(Inst.size() - 1).getImm() != 0;
}

/// The bits of an immediate that mean something to an operand of \p Type.
inline uint32_t getImmediate(const MCOperand &Operand, uint8_t Type) {
  auto Bits = static_cast<uint32_t>(Operand.getImm());
  return Type == OPERAND_SUBLANES ? Bits & AllSublanes : Bits;
}

/// Whether the operand is a number that its own byte of the encoding holds.
inline bool isInlineNumber(uint8_t Type) {
  return Type == OPERAND_UNIT || Type == OPERAND_FIELD;
}
inline bool isFloatOperand(uint8_t Type) {
  return Type == OPERAND_SCALAR_F32 || Type == OPERAND_VECTOR_F32;
}

bool acceptsRegister(const MCOperandInfo &Info, MCRegister Reg);
inline bool acceptsImmediate(const MCOperandInfo &Info) {
  return Info.RegClass < 0;
}
/// Such as "a mask register".
std::string describeOperand(const MCOperandInfo &Info);

/// The ID of the class of \p Reg, and its number in that.
unsigned getRegisterClass(MCRegister Reg);
unsigned getRegisterNumber(MCRegister Reg);
std::string getRegisterName(MCRegister Reg);
/// Whether \p Name is a register file's letter and a number, however large.
bool looksLikeRegister(StringRef Name);
/// Returns no register if \p Name is not one.
MCRegister parseRegisterName(StringRef Name);

} // namespace llvm::Tile

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEOPERANDS_H
