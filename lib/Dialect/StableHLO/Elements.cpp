//===- Elements.cpp - Complex and quantised elements ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/StableHLO/Elements.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"

using namespace mlir;

namespace tile::stablehlo {

Type getPartType(Type Element) {
  auto Complex = dyn_cast<ComplexType>(Element);
  return Complex ? Complex.getElementType() : Element;
}

Type getStorageType(Type Element) {
  auto Quantized = dyn_cast<quant::QuantizedType>(Element);
  if (!Quantized || !Quantized.getStorageType().isInteger())
    return Element;
  return IntegerType::get(
      Element.getContext(), Quantized.getStorageTypeIntegralWidth(),
      Quantized.isSigned() ? IntegerType::Signless : IntegerType::Unsigned);
}

Type getExpressedType(Type Element) {
  auto Quantized = dyn_cast<quant::QuantizedType>(Element);
  return Quantized ? Quantized.getExpressedType() : Element;
}

bool areCompatibleElements(Type A, Type B) {
  return getStorageType(A) == getStorageType(B) &&
         getExpressedType(A) == getExpressedType(B);
}

} // namespace tile::stablehlo
