//===- HLOAttributes.h - HLO's attributes as StableHLO's --------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_IMPORT_HLOATTRIBUTES_H
#define TILE_LIB_IMPORT_HLOATTRIBUTES_H

#include "HLOParser.h"
#include "mlir/IR/OperationSupport.h"
#include "mlir/IR/ValueRange.h"

namespace tile::hlo {

/// Reads an instruction's attributes, and notes which have been read.
class AttributeReader {
public:
  AttributeReader(Source &File, const Instruction &Owner)
      : File(File), Owner(Owner), Unread(Owner.Attrs) {}

  bool has(llvm::StringRef Name) const { return Owner.Attrs.contains(Name); }
  /// The text of an attribute. Without \p Default, it is required.
  Cursor get(llvm::StringRef Name, llvm::StringRef Default = {});

  bool getFlag(llvm::StringRef Name, bool Default);
  void skipAll() { Unread.clear(); }

  /// The attributes of the instruction's operation, but for computations.
  mlir::NamedAttrList convert(mlir::ValueRange Operands);

  /// Fails on an attribute that has not been read and may affect the result.
  void finish();

  Source &File;

private:
  const Instruction &Owner;
  Attributes Unread;
};

} // namespace tile::hlo

#endif // TILE_LIB_IMPORT_HLOATTRIBUTES_H
