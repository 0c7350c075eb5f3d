//===- SemaphoreOperands.cpp - Semaphores passed between kernels ----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SemaphoreOperands.h"
#include "WindowBuffer.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Conversion/Common/Access.h"
#include "tile/Conversion/Common/Buffer.h"
#include "tile/Conversion/Common/Synchronize.h"

using namespace mlir;
using namespace tile;

/// Calls \p Visit with each of \p Semaphores, and its indices in \p Array.
static void forEachSemaphore(IndexBuilder &Builder, Value Semaphores,
                             Value Array,
                             function_ref<void(Value, ValueRange)> Visit) {
  auto Type = cast<MemRefType>(Semaphores.getType());
  Builder.emitLoop(Builder.getExpr(Type.getNumElements()), [&](AffineExpr At) {
    auto Shape = cast<MemRefType>(Array.getType()).getShape();
    Visit(selectSemaphore(Builder, Semaphores,
                          delinearizeIndex(At, Type.getShape())),
          Builder.emitIndices(delinearizeIndex(At, Shape)));
  });
}

Value SemaphoreOperands::get(Value Array, MemRefType Type) {
  Value &Semaphores = ByArray[Array];
  if (!Semaphores)
    Semaphores = memref::AllocaOp::create(Builder, Type);
  return Semaphores;
}

static Value viewAsCounts(IndexBuilder &Builder, Value Array) {
  return viewLikeBlock(Builder, Array,
                       MemRefType::Builder(cast<MemRefType>(Array.getType()))
                           .setElementType(Builder.getI32Type()));
}

void SemaphoreOperands::emitEntry() {
  for (auto [Array, Semaphores] : ByArray) {
    if (!llvm::is_contained(Launch.getInputs(), Array))
      continue;
    Value Counts = viewAsCounts(Builder, Array);
    forEachSemaphore(Builder, Semaphores, Array, [&](Value One, ValueRange At) {
      tpu::SemaphoreSignalOp::create(
          Builder, One, memref::LoadOp::create(Builder, Counts, At), nullptr,
          nullptr, nullptr);
    });
  }
}

void SemaphoreOperands::emitExit() {
  for (auto [Array, Semaphores] : ByArray) {
    llvm::SetVector<tpu::EnqueueDMAOp> Copies;
    forEachLeafUse(Semaphores, [&](OpOperand &Use) {
      if (auto Copy = dyn_cast<tpu::EnqueueDMAOp>(Use.getOwner()))
        Copies.insert(Copy);
    });
    for (tpu::EnqueueDMAOp Copy : Copies)
      finishAtOnce(Copy);

    Value Counts = viewAsCounts(Builder, Array);
    bool IsOutput = llvm::is_contained(Launch.getOutputs(), Array);
    forEachSemaphore(Builder, Semaphores, Array, [&](Value One, ValueRange At) {
      Value Count =
          tpu::SemaphoreReadOp::create(Builder, Builder.getI32Type(), One);
      tpu::SemaphoreWaitOp::create(Builder, One, Count);
      if (IsOutput)
        memref::StoreOp::create(Builder, Count, Counts, At);
    });
  }
}
