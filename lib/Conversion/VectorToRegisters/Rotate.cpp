//===- Rotate.cpp - Rolls along a dimension -------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Body.h"
#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Cost/Tuning.h"

using namespace mlir;
using namespace tile;
using namespace tile::vreg;

namespace {
/// Moves row `r` of whole registers by `Amount + r * Stride` lanes. Each
/// element is taken from the register that it is to leave, and then all rotate
/// at once.
struct Skew {
  const Expr *Source;
  unsigned Dim, RowDim;
  LinearIndex Amount;
  int64_t Stride;

  int64_t getNumTiles() const {
    return Source->getShape()[Dim] / RegisterWidth;
  }
  /// The range of registers that an element may cross, beyond those that the
  /// whole first row does.
  auto getCrossings() const {
    int64_t Spread = (RegisterHeight - 1) * Stride;
    int64_t Least =
        llvm::divideFloorSigned(std::min<int64_t>(Spread, 0), RegisterWidth);
    int64_t Most =
        (std::max<int64_t>(Spread, 0) + 2 * RegisterWidth - 2) / RegisterWidth;
    return llvm::seq_inclusive(Least, Most);
  }
  Value operator()(Body &Code, const Window &Part) const;
};
} // namespace

Value Skew::operator()(Body &Code, const Window &Part) const {
  RegisterBuilder &B = Code.getBuilder();
  IndexTable &Table = B.getIndices();
  const Position &Corner = Part.Rows.front();
  int64_t Size = Source->getShape()[Dim];
  LinearIndex Distance = Table.mod(Amount + Corner[RowDim] * Stride, Size);
  Value Lanes = Code.getIndex(Table.mod(Distance, RegisterWidth));
  Value Target = arith::AddIOp::create(
      B, B.addMultiple(B.getLaneNumbers(), B.getSublaneNumbers(), Stride),
      B.splat(Lanes));
  LinearIndex Tile = Table.floorDiv(Corner[Dim], RegisterWidth) -
                     Table.floorDiv(Distance, RegisterWidth);

  Value Chosen;
  for (int64_t Crossed : getCrossings()) {
    Window From = Part;
    for (Position &Row : From.Rows)
      Row[Dim] = Table.mod(Tile - Crossed, getNumTiles()) * RegisterWidth;
    Value Words = B.toWords(Code.get(Source, From));
    Chosen = Chosen ? B.select(B.compare(arith::CmpIPredicate::sge, Target,
                                         B.splat(Crossed * RegisterWidth)),
                               Words, Chosen)
                    : Words;
  }
  return B.fromWords(B.callForWords("xlu.rotate.strided",
                                    {Chosen, Lanes, B.getScalar(Stride)}),
                     Source->getElementType());
}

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
  return P.materialize(
      P.create<CustomExpr>(Source->getElementType(), Source->getShape(), Source,
                           2 * P.getBuilder().getCosts().getCrossLane(),
                           Skew{Source, Dim, StrideDim, Amount, Stride},
                           DimSet().set().reset(Dim), true),
      Layout);
}

const Expr *vreg::roll(Planner &P, const Expr *Source, unsigned Dim,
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
  return P.remap(
      P.remap(P.materialize(Source, {Source->getShape(), Dim}), Slide), Pick);
}
