//===- TileBundleChecker.cpp - Whether a bundle can issue -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileBundleChecker.h"
#include "MCTargetDesc/TileOperands.h"
#include "tile/Target/Operations.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace llvm::Tile;

const MCSchedClassDesc &Tile::getTimingClass(const MCSubtargetInfo &STI,
                                             unsigned Opcode) {
  return *STI.getSchedModel().getSchedClassDesc(
      getInstrInfo().get(Opcode).getSchedClass());
}

ArrayRef<MCWriteProcResEntry> Tile::getResourceUses(const MCSubtargetInfo &STI,
                                                    unsigned Opcode) {
  const MCSchedClassDesc &Class = getTimingClass(STI, Opcode);
  return {STI.getWriteProcResBegin(&Class), STI.getWriteProcResEnd(&Class)};
}

std::string Tile::getResourceName(const MCProcResourceDesc &Resource) {
  StringRef Kind = isPort(Resource) ? "_Port" : "_Slot";
  return convertToSnakeFromCamelCase(
      StringRef(Resource.Name).split(Kind).second);
}

unsigned Tile::getUnitNumber(const MCInst &Inst) {
  for (auto [Operand, Info] : zip(Inst, getOperandInfos(Inst.getOpcode())))
    if (Info.OperandType == OPERAND_UNIT)
      return Operand.getImm();
  return 0;
}

/// What the operations so far have taken from their bundle.
struct TileBundleChecker::Usage {
  /// By resource and, for a port, unit.
  SmallDenseMap<std::pair<unsigned, unsigned>, unsigned, 32> Resources;
  SmallSet<uint32_t, 16> Values;
  unsigned Immediates = 0;
};

TileBundleChecker::TileBundleChecker(const tile::Machine &Machine)
    : Machine(Machine), Gen(Machine.getGeneration()) {
  for (const tile::OperationInfo &Op : tile::getOperations())
    if (Op.hasInstruction() && Op.getArgumentLetters().contains('k'))
      FieldRanges[Op.Opcode] = {Op.ConstantMin, Op.ConstantMax};
}

std::string TileBundleChecker::checkFeatures(const MCInst &Inst) const {
  const InstrRecord &Record = *lookupInstr(Inst.getOpcode());
  if (std::optional<tile::Feature> F = Machine.findMissing(Record.Required))
    return Machine.describeMissing(*F, Record.Mnemonic);
  if (std::optional<tile::Feature> F = Machine.findPresent(Record.Excluded))
    return formatv("{0} does not exist on {1}, which has the feature {2}",
                   Record.Mnemonic, Gen.Name, tile::getFeatureName(*F));
  if (Inst.getOpcode() == MXU_PREPARE && Gen.MatrixEdge == tile::NumLanes)
    return formatv("{0} needs matrix units wider than those of {1}",
                   Record.Mnemonic, Gen.Name);
  return {};
}

std::string TileBundleChecker::checkRegister(MCRegister Reg) const {
  unsigned Class = getRegisterClass(Reg);
  if (Class == SRRegClassID)
    return {};
  unsigned Count = Class == VRRegClassID   ? Gen.VectorRegisters
                   : Class == MRRegClassID ? Gen.MaskRegisters
                                           : Gen.PredicateRegisters;
  if (getRegisterNumber(Reg) < Count)
    return {};
  return formatv("{0} has no register {1}; it has {2} of that kind", Gen.Name,
                 getRegisterName(Reg), Count);
}

std::string TileBundleChecker::checkNumber(unsigned Opcode, uint8_t Type,
                                           int64_t Value) const {
  if (Type == OPERAND_UNIT) {
    bool IsMatrix = lookupInstr(Opcode)->Unit == Mxu;
    unsigned Count = IsMatrix ? Gen.MatrixUnits : Gen.CrossLaneUnits;
    if (uint64_t(Value) >= Count)
      return formatv("{0} has no {1} unit {2}; it has {3}", Gen.Name,
                     IsMatrix ? "matrix" : "cross-lane", Value, Count);
  } else if (Type == OPERAND_FIELD) {
    auto [Min, Max] = FieldRanges.lookup_or(Opcode, std::pair(0U, 255U));
    if (Value < Min || Value > Max)
      return formatv("expected a number from {0} to {1}, not {2}", Min, Max,
                     Value);
  } else if (Type == OPERAND_ROW_OFFSET && Value % tile::RowBytes != 0) {
    return formatv("the offset {0} is not a multiple of {1}", int32_t(Value),
                   tile::RowBytes);
  }
  return {};
}

std::string TileBundleChecker::checkOperands(const MCInst &Inst) const {
  unsigned Opcode = Inst.getOpcode();
  for (auto [Operand, Info] :
       zip(Inst, getInstrInfo().get(Opcode).operands())) {
    std::string Message;
    if (Operand.isReg() && Operand.getReg())
      Message = checkRegister(Operand.getReg());
    else if (Operand.isImm())
      Message = checkNumber(Opcode, Info.OperandType, Operand.getImm());
    if (!Message.empty())
      return Message;
  }
  return {};
}

std::string TileBundleChecker::takeResources(const MCInst &Inst,
                                             Usage &Used) const {
  const MCSubtargetInfo &STI = Machine.getSubtargetInfo();
  for (const MCWriteProcResEntry &Use :
       getResourceUses(STI, Inst.getOpcode())) {
    unsigned Index = Use.ProcResourceIdx;
    const MCProcResourceDesc &Resource =
        *STI.getSchedModel().getProcResource(Index);
    if (isPort(Resource)) {
      if (++Used.Resources[{Index, getUnitNumber(Inst)}] > 1)
        return formatv("the bundle uses the same '{0}' port twice",
                       getResourceName(Resource));
      continue;
    }
    unsigned Needed = Used.Resources[{Index, 0}] += Use.ReleaseAtCycle;
    if (Needed > Resource.NumUnits)
      return formatv("the bundle needs {0} '{1}' slots, but {2} has {3}",
                     Needed, getResourceName(Resource), Gen.Name,
                     Resource.NumUnits);
  }
  return {};
}

std::string TileBundleChecker::takeImmediates(const MCInst &Inst,
                                              Usage &Used) const {
  for (auto [Operand, Info] : zip(Inst, getOperandInfos(Inst.getOpcode()))) {
    uint8_t Type = Info.OperandType;
    if (Operand.isReg() || isInlineNumber(Type))
      continue;
    if (Operand.isExpr() || Type == OPERAND_LABEL || Type == OPERAND_TEXT) {
      Used.Immediates += 2;
      continue;
    }
    uint32_t Value = getImmediate(Operand, Type);
    if (Type == OPERAND_ROW_OFFSET)
      Value = int32_t(Value) / int32_t(tile::RowBytes);
    bool IsDefault = Type == OPERAND_SUBLANES && Value == AllSublanes;
    if (!IsDefault && Used.Values.insert(Value).second)
      Used.Immediates += getImmediateCost(Value, Gen.ImmediateBits);
  }
  if (Used.Immediates <= Gen.Immediates)
    return {};
  return formatv("the bundle needs {0} immediates of {1} bits, but {2} has {3}",
                 Used.Immediates, Gen.ImmediateBits, Gen.Name, Gen.Immediates);
}

std::optional<TileBundleChecker::Problem>
TileBundleChecker::check(ArrayRef<TileOperation> Bundle) const {
  Usage Used;
  for (auto [Index, Op] : enumerate(Bundle)) {
    std::string Message = checkFeatures(Op.Inst);
    if (Message.empty())
      Message = checkOperands(Op.Inst);
    if (Message.empty())
      Message = takeResources(Op.Inst, Used);
    if (Message.empty() && !isFreeWatch(Op.Inst.getOpcode()))
      Message = takeImmediates(Op.Inst, Used);
    if (!Message.empty())
      return Problem{Index, Message};
  }
  return std::nullopt;
}
