//===- Movement.cpp - Concatenation, rolls and casts ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Cost/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// Scratch for a vector that is written in pieces, of which \p Main says best
/// which way the lanes should run. It is packed if it is large, and \p
/// FillsWords finds that the pieces hold whole words along the sublanes.
static View createCanvas(Planner &P, ArrayRef<int64_t> Sizes, const Expr *Main,
                         function_ref<bool(unsigned)> FillsWords) {
  OptionalDim LaneDim = P.chooseLayout(Main).getLaneDim();
  RegisterLayout Layout(Sizes, LaneDim.value_or(Sizes.size() - 1));
  OptionalDim Rows = Layout.getSublaneDim();
  bool IsPacked =
      Layout.getNumRegisters() > P.getBuilder().getMaxPromotedRegisters() &&
      Rows && Rows != Layout.getLaneDim() && FillsWords(*Rows);
  return P.createScratch(Layout, Main->getElementType(), IsPacked);
}

static bool hasWholeWords(const Expr *Piece, unsigned RowDim) {
  return Piece->getShape()[RowDim] % getPacking(Piece->getElementType()) == 0;
}

static void paint(Planner &P, const View &Canvas, const Expr *Piece,
                  const Position &Offsets) {
  IndexMap Place = IndexMap::slice(Piece->getShape(), Offsets);
  P.store(
      {Canvas.Storage, Canvas.Map.afterSelection(Place), Canvas.ElementType},
      Piece);
}

static const Expr *joinThroughMemory(Planner &P, ArrayRef<const Expr *> Pieces,
                                     unsigned Dim) {
  Shape Sizes(Pieces.front()->getShape());
  Sizes[Dim] = 0;
  const Expr *Largest = Pieces.front();
  for (const Expr *Piece : Pieces) {
    Sizes[Dim] += Piece->getShape()[Dim];
    if (Piece->getNumElements() > Largest->getNumElements())
      Largest = Piece;
  }
  P.getBuilder().remark("joins vectors in scratch memory");
  ScopedLocation Scope(P.getBuilder(), Mark::Relayout);
  View Canvas = createCanvas(P, Sizes, Largest, [&](unsigned Rows) {
    return llvm::all_of(
        Pieces, [&](const Expr *Piece) { return hasWholeWords(Piece, Rows); });
  });
  // Registers that are written in part must not seem to carry older values.
  if (Canvas.Storage->isPromotable())
    P.store(Canvas,
            P.splat(P.getBuilder().getZeroAttr(Canvas.ElementType), Sizes));
  Position Offsets(Sizes.size());
  for (const Expr *Piece : Pieces) {
    paint(P, Canvas, Piece, Offsets);
    Offsets[Dim] = Offsets[Dim] + Piece->getShape()[Dim];
  }
  return P.read(Canvas);
}

/// Joins two pieces that each fill half the sublanes. Returns null for others.
static const Expr *joinHalves(Planner &P, ArrayRef<const Expr *> Pieces,
                              unsigned Dim) {
  RegisterLayout Layout = P.chooseLayout(Pieces.front());
  Shape Sizes(Layout.getShape());
  if (!P.getBuilder().has(Feature::CombineHalves) || Pieces.size() != 2 ||
      Pieces[1]->getShape() != Layout.getShape() || !Layout.getLaneDim() ||
      Layout.getLaneDim() == Dim || Layout.getSublaneDim() != Dim ||
      2 * Sizes[Dim] != RegisterHeight)
    return nullptr;
  const Expr *Top = P.relayout(Pieces[0], Layout);
  const Expr *Bottom = P.relayout(Pieces[1], Layout);
  Sizes[Dim] = RegisterHeight;
  return P.materialize(P.create<JoinHalvesOp>(Top->getElementType(), Sizes,
                                              Top->getValue(),
                                              Bottom->getValue(), Dim),
                       Layout.withShape(Sizes));
}

/// Joins a few equal pieces of whole registers. Returns null for others.
static const Expr *joinRegisters(Planner &P, ArrayRef<const Expr *> Pieces,
                                 unsigned Dim) {
  Shape Sizes(Pieces.front()->getShape());
  auto Suits = [&](const Expr *Piece) {
    return Piece->getShape() == ArrayRef(Sizes) &&
           !Piece->getLanes().Blocked[Dim] && !Piece->crossesLanes() &&
           Piece->getCost() <= Tuning::MaxRecomputedCost;
  };
  if (Dim + 1 != Sizes.size() || Sizes[Dim] % RegisterWidth != 0 ||
      Sizes[Dim] * std::ssize(Pieces) > Tuning::MaxJoinedLanes ||
      !llvm::all_of(Pieces, Suits))
    return nullptr;
  Sizes[Dim] *= std::ssize(Pieces);
  return P.create<JoinOp>(
      Pieces.front()->getElementType(), Sizes,
      llvm::map_to_vector(Pieces, std::mem_fn(&Expr::getValue)), Dim);
}

const Expr *nest::concatenate(Planner &P, ArrayRef<const Expr *> Pieces,
                              unsigned Dim) {
  if (llvm::all_equal(Pieces))
    return repeat(P, Pieces.front(), Dim, Pieces.size());
  if (const Expr *Joined = joinHalves(P, Pieces, Dim))
    return Joined;
  if (const Expr *Joined = joinRegisters(P, Pieces, Dim))
    return Joined;
  return joinThroughMemory(P, Pieces, Dim);
}

/// Makes \p Times copies of each index along \p Dim, or of the whole dimension.
static const Expr *copyAlong(Planner &P, const Expr *Source, unsigned Dim,
                             int64_t Times, bool CopyWhole) {
  Shape Sizes(Source->getShape()), Merged = Sizes;
  Merged[Dim] *= Times;
  int64_t *Added = Sizes.insert(Sizes.begin() + Dim + !CopyWhole, 1);
  Source = P.reshape(Source, Sizes);
  *Added = Times;
  return P.reshape(P.broadcast(Source, Sizes), Merged);
}

const Expr *nest::repeat(Planner &P, const Expr *Source, unsigned Dim,
                         int64_t Times) {
  // Without a gather, a few copies at unaligned lanes cost less than a general
  // reshape.
  constexpr int64_t MaxPieces = 8;
  int64_t Size = Source->getShape()[Dim];
  if (Times > 1 && Times <= MaxPieces && Size % RegisterWidth != 0 &&
      !P.getBuilder().has(Feature::GatherLanes) &&
      P.chooseLayout(Source).getLaneDim() == Dim)
    return joinThroughMemory(P, SmallVector<const Expr *>(Times, Source), Dim);
  return copyAlong(P, Source, Dim, Times, /*CopyWhole=*/true);
}

const Expr *nest::stretch(Planner &P, const Expr *Source, unsigned Dim,
                          int64_t Times) {
  return copyAlong(P, Source, Dim, Times, /*CopyWhole=*/false);
}

const Expr *nest::insert(Planner &P, const Expr *Base, const Expr *Piece,
                         const Position &Offsets) {
  if (Base->getShape() == Piece->getShape())
    return Piece;
  View Canvas = createCanvas(P, Base->getShape(), Piece, [&](unsigned Rows) {
    return Offsets[Rows] == 0 && hasWholeWords(Piece, Rows);
  });
  P.store(Canvas, Base);
  paint(P, Canvas, Piece, Offsets);
  return P.read(Canvas);
}

const Expr *nest::pad(Planner &P, const Expr *Source, ArrayRef<int64_t> Sizes) {
  TypedAttr Zero = P.getBuilder().getZeroAttr(Source->getElementType());
  return insert(P, P.splat(Zero, Sizes), Source, Position(Sizes.size()));
}

const Expr *nest::bitcastRows(Planner &P, const Expr *Source, Type Result) {
  int64_t From = Source->getElementType().getIntOrFloatBitWidth();
  int64_t To = Result.getIntOrFloatBitWidth();
  if (From == To)
    return bitcast(P, Source, Result);

  unsigned RowDim = Source->getRank() - 2;
  if (From < To) {
    int64_t Ratio = To / From, Rows = Source->getShape()[RowDim] / Ratio;
    SmallVector<const Expr *> Fields;
    for (int64_t First : llvm::seq(Ratio))
      Fields.push_back(P.slice(Source, RowDim, First, Rows, Ratio));
    return bitcast(P, joinFields(P, Fields), Result);
  }

  int64_t Ratio = From / To;
  const Expr *Words = stretch(P, Source, RowDim, Ratio);
  const Expr *Last =
      P.splat(P.getBuilder().getI32IntegerAttr(Ratio - 1), Words->getShape());
  const Expr *Number = combine(P, vector::CombiningKind::AND,
                               P.iota(Words->getShape(), RowDim), Last);
  return extractField(P, Words, Number, Result);
}
