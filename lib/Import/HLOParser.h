//===- HLOParser.h - The syntax of an HLO module ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every StringRef here is part of the file, and so also gives a position.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_IMPORT_HLOPARSER_H
#define TILE_LIB_IMPORT_HLOPARSER_H

#include "HLOCursor.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/MapVector.h"
#include <vector>

namespace tile::hlo {

/// The text of each attribute, by name.
using Attributes = llvm::SmallMapVector<llvm::StringRef, llvm::StringRef, 4>;

/// How an array lies in memory.
struct Layout {
  /// The dimensions from minor to major, if the shape gives them.
  llvm::SmallVector<int64_t> Order;
  /// Each cuts the last dimensions that the one before it leaves. A size is -1
  /// for a `*`.
  llvm::SmallVector<llvm::SmallVector<int64_t, 2>, 0> Tiles;

  bool operator==(const Layout &) const = default;
};

struct Instruction {
  llvm::StringRef Name, Opcode;
  mlir::Type Shape;
  Layout InMemory;
  llvm::SmallVector<llvm::StringRef> Operands;
  /// What a constant or a parameter has in place of operands, in parentheses.
  llvm::StringRef Literal;
  Attributes Attrs;
};

struct Computation {
  llvm::StringRef Name;
  std::vector<Instruction> Instructions;
  size_t Root = 0;
};

struct Module {
  Attributes Attrs;
  /// The rows of a dump's tables, by number.
  Attributes FileNames, FileLocations, StackFrames;
  std::vector<Computation> Computations;
  size_t Entry = 0;
};

/// Unless the file has failed, the module and its computations are not empty.
Module parseModule(Source &File);

/// Reads `{name=value name=value}`, or nothing.
Attributes parseFields(Cursor Text);

/// Reads a scalar, or nested lists in braces.
mlir::DenseElementsAttr parseLiteral(Cursor &Text,
                                     mlir::RankedTensorType Shape);

} // namespace tile::hlo

#endif // TILE_LIB_IMPORT_HLOPARSER_H
