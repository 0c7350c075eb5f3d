//===- Rotate.cpp - Rolls along a dimension -------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Cost/Tuning.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// Returns null unless the strided rotation suits.
static const Expr *skewLanes(Planner &P, const Expr *Source, unsigned Dim,
                             const LinearIndex &Amount, int64_t Stride,
                             unsigned StrideDim) {
  RegisterLayout Layout(Source->getShape(), Dim);
  int64_t Size = Source->getShape()[Dim];
  if (Stride < -Size / 2)
    Stride += Size;
  if (Stride == 0 || std::abs(Stride) > RegisterWidth ||
      Size % RegisterWidth != 0 || Layout.getSublaneDim() != StrideDim)
    return nullptr;
  RegisterBuilder &B = P.getBuilder();
  Source = P.alongLanes(Source, Dim);
  if (Source->getCost() > Tuning::MaxRecomputedCost)
    Source = P.materialize(Source, Layout);
  ScopedLocation Scope(B, Mark::Relayout);
  B.noteEmulation(Feature::RotateStrided, "a roll with a stride");
  StatedMap First = B.getIndices().state(Amount, B.getContext());
  return P.materialize(P.create<SkewOp>(Source->getElementType(),
                                        Source->getShape(), Source->getValue(),
                                        First.Symbols, First.Map, Stride,
                                        StrideDim, Dim),
                       Layout);
}

const Expr *nest::roll(Planner &P, const Expr *Source, unsigned Dim,
                       const LinearIndex &Amount, int64_t Stride,
                       unsigned StrideDim) {
  IndexTable &Table = P.getBuilder().getIndices();
  ArrayRef<int64_t> Sizes = Source->getShape();
  int64_t Size = Sizes[Dim];
  IndexMap Map = IndexMap::identity(Sizes);
  Map[Dim].Offset = Table.mod(Amount * -1, Size);
  Stride = llvm::mod(-Stride, Size);
  if (P.chooseLayout(Source).getLaneDim() != Dim ||
      (StrideDim == Dim && Stride != 0)) {
    Map[Dim].Steps[StrideDim] += Stride;
    Map[Dim].Modulus = Size;
    return P.remap(Source, Map);
  }

  if (const Expr *Skewed = skewLanes(P, Source, Dim, Table.mod(Amount, Size),
                                     -Stride, StrideDim))
    return Skewed;

  if (Stride == 0 && Amount.isConstant() && Size <= RegisterWidth) {
    IndexMap Around = Map;
    Around[Dim].Modulus = Size;
    if (const Expr *Rotated = shuffleLanes(P, Source, Around, Dim))
      return Rotated;
  }

  // Lanes cannot wrap around, so read them from two copies side by side.
  Source = repeat(P, Source, Dim, 2);
  if (Stride == 0)
    return P.remap(Source, Map);

  // Where each row starts depends on the row. Give the copies a dimension for
  // that start, and pick one start for each row.
  Shape Shifted(Sizes);
  Shifted.push_back(Size);
  IndexMap Slide = IndexMap::select(
      Shifted, llvm::to_vector_of<OptionalDim>(llvm::seq(Source->getRank())));
  Slide[Dim].Steps.back() = 1;
  IndexMap Pick = IndexMap::identity(Sizes);
  Pick.append({Shape(Sizes.size(), 0), Map[Dim].Offset, 1, Size});
  Pick[Sizes.size()].Steps[StrideDim] = Stride;
  Source = P.materialize(P.alongLanes(Source, Dim), {Source->getShape(), Dim});
  return P.remap(P.remap(Source, Slide), Pick);
}
