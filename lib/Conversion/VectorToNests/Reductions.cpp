//===- Reductions.cpp - Reductions over any axes --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A reduction has two steps. The vector ALU first combines whole registers into
// totals, of which each result has at most one register's worth. Then each such
// register is folded across its sublanes and lanes, so a row makes one trip to
// the cross-lane unit however long it is.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Cost/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <algorithm>

using namespace mlir;
using namespace tile;
using namespace tile::nest;
using vector::CombiningKind;

/// Combines the registers of \p Source until the dimensions in \p Reduced fit
/// in one.
static const Expr *combineRegisters(Planner &P, const Expr *Source,
                                    const RegisterLayout &Layout,
                                    const DimSet &Reduced, CombiningKind Kind) {
  IndexMap Map = IndexMap::identity(Source->getShape());
  Shape Sizes(Source->getShape());
  for (auto [Dim, Extent] : llvm::enumerate(Layout.getRegisterShape()))
    if (Reduced[Dim] && Sizes[Dim] > Extent)
      Map[Dim].Modulus = Sizes[Dim] = Extent;
  if (ArrayRef(Sizes) == Source->getShape())
    return Source;

  Type Element = Source->getElementType();
  View Totals = P.createScratch(Layout.withShape(Sizes), Element);
  P.accumulate(Totals, Map, Layout, Source, Kind, getIdentity(Kind, Element));
  return P.read(Totals);
}

/// The dimension of \p Terms that runs down the rows of all that it reads, if
/// \p Layout has another along the sublanes: one that was split off the lanes.
static OptionalDim findStoredRows(const Expr *Terms,
                                  const RegisterLayout &Layout) {
  OptionalDim Sublanes = Layout.getSublaneDim(), Found;
  if (!Sublanes || !Layout.getLaneDim())
    return std::nullopt;
  for (const BufferUse &Use : Terms->getReads())
    for (auto [Dim, Axis] : llvm::enumerate(Use.Axes)) {
      if (!Axis || Axis->Dim + 2 != Use.Storage->getLayout().getRank() ||
          Terms->getShape()[Dim] < RegisterHeight)
        continue;
      if (Dim >= *Sublanes || Dim == Layout.getLaneDim() ||
          (Found && Found != Dim))
        return std::nullopt;
      Found = Dim;
    }
  return Found;
}

static const Expr *reduceWords(Planner &P, const Expr *Source,
                               const DimSet &Reduced, CombiningKind Kind) {
  RegisterLayout Layout = P.chooseLayout(Source);
  const Expr *Terms = P.relayout(Source, Layout);
  if (OptionalDim Rows = findStoredRows(Terms, Layout)) {
    auto Order = llvm::to_vector(llvm::seq<int64_t>(Terms->getRank()));
    std::swap(Order[*Rows], Order[*Layout.getSublaneDim()]);
    DimSet Turned;
    for (auto [Dim, From] : llvm::enumerate(Order))
      Turned[Dim] = Reduced[From];
    return P.transpose(reduceWords(P, P.transpose(Terms, Order), Turned, Kind),
                       Order);
  }
  Source = combineRegisters(P, Terms, Layout, Reduced, Kind);

  auto IfReduced = [&](OptionalDim Dim) {
    return Dim && Reduced[*Dim] ? Dim : std::nullopt;
  };
  OptionalDim Sublanes = IfReduced(Layout.getSublaneDim());
  OptionalDim Lanes = IfReduced(Layout.getLaneDim());
  if (Sublanes == Lanes)
    Sublanes.reset();
  if (!Sublanes && !Lanes)
    return Source;

  Shape Sizes(Source->getShape());
  for (OptionalDim Dim : {Sublanes, Lanes})
    if (Dim)
      Sizes[*Dim] = 1;
  const Expr *Folded = P.create<FoldOp>(
      Source->getElementType(), Sizes, Kind, Source->getValue(),
      P.getDimAttr(Sublanes), P.getDimAttr(Lanes));
  // The user of a fold would keep its other operands waiting in registers.
  return P.materialize(
      Folded, {Sizes, Layout.getLaneDim(), Lanes || Layout.isReplicated()});
}

/// Reduces a vector whose only long dimension spans both sublanes and lanes.
static const Expr *reduceLine(Planner &P, const Expr *Line,
                              CombiningKind Kind) {
  int64_t Size = Line->getShape()[0];
  Shape Sizes{
      std::min(RegisterHeight, llvm::divideCeilSigned(Size, RegisterWidth)),
      RegisterWidth};
  IndexMap Map = IndexMap::select(Size, {0, 0});
  Map[0].Divisor = Map[1].Modulus = RegisterWidth;
  Map[0].Modulus = RegisterHeight;
  Type Element = Line->getElementType();
  View Totals = P.createScratch({Sizes, 1}, Element);
  P.accumulate(Totals, Map, {Size, 0}, P.alongLanes(Line, 0), Kind,
               getIdentity(Kind, Element));
  return reduceWords(P, P.read(Totals), DimSet().set(), Kind);
}

const Expr *nest::reduce(Planner &P, const Expr *Source, ArrayRef<int64_t> Dims,
                         CombiningKind Kind, const Expr *Initial) {
  Type Element = Source->getElementType();
  if (Element.isBF16())
    P.getBuilder().noteEmulation(Feature::ValuBF16, "a bf16 reduction");
  Shape Sizes(Source->getShape());
  DimSet Reduced;
  for (int64_t Dim : Dims) {
    if (Sizes[Dim] > 1)
      Reduced.set(dropUnitDims(Source->getShape().take_front(Dim)).size());
    Sizes[Dim] = 1;
  }

  const Expr *Total = P.squeeze(widen(P, Source));
  if (Reduced.any())
    Total = Total->getRank() == 1 && Total->getShape()[0] > RegisterWidth &&
                    P.chooseLayout(Total).getLaneDim()
                ? reduceLine(P, Total, Kind)
                : reduceWords(P, Total, Reduced, Kind);
  Total = P.reshape(Total, Sizes);
  if (Initial)
    Total = combine(P, Kind, P.reshape(widen(P, Initial), Sizes), Total);
  return narrow(P, Total, Element);
}

const Expr *nest::findExtreme(Planner &P, const Expr *Source, unsigned Dim,
                              bool IsMaximum) {
  Source = widen(P, Source);
  if (Source->getCost() > Tuning::MaxRecomputedCost)
    Source = P.materialize(Source);
  bool IsFloat = Source->getElementType().isF32();
  CombiningKind Kind =
      IsFloat ? (IsMaximum ? CombiningKind::MAXIMUMF : CombiningKind::MINIMUMF)
              : (IsMaximum ? CombiningKind::MAXSI : CombiningKind::MINSI);
  ArrayRef<int64_t> Sizes = Source->getShape();
  const Expr *Extreme = P.broadcast(reduce(P, Source, Dim, Kind), Sizes);

  auto Nominate = [IsFloat](RegisterBuilder &B, ArrayRef<Value> In) {
    Value IsExtreme =
        IsFloat ? arith::OrIOp::create(
                      B, B.compare(arith::CmpFPredicate::OEQ, In[0], In[1]),
                      B.compare(arith::CmpFPredicate::UNO, In[0], In[0]))
                : B.compare(arith::CmpIPredicate::eq, In[0], In[1]);
    return B.select(IsExtreme, In[2], B.splat(INT32_MAX));
  };
  const Expr *Candidates =
      P.apply(P.getBuilder().getI32Type(),
              {Source, Extreme, P.iota(Sizes, Dim)}, {Nominate, 4});
  return reduce(P, Candidates, Dim, CombiningKind::MINSI);
}
