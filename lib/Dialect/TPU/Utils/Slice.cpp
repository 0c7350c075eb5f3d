//===- Slice.cpp - Code for several cores ---------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/TPU/Utils/Slice.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;

SliceSize tile::getSliceSize(Operation *Inner) {
  while (Operation *Outer = Inner->getParentOp())
    Inner = Outer;
  auto Get = [&](StringRef Name) -> uint64_t {
    auto Count = Inner->getAttrOfType<IntegerAttr>(Name);
    return Count ? Count.getValue().getLimitedValue() : 1;
  };
  return {Get(SliceSize::DevicesFlag), Get(SliceSize::CoresFlag)};
}

SliceSize tile::getSliceSize(const OpBuilder &Builder) {
  return getSliceSize(Builder.getInsertionBlock()->getParentOp());
}

void tile::setSliceSize(ModuleOp Module, SliceSize Size) {
  if (Size.isOneCore())
    return;
  Builder B(Module.getContext());
  Module->setAttr(SliceSize::DevicesFlag, B.getI64IntegerAttr(Size.Devices));
  Module->setAttr(SliceSize::CoresFlag, B.getI64IntegerAttr(Size.Cores));
}

template <typename OpT>
static Value emitId(ImplicitLocOpBuilder &Builder, uint64_t Count) {
  if (Count == 1)
    return arith::ConstantIntOp::create(Builder, 0, 32);
  return tpu::AssumeRangeOp::create(Builder, OpT::create(Builder), 0,
                                    Count - 1);
}

Value tile::emitDeviceId(ImplicitLocOpBuilder &Builder) {
  return emitId<tpu::DeviceIdOp>(Builder, getSliceSize(Builder).Devices);
}

Value tile::emitCoreId(ImplicitLocOpBuilder &Builder) {
  return emitId<tpu::CoreIdOp>(Builder, getSliceSize(Builder).Cores);
}

void tile::emitOnFirstCore(ImplicitLocOpBuilder &Builder,
                           function_ref<void()> Body) {
  if (getSliceSize(Builder).Cores == 1)
    return Body();
  tpu::MeetOp::create(Builder);
  auto Branch = scf::IfOp::create(
      Builder, arith::CmpIOp::create(
                   Builder, arith::CmpIPredicate::eq, emitCoreId(Builder),
                   arith::ConstantIntOp::create(Builder, 0, 32)));
  Branch->setAttr(tpu::attr::FirstCore, Builder.getUnitAttr());
  Builder.setInsertionPoint(Branch.thenYield());
  Body();
  Builder.setInsertionPointAfter(Branch);
  tpu::MeetOp::create(Builder);
}

void tile::keepAlive(ImplicitLocOpBuilder &Builder, Value MemRef) {
  tpu::KeepAliveOp::create(
      Builder, tpu::BufferPointerOp::create(Builder, getRootBuffer(MemRef)));
}

bool tile::isRemote(Operation *Op) {
  return TypeSwitch<Operation *, bool>(Op)
      .Case<tpu::EnqueueDMAOp, tpu::SemaphoreSignalOp>([](auto Sender) {
        Value Core = Sender.getCoreId();
        return Sender.getDeviceId() ||
               (Core &&
                (getSliceSize(Sender).Cores > 1 || !isZeroInteger(Core)));
      })
      .Default(false);
}

bool tile::communicates(Operation *Outer) {
  auto Stop = [](Operation *Op) -> WalkResult { return failure(isRemote(Op)); };
  return Outer->walk(Stop).wasInterrupted();
}
