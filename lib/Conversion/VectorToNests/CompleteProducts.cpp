//===- CompleteProducts.cpp - Fill in skipped blocks of products ----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Causal attention often multiplies only the blocks on one side of a diagonal,
// and concatenates the results. Each block then has a short loop of its own,
// which nothing overlaps. Products of all the rows share their pipeline with
// the work around them.
//
// Skipped blocks are selected away after the product, not zeroed before it, so
// a NaN there reaches no result.
//
//===----------------------------------------------------------------------===//

#include "Patchwork.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Conversion/VectorToNests/Passes.h"
#include "tile/Cost/Costs.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Layout/Window.h"
#include "tile/Support/Trace.h"
#include <numeric>

#define DEBUG_TYPE "tile-complete-products"

namespace tile {
#define GEN_PASS_DEF_COMPLETEPRODUCTSPASS
#include "tile/Conversion/VectorToNests/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using arith::CmpIPredicate;
using Cell = Patchwork::Cell;

namespace {
class Completer {
public:
  Completer(const Patchwork &Work, tpu::ConcatenateOp Join)
      : Work(Work), Result(Join.getType()), B(Join.getLoc(), Join) {}

  bool plan() { return findGrid() && findDiagonal() && findDepths(); }
  bool isFaster() const;
  Value build();

private:
  bool findGrid();
  bool findDiagonal();
  bool findDepths();

  Value splat(int64_t Number);
  Value getTileNumbers(unsigned Dim);
  Value findFilled();

  const Patchwork &Work;
  VectorType Result;
  ImplicitLocOpBuilder B;
  /// The height and width of the tiles of a grid that every cell keeps to.
  std::array<int64_t, 2> Grid = {0, 0};
  /// A tile is filled if `Sign * (column - row)` of its corner exceeds `Limit`.
  int64_t Sign = 1, Limit = 0;
  /// Each length of a sum, and the first row that has it.
  std::map<int64_t, int64_t> Depths;
};
} // namespace

/// With whole registers in each tile, the conditions are scalars.
bool Completer::findGrid() {
  for (const Cell &Next : Work.getCells())
    for (auto [Edge, Size] : llvm::zip_equal(Grid, Next.Sizes))
      Edge = std::gcd(Edge, Size);
  return Grid[0] % nest::RegisterHeight == 0 &&
         (Grid[1] % nest::RegisterWidth == 0 ||
          Grid[1] == Result.getDimSize(1));
}

bool Completer::findDiagonal() {
  for (int64_t Side : {1, -1}) {
    int64_t Computed = INT64_MIN, Filled = INT64_MAX;
    for (const Cell &Next : Work.getCells()) {
      int64_t Corner = Next.Start[1] - Next.Start[0];
      for (int64_t Distance : {Corner - (Next.Sizes[0] - Grid[0]),
                               Corner + (Next.Sizes[1] - Grid[1])})
        if (Next.Depth > 0)
          Computed = std::max(Computed, Side * Distance);
        else
          Filled = std::min(Filled, Side * Distance);
    }
    std::tie(Sign, Limit) = std::pair(Side, Computed);
    if (Computed < Filled)
      return true;
  }
  return false;
}

/// Sums may only grow longer from row to row.
bool Completer::findDepths() {
  for (const Cell &Next : Work.getCells())
    if (Next.Depth > 0) {
      int64_t &First = Depths.try_emplace(Next.Depth, INT64_MAX).first->second;
      First = std::min(First, Next.Start[0]);
    }
  return llvm::all_of(Work.getCells(), [&](const Cell &Next) {
    return Next.Depth == 0 ||
           std::all_of(Depths.upper_bound(Next.Depth), Depths.end(),
                       [&](const auto &Longer) {
                         return Longer.second >= Next.Start[0] + Next.Sizes[0];
                       });
  });
}

bool Completer::isFaster() const {
  const Machine &Target = getMachine(Result.getContext());
  Costs Prices(Target);
  // At the least, the pieces are stored and loaded again before they are used.
  double Apart = double(Result.getNumElements()) / NumWords;
  for (const Cell &Next : Work.getCells())
    if (Next.Depth > 0)
      Apart +=
          Prices.getProductCycles(1, Next.Sizes[0], Next.Sizes[1], Next.Depth);
  // Each stretch of the sums takes whole squares, all in one pipeline.
  int64_t Padded = 0;
  for (int64_t Done = 0; int64_t Depth : llvm::make_first_range(Depths))
    Padded += int64_t(llvm::alignTo(Depth - std::exchange(Done, Depth),
                                    Target.getGeneration().MatrixEdge));
  return Prices.getProductCycles(1, Result.getDimSize(0), Result.getDimSize(1),
                                 Padded) <= Apart;
}

Value Completer::splat(int64_t Number) {
  return arith::ConstantOp::create(
      B, DenseElementsAttr::get(Result.clone(B.getI32Type()), int32_t(Number)));
}

Value Completer::getTileNumbers(unsigned Dim) {
  SmallVector<int64_t> Sizes(Result.getShape());
  Sizes[Dim] /= Grid[Dim];
  Sizes.insert(Sizes.begin() + Dim + 1, Grid[Dim]);
  Value Numbers = tpu::IotaOp::create(B, VectorType::get(Sizes, B.getI32Type()),
                                      ArrayRef<int32_t>(Dim));
  return vector::ShapeCastOp::create(B, Result.clone(B.getI32Type()), Numbers);
}

/// Without a sign, LLVM sees that no row lies before the first column.
Value Completer::findFilled() {
  int64_t Unit = std::gcd(Grid[0], Grid[1]);
  auto GetCorners = [&](unsigned Dim, int64_t Offset) {
    Value Numbers = getTileNumbers(Dim);
    Numbers = B.createOrFold<arith::MulIOp>(Numbers, splat(Grid[Dim] / Unit));
    return B.createOrFold<arith::AddIOp>(
        Numbers, splat(std::max<int64_t>(Offset / Unit, 0)));
  };
  Value Rows = GetCorners(0, Sign * Limit);
  return arith::CmpIOp::create(
      B, Sign > 0 ? CmpIPredicate::ugt : CmpIPredicate::ult,
      GetCorners(1, -Sign * Limit), Rows);
}

Value Completer::build() {
  Value Sum;
  for (int64_t Done = 0; auto [Depth, FirstRow] : Depths) {
    Value Term = Work.multiply(B, Result, std::exchange(Done, Depth), Depth);
    if (!Sum) {
      Sum = Term;
      continue;
    }
    Value Numbers = getTileNumbers(0);
    Value GoesOn = arith::CmpIOp::create(B, CmpIPredicate::sge, Numbers,
                                         splat(FirstRow / Grid[0]));
    Sum = arith::SelectOp::create(B, GoesOn,
                                  arith::AddFOp::create(B, Sum, Term), Sum);
  }
  Value Fill = Work.createFill(B, Result);
  return Fill ? arith::SelectOp::create(B, findFilled(), Fill, Sum) : Sum;
}

static void complete(tpu::ConcatenateOp Join) {
  std::optional<Patchwork> Work = Patchwork::match(Join);
  if (!Work)
    return;
  Completer Whole(*Work, Join);
  if (!Whole.plan() || !Whole.isFaster())
    return;
  TILE_TRACE("{0}: whole products replace {1} pieces",
             formatLine(Join.getLoc()), Work->getCells().size());
  Join.replaceAllUsesWith(Whole.build());
}

namespace {
struct CompleteProducts
    : tile::impl::CompleteProductsPassBase<CompleteProducts> {
  void runOnOperation() override {
    // The outermost concatenation comes first, and leaves its pieces dead.
    getOperation().walk([](Block *Ops) {
      for (Operation &Op : llvm::make_early_inc_range(llvm::reverse(*Ops))) {
        if (auto Join = dyn_cast<tpu::ConcatenateOp>(Op);
            Join && !Op.use_empty())
          complete(Join);
        if (isOpTriviallyDead(&Op))
          Op.erase();
      }
    });
  }
};
} // namespace
