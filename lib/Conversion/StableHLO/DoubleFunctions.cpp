//===- DoubleFunctions.cpp - Elementary functions of f64 ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each reduces its argument exactly, and sums a series to about 1e-14.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include <numbers>

using namespace mlir;
using std::numbers::inv_sqrtpi;
using std::numbers::ln2;
using std::numbers::pi;

namespace tile::stablehlo {

static Tensor toSingle(Tensor X) { return X.convert(X.builder().getF32()); }
static Tensor toDouble(Tensor X) {
  return X.convert(X.builder().Builder.getF64Type());
}

/// Two halves of 12 bits, whose products are exact.
static std::pair<Tensor, Tensor> halve(Tensor X) {
  Tensor Upper = (X.asSigned() & -4096).bitcast(X.element());
  return {Upper, X - Upper};
}

/// For f64, Horner's rule runs on sums of two f32, which is far quicker.
Tensor evaluatePolynomial(Tensor X, ArrayRef<double> Coefficients) {
  Tensor High = toSingle(X), Sum = High.like(Coefficients.back());
  if (X.bits() < 64) {
    for (double Coefficient : llvm::reverse(Coefficients.drop_back()))
      Sum = Sum * X + Coefficient;
    return Sum;
  }
  Tensor Low = toSingle(X - toDouble(High));
  Tensor Error = High.like(Coefficients.back() - float(Coefficients.back()));
  auto [X1, X2] = halve(High);
  for (double Coefficient : llvm::reverse(Coefficients.drop_back())) {
    auto [S1, S2] = halve(Sum);
    Tensor Product = Sum * High;
    Error = (S1 * X1 - Product + S1 * X2 + S2 * X1 + S2 * X2) +
            (Sum * Low + Error * High);
    double Leading = float(Coefficient);
    Sum = Product + Leading;
    Tensor Added = Sum - Product;
    Error = Error + (Coefficient - Leading) +
            ((Product - (Sum - Added)) + (Leading - Added));
  }
  return toDouble(Sum) + toDouble(Error);
}

/// A series from 1, in which \p Ratio gives term n over the one before it.
static Tensor sumSeries(Tensor X, int Terms, function_ref<double(int)> Ratio) {
  SmallVector<double> Coefficients = {1};
  for (int N : llvm::seq(1, Terms))
    Coefficients.push_back(Coefficients.back() * Ratio(N));
  return evaluatePolynomial(X, Coefficients);
}

/// \p X times 2 to the integer \p Power, which must be a normal number.
static Tensor scale(Tensor X, Tensor Power) {
  Tensor Bits = X.asSigned();
  return (Bits + (Power.convert(Bits.element()) << 52)).bitcast(X.element());
}

/// The i32 power of 2 at or below \p X.
static Tensor getExponent(Tensor X) {
  return (X.asSigned() >> 52).convert(X.builder().getInteger(32)) - 1023;
}

static Tensor sqrt(Tensor X) {
  Tensor Half = apply<AShrOp>(getExponent(X), 1), Near = scale(X, Half * -2);
  Tensor Guess = apply<SqrtOp>(toSingle(Near));
  Tensor Root = toDouble(Guess), Slope = toDouble(0.5 / Guess);
  for (int Step = 0; Step < 2; ++Step)
    Root = Root + (Near - Root * Root) * Slope;
  return select(X.abs() < 0x1p-1022, copySign(X.like(0), X),
                select(X < 0, NAN, select(X < INFINITY, scale(Root, Half), X)));
}

/// exp(x), or that less 1.
static Tensor exp(Tensor X, bool LessOne) {
  // A small multiple of the first part of ln 2 is exact.
  constexpr double Leading = 0x1.62e42feep-1, Trailing = 0x1.a39ef35793c76p-33;
  X = select(X.abs() > 750, copySign(X.like(750), X), X);
  Tensor Whole = apply<RoundEvenOp>(toSingle(X) * (1 / ln2));
  Tensor Rest = X - toDouble(Whole) * Leading - toDouble(Whole) * Trailing;
  Tensor Excess =
      Rest * sumSeries(Rest, 12, [](int N) { return 1.0 / (N + 1); });
  Tensor Power = Whole.convert(X.builder().getInteger(32));
  Tensor Half = apply<AShrOp>(Power, 1);
  Tensor Result = scale(Excess + 1, Half) * scale(X.like(1), Power - Half);
  if (LessOne)
    Result = select(eq(Power, 0), Excess, Result - 1);
  return select(ne(Whole, Whole), X, Result);
}

static Tensor log(Tensor X, bool IsBinary) {
  Tensor Power = getExponent(X);
  Power = select(scale(X, -Power) > std::numbers::sqrt2, Power + 1, Power);
  Tensor Near = scale(X, -Power), Ratio = (Near - 1) / (Near + 1);
  Tensor Small = Ratio * (IsBinary ? 2 / ln2 : 2) *
                 sumSeries(Ratio * Ratio, 10,
                           [](int N) { return (2.0 * N - 1) / (2 * N + 1); });
  Tensor Whole = toDouble(toSingle(Power));
  Tensor Result = Small + (IsBinary ? Whole : Whole * ln2);
  return select(X.abs() < 0x1p-1022, -INFINITY,
                select(X < 0, NAN, select(X < INFINITY, Result, X)));
}

/// The quotient makes up for the rounding of the sum.
static Tensor log1p(Tensor X) {
  Tensor Sum = X + 1;
  return select(eq(Sum, 1) | eq(X, INFINITY), X,
                apply<LogOp>(Sum) * (X / (Sum - 1)));
}

/// The sine of \p X, after \p Turns quarter turns.
static Tensor sin(Tensor X, int Turns) {
  Tensor Quarters = apply<RoundEvenOp>(X * (2 / pi)), Rest = X;
  for (double Part : {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69})
    Rest = Rest - Quarters * Part;
  Tensor Square = Rest * Rest;
  Tensor Odd = Rest * sumSeries(Square, 8, [](int N) {
                 return -1.0 / (2 * N * (2 * N + 1));
               });
  Tensor Even =
      sumSeries(Square, 9, [](int N) { return -1.0 / (2 * N * (2 * N - 1)); });
  // The sum has the number of quarters in its last bits.
  Tensor Quadrant =
      (Quarters + 0x1.8p52).asSigned().convert(X.builder().getInteger(32)) +
      Turns;
  Tensor Result = select(eq(Quadrant & 1, 0), Odd, Even);
  return select(X.abs() < 0x1p50, select(eq(Quadrant & 2, 0), Result, -Result),
                NAN);
}

static Tensor atan2(Tensor Y, Tensor X) {
  Tensor IsSteep = Y.abs() > X.abs();
  Tensor Slope = select(IsSteep, X, Y).abs() / select(IsSteep, Y, X).abs();
  Slope = select(eq(X.abs(), Y.abs()), select(eq(X, 0), X.like(0), 1), Slope);
  Tensor IsLarge = Slope > std::numbers::sqrt2 - 1;
  Slope = select(IsLarge, (Slope - 1) / (Slope + 1), Slope);
  Tensor Angle = Slope * sumSeries(Slope * Slope, 18, [](int N) {
                   return (1 - 2.0 * N) / (2 * N + 1);
                 });
  Angle = Angle + select(IsLarge, X.like(pi / 4), 0);
  Angle = select(IsSteep, pi / 2 - Angle, Angle);
  return copySign(select(X.asSigned() < 0, pi - Angle, Angle), Y);
}

static Tensor pow(Tensor X, Tensor Y) {
  Tensor Size = apply<Exp2Op>(Y * apply<Log2Op>(X.abs()));
  Tensor IsWhole = eq(Y, apply<FloorOp>(Y)), Half = Y * 0.5;
  Tensor IsOdd = IsWhole & ne(Half, apply<FloorOp>(Half));
  Size = select(eq(X.abs(), 1) & (eq(X, 1) | eq(Y, Y)), 1, Size);
  return select(eq(Y, 0), 1,
                select((X < 0) & (X > -INFINITY) & ~IsWhole, NAN,
                       select(IsOdd, copySign(Size, X), Size)));
}

static Tensor exp2(Tensor X) {
  X = select(X.abs() > 1100, copySign(X.like(1100), X), X);
  Tensor Whole = apply<RoundEvenOp>(toSingle(X));
  Tensor Power = Whole.convert(X.builder().getInteger(32));
  Tensor Half = apply<AShrOp>(Power, 1);
  Tensor Near =
      sumSeries(X - toDouble(Whole), 13, [](int N) { return ln2 / N; });
  return select(ne(Whole, Whole), X,
                scale(Near, Half) * scale(X.like(1), Power - Half));
}

/// The error function and its complement, of a positive number.
static std::pair<Tensor, Tensor> erf(Tensor X) {
  constexpr double Boundary = 2, Depth = 48;
  TensorBuilder &B = X.builder();
  Tensor Square = X * X, Bell = apply<ExpOp>(-Square) * inv_sqrtpi;
  Tensor Near = (X + X) * Bell *
                sumSeries(Square * (1 / (Boundary * Boundary)), 30, [&](int N) {
                  return 2 * Boundary * Boundary / (2 * N + 1);
                });
  // Laplace's continued fraction.
  Tensor Far = Bell / B.forEach(Depth, X, [&](Tensor Step, Tensors Tail) {
    return Tensors{X + toDouble((Depth - toSingle(Step)) * 0.5) / Tail[0]};
  })[0];
  return {select(X < Boundary, Near, 1 - Far),
          select(X < Boundary, 1 - Near, Far)};
}

/// Halley's method, from the answer in f32 or from the tail's asymptote.
static Tensor erfInv(Tensor X) {
  Tensor Size = X.abs(), Gap = 1 - Size, Depth = -apply<LogOp>(toSingle(Gap));
  Tensor Guess = select(Depth < 10, apply<chlo::ErfInvOp>(toSingle(Size)),
                        apply<SqrtOp>(Depth - 0.5 * apply<LogOp>(pi * Depth)));
  Tensor Root =
      X.builder().forEach(3, toDouble(Guess), [&](Tensor, Tensors Now) {
        Tensor Y = Now[0];
        auto [Below, Above] = erf(Y);
        Tensor Step = select(Size < 0.5, Below - Size, Gap - Above) *
                      apply<ExpOp>(Y * Y) * (0.5 / inv_sqrtpi);
        return Tensors{Y - Step / (1 + Y * Step)};
      })[0];
  return copySign(select(eq(Size, 1), INFINITY, Root), X);
}

/// Beyond this, a square overflows.
constexpr double Huge = 1e150;

static Tensor expandHyperbolic(Operation *Op, Tensor X) {
  auto HalveExp = [&] {
    Tensor Root = apply<ExpOp>(X.abs() * 0.5);
    return Root * 0.5 * Root;
  };
  auto LogOfTwice = [&](Tensor Excess) {
    Tensor IsHuge = X.abs() > Huge;
    return apply<Log1pOp>(select(IsHuge, X.abs(), Excess)) +
           select(IsHuge, X.like(ln2), 0);
  };
  return TypeSwitch<Operation *, Tensor>(Op)
      .Case([&](TanhOp) {
        Tensor Excess = apply<Expm1Op>(minimum(X.abs(), 20) * 2);
        return copySign(Excess / (Excess + 2), X);
      })
      .Case([&](chlo::SinhOp) {
        Tensor Excess = apply<Expm1Op>(X.abs());
        return copySign(select(X.abs() > 700, HalveExp(),
                               (Excess + Excess / (Excess + 1)) * 0.5),
                        X);
      })
      .Case([&](chlo::CoshOp) {
        Tensor Half = HalveExp();
        return Half + 0.25 / Half;
      })
      .Case([&](chlo::AsinhOp) {
        return copySign(
            LogOfTwice(X.abs() + X * X / (1 + apply<SqrtOp>(1 + X * X))), X);
      })
      .Case([&](chlo::AcoshOp) {
        return select(X < 1, NAN,
                      LogOfTwice(X - 1 + apply<SqrtOp>((X - 1) * (X + 1))));
      })
      .Case([&](chlo::AtanhOp) {
        return copySign(apply<Log1pOp>(X.abs() * 2 / (1 - X.abs())) * 0.5, X);
      })
      .Default(Tensor());
}

static Tensors expandFunction(TensorBuilder &B, Operation *Op) {
  if (!Op->hasTrait<Elementwise>() || !B(Op->getResult(0)).element().isF64())
    return {};
  Tensor X = B(Op->getOperand(0)), Y = B(Op->getOperands().back());
  auto GetOtherLeg = [&] { return apply<SqrtOp>((1 - X) * (1 + X)); };
  Tensor Result =
      TypeSwitch<Operation *, Tensor>(Op)
          .Case([&](SqrtOp) { return sqrt(X); })
          .Case([&](RsqrtOp) { return 1 / sqrt(X); })
          .Case([&](CbrtOp) {
            return copySign(exp2(log(X.abs(), /*IsBinary=*/true) / 3), X);
          })
          .Case<ExpOp, Expm1Op>([&](auto) { return exp(X, isa<Expm1Op>(Op)); })
          .Case([&](Exp2Op) { return exp2(X); })
          .Case<LogOp, Log2Op>([&](auto) { return log(X, isa<Log2Op>(Op)); })
          .Case([&](Log1pOp) { return log1p(X); })
          .Case([&](LogisticOp) { return 1 / (1 + apply<ExpOp>(-X)); })
          .Case([&](PowOp) { return pow(X, Y); })
          .Case<SinOp, CosOp>([&](auto) { return sin(X, isa<CosOp>(Op)); })
          .Case<TanOp, chlo::TanOp>([&](auto) { return sin(X, 0) / sin(X, 1); })
          .Case([&](Atan2Op) { return atan2(X, Y); })
          .Case([&](chlo::AtanOp) { return atan2(X, X.like(1)); })
          .Case([&](chlo::AsinOp) { return atan2(X, GetOtherLeg()); })
          .Case([&](chlo::AcosOp) { return atan2(GetOtherLeg(), X); })
          .Case([&](chlo::ErfOp) { return copySign(erf(X.abs()).first, X); })
          .Case([&](chlo::ErfcOp) {
            auto [Below, Above] = erf(X.abs());
            return select(X < 0, 1 + Below, Above);
          })
          .Case([&](chlo::ErfInvOp) { return erfInv(X); })
          .Default([&](Operation *) { return expandHyperbolic(Op, X); });
  return Result ? Tensors{Result} : Tensors();
}

void addDoubleFunctionRules(RuleSet &Rules) { Rules.add(expandFunction); }

} // namespace tile::stablehlo
