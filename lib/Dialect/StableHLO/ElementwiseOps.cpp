//===- ElementwiseOps.cpp - Per-element operations ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "TypeRules.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tile::stablehlo;

static ParseResult parseFloatFormat(AsmParser &Parser, IntegerAttr &Exponent,
                                    IntegerAttr &Mantissa) {
  SMLoc Loc = Parser.getCurrentLocation();
  StringRef Format;
  int32_t ExponentBits, MantissaBits;
  if (Parser.parseKeyword(&Format))
    return failure();
  if (!Format.consume_front("e") || Format.consumeInteger(10, ExponentBits) ||
      !Format.consume_front("m") || Format.getAsInteger(10, MantissaBits))
    return Parser.emitError(Loc, "expected a format such as e5m10");
  Exponent = Parser.getBuilder().getI32IntegerAttr(ExponentBits);
  Mantissa = Parser.getBuilder().getI32IntegerAttr(MantissaBits);
  return success();
}

static void printFloatFormat(AsmPrinter &Printer, Operation *,
                             IntegerAttr Exponent, IntegerAttr Mantissa) {
  Printer << 'e' << Exponent.getInt() << 'm' << Mantissa.getInt();
}

/// The predicate's type and the others', or a function type.
static ParseResult parseSelectType(AsmParser &Parser, Type &Result, Type &Pred,
                                   Type &OnTrue, Type &OnFalse) {
  if (parseSameType(Parser, Result, Pred, OnTrue, OnFalse))
    return failure();
  if (Parser.parseOptionalComma())
    return success();
  return parseSameType(Parser, Result, OnTrue, OnFalse);
}

static void printSelectType(AsmPrinter &Printer, Operation *Op, Type Result,
                            Type Pred, Type OnTrue, Type OnFalse) {
  if (OnTrue == Result && OnFalse == Result)
    Printer << Pred << ", " << Result;
  else
    printSignature(Printer, Op);
}

/// The result's type, or a function type.
static ParseResult parseComplexType(AsmParser &Parser, Type &Result, Type &Real,
                                    Type &Imaginary) {
  if (parseSameType(Parser, Result, Real, Imaginary))
    return failure();
  if (auto Whole = dyn_cast<RankedTensorType>(Result); Whole && Real == Result)
    Real = Imaginary = Whole.clone(getPartType(Whole.getElementType()));
  return success();
}

static void printComplexType(AsmPrinter &Printer, Operation *Op, Type, Type,
                             Type) {
  printSignature(Printer, Op);
}

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/ElementwiseOps.cpp.inc"

void StableHLODialect::addElementwiseOps() {
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/StableHLO/ElementwiseOps.cpp.inc"
      >();
}

LogicalResult ConvertOp::inferTypes(TypeList &Types) {
  Types.push_back(getOperand().getType().clone(getType().getElementType()));
  return success();
}

LogicalResult ComplexOp::inferTypes(TypeList &Types) {
  if (failed(inferSameType(*this, Types)))
    return failure();
  auto Parts = cast<ShapedType>(Types[0]);
  Types[0] = Parts.clone(ComplexType::get(Parts.getElementType()));
  return success();
}

LogicalResult QuantizeOp::inferTypes(TypeList &Types) {
  auto To = dyn_cast<quant::QuantizedType>(getType().getElementType());
  if (!To || To.getExpressedType() !=
                 getExpressedType(getElementTypeOrSelf(getOperand())))
    return emitOpError("needs a quantised result that expresses its operand");
  Types.push_back(getOperand().getType().clone(To));
  return success();
}

LogicalResult DequantizeOp::inferTypes(TypeList &Types) {
  auto From =
      dyn_cast<quant::QuantizedType>(getElementTypeOrSelf(getOperand()));
  if (!From)
    return emitOpError("needs a quantised operand");
  Types.push_back(getOperand().getType().clone(From.getExpressedType()));
  return success();
}

/// It is 0 for a type that has no bits to show.
static int64_t countBits(Type Element) {
  Type Part = getPartType(getStorageType(Element));
  return Part.isIntOrFloat()
             ? Part.getIntOrFloatBitWidth() * (1 + isa<ComplexType>(Element))
             : 0;
}

LogicalResult BitcastOp::inferTypes(TypeList &Types) {
  Type From = getElementTypeOrSelf(getOperand());
  Type To = getType().getElementType();
  if (isa<ComplexType>(From) != isa<ComplexType>(To))
    return emitOpError("cannot convert from ") << From << " to " << To;
  int64_t FromBits = countBits(From), ToBits = countBits(To);
  if (!FromBits || !ToBits || (FromBits % ToBits && ToBits % FromBits))
    return emitOpError("needs one width to be a multiple of the other");
  Extents Shape = getExtents(getOperand());
  if (FromBits > ToBits)
    Shape.push_back(FromBits / ToBits);
  if (FromBits < ToBits &&
      (Shape.empty() || Shape.pop_back_val() != Extent(ToBits / FromBits)))
    return emitOpError("needs a last dimension of ") << ToBits / FromBits;
  Types.push_back(getTensorType(Shape, To));
  return success();
}

LogicalResult IsFiniteOp::inferTypes(TypeList &Types) {
  Types.push_back(getOperand().getType().clone(Builder(*this).getI1Type()));
  return success();
}

LogicalResult CompareOp::inferTypes(TypeList &Types) {
  if (failed(inferSameType(*this, Types)))
    return failure();
  Types[0] = cast<ShapedType>(Types[0]).clone(Builder(*this).getI1Type());
  return success();
}

/// The type of \p Values, whose shape each of \p Others has, unless a scalar.
static LogicalResult inferWithScalars(Operation *Op, ValueRange Values,
                                      ValueRange Others, TypeList &Types) {
  SmallVector<Value> Shaped(Values);
  llvm::copy_if(Others, std::back_inserter(Shaped), getRank);
  FailureOr<Extents> Shape = getCommonShape(Op, Shaped);
  if (failed(Shape))
    return failure();
  Types.push_back(getTensorType(*Shape, getElementTypeOrSelf(Values[0])));
  return success();
}

LogicalResult SelectOp::inferTypes(TypeList &Types) {
  if (!areCompatibleElements(getElementTypeOrSelf(getOnTrue()),
                             getElementTypeOrSelf(getOnFalse())))
    return emitOpError("needs choices of the same element type");
  return inferWithScalars(*this, {getOnTrue(), getOnFalse()}, getPred(), Types);
}

LogicalResult ClampOp::inferTypes(TypeList &Types) {
  for (Value Limit : {getMin(), getMax()})
    if (!areCompatibleElements(getElementTypeOrSelf(Limit),
                               getElementTypeOrSelf(getOperand())))
      return emitOpError("requires the same element type for all operands");
  return inferWithScalars(*this, getOperand(), {getMin(), getMax()}, Types);
}
