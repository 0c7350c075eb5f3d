//===- PackedForms.cpp - Elementwise operations on packed words -----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PackedForms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Support/DebugStringHelper.h"
#include "tile/Dialect/Nest/RegisterBuilder.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "llvm/ADT/TypeSwitch.h"
#include <numbers>

using namespace mlir;
using namespace tile;
using namespace tile::nest;

using Callback = ElementFunction::Callback;

static Callback call(const Twine &Name) {
  return [Name = Name.str()](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.callForWords(Name, In);
  };
}

template <typename Bitwise> static Callback withBits(uint32_t Bits) {
  return [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    return Bitwise::create(B, In[0], B.splat(Bits));
  };
}

template <typename Bitwise>
static Value combineBits(RegisterBuilder &B, ArrayRef<Value> In) {
  return Bitwise::create(B, In[0], In[1]);
}

/// What needs no feature, since it only changes bits.
static Callback findBitwiseForm(Operation *Op, Type Element) {
  constexpr uint32_t Signs = 0x80008000;
  if (Element.isBF16() && isa<arith::NegFOp>(Op))
    return withBits<arith::XOrIOp>(Signs);
  if (Element.isBF16() && isa<math::AbsFOp>(Op))
    return withBits<arith::AndIOp>(~Signs);
  return TypeSwitch<Operation *, Callback>(Op)
      .Case<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(
          [](auto Typed) { return combineBits<decltype(Typed)>; })
      .Default(Callback());
}

static Value multiply(RegisterBuilder &B, Value Halves, double Factor) {
  uint32_t Word = constantToWord(B.getFloatAttr(B.getBF16Type(), Factor));
  return B.callForWords("mul.bf16", {Halves, B.splat(Word | Word >> 16)});
}

/// The constants have two parts each, since bf16 holds too few of their bits.
static Value exponential(RegisterBuilder &B, ArrayRef<Value> In) {
  Value Rest = multiply(B, In[0], std::numbers::log2e - 1);
  return B.callForWords("eup.exp2.bf16",
                        B.callForWords("add.bf16", {In[0], Rest}));
}

static Value logarithm(RegisterBuilder &B, ArrayRef<Value> In) {
  Value Binary = B.callForWords("eup.log2.bf16", In);
  Value Half = multiply(B, Binary, 0.5);
  return B.callForWords("add.bf16",
                        {Half, multiply(B, Binary, std::numbers::ln2 - 0.5)});
}

static PackedForm findFloatForm(Operation *Op) {
  if (Op->hasAttr(tpu::attr::Accurate))
    return {};
  return TypeSwitch<Operation *, PackedForm>(Op)
      .Case([](arith::AddFOp) { return PackedForm{call("add.bf16")}; })
      .Case([](arith::SubFOp) { return PackedForm{call("sub.bf16")}; })
      .Case([](arith::MulFOp) { return PackedForm{call("mul.bf16")}; })
      .Case([](arith::MaximumFOp) { return PackedForm{call("max.bf16")}; })
      .Case([](arith::MinimumFOp) { return PackedForm{call("min.bf16")}; })
      .Case([](math::Exp2Op) { return PackedForm{call("eup.exp2.bf16")}; })
      .Case([](math::Log2Op) { return PackedForm{call("eup.log2.bf16")}; })
      .Case([](math::TanhOp) { return PackedForm{call("eup.tanh.bf16")}; })
      .Case([](math::ExpOp) { return PackedForm{exponential, true}; })
      .Case([](math::LogOp) { return PackedForm{logarithm, true}; })
      .Default(PackedForm());
}

/// The form, on the generations that have its feature.
static std::pair<PackedForm, Feature> findGatedForm(Operation *Op,
                                                    Type Element) {
  if (Element.isInteger(16) && isa<arith::AddIOp, arith::SubIOp>(Op))
    return {{call(isa<arith::AddIOp>(Op) ? "add.i16" : "sub.i16")},
            Feature::ValuI16};
  if (!Element.isBF16())
    return {};
  auto Compare = dyn_cast<arith::CmpFOp>(Op);
  if (!Compare)
    return {findFloatForm(Op), Feature::ValuBF16};
  std::string Name =
      ("cmp." + stringifyCmpFPredicate(Compare.getPredicate()) + ".bf16").str();
  bool IsConstant =
      Compare.getPredicate() == arith::CmpFPredicate::AlwaysTrue ||
      Compare.getPredicate() == arith::CmpFPredicate::AlwaysFalse;
  return {{IsConstant ? nullptr : call(Name)}, Feature::CompareBF16};
}

PackedForm nest::findPackedForm(RegisterBuilder &B, Operation *Op,
                                Type Element) {
  if (Callback Bitwise = findBitwiseForm(Op, Element))
    return {Bitwise};
  auto [Form, Needed] = findGatedForm(Op, Element);
  if (!Form.Emit || B.has(Needed))
    return Form;
  B.noteEmulation(Needed,
                  Op->getName().getStringRef() + " on " + debugString(Element));
  return {};
}

Callback nest::getPackedSelect(RegisterBuilder &B, Type Element) {
  if (unsigned Bits = Element.getIntOrFloatBitWidth(); Bits >= 8) {
    Feature Needed = Bits == 16 ? Feature::MaskHalves : Feature::MaskBytes;
    if (B.has(Needed))
      return call("select.b" + Twine(Bits));
    B.noteEmulation(Needed, "a selection of " + debugString(Element));
  }
  return [](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.selectBits(In[0], In[1], In[2]);
  };
}
