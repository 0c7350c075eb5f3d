//===- TileISelLowering.h - Lowering to SelectionDAG ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Legalize has already reduced the IR to whole registers and to operations that
// the machine has, so little needs expanding here.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_TILEISELLOWERING_H
#define TILE_LIB_TARGET_TILE_TILEISELLOWERING_H

#include "llvm/CodeGen/TargetLowering.h"

#define GET_SDNODE_ENUM
#include "TileGenSDNodeInfo.inc"

namespace tile {
struct OperationInfo;
} // namespace tile

namespace llvm {

class TileSubtarget;

class TileTargetLowering : public TargetLowering {
public:
  TileTargetLowering(const TargetMachine &TM, const TileSubtarget &ST);

  SDValue LowerOperation(SDValue Op, SelectionDAG &DAG) const override;
  void ReplaceNodeResults(SDNode *N, SmallVectorImpl<SDValue> &Results,
                          SelectionDAG &DAG) const override;
  void finalizeLowering(MachineFunction &MF) const override;

  SDValue LowerFormalArguments(SDValue Chain, CallingConv::ID CC, bool IsVarArg,
                               const SmallVectorImpl<ISD::InputArg> &Ins,
                               const SDLoc &DL, SelectionDAG &DAG,
                               SmallVectorImpl<SDValue> &Values) const override;
  SDValue LowerCall(CallLoweringInfo &CLI,
                    SmallVectorImpl<SDValue> &Results) const override;
  SDValue LowerReturn(SDValue Chain, CallingConv::ID CC, bool IsVarArg,
                      const SmallVectorImpl<ISD::OutputArg> &Outs,
                      const SmallVectorImpl<SDValue> &Values, const SDLoc &DL,
                      SelectionDAG &DAG) const override;

  ConstraintType getConstraintType(StringRef Constraint) const override;
  std::pair<unsigned, const TargetRegisterClass *>
  getRegForInlineAsmConstraint(const TargetRegisterInfo *TRI,
                               StringRef Constraint, MVT VT) const override;

  EVT getSetCCResultType(const DataLayout &, LLVMContext &,
                         EVT VT) const override {
    return VT.isVector() ? MVT::v1024i1 : MVT::i1;
  }
  MVT getScalarShiftAmountTy(const DataLayout &, EVT) const override {
    return MVT::i32;
  }
  bool isLegalAddressingMode(const DataLayout &DL, const AddrMode &AM, Type *Ty,
                             unsigned AddressSpace,
                             Instruction *I) const override;
  bool allowsMisalignedMemoryAccesses(EVT VT, unsigned AddressSpace,
                                      Align Alignment,
                                      MachineMemOperand::Flags Flags,
                                      unsigned *Fast) const override;
  ShiftLegalizationStrategy
  preferredShiftLegalizationStrategy(SelectionDAG &, SDNode *,
                                     unsigned) const override {
    return ShiftLegalizationStrategy::ExpandToParts;
  }

  bool softPromoteHalfType() const override { return true; }
  bool hasMultipleConditionRegisters(EVT) const override { return true; }
  bool isFPImmLegal(const APFloat &, EVT, bool) const override { return true; }
  bool isCheapToSpeculateCtlz(Type *) const override { return true; }
  bool isCheapToSpeculateCttz(Type *) const override { return true; }
  bool isOffsetFoldingLegal(const GlobalAddressSDNode *) const override {
    return false;
  }

  // These would make scalar accesses of vector ones, or the reverse, and the
  // two use different memories.
  bool shouldReduceLoadWidth(SDNode *, ISD::LoadExtType, EVT,
                             std::optional<unsigned>) const override {
    return false;
  }
  bool canMergeStoresTo(unsigned, EVT, const MachineFunction &) const override {
    return false;
  }

  /// Tracking 1024 elements one by one is slow and finds nothing.
  bool
  shouldSimplifyDemandedVectorElts(SDValue,
                                   const TargetLoweringOpt &) const override {
    return false;
  }

private:
  void setScalarActions();
  void setVectorActions();
  SDValue lowerOperationCall(const tile::OperationInfo &Op,
                             CallLoweringInfo &CLI,
                             SmallVectorImpl<SDValue> &Results) const;

  const TileSubtarget &ST;
};

namespace Tile {
/// Reports an error in the function being selected. Selection then goes on.
void reportUnsupported(SelectionDAG &DAG, const SDLoc &DL,
                       const Twine &Message);

/// Returns a node that stops the program with \p Message, a string literal.
SDValue getTrap(SelectionDAG &DAG, const SDLoc &DL, SDValue Chain,
                const char *Message);
} // namespace Tile

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_TILEISELLOWERING_H
