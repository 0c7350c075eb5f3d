//===- TileISelOperations.cpp - Lowers llvm.tile.* calls ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Most operations are one instruction, whose operands are their arguments.
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileBaseInfo.h"
#include "TileISelLowering.h"
#include "TileSubtarget.h"
#include "tile/Target/Operations.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;
using tile::OperationInfo;

namespace {
class OperationLowering {
public:
  OperationLowering(const OperationInfo &Op,
                    TargetLowering::CallLoweringInfo &CLI)
      : Op(Op), CLI(CLI), DAG(CLI.DAG), DL(CLI.DL), Opcode(Op.Opcode) {}

  /// Returns the node, whose last value is a chain unless it is pure.
  SDValue lower();

private:
  SDValue getImmediate(int64_t Value) const {
    return DAG.getSignedTargetConstant(Value, DL, MVT::i32);
  }
  SDValue getPure(unsigned PureOpcode, EVT VT, ArrayRef<SDValue> Sources) const;
  SDValue getMaskOf(SDValue Condition) const;
  void collectOperands();
  void mergeDmaOffsets();
  SDValue getMemoryNode(SDVTList VTs) const;

  const OperationInfo &Op;
  TargetLowering::CallLoweringInfo &CLI;
  SelectionDAG &DAG;
  const SDLoc &DL;
  unsigned Opcode;
  SmallVector<SDValue> Operands;
};
} // namespace

SDValue OperationLowering::getPure(unsigned PureOpcode, EVT VT,
                                   ArrayRef<SDValue> Sources) const {
  SmallVector<SDValue> All = {getImmediate(PureOpcode)};
  append_range(All, Sources);
  return DAG.getNode(TileISD::PURE, DL, VT, All);
}

/// Masks on packed elements stay in opaque nodes, since the combiner would take
/// them to have one bit a word.
SDValue OperationLowering::getMaskOf(SDValue Condition) const {
  // Only the result of a comparison selects between immediates.
  if (Condition.getOpcode() == TileISD::PURE &&
      Condition.getConstantOperandVal(0) == Tile::VSEL &&
      Condition.getOperand(2).getOpcode() == ISD::TargetConstant)
    return Condition.getOperand(1);
  return getPure(Op.Opcode, MVT::v1024i1, Condition);
}

void OperationLowering::collectOperands() {
  const SDValue *Part = CLI.OutVals.begin();
  for (auto [Letter, Argument] : zip(Op.getArgumentLetters(), CLI.CB->args())) {
    SDValue Value = *Part++;
    if (Letter == 'k' || Letter == 'u') {
      Value = getImmediate(cast<ConstantInt>(Argument)->getSExtValue());
    } else if (Letter == 't') {
      Value = DAG.getTargetGlobalAddress(
          cast<GlobalVariable>(Argument->stripPointerCasts()), DL, MVT::i32);
    } else if (Letter == 'h') {
      // The two words of an HBM address become one count of units.
      Value = DAG.getNode(
          ISD::FSHR, DL, MVT::i32, *Part++, Value,
          DAG.getConstant(Log2_32(tile::DmaUnitBytes), DL, MVT::i32));
    }
    Operands.push_back(Value);
  }
}

void OperationLowering::mergeDmaOffsets() {
  for (unsigned Side : {0, 1}) {
    SDValue Offset = Operands[Side + 1];
    if (Op.getArgumentLetters()[2 * Side] != 'h')
      Offset = DAG.getNode(ISD::MUL, DL, MVT::i32, Offset,
                           DAG.getConstant(tile::DmaUnitBytes, DL, MVT::i32));
    Operands[Side] =
        DAG.getNode(ISD::ADD, DL, MVT::i32, Operands[Side], Offset);
    Operands.erase(Operands.begin() + Side + 1);
  }
}

SDValue OperationLowering::getMemoryNode(SDVTList VTs) const {
  size_t Pointer = Op.getArgumentLetters().find('p');
  return DAG.getMemIntrinsicNode(
      TileISD::MEMORY, DL, VTs, Operands, MVT::v1024i32,
      MachinePointerInfo(CLI.CB->getArgOperand(Pointer)), Align(tile::RowBytes),
      Op.Effects == OperationInfo::Loads ? MachineMemOperand::MOLoad
                                         : MachineMemOperand::MOStore,
      LocationSize::beforeOrAfterPointer());
}

SDValue OperationLowering::lower() {
  collectOperands();
  const MCInstrDesc &Desc = Tile::getInstrInfo().get(Opcode);
  bool MakesMask = Desc.getNumDefs() != 0 &&
                   Desc.operands()[0].RegClass == Tile::MRRegClassID;
  if (Opcode == Tile::VMASK_B16 || Opcode == Tile::VMASK_B8) {
    bool IsStore = Op.Effects == OperationInfo::Stores;
    SDValue &Condition = Operands[IsStore ? 1 : 0];
    Condition = getMaskOf(Condition);
    Opcode = IsStore ? Tile::VST_MASKED : Tile::VSEL;
  } else if (MakesMask && Op.getResultLetter() == 'v') {
    Operands = {getPure(Opcode, MVT::v1024i1, Operands), getImmediate(-1),
                getImmediate(0)};
    Opcode = Tile::VSEL;
  } else if (Opcode == Tile::TRAP_IF) {
    Operands = {Operands[1], Operands[0], /*negate=*/getImmediate(1)};
  } else if (Op.Effects == OperationInfo::StartsCopy) {
    mergeDmaOffsets();
    // Selection makes memory operands of these.
    Operands.append({DAG.getSrcValue(CLI.CB->getArgOperand(0)),
                     DAG.getSrcValue(CLI.CB->getArgOperand(2))});
  }

  if (Opcode == Tile::VMOV)
    return DAG.getSplatVector(CLI.Ins[0].VT, DL, Operands[0]);
  if (Op.Effects == OperationInfo::Pure)
    return getPure(Opcode, CLI.Ins[0].VT, Operands);

  Operands.insert(Operands.begin(), {CLI.Chain, getImmediate(Opcode)});
  SDVTList VTs = CLI.Ins.empty() ? DAG.getVTList(MVT::Other)
                                 : DAG.getVTList(CLI.Ins[0].VT, MVT::Other);
  if (Op.Effects == OperationInfo::Loads || Op.Effects == OperationInfo::Stores)
    return getMemoryNode(VTs);
  return DAG.getNode(TileISD::ORDERED, DL, VTs, Operands);
}

SDValue TileTargetLowering::lowerOperationCall(
    const OperationInfo &Op, CallLoweringInfo &CLI,
    SmallVectorImpl<SDValue> &Results) const {
  SDValue Node = OperationLowering(Op, CLI).lower();
  if (!CLI.Ins.empty())
    Results.push_back(Node);
  if (Op.Effects == OperationInfo::Pure)
    return CLI.Chain;
  return Node.getValue(Node->getNumValues() - 1);
}
