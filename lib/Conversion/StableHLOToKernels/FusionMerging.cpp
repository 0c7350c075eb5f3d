//===- FusionMerging.cpp - Joining whole kernels --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Two kernels become one if that saves passing a tensor between them, or
// reading one twice. The operations of each fusion stand together in their
// block.
//
//===----------------------------------------------------------------------===//

#include "CostModel.h"
#include "Fusion.h"
#include "InPlace.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Support/Trace.h"

#define DEBUG_TYPE "stablehlo-to-kernels"

using namespace mlir;

namespace tile::stablehlo {

/// The earlier kernels that make or read an input of \p Later, by the falling
/// size of that.
SmallVector<Fusion *> FusionPlan::findNeighbours(const Fusion &Later) const {
  llvm::MapVector<Fusion *, int64_t> Shared;
  Operation *Root = Later.getRoot();
  for (const Port &P : Later.Plan.Inputs) {
    if (P.Spans.empty() || (isSmall(P.Tensor) && Later.Plan.countSteps() == 1))
      continue;
    SmallVector<Operation *> Others = {P.Tensor.getDefiningOp()};
    if (!isSmall(P.Tensor))
      llvm::append_range(Others, P.Tensor.getUsers());
    for (Operation *Op : Others)
      if (Fusion *F = Owners.lookup(Op);
          F && F->getRoot()->getBlock() == Root->getBlock() &&
          F->getRoot()->isBeforeInBlock(Root))
        Shared[F] = std::max(Shared[F], getBytes(P.Tensor));
  }
  auto Found = llvm::to_vector(Shared.keys());
  llvm::sort(Found, [&](Fusion *A, Fusion *B) {
    return Shared[A] != Shared[B] ? Shared[A] > Shared[B]
                                  : B->getRoot()->isBeforeInBlock(A->getRoot());
  });
  Found.truncate(std::min(Found.size(), Tuning::MaxCandidates));
  return Found;
}

/// The operations between two kernels that need the earlier, if all of them can
/// wait until after the later.
std::optional<OperationSet>
FusionPlan::findDependents(const Fusion &Earlier, const Fusion &Later) const {
  OperationSet Dependents;
  DenseSet<Value> Read;
  for (const Port &P : Earlier.Plan.Inputs)
    Read.insert(P.Tensor);
  auto IsPutOff = [&](Value Tensor) {
    return Dependents.contains(Tensor.getDefiningOp());
  };
  auto IsMadeEarlier = [&](Value Tensor) {
    return Earlier.Ops.contains(Tensor.getDefiningOp());
  };
  size_t Distance = 0;
  for (Operation *Op = Earlier.getRoot()->getNextNode();
       !Later.Ops.contains(Op); Op = Op->getNextNode()) {
    if (++Distance > Tuning::MaxMergeDistance)
      return std::nullopt;
    const Fusion *F = lookup(Op);
    if (F && F->getRoot() != Op)
      continue;
    SetVector<Value> Used;
    if (F) {
      for (Operation *Member : F->Ops)
        Used.insert_range(Member->getOperands());
    } else {
      Used.insert_range(Op->getOperands());
      getUsedValuesDefinedAbove(Op->getRegions(), Used);
    }
    if (llvm::none_of(Used, IsPutOff) && llvm::none_of(Used, IsMadeEarlier)) {
      // A tensor that is read after its update would have to be copied.
      if (llvm::any_of(Op->getResults(), [&](Value Result) {
            return Read.contains(getUpdatedTensor(Result));
          }))
        return std::nullopt;
      continue;
    }
    if (!isMemoryEffectFree(Op))
      return std::nullopt;
    Read.insert_range(Used);
    if (F)
      Dependents.insert_range(llvm::reverse(F->Ops));
    else
      Dependents.insert(Op);
  }
  for (Operation *Op : Later.Ops)
    for (Value Operand : Op->getOperands())
      if (IsPutOff(Operand) || (IsMadeEarlier(Operand) && isScalar(Operand) &&
                                !isScalarArithmetic(Operand.getDefiningOp())))
        return std::nullopt;
  return Dependents;
}

bool FusionPlan::tryToMerge(Fusion &Earlier, Fusion &Later) {
  auto GiveUp = [&](StringRef Reason) {
    emitMissed(Earlier.getRoot()->getLoc())
        << "this kernel is not merged with that of "
        << formatLine(Later.getRoot()->getLoc()) << ": " << Reason;
    return false;
  };
  if (Earlier.Ops.size() + Later.Ops.size() > Tuning::MaxFusedOperations)
    return GiveUp("they have too many operations");
  std::optional<OperationSet> Dependents = findDependents(Earlier, Later);
  if (!Dependents)
    return GiveUp("other work has to come between them");
  OperationSet Both = Later.Ops;
  Both.insert_range(Earlier.Ops);
  std::optional<Tiling> Plan =
      Tilings.join(Both, Later.Plan, Earlier.Plan, Expected);
  if (std::optional<Tiling> Other =
          Tilings.join(Both, Earlier.Plan, Later.Plan, Expected);
      Other && (!Plan || Other->Cycles < Plan->Cycles))
    Plan = std::move(Other);
  double Apart = Earlier.Plan.Cycles + Later.Plan.Cycles;
  if (!Plan)
    return GiveUp("no blocks suit both and fit in VMEM");
  if (Plan->Cycles > Apart)
    return GiveUp("that would be slower");
  if (hasTooManyBlocks(*Plan))
    return GiveUp("a step would copy too many blocks");
  TILE_TRACE("the kernel of {0} joins that of {1}: {2:F0} cycles, not {3:F0}",
             formatLine(Earlier.getRoot()->getLoc()),
             formatLine(Later.getRoot()->getLoc()), Plan->Cycles, Apart);

  for (Operation *Op : llvm::reverse(Earlier.Ops)) {
    Op->moveBefore(Later.Ops.back());
    Owners[Op] = &Later;
  }
  for (Operation *Op : llvm::reverse(*Dependents))
    Op->moveAfter(Later.getRoot());
  Later = {std::move(Both), std::move(*Plan)};
  Earlier = {};
  return true;
}

void FusionPlan::mergeKernels(ArrayRef<Operation *> Roots) {
  for (Operation *Root : Roots) {
    Fusion &Later = *Owners.lookup(Root);
    while (llvm::any_of(findNeighbours(Later), [&](Fusion *Earlier) {
      return tryToMerge(*Earlier, Later);
    }))
      ;
  }
}

/// Makes \p Tensor known before \p Place, if only scalar arithmetic has to
/// move.
static bool hoist(Value Tensor, Operation *Place, const FusionPlan &Fusions,
                  unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 16;
  Operation *Op = Tensor.getDefiningOp();
  if (!Op || Op->getBlock() != Place->getBlock())
    return true;
  const Fusion *F = Fusions.lookup(Op);
  if ((F ? F->getRoot() : Op)->isBeforeInBlock(Place))
    return true;
  if (F || !isScalarArithmetic(Op) || Depth == MaxDepth ||
      !llvm::all_of(Op->getOperands(), [&](Value Operand) {
        return hoist(Operand, Place, Fusions, Depth + 1);
      }))
    return false;
  Op->moveBefore(Place);
  return true;
}

/// Lets the kernel that makes whole matrices write them where \p Update would.
void FusionPlan::attachUpdate(DynamicUpdateSliceOp Update) {
  Value Whole = Update.getOperand(), Part = Update.getUpdate();
  Fusion *F = Owners.lookup(Part.getDefiningOp());
  if (!F || F->getRoot()->getBlock() != Update->getBlock() ||
      !F->Ops.contains(Part.getDefiningOp()) || !Part.hasOneUse() ||
      isSmall(Part) || getRank(Part) < 3)
    return;
  ArrayRef<int64_t> Rest = getShape(Part).drop_back(2).drop_while(
      [](int64_t Size) { return Size == 1; });
  size_t Same = std::max<size_t>(Rest.size(), 1) + 1;
  Operation *Root = F->getRoot();
  if (getShape(Part).take_back(Same) != getShape(Whole).take_back(Same) ||
      Whole.getParentBlock() != Root->getBlock() ||
      llvm::any_of(Whole.getUses(), [&](OpOperand &Use) {
        return Use.getOwner() != Update && !getStep(Use)->isBeforeInBlock(Root);
      }))
    return;
  if (!llvm::all_of(Update->getOperands(), [&](Value Operand) {
        return Operand == Part || hoist(Operand, Root, *this);
      }))
    return;
  Update->moveAfter(Root);
  Owners[Update] = F;
}

} // namespace tile::stablehlo
