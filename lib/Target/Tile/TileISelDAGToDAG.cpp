//===- TileISelDAGToDAG.cpp - Instruction selection -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileBaseInfo.h"
#include "Tile.h"
#include "TileSubtarget.h"
#include "TileTargetMachine.h"
#include "llvm/CodeGen/SelectionDAGISel.h"

using namespace llvm;

#define DEBUG_TYPE "tile-isel"

namespace {
class TileDAGToDAGISel : public SelectionDAGISel {
public:
  explicit TileDAGToDAGISel(TileTargetMachine &TM)
      : SelectionDAGISel(TM, TM.getOptLevel()) {}

  bool runOnMachineFunction(MachineFunction &MF) override {
    Subtarget = &MF.getSubtarget<TileSubtarget>();
    return SelectionDAGISel::runOnMachineFunction(MF);
  }
  void Select(SDNode *N) override;

private:
  /// The patterns' predicates ask it for features.
  const TileSubtarget *Subtarget = nullptr;

  SDValue getImmediate(int64_t Value, const SDLoc &DL) const {
    return CurDAG->getSignedTargetConstant(Value, DL, MVT::i32);
  }
  void splitAddress(SDValue Address, int64_t Multiple, SDValue &Base,
                    SDValue &Offset) const;
  bool selectAddress(SDValue Address, SDValue &Base, SDValue &Offset) const {
    splitAddress(Address, 1, Base, Offset);
    return true;
  }
  bool selectRowAddress(SDValue Address, SDValue &Base, SDValue &Offset) const {
    splitAddress(Address, tile::RowBytes, Base, Offset);
    return true;
  }
  MachineSDNode *getUnguarded(unsigned Opcode, SDNode *N,
                              SmallVector<SDValue> Operands,
                              SDValue Chain = {}) const;
  void selectOperation(SDNode *N);

#include "TileGenDAGISel.inc"
};

struct TileISel : SelectionDAGISelLegacy {
  static char ID;
  explicit TileISel(TileTargetMachine &TM)
      : SelectionDAGISelLegacy(ID, std::make_unique<TileDAGToDAGISel>(TM)) {}
};
} // namespace

char TileISel::ID;
INITIALIZE_PASS(TileISel, DEBUG_TYPE, "Tile instruction selection", false,
                false)

FunctionPass *llvm::createTileISelPass(TileTargetMachine &TM) {
  return new TileISel(TM);
}

/// Moves into the offset the constant terms that are multiples of \p Multiple.
void TileDAGToDAGISel::splitAddress(SDValue Address, int64_t Multiple,
                                    SDValue &Base, SDValue &Offset) const {
  SDLoc DL(Address);
  auto IsOffset = [Multiple](SDValue Value) {
    const auto *Constant = dyn_cast<ConstantSDNode>(Value);
    return Constant && Constant->getSExtValue() % Multiple == 0;
  };
  uint32_t Total = 0;
  for (Base = Address;
       CurDAG->isBaseWithConstantOffset(Base) && IsOffset(Base.getOperand(1));
       Base = Base.getOperand(0))
    Total += Base.getConstantOperandVal(1);

  if (IsOffset(Base)) {
    Total += Base->getAsZExtVal();
    Base = getImmediate(0, DL);
  } else if (const auto *Slot = dyn_cast<FrameIndexSDNode>(Base)) {
    Base = CurDAG->getTargetFrameIndex(Slot->getIndex(), MVT::i32);
  }
  Offset = getImmediate(static_cast<int32_t>(Total), DL);
}

MachineSDNode *TileDAGToDAGISel::getUnguarded(unsigned Opcode, SDNode *N,
                                              SmallVector<SDValue> Operands,
                                              SDValue Chain) const {
  SDLoc DL(N);
  if (Opcode != Tile::TRAP_IF)
    Operands.append(
        {CurDAG->getRegister(Tile::NoRegister, MVT::i1), getImmediate(0, DL)});
  if (Chain)
    Operands.push_back(Chain);
  return CurDAG->getMachineNode(Opcode, DL, N->getVTList(), Operands);
}

void TileDAGToDAGISel::selectOperation(SDNode *N) {
  ArrayRef<SDUse> Sources = N->ops();
  SDValue Chain;
  if (N->getOpcode() != TileISD::PURE)
    Chain = Sources.consume_front();
  unsigned Opcode = Sources.consume_front().get()->getAsZExtVal();
  const MCInstrDesc &Desc = TII->get(Opcode);

  SmallVector<SDValue> Operands;
  SmallVector<MachineMemOperand *, 2> Accesses;
  if (const auto *Memory = dyn_cast<MemSDNode>(N))
    Accesses.push_back(Memory->getMemOperand());
  for (SDValue Source : Sources) {
    if (const auto *Buffer = dyn_cast<SrcValueSDNode>(Source)) {
      // A DMA names its destination, then its source.
      Accesses.push_back(MF->getMachineMemOperand(
          MachinePointerInfo(Buffer->getValue()),
          Accesses.empty() ? MachineMemOperand::MOStore
                           : MachineMemOperand::MOLoad,
          LocationSize::beforeOrAfterPointer(), Align(tile::DmaUnitBytes)));
    } else if (Desc.operands()[Desc.getNumDefs() + Operands.size()]
                   .OperandType == Tile::OPERAND_BASE) {
      SDValue Base, Offset;
      selectRowAddress(Source, Base, Offset);
      Operands.append({Base, Offset});
    } else {
      Operands.push_back(Source);
    }
  }
  MachineSDNode *Selected = getUnguarded(Opcode, N, std::move(Operands), Chain);
  CurDAG->setNodeMemRefs(Selected, Accesses);
  ReplaceNode(N, Selected);
}

void TileDAGToDAGISel::Select(SDNode *N) {
  if (N->isMachineOpcode()) {
    N->setNodeId(-1);
    return;
  }
  switch (N->getOpcode()) {
  case TileISD::PURE:
  case TileISD::ORDERED:
  case TileISD::MEMORY:
    selectOperation(N);
    return;
  case ISD::FrameIndex: {
    SDValue Base, Offset;
    selectAddress(SDValue(N, 0), Base, Offset);
    ReplaceNode(N, getUnguarded(Tile::FRAME_ADDRESS, N, {Base, Offset}));
    return;
  }
  default:
    SelectCode(N);
  }
}
