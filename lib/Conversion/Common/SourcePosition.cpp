//===- SourcePosition.cpp - What a location says --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Conversion/Common/SourcePosition.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tile;

using MarkedLoc = FusedLocWith<IntegerAttr>;

static Location withoutMark(Location Loc) {
  auto Marked = dyn_cast<MarkedLoc>(Loc);
  return Marked && Marked.getLocations().size() == 1 ? Marked.getLocations()[0]
                                                     : Loc;
}

Location tile::withMark(Location Loc, Mark Reason) {
  MLIRContext *Context = Loc.getContext();
  auto Metadata =
      IntegerAttr::get(IntegerType::get(Context, 32), getDiscriminator(Reason));
  return FusedLoc::get(Context, withoutMark(Loc), Metadata);
}

SourcePosition::SourcePosition(Location Loc) {
  if (auto Marked = dyn_cast<MarkedLoc>(Loc))
    Reason = getMarkOfDiscriminator(
        Marked.getMetadata().getValue().getLimitedValue());
  if (auto Named = dyn_cast<NameLoc>(withoutMark(Loc)))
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
