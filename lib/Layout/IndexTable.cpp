//===- IndexTable.cpp - The algebra of indices ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/IndexTable.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/Support/CheckedArithmetic.h"
#include <numeric>

using namespace mlir;
using namespace tile;
using llvm::ConstantRange;
using llvm::divideFloorSigned;

static ConstantRange getRange(int64_t Min, int64_t Max) {
  return ConstantRange::getNonEmpty(APInt(64, Min, /*isSigned=*/true),
                                    APInt(64, Max, /*isSigned=*/true) + 1);
}

LinearIndex IndexTable::addVariable(IndexFacts Facts) {
  // Tighten the range to the multiples in it.
  if (Facts.Multiple > 1 && Facts.isWithin(INT32_MIN, INT32_MAX)) {
    int64_t Step = Facts.Multiple;
    Facts.Max = divideFloorSigned(Facts.Max, Step) * Step;
    Facts.Min =
        std::min(Facts.Max, llvm::divideCeilSigned(Facts.Min, Step) * Step);
  }
  Unknowns.push_back({std::nullopt, Facts});
  return LinearIndex::getUnknown(Unknowns.size() - 1);
}

IndexFacts IndexTable::getFacts(const LinearIndex &Index) const {
  ConstantRange Sum = getRange(Index.getConstant(), Index.getConstant());
  int64_t Multiple = std::abs(Index.getConstant());
  for (auto [Unknown, Coefficient] : Index.getTerms()) {
    const IndexFacts &Own = Unknowns[Unknown].Facts;
    Sum = Sum.sadd_sat(getRange(Own.Min, Own.Max)
                           .smul_sat(getRange(Coefficient, Coefficient)));
    Multiple = std::gcd(
        Multiple, llvm::checkedMul(Own.Multiple, Coefficient).value_or(1));
  }
  return {Sum.getSignedMin().getSExtValue(), Sum.getSignedMax().getSExtValue(),
          Multiple};
}

/// Cancelling the common factor gives 8i / 32 and 2i / 8 the same unknown.
LinearIndex IndexTable::define(Division Wanted) {
  int64_t Common = std::gcd(Wanted.Dividend.getKnownMultiple(), Wanted.Divisor);
  LinearIndex Dividend = Wanted.Dividend.getConstant() / Common;
  for (auto [Unknown, Coefficient] : Wanted.Dividend.getTerms())
    Dividend =
        Dividend + LinearIndex::getUnknown(Unknown) * (Coefficient / Common);
  int64_t Divisor = Wanted.Divisor / Common;
  if (Divisor == 1)
    return Wanted.IsRemainder ? 0 : Dividend;

  auto [Entry, IsNew] =
      Divisions.try_emplace({Dividend, Divisor, Wanted.IsRemainder});
  if (IsNew) {
    IndexFacts Of = getFacts(Dividend), Own;
    if (Wanted.IsRemainder) {
      Own.Multiple = std::gcd(Of.Multiple, Divisor);
      Own.Min = 0;
      Own.Max =
          std::min(Divisor - Own.Multiple, Of.Min < 0 ? INT64_MAX : Of.Max);
    } else {
      Own = {divideFloorSigned(Of.Min, Divisor),
             divideFloorSigned(Of.Max, Divisor),
             Of.isMultipleOf(Divisor) ? Of.Multiple / Divisor : 1};
    }
    Unknowns.push_back({Entry->first, Own});
    Entry->second = Own.Min == Own.Max
                        ? Own.Min
                        : LinearIndex::getUnknown(Unknowns.size() - 1);
  }
  return Entry->second * (Wanted.IsRemainder ? Common : 1);
}

LinearIndex IndexTable::divide(const Division &Wanted) {
  const auto &[Dividend, Divisor, IsRemainder] = Wanted;
  LinearIndex Exact = divideFloorSigned(Dividend.getConstant(), Divisor);
  LinearIndex Fine = llvm::mod(Dividend.getConstant(), Divisor);
  if (Dividend.isConstant())
    return IsRemainder ? Fine : Exact;
  SmallVector<std::pair<int64_t, LinearIndex>, 2> Terms;
  for (auto [Unknown, Coefficient] : Dividend.getTerms()) {
    LinearIndex Term = LinearIndex::getUnknown(Unknown) * Coefficient;
    int64_t Step =
        std::gcd(std::gcd(Coefficient, Divisor) *
                     std::gcd(Unknowns[Unknown].Facts.Multiple, Divisor),
                 Divisor);
    if (Step != Divisor) {
      Terms.emplace_back(Step, Term);
      Fine = Fine + Term;
    } else if (!IsRemainder) {
      Exact = Exact + define({Term, Divisor, /*IsRemainder=*/false});
    }
  }

  // Split the rest into a coarse part, a multiple of some factor Step of the
  // divisor, and a fine part in [0, Step), which cannot carry. Try the fewest
  // coarse terms first; with all of them, the fine part is a constant.
  llvm::sort(Terms);
  LinearIndex Coarse;
  for (int64_t Step = Divisor;; Terms.pop_back()) {
    IndexFacts Facts = Fine.isConstant()
                           ? IndexFacts{Fine.getConstant(), Fine.getConstant()}
                           : getFacts(Fine);
    if (int64_t Steps = divideFloorSigned(Facts.Min, Step);
        Steps == divideFloorSigned(Facts.Max, Step)) {
      LinearIndex Part = define({Coarse + Steps * Step, Divisor, IsRemainder});
      return Part + (IsRemainder ? Fine - Steps * Step : Exact);
    }
    Coarse = Coarse + Terms.back().second;
    Fine = Fine - Terms.back().second;
    Step = std::gcd(Step, Terms.back().first);
  }
}

LinearIndex IndexTable::read(AffineExpr Expr,
                             function_ref<LinearIndex(unsigned)> GetSymbol) {
  if (auto Constant = dyn_cast<AffineConstantExpr>(Expr))
    return Constant.getValue();
  if (auto Symbol = dyn_cast<AffineSymbolExpr>(Expr))
    return GetSymbol(Symbol.getPosition());
  auto Binary = dyn_cast<AffineBinaryOpExpr>(Expr);
  if (!Binary)
    return 0;
  LinearIndex Left = read(Binary.getLHS(), GetSymbol);
  LinearIndex Right = read(Binary.getRHS(), GetSymbol);
  if (Expr.getKind() == AffineExprKind::Add)
    return Left + Right;
  if (Expr.getKind() == AffineExprKind::Mul && Left.isConstant())
    return Right * Left.getConstant();
  TILE_CHECK(Right.isConstant(), "an index is not linear");
  int64_t Number = Right.getConstant();
  switch (Expr.getKind()) {
  case AffineExprKind::Mul:
    return Left * Number;
  case AffineExprKind::Mod:
    return mod(Left, Number);
  case AffineExprKind::CeilDiv:
    return floorDiv(Left + (Number - 1), Number);
  default:
    return floorDiv(Left, Number);
  }
}

AffineExpr
IndexTable::write(const LinearIndex &Index, MLIRContext *Context,
                  function_ref<unsigned(unsigned)> GetPosition) const {
  AffineExpr Sum = getAffineConstantExpr(0, Context);
  for (auto [Unknown, Coefficient] : Index.getTerms()) {
    AffineExpr Term;
    if (const std::optional<Division> &Parts = Unknowns[Unknown].Definition) {
      Term = write(Parts->Dividend, Context, GetPosition);
      Term = Parts->IsRemainder ? Term % Parts->Divisor
                                : Term.floorDiv(Parts->Divisor);
    } else {
      Term = getAffineSymbolExpr(GetPosition(Unknown), Context);
    }
    Sum = Sum + Term * Coefficient;
  }
  return Sum + Index.getConstant();
}

AffineExpr IndexSimplifier::addSymbol(IndexFacts Facts) {
  Variables.push_back(Table.addVariable(Facts).getTerms().front().first);
  return getAffineSymbolExpr(Variables.size() - 1, Context);
}

LinearIndex IndexSimplifier::read(AffineExpr Expr) const {
  return Table.read(Expr, [&](unsigned Position) {
    LinearIndex Variable = LinearIndex::getUnknown(Variables[Position]);
    IndexFacts Facts = Table.getFacts(Variable);
    return Facts.Min == Facts.Max ? Facts.Min : Variable;
  });
}

AffineExpr IndexSimplifier::simplify(AffineExpr Expr) const {
  return Table.write(read(Expr), Context, [&](unsigned Variable) {
    return llvm::lower_bound(Variables, Variable) - Variables.begin();
  });
}
