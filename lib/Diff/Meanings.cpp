//===- Meanings.cpp - Values as expressions that two programs share -------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Meanings.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tile::diff {

namespace {
enum class Role : uint8_t {
  Opaque,
  Constant,
  Identity,
  Add,
  Subtract,
  Multiply,
  Shift,
  FloorDivide,
  Divide,
  Remainder
};
} // namespace

static bool isIndex(Type Ty) {
  auto Tensor = dyn_cast<RankedTensorType>(Ty);
  return (Tensor && Tensor.getRank() == 0 ? Tensor.getElementType() : Ty)
      .isIntOrIndex();
}

static bool isTrivialBroadcast(Operation *Op) {
  if (!isa<vector::BroadcastOp, stablehlo::BroadcastOp>(Op) ||
      Op->getOperand(0).getType() != Op->getResult(0).getType())
    return false;
  auto InDimensions = dyn_cast<stablehlo::BroadcastOp>(Op);
  return !InDimensions ||
         llvm::is_sorted(InDimensions.getBroadcastDimensions());
}

static Role getRole(Operation *Op) {
  if (Op->getNumResults() != 1)
    return Role::Opaque;
  if (Attribute Value;
      matchPattern(Op, m_Constant(&Value)) && isa<TypedAttr>(Value))
    return Role::Constant;
  if (isTrivialBroadcast(Op))
    return Role::Identity;
  if (!isIndex(Op->getResult(0).getType()))
    return Role::Opaque;
  StringRef Name = Op->getName().getStringRef();
  // Tile's indices have 32 bits.
  if (Name == "arith.index_cast" &&
      (Op->getOperand(0).getType().isInteger(32) ||
       Op->getResult(0).getType().isInteger(32)))
    return Role::Identity;
  return llvm::StringSwitch<Role>(Name)
      .Cases({"arith.addi", "llvm.add", "stablehlo.add"}, Role::Add)
      .Cases({"arith.subi", "llvm.sub", "stablehlo.subtract"}, Role::Subtract)
      .Cases({"arith.muli", "llvm.mul", "stablehlo.multiply"}, Role::Multiply)
      .Cases({"arith.shli", "llvm.shl"}, Role::Shift)
      .Case("arith.floordivsi", Role::FloorDivide)
      .Cases({"arith.divsi", "llvm.sdiv"}, Role::Divide)
      .Cases({"arith.remsi", "llvm.srem"}, Role::Remainder)
      .Default(Role::Opaque);
}

bool isTransparent(Operation *Op) {
  Role Found = getRole(Op);
  // StableHLO adds booleans with `or`.
  return Found != Role::Opaque &&
         (Found <= Role::Identity ||
          !getElementTypeOrSelf(Op->getResult(0)).isInteger(1));
}

Meanings::Meanings(Both<Operation *> Scopes)
    : Context(Scopes[0]->getContext()), Simplifier(Context) {
  IndexAnalysis Analysis;
  for (auto [Side, Scope] : llvm::enumerate(Scopes)) {
    size_t Count = 0;
    auto Number = [&](ValueRange Values) {
      for (Value V : Values) {
        if (Count == Symbols.size())
          addSymbol({}, V.getType().isIntOrIndex() ? Analysis.getFacts(V)
                                                   : IndexFacts());
        Symbols[Count].Values[Side] = V;
        Exprs[V] = getAffineSymbolExpr(Count++, Context);
      }
    };
    Scope->walk<WalkOrder::PreOrder>([&](Operation *Op) {
      if (!isTransparent(Op))
        Number(Op->getResults());
      for (Region &Body : Op->getRegions())
        for (Block &Part : Body)
          Number(Part.getArguments());
    });
  }
  // In this order, long chains need no deep recursion.
  for (Operation *Scope : Scopes)
    Scope->walk([&](Operation *Op) {
      if (isTransparent(Op))
        get(Op->getResult(0));
    });
}

AffineExpr Meanings::addSymbol(const Symbol &New, IndexFacts Facts) {
  Symbols.push_back(New);
  return Simplifier.addSymbol(Facts);
}

AffineExpr Meanings::getAtom(const Atom &Definition) {
  AffineExpr &Known = Atoms[Definition];
  if (!Known)
    Known = addSymbol({.Definition = Definition});
  return Known;
}

static unsigned getFirstSymbol(AffineExpr Expr) {
  while (auto Binary = dyn_cast<AffineBinaryOpExpr>(Expr))
    Expr = Binary.getLHS();
  auto Symbol = dyn_cast<AffineSymbolExpr>(Expr);
  return Symbol ? Symbol.getPosition() : UINT_MAX;
}

static void collectTerms(AffineExpr Expr, SmallVectorImpl<AffineExpr> &Terms) {
  for (; Expr.getKind() == AffineExprKind::Add;
       Expr = cast<AffineBinaryOpExpr>(Expr).getLHS())
    collectTerms(cast<AffineBinaryOpExpr>(Expr).getRHS(), Terms);
  Terms.push_back(Expr);
}

/// Gives equal sums one form, so that they can be operands of equal atoms.
AffineExpr Meanings::normalize(AffineExpr Expr) const {
  SmallVector<AffineExpr> Terms;
  collectTerms(Simplifier.simplify(Expr), Terms);
  llvm::sort(Terms, [](AffineExpr A, AffineExpr B) {
    return getFirstSymbol(A) < getFirstSymbol(B);
  });
  return llvm::accumulate(Terms, getAffineConstantExpr(0, Context));
}

/// Numbers up to this can be multiplied without overflow.
static bool isSmall(AffineExpr Expr) {
  return !Expr.walk([](AffineExpr Part) {
                auto Number = dyn_cast<AffineConstantExpr>(Part);
                return Number && !llvm::isInt<32>(Number.getValue())
                           ? WalkResult::interrupt()
                           : WalkResult::advance();
              })
              .wasInterrupted();
}

AffineExpr Meanings::compute(Operation *Op) {
  Role Kind = getRole(Op);
  if (Kind == Role::Identity)
    return get(Op->getOperand(0));
  if (Kind == Role::Constant) {
    APInt Number;
    Attribute Whole;
    matchPattern(Op, m_Constant(&Whole));
    if (isIndex(Op->getResult(0).getType()) &&
        matchPattern(Whole, m_ConstantInt(&Number)) && Number.isSignedIntN(32))
      return getAffineConstantExpr(Number.getSExtValue(), Context);
    return getAtom({Whole, {}, {}});
  }

  AffineExpr A = get(Op->getOperand(0)), B = get(Op->getOperand(1));
  if ((Kind == Role::Add || Kind == Role::Multiply) &&
      getFirstSymbol(B) < getFirstSymbol(A))
    std::swap(A, B);
  auto Known = dyn_cast<AffineConstantExpr>(B);
  int64_t Number = Known ? Known.getValue() : -1;
  // Division that truncates is the same as that which rounds down only here.
  IndexFacts Facts = Simplifier.getFacts(A);
  bool RoundsDown =
      Number > 0 && (Kind == Role::FloorDivide || Facts.Min >= 0 ||
                     Facts.isMultipleOf(Number));
  if (isSmall(A) && isSmall(B)) {
    if (Kind == Role::Add || Kind == Role::Subtract)
      return normalize(Kind == Role::Add ? A + B : A - B);
    if (Kind == Role::Multiply && Known)
      return normalize(A * B);
    if (Kind == Role::Shift && Number >= 0 && Number < 31)
      return normalize(A * (int64_t(1) << Number));
    if (Kind >= Role::FloorDivide && RoundsDown)
      return normalize(Kind == Role::Remainder ? A % B : A.floorDiv(B));
  }
  return getAtom({Op->getName().getIdentifier(), A, B});
}

AffineExpr Meanings::get(Value V) {
  if (AffineExpr Known = Exprs.lookup(V))
    return Known;
  // A graph region may define a value in terms of itself.
  Exprs[V] = getAtom({UnitAttr::get(Context), {}, {}});
  AffineExpr Result = compute(V.getDefiningOp());
  return Exprs[V] = Result;
}

bool Meanings::isSame(AffineExpr A, AffineExpr B) const {
  return A == B ||
         (isSmall(A) && isSmall(B) && Simplifier.simplify(A - B) == 0);
}

std::string Meanings::spell(AffineExpr Expr, Namer Name, unsigned Depth) const {
  constexpr unsigned MaxDepth = 3;
  // MLIR prints symbol N as "sN", and prints no other word with an s in it.
  std::string Printed = llvm::formatv("{0}", Expr), Text;
  StringRef Rest = Printed;
  while (Rest.contains('s')) {
    Text += Rest.split('s').first;
    Rest = Rest.split('s').second;
    size_t Number = 0;
    Rest.consumeInteger(10, Number);
    const auto &[Head, A, B] = Symbols[Number].Definition;
    if (!Head)
      Text += Name(Symbols[Number].Values);
    else if (!A)
      Text += llvm::formatv("{0}", Head);
    else if (Depth == MaxDepth)
      Text += "...";
    else
      Text +=
          llvm::formatv("{0}({1}, {2})", cast<StringAttr>(Head).getValue(),
                        spell(A, Name, Depth + 1), spell(B, Name, Depth + 1));
  }
  return Text + Rest.str();
}

} // namespace tile::diff
