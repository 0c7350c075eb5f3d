//===- TileInstPrinter.cpp - Operations as assembly text ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileInstPrinter.h"
#include "MCTargetDesc/TileOperands.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/Support/Format.h"
#include <charconv>
#include <cmath>

using namespace llvm;
using namespace llvm::Tile;

void Tile::printQuoted(raw_ostream &OS, StringRef Text) {
  OS << '"';
  for (unsigned char C : Text) {
    if (C == '"' || C == '\\')
      OS << '\\' << C;
    else if (C == '\n')
      OS << "\\n";
    else if (isPrint(C))
      OS << C;
    else
      OS << format("\\%03o", C);
  }
  OS << '"';
}

std::string Tile::formatFloat(float Value) {
  char Digits[32];
  std::string Text(Digits, std::to_chars(Digits, std::end(Digits), Value).ptr);
  if (Text.find_first_not_of("-0123456789") == std::string::npos)
    Text += ".0";
  return Text;
}

static void printImmediate(raw_ostream &OS, uint32_t Bits, uint8_t Type) {
  // Larger numbers are more likely bit patterns than counts or addresses.
  constexpr unsigned DecimalBits = 24;
  auto Signed = static_cast<int32_t>(Bits);
  auto Float = bit_cast<float>(Bits);
  if (isFloatOperand(Type) && std::isfinite(Float))
    OS << formatFloat(Float);
  else if (Type == OPERAND_SUBLANES)
    OS << format_hex(Bits, 4);
  else if (isFloatOperand(Type) ||
           (!isInt<DecimalBits>(Signed) && Type != OPERAND_BASE))
    OS << format_hex(Bits, 10);
  else
    OS << Signed;
}

static void printOperand(raw_ostream &OS, const MCOperand &Operand,
                         uint8_t Type, ArrayRef<std::string> Texts,
                         const MCAsmInfo *MAI) {
  if (Operand.isReg())
    OS << getRegisterName(Operand.getReg());
  else if (Operand.isExpr())
    MAI->printExpr(OS, *Operand.getExpr());
  else if (Type == OPERAND_TEXT && uint64_t(Operand.getImm()) < Texts.size())
    printQuoted(OS, Texts[Operand.getImm()]);
  else
    printImmediate(OS, getImmediate(Operand, Type), Type);
}

void Tile::printInstruction(raw_ostream &OS, const MCInst &Inst,
                            ArrayRef<std::string> Texts, const MCAsmInfo *MAI) {
  if (MCRegister Guard = getGuard(Inst))
    OS << (isGuardNegated(Inst) ? "(!" : "(") << getRegisterName(Guard) << ") ";
  OS << lookupInstr(Inst.getOpcode())->Mnemonic;

  StringRef Separator = " ";
  for (auto [Operand, Info] : zip(Inst, getOperandInfos(Inst.getOpcode()))) {
    uint8_t Type = Info.OperandType;
    auto Equals = [&](uint32_t Value) {
      return Operand.isImm() && getImmediate(Operand, Type) == Value;
    };
    if (Type == OPERAND_OFFSET || Type == OPERAND_ROW_OFFSET) {
      int64_t Offset = static_cast<int32_t>(Operand.getImm());
      if (Offset != 0)
        OS << (Offset < 0 ? " - " : " + ") << std::abs(Offset);
      OS << ']';
      continue;
    }
    if ((Type == OPERAND_STRIDE && Equals(DefaultStride)) ||
        (Type == OPERAND_SUBLANES && Equals(AllSublanes)))
      continue;
    OS << std::exchange(Separator, ", ");
    if (Type == OPERAND_BASE)
      OS << '[';
    else if (Type == OPERAND_STRIDE)
      OS << "stride=";
    else if (Type == OPERAND_SUBLANES)
      OS << "sublanes=";
    else if (Type == OPERAND_UNIT)
      OS << 'u';
    printOperand(OS, Operand, Type, Texts, MAI);
  }
}

std::pair<const char *, uint64_t>
TileInstPrinter::getMnemonic(const MCInst &Inst) const {
  const InstrRecord *Record = lookupInstr(Inst.getOpcode());
  return {Record ? Record->Mnemonic : nullptr, 0};
}

void TileInstPrinter::printRegName(raw_ostream &OS, MCRegister Reg) {
  OS << getRegisterName(Reg);
}

void TileInstPrinter::printInst(const MCInst *Inst, uint64_t Address,
                                StringRef Annotation,
                                const MCSubtargetInfo &STI, raw_ostream &OS) {
  printInstruction(OS, *Inst, {}, &MAI);
  printAnnotation(OS, Annotation);
}
