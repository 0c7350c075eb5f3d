//===- SpecialFunctions.cpp - Gamma, zeta and others ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each is computed in f32, from its textbook series.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include <cmath>
#include <numbers>

using namespace mlir;
using std::numbers::pi;

namespace tile::stablehlo {

/// The Bernoulli numbers B2, B4 and so on.
constexpr double Bernoulli[] = {1.0 / 6,   -1.0 / 30, 1.0 / 42,
                                -1.0 / 30, 5.0 / 66,  -691.0 / 2730};

/// The asymptotic series are accurate enough for \p X from here on.
static int getSeriesStart(Tensor X) { return X.bits() == 64 ? 10 : 6; }

static Tensor abs(Tensor X) { return apply<AbsOp>(X); }
static Tensor log(Tensor X) { return apply<LogOp>(X); }
static Tensor isInteger(Tensor X) { return eq(X, apply<FloorOp>(X)); }

/// The sum of B(2k) / Divisor(2k) / X^(2k - 2) over k.
static Tensor sumBernoulliSeries(Tensor X, function_ref<double(int)> Divisor) {
  SmallVector<double> Coefficients;
  for (auto [Index, Number] :
       llvm::enumerate(ArrayRef(Bernoulli).take_front(X.bits() == 64 ? 6 : 4)))
    Coefficients.push_back(Number / Divisor(2 * Index + 2));
  return evaluatePolynomial(1 / (X * X), Coefficients);
}

/// The angle in [-pi/2, pi/2] that has the tangent of pi * X.
static Tensor reduceAngle(Tensor X) { return pi * (X - apply<RoundEvenOp>(X)); }

/// Stirling's series, after the recurrence; below 1/2, the reflection formula.
static Tensor lgamma(Tensor X) {
  Tensor Reflects = X < 0.5, Y = select(Reflects, 1 - X, X);
  Tensor Small = Y < getSeriesStart(X), Product = Y;
  for (int Step = 1; Step < getSeriesStart(X); ++Step)
    Product = Product * (Y + Step);
  Tensor Z = select(Small, Y + getSeriesStart(X), Y);
  Tensor Result = (Z - 0.5) * (log(Z) - 1) + (std::log(2 * pi) - 1) / 2 +
                  sumBernoulliSeries(Z, [](int N) { return N * (N - 1); }) / Z -
                  select(Small, log(Product), 0);
  Result = select(eq(Y, 1) | eq(Y, 2), 0, Result);
  Tensor Reflected =
      std::log(pi) - log(abs(apply<SinOp>(reduceAngle(X)))) - Result;
  return select(eq(abs(X), INFINITY) | (Reflects & isInteger(X)), INFINITY,
                select(Reflects, Reflected, Result));
}

static Tensor digamma(Tensor X) {
  Tensor Reflects = X < 0.5, Y = select(Reflects, 1 - X, X);
  Tensor Z = Y + getSeriesStart(X);
  Tensor Result = log(Z) - 0.5 / Z -
                  sumBernoulliSeries(Z, [](int N) { return N; }) / (Z * Z);
  for (int Step = getSeriesStart(X) - 1; Step >= 0; --Step)
    Result = Result - 1 / (Y + Step);
  Result = select(Reflects, Result - pi / apply<TanOp>(reduceAngle(X)), Result);
  return select((X <= 0) & isInteger(X), NAN, Result);
}

/// Hurwitz's zeta function: the first terms, and Euler-Maclaurin for the rest.
static Tensor zeta(Tensor S, Tensor Q) {
  constexpr int DirectTerms = 10;
  Tensor Sum =
      S.builder().forEach(DirectTerms, Q.like(0), [&](Tensor K, Tensors Sum) {
        return Tensors{Sum[0] + apply<PowOp>(Q + K.convert(Q.element()), -S)};
      })[0];
  Tensor A = Q + DirectTerms, Tail = A / (S - 1) + 0.5, Factor = S / (2 * A);
  for (auto [Index, Number] : llvm::enumerate(Bernoulli)) {
    Tail = Tail + Number * Factor;
    double N = 2 * Index + 2;
    Factor = Factor * ((S + (N - 1)) / A) * ((S + N) / A) / ((N + 1) * (N + 2));
  }
  Tensor Power = apply<PowOp>(A, -S);
  Sum = Sum + select(eq(Power, 0), 0, Power * Tail);
  Tensor AtPole = (Q <= 0) & isInteger(Q);
  Sum = select(AtPole, select(eq(S % 2, 0), S.like(INFINITY), NAN), Sum);
  Sum = select((S < 1) | ((Q <= 0) & ~isInteger(S)), NAN, Sum);
  return select(eq(S, 1), INFINITY, Sum);
}

static Tensor polygamma(Tensor N, Tensor X) {
  Tensor Sign = 2 * (N % 2) - 1;
  Tensor Result = Sign * apply<ExpOp>(lgamma(N + 1)) * zeta(N + 1, X);
  return select((N < 0) | ~isInteger(N), NAN,
                select(eq(N, 0), digamma(X), Result));
}

/// The polynomials are those of M. Giles, "Approximating the erfinv function".
static Tensor erfInv(Tensor X) {
  Tensor W = -apply<Log1pOp>(-(X * X));
  Tensor Centre = evaluatePolynomial(
      W - 2.5,
      {1.50140941, 0.246640727, -0.00417768164, -0.00125372503, 0.00021858087,
       -4.39150654e-06, -3.5233877e-06, 3.43273939e-07, 2.81022636e-08});
  Tensor Tail = evaluatePolynomial(
      apply<SqrtOp>(W) - 3,
      {2.83297682, 1.00167406, 0.00943887047, -0.0076224613, 0.00573950773,
       -0.00367342844, 0.00134934322, 0.000100950558, -0.000200214257});
  return X * select(eq(abs(X), 1), INFINITY, select(W < 5, Centre, Tail));
}

/// exp(-|x|) I1(x): the power series, then the asymptotic one.
static Tensor besselI1e(Tensor X) {
  bool IsDouble = X.bits() == 64;
  double Boundary = IsDouble ? 16 : 10;
  SmallVector<double> Near = {0.5}, Far = {1};
  for (double K = 1; K <= (IsDouble ? 32 : 18); ++K)
    Near.push_back(Near.back() * Boundary * Boundary / (4 * K * (K + 1)));
  for (double K = 1; K <= (IsDouble ? 16 : 7); ++K)
    Far.push_back(Far.back() * ((2 * K - 1) * (2 * K - 1) - 4) /
                  (8 * K * Boundary));
  Tensor A = abs(X);
  return select(A <= Boundary,
                evaluatePolynomial(A * A * (1 / (Boundary * Boundary)), Near) *
                    X * apply<ExpOp>(-A),
                apply<SignOp>(X) * evaluatePolynomial(Boundary / A, Far) *
                    apply<RsqrtOp>(2 * pi * A));
}

template <typename OpT, Tensor (*Function)(Tensor)>
static Tensors expandUnary(TensorBuilder &B, OpT Op) {
  Tensor X = B(Op.getOperand());
  return {Function(widen(X)).convert(X.element())};
}

template <typename OpT, Tensor (*Function)(Tensor, Tensor)>
static Tensors expandBinary(TensorBuilder &B, OpT Op) {
  Tensor X = B(Op.getLhs()), Y = B(Op.getRhs());
  return {Function(widen(X), widen(Y)).convert(X.element())};
}

void addSpecialFunctionRules(RuleSet &Rules) {
  Rules.addAll(expandUnary<chlo::LgammaOp, lgamma>,
               expandUnary<chlo::DigammaOp, digamma>,
               expandUnary<chlo::ErfInvOp, erfInv>,
               expandUnary<chlo::BesselI1eOp, besselI1e>,
               expandBinary<chlo::ZetaOp, zeta>,
               expandBinary<chlo::PolygammaOp, polygamma>);
}

} // namespace tile::stablehlo
