//===- SdyOps.cpp - Sharding annotations ----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/StableHLO/SdyOps.h"
#include "Syntax.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace tile::sdy;
using tile::stablehlo::getOpaqueAttr;

/// Skips one token of a mesh or a sharding, other than an angle bracket.
static bool skipToken(AsmParser &Parser) {
  for (auto Skip :
       {&AsmParser::parseOptionalLSquare, &AsmParser::parseOptionalRSquare,
        &AsmParser::parseOptionalLBrace, &AsmParser::parseOptionalRBrace,
        &AsmParser::parseOptionalLParen, &AsmParser::parseOptionalRParen,
        &AsmParser::parseOptionalComma, &AsmParser::parseOptionalColon,
        &AsmParser::parseOptionalEqual, &AsmParser::parseOptionalQuestion})
    if (succeeded((Parser.*Skip)()))
      return true;
  std::string Word;
  StringAttr Symbol;
  int64_t Number;
  return succeeded(Parser.parseOptionalKeywordOrString(&Word)) ||
         succeeded(Parser.parseOptionalSymbolName(Symbol)) ||
         Parser.parseOptionalInteger(Number).has_value();
}

/// Keeps `<...>` as the attribute that the generic form spells
/// `#sdy.Kind<...>`.
static ParseResult parseAnnotation(AsmParser &Parser, Attribute &Attr,
                                   StringRef Kind) {
  const char *Begin = Parser.getCurrentLocation().getPointer(), *Last = Begin;
  if (Parser.parseLess())
    return failure();
  for (int Depth = 1; Depth;) {
    Last = Parser.getCurrentLocation().getPointer();
    if (succeeded(Parser.parseOptionalLess()))
      ++Depth;
    else if (succeeded(Parser.parseOptionalGreater()))
      --Depth;
    else if (!skipToken(Parser))
      return Parser.emitError(Parser.getCurrentLocation(), "malformed ")
             << Kind;
  }
  Attr = getOpaqueAttr(*Parser.getContext()->getLoadedDialect<SdyDialect>(),
                       Kind.str() + std::string(Begin, Last + 1));
  return success();
}

static void printAnnotation(AsmPrinter &Printer, Operation *, Attribute Attr,
                            StringRef Kind) {
  auto Text = dyn_cast<OpaqueAttr>(Attr);
  Printer << (Text ? Text.getAttrData().substr(Kind.size()) : "<>");
}

#include "tile/Dialect/StableHLO/SdyDialect.cpp.inc"

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/SdyOps.cpp.inc"

void SdyDialect::initialize() {
  addOperations<MeshOp, GroupOp, ConstraintOp, ReshardOp>();
}

Attribute SdyDialect::parseAttribute(DialectAsmParser &Parser, Type) const {
  return getOpaqueAttr(*this, Parser.getFullSymbolSpec());
}
