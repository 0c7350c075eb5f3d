//===- PeerScope.cpp - A launch that others reach into --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PeerScope.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Slice.h"

using namespace mlir;
using namespace tile;

PeerScope::PeerScope(IndexBuilder &Builder, tpu::LaunchOp Launch,
                     const tpu::Kernel &Kernel)
    : Builder(Builder), Launch(Launch), Function(Kernel.Function) {
  if (communicates(Function))
    Start = arith::ConstantIntOp::create(Builder, 0, 32);
}

void PeerScope::meet() {
  if (!Start)
    return;
  bool HasOwn =
      Function
          .walk([](tpu::BarrierSemaphoreOp) { return WalkResult::interrupt(); })
          .wasInterrupted();
  if (HasOwn)
    return;
  if (Launch->hasAttr(tpu::attr::DividedDim))
    tpu::MeetOp::create(Builder);
  if (!Function->hasAttr(tpu::attr::NoDeviceBarrier))
    tpu::MeetOp::create(Builder, /*across_devices=*/true);
}

void PeerScope::close() {
  if (!Start)
    return;
  SetVector<Value> Reached;
  for (Operation &Outer :
       llvm::make_range(Start->getIterator(), Builder.getInsertionPoint()))
    Outer.walk([&](Operation *Op) {
      for (Value Operand : Op->getOperands())
        if (isa<MemRefType>(Operand.getType()) && isRemote(Op))
          Reached.insert(getRootBuffer(Operand));
    });
  ImplicitLocOpBuilder AtStart(Builder.getLoc(), Start);
  for (Value Buffer : Reached) {
    Operation *Allocation = Buffer.getDefiningOp();
    if (!isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(Allocation))
      continue;
    if (Operation *Outer =
            Start->getBlock()->findAncestorOpInBlock(*Allocation);
        Outer && Start->isBeforeInBlock(Outer))
      Allocation->moveBefore(Start);
    keepAlive(AtStart, Buffer);
    keepAlive(Builder, Buffer);
  }
  Start->erase();
}
