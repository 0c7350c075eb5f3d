//===- IndexArithmetic.cpp - Symbolic indices -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/IndexArithmetic.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/FormatVariadic.h"
#include <numeric>
#include <optional>

using namespace mlir;
using namespace tile;
using llvm::ConstantRange;
using llvm::divideFloorSigned;

static std::optional<int64_t> getConstant(AffineExpr Expr) {
  if (auto Constant = dyn_cast<AffineConstantExpr>(Expr))
    return Constant.getValue();
  return std::nullopt;
}

namespace {
/// An expression as a constant plus a coefficient for each other term.
struct Sum {
  explicit Sum(AffineExpr Expr) { add(Expr, 1); }

  void add(AffineExpr Expr, int64_t Factor) {
    auto Binary = dyn_cast<AffineBinaryOpExpr>(Expr);
    if (std::optional<int64_t> Value = getConstant(Expr)) {
      Constant += *Value * Factor;
    } else if (Expr.getKind() == AffineExprKind::Add) {
      add(Binary.getLHS(), Factor);
      add(Binary.getRHS(), Factor);
    } else if (Expr.getKind() == AffineExprKind::Mul &&
               getConstant(Binary.getRHS())) {
      add(Binary.getLHS(), Factor * *getConstant(Binary.getRHS()));
    } else {
      Coefficients[Expr] += Factor;
    }
  }

  SmallVector<AffineExpr> getTerms() const {
    SmallVector<AffineExpr> Terms;
    for (auto [Term, Coefficient] : Coefficients)
      if (Coefficient != 0)
        Terms.push_back(Term * Coefficient);
    return Terms;
  }

  llvm::SmallMapVector<AffineExpr, int64_t, 4> Coefficients;
  int64_t Constant = 0;
};
} // namespace

static ConstantRange getRange(const IndexFacts &Facts) {
  return ConstantRange::getNonEmpty(APInt(64, Facts.Min, /*isSigned=*/true),
                                    APInt(64, Facts.Max, /*isSigned=*/true) +
                                        1);
}

static IndexFacts makeFacts(const ConstantRange &Range, int64_t Multiple) {
  return {Range.getSignedMin().getSExtValue(),
          Range.getSignedMax().getSExtValue(), Multiple};
}

AffineExpr IndexSimplifier::addSymbol(IndexFacts Facts) {
  // Tighten the range to the multiples in it.
  if (Facts.Multiple > 1 && Facts.isWithin(INT32_MIN, INT32_MAX)) {
    int64_t Step = Facts.Multiple;
    Facts.Max = divideFloorSigned(Facts.Max, Step) * Step;
    Facts.Min =
        std::min(Facts.Max, llvm::divideCeilSigned(Facts.Min, Step) * Step);
  }
  Symbols.push_back(Facts);
  return getAffineSymbolExpr(Symbols.size() - 1, Context);
}

IndexFacts IndexSimplifier::getFacts(AffineExpr Expr) const {
  if (std::optional<int64_t> Value = getConstant(Expr))
    return {*Value, *Value, std::abs(*Value)};
  if (auto Symbol = dyn_cast<AffineSymbolExpr>(Expr))
    return Symbols[Symbol.getPosition()];

  auto Binary = cast<AffineBinaryOpExpr>(Expr);
  IndexFacts Left = getFacts(Binary.getLHS());
  IndexFacts Right = getFacts(Binary.getRHS());
  if (Expr.getKind() == AffineExprKind::Add)
    return makeFacts(getRange(Left).sadd_sat(getRange(Right)),
                     std::gcd(Left.Multiple, Right.Multiple));
  if (Expr.getKind() == AffineExprKind::Mul)
    return makeFacts(
        getRange(Left).smul_sat(getRange(Right)),
        llvm::checkedMul(Left.Multiple, Right.Multiple).value_or(1));

  int64_t Divisor = getConstant(Binary.getRHS()).value_or(0);
  if (Divisor < 1)
    return {};
  if (Expr.getKind() == AffineExprKind::Mod) {
    int64_t Multiple = std::gcd(Left.Multiple, Divisor);
    return {0,
            std::min(Divisor - Multiple, Left.Min < 0 ? INT64_MAX : Left.Max),
            Multiple == Divisor ? 0 : Multiple};
  }
  int64_t Multiple = Left.isMultipleOf(Divisor) ? Left.Multiple / Divisor : 1;
  if (Expr.getKind() == AffineExprKind::CeilDiv)
    return {llvm::divideCeilSigned(Left.Min, Divisor),
            llvm::divideCeilSigned(Left.Max, Divisor), Multiple};
  return {divideFloorSigned(Left.Min, Divisor),
          divideFloorSigned(Left.Max, Divisor), Multiple};
}

AffineExpr IndexSimplifier::simplifyDivision(AffineExprKind Kind,
                                             AffineExpr Dividend,
                                             int64_t Divisor) const {
  AffineExpr Zero = getAffineConstantExpr(0, Context);
  Sum Parts(Dividend);
  SmallVector<AffineExpr> Terms;
  AffineExpr Quotient = Zero + divideFloorSigned(Parts.Constant, Divisor);
  for (AffineExpr Term : Parts.getTerms()) {
    if (getFacts(Term).isMultipleOf(Divisor))
      Quotient = Quotient + Term.floorDiv(Divisor);
    else
      Terms.push_back(Term);
  }

  // Split the rest into a coarse part, a multiple of some factor Step of the
  // divisor, and a fine part in [0, Step), which cannot carry. Try the fewest
  // coarse terms first; with all of them, the fine part is a constant.
  auto GetStep = [&](AffineExpr Term) {
    return std::gcd(getFacts(Term).Multiple, Divisor);
  };
  llvm::sort(Terms, [&](AffineExpr A, AffineExpr B) {
    return GetStep(A) > GetStep(B);
  });
  AffineExpr Coarse = Zero;
  int64_t Step = Divisor;
  for (ArrayRef<AffineExpr> Rest = Terms;; Rest = Rest.drop_front()) {
    AffineExpr Fine =
        llvm::accumulate(Rest, Zero) + llvm::mod(Parts.Constant, Divisor);
    IndexFacts Facts = getFacts(Fine);
    int64_t Steps = divideFloorSigned(Facts.Min, Step);
    if (Steps == divideFloorSigned(Facts.Max, Step)) {
      Coarse = Coarse + Steps * Step;
      return Kind == AffineExprKind::Mod
                 ? Coarse % Divisor + Fine - Steps * Step
                 : Quotient + Coarse.floorDiv(Divisor);
    }
    Coarse = Coarse + Rest.front();
    Step = std::gcd(Step, GetStep(Rest.front()));
  }
}

AffineExpr IndexSimplifier::simplify(AffineExpr Expr) const {
  if (auto Binary = dyn_cast<AffineBinaryOpExpr>(Expr)) {
    AffineExpr Left = simplify(Binary.getLHS());
    AffineExpr Right = simplify(Binary.getRHS());
    AffineExprKind Kind = Expr.getKind();
    int64_t Divisor = getConstant(Right).value_or(0);
    if (Kind == AffineExprKind::Add || Kind == AffineExprKind::Mul ||
        Divisor < 1)
      Expr = getAffineBinaryOpExpr(Kind, Left, Right);
    else if (Kind == AffineExprKind::CeilDiv)
      Expr = simplifyDivision(AffineExprKind::FloorDiv, Left + (Divisor - 1),
                              Divisor);
    else
      Expr = simplifyDivision(Kind, Left, Divisor);
    Sum Parts(Expr);
    Expr =
        llvm::accumulate(Parts.getTerms(), getAffineConstantExpr(0, Context)) +
        Parts.Constant;
  }
  IndexFacts Facts = getFacts(Expr);
  return Facts.Min == Facts.Max ? getAffineConstantExpr(Facts.Min, Context)
                                : Expr;
}

AffineExpr tile::linearizeIndex(MLIRContext *Context,
                                ArrayRef<AffineExpr> Indices,
                                ArrayRef<int64_t> Shape) {
  return linearize(Context, Indices, computeStrides(Shape));
}

SmallVector<AffineExpr> tile::delinearizeIndex(AffineExpr Position,
                                               ArrayRef<int64_t> Shape) {
  return delinearize(Position, computeStrides(Shape));
}

llvm::Expected<EvenSplit> tile::splitEvenly(ArrayRef<int64_t> Shape,
                                            int64_t NumChunks) {
  EvenSplit Split;
  int64_t Remaining = NumChunks;
  for (int64_t Size : Shape) {
    if (Size < 1 || NumChunks < 1)
      break;
    Split.Counts.push_back(std::gcd(Size, Remaining));
    Split.Chunk.push_back(Size / Split.Counts.back());
    Remaining /= Split.Counts.back();
  }
  if (Remaining != 1 || Split.Counts.size() != Shape.size())
    return llvm::createStringError(
        llvm::formatv("cannot divide the shape {0:$[x]} evenly into {1} chunks",
                      llvm::make_range(Shape.begin(), Shape.end()), NumChunks));
  return Split;
}
