//===- HLOBitcast.h - The same bytes as another array -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_IMPORT_HLOBITCAST_H
#define TILE_LIB_IMPORT_HLOBITCAST_H

#include "HLOParser.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/Error.h"

namespace tile::hlo {

struct LaidOut {
  mlir::Value Array;
  Layout InMemory;
};

/// Builds the array of type \p To and layout \p InMemory that has the bytes of
/// \p Parts, one after the other. Padding reads as 0.
llvm::Expected<mlir::Value> buildBitcast(mlir::OpBuilder &Builder,
                                         mlir::Location Loc,
                                         llvm::ArrayRef<LaidOut> Parts,
                                         mlir::Type To, const Layout &InMemory);

} // namespace tile::hlo

#endif // TILE_LIB_IMPORT_HLOBITCAST_H
