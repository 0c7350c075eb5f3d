//===- TPUDialect.cpp - The tpu dialect -----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "tile/Dialect/TPU/TPU.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile::tpu;

static ParseResult parseDimensions(AsmParser &Parser,
                                   SmallVector<int64_t> &Dimensions) {
  return Parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    return Parser.parseInteger(Dimensions.emplace_back());
  });
}

static void printDimensions(AsmPrinter &Printer, ArrayRef<int64_t> Dimensions) {
  Printer << '[' << Dimensions << ']';
}

#include "tile/Dialect/TPU/TPUDialect.cpp.inc"
#include "tile/Dialect/TPU/TPUEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/TPU/TPUAttributes.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "tile/Dialect/TPU/TPUTypes.cpp.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/TPU/TPUOps.cpp.inc"

namespace {
struct TPUInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void TPUDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tile/Dialect/TPU/TPUAttributes.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "tile/Dialect/TPU/TPUTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/TPU/TPUOps.cpp.inc"
      >();
  addInterfaces<TPUInlinerInterface>();
}

MemorySpace tile::tpu::getMemorySpace(MemRefType Type) {
  auto Space = dyn_cast_or_null<MemorySpaceAttr>(Type.getMemorySpace());
  if (!Space)
    return MemorySpace::VMEM;
  return Space.getValue() == MemorySpace::Any ? MemorySpace::HBM
                                              : Space.getValue();
}

MemRefType tile::tpu::getMemRefType(ArrayRef<int64_t> Shape, Type Element,
                                    MemorySpace Space) {
  return MemRefType::get(
      Shape, Element, MemRefLayoutAttrInterface(),
      MemorySpaceAttr::get(Element.getContext(), Space, CoreType::TensorCore));
}

unsigned tile::tpu::getStorageBits(Type Element) {
  if (!Element.isIntOrFloat())
    return 32;
  return Element.isInteger(1) ? 8 : Element.getIntOrFloatBitWidth();
}

bool tile::tpu::isStorable(Type Element) {
  return Element.isIntOrFloat() &&
         llvm::is_contained({2u, 4u, 8u, 16u, 32u}, getStorageBits(Element));
}
