//===- Syntax.h - Custom assembly directives --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_DIALECT_STABLEHLO_SYNTAX_H
#define TILE_LIB_DIALECT_STABLEHLO_SYNTAX_H

#include "mlir/IR/OpImplementation.h"
#include "tile/Dialect/StableHLO/Dialect.h"

namespace tile::stablehlo {

using mlir::AsmParser;
using mlir::AsmPrinter;
using mlir::DenseI64ArrayAttr;
using mlir::Operation;
using mlir::ParseResult;

mlir::Attribute getOpaqueAttr(const mlir::Dialect &Owner, llvm::StringRef Text);

/// `[0, 2]`
mlir::FailureOr<llvm::SmallVector<int64_t>> parseDimList(AsmParser &Parser);
void printDimList(AsmPrinter &Printer, llvm::ArrayRef<int64_t> Dims);

/// One type if the operands and the result share it, else a function type.
ParseResult parseSignature(AsmParser &Parser, mlir::Type &Result,
                           llvm::ArrayRef<mlir::Type *> Operands);
void printSignature(AsmPrinter &Printer, Operation *Op);

template <typename... Types>
ParseResult parseSameType(AsmParser &Parser, mlir::Type &Result,
                          Types &...Operands) {
  return parseSignature(Parser, Result, {&Operands...});
}
template <typename... Types>
void printSameType(AsmPrinter &Printer, Operation *Op, Types...) {
  printSignature(Printer, Op);
}

/// `batching_dims = [0] x [0], contracting_dims = [2] x [1]`
ParseResult parseDotDims(AsmParser &Parser, DotDimsAttr &Dims);
void printDotDims(AsmPrinter &Printer, Operation *, DotDimsAttr Dims);

/// `, precision = [HIGH, HIGH], algorithm = <...>`, each optional.
ParseResult parseDotOptions(AsmParser &Parser, mlir::ArrayAttr &Precisions,
                            DotAlgorithmAttr &Algorithm);
void printDotOptions(AsmPrinter &Printer, Operation *,
                     mlir::ArrayAttr Precisions, DotAlgorithmAttr Algorithm);

/// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`
ParseResult parseConvDims(AsmParser &Parser, ConvDimsAttr &Dims);
void printConvDims(AsmPrinter &Printer, Operation *, ConvDimsAttr Dims);

/// `{stride = [2], pad = [[0, 1]], lhs_dilate = [1], ...}`
ParseResult parseConvWindow(AsmParser &Parser, DenseI64ArrayAttr &Strides,
                            mlir::DenseIntElementsAttr &Padding,
                            DenseI64ArrayAttr &LhsDilation,
                            DenseI64ArrayAttr &RhsDilation,
                            mlir::DenseBoolArrayAttr &Reversal);
void printConvWindow(AsmPrinter &Printer, Operation *,
                     DenseI64ArrayAttr Strides,
                     mlir::DenseIntElementsAttr Padding,
                     DenseI64ArrayAttr LhsDilation,
                     DenseI64ArrayAttr RhsDilation,
                     mlir::DenseBoolArrayAttr Reversal);

} // namespace tile::stablehlo

#endif // TILE_LIB_DIALECT_STABLEHLO_SYNTAX_H
