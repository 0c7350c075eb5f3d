//===- Fusion.cpp - Group operations into kernels -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Operations are placed last to first. Each joins the kernel of a user, or of
// another user of its operands, if the cost model prefers that to a kernel of
// its own.
//
//===----------------------------------------------------------------------===//

#include "Fusion.h"
#include "CostModel.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Support/Trace.h"

#define DEBUG_TYPE "stablehlo-to-kernels"

using namespace mlir;
using namespace tile::stablehlo;

bool tile::stablehlo::isScalarArithmetic(Operation *Op) {
  return (Op->hasTrait<Elementwise>() || isa<ConstantOp>(Op)) &&
         isScalar(Op->getResult(0));
}

static bool isSplat(Operation *Op) {
  auto Constant = dyn_cast<ConstantOp>(Op);
  return Constant && Constant.getValue().isSplat() && !isEmpty(Constant);
}

/// Whether computing \p Op again costs less than keeping its result.
static bool isCheap(Operation *Op) {
  if (isSplat(Op) || isa<IotaOp, BroadcastOp>(Op))
    return true;
  if (!isa<ConvertOp, ReshapeOp>(Op) || isScalar(Op->getResult(0)))
    return false;
  Value From = Op->getOperand(0), To = Op->getResult(0);
  if (isa<ReshapeOp>(Op))
    return dropUnits(getShape(From)) == dropUnits(getShape(To));
  return getElementTypeOrSelf(From).getIntOrFloatBitWidth() <
         getElementTypeOrSelf(To).getIntOrFloatBitWidth();
}

static bool needsKernel(Operation *Op) {
  return !isScalarArithmetic(Op) &&
         (Op->hasTrait<Elementwise>() || isCheap(Op) ||
          isa<ReshapeOp, TransposeOp, ReverseOp, SliceOp, DynamicSliceOp, PadOp,
              ConcatenateOp, ReduceOp, DotGeneralOp>(Op));
}

/// The operations of \p Entry, users first, leaving out combiners' bodies.
static SmallVector<Operation *> listBackwards(func::FuncOp Entry) {
  SmallVector<Operation *> Ops;
  Entry.walk([&](Operation *Op) {
    if (!isa<ReduceOp, ScatterOp>(Op->getParentOp()))
      Ops.push_back(Op);
  });
  std::reverse(Ops.begin(), Ops.end());
  return Ops;
}

/// A user in a loop gets a copy only if it needs every element in each trip.
static void copyToUsers(Operation *Op) {
  for (OpOperand &Use : llvm::make_early_inc_range(Op->getUses())) {
    Operation *User = Use.getOwner();
    if (User->getBlock() == Op->getBlock() || User->hasTrait<Elementwise>() ||
        isScalar(Use.get()))
      Use.set(OpBuilder(User).clone(*Op)->getResult(0));
  }
  if (Op->use_empty())
    Op->erase();
}

Operation *FusionPlan::getStep(OpOperand &Use) const {
  Operation *User = Use.getOwner();
  if (const Fusion *F = lookup(User))
    User = F->getRoot();
  return Use.get().getParentBlock()->findAncestorOpInBlock(*User);
}

/// A fusion runs where its root is, so all other users must come after that.
bool FusionPlan::canJoin(Operation *Op, const Fusion &F) const {
  return F.getRoot()->getBlock() == Op->getBlock() &&
         llvm::all_of(Op->getUses(), [&](OpOperand &Use) {
           return lookup(Use.getOwner()) == &F ||
                  (!isScalar(Use.get()) &&
                   F.getRoot()->isBeforeInBlock(getStep(Use)));
         });
}

llvm::SmallSetVector<Fusion *, 4>
FusionPlan::findCandidates(Operation *Op) const {
  llvm::SmallSetVector<Fusion *, 4> Found;
  Value Result = Op->getResult(0);
  if (Op->use_empty() || (isScalar(Result) && !isSplat(Op)))
    return Found;
  for (Operation *User : Op->getUsers())
    if (Fusion *F = Owners.lookup(User); F && canJoin(Op, *F))
      Found.insert(F);
  // A sibling saves reading the operand twice. An anchor must be the root's.
  if (isa<ReduceOp, DotGeneralOp>(Op))
    return Found;
  for (Value Operand : Op->getOperands())
    for (Operation *Sibling : Operand.getUsers())
      if (Fusion *F = Owners.lookup(Sibling);
          F && Found.size() < tile::Tuning::MaxCandidates &&
          !isScalar(Operand) &&
          getShape(F->getRoot()->getResult(0)) == getShape(Result) &&
          canJoin(Op, *F))
        Found.insert(F);
  return Found;
}

/// Adds \p Op to \p Consumer, unless that costs more than \p Apart cycles.
static bool tryToFuse(Fusion &Consumer, Operation *Op, double Apart) {
  auto GiveUp = [&](StringRef Reason) {
    tile::emitMissed(Op->getLoc())
        << Op->getName() << " is not fused into the kernel of "
        << tile::formatLine(Consumer.getRoot()->getLoc()) << ": " << Reason;
    return false;
  };
  if (Consumer.Ops.size() >= tile::Tuning::MaxFusedOperations && !isCheap(Op))
    return GiveUp("that has too many operations");
  Consumer.Ops.insert(Op);
  auto Pays = [&](const std::optional<Tiling> &Plan) {
    return Plan && Plan->Cycles <= Consumer.Plan.Cycles + Apart &&
           (Plan->countSteps() == 1 ||
            Plan->Inputs.size() + Plan->Outputs.size() <=
                tile::Tuning::MaxFusedBlocks ||
            isCheap(Op));
  };
  std::optional<Tiling> Plan = repeatTiling(Consumer.Ops, Consumer.Plan);
  if (!Pays(Plan) || isa<ReduceOp, DotGeneralOp>(Op))
    Plan = chooseTiling(Consumer.Ops);
  if (!Pays(Plan)) {
    Consumer.Ops.pop_back();
    if (!Plan)
      return GiveUp("no blocks suit both and fit in VMEM");
    return GiveUp(Plan->Cycles > Consumer.Plan.Cycles + Apart
                      ? "that would be slower"
                      : "a step would copy too many blocks");
  }
  TILE_TRACE("{0} at {1} joins the kernel of {2}: {3:F0} cycles, not {4:F0}",
             Op->getName(), tile::formatLine(Op->getLoc()),
             tile::formatLine(Consumer.getRoot()->getLoc()), Plan->Cycles,
             Consumer.Plan.Cycles + Apart);
  Consumer.Plan = std::move(*Plan);
  return true;
}

void FusionPlan::place(Operation *Op) {
  OperationSet Alone;
  Alone.insert(Op);
  std::optional<Tiling> Plan =
      isScalarArithmetic(Op) ? std::nullopt : chooseTiling(Alone);
  for (Fusion *Consumer : findCandidates(Op)) {
    if (tryToFuse(*Consumer, Op, Plan ? Plan->Cycles : INFINITY)) {
      Owners[Op] = Consumer;
      return;
    }
  }
  if (Plan)
    Owners[Op] = &Fusions.emplace_back(Fusion{Alone, std::move(*Plan)});
}

/// A slice of a large tensor that starts on a tile is one DMA.
static bool isBetterCopied(const Fusion &F) {
  Operation *Op = F.getRoot();
  auto Static = dyn_cast<SliceOp>(Op);
  if (F.Ops.size() > 1 ||
      (Static ? !areAllOnes(Static.getStrides()) : !isa<DynamicSliceOp>(Op)))
    return false;
  Value From = Op->getOperand(0);
  return !isSmall(From) &&
         llvm::all_of(llvm::seq(getRank(From)), [&](int64_t Dim) {
           int64_t Alignment = getAlignment(From, Dim);
           return Static ? Static.getStartIndices()[Dim] % Alignment == 0
                         : Alignment == 1 || getShape(Op->getResult(0))[Dim] ==
                                                 getShape(From)[Dim];
         });
}

/// Makes \p Plan read what passes through barriers at its source.
static void bypassBarriers(Tiling &Plan) {
  auto Bypass = [](Value &Tensor) {
    while (auto Barrier = Tensor ? Tensor.getDefiningOp<BarrierOp>() : nullptr)
      Tensor = Barrier.getOperand(cast<OpResult>(Tensor).getResultNumber());
  };
  auto BypassAll = [&](auto &Pieces) {
    for (auto &Each : Pieces) {
      Bypass(Each.Tensor);
      for (Span &S : Each.Spans)
        Bypass(S.Shift);
    }
  };
  BypassAll(Plan.Nodes);
  BypassAll(Plan.Inputs);
}

FusionPlan::FusionPlan(func::FuncOp Entry) {
  for (Operation *Op : listBackwards(Entry))
    if (isCheap(Op))
      copyToUsers(Op);
  for (Operation *Op : listBackwards(Entry))
    if (needsKernel(Op) || isSplat(Op))
      place(Op);
  for (Fusion &F : Fusions) {
    F.Plan = tuneTiling(F.Ops, std::move(F.Plan));
    TILE_TRACE(
        "the kernel of {0} has {1} operations, and blocks of {2:$[x]} in "
        "{3} steps: about {4:F0} cycles",
        tile::formatLine(F.getRoot()->getLoc()), F.Ops.size(),
        llvm::map_range(F.Plan.Loops, std::mem_fn(&Loop::Block)),
        F.Plan.countSteps(), F.Plan.Cycles);
    if (isBetterCopied(F))
      Owners.erase(F.getRoot());
    bypassBarriers(F.Plan);
  }
  Entry.walk([](BarrierOp Barrier) {
    Barrier.replaceAllUsesWith(Barrier.getValues());
    Barrier.erase();
  });
}
