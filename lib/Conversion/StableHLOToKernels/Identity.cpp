//===- Identity.cpp - The identities of reductions ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Conversion/StableHLO/Program.h"
#include "tile/Dialect/StableHLO/Ops.h"

using namespace mlir;

TypedAttr tile::stablehlo::getIdentity(Operation *Combiner, Type Element) {
  if (!isa_and_present<AddOp, MulOp, MaxOp, MinOp, AndOp, OrOp, XorOp>(
          Combiner))
    return {};
  bool IsMax = isa<MaxOp>(Combiner), IsMin = isa<MinOp>(Combiner);
  if (auto Float = dyn_cast<FloatType>(Element)) {
    const llvm::fltSemantics &Format = Float.getFloatSemantics();
    if (!IsMax && !IsMin)
      return FloatAttr::get(Element, isa<MulOp>(Combiner) ? 1.0 : 0.0);
    return FloatAttr::get(Element, APFloat::semanticsHasInf(Format)
                                       ? APFloat::getInf(Format, IsMax)
                                       : APFloat::getLargest(Format, IsMax));
  }
  unsigned Bits = Element.getIntOrFloatBitWidth();
  APInt Identity(Bits, isa<MulOp>(Combiner));
  if (IsMin || isa<AndOp>(Combiner))
    Identity.setAllBits();
  if ((IsMax || IsMin) && Element.isSignlessInteger() && Bits > 1)
    Identity.flipBit(Bits - 1);
  return IntegerAttr::get(Element, Identity);
}
