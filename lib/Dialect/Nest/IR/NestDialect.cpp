//===- NestDialect.cpp - The nest dialect and its types -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/IR/DialectImplementation.h"
#include "tile/Dialect/Nest/Nest.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

static ParseResult parseSizes(AsmParser &Parser, SmallVector<int64_t> &Sizes) {
  return Parser.parseDimensionList(Sizes, /*allowDynamic=*/false,
                                   /*withTrailingX=*/false);
}

static void printSizes(AsmPrinter &Printer, ArrayRef<int64_t> Sizes) {
  Printer.printDimensionList(Sizes);
}

#include "tile/Dialect/Nest/NestDialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/Nest/NestAttributes.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "tile/Dialect/Nest/NestTypes.cpp.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/Nest/NestOps.cpp.inc"

void NestDialect::initialize() {
  addAttributes<SectionAttr>();
  addTypes<ScratchType>();
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/Nest/NestOps.cpp.inc"
      >();
}

LogicalResult ScratchType::verify(function_ref<InFlightDiagnostic()> EmitError,
                                  ArrayRef<int64_t> Sizes, int64_t Packing,
                                  bool IsReplicated) {
  if (Sizes.empty() || !TiledLayout::isRepresentable(Sizes))
    return EmitError() << "scratch needs a shape that memory can hold";
  if (!llvm::isPowerOf2_64(Packing) || Packing > TiledLayout::WordBits / 2)
    return EmitError() << "a word cannot hold " << Packing << " elements";
  if (IsReplicated && Sizes.back() != 1)
    return EmitError() << "replicated scratch has one element in each row";
  return success();
}

LogicalResult SectionAttr::verify(function_ref<InFlightDiagnostic()> EmitError,
                                  int64_t Row, int64_t Rows, int64_t Column,
                                  int64_t Width, int64_t Steps, int64_t Chunk,
                                  int64_t Matrices) {
  if (Row < 0 || Column < 0 ||
      std::min({Rows, Width, Steps, Chunk, Matrices}) < 1)
    return EmitError() << "a section needs a place and positive sizes";
  if (Matrices > 1 && (Chunk != Rows || Steps > 1))
    return EmitError() << "a chunk of several matrices needs all of each";
  return success();
}
