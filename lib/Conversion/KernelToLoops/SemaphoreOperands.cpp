//===- SemaphoreOperands.cpp - Semaphores passed between kernels ----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SemaphoreOperands.h"
#include "WindowBuffer.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Watch.h"

using namespace mlir;
using namespace tile;
using watch::call;

/// Calls \p Visit with each of \p Semaphores, its position, and its indices in
/// \p Array.
static void
forEachSemaphore(IndexBuilder &Builder, Value Semaphores, Value Array,
                 function_ref<void(Value, Value, ValueRange)> Visit) {
  auto Type = cast<MemRefType>(Semaphores.getType());
  Builder.emitLoop(Builder.getExpr(Type.getNumElements()), [&](AffineExpr At) {
    auto Shape = cast<MemRefType>(Array.getType()).getShape();
    Value One = selectSemaphore(Builder, Semaphores,
                                delinearizeIndex(At, Type.getShape()));
    Value Position = Builder.emit(At);
    Visit(One, Position, Builder.emitIndices(delinearizeIndex(At, Shape)));
  });
}

Value SemaphoreOperands::get(Value Array, const tpu::Kernel &Kernel,
                             const tpu::Window &Seen) {
  Passed &Entry = ByArray[Array];
  if (Entry.Semaphores)
    return Entry.Semaphores;
  auto Allocation = memref::AllocaOp::create(Builder, Seen.getType());
  Allocation->setAttr(tpu::attr::HandedOn, Builder.getUnitAttr());
  auto GetNumber = [&](StringRef Name) {
    return dyn_cast_if_present<IntegerAttr>(Kernel.getAttr(Seen, Name));
  };
  Entry = {Allocation, GetNumber(tpu::attr::Ledger),
           GetNumber(tpu::attr::GivenAs)};
  return Allocation;
}

static Value viewAsCounts(IndexBuilder &Builder, Value Array) {
  return viewLikeBlock(Builder, Array,
                       MemRefType::Builder(cast<MemRefType>(Array.getType()))
                           .setElementType(Builder.getI32Type()));
}

void SemaphoreOperands::emitEntry() {
  for (auto [Array, Entry] : ByArray) {
    if (!llvm::is_contained(Launch.getInputs(), Array))
      continue;
    Value Counts = viewAsCounts(Builder, Array);
    auto Restore = [&](Value One, Value Position, ValueRange At) {
      Value Count = memref::LoadOp::create(Builder, Counts, At);
      tpu::SemaphoreSignalOp::create(Builder, One, Count, nullptr, nullptr,
                                     nullptr);
      if (IntegerAttr Number = Entry.Ledger ? Entry.Ledger : Entry.GivenAs)
        watch::emit(Builder,
                    call(Entry.Ledger ? "owe" : "change", Number.getInt(),
                         Position, call("sub", 0, Count)));
    };
    forEachSemaphore(Builder, Entry.Semaphores, Array, Restore);
  }
}

void SemaphoreOperands::emitExit() {
  for (auto [Array, Entry] : ByArray) {
    // Faults are charged to a line that uses the semaphore.
    Location Loc = Builder.getLoc();
    forEachLeafUse(Entry.Semaphores, [&](OpOperand &Use) {
      Operation *User = Use.getOwner();
      if (isa<tpu::EnqueueDMAOp>(User))
        User->setAttr(tpu::attr::AtOnce, Builder.getUnitAttr());
      if (User->getLoc() != Builder.getLoc())
        Loc = User->getLoc();
    });

    Value Counts = viewAsCounts(Builder, Array);
    bool IsOutput = llvm::is_contained(Launch.getOutputs(), Array);
    auto Save = [&](Value One, Value Position, ValueRange At) {
      Value Count =
          tpu::SemaphoreReadOp::create(Builder, Builder.getI32Type(), One);
      tpu::SemaphoreWaitOp::create(Builder, One, Count);
      if (IsOutput)
        memref::StoreOp::create(Builder, Count, Counts, At);
      ImplicitLocOpBuilder AtUse(Loc, Builder);
      if (Entry.GivenAs)
        watch::emit(AtUse,
                    call("change", Entry.GivenAs.getInt(), Position, Count));
      if (!Entry.Ledger)
        return;
      watch::Term Balance = call("owe", Entry.Ledger.getInt(), Position, Count);
      watch::emit(AtUse, call("error", call("lt", Balance, 0)),
                  "deadlock: this semaphore is awaited twice; an earlier "
                  "kernel has already taken what was pending on it");
    };
    forEachSemaphore(Builder, Entry.Semaphores, Array, Save);
  }
}
