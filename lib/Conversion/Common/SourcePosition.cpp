//===- SourcePosition.cpp - What a location says --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Conversion/Common/SourcePosition.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tile;

SourcePosition::SourcePosition(Location Loc) {
  if (auto Named = dyn_cast<NameLoc>(Loc))
    Scope = Named.getName();
  Loc->walk([&](Location Part) {
    if (auto Position = dyn_cast<FileLineColRange>(Part)) {
      Innermost = Innermost ? Innermost : Position;
      Outermost = Position;
    }
    return WalkResult::advance();
  });
}

std::string tile::formatPosition(FileLineColRange Position) {
  return llvm::formatv("{0}:{1}:{2}", Position.getFilename().getValue(),
                       Position.getStartLine(), Position.getStartColumn());
}
