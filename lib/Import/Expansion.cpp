//===- Expansion.cpp - Limits on what aliases expand to -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;

namespace {
struct Size {
  unsigned Depth = 1;
  uint64_t Parts = 1;
};

class Measurer {
public:
  /// Stops early once a limit is passed.
  template <typename T> Size measure(T Element, unsigned Above = 0);

  bool IsTooDeep = false;
  bool IsTooLarge = false;

private:
  DenseMap<const void *, Size> Known;
};
} // namespace

template <typename T> Size Measurer::measure(T Element, unsigned Above) {
  Size Total;
  IsTooDeep |= Above >= limits::AliasDepth;
  if (!Element || IsTooDeep || IsTooLarge)
    return Total;
  if (auto Found = Known.find(Element.getAsOpaquePointer());
      Found != Known.end())
    return Found->second;
  auto Add = [&](auto Part) {
    Size Inner = measure(Part, Above + 1);
    Total = {std::max(Total.Depth, Inner.Depth + 1), Total.Parts + Inner.Parts};
  };
  Element.walkImmediateSubElements(Add, Add);
  IsTooDeep |= Total.Depth > limits::AliasDepth;
  IsTooLarge |= Total.Parts > limits::AliasParts;
  return Known[Element.getAsOpaquePointer()] = Total;
}

LogicalResult tile::checkExpansion(Operation *Program, Location Origin) {
  Measurer Sizes;
  auto Measure = [&](ValueRange Values) {
    for (Value Defined : Values) {
      Sizes.measure(Defined.getType());
      Sizes.measure<Attribute>(LocationAttr(Defined.getLoc()));
    }
  };
  Program->walk([&](Operation *Op) {
    Sizes.measure<Attribute>(LocationAttr(Op->getLoc()));
    Sizes.measure<Attribute>(Op->getAttrDictionary());
    Measure(Op->getResults());
    for (Region &Body : Op->getRegions())
      for (Block &Part : Body)
        Measure(Part.getArguments());
  });
  if (Sizes.IsTooDeep)
    return emitError(Origin, "with its aliases expanded, a location, attribute "
                             "or type may nest at most ")
           << limits::AliasDepth << " deep";
  if (Sizes.IsTooLarge)
    return emitError(Origin, "with its aliases expanded, a location, attribute "
                             "or type may have at most ")
           << limits::AliasParts << " parts";
  return success();
}
