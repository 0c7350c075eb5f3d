//===- OrderDimensions.cpp - Layouts across a program ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A tensor's layout is the order of its dimensions, whose last two are tiled.
// This pass changes the order of tensors between two transposes, where that
// leaves fewer of those or less padding. It only adds transposes; the
// decomposition then merges them with their neighbours.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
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

/// The tensor that takes the order of the one that \p Use reads, or null.
static Value getFollower(OpOperand &Use) {
  Operation *User = Use.getOwner();
  if (User->hasTrait<Elementwise>())
    return User->getResult(0);
  auto Loop =
      dyn_cast<WhileOp>(isa<ReturnOp>(User) ? User->getParentOp() : User);
  return Loop && User->getParentRegion() != &Loop.getCond()
             ? Loop.getResult(Use.getOperandNumber())
             : nullptr;
}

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

namespace {
/// Tensors that elementwise operations and loops connect, which share an order.
class Family {
public:
  explicit Family(Value First);

  ArrayRef<Value> getMembers() const { return Members.getArrayRef(); }
  /// The orders that make one of the transposes around it vanish.
  SmallVector<DimVector> getCandidates() const;
  double getCost(Dims Order) const;
  void reorder(Dims Order);

private:
  void add(Value Member);

  SetVector<Value> Members;
  /// The uses that bring other tensors in, and that take members out.
  SmallVector<OpOperand *> Entries, Exits;
};
} // namespace

static bool isFlexible(Value X) {
  Operation *Op = X.getDefiningOp();
  return Op ? Op->hasTrait<Elementwise>() || isa<WhileOp>(Op)
            : isa<WhileOp>(X.getParentBlock()->getParentOp());
}

void Family::add(Value Member) {
  if (auto Argument = dyn_cast<BlockArgument>(Member))
    Member =
        Argument.getOwner()->getParentOp()->getResult(Argument.getArgNumber());
  auto Loop = Member.getDefiningOp<WhileOp>();
  if (Members.insert(Member) && Loop)
    for (Region &Part : Loop->getRegions())
      Members.insert(
          Part.getArgument(cast<OpResult>(Member).getResultNumber()));
}

Family::Family(Value First) {
  add(First);
  for (size_t Next = 0; Next != Members.size(); ++Next) {
    Value Member = Members[Next];
    for (OpOperand &Use : Member.getUses()) {
      if (Value Follower = getFollower(Use))
        add(Follower);
      else
        Exits.push_back(&Use);
    }
    SmallVector<OpOperand *> Sources;
    if (auto Loop = Member.getDefiningOp<WhileOp>()) {
      unsigned Position = cast<OpResult>(Member).getResultNumber();
      Sources = {&Loop->getOpOperand(Position),
                 &Loop.getBody().front().back().getOpOperand(Position)};
    } else if (Operation *Op = Member.getDefiningOp()) {
      llvm::append_range(Sources,
                         llvm::make_pointer_range(Op->getOpOperands()));
    }
    for (OpOperand *Use : Sources) {
      if (isFlexible(Use->get()))
        add(Use->get());
      else
        Entries.push_back(Use);
    }
  }
}

SmallVector<DimVector> Family::getCandidates() const {
  SmallVector<DimVector> Orders;
  for (OpOperand *Use : Entries)
    if (auto Transpose = Use->get().getDefiningOp<TransposeOp>())
      Orders.push_back(invertPermutationVector(Transpose.getPermutation()));
  for (OpOperand *Use : Exits)
    if (auto Transpose = dyn_cast<TransposeOp>(Use->getOwner()))
      Orders.emplace_back(Transpose.getPermutation());
  llvm::sort(Orders);
  Orders.erase(llvm::unique(Orders), Orders.end());
  return Orders;
}

double Family::getCost(Dims Order) const {
  // A tensor that a loop carries is loaded and stored in every trip.
  constexpr double CarriedCost = 2;
  DimVector Back = invertPermutationVector(Order);
  double Registers = countRegisters(pick(getShape(Members[0]), Order)),
         Cost = 0;
  for (Value Member : Members)
    Cost += Registers * getWeight(Member.getParentBlock()) *
            (isa<BlockArgument>(Member) ? CarriedCost : 1);
  DenseSet<Value> Counted;
  for (OpOperand *Use : Entries) {
    Value X = Use->get();
    if (!Counted.insert(X).second || getSplat(X) ||
        isa_and_present<BroadcastOp, IotaOp>(X.getDefiningOp()))
      continue;
    auto Transpose = X.getDefiningOp<TransposeOp>();
    Cost +=
        getWeight(X.getParentBlock()) *
        (Transpose ? getTransposeCost(Transpose.getOperand(),
                                      pick(Transpose.getPermutation(), Order))
                   : getTransposeCost(X, Order));
  }
  for (OpOperand *Use : Exits) {
    Operation *User = Use->getOwner();
    double Weight = getWeight(User->getBlock());
    if (auto Transpose = dyn_cast<TransposeOp>(User))
      Cost += Weight * getTransposeCost(Transpose,
                                        invertPermutationVector(pick(
                                            Back, Transpose.getPermutation())));
    else if (!isa<ReduceOp>(User) && Counted.insert(Use->get()).second)
      Cost += Weight * getTransposeCost(Use->get(), Order);
  }
  return Cost;
}

void Family::reorder(Dims Order) {
  for (Value Member : Members)
    Member.setType(cast<ShapedType>(Member.getType())
                       .clone(pick(getShape(Member), Order)));
  OpBuilder Builder(Members[0].getContext());
  auto Transpose = [&](ArrayRef<OpOperand *> Uses, Dims Permutation) {
    for (OpOperand *Use : Uses) {
      Builder.setInsertionPointAfterValue(Use->get());
      TensorBuilder B(Builder, Use->getOwner()->getLoc());
      Use->set(B(Use->get()).transpose(Permutation));
    }
  };
  Transpose(Entries, Order);
  Transpose(Exits, invertPermutationVector(Order));
}

static LogicalResult orderDimensions(func::FuncOp Entry) {
  SmallVector<Value> Tensors;
  Entry.walk([&](Operation *Op) {
    for (Value Result : Op->getResults())
      if (getRank(Result) > 1 && !isEmpty(Result) && isFlexible(Result))
        Tensors.push_back(Result);
  });
  DenseSet<Value> Seen;
  for (Value First : Tensors) {
    if (Seen.contains(First))
      continue;
    Family Related(First);
    Seen.insert_range(Related.getMembers());
    DimVector Best = getRange(0, getRank(First));
    double Least = Related.getCost(Best) * Tuning::MaxReorderedCost;
    for (const DimVector &Order : Related.getCandidates())
      if (double Cost = Related.getCost(Order); Cost < Least)
        std::tie(Best, Least) = std::pair(Order, Cost);
    if (llvm::is_sorted(Best))
      continue;
    TILE_TRACE("{0} tensors around {1} take the order {2:$[,]}",
               Related.getMembers().size(), formatLine(First.getLoc()),
               llvm::iterator_range(Best));
    Related.reorder(Best);
  }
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
