//===- OrderDimensions.cpp - Layouts across a program ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A tensor's layout is the order of its dimensions, whose last two are tiled.
// This pass changes the order of each family of tensors, where that leaves
// fewer transposes or less padding. It only adds transposes; the
// decomposition then merges them with their neighbours.
//
//===----------------------------------------------------------------------===//

#include "Family.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Cost/Costs.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Support/Trace.h"

#define DEBUG_TYPE "stablehlo-order-dimensions"

namespace tile {
#define GEN_PASS_DEF_ORDERDIMENSIONSPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::stablehlo;

/// Work in a loop counts for several trips.
static double getWeight(Block *Place) {
  double Weight = 1;
  for (Operation *Op = Place->getParentOp(); Op; Op = Op->getParentOp())
    Weight *= isa<WhileOp>(Op) ? Tuning::AssumedTrips : 1;
  return Weight;
}

/// In vector instructions.
static double getTransposeCost(Value X, Dims Order) {
  Dims Shape = getShape(X);
  DimVector Long = llvm::filter_to_vector(
      Order, [&](int64_t Dim) { return Shape[Dim] > 1; });
  if (llvm::is_sorted(Long))
    return 0;
  double Each = Long.back() == *llvm::max_element(Long)
                    ? 1
                    : Costs(getMachine(X.getContext())).getCrossLane();
  return Each *
         double(countRegisters(Shape) + countRegisters(pick(Shape, Order)));
}

static DimVector swapLastTwo(int64_t Rank) {
  return moveDim(Rank, Rank - 1, Rank - 2);
}

/// The matrix units take their weights either way round.
static bool isWeights(OpOperand *Use) {
  return isa<DotGeneralOp>(Use->getOwner()) && Use->getOperandNumber() == 1;
}

/// Whether \p X is a product that gives its transpose for nothing, once its
/// operands have changed places.
static bool isReversible(Value X) {
  auto Dot = X.getDefiningOp<DotGeneralOp>();
  return Dot && X.hasOneUse() && getRank(Dot.getRhs()) == getRank(X) &&
         Dot.getDotDimensionNumbers().getRhsContractingDimensions() ==
             Dims(getRank(X) - 1);
}

/// The orders that make one of the transposes around \p Related vanish, or that
/// have much less padding.
static SmallVector<DimVector> getCandidates(const Family &Related) {
  SmallVector<DimVector> Orders;
  Dims Shape = Related.getShape();
  for (int64_t Dim : llvm::seq(std::ssize(Shape)))
    for (size_t Tiled : {Shape.size() - 1, Shape.size() - 2})
      if (DimVector Order = moveDim(Shape.size(), Dim, Tiled);
          2 * countRegisters(pick(Shape, Order)) <= countRegisters(Shape))
        Orders.push_back(Order);
  if (llvm::any_of(Related.Exits, isWeights))
    Orders.push_back(swapLastTwo(Shape.size()));
  for (OpOperand *Use : Related.Entries)
    if (auto Transpose = Use->get().getDefiningOp<TransposeOp>())
      Orders.push_back(invertPermutationVector(Transpose.getPermutation()));
  for (OpOperand *Use : Related.Exits)
    if (auto Transpose = dyn_cast<TransposeOp>(Use->getOwner()))
      Orders.emplace_back(Transpose.getPermutation());
  llvm::sort(Orders);
  Orders.erase(llvm::unique(Orders), Orders.end());
  return Orders;
}

/// A reduction or a broadcast of lanes takes a cross-lane operation for every
/// 8 elements of its smaller side.
static double getCrossLaneCost(Value Small, bool CrossesLanes) {
  int64_t NumOperations = llvm::product_of(getShape(Small)) / NumSublanes;
  return CrossesLanes *
         double(Costs(getMachine(Small.getContext())).getCrossLane()) *
         double(NumOperations);
}

static double getCost(const Family &Related, Dims Order) {
  // A tensor that a loop carries is loaded and stored in every trip.
  constexpr double CarriedCost = 2;
  DimVector Back = invertPermutationVector(Order);
  double Cost = 0;
  for (Value Member : Related.Members)
    Cost += double(countRegisters(pick(getShape(Member), Order))) *
            getWeight(Member.getParentBlock()) *
            (isa<BlockArgument>(Member) ? CarriedCost : 1);
  DenseSet<Value> Counted;
  bool IsSwap = Order == Dims(swapLastTwo(Order.size()));
  for (OpOperand *Use : Related.Entries) {
    Value X = Use->get();
    if (!Counted.insert(X).second || getSplat(X) || X.getDefiningOp<IotaOp>() ||
        (IsSwap && isReversible(X)))
      continue;
    if (auto Spread = X.getDefiningOp<BroadcastOp>()) {
      Cost +=
          getWeight(X.getParentBlock()) *
          getCrossLaneCost(Spread.getOperand(),
                           !llvm::is_contained(Spread.getBroadcastDimensions(),
                                               Order.back()));
      continue;
    }
    auto Transpose = X.getDefiningOp<TransposeOp>();
    Cost +=
        getWeight(X.getParentBlock()) *
        (Transpose ? getTransposeCost(Transpose.getOperand(),
                                      pick(Transpose.getPermutation(), Order))
                   : getTransposeCost(X, Order));
  }
  for (OpOperand *Use : Related.Exits) {
    Operation *User = Use->getOwner();
    double Weight = getWeight(User->getBlock());
    if (auto Transpose = dyn_cast<TransposeOp>(User))
      Cost += Weight * getTransposeCost(Transpose,
                                        invertPermutationVector(pick(
                                            Back, Transpose.getPermutation())));
    else if (auto Reduce = dyn_cast<ReduceOp>(User))
      Cost +=
          Weight * getCrossLaneCost(Reduce.getResult(0),
                                    llvm::is_contained(Reduce.getDimensions(),
                                                       Order.back()));
    else if (!(IsSwap && isWeights(Use)) && Counted.insert(Use->get()).second)
      Cost += Weight * getTransposeCost(Use->get(), Order);
  }
  return Cost;
}

static void reorder(Family &Related) {
  DimVector Best = getRange(0, Related.getShape().size());
  double Least = getCost(Related, Best) * Tuning::MaxReorderedCost;
  for (const DimVector &Order : getCandidates(Related))
    if (double Cost = getCost(Related, Order); Cost < Least)
      std::tie(Best, Least) = std::pair(Order, Cost);
  if (llvm::is_sorted(Best))
    return;
  TILE_TRACE("{0} tensors around {1} take the order {2:$[,]}",
             Related.Members.size(), formatLine(Related.Members[0].getLoc()),
             llvm::iterator_range(Best));
  Related.permute(Best);
}

/// What it costs to multiply the other way round, so as to give the transpose.
/// The matrix units must not take longer for it.
static double getTurningCost(DotGeneralOp Dot) {
  DotDimsAttr N = Dot.getDotDimensionNumbers();
  int64_t Last = getRank(Dot) - 1, Inner = N.getLhsContractingDimensions()[0];
  int64_t Rows = getShape(Dot)[Last - 1], Columns = getShape(Dot)[Last];
  int64_t Depth = getShape(Dot.getLhs())[Inner];
  Costs Model(getMachine(Dot.getContext()));
  if (Model.getProductCycles(1, Columns, Rows, Depth) >
      Model.getProductCycles(1, Rows, Columns, Depth))
    return INFINITY;
  return N.getRhsContractingDimensions()[0] == Last
             ? 0
             : getWeight(Dot->getBlock()) *
                   getTransposeCost(Dot.getRhs(), swapLastTwo(Last + 1)) / 2;
}

static void turn(DotGeneralOp Dot, bool IsLhsTurned) {
  DotDimsAttr N = Dot.getDotDimensionNumbers();
  int64_t Inner = N.getLhsContractingDimensions()[0];
  Dot.setDotDimensionNumbersAttr(DotDimsAttr::get(
      Dot.getContext(), N.getRhsBatchingDimensions(),
      N.getLhsBatchingDimensions(), N.getRhsContractingDimensions(),
      IsLhsTurned ? swapLastTwo(getRank(Dot))[Inner] : Inner));
  Dot->setOperands({Dot.getRhs(), Dot.getLhs()});
}

/// Transposes all the work from \p First on, products included. Short rows of
/// scores then become columns, which are reduced and scaled without crossing
/// lanes.
static void turnProducts(DotGeneralOp First, DenseSet<Value> &Seen) {
  Family Related(First);
  Seen.insert_range(Related.Members);
  // Otherwise a pipeline of rows hides the crossing.
  if (llvm::none_of(Related.Members, llvm::IsaPred<BlockArgument>) ||
      getShape(First).back() > 2 * NumLanes)
    return;
  DimVector Swap = swapLastTwo(getRank(First));
  SmallVector<std::pair<DotGeneralOp, bool>> Products;
  double Cost = getCost(Related, Swap);
  for (Value Member : Related.Members)
    if (auto Dot = Member.getDefiningOp<DotGeneralOp>()) {
      Products.emplace_back(Dot, Related.Members.contains(Dot.getLhs()));
      Cost += getTurningCost(Dot);
    }
  if (Cost >=
      Tuning::MaxReorderedCost * getCost(Related, getRange(0, Swap.size())))
    return;
  TILE_TRACE("{0} products from {1} on give their transposes", Products.size(),
             formatLine(First.getLoc()));
  Related.permute(Swap);
  for (auto [Dot, IsLhsTurned] : Products)
    turn(Dot, IsLhsTurned);
}

static LogicalResult orderDimensions(func::FuncOp Entry) {
  DenseSet<Value> Seen;
  Entry.walk([&](DotGeneralOp Dot) {
    if (isMatrixProduct(Dot) && !Seen.contains(Dot))
      turnProducts(Dot, Seen);
  });
  forEachFamily(Entry, mergeLanes);
  forEachFamily(Entry, reorder);
  return success();
}

namespace {
struct OrderDimensions : tile::impl::OrderDimensionsPassBase<OrderDimensions> {
  void runOnOperation() override {
    if (failed(transformEntry(getOperation(), orderDimensions)))
      signalPassFailure();
  }
};
} // namespace
