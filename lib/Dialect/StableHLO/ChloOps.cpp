//===- ChloOps.cpp - CHLO operations --------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/StableHLO/ChloOps.h"
#include "Syntax.h"
#include "TypeRules.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile::chlo;
using namespace tile::stablehlo;

#include "tile/Dialect/StableHLO/ChloDialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/StableHLO/ChloAttributes.cpp.inc"

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/ChloOps.cpp.inc"

void ChloDialect::initialize() {
  addAttributes<RaggedDotDimsAttr>();
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/StableHLO/ChloOps.cpp.inc"
      >();
}

Attribute ChloDialect::parseAttribute(DialectAsmParser &Parser, Type Ty) const {
  StringRef Mnemonic;
  Attribute Attr;
  if (generatedAttributeParser(Parser, &Mnemonic, Ty, Attr).has_value())
    return Attr;
  if (Mnemonic == PrecisionAttr::getMnemonic())
    return PrecisionAttr::parse(Parser, Ty);
  return getOpaqueAttr(*this, Parser.getFullSymbolSpec());
}

void ChloDialect::printAttribute(Attribute Attr,
                                 DialectAsmPrinter &Printer) const {
  (void)generatedAttributePrinter(Attr, Printer);
}

LogicalResult TopKOp::inferTypes(TypeList &Types) {
  Extents Shape = getExtents(getOperand());
  if (Shape.empty() || getK() < 0 ||
      (Shape.back().hasLimit() && getK() > Shape.back().getLimit()))
    return emitOpError("cannot take ")
           << getK() << " elements from " << getOperand().getType();
  Shape.back() = getK();
  Types.push_back(getTensorType(Shape, getElementTypeOrSelf(getOperand())));
  Types.push_back(getTensorType(Shape, Builder(*this).getI32Type()));
  return success();
}

LogicalResult RaggedDotOp::inferTypes(TypeList &Types) {
  RaggedDotDimsAttr N = getRaggedDotDimensionNumbers();
  Dims Ragged = N.getLhsRaggedDimensions(), Groups = N.getRhsGroupDimensions();
  FailureOr<Extents> Shape =
      getDotShape(*this,
                  DotDimsAttr::get(getContext(), N.getLhsBatchingDimensions(),
                                   N.getRhsBatchingDimensions(),
                                   N.getLhsContractingDimensions(),
                                   N.getRhsContractingDimensions()),
                  Groups);
  if (failed(Shape) ||
      failed(checkCount(*this, "ragged dimension", Ragged.size(), 1)) ||
      failed(checkDims(*this, "ragged dimension", Ragged, getRank(getLhs()))))
    return failure();
  bool Contracted =
      llvm::is_contained(N.getLhsContractingDimensions(), Ragged[0]);
  bool Batched = llvm::is_contained(N.getLhsBatchingDimensions(), Ragged[0]);
  if (failed(checkCount(*this, "group dimensions", Groups.size(),
                        !Contracted && !Batched)))
    return failure();
  Extents Sizes = getExtents(getGroupSizes());
  if (Sizes.empty() ||
      (!Groups.empty() && selectExtents(getRhs(), Groups)[0] != Sizes.back()))
    return emitOpError("needs one size for each group");
  if (Contracted)
    Shape->insert(Shape->begin(), Sizes.back());
  Types.push_back(getTensorType(*Shape, getType().getElementType()));
  return success();
}
