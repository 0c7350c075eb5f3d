//===- ProgramOps.cpp - Control flow and tuples ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TypeRules.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace tile::stablehlo;

static ParseResult parseTupleType(AsmParser &Parser, Type &Result,
                                  SmallVectorImpl<Type> &Members) {
  TupleType Tuple;
  if (Parser.parseType(Tuple))
    return failure();
  Result = Tuple;
  llvm::append_range(Members, Tuple);
  return success();
}

static void printTupleType(AsmPrinter &Printer, Operation *Op, Type,
                           TypeRange Members) {
  Printer << TupleType::get(Op->getContext(), Members);
}

static ParseResult parsePairedTypes(AsmParser &Parser,
                                    SmallVectorImpl<Type> &Operands,
                                    SmallVectorImpl<Type> &Results) {
  if (Parser.parseTypeList(Operands))
    return failure();
  Results = Operands;
  return success();
}

static void printPairedTypes(AsmPrinter &Printer, Operation *,
                             TypeRange Operands, TypeRange) {
  Printer << Operands;
}

/// The one type of the operands and the result.
static ParseResult parseTokens(AsmParser &Parser,
                               ArrayRef<OpAsmParser::UnresolvedOperand> Inputs,
                               SmallVectorImpl<Type> &Types, Type &Result) {
  if (Parser.parseType(Result))
    return failure();
  if (auto Whole = dyn_cast<FunctionType>(Result);
      Whole && Whole.getNumResults() == 1)
    Result = Whole.getResult(0);
  Types.assign(Inputs.size(), Result);
  return success();
}

static void printTokens(AsmPrinter &Printer, Operation *, ValueRange, TypeRange,
                        Type Result) {
  Printer << Result;
}

static ParseResult parseCallTarget(AsmParser &Parser, StringAttr &Target) {
  return Parser.parseSymbolName(Target);
}

static void printCallTarget(AsmPrinter &Printer, Operation *,
                            StringAttr Target) {
  Printer.printSymbolName(Target);
}

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/ProgramOps.cpp.inc"

void StableHLODialect::addProgramOps() {
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/StableHLO/ProgramOps.cpp.inc"
      >();
}

ParseResult WhileOp::parse(OpAsmParser &Parser, OperationState &State) {
  SmallVector<OpAsmParser::Argument> Arguments;
  SmallVector<OpAsmParser::UnresolvedOperand> Inits;
  if (Parser.parseAssignmentList(Arguments, Inits) ||
      (!Inits.empty() && Parser.parseColonTypeList(State.types)) ||
      Parser.resolveOperands(Inits, State.types, Parser.getNameLoc(),
                             State.operands) ||
      Parser.parseOptionalAttrDictWithKeyword(State.attributes))
    return failure();
  for (auto [Argument, Type] : llvm::zip(Arguments, State.types))
    Argument.type = Type;
  return failure(Parser.parseKeyword("cond") ||
                 Parser.parseRegion(*State.addRegion(), Arguments) ||
                 Parser.parseKeyword("do") ||
                 Parser.parseRegion(*State.addRegion(), Arguments));
}

void WhileOp::print(OpAsmPrinter &Printer) {
  // Both regions go by the names of the condition's arguments.
  Printer.shadowRegionArgs(getBody(), getCond().getArguments());
  Printer << '(';
  llvm::interleaveComma(llvm::seq(getNumOperands()), Printer, [&](unsigned I) {
    Printer << getCond().getArgument(I) << " = " << getOperand(I);
  });
  Printer << ')';
  if (getNumOperands())
    Printer << " : " << getOperandTypes();
  Printer.printOptionalAttrDictWithKeyword((*this)->getAttrs());
  Printer.printNewline();
  Printer << "cond ";
  Printer.printRegion(getCond(), /*printEntryBlockArgs=*/false);
  Printer << " do ";
  Printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

LogicalResult WhileOp::inferTypes(TypeList &Types) {
  llvm::append_range(Types, getOperandTypes());
  Type Bool = getTensorType({}, Builder(*this).getI1Type());
  return failure(failed(checkRegion(getCond(), Types, Bool)) ||
                 failed(checkRegion(getBody(), Types, Types)));
}

/// Any branch may run, so each result has the least specific of their types.
static LogicalResult inferBranches(Operation *Op, TypeList &Types) {
  if (!Op->getNumRegions())
    return Op->emitOpError("needs a branch");
  for (Region &Branch : Op->getRegions()) {
    if (failed(checkRegion(Branch, {}, Op->getResultTypes())))
      return failure();
    TypeRange Returned(Branch.front().back().getOperands());
    if (Types.empty())
      llvm::append_range(Types, Returned);
    for (auto [Known, Next] : llvm::zip(Types, Returned))
      Known = getLeastSpecificType({Known, Next});
  }
  return success();
}

LogicalResult CaseOp::inferTypes(TypeList &Types) {
  return inferBranches(*this, Types);
}

LogicalResult IfOp::inferTypes(TypeList &Types) {
  return inferBranches(*this, Types);
}

LogicalResult TupleOp::inferTypes(TypeList &Types) {
  Types.push_back(TupleType::get(getContext(), getOperandTypes()));
  return success();
}

LogicalResult GetTupleElementOp::inferTypes(TypeList &Types) {
  auto Tuple = cast<TupleType>(getOperand().getType());
  if (getIndex() >= Tuple.size())
    return emitOpError("has no element ") << getIndex() << " in " << Tuple;
  Types.push_back(Tuple.getType(getIndex()));
  return success();
}

LogicalResult BarrierOp::inferTypes(TypeList &Types) {
  llvm::append_range(Types, getOperandTypes());
  return success();
}

void CustomCallOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &Effects) {
  if (getHasSideEffect())
    Effects.emplace_back(MemoryEffects::Write::get());
}
