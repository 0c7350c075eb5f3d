//===- SimplifyIndices.cpp - Scalar integers from their ranges ------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// JAX spells floor division and modulo as a truncating operation with a fix-up
// for negative operands. On grid and loop indices the ranges remove the fix-up,
// and often the division.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Indices.h"

namespace tile {
#define GEN_PASS_DEF_SIMPLIFYINDICESPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

/// Whether \p Condition says that \p Dividend % n is not 0 and that the signs
/// of the two differ, when the dividend is known not to be negative. Ranges
/// alone cannot tell, since they do not relate the remainder to the sign.
static bool isNeverTakenFixUp(Value Condition, IndexAnalysis &Analysis) {
  auto Both = Condition.getDefiningOp<arith::AndIOp>();
  if (!Both)
    return false;
  auto Signs = Both.getLhs().getDefiningOp<arith::CmpIOp>();
  auto Inexact = Both.getRhs().getDefiningOp<arith::CmpIOp>();
  if (!Signs || !Inexact || Signs.getPredicate() != arith::CmpIPredicate::ne ||
      Inexact.getPredicate() != arith::CmpIPredicate::ne ||
      !isOneInteger(Signs.getRhs()) || !isZeroInteger(Inexact.getRhs()))
    return false;
  auto Remainder = Inexact.getLhs().getDefiningOp<arith::RemSIOp>();
  auto Sign = Signs.getLhs().getDefiningOp<arith::ExtUIOp>();
  auto Positive = Sign ? Sign.getIn().getDefiningOp<arith::CmpIOp>() : nullptr;
  return Remainder && Positive &&
         Positive.getPredicate() == arith::CmpIPredicate::sgt &&
         Positive.getLhs() == Remainder.getLhs() &&
         isZeroInteger(Positive.getRhs()) &&
         Analysis.getFacts(Remainder.getLhs()).Min >= 0;
}

/// A simpler value than the scalar result of \p Op, or null.
static Value simplifyScalar(Operation *Op, IndexAnalysis &Analysis) {
  Value Result = Op->getResult(0);
  IndexBuilder Builder(Op);
  if (std::optional<APInt> Known = Analysis.getRange(Result).getConstantValue())
    return arith::ConstantOp::create(
        Builder, Builder.getIntegerAttr(Result.getType(), *Known));
  if (isNeverTakenFixUp(Result, Analysis))
    return Builder.emitBool(false);

  SmallVector<OpFoldResult> Folded;
  if (succeeded(Op->fold(Folded)) && !Folded.empty() && isa<Value>(Folded[0]))
    return cast<Value>(Folded[0]);
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(Op) &&
      Result.getType().isInteger(32))
    return Builder.emit(Builder.getExpr(Result));
  return nullptr;
}

static void inlineIfDecided(scf::IfOp Branch) {
  std::optional<int64_t> Condition = getConstantIntValue(Branch.getCondition());
  if (!Condition)
    return;
  IRRewriter Rewriter(Branch);
  if (Block *Taken = *Condition ? Branch.thenBlock() : Branch.elseBlock()) {
    Operation *Yield = Taken->getTerminator();
    Rewriter.inlineBlockBefore(Taken, Branch);
    Rewriter.replaceAllOpUsesWith(Branch, Yield->getOperands());
    Rewriter.eraseOp(Yield);
  }
  Rewriter.eraseOp(Branch);
}

/// JAX repeats a loop's body in a second loop for what unrolling leaves over,
/// even where that is nothing.
static void eraseIfEmpty(scf::ForOp Loop) {
  IndexBuilder Builder(Loop);
  if (Builder.getExpr(Loop.getLowerBound()) ==
      Builder.getExpr(Loop.getUpperBound()))
    IRRewriter(Loop).replaceOp(Loop, Loop.getInitArgs());
}

namespace {
struct SimplifyIndices : tile::impl::SimplifyIndicesPassBase<SimplifyIndices> {
  void runOnOperation() override {
    // Nothing is erased while the analysis lives; CSE removes what is unused.
    IndexAnalysis Analysis;
    getOperation().walk([&](Operation *Op) {
      if (!isa<arith::ArithDialect, tpu::TPUDialect>(Op->getDialect()) ||
          Op->getNumResults() != 1 || isa<arith::ConstantOp>(Op) ||
          !Op->getResult(0).getType().isSignlessIntOrIndex())
        return;
      Value Simpler = simplifyScalar(Op, Analysis);
      if (Simpler && Simpler != Op->getResult(0))
        Op->getResult(0).replaceAllUsesWith(Simpler);
    });
    getOperation().walk(inlineIfDecided);
    getOperation().walk(eraseIfEmpty);
  }
};
} // namespace
