//===- TileISelCalls.cpp - Arguments, calls and returns -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileBaseInfo.h"
#include "TileISelLowering.h"
#include "TileSubtarget.h"
#include "tile/Target/Operations.h"
#include "llvm/CodeGen/CallingConvLower.h"
#include "llvm/CodeGen/MachineFrameInfo.h"

using namespace llvm;

/// Gives the argument the next free place below the pointer of its stack.
static bool assignToStack(unsigned ValNo, MVT ValVT, MVT LocVT,
                          CCValAssign::LocInfo Info, ISD::ArgFlagsTy,
                          CCState &State) {
  // CCState tracks one stack, so this list remembers how far the two reach.
  SmallVectorImpl<CCValAssign> &OnStack = State.getPendingLocs();
  auto Previous = find_if(reverse(OnStack), [LocVT](const CCValAssign &VA) {
    return VA.getLocVT().isVector() == LocVT.isVector();
  });
  int64_t Top = Previous == OnStack.rend() ? 0 : Previous->getLocMemOffset();
  auto Size = static_cast<int64_t>(LocVT.getStoreSize().getFixedValue());
  OnStack.push_back(CCValAssign::getMem(ValNo, ValVT, Top - Size, LocVT, Info));
  State.addLoc(OnStack.back());
  return true;
}

#include "TileGenCallingConv.inc"

/// Finds the place of each value. Returns false if there are too many.
template <typename ArgList>
static bool assignPlaces(const ArgList &Args, CCAssignFn Assign,
                         SelectionDAG &DAG,
                         SmallVectorImpl<CCValAssign> &Places) {
  CCState State(CallingConv::C, /*IsVarArg=*/false, DAG.getMachineFunction(),
                Places, *DAG.getContext());
  for (auto [Index, Arg] : enumerate(Args))
    if (Assign(Index, Arg.VT, Arg.VT, CCValAssign::Full, Arg.Flags, Arg.OrigTy,
               State))
      return false;
  return true;
}

/// Predicates and masks travel as words that hold 0 or 1.
static SDValue toPlaceType(SDValue Value, const CCValAssign &Place,
                           const SDLoc &DL, SelectionDAG &DAG) {
  if (Place.getLocVT() == Place.getValVT())
    return Value;
  return DAG.getNode(ISD::ZERO_EXTEND, DL, Place.getLocVT(), Value);
}

static SDValue toValueType(SDValue Value, const CCValAssign &Place,
                           const SDLoc &DL, SelectionDAG &DAG) {
  if (Place.getLocVT() == Place.getValVT())
    return Value;
  return DAG.getNode(ISD::TRUNCATE, DL, Place.getValVT(), Value);
}

/// Copies the values that go in registers, and appends those registers and the
/// glue to \p Operands, whose first element is the chain.
static void copyToRegisters(ArrayRef<CCValAssign> Places,
                            ArrayRef<SDValue> Values, const SDLoc &DL,
                            SelectionDAG &DAG,
                            SmallVectorImpl<SDValue> &Operands) {
  SDValue Glue;
  for (auto [Place, Value] : zip(Places, Values)) {
    if (!Place.isRegLoc())
      continue;
    Operands[0] = DAG.getCopyToReg(Operands[0], DL, Place.getLocReg(),
                                   toPlaceType(Value, Place, DL, DAG), Glue);
    Glue = Operands[0].getValue(1);
    Operands.push_back(DAG.getRegister(Place.getLocReg(), Place.getLocVT()));
  }
  if (Glue)
    Operands.push_back(Glue);
}

SDValue TileTargetLowering::LowerFormalArguments(
    SDValue Chain, CallingConv::ID, bool,
    const SmallVectorImpl<ISD::InputArg> &Ins, const SDLoc &DL,
    SelectionDAG &DAG, SmallVectorImpl<SDValue> &Values) const {
  MachineFunction &MF = DAG.getMachineFunction();
  SmallVector<CCValAssign> Places;
  assignPlaces(Ins, CC_Tile, DAG, Places);
  for (const CCValAssign &Place : Places) {
    MVT VT = Place.getLocVT();
    SDValue Value;
    if (Place.isRegLoc()) {
      Register Reg = MF.addLiveIn(Place.getLocReg(), getRegClassFor(VT));
      Value = DAG.getCopyFromReg(Chain, DL, Reg, VT);
    } else {
      int FI = MF.getFrameInfo().CreateFixedObject(
          VT.getStoreSize(), Place.getLocMemOffset(), /*IsImmutable=*/true);
      if (!VT.isVector())
        MF.getFrameInfo().setStackID(FI, Tile::SmemStack);
      Value = DAG.getLoad(VT, DL, Chain, DAG.getFrameIndex(FI, MVT::i32),
                          MachinePointerInfo::getFixedStack(MF, FI));
    }
    Values.push_back(toValueType(Value, Place, DL, DAG));
  }
  return Chain;
}

static SDValue storeStackArguments(SDValue Chain, ArrayRef<CCValAssign> Places,
                                   ArrayRef<SDValue> Values, const SDLoc &DL,
                                   SelectionDAG &DAG) {
  for (auto [Place, Value] : zip(Places, Values)) {
    if (!Place.isMemLoc())
      continue;
    bool IsVector = Place.getLocVT().isVector();
    SDValue Top = DAG.getCopyFromReg(
        Chain, DL, IsVector ? Tile::VmemStackPointer : Tile::SmemStackPointer,
        MVT::i32);
    SDValue Offset =
        DAG.getSignedConstant(Place.getLocMemOffset(), DL, MVT::i32);
    Chain =
        DAG.getStore(Chain, DL, toPlaceType(Value, Place, DL, DAG),
                     DAG.getMemBasePlusOffset(Top, Offset, DL),
                     MachinePointerInfo(IsVector ? tile::VMEM : tile::SMEM));
  }
  return Chain;
}

/// Returns why the call cannot be made, if it cannot.
static std::optional<std::string>
findCallProblem(const TargetLowering::CallLoweringInfo &CLI) {
  if (const auto *Symbol = dyn_cast<ExternalSymbolSDNode>(CLI.Callee))
    return std::string("no routine implements '") + Symbol->getSymbol() + "'";
  const auto *Global = dyn_cast<GlobalAddressSDNode>(CLI.Callee);
  if (Global && Global->getGlobal()->isDeclaration())
    return "call to undefined function '" +
           Global->getGlobal()->getName().str() + "'";
  if (any_of(CLI.Outs, [](const auto &Out) { return Out.Flags.isByVal(); }))
    return "byval arguments are not supported";
  return std::nullopt;
}

SDValue TileTargetLowering::LowerCall(CallLoweringInfo &CLI,
                                      SmallVectorImpl<SDValue> &Results) const {
  CLI.IsTailCall = false;
  if (const auto *Op = CLI.CB ? tile::getCalledOperation(*CLI.CB) : nullptr)
    return lowerOperationCall(*Op, CLI, Results);

  SelectionDAG &DAG = CLI.DAG;
  const SDLoc &DL = CLI.DL;
  SmallVector<CCValAssign> Arguments, Returned;
  assignPlaces(CLI.Outs, CC_Tile, DAG, Arguments);
  std::optional<std::string> Problem = findCallProblem(CLI);
  if (!assignPlaces(CLI.Ins, RetCC_Tile, DAG, Returned))
    Problem = "the call's result does not fit in registers";
  if (Problem) {
    Tile::reportUnsupported(DAG, DL, *Problem);
    for (const ISD::InputArg &In : CLI.Ins)
      Results.push_back(DAG.getPOISON(In.VT));
    return CLI.Chain;
  }

  SDValue Chain = DAG.getCALLSEQ_START(CLI.Chain, 0, 0, DL);
  Chain = storeStackArguments(Chain, Arguments, CLI.OutVals, DL, DAG);

  SDValue Callee = CLI.Callee;
  const auto *Global = dyn_cast<GlobalAddressSDNode>(Callee);
  if (Global && isa<Function>(Global->getGlobal()))
    Callee = DAG.getTargetGlobalAddress(Global->getGlobal(), DL, MVT::i32);
  SmallVector<SDValue> Operands = {
      Chain, Callee,
      DAG.getRegisterMask(ST.getRegisterInfo()->getCallPreservedMask(
          DAG.getMachineFunction(), CLI.CallConv))};
  copyToRegisters(Arguments, CLI.OutVals, DL, DAG, Operands);
  Chain = DAG.getNode(TileISD::CALL, DL, {MVT::Other, MVT::Glue}, Operands);
  Chain = DAG.getCALLSEQ_END(Chain, 0, 0, Chain.getValue(1), DL);

  SDValue Glue = Chain.getValue(1);
  for (const CCValAssign &Place : Returned) {
    SDValue Value = DAG.getCopyFromReg(Chain, DL, Place.getLocReg(),
                                       Place.getLocVT(), Glue);
    Chain = Value.getValue(1);
    Glue = Value.getValue(2);
    Results.push_back(toValueType(Value, Place, DL, DAG));
  }
  return Chain;
}

SDValue
TileTargetLowering::LowerReturn(SDValue Chain, CallingConv::ID, bool,
                                const SmallVectorImpl<ISD::OutputArg> &Outs,
                                const SmallVectorImpl<SDValue> &Values,
                                const SDLoc &DL, SelectionDAG &DAG) const {
  SmallVector<CCValAssign> Places;
  if (!assignPlaces(Outs, RetCC_Tile, DAG, Places))
    Tile::reportUnsupported(DAG, DL, "the result does not fit in registers");
  SmallVector<SDValue> Operands = {Chain};
  copyToRegisters(Places, Values, DL, DAG, Operands);
  return DAG.getNode(TileISD::RETURN, DL, MVT::Other, Operands);
}
