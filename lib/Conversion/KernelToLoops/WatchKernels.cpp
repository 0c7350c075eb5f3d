//===- WatchKernels.cpp - The promises of users' kernels ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Watches.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "llvm/ADT/MapVector.h"

namespace tile {
#define GEN_PASS_DEF_WATCHKERNELSPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using watch::call;

/// The operations at which a false \p Promise does harm: all that its value
/// reaches through scalar arithmetic and views. A choice between values stops
/// it, since kernels discard those that are out of range.
static SmallVector<Operation *> findVictims(tpu::AssumeMultipleOp Promise) {
  llvm::SetVector<Value> Derived;
  llvm::SetVector<Operation *> Victims;
  Derived.insert(Promise);
  for (size_t I = 0; I != Derived.size(); ++I)
    for (Operation *User : Derived[I].getUsers()) {
      if (isa<arith::SelectOp, tpu::WaitDMAOp, tpu::WaitDMA2Op>(User))
        continue;
      if (User->getNumResults() == 1 && User->getNumRegions() == 0 &&
          isPure(User) && !isa<VectorType>(User->getResult(0).getType()))
        Derived.insert(User->getResult(0));
      else
        Victims.insert(User);
    }
  return Victims.takeVector();
}

/// An empty copy may start anywhere.
static std::optional<watch::Term> getCondition(IndexBuilder &Builder,
                                               Operation *Victim) {
  auto Copy = dyn_cast<tpu::EnqueueDMAOp>(Victim);
  if (!Copy || Copy.getTarget().getType().hasStaticShape())
    return std::nullopt;
  watch::Term HasElements = 1;
  for (AffineExpr Size : getSizes(Builder, Copy.getTarget()))
    if (!Builder.getConstant(Size))
      HasElements = call("and", HasElements, call("ne", Builder.emit(Size), 0));
  return HasElements;
}

static void watchMultiple(tpu::AssumeMultipleOp Promise) {
  Value Given = Promise.getValue();
  int64_t Multiple = Promise.getMultiple();
  if (!(Given.getType().isIndex() || Given.getType().isInteger(32)) ||
      getKnownFacts(Given).isMultipleOf(Multiple))
    return;
  watch::Term IsFalse = call("ne", call("rem", Given, Multiple), 0);
  std::string Message = "pl.multiple_of promises a multiple of " +
                        std::to_string(Multiple) + ", but the value is {}";

  // In each block, the first victim that always runs stands for the others.
  llvm::MapVector<Block *, Operation *> First;
  auto Watch = [&](IndexBuilder &Builder, const watch::Term &Condition) {
    Builder.setLoc(Promise.getLoc());
    watch::emit(Builder, call("error", Condition, Given), Message);
  };
  for (Operation *Victim : findVictims(Promise)) {
    IndexBuilder Builder(Victim);
    if (std::optional<watch::Term> Matters = getCondition(Builder, Victim))
      Watch(Builder, call("and", IsFalse, *Matters));
    else if (Operation *&Old = First[Victim->getBlock()];
             !Old || Victim->isBeforeInBlock(Old))
      Old = Victim;
  }
  IndexBuilder Builder(Promise);
  if (First.contains(Promise->getBlock()))
    return Watch(Builder, IsFalse);
  watch::emit(Builder, call("warning", IsFalse, Given), Message);
  for (Operation *Victim : llvm::make_second_range(First)) {
    IndexBuilder AtVictim(Victim);
    Watch(AtVictim, IsFalse);
  }
}

void tile::markScratch(Operation *Allocation, Value Used, func::FuncOp Kernel) {
  auto Set = UnitAttr::get(Kernel.getContext());
  if (tpu::getMemorySpace(cast<MemRefType>(Used.getType())) ==
      tpu::MemorySpace::Semaphore)
    Allocation->setAttr(Kernel->hasAttr(tpu::attr::NoSemaphoreChecks)
                            ? tpu::attr::MayEndBusy
                            : tpu::attr::EndsIdle,
                        Set);
  else if (!isOverwrittenFirst(Used))
    Allocation->setAttr(tpu::attr::Poisoned, Set);
}

static void markOperations(func::FuncOp Function, func::FuncOp Kernel) {
  auto Set = UnitAttr::get(Kernel.getContext());
  bool IsUnchecked = Kernel->hasAttr(tpu::attr::NoBoundsChecks);
  Function.walk([&](Operation *Op) {
    std::optional<ReferenceAccess> Access = ReferenceAccess::get(Op);
    if (Access && (Access->Mask || (IsUnchecked && !Access->Stored)))
      Op->setAttr(tpu::attr::MayOverhang, Set);
    else if (isa<tpu::EnqueueDMAOp>(Op))
      Op->setAttr(tpu::attr::UserCopy, Set);
    else if (isa<memref::AllocOp, memref::AllocaOp>(Op))
      markScratch(Op, Op->getResult(0), Kernel);
  });
}

namespace {
struct WatchKernels : tile::impl::WatchKernelsPassBase<WatchKernels> {
  void runOnOperation() override {
    SymbolTableCollection Symbols;
    DenseSet<Operation *> Done;
    SmallVector<tpu::AssumeMultipleOp> Promises;
    getOperation().walk([&](tpu::LaunchOp Launch) {
      auto Kernel = tpu::Kernel::get(Launch, Symbols);
      if (!tpu::isUserKernel(Kernel.Function))
        return;
      SmallVector<func::FuncOp> Functions = {Kernel.Function};
      for (const tpu::Window &Seen : Kernel.Windows)
        Functions.push_back(Seen.Transform);
      for (func::FuncOp Function : Functions) {
        if (!Function || !Done.insert(Function).second)
          continue;
        markOperations(Function, Kernel.Function);
        Function.walk(
            [&](tpu::AssumeMultipleOp Op) { Promises.push_back(Op); });
      }
    });
    llvm::for_each(Promises, watchMultiple);
  }
};
} // namespace
