//===- SourcePosition.cpp - What a location says --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tile;

using MarkedLoc = FusedLocWith<IntegerAttr>;

Location tile::withoutMark(Location Loc) {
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

using TaggedLoc = FusedLocWith<ArrayAttr>;

std::optional<KernelTag> tile::findKernelTag(Location Loc) {
  auto Tagged = Loc->findInstanceOf<TaggedLoc>();
  ArrayRef<Attribute> Fields;
  if (Tagged)
    Fields = Tagged.getMetadata().getValue();
  if (Fields.size() != 2 || !isa<StringAttr>(Fields[0]) ||
      !isa<BoolAttr>(Fields[1]))
    return std::nullopt;
  return KernelTag{cast<StringAttr>(Fields[0]),
                   cast<BoolAttr>(Fields[1]).getValue()};
}

void tile::tagKernel(Operation *Root, KernelTag Tag) {
  MLIRContext *Context = Root->getContext();
  auto Metadata = ArrayAttr::get(
      Context, {Tag.Name, BoolAttr::get(Context, Tag.IsGenerated)});
  DenseMap<Location, LocationAttr> Known;
  Root->walk([&](Operation *Op) {
    Location Loc = Op->getLoc(), Plain = withoutMark(Loc);
    LocationAttr &Tagged = Known[Loc];
    if (!Tagged && findKernelTag(Loc)) {
      Tagged = Loc;
    } else if (!Tagged) {
      Tagged = FusedLoc::get(Context, Plain, Metadata);
      if (Plain != Loc)
        Tagged = withMark(Tagged, SourcePosition(Loc).Reason);
    }
    Op->setLoc(Tagged);
  });
}

/// Appends the user's scopes in a name like "jit(f)/outer/while/body/add".
static void addScopes(StringRef Name, SmallVectorImpl<StringRef> &Scopes) {
  SmallVector<StringRef> Parts;
  Name.split(Parts, '/');
  for (size_t I = 0; I + 1 < Parts.size(); ++I) {
    StringRef Part = Parts[I], Next = Parts[I + 1];
    if ((Part == "while" && (Next == "body" || Next == "cond")) ||
        (Part == "cond" && Next.starts_with("branch_")))
      ++I;
    else if (!Part.contains("jit(") && !Part.contains("()") &&
             Part != "closed_call")
      Scopes.push_back(Part);
  }
}

static void addScopes(Location Loc, SmallVectorImpl<StringRef> &Scopes) {
  if (auto Named = dyn_cast<NameLoc>(Loc)) {
    addScopes(Named.getChildLoc(), Scopes);
    addScopes(Named.getName().getValue(), Scopes);
  } else if (auto Site = dyn_cast<CallSiteLoc>(Loc)) {
    addScopes(Site.getCaller(), Scopes);
    addScopes(Site.getCallee(), Scopes);
  } else if (auto Fused = dyn_cast<FusedLoc>(Loc);
             Fused && !Fused.getLocations().empty()) {
    addScopes(Fused.getLocations().front(), Scopes);
  }
}

StringAttr tile::getScope(Location Loc) {
  SmallVector<StringRef> Scopes;
  addScopes(Loc, Scopes);
  return StringAttr::get(Loc.getContext(), llvm::join(Scopes, "/"));
}

SourcePosition::SourcePosition(Location Loc) {
  if (auto Marked = dyn_cast<MarkedLoc>(Loc))
    Reason = getMarkOfDiscriminator(
        Marked.getMetadata().getValue().getLimitedValue());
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

std::string tile::formatLine(Location Loc) {
  FileLineColRange Line = SourcePosition(Loc).Innermost;
  return Line ? (Line.getFilename().getValue() + ":" +
                 Twine(Line.getStartLine()))
                    .str()
              : "an unknown line";
}
