//===- StructuredSyntax.cpp - Syntax of products and reductions -----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tile::stablehlo {

using Delimiter = AsmParser::Delimiter;

static ParseResult parseDims(AsmParser &Parser, SmallVector<int64_t> &Dims) {
  FailureOr<SmallVector<int64_t>> List = parseDimList(Parser);
  if (succeeded(List))
    llvm::append_range(Dims, *List);
  return LogicalResult(List);
}

ParseResult parseDotDims(AsmParser &Parser, DotDimsAttr &Dims) {
  SmallVector<int64_t> Lists[4];
  auto ParsePair = [&](SmallVector<int64_t> *Pair) {
    return Parser.parseEqual() || parseDims(Parser, Pair[0]) ||
           Parser.parseKeyword("x") || parseDims(Parser, Pair[1]);
  };
  if (succeeded(Parser.parseOptionalKeyword("batching_dims")) &&
      (ParsePair(&Lists[0]) || Parser.parseComma()))
    return failure();
  if (Parser.parseKeyword("contracting_dims") || ParsePair(&Lists[2]))
    return failure();
  Dims = DotDimsAttr::get(Parser.getContext(), Lists[0], Lists[1], Lists[2],
                          Lists[3]);
  return success();
}

void printDotDims(AsmPrinter &Printer, Operation *, DotDimsAttr Dims) {
  if (!Dims.getLhsBatchingDimensions().empty())
    Printer << "batching_dims = [" << Dims.getLhsBatchingDimensions() << "] x ["
            << Dims.getRhsBatchingDimensions() << "], ";
  Printer << "contracting_dims = [" << Dims.getLhsContractingDimensions()
          << "] x [" << Dims.getRhsContractingDimensions() << ']';
}

ParseResult parseDotOptions(AsmParser &Parser, ArrayAttr &Precisions,
                            DotAlgorithmAttr &Algorithm) {
  if (Parser.parseOptionalComma())
    return success();
  if (succeeded(Parser.parseOptionalKeyword("precision"))) {
    SmallVector<Attribute> List;
    if (Parser.parseEqual() ||
        Parser.parseCommaSeparatedList(Delimiter::Square, [&] {
          List.push_back(PrecisionAttr::parse(Parser, {}));
          return success(bool(List.back()));
        }))
      return failure();
    Precisions = ArrayAttr::get(Parser.getContext(), List);
    if (Parser.parseOptionalComma())
      return success();
  }
  return failure(Parser.parseKeyword("algorithm") || Parser.parseEqual() ||
                 Parser.parseCustomAttributeWithFallback(Algorithm));
}

void printDotOptions(AsmPrinter &Printer, Operation *, ArrayAttr Precisions,
                     DotAlgorithmAttr Algorithm) {
  if (Precisions) {
    Printer << ", precision = [";
    llvm::interleaveComma(Precisions, Printer, [&](Attribute Attr) {
      Printer << stringifyEnum(cast<PrecisionAttr>(Attr).getValue());
    });
    Printer << ']';
  }
  if (Algorithm) {
    Printer << ", algorithm = ";
    Printer.printStrippedAttrOrType(Algorithm);
  }
}

std::optional<SmallVector<int64_t>> decodeConvLabels(StringRef Labels,
                                                     char First, char Last) {
  if (Labels.size() < 2 || Labels.size() > 12)
    return std::nullopt;
  SmallVector<int64_t> Dims = {int64_t(Labels.find(First))};
  for (size_t Spatial = 0; Spatial + 2 < Labels.size(); ++Spatial)
    Dims.push_back(Labels.find('0' + Spatial));
  Dims.push_back(Labels.find(Last));
  if (llvm::is_contained(Dims, int64_t(StringRef::npos)))
    return std::nullopt;
  return Dims;
}

static ParseResult parseConvLabels(AsmParser &Parser, char First, char Last,
                                   SmallVector<int64_t> &Dims) {
  SMLoc Loc = Parser.getCurrentLocation();
  std::string Labels;
  if (Parser.parseCommaSeparatedList(Delimiter::Square, [&]() -> ParseResult {
        StringRef Letter;
        unsigned Number;
        if (succeeded(Parser.parseOptionalKeyword(&Letter)))
          Labels += Letter.size() == 1 ? Letter[0] : '?';
        else if (succeeded(Parser.parseInteger(Number)))
          Labels += Number < 10 ? '0' + Number : '?';
        else
          return failure();
        return success();
      }))
    return failure();
  std::optional<SmallVector<int64_t>> Decoded =
      decodeConvLabels(Labels, First, Last);
  if (!Decoded)
    return Parser.emitError(Loc, "expected '")
           << First << "', '" << Last << "' and each spatial dimension once";
  Dims = *Decoded;
  return success();
}

static void printConvLabels(AsmPrinter &Printer, char First, char Last,
                            ArrayRef<int64_t> Dims) {
  std::string Labels(Dims.size(), First);
  for (auto [Index, Dim] : llvm::enumerate(Dims.drop_front()))
    Labels[Dim] = Dim == Dims.back() ? Last : '0' + Index;
  Printer << '[';
  llvm::interleaveComma(Labels, Printer.getStream());
  Printer << ']';
}

ParseResult parseConvDims(AsmParser &Parser, ConvDimsAttr &Dims) {
  SmallVector<int64_t> Input, Kernel, Output;
  if (parseConvLabels(Parser, 'b', 'f', Input) || Parser.parseKeyword("x") ||
      parseConvLabels(Parser, 'i', 'o', Kernel) || Parser.parseArrow() ||
      parseConvLabels(Parser, 'b', 'f', Output))
    return failure();
  Dims = ConvDimsAttr::get(Parser.getContext(), Input, Kernel, Output);
  return success();
}

void printConvDims(AsmPrinter &Printer, Operation *, ConvDimsAttr Dims) {
  printConvLabels(Printer, 'b', 'f', Dims.getInput());
  Printer << 'x';
  printConvLabels(Printer, 'i', 'o', Dims.getKernel());
  Printer << "->";
  printConvLabels(Printer, 'b', 'f', Dims.getOutput());
}

static ParseResult parsePadding(AsmParser &Parser,
                                DenseIntElementsAttr &Padding) {
  SmallVector<int64_t> Edges;
  if (Parser.parseCommaSeparatedList(Delimiter::Square, [&] {
        return failure(
            Parser.parseLSquare() ||
            Parser.parseInteger(Edges.emplace_back()) || Parser.parseComma() ||
            Parser.parseInteger(Edges.emplace_back()) || Parser.parseRSquare());
      }))
    return failure();
  auto Type = RankedTensorType::get({int64_t(Edges.size() / 2), 2},
                                    Parser.getBuilder().getI64Type());
  Padding = DenseIntElementsAttr::get(Type, Edges);
  return success();
}

template <typename ArrayT>
static ParseResult parseArray(AsmParser &Parser, ArrayT &Array) {
  Array = cast_if_present<ArrayT>(ArrayT::parse(Parser, {}));
  return success(bool(Array));
}

ParseResult parseConvWindow(AsmParser &Parser, DenseI64ArrayAttr &Strides,
                            DenseIntElementsAttr &Padding,
                            DenseI64ArrayAttr &LhsDilation,
                            DenseI64ArrayAttr &RhsDilation,
                            DenseBoolArrayAttr &Reversal) {
  auto ParseField = [&]() -> ParseResult {
    SMLoc Loc = Parser.getCurrentLocation();
    StringRef Key;
    if (Parser.parseKeyword(&Key) || Parser.parseEqual())
      return failure();
    if (Key == "stride")
      return parseArray(Parser, Strides);
    if (Key == "pad")
      return parsePadding(Parser, Padding);
    if (Key == "lhs_dilate")
      return parseArray(Parser, LhsDilation);
    if (Key == "rhs_dilate")
      return parseArray(Parser, RhsDilation);
    if (Key == "reverse")
      return parseArray(Parser, Reversal);
    return Parser.emitError(Loc, "unknown window field '") << Key << "'";
  };
  return Parser.parseCommaSeparatedList(Delimiter::Braces, ParseField);
}

void printConvWindow(AsmPrinter &Printer, Operation *,
                     DenseI64ArrayAttr Strides, DenseIntElementsAttr Padding,
                     DenseI64ArrayAttr LhsDilation,
                     DenseI64ArrayAttr RhsDilation,
                     DenseBoolArrayAttr Reversal) {
  llvm::ListSeparator Comma;
  auto PrintField = [&](StringRef Key, auto Array) {
    if (!Array)
      return;
    Printer.getStream() << Comma << Key << " = ";
    Array.print(Printer);
  };
  Printer << '{';
  PrintField("stride", Strides);
  if (Padding) {
    auto Edges = llvm::to_vector(Padding.getValues<int64_t>());
    Printer.getStream() << Comma << "pad = [";
    for (size_t I = 0; I < Edges.size(); I += 2)
      Printer << (I ? ", [" : "[") << Edges[I] << ", " << Edges[I + 1] << ']';
    Printer << ']';
  }
  PrintField("lhs_dilate", LhsDilation);
  PrintField("rhs_dilate", RhsDilation);
  PrintField("reverse", Reversal);
  Printer << '}';
}

/// Reads `reducer(%a: T, %b: T) (%c: U, %d: U) {...}`: a pair for each input.
static ParseResult parseReducer(OpAsmParser &Parser, Region &Body) {
  SmallVector<OpAsmParser::Argument> Left, Right;
  if (Parser.parseKeyword("reducer"))
    return failure();
  while (succeeded(Parser.parseOptionalLParen()))
    if (Parser.parseArgument(Left.emplace_back(), /*allowType=*/true) ||
        Parser.parseComma() ||
        Parser.parseArgument(Right.emplace_back(), /*allowType=*/true) ||
        Parser.parseRParen())
      return failure();
  llvm::append_range(Left, Right);
  return Parser.parseRegion(Body, Left);
}

static void buildReducer(Region &Body, Location Loc, OperationName Combiner,
                         Type Scalar) {
  OpBuilder B(Loc.getContext());
  Block *Entry = B.createBlock(&Body, {}, {Scalar, Scalar}, {Loc, Loc});
  Operation *Op =
      B.create(Loc, Combiner.getIdentifier(), Entry->getArguments(), Scalar);
  ReturnOp::create(B, Loc, Op->getResults());
}

ParseResult ReduceOp::parse(OpAsmParser &Parser, OperationState &State) {
  SmallVector<OpAsmParser::UnresolvedOperand> Operands, Inits;
  if (Parser.parseCommaSeparatedList([&] {
        return failure(Parser.parseLParen() ||
                       Parser.parseOperand(Operands.emplace_back()) ||
                       Parser.parseKeyword("init") || Parser.parseColon() ||
                       Parser.parseOperand(Inits.emplace_back()) ||
                       Parser.parseRParen());
      }))
    return failure();
  llvm::append_range(Operands, Inits);

  FailureOr<OperationName> Combiner = failure();
  if (succeeded(Parser.parseOptionalKeyword("applies")) &&
      failed(Combiner = Parser.parseCustomOperationName()))
    return failure();
  FunctionType Signature;
  if (Parser.parseKeyword("across") || Parser.parseKeyword("dimensions") ||
      Parser.parseEqual() ||
      parseArray(Parser, State.getOrAddProperties<Properties>().dimensions) ||
      Parser.parseOptionalAttrDict(State.attributes) ||
      Parser.parseColonType(Signature) ||
      Parser.resolveOperands(Operands, Signature.getInputs(),
                             Parser.getNameLoc(), State.operands))
    return failure();
  State.addTypes(Signature.getResults());
  if (failed(Combiner))
    return parseReducer(Parser, *State.addRegion());
  buildReducer(*State.addRegion(), State.location, *Combiner,
               Signature.getInputs().back());
  return success();
}

void ReduceOp::print(OpAsmPrinter &Printer) {
  llvm::interleaveComma(llvm::zip(getInputs(), getInitValues()), Printer,
                        [&](auto Pair) {
                          Printer << '(' << std::get<0>(Pair)
                                  << " init: " << std::get<1>(Pair) << ')';
                        });
  Operation *Combiner = getSoleCombiner(getBody());
  bool Compact = Combiner && Combiner->getAttrs().empty() &&
                 Combiner->getOperand(0) == getBody().getArgument(0) &&
                 Combiner->getResult(0).getType() == getOperand(1).getType();
  if (Compact)
    Printer << " applies " << Combiner->getName().getStringRef();
  Printer << " across dimensions = [" << getDimensions() << ']';
  Printer.printOptionalAttrDict((*this)->getAttrs(), {"dimensions"});
  Printer << " : ";
  Printer.printFunctionalType(*this);
  if (Compact)
    return;
  Printer.printNewline();
  Printer << " reducer";
  for (unsigned I = 0, Count = getNumResults(); I < Count; ++I) {
    Printer << '(';
    Printer.printRegionArgument(getBody().getArgument(I));
    Printer << ", ";
    Printer.printRegionArgument(getBody().getArgument(Count + I));
    Printer << ") ";
  }
  Printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

} // namespace tile::stablehlo
