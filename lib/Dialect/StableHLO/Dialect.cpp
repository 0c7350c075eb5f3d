//===- Dialect.cpp - The StableHLO dialect --------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/StableHLO/Dialect.h"
#include "Syntax.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile::stablehlo;

#include "tile/Dialect/StableHLO/Dialect.cpp.inc"
#include "tile/Dialect/StableHLO/Enums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tile/Dialect/StableHLO/Attributes.cpp.inc"

void tile::registerStableHLODialects(DialectRegistry &Registry) {
  Registry.insert<StableHLODialect, chlo::ChloDialect, sdy::SdyDialect,
                  func::FuncDialect, quant::QuantDialect>();
}

void StableHLODialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tile/Dialect/StableHLO/Attributes.cpp.inc"
      >();
  addAlgorithmOps();
  addCollectiveOps();
  addDynamicOps();
  addElementwiseOps();
  addMovementOps();
  addStructuredOps();
  addProgramOps();
  // The first pass refuses them, with a better message than the verifier's.
  allowUnknownOperations();
}

std::string tile::stablehlo::explainUnsupportedOperation(StringRef Name) {
  StringRef Reason = Name.ends_with("feed")
                         ? "Tile has no feeds; use a callback"
                         : "Tile does not know this operation";
  return ("'" + Name + "' is not supported: " + Reason).str();
}

static ParseResult refuseOperation(OpAsmParser &Parser, OperationState &State) {
  return Parser.emitError(Parser.getNameLoc(), explainUnsupportedOperation(
                                                   State.name.getStringRef()));
}

std::optional<Dialect::ParseOpHook>
StableHLODialect::getParseOperationHook(StringRef) const {
  return ParseOpHook(refuseOperation);
}

/// Reads `<4, ?>` or `[4, ?]`.
static Attribute parseBounds(AsmParser &Parser, AsmParser::Delimiter Around) {
  SmallVector<int64_t> Bounds;
  if (Parser.parseCommaSeparatedList(Around, [&]() -> ParseResult {
        int64_t &Bound = Bounds.emplace_back(ShapedType::kDynamic);
        if (succeeded(Parser.parseOptionalQuestion()))
          return success();
        return Parser.parseInteger(Bound);
      }))
    return {};
  return BoundsAttr::get(Parser.getContext(), Bounds);
}

Attribute BoundsAttr::parse(AsmParser &Parser, Type) {
  return parseBounds(Parser, AsmParser::Delimiter::LessGreater);
}

void BoundsAttr::print(AsmPrinter &Printer) const {
  Printer << '<';
  llvm::interleaveComma(getBounds(), Printer, [&](int64_t Bound) {
    Printer << (ShapedType::isDynamic(Bound) ? "?" : std::to_string(Bound));
  });
  Printer << '>';
}

Attribute ConvDimsAttr::parse(AsmParser &Parser, Type) {
  ConvDimsAttr Dims;
  if (Parser.parseLess() || parseConvDims(Parser, Dims) ||
      Parser.parseGreater())
    return {};
  return Dims;
}

void ConvDimsAttr::print(AsmPrinter &Printer) const {
  Printer << '<';
  printConvDims(Printer, nullptr, *this);
  Printer << '>';
}

Attribute StableHLODialect::parseAttribute(DialectAsmParser &Parser,
                                           Type Ty) const {
  StringRef Mnemonic;
  Attribute Attr;
  if (generatedAttributeParser(Parser, &Mnemonic, Ty, Attr).has_value())
    return Attr;
  // The long spelling of `bounds`.
  if (Mnemonic == "type_extensions") {
    if (Parser.parseLess() || Parser.parseKeyword("bounds") ||
        Parser.parseEqual())
      return {};
    return parseBounds(Parser, AsmParser::Delimiter::Square);
  }
  // The others are hints, or belong to operations that are refused by name.
  return getOpaqueAttr(*this, Parser.getFullSymbolSpec());
}

Type StableHLODialect::parseType(DialectAsmParser &Parser) const {
  if (Parser.parseKeyword("token"))
    return {};
  return RankedTensorType::get({0}, Parser.getBuilder().getI1Type());
}

void StableHLODialect::printAttribute(Attribute Attr,
                                      DialectAsmPrinter &Printer) const {
  (void)generatedAttributePrinter(Attr, Printer);
}
