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
using namespace tile::nest;

static Value first(RegisterBuilder &, ArrayRef<Value> In) { return In.front(); }

namespace {
/// How the machine converts between bf16 and a narrower type.
struct PackedConversion {
  /// The type's name in the operations.
  StringRef Name;
  /// None for a type that no generation converts.
  std::optional<Feature> Needs;

  bool isNative(RegisterBuilder &B) const { return Needs && B.has(*Needs); }
  void noteEmulation(RegisterBuilder &B) const {
    if (Needs)
      B.noteEmulation(*Needs, "a conversion of " + Name);
  }
};
} // namespace

static std::optional<PackedConversion> findPackedConversion(Type Narrow) {
  if (Narrow.isInteger(8))
    return {{"s8", Feature::ConvertBF16Int}};
  if (Narrow.isInteger(4))
    return {{"s4", Feature::ConvertBF16Int}};
  if (isa<Float8E5M2Type>(Narrow))
    return {{"e5m2", Feature::ConvertFP8}};
  if (isa<Float8E4M3FNType>(Narrow))
    return {{"e4m3fn", Feature::ConvertFP8}};
  if (isa<Float4E2M1FNType>(Narrow))
    return {{"e2m1", std::nullopt}};
  return std::nullopt;
}

const Expr *nest::undoWidening(Planner &P, const Expr *Wide) {
  if (Wide->getElementType().isBF16())
    return Wide;
  if (Wide->getAs<RemapOp>()) {
    const Expr *Source = undoWidening(P, Wide->getOperand());
    return Source == Wide->getOperand() ? Wide
                                        : P.remap(Source, Wide->getMap());
  }
  auto Applied = Wide->getAs<ApplyOp>();
  return Applied && Applied.getKeepsValue()
             ? undoWidening(P, Wide->getOperand())
             : Wide;
}

static Value widenStrip(RegisterBuilder &B, Value Strip, Type Element) {
  if (Element.isInteger())
    return arith::SIToFPOp::create(B, B.getFloatsType(), Strip);
  return B.call("widen." + debugString(Element), B.getFloatsType(), Strip);
}

static const Expr *roundToBF16(Planner &P, const Expr *Source) {
  auto Round = [](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.roundToBF16(In[0]);
  };
  auto Pack = [](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.callForWords("pack.c.bf16", {In.front(), In.back()});
  };
  return P.apply(P.getBuilder().getBF16Type(), Source,
                 {Round, 1, nullptr, Pack});
}

static const Expr *widenToBF16(Planner &P, const Expr *Source,
                               PackedConversion How) {
  RegisterBuilder &B = P.getBuilder();
  ScopedLocation Scope(B, B.getLoc());
  How.noteEmulation(B);
  Type Element = Source->getElementType();
  ElementFunction Function{
      [=](RegisterBuilder &B, ArrayRef<Value> In) {
        return widenStrip(B, In[0], Element);
      },
      How.isNative(B) || Element.isInteger() ? 1 : cost::FloatConversion};
  Function.KeepsValue = true;
  // Without instructions that unpack, loads are better at moving the rows.
  if (!B.canPack(Element))
    return roundToBF16(P, P.apply(B.getF32Type(), Source, Function));
  Function.Repack = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.callForWords(("unpack.c.bf16." + How.Name).str(),
                          {In[0], B.getScalar(0)});
  };
  Function.PrefersPacked = How.isNative(B);
  return P.apply(B.getBF16Type(), Source, Function);
}

static ElementFunction::Callback packFromBF16(PackedConversion How) {
  return [=](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.callForWords(("pack.c." + How.Name + ".bf16").str(),
                          {In.front(), In.back()});
  };
}

const Expr *nest::widen(Planner &P, const Expr *Source, bool IsUnsigned) {
  RegisterBuilder &B = P.getBuilder();
  Type Element = Source->getElementType();
  unsigned Bits = Source->getBits();
  if (Bits == TiledLayout::WordBits)
    return Source;
  if (Element.isBF16())
    return P.apply(B.getF32Type(), Source,
                   {.OnRegisters = first, .Cost = 0, .KeepsValue = true});
  if (isa<FloatType>(Element)) {
    std::optional<PackedConversion> How = findPackedConversion(Element);
    if (How && How->isNative(B) && B.canPack(Element))
      return widen(P, widenToBF16(P, Source, *How));
    ScopedLocation Scope(B, B.getLoc());
    if (How)
      How->noteEmulation(B);
    auto Convert = [=](RegisterBuilder &B, ArrayRef<Value> In) {
      return widenStrip(B, In[0], Element);
    };
    return P.apply(B.getF32Type(), Source,
                   {.OnRegisters = Convert,
                    .Cost = cost::FloatConversion,
                    .KeepsValue = true});
  }
  auto Extend = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    if (!IsUnsigned)
      return B.toWords(In[0]);
    if (Bits == 1)
      return arith::ExtUIOp::create(B, B.getWordsType(), In[0]);
    return arith::AndIOp::create(
        B, In[0], B.splat(llvm::maskTrailingOnes<uint32_t>(Bits)));
  };
  return P.apply(B.getI32Type(), Source,
                 {.OnRegisters = Extend,
                  .Cost = IsUnsigned || Bits == 1,
                  .KeepsValue = !IsUnsigned});
}

static const Expr *narrowToBF16(Planner &P, const Expr *Source) {
  const Expr *Origin = undoWidening(P, Source);
  if (Origin->getElementType().isBF16())
    return Origin;
  if (auto How = findPackedConversion(Origin->getElementType()))
    return widenToBF16(P, Origin, *How);
  return roundToBF16(P, Source);
}

/// A second rounding, to fewer bits, is then still correct.
static const Expr *roundToOddBF16(Planner &P, const Expr *Floats) {
  auto Round = [](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    Value Words = B.toWords(In[0]), Low = B.splat(0xffff);
    Value Carry =
        arith::AddIOp::create(B, arith::AndIOp::create(B, Words, Low), Low);
    return B.fromHighBits(arith::OrIOp::create(B, Words, Carry),
                          B.getBF16Type());
  };
  return P.apply(P.getBuilder().getBF16Type(), Floats, {Round, 4});
}

static const Expr *truncate(Planner &P, const Expr *Words, Type Result) {
  auto Truncate = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    if (Result.isInteger(1))
      return B.toMask(arith::AndIOp::create(B, In[0], B.splat(1)));
    return B.fromHighBits(B.toHighBits(In[0], Result), Result);
  };
  ElementFunction Function{Truncate, 2};
  if (P.getBuilder().canPack(Result))
    Function.Repack = [=](RegisterBuilder &B, ArrayRef<Value> In) {
      return B.pack(In, Result);
    };
  return P.apply(Result, Words, Function);
}

/// Every e2m1 is 0 or a normal e4m3fn, so its bf16 needs no rounding: the low
/// bits of the exponent only change their bias.
static Value packExactE4M3(RegisterBuilder &B, ArrayRef<Value> In) {
  auto TakeBytes = [&](int64_t Bit) {
    return B.callForWords("pack.c.b8",
                          {arith::ShRUIOp::create(B, In.front(), B.splat(Bit)),
                           arith::ShRUIOp::create(B, In.back(), B.splat(Bit))});
  };
  auto Keep = [&](Value Bytes, uint32_t Mask) -> Value {
    return arith::AndIOp::create(B, Bytes, B.splat(Mask * 0x01010101));
  };
  Value High = TakeBytes(8);
  Value Size =
      arith::XOrIOp::create(B, Keep(TakeBytes(4), 0x7f), B.splat(0x40404040));
  return arith::OrIOp::create(
      B, Keep(High, 0x80),
      B.callForWords("select.b8", {Keep(High, 0x7f), Size, B.splat(0)}));
}

const Expr *nest::narrow(Planner &P, const Expr *Source, Type Result) {
  if (Source->getElementType() == Result)
    return Source;
  if (Result.isBF16())
    return narrowToBF16(P, Source);
  if (!isa<FloatType>(Result))
    return truncate(P, Source, Result);

  RegisterBuilder &B = P.getBuilder();
  ScopedLocation Scope(B, B.getLoc());
  auto Convert = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.callForWords("narrow." + debugString(Result), In);
  };
  Type Origin = undoWidening(P, Source)->getElementType();
  std::optional<PackedConversion> How = findPackedConversion(Result);
  if (How && How->isNative(B) && B.canPack(Result)) {
    const Expr *Halves = Origin.isBF16() || findPackedConversion(Origin)
                             ? narrowToBF16(P, Source)
                             : roundToOddBF16(P, Source);
    return P.apply(Result, Halves,
                   {.Repack = packFromBF16(*How), .PrefersPacked = true});
  }
  if (How)
    How->noteEmulation(B);
  if (isa<Float8E4M3FNType>(Result) && B.has(Feature::MaskBytes) &&
      B.canPack(Result) && isa<Float4E2M1FNType>(Origin))
    return P.apply(Result, narrowToBF16(P, Source),
                   {.Cost = 4, .Repack = packExactE4M3, .PrefersPacked = true});
  return truncate(
      P, P.apply(B.getI32Type(), Source, {Convert, cost::FloatConversion}),
      Result);
}

const Expr *nest::bitcast(Planner &P, const Expr *Source, Type Result) {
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

const Expr *nest::floatToInteger(Planner &P, const Expr *Source, Type Result,
                                 bool IsUnsigned) {
  unsigned Bits = Result.getIntOrFloatBitWidth();
  RegisterBuilder &B = P.getBuilder();
  ScopedLocation Scope(B, B.getLoc());
  if (const Expr *Origin = undoWidening(P, Source);
      Bits == 8 && !IsUnsigned && Origin->getElementType().isBF16()) {
    PackedConversion How = *findPackedConversion(Result);
    if (How.isNative(B) && B.canPack(Result))
      return P.apply(Result, Origin,
                     {.Repack = packFromBF16(How), .PrefersPacked = true});
    How.noteEmulation(B);
  } else if (Bits == 8 && !IsUnsigned && B.has(Feature::ConvertBF16Int) &&
             B.canPack(Result)) {
    // bf16 holds each whole number that does not saturate.
    auto Cut = [](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
      return math::TruncOp::create(B, In[0]);
    };
    const Expr *Whole = P.apply(B.getF32Type(), widen(P, Source), {Cut});
    return floatToInteger(P, roundToBF16(P, Whole), Result, IsUnsigned);
  }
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
  return narrow(P, P.apply(B.getI32Type(), widen(P, Source), {Convert, 4}),
                Result);
}

const Expr *nest::integerToFloat(Planner &P, const Expr *Source, Type Result,
                                 bool IsUnsigned) {
  bool UsesSignBit = IsUnsigned && Source->getBits() == TiledLayout::WordBits;
  auto Convert = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    if (UsesSignBit)
      return arith::UIToFPOp::create(B, B.getFloatsType(), In[0]);
    return arith::SIToFPOp::create(B, B.getFloatsType(), In[0]);
  };
  ElementFunction Function{Convert, UsesSignBit ? 6u : 1u};
  Function.KeepsValue = !IsUnsigned && undoWidening(P, Source)->getBits() <= 8;
  return narrow(P,
                P.apply(P.getBuilder().getF32Type(),
                        widen(P, Source, IsUnsigned), Function),
                Result);
}

const Expr *nest::roundStochastically(Planner &P, const Expr *Source,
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

const Expr *nest::joinFields(Planner &P, ArrayRef<const Expr *> Fields) {
  RegisterBuilder &B = P.getBuilder();
  unsigned Bits = Fields.front()->getBits();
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

const Expr *nest::extractField(Planner &P, const Expr *Source,
                               const Expr *Number, Type Field) {
  RegisterBuilder &B = P.getBuilder();
  unsigned Bits = Field.getIntOrFloatBitWidth();
  auto Shift = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    return B.createOrFold<arith::ShRUIOp>(
        In[0], B.addMultiple(B.splat(0), In[1], Bits));
  };
  Source = widen(P, bitcast(P, Source, B.getIntegerType(Source->getBits())));
  const Expr *Shifted = P.apply(B.getI32Type(), {Source, Number}, {Shift, 1});
  return bitcast(P, narrow(P, Shifted, B.getIntegerType(Bits)), Field);
}
