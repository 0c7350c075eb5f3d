//===- Fold.cpp - Reductions within a register ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expressions.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;
using vector::CombiningKind;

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
  Value emit(Body &Code, const Window &Part) const;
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

Value RegisterFold::emit(Body &Code, const Window &Result) const {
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

Value nest::emitFold(Body &Code, const Expr *Folded, const Window &Part) {
  auto Op = Folded->getAs<FoldOp>();
  return RegisterFold{Folded->getOperand(), Op.getKind(), Op.getSublanes(),
                      Op.getLanes()}
      .emit(Code, Part);
}
