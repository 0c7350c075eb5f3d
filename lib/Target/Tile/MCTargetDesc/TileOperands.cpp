//===- TileOperands.cpp - What the kinds of operand admit -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileOperands.h"
#include "MCTargetDesc/TileEncoding.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCInstrInfo.h"

using namespace llvm;
using namespace llvm::Tile;

namespace {
/// TableGen numbers the registers of a file consecutively.
struct RegisterFile {
  unsigned Class;
  MCPhysReg First, Last;
  OperandCode Code;
  char Prefix;
  const char *Noun;

  bool contains(MCRegister Reg) const { return First <= Reg && Reg <= Last; }
  MCRegister get(unsigned Number) const {
    return Number <= unsigned(Last - First) ? First + Number : 0;
  }
};
} // namespace

static constexpr RegisterFile Files[] = {
    {VRRegClassID, V0, V63, VectorCode, 'v', "vector"},
    {SRRegClassID, S0, S31, ScalarCode, 's', "scalar"},
    {MRRegClassID, M0, M15, MaskCode, 'm', "mask"},
    {PRRegClassID, P0, P14, PredicateCode, 'p', "predicate"}};

static const RegisterFile &getFile(MCRegister Reg) {
  return *find_if(Files, [Reg](auto &File) { return File.contains(Reg); });
}

unsigned Tile::getRegisterClass(MCRegister Reg) { return getFile(Reg).Class; }

unsigned Tile::getRegisterNumber(MCRegister Reg) {
  return Reg.id() - getFile(Reg).First;
}

uint8_t Tile::getRegisterCode(MCRegister Reg) {
  return getFile(Reg).Code + getRegisterNumber(Reg);
}

MCRegister Tile::getRegisterOfCode(unsigned Code) {
  for (const RegisterFile &File : Files)
    if (MCRegister Reg = File.get(Code - File.Code))
      return Reg;
  return MCRegister();
}

std::string Tile::getRegisterName(MCRegister Reg) {
  return getFile(Reg).Prefix + utostr(getRegisterNumber(Reg));
}

bool Tile::looksLikeRegister(StringRef Name) {
  return Name.size() > 1 && all_of(Name.drop_front(), isDigit) &&
         any_of(Files, [&](auto &File) { return File.Prefix == Name[0]; });
}

MCRegister Tile::parseRegisterName(StringRef Name) {
  unsigned Number;
  for (const RegisterFile &File : Files)
    if (Name.starts_with(File.Prefix) &&
        !Name.drop_front().getAsInteger(10, Number))
      return File.get(Number);
  return MCRegister();
}

ArrayRef<MCOperandInfo> Tile::getOperandInfos(unsigned Opcode) {
  return getInstrInfo().get(Opcode).operands().drop_back(NumGuardOperands);
}

bool Tile::acceptsRegister(const MCOperandInfo &Info, MCRegister Reg) {
  int Class = getRegisterClass(Reg);
  return Class == Info.RegClass ||
         (Class == SRRegClassID &&
          acceptsScalarOrImmediate(Info.OperandType)) ||
         (Class == VRRegClassID && acceptsVectorRegister(Info.OperandType));
}

std::string Tile::describeOperand(const MCOperandInfo &Info) {
  for (const RegisterFile &File : Files)
    if (Info.RegClass == int(File.Class))
      return std::string("a ") + File.Noun + " register";
  if (acceptsVectorRegister(Info.OperandType))
    return "a vector register, a scalar register or an immediate";
  if (acceptsScalarOrImmediate(Info.OperandType))
    return "a scalar register or an immediate";
  if (Info.OperandType == OPERAND_LABEL)
    return "a label";
  return Info.OperandType == OPERAND_TEXT ? "a string" : "a number";
}
