//===- LowerDMA.cpp - Copies and semaphores -------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Copy.h"
#include "Peers.h"
#include "SemaphoreUnits.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "tile/Conversion/ReferenceToAddress/Passes.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Slice.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_LOWERDMAPASS
#include "tile/Conversion/ReferenceToAddress/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static void callOnSemaphore(IndexBuilder &Builder, StringRef Name,
                            Value Semaphore, AffineExpr Amount) {
  if (Builder.getConstant(Amount) != 0)
    createTileCall(
        Builder, Builder.getLoc(), Name, nullptr,
        {getSemaphorePointer(Builder, Semaphore), Builder.emit(Amount)});
}

/// The target of a copy, or of the size of one.
static Reference getTarget(IndexBuilder &Builder, Operation *Op, Value MemRef) {
  Reference Target = Reference::get(Builder, MemRef);
  if (Op->hasAttr(tpu::attr::Narrow))
    Target.NarrowBytes =
        getNarrowRowBytes(getMachine(Op->getContext()),
                          cast<MemRefType>(MemRef.getType()).getShape().back());
  return Target;
}

static void lowerCopy(IndexBuilder &Builder, const SemaphoreUnits &Units,
                      Operation *Op, ArrayRef<Value> Semaphores, bool Padded) {
  CopyOperands Copy = *CopyOperands::get(Op);
  Reference Source = Reference::get(Builder, Copy.Source->get());
  Reference Target = getTarget(Builder, Op, Copy.Target->get());
  if (llvm::any_of(Target.Sizes, [&](AffineExpr Size) {
        return Builder.getFacts(Size).Max <= 0;
      }))
    return;
  auto Signal = [&](AffineExpr Already) {
    for (Value Semaphore : Semaphores)
      callOnSemaphore(
          Builder, "sem.signal", Semaphore,
          (Padded ? getDirectCopySize(Builder, Target)
                  : Units.getSignal(Builder, Semaphore, Copy.Target->get())) -
              Already);
  };
  Value IsDirect = emitCanCopyDirectly(Builder, Source, Target, Padded);
  if (!matchPattern(IsDirect, m_One()))
    Builder.emitRemark() << "this copy "
                         << (matchPattern(IsDirect, m_Zero()) ? "cuts"
                                                              : "may cut")
                         << " through DMA granules; it is then staged in VMEM "
                            "and waited for at once";
  Builder.emitIf(
      IsDirect,
      [&] {
        if (Semaphores.empty() ||
            !isLeftToEngine(cast<tpu::EnqueueDMAOp>(Op), Units)) {
          copyDirectly(Builder, Source, Target);
          return Signal(Builder.getExpr(0));
        }
        // Make up for the padding that moves with the elements.
        Signal(getDirectCopySize(Builder, Target));
        startDirectCopy(Builder, Source, Target,
                        getSemaphorePointer(Builder, Semaphores[0]));
      },
      [&] {
        copyThroughVMEM(Builder, Source,
                        Reference::get(Builder, Copy.Target->get()));
        Signal(Builder.getExpr(0));
      });
}

/// Only DMA reaches HBM, and only DMA takes a vector to SMEM, so such an access
/// is redirected to a stage.
static void stageAccess(Operation *Op, const ReferenceAccess &Access) {
  IndexBuilder Builder(Op);
  Reference Whole = Reference::get(Builder, Access.Base->get());
  bool IsVector = isa<VectorType>(Access.ValueType);
  tpu::MemorySpace Near =
      IsVector ? tpu::MemorySpace::VMEM : tpu::MemorySpace::SMEM;
  if (Whole.getSpace() == Near || Whole.getSpace() == tpu::MemorySpace::VMEM)
    return;

  Reference Box = getReach(Builder, Whole, Access);
  SmallVector<int64_t> Extents =
      llvm::map_to_vector(Box.Dims, [&](unsigned Dim) {
        return *Builder.getConstant(Box.Sizes[Dim]);
      });
  Stage Local(Builder, Box, Box.spread<int64_t>(Extents), Near);
  Local.read();
  const Reference &Inner = Local.getBox();
  auto Type = cast<MemRefType>(Inner.Root.getType());
  Value Slice = tpu::MemRefSliceOp::create(
      Builder, Type.clone(Box.spread<int64_t>(Extents)), Inner.Root,
      llvm::map_to_vector(Inner.Offsets,
                          [&](AffineExpr At) { return Builder.emit(At); }),
      ValueRange());
  Access.Base->set(
      tpu::MemRefSqueezeOp::create(Builder, Type.clone(Extents), Slice));
  for (unsigned Dim = 0; Dim != Extents.size(); ++Dim)
    Op->setOperand(
        Access.Base->getOperandNumber() + 1 + Dim,
        Builder.emitIndices(Builder.getExpr(Access.getReachBelow(Dim)))[0]);
  Builder.setInsertionPointAfter(Op);
  if (Access.Stored)
    Local.writeBack();
}

/// Returns whether \p Op was replaced.
static bool lowerOperation(Operation *Op, const SemaphoreUnits &Units) {
  IndexBuilder Builder(Op);
  auto Wait = [&](Value Semaphore, Value Target) {
    if (Semaphore)
      callOnSemaphore(Builder, "sem.wait", Semaphore,
                      Units.getSignal(Builder, Semaphore, Target));
  };
  bool Replaced = true;
  TypeSwitch<Operation *>(Op)
      .Case([&](memref::CopyOp) {
        lowerCopy(Builder, Units, Op, {}, /*Padded=*/false);
      })
      .Case([&](tpu::EnqueueDMAOp Copy) {
        SmallVector<Value> Semaphores = {Copy.getTargetSemaphore(),
                                         Copy.getSourceSemaphore()};
        llvm::erase(Semaphores, Value());
        lowerCopy(Builder, Units, Op, Semaphores, Copy.getPadded());
      })
      .Case([&](tpu::WaitDMA2Op Done) {
        Wait(Done.getSemaphore(), Done.getDst());
      })
      .Case([&](tpu::WaitDMAOp Done) {
        Wait(Done.getWaitTarget() ? Done.getTargetSemaphore()
                                  : Done.getSourceSemaphore(),
             Done.getTarget());
      })
      .Case([&](tpu::DMASizeOp Size) {
        Size.replaceAllUsesWith(Builder.emit(
            Size.getPadded()
                ? getDirectCopySize(Builder,
                                    getTarget(Builder, Op, Size.getTarget()))
                : getPaddedCopySize(Builder, Size.getTarget())));
      })
      .Case([&](tpu::SemaphoreWaitOp Done) {
        callOnSemaphore(Builder, "sem.wait", Done.getSemaphore(),
                        Builder.getExpr(Done.getAmount()));
      })
      .Case([&](tpu::SemaphoreSignalOp Signal) {
        callOnSemaphore(Builder, "sem.signal", Signal.getSemaphore(),
                        Builder.getExpr(Signal.getAmount()));
      })
      .Case([&](tpu::SemaphoreReadOp Read) {
        Read.replaceAllUsesWith(
            createTileCall(Builder, Op->getLoc(), "sem.read", Read.getType(),
                           getSemaphorePointer(Builder, Read.getSemaphore())));
      })
      .Default([&](Operation *) { Replaced = false; });
  return Replaced;
}

namespace {
struct LowerDMA : tile::impl::LowerDMAPassBase<LowerDMA> {
  void runOnOperation() override {
    SemaphoreUnits Units(getOperation());
    SmallVector<Operation *> Users;
    getOperation().walk([&](Operation *Op) {
      if (llvm::any_of(Op->getOperandTypes(), llvm::IsaPred<MemRefType>))
        Users.push_back(Op);
    });
    for (Operation *Op : Users) {
      if (isRemote(Op)) {
        if (failed(lowerRemote(Op, Units)))
          return signalPassFailure();
        Op->erase();
      } else if (std::optional<ReferenceAccess> Access =
                     ReferenceAccess::get(Op))
        stageAccess(Op, *Access);
      else if (lowerOperation(Op, Units))
        Op->erase();
    }
    lowerMeetingsAndIds(getOperation());
  }
};
} // namespace
