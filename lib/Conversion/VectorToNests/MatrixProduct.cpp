//===- MatrixProduct.cpp - Plans for products of matrices -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "tile/Cost/Tuning.h"
#include <algorithm>
#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::nest;
using llvm::divideCeilSigned;
using vector::CombiningKind;

/// Takes whole rows if they are short. Otherwise takes the fewest columns that
/// give every unit a few jobs.
static int64_t chooseChunkWidth(const Generation &Target, int64_t M, int64_t N,
                                int64_t K) {
  if (divideCeilSigned(N, RegisterWidth) * divideCeilSigned(K, RegisterWidth) <=
      Tuning::MaxWeightBlocks)
    return N;
  int64_t Edge = Target.MatrixEdge, Units = Target.MatrixUnits;
  int64_t Depths = divideCeilSigned(K, Edge);
  int64_t Columns = Units / std::gcd(Units, Depths);
  // Few rows make short passes, so a trip needs more of them. A wide unit's
  // pops have no slack to make up what each trip's branch costs, so there a
  // tall product gains from longer trips too.
  bool IsTall = Edge > RegisterWidth && M >= 4 * Edge;
  int64_t Passes = M < Edge || IsTall ? 4 : 2;
  Columns *= divideCeilSigned(Passes * Units, Columns * Depths);
  return std::min(N, Columns * Edge);
}

/// Computes an operand beforehand if it is too dear to fuse.
static const Expr *prepare(Planner &P, const Expr *Matrices, unsigned LaneDim,
                           bool IsReused) {
  Matrices = P.alongLanes(Matrices, LaneDim);
  if (!Matrices->crossesLanes() &&
      Matrices->getCost() <= (IsReused ? Tuning::MaxRecomputedCost + 1
                                       : Tuning::MaxFusedOperandCost))
    return Matrices;
  return P.materialize(Matrices, {Matrices->getShape(), LaneDim},
                       /*IsPacked=*/true);
}

static const Expr *multiply(Planner &P, const Expr *Lhs, const Expr *Rhs,
                            Type Element, bool IsRhsTransposed) {
  Shape Sizes(Lhs->getShape());
  int64_t Depth = std::exchange(Sizes[ColumnDim], Rhs->getShape()[ColumnDim]);
  int64_t Width = chooseChunkWidth(P.getBuilder().getGeneration(),
                                   Sizes[RowDim], Sizes[ColumnDim], Depth);
  return P.materialize(P.create<ProductOp>(Element, dropUnitDims(Sizes),
                                           Lhs->getValue(), Rhs->getValue(),
                                           Width, IsRhsTransposed),
                       {Sizes, ColumnDim});
}

/// Takes the sections of K as a batch, so that they share one pipeline.
static const Expr *multiplySections(Planner &P, const Expr *Lhs,
                                    const Expr *Rhs, Type Element,
                                    bool IsRhsTransposed) {
  constexpr int64_t Length = Tuning::MaxProductDepth;
  int64_t Depth = Lhs->getShape()[ColumnDim], Rest = Depth % Length;
  auto Split = [&](const Expr *Matrix, unsigned Dim) {
    Shape Sizes(Matrix->getShape());
    Sizes[BatchDim] = Depth / Length;
    Sizes[Dim] = Length;
    IndexMap Map = IndexMap::select(Sizes, {std::nullopt, RowDim, ColumnDim});
    Map[Dim].Steps[BatchDim] = Length;
    return P.remap(Matrix, Map);
  };
  const Expr *Terms = multiply(P, Split(Lhs, ColumnDim), Split(Rhs, RowDim),
                               Element, IsRhsTransposed);
  const Expr *Last =
      Rest == 0 ? nullptr
                : multiply(P, P.slice(Lhs, ColumnDim, Depth - Rest, Rest),
                           P.slice(Rhs, RowDim, Depth - Rest, Rest), Element,
                           IsRhsTransposed);
  return reduce(P, Terms, BatchDim, CombiningKind::ADD, Last);
}

const Expr *nest::multiplyMatrices(Planner &P, const Expr *Lhs, const Expr *Rhs,
                                   bool IsInteger) {
  RegisterBuilder &B = P.getBuilder();
  Shape Sizes(Lhs->getShape());
  int64_t Depth = std::exchange(Sizes[ColumnDim], Rhs->getShape()[ColumnDim]);
  int64_t Edge = B.getGeneration().MatrixEdge;
  bool IsTransposed = P.chooseLayout(Rhs).getLaneDim() == RowDim;
  int64_t Sharing = Sizes[BatchDim] / Rhs->getShape()[BatchDim];
  Rhs = prepare(P, Rhs, IsTransposed ? RowDim : ColumnDim,
                Sizes[RowDim] > Edge || Sharing > 1);
  if (Sharing > 1) {
    IndexMap Repeat =
        IndexMap::identity({Sizes[BatchDim], Depth, Sizes[ColumnDim]});
    Repeat[BatchDim].Divisor = Sharing;
    Rhs = P.remap(Rhs, Repeat);
  }
  Lhs = prepare(P, Lhs, ColumnDim, Sizes[ColumnDim] > Edge);
  Type Element = IsInteger ? Type(B.getI32Type()) : B.getF32Type();
  if (Depth <= Tuning::MaxProductDepth)
    return multiply(P, Lhs, Rhs, Element, IsTransposed);

  if (Sizes[BatchDim] == 1 && Depth >= 2 * Tuning::MaxProductDepth &&
      RegisterLayout(Sizes, ColumnDim).getNumRegisters() <=
          Tuning::MaxSectionRegisters)
    return multiplySections(P, Lhs, Rhs, Element, IsTransposed);

  // Any other long product is added up in a loop over sections of K.
  View Sum = P.createScratch({Sizes, ColumnDim}, Element);
  auto AddSection = [&](const LinearIndex &First, int64_t Count) {
    const Expr *Left = P.slice(Lhs, ColumnDim, First, Count);
    const Expr *Term = multiply(P, Left, P.slice(Rhs, RowDim, First, Count),
                                Element, IsTransposed);
    return combine(P, CombiningKind::ADD, P.read(Sum), Term);
  };
  P.store(Sum, P.splat(B.getZeroAttr(Element), Sizes));
  P.flush();
  B.loop(Depth / Tuning::MaxProductDepth, [&](const LinearIndex &Number) {
    P.store(Sum, AddSection(Number * Tuning::MaxProductDepth,
                            Tuning::MaxProductDepth));
    P.flush();
  });
  int64_t Rest = Depth % Tuning::MaxProductDepth;
  return Rest == 0 ? P.read(Sum) : AddSection(Depth - Rest, Rest);
}
