//===- Complex.cpp - Functions of complex numbers -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Complex.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tile::stablehlo {

static Complex operator+(Complex X, Complex Y) {
  return {X.Re + Y.Re, X.Im + Y.Im};
}
static Complex operator+(Complex X, double Real) { return {X.Re + Real, X.Im}; }
static Complex operator-(Complex X) { return {-X.Re, -X.Im}; }
static Complex operator*(Complex X, Complex Y) {
  return {X.Re * Y.Re - X.Im * Y.Im, X.Re * Y.Im + X.Im * Y.Re};
}
static Complex select(Tensor Condition, Complex X, Complex Y) {
  return {select(Condition, X.Re, Y.Re), select(Condition, X.Im, Y.Im)};
}
static Complex getReal(Complex Like, double Number) {
  return {Like.Re.like(Number), Like.Re.like(0)};
}
static Tensor isZero(Complex Z) { return eq(Z.Re, 0) & eq(Z.Im, 0); }
static Tensor isInfinite(Complex Z) {
  return eq(Z.Re.abs(), INFINITY) | eq(Z.Im.abs(), INFINITY);
}
/// Times i, and over i.
static Complex turnLeft(Complex Z) { return {-Z.Im, Z.Re}; }
static Complex turnRight(Complex Z) { return {Z.Im, -Z.Re}; }

/// Smith's method, which squares nothing.
static Complex operator/(Complex X, Complex Y) {
  Tensor IsSteep = Y.Re.abs() < Y.Im.abs();
  Complex Top = select(IsSteep, turnRight(X), X);
  Complex Bottom = select(IsSteep, turnRight(Y), Y);
  Tensor Slope = select(eq(Bottom.Im, 0), 0, Bottom.Im / Bottom.Re);
  Tensor Divisor = Bottom.Re + Bottom.Im * Slope;
  Complex Quotient = {(Top.Re + Top.Im * Slope) / Divisor,
                      (Top.Im - Top.Re * Slope) / Divisor};
  return select(isInfinite(Y) & (X.Re.abs() < INFINITY) &
                    (X.Im.abs() < INFINITY),
                getReal(X, 0), Quotient);
}

/// The greater part's size, and the square of the other's share of that.
static std::pair<Tensor, Tensor> compareParts(Complex Z) {
  Tensor Most = maximum(Z.Re.abs(), Z.Im.abs());
  Tensor Share = minimum(Z.Re.abs(), Z.Im.abs()) / Most;
  return {select(isInfinite(Z), INFINITY, Most),
          select(Share >= 0, Share * Share, 0)};
}

static Tensor estimateModulus(Complex Z) {
  auto [Most, Square] = compareParts(Z);
  return Most * apply<SqrtOp>(1 + Square);
}

/// What rounding takes from the product of two numbers near 1, after Dekker.
static Tensor getProductError(Tensor X, Tensor Y) {
  auto Halve = [](Tensor Whole) {
    double Unit = Whole.bits() == 64 ? 0x1p27 : 0x1p12;
    Tensor Upper =
        ((Whole.asSigned() + Unit / 2) & -Unit).bitcast(Whole.element());
    return std::pair(Upper, Whole - Upper);
  };
  auto [X1, X2] = Halve(X);
  auto [Y1, Y2] = Halve(Y);
  return X1 * Y1 - X * Y + X1 * Y2 + X2 * Y1 + X2 * Y2;
}

/// A power of 2 that brings the greater part of \p Z near 1, and its inverse.
static std::pair<Tensor, Tensor> findScale(Complex Z) {
  Tensor Most = maximum(Z.Re.abs(), Z.Im.abs());
  double Limit = Most.bits() == 64 ? 0x1p1000 : 0x1p120;
  Tensor Power =
      select(Most < Limit, maximum(Most, 1 / Limit), Limit).asSigned() &
      Most.like(INFINITY).asSigned();
  return {(Most.like(2).asSigned() - Power + Most.like(0.5).asSigned())
              .bitcast(Most.element()),
          Power.bitcast(Most.element())};
}

/// One exact correction rounds it properly in almost every case.
Tensor getModulus(Complex Z) {
  auto [Down, Up] = findScale(Z);
  Tensor Large = maximum(Z.Re.abs(), Z.Im.abs()) * Down;
  Tensor Small = minimum(Z.Re.abs(), Z.Im.abs()) * Down;
  Tensor Sum = Large * Large + Small * Small, Root = apply<SqrtOp>(Sum);
  Tensor Excess = (Sum - Root * Root) + (Large * Large - Sum + Small * Small) +
                  (getProductError(Large, Large) +
                   getProductError(Small, Small) - getProductError(Root, Root));
  Root = select(isZero(Z), 0, Root + Excess / (Root + Root));
  return select(isInfinite(Z), INFINITY, Root * Up);
}

Tensor compareComplex(Direction How, Complex X, Complex Y) {
  return select(eq(X.Re, Y.Re), compare(How, X.Im, Y.Im),
                compare(How, X.Re, Y.Re));
}

static Complex exp(Complex Z) {
  // The modulus may overflow where a part does not.
  Tensor Root = apply<ExpOp>(Z.Re * 0.5);
  return {Root * apply<CosOp>(Z.Im) * Root,
          select(eq(Z.Im, 0), Z.Im, Root * apply<SinOp>(Z.Im) * Root)};
}

static Complex expm1(Complex Z) {
  Tensor Excess = apply<Expm1Op>(Z.Re), Half = apply<SinOp>(Z.Im * 0.5);
  return {Excess * apply<CosOp>(Z.Im) - 2 * Half * Half,
          select(eq(Z.Im, 0), Z.Im, (Excess + 1) * apply<SinOp>(Z.Im))};
}

static Complex log(Complex Z) {
  auto [Most, Square] = compareParts(Z);
  return {apply<LogOp>(Most) + 0.5 * apply<Log1pOp>(Square),
          apply<Atan2Op>(Z.Im, Z.Re)};
}

static Complex log1p(Complex Z) {
  Complex Far = log(Z + 1);
  Tensor Near = 0.5 * apply<Log1pOp>(Z.Re * (Z.Re + 2) + Z.Im * Z.Im);
  return {select(Z.Re.abs() + Z.Im.abs() < 0.5, Near, Far.Re), Far.Im};
}

static Complex sqrt(Complex Z) {
  Tensor Large = apply<SqrtOp>(estimateModulus(Z) * 0.5 + Z.Re.abs() * 0.5);
  Tensor Small = select(
      isZero(Z), 0,
      select(eq(Z.Im.abs(), INFINITY), INFINITY, Z.Im.abs() / (Large + Large)));
  return {select(Z.Re < 0, Small, Large),
          copySign(select(Z.Re < 0, Large, Small), Z.Im)};
}

static Complex rsqrt(Complex Z) {
  Complex Root = sqrt(Z);
  Tensor Size = estimateModulus(Z);
  return select(isZero(Z), Complex{Size.like(INFINITY), Size.like(NAN)},
                select(isInfinite(Z), getReal(Z, 0),
                       Complex{Root.Re / Size, -Root.Im / Size}));
}

static Complex pow(Complex X, Complex Y) {
  return select(isZero(Y), getReal(X, 1),
                select(isZero(X) & (Y.Re > 0), getReal(X, 0), exp(Y * log(X))));
}

static Complex sign(Complex Z) {
  Tensor Size = estimateModulus(Z);
  return select(isZero(Z), getReal(Z, 0), Complex{Z.Re / Size, Z.Im / Size});
}

static Complex sinh(Complex Z) {
  return {apply<chlo::SinhOp>(Z.Re) * apply<CosOp>(Z.Im),
          select(eq(Z.Im, 0), Z.Im,
                 apply<chlo::CoshOp>(Z.Re) * apply<SinOp>(Z.Im))};
}

static Complex cosh(Complex Z) {
  return {apply<chlo::CoshOp>(Z.Re) * apply<CosOp>(Z.Im),
          select(eq(Z.Im, 0), Z.Im,
                 apply<chlo::SinhOp>(Z.Re) * apply<SinOp>(Z.Im))};
}

static Complex tanh(Complex Z) {
  // Further out, the result is 1 to every digit, and the squares overflow.
  constexpr double Flat = 40;
  Tensor Sinh = apply<chlo::SinhOp>(minimum(maximum(Z.Re, -Flat), Flat));
  Tensor Cos = apply<CosOp>(Z.Im), Divisor = Sinh * Sinh + Cos * Cos;
  return {Sinh * apply<SqrtOp>(1 + Sinh * Sinh) / Divisor,
          apply<SinOp>(Z.Im) * Cos / Divisor};
}

// The inverses follow W. Kahan, "Branch cuts for complex elementary functions".
static Complex asin(Complex Z) {
  Complex Below = sqrt(-Z + 1), Above = sqrt(Z + 1);
  return {apply<Atan2Op>(Z.Re, Below.Re * Above.Re - Below.Im * Above.Im),
          apply<chlo::AsinhOp>(Below.Re * Above.Im - Below.Im * Above.Re)};
}

static Complex acos(Complex Z) {
  Complex Below = sqrt(-Z + 1), Above = sqrt(Z + 1);
  return {2 * apply<Atan2Op>(Below.Re, Above.Re),
          apply<chlo::AsinhOp>(Above.Re * Below.Im - Above.Im * Below.Re)};
}

static Complex acosh(Complex Z) {
  Complex Below = sqrt(Z + -1), Above = sqrt(Z + 1);
  return {apply<chlo::AsinhOp>(Below.Re * Above.Re + Below.Im * Above.Im),
          2 * apply<Atan2Op>(Below.Im, Above.Re)};
}

static Complex atanh(Complex Z) {
  Tensor Across = Z.Re.abs(), Gap = 1 - Across;
  return {
      copySign(0.25 * apply<Log1pOp>(4 * Across / (Gap * Gap + Z.Im * Z.Im)),
               Z.Re),
      0.5 * apply<Atan2Op>(2 * Z.Im, Gap * (1 + Across) - Z.Im * Z.Im)};
}

std::optional<Complex> applyComplex(Operation *Op, Complex X, Complex Y) {
  auto Choose = [&](Direction How) {
    return select(compareComplex(How, X, Y), X, Y);
  };
  return TypeSwitch<Operation *, std::optional<Complex>>(Op)
      .Case([&](AddOp) { return X + Y; })
      .Case([&](SubOp) { return Complex{X.Re - Y.Re, X.Im - Y.Im}; })
      .Case([&](NegOp) { return -X; })
      .Case<MulOp, chlo::SquareOp>([&](auto) { return X * Y; })
      .Case([&](DivOp) { return X / Y; })
      .Case([&](MaxOp) { return Choose(Direction::GE); })
      .Case([&](MinOp) { return Choose(Direction::LE); })
      .Case([&](SignOp) { return sign(X); })
      .Case([&](SqrtOp) { return sqrt(X); })
      .Case([&](RsqrtOp) { return rsqrt(X); })
      .Case([&](CbrtOp) { return pow(X, getReal(X, 1.0 / 3)); })
      .Case([&](PowOp) { return pow(X, Y); })
      .Case([&](ExpOp) { return exp(X); })
      .Case([&](Exp2Op) { return exp(X * getReal(X, llvm::numbers::ln2)); })
      .Case([&](Expm1Op) { return expm1(X); })
      .Case([&](LogOp) { return log(X); })
      .Case([&](Log2Op) { return log(X) * getReal(X, llvm::numbers::log2e); })
      .Case([&](Log1pOp) { return log1p(X); })
      .Case([&](LogisticOp) { return getReal(X, 1) / (exp(-X) + 1); })
      .Case([&](SinOp) { return turnRight(sinh(turnLeft(X))); })
      .Case([&](CosOp) { return cosh(turnLeft(X)); })
      .Case<TanOp, chlo::TanOp>(
          [&](auto) { return turnRight(tanh(turnLeft(X))); })
      .Case([&](chlo::SinhOp) { return sinh(X); })
      .Case([&](chlo::CoshOp) { return cosh(X); })
      .Case([&](TanhOp) { return tanh(X); })
      .Case([&](chlo::AsinOp) { return asin(X); })
      .Case([&](chlo::AcosOp) { return acos(X); })
      .Case([&](chlo::AtanOp) { return turnRight(atanh(turnLeft(X))); })
      .Case([&](chlo::AsinhOp) { return turnRight(asin(turnLeft(X))); })
      .Case([&](chlo::AcoshOp) { return acosh(X); })
      .Case([&](chlo::AtanhOp) { return atanh(X); })
      .Case([&](Atan2Op) {
        return turnRight(log((Y + turnLeft(X)) / sqrt(X * X + Y * Y)));
      })
      .Default(std::nullopt);
}

} // namespace tile::stablehlo
