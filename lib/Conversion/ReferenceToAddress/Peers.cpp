//===- Peers.cpp - Copies and signals to other cores ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peers.h"
#include "Copy.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/TPU/Utils/Slice.h"
#include "tile/Dialect/TPU/Utils/Target.h"

using namespace mlir;
using namespace tile;

namespace {
struct Peer {
  /// What is left out is the sender's own.
  Peer(IndexBuilder &Builder, Value Device, Value Core)
      : Builder(Builder), Device(Device ? Device : emitDeviceId(Builder)),
        Core(Core ? Core : emitCoreId(Builder)) {}

  void signal(Value Pointer, AffineExpr Amount) const {
    if (Builder.getConstant(Amount) != 0)
      createTileCall(Builder, Builder.getLoc(), "sem.signal.remote", nullptr,
                     {Pointer, Builder.emit(Amount), Device, Core});
  }

  IndexBuilder &Builder;
  Value Device, Core;
};
} // namespace

/// Only the engine reaches another core's memory, so nothing can be staged.
static LogicalResult lowerCopy(tpu::EnqueueDMAOp Copy,
                               const SemaphoreUnits &Units) {
  IndexBuilder Builder(Copy);
  Value Sent = Copy.getSourceSemaphore(), Received = Copy.getTargetSemaphore();
  if (!Sent || !Received)
    return Copy.emitError("a remote copy needs a semaphore at each end");
  if (!Units.suitsEngine(Sent) || !Units.suitsEngine(Received))
    return Copy.emitError(
        "the semaphores of a remote copy must stay within their kernel, and "
        "serve rows of one width or of whole lanes");
  Reference Source = Reference::get(Builder, Copy.getSource());
  Reference Target = Reference::get(Builder, Copy.getTarget());
  Value IsDirect =
      emitCanCopyDirectly(Builder, Source, Target, Copy.getPadded());
  constexpr StringLiteral Unaligned =
      "a remote copy must move whole rows of 128 words: align its slices to "
      "the tiles of their arrays";
  if (matchPattern(IsDirect, m_Zero()))
    return Copy.emitError(Unaligned);
  Builder.emitCheck(IsDirect, Unaligned);

  Peer Receiver(Builder, Copy.getDeviceId(), Copy.getCoreId());
  Value SentPointer = getSemaphorePointer(Builder, Sent),
        ReceivedPointer = getSemaphorePointer(Builder, Received);
  // These take off the padding that will move, and arrive before it.
  auto GetExcess = [&](Value Semaphore) {
    return Units.getSignal(Builder, Semaphore, Copy.getTarget()) -
           getDirectCopySize(Builder, Target);
  };
  if (!Copy.getPadded()) {
    Peer(Builder, {}, {}).signal(SentPointer, GetExcess(Sent));
    Receiver.signal(ReceivedPointer, GetExcess(Received));
  }
  startDirectCopy(Builder, Source, Target, ReceivedPointer,
                  {SentPointer, Receiver.Device, Receiver.Core});
  return success();
}

LogicalResult tile::lowerRemote(Operation *Op, const SemaphoreUnits &Units) {
  if (auto Copy = dyn_cast<tpu::EnqueueDMAOp>(Op))
    return lowerCopy(Copy, Units);
  auto Signal = cast<tpu::SemaphoreSignalOp>(Op);
  IndexBuilder Builder(Op);
  Peer(Builder, Signal.getDeviceId(), Signal.getCoreId())
      .signal(getSemaphorePointer(Builder, Signal.getSemaphore()),
              Builder.getExpr(Signal.getAmount()));
  return success();
}

/// Each round doubles the devices that are known to have come. It has a
/// semaphore of its own, so that a later signal cannot stand in for an earlier.
static void lowerMeeting(tpu::MeetOp Op) {
  IndexBuilder Builder(Op);
  auto Round = [&](unsigned Number, const Peer &Next) {
    Value Barrier = getBarrierPointer(Builder, NumUserBarriers + Number);
    Next.signal(Barrier, Builder.getExpr(1));
    createTileCall(Builder, Op.getLoc(), "sem.wait", nullptr,
                   {Barrier, Builder.emit(1)});
  };
  if (!Op.getAcrossDevices())
    return Round(
        0,
        {Builder, {}, Builder.emit(1 - Builder.getExpr(emitCoreId(Builder)))});
  int64_t Count = getSliceSize(Op).Devices;
  for (unsigned Number : llvm::seq(llvm::Log2_64_Ceil(Count)))
    Round(1 + Number, {Builder,
                       Builder.emit((Builder.getExpr(emitDeviceId(Builder)) +
                                     (1 << Number)) %
                                    Count),
                       {}});
}

void tile::lowerMeetingsAndIds(Operation *Program) {
  Program->walk([](tpu::MeetOp Op) {
    lowerMeeting(Op);
    Op.erase();
  });
  Program->walk([](Operation *Op) {
    if (isa<tpu::DeviceIdOp, tpu::CoreIdOp>(Op)) {
      OpBuilder Builder(Op);
      Op->getResult(0).replaceAllUsesWith(
          createTileCall(Builder, Op->getLoc(),
                         isa<tpu::CoreIdOp>(Op) ? "core.id" : "device.id",
                         Builder.getI32Type(), {}));
    }
    if (isa<tpu::DeviceIdOp, tpu::CoreIdOp, tpu::BarrierSemaphoreOp>(Op) &&
        Op->use_empty())
      Op->erase();
  });
}
