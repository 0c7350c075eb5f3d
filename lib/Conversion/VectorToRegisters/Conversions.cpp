//===- Conversions.cpp - Changes of element type --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <cmath>

using namespace mlir;
using namespace tile;
using namespace tile::vreg;

/// Of a conversion between f32 and a float that the machine cannot convert.
constexpr unsigned FloatConversionCost = 10;

static Value first(RegisterBuilder &, ArrayRef<Value> In) { return In.front(); }

static unsigned getBits(const Expr *Vector) {
  return Vector->getElementType().getIntOrFloatBitWidth();
}

const Expr *vreg::widen(Planner &P, const Expr *Source, bool IsUnsigned) {
  RegisterBuilder &B = P.getBuilder();
  Type Element = Source->getElementType();
  unsigned Bits = getBits(Source);
  if (Bits == TiledLayout::WordBits)
    return Source;
  if (Element.isBF16())
    return P.apply(B.getF32Type(), Source,
                   {.OnRegisters = first, .Cost = 0, .WidensBF16 = true});
  if (isa<FloatType>(Element)) {
    auto Convert = [=](RegisterBuilder &B, ArrayRef<Value> In) {
      return B.call("widen." + debugString(Element), B.getFloatsType(), In);
    };
    return P.apply(B.getF32Type(), Source, {Convert, FloatConversionCost});
  }
  auto Extend = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    if (!IsUnsigned)
      return B.toWords(In[0]);
    if (Bits == 1)
      return arith::ExtUIOp::create(B, B.getWordsType(), In[0]);
    return arith::AndIOp::create(
        B, In[0], B.splat(llvm::maskTrailingOnes<uint32_t>(Bits)));
  };
  return P.apply(B.getI32Type(), Source, {Extend, IsUnsigned || Bits == 1});
}

const Expr *vreg::narrow(Planner &P, const Expr *Source, Type Result) {
  if (Source->getElementType() == Result)
    return Source;
  if (Result.isBF16()) {
    auto Round = [](RegisterBuilder &B, ArrayRef<Value> In) {
      return B.roundToBF16(In[0]);
    };
    auto Pack = [](RegisterBuilder &B, ArrayRef<Value> In) {
      return B.callForWords("pack.c.bf16", {In.front(), In.back()});
    };
    return P.apply(Result, Source, {Round, 1, nullptr, Pack});
  }
  if (isa<FloatType>(Result)) {
    auto Convert = [=](RegisterBuilder &B, ArrayRef<Value> In) {
      return B.callForWords("narrow." + debugString(Result), In);
    };
    Source = P.apply(P.getBuilder().getI32Type(), Source,
                     {Convert, FloatConversionCost});
  }
  auto Truncate = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    if (Result.isInteger(1))
      return B.toMask(arith::AndIOp::create(B, In[0], B.splat(1)));
    return B.fromHighBits(B.toHighBits(In[0], Result), Result);
  };
  auto Pack = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.pack(In, Result);
  };
  return P.apply(Result, Source, {Truncate, 2, nullptr, Pack});
}

const Expr *vreg::bitcast(Planner &P, const Expr *Source, Type Result) {
  Type Element = Source->getElementType();
  if (Element == Result)
    return Source;
  auto Reinterpret = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    if (Element.isBF16() || Result.isBF16())
      return B.fromHighBits(B.toHighBits(In[0], Element), Result);
    return B.fromWords(B.toWords(In[0]), Result);
  };
  return P.apply(Result, Source,
                 {Reinterpret, Element.isBF16() || Result.isBF16(), first});
}

const Expr *vreg::floatToInteger(Planner &P, const Expr *Source, Type Result,
                                 bool IsUnsigned) {
  unsigned Bits = Result.getIntOrFloatBitWidth();
  auto Convert = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    Value Whole = B.callForWords("to.s32", In[0]);
    if (IsUnsigned || Bits < TiledLayout::WordBits)
      Whole = arith::MaxSIOp::create(
          B, Whole, B.splat(IsUnsigned ? 0 : llvm::minIntN(Bits)));
    if (Bits < TiledLayout::WordBits) {
      Whole = arith::MinSIOp::create(
          B, Whole,
          B.splat(IsUnsigned ? llvm::maxUIntN(Bits) : llvm::maxIntN(Bits)));
    } else if (IsUnsigned) {
      Value Half = B.splatFloat(0x1p31f);
      Value Excess =
          B.callForWords("to.s32", {arith::SubFOp::create(B, In[0], Half)});
      Whole =
          B.select(B.compare(arith::CmpFPredicate::OGE, In[0], Half),
                   arith::OrIOp::create(B, Excess, B.splat(1u << 31)), Whole);
    }
    return B.select(B.compare(arith::CmpFPredicate::ORD, In[0], In[0]), Whole,
                    B.splat(0));
  };
  Type I32 = P.getBuilder().getI32Type();
  return narrow(P, P.apply(I32, widen(P, Source), {Convert, 4}), Result);
}

const Expr *vreg::integerToFloat(Planner &P, const Expr *Source, Type Result,
                                 bool IsUnsigned) {
  bool UsesSignBit = IsUnsigned && getBits(Source) == TiledLayout::WordBits;
  auto Convert = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    if (UsesSignBit)
      return arith::UIToFPOp::create(B, B.getFloatsType(), In[0]);
    return arith::SIToFPOp::create(B, B.getFloatsType(), In[0]);
  };
  return narrow(P,
                P.apply(P.getBuilder().getF32Type(),
                        widen(P, Source, IsUnsigned),
                        {Convert, UsesSignBit ? 6u : 1u}),
                Result);
}

const Expr *vreg::roundStochastically(Planner &P, const Expr *Source,
                                      const Expr *Random, FloatType Result) {
  auto F32 = cast<FloatType>(Source->getElementType());
  unsigned Dropped = F32.getFPMantissaWidth() - Result.getFPMantissaWidth();
  if (Dropped == 0)
    return Source;
  float Smallest = APFloat::getSmallestNormalized(Result.getFloatSemantics())
                       .convertToFloat();
  auto Round = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    auto RoundNormal = [&](Value Floats) {
      return B.call("round.stochastic", B.getFloatsType(),
                    {Floats, In[1], B.getScalar(Dropped)});
    };
    if (Result.isBF16())
      return RoundNormal(In[0]);
    // A subnormal result has the spacing of the smallest normal ones, so it is
    // rounded among those.
    Value Size = math::AbsFOp::create(B, In[0]), Limit = B.splatFloat(Smallest);
    Value Bias = B.select(B.compare(arith::CmpFPredicate::OLT, Size, Limit),
                          Limit, B.splatFloat(0));
    Size = arith::SubFOp::create(
        B, RoundNormal(arith::AddFOp::create(B, Size, Bias)), Bias);
    return math::CopySignOp::create(B, Size, In[0]);
  };
  return narrow(P, P.apply(F32, {Source, Random}, {Round, 4}), Result);
}

const Expr *vreg::joinFields(Planner &P, ArrayRef<const Expr *> Fields) {
  RegisterBuilder &B = P.getBuilder();
  unsigned Bits = getBits(Fields.front());
  auto ToBits = [&](const Expr *Field) {
    return widen(P, bitcast(P, Field, B.getIntegerType(Bits)),
                 /*IsUnsigned=*/true);
  };
  auto Join = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    Value Joined;
    for (auto [Number, Field] : llvm::enumerate(In))
      Joined = B.merge(
          Joined, B.createOrFold<arith::ShLIOp>(Field, B.splat(Number * Bits)));
    return Joined;
  };
  return narrow(P,
                P.apply(B.getI32Type(), llvm::map_to_vector(Fields, ToBits),
                        {Join, unsigned(2 * Fields.size())}),
                B.getIntegerType(Bits * Fields.size()));
}

const Expr *vreg::extractField(Planner &P, const Expr *Source,
                               const Expr *Number, Type Field) {
  RegisterBuilder &B = P.getBuilder();
  unsigned Bits = Field.getIntOrFloatBitWidth();
  auto Shift = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    return B.createOrFold<arith::ShRUIOp>(
        In[0], B.addMultiple(B.splat(0), In[1], Bits));
  };
  Source = widen(P, bitcast(P, Source, B.getIntegerType(getBits(Source))));
  const Expr *Shifted = P.apply(B.getI32Type(), {Source, Number}, {Shift, 1});
  return bitcast(P, narrow(P, Shifted, B.getIntegerType(Bits)), Field);
}
