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
using namespace tile::vreg;
using vector::CombiningKind;

/// The f32 or i32 that leaves any other unchanged.
static TypedAttr getIdentity(CombiningKind Kind, Type Element) {
  if (auto Float = dyn_cast<FloatType>(Element)) {
    const llvm::fltSemantics &Format = Float.getFloatSemantics();
    if (Kind == CombiningKind::ADD)
      return FloatAttr::get(Float, APFloat::getZero(Format, /*Negative=*/true));
    if (Kind == CombiningKind::MUL)
      return FloatAttr::get(Float, 1.0);
    if (Kind == CombiningKind::MAXNUMF || Kind == CombiningKind::MINNUMF)
      return FloatAttr::get(Float, APFloat::getQNaN(Format));
    return FloatAttr::get(
        Float, APFloat::getInf(Format, Kind == CombiningKind::MAXIMUMF));
  }
  unsigned Bits = Element.getIntOrFloatBitWidth();
  switch (Kind) {
  case CombiningKind::MUL:
    return IntegerAttr::get(Element, APInt(Bits, 1));
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return IntegerAttr::get(Element, APInt::getAllOnes(Bits));
  case CombiningKind::MINSI:
    return IntegerAttr::get(Element, APInt::getSignedMaxValue(Bits));
  case CombiningKind::MAXSI:
    return IntegerAttr::get(Element, APInt::getSignedMinValue(Bits));
  default:
    return IntegerAttr::get(Element, 0);
  }
}

/// The cross-lane unit's operation on floats, or nothing.
static StringRef getCrossLaneName(CombiningKind Kind) {
  switch (Kind) {
  case CombiningKind::ADD:
    return "xlu.add.f32";
  case CombiningKind::MAXIMUMF:
  case CombiningKind::MAXSI:
  case CombiningKind::MAXUI:
    return "xlu.max.f32";
  case CombiningKind::MINIMUMF:
  case CombiningKind::MINSI:
  case CombiningKind::MINUI:
    return "xlu.min.f32";
  default:
    return {};
  }
}

/// Folds integers by their halves, which f32 holds and adds exactly.
static Value foldIntegerLanes(RegisterBuilder &B, CombiningKind Kind,
                              Value Words) {
  auto Fold = [&](Value Half) {
    Value Floats = arith::SIToFPOp::create(B, B.getFloatsType(), Half);
    return B.callForWords(
        "to.s32", B.call(getCrossLaneName(Kind), B.getFloatsType(), Floats));
  };
  Value Sixteen = B.splat(16);
  Value High = Kind == CombiningKind::MAXUI || Kind == CombiningKind::MINUI
                   ? Value(arith::ShRUIOp::create(B, Words, Sixteen))
                   : arith::ShRSIOp::create(B, Words, Sixteen);
  Value Low = arith::AndIOp::create(B, Words, B.splat(0xffff));
  Value FoldedHigh = Fold(High);
  if (Kind != CombiningKind::ADD) {
    bool IsMaximum =
        Kind == CombiningKind::MAXSI || Kind == CombiningKind::MAXUI;
    Low = B.select(B.compare(arith::CmpIPredicate::eq, High, FoldedHigh), Low,
                   B.splat(IsMaximum ? 0 : 0xffff));
  }
  Value Shifted = arith::ShLIOp::create(B, FoldedHigh, Sixteen);
  return arith::AddIOp::create(B, Shifted, Fold(Low));
}

static Value foldLanes(RegisterBuilder &B, CombiningKind Kind, Value Register,
                       Type Element) {
  if (StringRef Name = getCrossLaneName(Kind); !Name.empty())
    return Element.isF32() ? B.call(Name, Register.getType(), Register)
                           : foldIntegerLanes(B, Kind, Register);
  for (int64_t Distance = RegisterWidth / 2; Distance > 0; Distance /= 2) {
    Value Moved = B.rotateLanes(B.toWords(Register), B.getScalar(Distance));
    Register = B.combine(Kind, Register, B.fromWords(Moved, Element));
  }
  return Register;
}

namespace {
/// Folds the dimensions of `Source` that lie within a register.
struct RegisterFold {
  const Expr *Source;
  CombiningKind Kind;
  OptionalDim SublaneDim, LaneDim;

  Value withIdentityOutside(RegisterBuilder &B, Value Mask,
                            Value Register) const;
  Value foldSublanes(Body &Code, const Window &Part) const;
  Value operator()(Body &Code, const Window &Part) const;
};
} // namespace

Value RegisterFold::withIdentityOutside(RegisterBuilder &B, Value Mask,
                                        Value Register) const {
  Type Element = Source->getElementType();
  Value Identity = B.splat(constantToWord(getIdentity(Kind, Element)));
  return B.select(Mask, Register, B.fromWords(Identity, Element));
}

Value RegisterFold::foldSublanes(Body &Code, const Window &Part) const {
  RegisterBuilder &B = Code.getBuilder();
  int64_t Size = Source->getShape()[*SublaneDim];
  // With several results or few terms, loads line the terms up for less.
  if (Part.getHeight() > 1 || Size <= RegisterHeight / 2) {
    Value Total;
    Window Term = Part;
    for (int64_t Index : llvm::seq(Size)) {
      for (Position &Row : Term.Rows)
        Row[*SublaneDim] = Index;
      Value Next = Code.get(Source, Term);
      Total = Total ? B.combine(Kind, Total, Next) : Next;
    }
    return Total;
  }

  Window Terms = Part;
  Terms.Rows.assign(Size, Part.Rows.front());
  for (auto [Index, Row] : llvm::enumerate(Terms.Rows))
    Row[*SublaneDim] = Index;
  Value Total = Code.get(Source, Terms);
  if (Size < RegisterHeight)
    Total = withIdentityOutside(B, B.getSublaneMask((1u << Size) - 1), Total);
  for (int64_t Distance = RegisterHeight / 2; Distance > 0; Distance /= 2) {
    Value Moved = B.rotateSublanes(B.toWords(Total), Distance);
    Total =
        B.combine(Kind, Total, B.fromWords(Moved, Source->getElementType()));
  }
  return Total;
}

Value RegisterFold::operator()(Body &Code, const Window &Result) const {
  RegisterBuilder &B = Code.getBuilder();
  Window Part = Result;
  if (LaneDim) {
    Part.LaneDim = LaneDim;
    Part.Width = Source->getShape()[*LaneDim];
  }
  Value Total = SublaneDim ? foldSublanes(Code, Part) : Code.get(Source, Part);
  if (!LaneDim)
    return Total;
  if (Part.Width < RegisterWidth)
    Total = withIdentityOutside(
        B, B.getLaneMask(B.getScalar(0), B.getScalar(Part.Width)), Total);
  return foldLanes(B, Kind, Total, Source->getElementType());
}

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

static const Expr *reduceWords(Planner &P, const Expr *Source,
                               const DimSet &Reduced, CombiningKind Kind) {
  RegisterLayout Layout = P.chooseLayout(Source);
  const Expr *Terms = P.relayout(Source, Layout);
  Source = combineRegisters(P, Terms, Layout, Reduced, Kind);

  auto IfReduced = [&](OptionalDim Dim) {
    return Dim && Reduced[*Dim] ? Dim : std::nullopt;
  };
  RegisterFold Fold{Source, Kind, IfReduced(Layout.getSublaneDim()),
                    IfReduced(Layout.getLaneDim())};
  if (Fold.SublaneDim == Fold.LaneDim)
    Fold.SublaneDim.reset();
  if (!Fold.SublaneDim && !Fold.LaneDim)
    return Source;

  Shape Sizes(Source->getShape());
  for (OptionalDim Dim : {Fold.SublaneDim, Fold.LaneDim})
    if (Dim)
      Sizes[*Dim] = 1;
  const Expr *Folded = P.create<CustomExpr>(
      Source->getElementType(), Sizes, Source,
      (Fold.LaneDim ? P.getBuilder().getCosts().getCrossLane() : 0) +
          (Fold.SublaneDim ? RegisterHeight * Source->getCost() : 0),
      Fold, ~Reduced, Fold.LaneDim.has_value());
  // The user of a fold often needs its terms again. Unless those are totals,
  // they would have to wait in registers.
  if (!Fold.SublaneDim && Source != Terms)
    return Folded;
  return P.materialize(Folded, {Sizes, Layout.getLaneDim(),
                                Fold.LaneDim || Layout.isReplicated()});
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

const Expr *vreg::reduce(Planner &P, const Expr *Source, ArrayRef<int64_t> Dims,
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

const Expr *vreg::findExtreme(Planner &P, const Expr *Source, unsigned Dim,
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
