//===- ExpandTileOperation.cpp - llvm.tile.* operations -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Expands the operations that no generation has an instruction for, and
// emulates those whose feature this one lacks.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Math.h"
#include "tile/Target/Operations.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace tile::legalize {

static const fltSemantics &getFormat(StringRef Name) {
  return *StringSwitch<const fltSemantics *>(Name)
              .Case("f16", &APFloat::IEEEhalf())
              .Case("bf16", &APFloat::BFloat())
              .Case("f8E5M2", &APFloat::Float8E5M2())
              .Case("f8E4M3", &APFloat::Float8E4M3())
              .Case("f8E4M3FN", &APFloat::Float8E4M3FN())
              .Case("f8E5M2FNUZ", &APFloat::Float8E5M2FNUZ())
              .Case("f8E4M3FNUZ", &APFloat::Float8E4M3FNUZ())
              .Case("f8E4M3B11FNUZ", &APFloat::Float8E4M3B11FNUZ())
              .Case("f8E3M4", &APFloat::Float8E3M4())
              .Case("f8E8M0FNU", &APFloat::Float8E8M0FNU())
              .Case("f6E2M3FN", &APFloat::Float6E2M3FN())
              .Case("f6E3M2FN", &APFloat::Float6E3M2FN())
              .Case("f4E2M1FN", &APFloat::Float4E2M1FN());
}

static IRValue expandFunction(StringRef Name, const CallInst &Call, IRValue X) {
  Emitter &E = X.emitter();
  if (Name == "narrow.bf16")
    return E.call("pack.i.bf16", {X, X.like(0)});
  Name.consume_back(".scalar");
  if (Name.consume_front("narrow."))
    return narrowFloat(X, getFormat(Name));
  if (Name.consume_front("widen."))
    return widenFloat(X, getFormat(Name));
  if (Name == "rsqrt")
    return E.transcendental(Name, X);
  if (Name == "logistic")
    return math::logistic(X, Call.hasApproxFunc());
  IRValue (*Function)(IRValue) = StringSwitch<IRValue (*)(IRValue)>(Name)
                                     .Case("cbrt", math::cbrt)
                                     .Case("expm1", math::expm1)
                                     .Case("log1p", math::log1p)
                                     .Case("erf", math::erf)
                                     .Case("erfc", math::erfc)
                                     .Case("asinh", math::asinh)
                                     .Case("acosh", math::acosh)
                                     .Case("atanh", math::atanh);
  return Function(X);
}

static IRValue emulateMultiplyHigh(IRValue A, IRValue B, bool Signed) {
  IRValue ALow = A & 0xffff, AHigh = A >> 16, BLow = B & 0xffff,
          BHigh = B >> 16;
  IRValue Inner = AHigh * BLow + (ALow * BLow >> 16);
  IRValue Outer = ALow * BHigh + (Inner & 0xffff);
  IRValue High = AHigh * BHigh + (Inner >> 16) + (Outer >> 16);
  return Signed ? High - (sar(A, 31) & B) - (sar(B, 31) & A) : High;
}

static IRValue emulateStochasticRounding(IRValue X, IRValue Random,
                                         unsigned Bits) {
  uint32_t Low = maskTrailingOnes<uint32_t>(Bits);
  IRValue Rounded = ((X.bits() + (Random & Low)) & ~Low).asFloat();
  return choose(magnitude(X) < math::Infinity, Rounded, X);
}

static IRValue rotateSublanesInSteps(IRValue X, unsigned Steps) {
  for (unsigned Step = 0; Step < Steps; ++Step)
    X = X.emitter().call("rotate.sublanes.one", {X});
  return X;
}

static IRValue emulateSublaneRotation(IRValue X, IRValue Distance) {
  for (unsigned Steps = 1; Steps < NumSublanes; Steps *= 2)
    X = choose((Distance & Steps) != 0, rotateSublanesInSteps(X, Steps), X);
  return X;
}

static IRValue emulateSublaneGather(IRValue X, IRValue Index) {
  IRValue Distance = (X.emitter().sublaneNumbers() - Index) & (NumSublanes - 1);
  IRValue Result = X;
  for (unsigned Step = 1; Step < NumSublanes; ++Step) {
    X = rotateSublanesInSteps(X, 1);
    Result = choose(Distance == Step, X, Result);
  }
  return Result;
}

/// Tries every rotation, as many at a time as the unit's queue holds.
static IRValue emulateLaneGather(IRValue X, IRValue Index) {
  constexpr unsigned Batch = 16;
  Emitter &E = X.emitter();
  IRValue Distance = (E.iota() - Index) & (NumLanes - 1);
  auto Step = [&](IRValue Number, ArrayRef<IRValue> State) -> IRValues {
    IRValue Result = State[0], First = Number << Log2_32(Batch);
    IRValue Relative = Distance - E.splat(First);
    for (unsigned Next = 0; Next < Batch; ++Next)
      Result = choose(Relative == Next, E.rotateLanes(X, First + Next), Result);
    return {Result};
  };
  return E.repeat(NumLanes / Batch, X, Step)[0];
}

static IRValue emulateStridedRotation(IRValue X, IRValue Distance,
                                      IRValue Step) {
  Emitter &E = X.emitter();
  IRValue Result = E.rotateLanes(X, Distance);
  for (unsigned Sublane = 1; Sublane < NumSublanes; ++Sublane)
    Result = choose(E.rectangle(Sublane, Sublane + 1, 0, NumLanes),
                    E.rotateLanes(X, Distance + Step * Sublane), Result);
  return Result;
}

static IRValue emulateCombine(IRValue A, IRValue B, bool UpperHalves) {
  constexpr unsigned Half = NumSublanes / 2;
  Emitter &E = A.emitter();
  return choose(E.rectangle(0, Half, 0, NumLanes),
                E.rotateSublanes(A, UpperHalves ? Half : 0),
                E.rotateSublanes(B, UpperHalves ? 0 : Half));
}

static Replacement emulate(StringRef Name, CallInst &Call,
                           ArrayRef<IRValue> Args) {
  if (Name == "mulh" || Name == "mulhu")
    return emulateMultiplyHigh(Args[0], Args[1], Name == "mulh");
  if (Name == "round.stochastic")
    return emulateStochasticRounding(Args[0], Args[1], *Args[2].known());
  if (Name == "rotate.sublanes")
    return emulateSublaneRotation(Args[0], Args[1]);
  if (Name == "gather.sublanes")
    return emulateSublaneGather(Args[0], Args[1]);
  if (Name == "xlu.gather")
    return emulateLaneGather(Args[0], Args[1]);
  if (Name == "xlu.rotate.strided")
    return emulateStridedRotation(Args[0], Args[1], Args[2]);
  if (Name.starts_with("combine."))
    return emulateCombine(Args[0], Args[1], Name == "combine.hi");
  return emulatePackedOperation(Args[0].emitter(), Call);
}

Replacement expandTileOperation(Emitter &E, Instruction &I) {
  const OperationInfo *Operation = getCalledOperation(I);
  if (!Operation)
    return std::nullopt;
  auto &Call = cast<CallInst>(I);
  if (!Operation->hasInstruction() &&
      !StringRef(Operation->Name).starts_with("unpack."))
    return expandFunction(Operation->Name, Call, E.operand(I, 0));
  if (Operation->Effects == OperationInfo::Loads ||
      Operation->Effects == OperationInfo::Stores)
    return expandRowOperation(E, Call);
  if (!Operation->hasInstruction() ||
      E.getMachine().findMissing(Operation->Required))
    return emulate(Operation->Name, Call, getOperands(E, I));
  return std::nullopt;
}

} // namespace tile::legalize
