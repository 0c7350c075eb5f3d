//===- MovementOps.cpp - Making and moving data ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "TypeRules.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tile::stablehlo;

/// The value, or `() {value = ...} : () -> TYPE` if it has another type.
static ParseResult parseConstant(AsmParser &Parser, ElementsAttr &Value,
                                 Type &Result, NamedAttrList &Others) {
  if (Parser.parseOptionalLParen()) {
    if (Parser.parseOptionalAttrDict(Others) || Parser.parseAttribute(Value))
      return failure();
    Result = Value.getType();
    return success();
  }
  FunctionType Signature;
  if (Parser.parseRParen() ||
      (succeeded(Parser.parseOptionalLess()) &&
       (Parser.parseOptionalAttrDict(Others) || Parser.parseGreater())) ||
      Parser.parseOptionalAttrDict(Others) || Parser.parseColonType(Signature))
    return failure();
  Value = dyn_cast_if_present<ElementsAttr>(Others.erase("value"));
  if (!Value || Signature.getNumResults() != 1)
    return Parser.emitError(Parser.getNameLoc(), "needs a value and a result");
  Result = Signature.getResult(0);
  return success();
}

static void printConstant(OpAsmPrinter &Printer, Operation *,
                          ElementsAttr Value, Type Result, DictionaryAttr All) {
  if (Value.getType() != Result) {
    Printer << "() " << All << " : () -> " << Result;
    return;
  }
  Printer.printOptionalAttrDict(All.getValue(), {"value"});
  Printer << ' ' << Value;
}

/// `[0:8, 1:9:2]`
static ParseResult parseRanges(AsmParser &Parser, DenseI64ArrayAttr &StartsAttr,
                               DenseI64ArrayAttr &LimitsAttr,
                               DenseI64ArrayAttr &StridesAttr) {
  SmallVector<int64_t> Starts, Limits, Strides;
  if (Parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        Strides.push_back(1);
        return failure(Parser.parseInteger(Starts.emplace_back()) ||
                       Parser.parseColon() ||
                       Parser.parseInteger(Limits.emplace_back()) ||
                       (succeeded(Parser.parseOptionalColon()) &&
                        Parser.parseInteger(Strides.back())));
      }))
    return failure();
  StartsAttr = Parser.getBuilder().getDenseI64ArrayAttr(Starts);
  LimitsAttr = Parser.getBuilder().getDenseI64ArrayAttr(Limits);
  StridesAttr = Parser.getBuilder().getDenseI64ArrayAttr(Strides);
  return success();
}

static void printRanges(AsmPrinter &Printer, Operation *, Dims Starts,
                        Dims Limits, Dims Strides) {
  Printer << '[';
  llvm::interleaveComma(llvm::seq(Starts.size()), Printer, [&](size_t Dim) {
    Printer << Starts[Dim] << ':' << Limits[Dim];
    if (Strides[Dim] != 1)
      Printer << ':' << Strides[Dim];
  });
  Printer << ']';
}

/// Operands that are each followed by a comma.
static ParseResult
parseLeadingOperands(OpAsmParser &Parser,
                     SmallVectorImpl<OpAsmParser::UnresolvedOperand> &List) {
  while (true) {
    OpAsmParser::UnresolvedOperand Operand;
    OptionalParseResult Parsed = Parser.parseOptionalOperand(Operand);
    if (!Parsed.has_value())
      return success();
    if (*Parsed || Parser.parseComma())
      return failure();
    List.push_back(Operand);
  }
}

static void printLeadingOperands(OpAsmPrinter &Printer, Operation *,
                                 OperandRange List) {
  if (!List.empty())
    Printer << List << ',';
}

#define GET_OP_CLASSES
#include "tile/Dialect/StableHLO/MovementOps.cpp.inc"

void StableHLODialect::addMovementOps() {
  addOperations<
#define GET_OP_LIST
#include "tile/Dialect/StableHLO/MovementOps.cpp.inc"
      >();
}

/// Appends a type with \p Shape and the elements of the first operand.
static LogicalResult giveShape(Operation *Op, ArrayRef<Extent> Shape,
                               TypeList &Types) {
  Types.push_back(
      getTensorType(Shape, getElementTypeOrSelf(Op->getOperand(0))));
  return success();
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult ConstantOp::inferTypes(TypeList &Types) {
  if (!isa<DenseIntOrFPElementsAttr>(getValue()))
    return emitOpError("needs its elements written out as 'dense<...>'");
  if (getValue().getType() !=
      getType().clone(getStorageType(getType().getElementType())))
    return emitOpError("needs the type of its value");
  Types.push_back(getType());
  return success();
}

LogicalResult IotaOp::inferTypes(TypeList &Types) {
  Types.push_back(getType());
  return checkDims(*this, "dimension", getIotaDimension(), getType().getRank());
}

static LogicalResult inferBroadcast(Operation *Op, Dims Mapping,
                                    TypeList &Types) {
  Extents From = getExtents(Op->getOperand(0));
  Extents To = getExtents(Op->getResult(0));
  if (failed(checkCount(Op, "dimensions", Mapping.size(), From.size())) ||
      failed(checkDims(Op, "dimensions", Mapping, To.size())))
    return failure();
  for (auto [Size, Dim] : llvm::zip(From, Mapping))
    if (Size != Extent(1) && !getMostSpecific(Size, To[Dim]))
      return Op->emitOpError("cannot broadcast ")
             << Op->getOperandTypes()[0] << " to " << Op->getResultTypes()[0];
  return giveShape(Op, To, Types);
}

LogicalResult BroadcastOp::inferTypes(TypeList &Types) {
  return inferBroadcast(*this, getBroadcastDimensions(), Types);
}

LogicalResult DynamicBroadcastOp::inferTypes(TypeList &Types) {
  if (getOutputDimensions().getType().getShape() != Dims(getType().getRank()))
    return emitOpError("needs one size for each dimension of its result");
  return inferBroadcast(*this, getBroadcastDimensions(), Types);
}

static APInt countElements(Dims Shape) {
  APInt Count(128, 1);
  for (int64_t Size : Shape)
    Count = Count.umul_sat(APInt(128, Size));
  return Count;
}

LogicalResult ReshapeOp::inferTypes(TypeList &Types) {
  RankedTensorType From = getOperand().getType(), To = getType();
  if (From.hasStaticShape() && To.hasStaticShape() &&
      countElements(From.getShape()) != countElements(To.getShape()))
    return emitOpError("cannot reshape ") << From << " to " << To;
  return giveShape(*this, getExtents(To), Types);
}

LogicalResult TransposeOp::inferTypes(TypeList &Types) {
  int64_t Rank = getRank(getOperand());
  if (failed(checkCount(*this, "dimensions", getPermutation().size(), Rank)) ||
      failed(checkDims(*this, "permutation", getPermutation(), Rank)))
    return failure();
  return giveShape(*this, selectExtents(getOperand(), getPermutation()), Types);
}

LogicalResult ReverseOp::inferTypes(TypeList &Types) {
  Types.push_back(getOperand().getType());
  return checkDims(*this, "dimensions", getDimensions(), getRank(getOperand()));
}

static bool fitsIn(int64_t Size, Extent Whole) {
  return Size >= 0 && (!Whole.hasLimit() || Size <= Whole.getLimit());
}

LogicalResult SliceOp::inferTypes(TypeList &Types) {
  Extents Shape = getExtents(getOperand());
  for (Dims List : {getStartIndices(), getLimitIndices(), getStrides()})
    if (failed(checkCount(*this, "ranges", List.size(), Shape.size())))
      return failure();
  for (auto [Size, Start, Limit, Stride] :
       llvm::zip(Shape, getStartIndices(), getLimitIndices(), getStrides())) {
    if (!fitsIn(Start, Limit) || !fitsIn(Limit, Size) || Stride < 1)
      return emitOpError("cannot take ")
             << Start << ':' << Limit << ':' << Stride << " of "
             << getOperand().getType();
    Size = llvm::divideCeil(Limit - Start, Stride);
  }
  return giveShape(*this, Shape, Types);
}

LogicalResult PadOp::inferTypes(TypeList &Types) {
  Extents Shape = getExtents(getOperand());
  Dims Lows = getEdgePaddingLow(), Highs = getEdgePaddingHigh();
  for (Dims List : {Lows, Highs, getInteriorPadding()})
    if (failed(checkCount(*this, "amounts", List.size(), Shape.size())))
      return failure();
  for (auto [Size, Low, High, Interior] :
       llvm::zip(Shape, Lows, Highs, getInteriorPadding())) {
    if (Interior < 0 || Interior > MaxStep || Size.getLimit() > MaxStep ||
        std::min(Low, High) < -MaxStep || std::max(Low, High) > MaxStep)
      return emitOpError("has negative interior padding, or is too large");
    Size = Size.map([&](int64_t Length) {
      return Low + Length + std::max<int64_t>(Length - 1, 0) * Interior + High;
    });
    if (Size.hasLimit() && Size.getLimit() < 0)
      return emitOpError("removes more elements than there are");
  }
  if (failed(checkScalarFor(*this, getPaddingValue(), getOperand())))
    return failure();
  return giveShape(*this, Shape, Types);
}

LogicalResult ConcatenateOp::inferTypes(TypeList &Types) {
  int64_t Dim = getDimension();
  if (failed(OpTrait::impl::verifySameOperandsElementType(*this)))
    return failure();
  std::optional<Extents> Shape;
  std::optional<Extent> Length = 0;
  for (Value Input : getInputs()) {
    Extents Next = getExtents(Input);
    if (failed(checkDims(*this, "dimension", Dim, Next.size())))
      return failure();
    if (!(Length = add(*Length, std::exchange(Next[Dim], 0))))
      return emitOpError("has a size that overflows");
    if (!(Shape = getMostSpecific(Shape.value_or(Next), Next)))
      return emitOpError("needs compatible shapes, but has ")
             << getOperandTypes();
  }
  (*Shape)[Dim] = *Length;
  return giveShape(*this, *Shape, Types);
}

static LogicalResult checkSliceSizes(Operation *Op, Dims Sizes) {
  Extents Shape = getExtents(Op->getOperand(0));
  if (!llvm::equal(Sizes, Shape, fitsIn))
    return Op->emitOpError("cannot take a slice of sizes [")
           << Sizes << "] from " << Op->getOperandTypes()[0];
  return success();
}

static LogicalResult checkStartIndices(Operation *Op, ValueRange Indices) {
  for (Value Index : Indices)
    if (failed(checkScalarFor(Op, Index, Indices.front())))
      return failure();
  return checkCount(Op, "start indices", Indices.size(),
                    getRank(Op->getOperand(0)));
}

LogicalResult DynamicSliceOp::inferTypes(TypeList &Types) {
  if (failed(checkStartIndices(*this, getStartIndices())) ||
      failed(checkSliceSizes(*this, getSliceSizes())))
    return failure();
  return giveShape(*this, Extents(getSliceSizes()), Types);
}

LogicalResult DynamicUpdateSliceOp::inferTypes(TypeList &Types) {
  if (!areCompatibleElements(getElementTypeOrSelf(getUpdate()),
                             getElementTypeOrSelf(getOperand())))
    return emitOpError("needs an update of its operand's element type");
  // A dynamic size is checked when the program runs.
  auto Sizes = llvm::map_to_vector(getExtents(getUpdate()), [](Extent Size) {
    return Size.isStatic() ? Size.getLimit() : 0;
  });
  Types.push_back(getOperand().getType());
  return failure(failed(checkStartIndices(*this, getStartIndices())) ||
                 failed(checkSliceSizes(*this, Sizes)));
}

LogicalResult GatherOp::inferTypes(TypeList &Types) {
  GatherDimsAttr N = getDimensionNumbers();
  SliceIndexing Indexing{
      N.getOffsetDims(),          N.getCollapsedSliceDims(),
      N.getOperandBatchingDims(), N.getStartIndicesBatchingDims(),
      N.getStartIndexMap(),       N.getIndexVectorDim()};
  if (failed(checkSliceSizes(*this, getSliceSizes())))
    return failure();
  Extents Window;
  for (auto [Dim, Size] : llvm::enumerate(getSliceSizes())) {
    if (!llvm::is_contained(Indexing.Collapsed, int64_t(Dim)) &&
        !llvm::is_contained(Indexing.OperandBatching, int64_t(Dim)))
      Window.push_back(Size);
    else if (Size > 1)
      return emitOpError("cannot collapse a dimension of size ") << Size;
  }
  FailureOr<Extents> Shape =
      Indexing.getSlicesShape(*this, getOperand(), getStartIndices(), Window);
  return failed(Shape) ? failure() : giveShape(*this, *Shape, Types);
}

LogicalResult GetDimensionSizeOp::inferTypes(TypeList &Types) {
  Types.push_back(getTensorType({}, Builder(*this).getI32Type()));
  return checkDims(*this, "dimension", getDimension(), getRank(getOperand()));
}

LogicalResult SetDimensionSizeOp::inferTypes(TypeList &Types) {
  Extents Shape = getExtents(getOperand());
  if (failed(checkDims(*this, "dimension", getDimension(), Shape.size())))
    return failure();
  Shape[getDimension()] = Extent::bounded(Shape[getDimension()].getLimit());
  return giveShape(*this, Shape, Types);
}
