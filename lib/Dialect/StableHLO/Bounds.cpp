//===- Bounds.cpp - Types with bounded dimensions -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/StableHLO/Bounds.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Dialect.h"
#include "tile/Dialect/StableHLO/Elements.h"
#include "tile/Support/Check.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

namespace tile::stablehlo {

bool hasValidBounds(RankedTensorType Type) {
  if (!Type.getEncoding())
    return true;
  auto Bounds = dyn_cast<BoundsAttr>(Type.getEncoding());
  if (!Bounds || Bounds.getBounds().size() != Type.getShape().size())
    return false;
  for (auto [Size, Bound] : llvm::zip(Type.getShape(), Bounds.getBounds()))
    if (ShapedType::isStatic(Bound) &&
        (Bound < 0 || ShapedType::isStatic(Size)))
      return false;
  return true;
}

Extents getExtents(Type Tensor) {
  auto Ranked = cast<RankedTensorType>(Tensor);
  Extents Shape;
  for (auto [Dim, Size] : llvm::enumerate(Ranked.getShape())) {
    if (ShapedType::isStatic(Size))
      Shape.push_back(Size);
    else if (Ranked.getEncoding() && hasValidBounds(Ranked))
      Shape.push_back(Extent::bounded(
          cast<BoundsAttr>(Ranked.getEncoding()).getBounds()[Dim]));
    else
      Shape.push_back(Extent::unbounded());
  }
  return Shape;
}

RankedTensorType getTensorType(ArrayRef<Extent> Shape, Type Element) {
  SmallVector<int64_t> Sizes, Bounds;
  for (Extent E : Shape) {
    Sizes.push_back(E.isStatic() ? E.getLimit() : ShapedType::kDynamic);
    Bounds.push_back(E.isStatic() ? ShapedType::kDynamic : E.getLimit());
  }
  Attribute Encoding;
  if (llvm::any_of(Bounds, ShapedType::isStatic))
    Encoding = BoundsAttr::get(Element.getContext(), Bounds);
  return RankedTensorType::get(Sizes, Element, Encoding);
}

std::optional<Extent> getMostSpecific(Extent A, Extent B) {
  if (!A.hasLimit() || !B.hasLimit())
    return A.hasLimit() ? A : B;
  if (!A.isStatic() && !B.isStatic())
    return Extent::bounded(std::min(A.getLimit(), B.getLimit()));
  if (!A.isStatic())
    std::swap(A, B);
  if (B.isStatic() ? A != B : A.getLimit() > B.getLimit())
    return std::nullopt;
  return A;
}

std::optional<Extents> getMostSpecific(ArrayRef<Extent> A, ArrayRef<Extent> B) {
  if (A.size() != B.size())
    return std::nullopt;
  Extents Shape;
  for (auto [X, Y] : llvm::zip(A, B)) {
    std::optional<Extent> Both = getMostSpecific(X, Y);
    if (!Both)
      return std::nullopt;
    Shape.push_back(*Both);
  }
  return Shape;
}

Extent getLeastSpecific(Extent A, Extent B) {
  if (A == B)
    return A;
  if (!A.hasLimit() || !B.hasLimit())
    return Extent::unbounded();
  return Extent::bounded(std::max(A.getLimit(), B.getLimit()));
}

std::optional<Extent> add(Extent A, Extent B) {
  if (!A.hasLimit() || !B.hasLimit())
    return Extent::unbounded();
  std::optional<int64_t> Sum = llvm::checkedAdd(A.getLimit(), B.getLimit());
  if (!Sum)
    return std::nullopt;
  return A.isStatic() && B.isStatic() ? Extent(*Sum) : Extent::bounded(*Sum);
}

using ExtentCombiner = function_ref<std::optional<Extent>(Extent, Extent)>;

static Type combine(Type A, Type B, ExtentCombiner Combine) {
  if (A == B)
    return A;
  if (isa<TupleType>(A) && isa<TupleType>(B)) {
    SmallVector<Type> Leaves = flattenTuples(A), Others = flattenTuples(B);
    if (Leaves.size() != Others.size() || rebuildTuple(A, Others) != B)
      return {};
    for (auto [Leaf, Other] : llvm::zip(Leaves, Others))
      if (!(Leaf = combine(Leaf, Other, Combine)))
        return {};
    return rebuildTuple(A, Leaves);
  }
  if (!isa<RankedTensorType>(A) || !isa<RankedTensorType>(B) ||
      !areCompatibleElements(getElementTypeOrSelf(A), getElementTypeOrSelf(B)))
    return {};
  Extents Shape;
  for (auto [X, Y] : llvm::zip_longest(getExtents(A), getExtents(B))) {
    std::optional<Extent> Both = X && Y ? Combine(*X, *Y) : std::nullopt;
    if (!Both)
      return {};
    Shape.push_back(*Both);
  }
  return getTensorType(Shape, getElementTypeOrSelf(A));
}

static Type combineAll(TypeRange Types, ExtentCombiner Combine) {
  Type Result = Types.empty() ? Type() : Types.front();
  for (Type Next : Types)
    if (Result)
      Result = combine(Result, Next, Combine);
  return Result;
}

Type getMostSpecificType(TypeRange Types) {
  return combineAll(Types,
                    [](Extent A, Extent B) { return getMostSpecific(A, B); });
}

Type getLeastSpecificType(TypeRange Types) {
  return combineAll(Types, getLeastSpecific);
}

bool areCompatible(Type A, Type B) { return bool(getMostSpecificType({A, B})); }

bool areCompatible(TypeRange A, TypeRange B) {
  return llvm::equal(A, B, [](Type X, Type Y) { return areCompatible(X, Y); });
}

SmallVector<Type> flattenTuples(TypeRange Types) {
  SmallVector<Type> Leaves;
  for (Type Member : Types) {
    if (auto Tuple = dyn_cast<TupleType>(Member))
      Tuple.getFlattenedTypes(Leaves);
    else
      Leaves.push_back(Member);
  }
  return Leaves;
}

static Type consumeLeaves(Type Pattern, ArrayRef<Type> &Leaves) {
  auto Tuple = dyn_cast<TupleType>(Pattern);
  if (!Tuple)
    return Leaves.consume_front();
  SmallVector<Type> Members;
  for (Type Member : Tuple)
    Members.push_back(consumeLeaves(Member, Leaves));
  return TupleType::get(Pattern.getContext(), Members);
}

Type rebuildTuple(Type Pattern, ArrayRef<Type> Leaves) {
  TILE_CHECK(flattenTuples(Pattern).size() == Leaves.size(),
             "the leaves must fill the tuple");
  return consumeLeaves(Pattern, Leaves);
}

} // namespace tile::stablehlo
