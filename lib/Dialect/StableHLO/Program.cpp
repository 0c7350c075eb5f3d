//===- Program.cpp - What the passes agree on -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/StableHLO/Ops.h"

using namespace mlir;

bool tile::stablehlo::isStraightLine(func::FuncOp Function) {
  return Function.getBody().hasOneBlock() &&
         isa<func::ReturnOp, ReturnOp>(Function.front().back()) &&
         llvm::equal(Function.front().back().getOperandTypes(),
                     Function.getResultTypes());
}

LogicalResult tile::stablehlo::transformEntry(
    ModuleOp Module, function_ref<LogicalResult(func::FuncOp)> Transform) {
  auto Entry = Module.lookupSymbol<func::FuncOp>(EntryName);
  if (!Entry && llvm::hasSingleElement(Module.getOps<func::FuncOp>()))
    Entry = *Module.getOps<func::FuncOp>().begin();
  if (!Entry || !isStraightLine(Entry))
    return emitError(Entry ? Entry.getLoc() : Module.getLoc(),
                     "the program needs a function '@main' that is one block");
  bool OnBuffers =
      Entry.getName() == EntryName && !Entry.getNumResults() &&
      llvm::all_of(Entry.getArgumentTypes(), llvm::IsaPred<MemRefType>) &&
      Entry.getOps<CustomCallOp>().empty() && Entry.getOps<TypeRule>().empty();
  return OnBuffers ? success() : Transform(Entry);
}

bool tile::stablehlo::wantsAccuracy(Operation *Op) {
  auto Wanted = Op->getAttrOfType<AccuracyAttr>("result_accuracy");
  return Wanted && Wanted.getMode().getValue() != AccuracyMode::DEFAULT;
}

SmallVector<int64_t> tile::stablehlo::dropUnits(ArrayRef<int64_t> Shape) {
  return llvm::filter_to_vector(Shape, [](int64_t Size) { return Size != 1; });
}

template <typename... OpTs> static bool names(StringRef Name) {
  return ((Name == OpTs::getOperationName()) || ...);
}

TypedAttr tile::stablehlo::getIdentity(StringRef Combiner, Type Element) {
  if (!names<AddOp, MulOp, MaxOp, MinOp, AndOp, OrOp, XorOp>(Combiner))
    return {};
  bool IsMax = names<MaxOp>(Combiner), IsMin = names<MinOp>(Combiner);
  if (auto Float = dyn_cast<FloatType>(Element)) {
    const llvm::fltSemantics &Format = Float.getFloatSemantics();
    if (!IsMax && !IsMin)
      return FloatAttr::get(Element, names<MulOp>(Combiner) ? 1.0 : 0.0);
    return FloatAttr::get(Element, APFloat::semanticsHasInf(Format)
                                       ? APFloat::getInf(Format, IsMax)
                                       : APFloat::getLargest(Format, IsMax));
  }
  unsigned Bits = Element.getIntOrFloatBitWidth();
  APInt Identity(Bits, names<MulOp>(Combiner));
  if (IsMin || names<AndOp>(Combiner))
    Identity.setAllBits();
  if ((IsMax || IsMin) && Element.isSignlessInteger() && Bits > 1)
    Identity.flipBit(Bits - 1);
  return IntegerAttr::get(Element, Identity);
}

bool tile::stablehlo::isCallOf(Operation *Op, StringRef Target) {
  auto Call = dyn_cast_if_present<CustomCallOp>(Op);
  return Call && Call.getCallTargetName() == Target;
}
