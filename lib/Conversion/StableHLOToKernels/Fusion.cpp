//===- Fusion.cpp - Groups operations into kernels ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fusion.h"
#include "CostModel.h"
#include "tile/Dialect/StableHLO/Ops.h"

using namespace mlir;
using namespace tile::stablehlo;

/// Each new member costs a walk over the others.
constexpr size_t MaxFusedOperations = 400;

bool tile::stablehlo::isScalarArithmetic(Operation *Op) {
  return (Op->hasTrait<Elementwise>() || isa<ConstantOp>(Op)) &&
         isScalar(Op->getResult(0));
}

static bool isSplat(Operation *Op) {
  auto Constant = dyn_cast<ConstantOp>(Op);
  return Constant && Constant.getValue().isSplat() && !isEmpty(Constant);
}

static bool isCheap(Operation *Op) {
  return isSplat(Op) || isa<IotaOp, BroadcastOp>(Op);
}

static bool needsKernel(Operation *Op) {
  if (auto Slice = dyn_cast<DynamicSliceOp>(Op))
    return isSmall(Slice.getOperand());
  return !isScalarArithmetic(Op) &&
         (Op->hasTrait<Elementwise>() || isCheap(Op) ||
          isa<ReshapeOp, TransposeOp, ReverseOp, SliceOp, PadOp, ConcatenateOp,
              ReduceOp, DotGeneralOp>(Op));
}

/// The operations of \p Entry, users first, leaving out reductions' bodies.
static SmallVector<Operation *> listBackwards(func::FuncOp Entry) {
  SmallVector<Operation *> Ops;
  Entry.walk([&](Operation *Op) {
    if (!isa<ReduceOp>(Op->getParentOp()))
      Ops.push_back(Op);
  });
  std::reverse(Ops.begin(), Ops.end());
  return Ops;
}

static void copyToUsers(Operation *Op) {
  for (OpOperand &Use : llvm::make_early_inc_range(Op->getUses()))
    Use.set(OpBuilder(Use.getOwner()).clone(*Op)->getResult(0));
  Op->erase();
}

Fusion *FusionPlan::findConsumer(Operation *Op) const {
  if (Op->use_empty() || (isScalar(Op->getResult(0)) && !isSplat(Op)))
    return nullptr;
  Fusion *Consumer = Owners.lookup(*Op->user_begin());
  bool Alone = llvm::all_of(Op->getUsers(), [&](Operation *User) {
    return Owners.lookup(User) == Consumer &&
           User->getBlock() == Op->getBlock();
  });
  return Alone ? Consumer : nullptr;
}

/// Adds \p Op to \p Consumer, unless that costs more than \p Apart cycles.
static bool tryToFuse(Fusion &Consumer, Operation *Op, double Apart) {
  if (Consumer.Ops.size() >= MaxFusedOperations && !isCheap(Op))
    return false;
  Consumer.Ops.insert(Op);
  auto Pays = [&](const std::optional<Tiling> &Plan) {
    return Plan && Plan->Cycles <= Consumer.Plan.Cycles + Apart;
  };
  std::optional<Tiling> Plan = repeatTiling(Consumer.Ops, Consumer.Plan);
  if (!Pays(Plan) || isa<ReduceOp, DotGeneralOp>(Op))
    Plan = chooseTiling(Consumer.Ops);
  if (!Pays(Plan)) {
    Consumer.Ops.pop_back();
    return false;
  }
  Consumer.Plan = std::move(*Plan);
  return true;
}

void FusionPlan::place(Operation *Op) {
  OperationSet Alone;
  Alone.insert(Op);
  std::optional<Tiling> Plan =
      isScalarArithmetic(Op) ? std::nullopt : chooseTiling(Alone);
  Fusion *Consumer = findConsumer(Op);
  if (Consumer && tryToFuse(*Consumer, Op, Plan ? Plan->Cycles : INFINITY))
    Owners[Op] = Consumer;
  else if (Plan)
    Owners[Op] = &Fusions.emplace_back(Fusion{Alone, std::move(*Plan)});
}

/// A DMA takes a plain slice without reading what lies around it.
static bool isBetterCopied(const Fusion &F) {
  auto Slice = dyn_cast<SliceOp>(F.getRoot());
  return Slice && F.Ops.size() == 1 && !isSmall(Slice.getOperand()) &&
         areAllOnes(Slice.getStrides());
}

FusionPlan::FusionPlan(func::FuncOp Entry) {
  for (Operation *Op : listBackwards(Entry))
    if (isCheap(Op))
      copyToUsers(Op);
  for (Operation *Op : listBackwards(Entry))
    if (needsKernel(Op) || isSplat(Op))
      place(Op);
  Entry.walk([](BarrierOp Barrier) {
    Barrier.replaceAllUsesWith(Barrier.getValues());
    Barrier.erase();
  });
  for (Fusion &F : Fusions) {
    // The blocks were chosen before the last members joined.
    if (std::optional<Tiling> Plan = chooseTiling(F.Ops))
      F.Plan = std::move(*Plan);
    if (isBetterCopied(F))
      Owners.erase(F.getRoot());
  }
}
