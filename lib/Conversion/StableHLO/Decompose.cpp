//===- Decompose.cpp - Reduces a program to a small core ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What remains is elementwise arithmetic, data movement that can be tiled,
// dynamic slices, simple reductions, plain matrix products, lookups of rows,
// and control flow.
//
//===----------------------------------------------------------------------===//

#include "Refusals.h"
#include "Rules.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"

namespace tile {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile::stablehlo;

Tensors RuleSet::apply(TensorBuilder &B, Operation *Op) const {
  for (const auto &Rule : Rules)
    if (Tensors Results = Rule(B, Op); !Results.empty())
      return Results;
  return {};
}

namespace {

class ApplyRules : public RewritePattern {
public:
  explicit ApplyRules(MLIRContext *Context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, Context) {
    for (auto Add : {addSimplificationRules, addDoubleRules,
                     addDoubleFunctionRules, addElementwiseRules, addUnitRules,
                     addIntegerRules, addSpecialFunctionRules, addMovementRules,
                     addIndexingRules, addProductRules, addRaggedRules,
                     addConvolutionRules, addReductionRules, addSortRules})
      Add(Rules);
  }

  LogicalResult matchAndRewrite(Operation *Op,
                                PatternRewriter &Rewriter) const override {
    // A combiner's body is decomposed once it has been applied to tensors.
    if (!Op->getNumResults() || hasCombiners(Op->getParentOp()))
      return failure();
    TensorBuilder B(Rewriter, Op->getLoc());
    Tensors Results = Rules.apply(B, Op);
    if (Results.empty())
      return failure();
    Rewriter.replaceOp(Op, getValues(Results));
    return success();
  }

private:
  RuleSet Rules;
};

struct Decompose : tile::impl::DecomposePassBase<Decompose> {
  void runOnOperation() override;
};

} // namespace

static LogicalResult decompose(func::FuncOp Entry) {
  RewritePatternSet Patterns(Entry.getContext());
  Patterns.add<ApplyRules>(Entry.getContext());
  GreedyRewriteConfig Config;
  Config.setUseTopDownTraversal().setRegionSimplificationLevel(
      GreedySimplifyRegionLevel::Disabled);
  if (failed(applyPatternsGreedily(Entry, std::move(Patterns), Config)))
    return Entry.emitError("the decomposition did not finish");
  return success();
}

void Decompose::runOnOperation() {
  if (failed(transformEntry(getOperation(), decompose)))
    signalPassFailure();
}
