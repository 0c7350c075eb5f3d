//===- Syntax.cpp - Syntax that many operations share ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "mlir/IR/Builders.h"

using namespace mlir;

namespace tile::stablehlo {

Attribute getOpaqueAttr(const Dialect &Owner, StringRef Text) {
  Builder B(Owner.getContext());
  return OpaqueAttr::get(B.getStringAttr(Owner.getNamespace()), Text,
                         B.getNoneType());
}

FailureOr<SmallVector<int64_t>> parseDimList(AsmParser &Parser) {
  SmallVector<int64_t> Dims;
  if (Parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return Parser.parseInteger(Dims.emplace_back());
      }))
    return failure();
  return Dims;
}

void printDimList(AsmPrinter &Printer, ArrayRef<int64_t> Dims) {
  Printer << '[';
  llvm::interleaveComma(Dims, Printer);
  Printer << ']';
}

ParseResult parseSignature(AsmParser &Parser, Type &Result,
                           ArrayRef<Type *> Operands) {
  SMLoc Loc = Parser.getCurrentLocation();
  if (Parser.parseType(Result))
    return failure();
  auto Function = dyn_cast<FunctionType>(Result);
  if (Function && (Function.getNumInputs() != Operands.size() ||
                   Function.getNumResults() != 1))
    return Parser.emitError(Loc, "expected a type with ")
           << Operands.size() << " operands and one result";
  for (auto [Index, Operand] : llvm::enumerate(Operands))
    *Operand = Function ? Function.getInput(Index) : Result;
  if (Function)
    Result = Function.getResult(0);
  return success();
}

void printSignature(AsmPrinter &Printer, Operation *Op) {
  Type Result = Op->getResult(0).getType();
  if (llvm::all_of(Op->getOperandTypes(), [&](Type T) { return T == Result; }))
    Printer << Result;
  else
    Printer.printFunctionalType(Op->getOperandTypes(), Op->getResultTypes());
}

} // namespace tile::stablehlo
