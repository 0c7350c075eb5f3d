//===- Fusion.cpp - Group operations into kernels -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Operations are placed last to first. Each joins the kernel of a user if the
// cost model prefers that to a kernel of its own. Kernels end where a product
// takes its operands and where it has been rounded, since those are the cheap
// places to store. FusionMerging.cpp then joins whole kernels.
//
//===----------------------------------------------------------------------===//

#include "Fusion.h"
#include "CostModel.h"
#include "InPlace.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Cost/Costs.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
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

/// Whether \p Slice only picks whole matrices, of a tensor that stays as it is.
static bool picksMatrices(Operation *Slice) {
  Value From = Slice->getOperand(0);
  auto Static = dyn_cast<SliceOp>(Slice);
  return getRank(From) > 2 &&
         getShape(From).take_back(2) ==
             getShape(Slice->getResult(0)).take_back(2) &&
         (!Static || areAllOnes(Static.getStrides())) && !isEverUpdated(From);
}

/// Whether computing \p Op again costs less than keeping its result.
static bool isCheap(Operation *Op) {
  if (isSplat(Op) || isa<IotaOp, BroadcastOp>(Op))
    return true;
  if (isa<SliceOp, DynamicSliceOp>(Op))
    return picksMatrices(Op);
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
          isCallOf(Op, TakeCall) ||
          isa<ReshapeOp, TransposeOp, ReverseOp, SliceOp, DynamicSliceOp, PadOp,
              ConcatenateOp, ReduceOp, DotGeneralOp, tile::chlo::RaggedDotOp>(
              Op));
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
        isScalar(Use.get()) || (isa<WhileOp>(User) && isSplat(Op)))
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

static bool isProduct(Operation *Op) {
  return isa_and_present<DotGeneralOp, tile::chlo::RaggedDotOp>(Op);
}

/// Whether \p Op gives a product an operand, through cheap operations.
static bool feedsProduct(Operation *Op) {
  return llvm::any_of(Op->getUsers(), [](Operation *User) {
    return isProduct(User) || (isCheap(User) && feedsProduct(User));
  });
}

static bool endsKernel(Operation *Op) {
  return !isCheap(Op) &&
         (feedsProduct(Op) ||
          (isProduct(Op) &&
           llvm::any_of(Op->getUsers(), llvm::IsaPred<TransposeOp>)) ||
          (isa<ConvertOp>(Op) && isProduct(Op->getOperand(0).getDefiningOp())));
}

bool tile::stablehlo::hasTooManyBlocks(const Tiling &Plan) {
  auto IsCopied = [](const Port &P) { return !P.IsInPlace; };
  return Plan.countSteps() > 1 &&
         size_t(llvm::count_if(Plan.Inputs, IsCopied) +
                llvm::count_if(Plan.Outputs, IsCopied)) >
             tile::Tuning::MaxFusedBlocks;
}

/// Adds \p Op to \p Consumer, unless that costs more than \p Apart cycles.
bool FusionPlan::tryToFuse(Fusion &Consumer, Operation *Op, double Apart) {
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
           (!hasTooManyBlocks(*Plan) || isCheap(Op));
  };
  std::optional<Tiling> Plan =
      repeatTiling(Consumer.Ops, Consumer.Plan, Expected);
  if (!Pays(Plan) || isa<ReduceOp>(Op) || isProduct(Op))
    Plan = Tilings.choose(Consumer.Ops, Expected);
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
      isScalarArithmetic(Op) ? std::nullopt : Tilings.choose(Alone, Expected);
  llvm::SmallSetVector<Fusion *, 4> Candidates;
  if ((!isScalar(Op->getResult(0)) || isSplat(Op)) && !(Plan && endsKernel(Op)))
    for (Operation *User : Op->getUsers())
      if (Fusion *F = Owners.lookup(User); F && canJoin(Op, *F))
        Candidates.insert(F);
  for (Fusion *Consumer : Candidates) {
    if (tryToFuse(*Consumer, Op, Plan ? Plan->Cycles : INFINITY)) {
      Owners[Op] = Consumer;
      return;
    }
  }
  if (Plan)
    Owners[Op] = &Fusions.emplace_back(Fusion{Alone, std::move(*Plan)});
}

/// The bytes that \p Tensor is made from, through cheap operations.
static int64_t countSourceBytes(Value Tensor) {
  Operation *Op = Tensor.getDefiningOp();
  if (!Op || !isCheap(Op) || isa<SliceOp, DynamicSliceOp>(Op))
    return isSmall(Tensor) ? 0 : getBytes(Tensor);
  return Op->getNumOperands() ? countSourceBytes(Op->getOperand(0)) : 0;
}

/// Adds a copy of \p Op and of its cheap operands to \p Added, users first.
static Operation *cloneWithOperands(Operation *Op,
                                    SmallVectorImpl<Operation *> &Added) {
  Operation *Copy = Added.emplace_back(OpBuilder(Op).clone(*Op));
  for (OpOperand &Use : Copy->getOpOperands())
    if (Operation *Maker = Use.get().getDefiningOp(); Maker && isCheap(Maker))
      Use.set(cloneWithOperands(Maker, Added)->getResult(0));
  return Copy;
}

/// Each kernel computes \p Op for itself, if its operands are no larger than a
/// result that would otherwise go through HBM.
void FusionPlan::recomputeForUsers(Operation *Op) {
  Value Result = Op->getResult(0);
  if (!Op->hasTrait<Elementwise>() || isCheap(Op) || endsKernel(Op) ||
      getWeight(Op) >= tile::cost::Expansion || Expected.IsInVMEM(Result))
    return;
  llvm::SmallSetVector<Fusion *, 4> Users;
  for (Operation *User : Op->getUsers())
    Users.insert(User->getBlock() == Op->getBlock() ? Owners.lookup(User)
                                                    : nullptr);
  llvm::SmallSetVector<Value, 4> Operands(llvm::from_range, Op->getOperands());
  if (Users.contains(nullptr) || Users.size() > tile::Tuning::MaxCandidates ||
      llvm::sum_of(llvm::map_range(Operands, countSourceBytes), int64_t(0)) >
          getBytes(Result))
    return;
  for (Fusion *User : Users.getArrayRef().drop_front(!Users.empty())) {
    SmallVector<Operation *> Added;
    Result.replaceUsesWithIf(
        cloneWithOperands(Op, Added)->getResult(0),
        [&](OpOperand &Use) { return lookup(Use.getOwner()) == User; });
    for (Operation *Copy : Added)
      place(Copy);
  }
}

/// A slice of a large tensor that starts on a tile is one DMA.
static bool isBetterCopied(const Fusion &F) {
  Operation *Op = F.getRoot();
  auto Static = dyn_cast<SliceOp>(Op);
  if (F.Ops.size() > 1 ||
      (Static ? !areAllOnes(Static.getStrides()) : !isa<DynamicSliceOp>(Op)))
    return false;
  Value From = Op->getOperand(0);
  return getBytes(From) > getResidentBytes(Op->getContext()) &&
         llvm::all_of(llvm::seq(getRank(From)), [&](int64_t Dim) {
           int64_t Alignment = getAlignment(From, Dim);
           return Static ? Static.getStartIndices()[Dim] % Alignment == 0
                         : Alignment == 1 || getShape(Op->getResult(0))[Dim] ==
                                                 getShape(From)[Dim];
         });
}

/// Only a kernel's window can fetch listed rows, so they all get one kernel.
static void passThroughKernel(Operation *Rows) {
  Value Fetched = Rows->getResult(0);
  OpBuilder B(Rows->getNextNode());
  auto Same = BitcastOp::create(B, Rows->getLoc(), Fetched.getType(), Fetched);
  Fetched.replaceAllUsesExcept(Same, Same);
}

static bool isLikelyInVMEM(Value Tensor, int64_t Room) {
  Operation *Op = Tensor.getDefiningOp();
  if (isCallOf(Op, RowsCall))
    return false;
  auto NeedsHBM = [](Operation *Step) {
    return isa<func::ReturnOp, CustomCallOp>(Step) && !needsKernel(Step);
  };
  return isSmall(Tensor) ||
         (getBytes(Tensor) <= Room / 3 &&
          (Op ? !NeedsHBM(Op)
              : !isa<func::FuncOp>(Tensor.getParentBlock()->getParentOp())) &&
          llvm::none_of(Tensor.getUsers(), NeedsHBM));
}

FusionPlan::FusionPlan(func::FuncOp Entry, unsigned Thrift)
    : ResidentRoom(getResidentBytes(Entry.getContext()) >> 2 * Thrift),
      Expected{getKernelBytes(Entry.getContext()) >> Thrift,
               [Room = ResidentRoom](Value Tensor) {
                 return isLikelyInVMEM(Tensor, Room);
               }} {
  for (Operation *Op : listBackwards(Entry)) {
    if (isCheap(Op))
      copyToUsers(Op);
    else if (isCallOf(Op, RowsCall))
      passThroughKernel(Op);
  }
  for (Operation *Op : listBackwards(Entry))
    if (needsKernel(Op) || isSplat(Op)) {
      recomputeForUsers(Op);
      place(Op);
    }

  for (Fusion &F : Fusions)
    for (Operation *Op : llvm::reverse(F.Ops.getArrayRef().drop_front()))
      Op->moveBefore(F.getRoot());
  SmallVector<Operation *> Roots;
  Entry.walk([&](Operation *Op) {
    if (const Fusion *F = lookup(Op); F && F->getRoot() == Op)
      Roots.push_back(Op);
  });
  mergeKernels(Roots);
  for (Fusion &F : Fusions)
    for (const Port &P : F.Plan.Inputs)
      if (Operation *Rows = P.Tensor.getDefiningOp(); isCallOf(Rows, RowsCall))
        Owners[Rows] = &F;
  Entry.walk([](BarrierOp Barrier) {
    Barrier.replaceAllUsesWith(Barrier.getValues());
    Barrier.erase();
  });
  Entry.walk([&](DynamicUpdateSliceOp Update) { attachUpdate(Update); });
  for (Fusion &F : Fusions) {
    if (!F.Ops.empty() && isBetterCopied(F) &&
        llvm::none_of(F.getRoot()->getUsers(),
                      [&](Operation *User) { return lookup(User) == &F; }))
      Owners.erase(F.getRoot());
  }
}
