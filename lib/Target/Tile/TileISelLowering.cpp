//===- TileISelLowering.cpp - Lowering to SelectionDAG --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileISelLowering.h"
#include "MCTargetDesc/TileBaseInfo.h"
#include "TileSubtarget.h"
#include "tile/Support/Check.h"
#include "tile/Target/Buffers.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

TileTargetLowering::TileTargetLowering(const TargetMachine &TM,
                                       const TileSubtarget &ST)
    : TargetLowering(TM, ST), ST(ST) {
  addRegisterClass(MVT::i1, &Tile::PRRegClass);
  addRegisterClass(MVT::i32, &Tile::SRRegClass);
  addRegisterClass(MVT::f32, &Tile::SRRegClass);
  addRegisterClass(MVT::v1024i1, &Tile::MRRegClass);
  addRegisterClass(MVT::v1024i32, &Tile::VRRegClass);
  addRegisterClass(MVT::v1024f32, &Tile::VRRegClass);
  computeRegisterProperties(ST.getRegisterInfo());

  setStackPointerRegisterToSaveRestore(Tile::VmemStackPointer);
  setBooleanContents(ZeroOrOneBooleanContent);
  setBooleanVectorContents(ZeroOrOneBooleanContent);
  setSchedulingPreference(Sched::Source);
  setJumpIsExpensive();

  // Start from nothing, so that the combiner forms only what is listed.
  for (MVT VT : {MVT::i1, MVT::i32, MVT::f32, MVT::v1024i1, MVT::v1024i32,
                 MVT::v1024f32}) {
    for (unsigned Opcode : seq<unsigned>(ISD::ADD, ISD::BUILTIN_OP_END))
      setOperationAction(Opcode, VT, Expand);
    setOperationAction({ISD::FREEZE, ISD::BITCAST, ISD::LOAD, ISD::STORE}, VT,
                       Legal);
  }
  setScalarActions();
  setVectorActions();

  for (MVT VT : {MVT::i1, MVT::i32, MVT::v1024i1, MVT::v1024i32})
    setOperationAction({ISD::AND, ISD::OR, ISD::XOR, ISD::TRUNCATE,
                        ISD::ANY_EXTEND, ISD::ZERO_EXTEND, ISD::SIGN_EXTEND},
                       VT, Legal);
  setOperationAction({ISD::ADD, ISD::SUB, ISD::SHL, ISD::SRL, ISD::SRA,
                      ISD::SMIN, ISD::SMAX, ISD::UMIN, ISD::UMAX, ISD::CTLZ,
                      ISD::CTPOP, ISD::SETCC, ISD::FP_TO_SINT, ISD::SINT_TO_FP},
                     {MVT::i32, MVT::v1024i32}, Legal);
  setOperationAction({ISD::FADD, ISD::FSUB, ISD::FMUL, ISD::FNEG, ISD::FABS,
                      ISD::FMINIMUM, ISD::FMAXIMUM, ISD::FFLOOR, ISD::FCEIL,
                      ISD::FTRUNC, ISD::FROUNDEVEN, ISD::SETCC},
                     {MVT::f32, MVT::v1024f32}, Legal);
}

void TileTargetLowering::setScalarActions() {
  setOperationAction({ISD::MUL, ISD::MULHS, ISD::MULHU, ISD::SDIV, ISD::UDIV,
                      ISD::SREM, ISD::UREM},
                     MVT::i32, Legal);
  setOperationAction(ISD::SELECT, {MVT::i32, MVT::f32}, Legal);
  setOperationAction(ISD::ConstantFP, MVT::f32, Legal);
  setOperationAction(ISD::SIGN_EXTEND_INREG, {MVT::i8, MVT::i16}, Expand);
  setOperationAction(ISD::GlobalAddress, {MVT::i32, MVT::i64}, Custom);
  setOperationAction(ISD::BlockAddress, MVT::i32, Custom);
  // A switch becomes comparisons: no instruction gives the address of a table.
  setMinimumJumpTableEntries(UINT_MAX);
  setOperationAction({ISD::BR_JT, ISD::STACKSAVE, ISD::STACKRESTORE},
                     MVT::Other, Expand);
  setOperationAction(
      {ISD::TRAP, ISD::DEBUGTRAP, ISD::UBSANTRAP, ISD::ATOMIC_FENCE},
      MVT::Other, Custom);

  // Predicates have only logic; all else is done on words.
  setOperationAction({ISD::ADD, ISD::SUB, ISD::MUL, ISD::SDIV, ISD::UDIV,
                      ISD::SREM, ISD::UREM, ISD::SMIN, ISD::SMAX, ISD::UMIN,
                      ISD::UMAX, ISD::SINT_TO_FP, ISD::UINT_TO_FP,
                      ISD::FP_TO_SINT, ISD::FP_TO_UINT},
                     MVT::i1, Promote);
  setOperationAction({ISD::SELECT, ISD::SETCC, ISD::LOAD, ISD::STORE}, MVT::i1,
                     Custom);
  setLoadExtAction({ISD::EXTLOAD, ISD::ZEXTLOAD, ISD::SEXTLOAD}, MVT::i32,
                   MVT::i1, Promote);
  for (MVT Narrow : {MVT::f16, MVT::bf16}) {
    setLoadExtAction(ISD::EXTLOAD, MVT::f32, Narrow, Expand);
    setTruncStoreAction(MVT::f32, Narrow, Expand);
  }
}

void TileTargetLowering::setVectorActions() {
  setOperationAction(ISD::VSELECT, {MVT::v1024i32, MVT::v1024f32}, Legal);
  setOperationAction(ISD::VSELECT, MVT::v1024i1, Custom);
  for (MVT VT : {MVT::v1024i1, MVT::v1024i32, MVT::v1024f32}) {
    setOperationAction(ISD::SPLAT_VECTOR, VT, Legal);
    setOperationAction({ISD::BUILD_VECTOR, ISD::SELECT}, VT, Custom);
  }
  if (ST.getMachine().has(tile::Feature::ValuMulI32))
    setOperationAction({ISD::MUL, ISD::MULHS, ISD::MULHU}, MVT::v1024i32,
                       Legal);
  setLoadExtAction({ISD::EXTLOAD, ISD::ZEXTLOAD, ISD::SEXTLOAD}, MVT::v1024i32,
                   MVT::v1024i1, Expand);
  setTruncStoreAction(MVT::v1024i32, MVT::v1024i1, Expand);
}

void Tile::reportUnsupported(SelectionDAG &DAG, const SDLoc &DL,
                             const Twine &Message) {
  DAG.getContext()->diagnose(DiagnosticInfoUnsupported(
      DAG.getMachineFunction().getFunction(), Message, DL.getDebugLoc()));
}

SDValue Tile::getTrap(SelectionDAG &DAG, const SDLoc &DL, SDValue Chain,
                      const char *Message) {
  return DAG.getNode(TileISD::ORDERED, DL, MVT::Other, Chain,
                     DAG.getTargetConstant(Tile::TRAP, DL, MVT::i32),
                     DAG.getTargetExternalSymbol(Message, MVT::i32));
}

/// Buffers have been placed, so only a function's address is still a symbol.
static SDValue lowerGlobalAddress(SDValue Op, SelectionDAG &DAG) {
  const auto &Node = *cast<GlobalAddressSDNode>(Op);
  SDLoc DL(Op);
  if (const auto *Buffer = dyn_cast<GlobalVariable>(Node.getGlobal()))
    return DAG.getConstant(tile::getBufferAddress(*Buffer) + Node.getOffset(),
                           DL, Op.getValueType());
  return DAG.getNode(
      TileISD::CODE_ADDRESS, DL, MVT::i32,
      DAG.getTargetGlobalAddress(Node.getGlobal(), DL, MVT::i32));
}

static SDValue lowerSelect(SDValue Op, SelectionDAG &DAG) {
  SDLoc DL(Op);
  EVT VT = Op.getValueType();
  SDValue Condition = Op.getOperand(0);
  if (VT.isVector() && !Condition.getValueType().isVector())
    Condition = DAG.getSplatVector(MVT::v1024i1, DL, Condition);
  if (VT.getScalarType() != MVT::i1)
    return DAG.getNode(ISD::VSELECT, DL, VT, Condition, Op.getOperand(1),
                       Op.getOperand(2));
  return DAG.getNode(ISD::OR, DL, VT,
                     DAG.getNode(ISD::AND, DL, VT, Condition, Op.getOperand(1)),
                     DAG.getNode(ISD::AND, DL, VT,
                                 DAG.getNOT(DL, Condition, VT),
                                 Op.getOperand(2)));
}

/// The combiner turns a branch on a negation into a test for equality, so
/// those must stay legal.
static SDValue lowerPredicateCompare(SDValue Op, SelectionDAG &DAG) {
  ISD::CondCode Code = cast<CondCodeSDNode>(Op.getOperand(2))->get();
  if (ISD::isIntEqualitySetCC(Code))
    return Op;
  SDLoc DL(Op);
  auto Extend = [&](unsigned Index) {
    return DAG.getExtOrTrunc(ISD::isSignedIntSetCC(Code), Op.getOperand(Index),
                             DL, MVT::i32);
  };
  return DAG.getSetCC(DL, MVT::i1, Extend(0), Extend(1), Code);
}

static SDValue lowerPredicateLoad(SDValue Op, SelectionDAG &DAG) {
  const auto &Load = *cast<LoadSDNode>(Op);
  SDLoc DL(Op);
  SDValue Byte =
      DAG.getExtLoad(ISD::EXTLOAD, DL, MVT::i32, Load.getChain(),
                     Load.getBasePtr(), MVT::i8, Load.getMemOperand());
  return DAG.getMergeValues(
      {DAG.getNode(ISD::TRUNCATE, DL, MVT::i1, Byte), Byte.getValue(1)}, DL);
}

static SDValue lowerPredicateStore(SDValue Op, SelectionDAG &DAG) {
  const auto &Store = *cast<StoreSDNode>(Op);
  SDLoc DL(Op);
  return DAG.getTruncStore(Store.getChain(), DL,
                           DAG.getZExtOrTrunc(Store.getValue(), DL, MVT::i32),
                           Store.getBasePtr(), MVT::i8, Store.getMemOperand());
}

SDValue TileTargetLowering::LowerOperation(SDValue Op,
                                           SelectionDAG &DAG) const {
  SDLoc DL(Op);
  switch (Op.getOpcode()) {
  case ISD::BlockAddress:
    return DAG.getNode(
        TileISD::CODE_ADDRESS, SDLoc(Op), MVT::i32,
        DAG.getTargetBlockAddress(
            cast<BlockAddressSDNode>(Op)->getBlockAddress(), MVT::i32));
  case ISD::GlobalAddress:
    return lowerGlobalAddress(Op, DAG);
  case ISD::SELECT:
  case ISD::VSELECT:
    return lowerSelect(Op, DAG);
  case ISD::SETCC:
    return lowerPredicateCompare(Op, DAG);
  case ISD::LOAD:
    return lowerPredicateLoad(Op, DAG);
  case ISD::STORE:
    return lowerPredicateStore(Op, DAG);
  case ISD::BUILD_VECTOR: {
    SDValue Element = cast<BuildVectorSDNode>(Op)->getSplatValue();
    TILE_CHECK(Element, "a vector that is no splat escaped legalisation");
    return DAG.getSplatVector(Op.getValueType(), DL, Element);
  }
  case ISD::TRAP:
  case ISD::DEBUGTRAP:
  case ISD::UBSANTRAP:
    return Tile::getTrap(DAG, DL, Op.getOperand(0), "the program trapped");
  case ISD::ATOMIC_FENCE:
    // One core sees its accesses in order, so only the compiler is held back.
    return DAG.getNode(ISD::MEMBARRIER, DL, MVT::Other, Op.getOperand(0));
  default:
    reportFatalInternalError("no custom lowering for this node");
  }
}

void TileTargetLowering::ReplaceNodeResults(SDNode *N,
                                            SmallVectorImpl<SDValue> &Results,
                                            SelectionDAG &DAG) const {
  if (N->getOpcode() == ISD::GlobalAddress)
    Results.push_back(lowerGlobalAddress(SDValue(N, 0), DAG));
}

void TileTargetLowering::finalizeLowering(MachineFunction &MF) const {
  MachineFrameInfo &MFI = MF.getFrameInfo();
  for (int FI : seq(MFI.getObjectIndexEnd())) {
    const AllocaInst *Alloca = MFI.getObjectAllocation(FI);
    if (!Alloca || MFI.isDeadObjectIndex(FI))
      continue;
    // Vector accesses cover whole rows, so VMEM objects share none.
    if (Alloca->getAddressSpace() == tile::SMEM)
      MFI.setStackID(FI, Tile::SmemStack);
    else if (MFI.getObjectAlign(FI) < tile::RowBytes)
      MFI.setObjectAlignment(FI, Align(tile::RowBytes));
  }
  TargetLowering::finalizeLowering(MF);
}

bool TileTargetLowering::isLegalAddressingMode(const DataLayout &,
                                               const AddrMode &AM, Type *,
                                               unsigned AddressSpace,
                                               Instruction *) const {
  // The address of a buffer is just a part of the offset.
  int64_t Registers = AM.Scale + (AM.HasBaseReg ? 1 : 0);
  return AM.Scale >= 0 && Registers <= 1 && isInt<32>(AM.BaseOffs) &&
         (AddressSpace != tile::VMEM || AM.BaseOffs % tile::RowBytes == 0);
}

bool TileTargetLowering::allowsMisalignedMemoryAccesses(
    EVT VT, unsigned, Align, MachineMemOperand::Flags, unsigned *Fast) const {
  if (Fast)
    *Fast = 1;
  // Legalisation leaves only vectors that start a row. A store that LICM then
  // sinks from a branch no longer says so.
  return VT.isVector();
}
