//===- Elements.cpp - How registers hold elements -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Nest.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;
using vector::CombiningKind;

constexpr unsigned WordBits = TiledLayout::WordBits;

int64_t nest::getPacking(Type Element) {
  unsigned Bits = Element.getIntOrFloatBitWidth();
  return Bits > 1 && llvm::isPowerOf2_32(Bits) ? WordBits / Bits : 1;
}

uint32_t nest::constantToWord(TypedAttr Element) {
  auto Float = dyn_cast<FloatAttr>(Element);
  APInt Bits = Float ? Float.getValue().bitcastToAPInt()
                     : cast<IntegerAttr>(Element).getValue();
  return Bits.sextOrTrunc(WordBits).getZExtValue()
         << (Element.getType().isBF16() ? 16 : 0);
}

VectorType nest::getRegisterType(Type Element) {
  Builder B(Element.getContext());
  if (Element.isF32() || Element.isBF16())
    Element = B.getF32Type();
  else if (!Element.isInteger(1))
    Element = B.getI32Type();
  return VectorType::get(RegisterHeight * RegisterWidth, Element);
}

TypedAttr nest::getIdentity(CombiningKind Kind, Type Element) {
  if (auto Float = dyn_cast<FloatType>(Element)) {
    const llvm::fltSemantics &Format = Float.getFloatSemantics();
    if (Kind == CombiningKind::ADD)
      return FloatAttr::get(Float, APFloat::getZero(Format, /*Negative=*/true));
    if (Kind == CombiningKind::MUL)
      return FloatAttr::get(Float, 1.0);
    if (Kind == CombiningKind::MAXNUMF || Kind == CombiningKind::MINNUMF)
      return FloatAttr::get(Float, APFloat::getQNaN(Format));
    return FloatAttr::get(
        Float, APFloat::getInf(Format, Kind == CombiningKind::MAXIMUMF));
  }
  unsigned Bits = Element.getIntOrFloatBitWidth();
  switch (Kind) {
  case CombiningKind::MUL:
    return IntegerAttr::get(Element, APInt(Bits, 1));
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return IntegerAttr::get(Element, APInt::getAllOnes(Bits));
  case CombiningKind::MINSI:
    return IntegerAttr::get(Element, APInt::getSignedMaxValue(Bits));
  case CombiningKind::MAXSI:
    return IntegerAttr::get(Element, APInt::getSignedMinValue(Bits));
  default:
    return IntegerAttr::get(Element, 0);
  }
}

StringRef nest::getMatrixFormat(Type Element) {
  if (Element.isInteger())
    return Element.isInteger(8) ? "s8" : Element.isInteger(4) ? "s4" : "";
  return TypeSwitch<Type, StringRef>(Element)
      .Case([](Float32Type) { return "f32"; })
      .Case([](BFloat16Type) { return "bf16"; })
      .Case([](Float8E5M2Type) { return "e5m2"; })
      .Case([](Float8E4M3B11FNUZType) { return "e4m3b11"; })
      .Case([](Float8E4M3FNType) { return "e4m3fn"; })
      .Default(StringRef());
}
