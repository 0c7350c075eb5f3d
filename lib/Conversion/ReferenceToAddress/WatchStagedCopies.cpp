//===- WatchStagedCopies.cpp - Races on copies that end at once -----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A copy that Tile stages is over before the kernel goes on, so the DMA engine
// sees no race on it. On a chip it would still be in flight. Such a copy holds
// its elements until its wait, and every other use of them is watched.
//
//===----------------------------------------------------------------------===//

#include "Copy.h"
#include "SemaphoreUnits.h"
#include "mlir/IR/Matchers.h"
#include "tile/Conversion/ReferenceToAddress/Passes.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Slice.h"

namespace tile {
#define GEN_PASS_DEF_WATCHSTAGEDCOPIESPASS
#include "tile/Conversion/ReferenceToAddress/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using watch::call;

static bool maySkipEngine(tpu::EnqueueDMAOp Copy, const SemaphoreUnits &Units) {
  IndexBuilder Builder(Copy);
  if (!isLeftToEngine(Copy, Units) ||
      Reference::findIrregularView(Builder, Copy.getSource()) ||
      Reference::findIrregularView(Builder, Copy.getTarget()))
    return true;
  Reference Source = Reference::get(Builder, Copy.getSource());
  Reference Target = Reference::get(Builder, Copy.getTarget());
  return !matchPattern(
      emitCanCopyDirectly(Builder, Source, Target, Copy.getPadded()), m_One());
}

/// The elements of \p MemRef, unless they are scattered over part of an array.
static std::optional<Reference> findElements(IndexBuilder &Builder,
                                             Value MemRef) {
  while (Reference::findIrregularView(Builder, MemRef)) {
    Operation *View = MemRef.getDefiningOp();
    if (isa<tpu::MemRefSliceOp, tpu::MemRefPadOp>(View))
      return std::nullopt;
    MemRef = View->getOperand(0);
  }
  return Reference::get(Builder, MemRef);
}

/// The elements that the owner of \p Use surely reads or writes.
static std::optional<Reference> findTouched(IndexBuilder &Builder,
                                            OpOperand &Use) {
  if (CopyOperands::get(Use.getOwner()))
    return findElements(Builder, Use.get());
  std::optional<ReferenceAccess> Access = ReferenceAccess::get(Use.getOwner());
  if (!Access || Access->Mask)
    return std::nullopt;
  if (Reference::findIrregularView(Builder, Use.get()))
    return Access->Sizes == cast<MemRefType>(Use.get().getType()).getShape()
               ? findElements(Builder, Use.get())
               : std::nullopt;
  // Of a strided access, the first element in that dimension will do.
  for (auto [Size, Stride] : llvm::zip(Access->Sizes, Access->Strides))
    if (Stride != 1)
      Size = 1;
  return getReach(Builder, Reference::get(Builder, Use.get()), *Access);
}

static std::string describeBuffer(Value Root) {
  auto Type = cast<MemRefType>(Root.getType());
  Operation *Definition = Root.getDefiningOp();
  auto Name = Definition
                  ? Definition->getAttrOfType<StringAttr>(tpu::attr::BufferName)
                  : nullptr;
  std::string Space = stringifyMemorySpace(tpu::getMemorySpace(Type)).upper();
  return Name ? Space + " buffer '" + Name.str() + "'"
              : formatShape(Type) + " in " + Space;
}

namespace {
struct WatchStagedCopies
    : tile::impl::WatchStagedCopiesPassBase<WatchStagedCopies> {
  void hold(tpu::EnqueueDMAOp Copy, bool IsTarget);
  void touch(OpOperand &Use, int64_t Number);
  void runOnOperation() override;

  /// Buffers go by numbers, since their memory may pass to others while a
  /// kernel still owes a wait.
  llvm::MapVector<Value, int64_t> Numbers;
  llvm::DenseSet<Value> Targets;
};
} // namespace

void WatchStagedCopies::hold(tpu::EnqueueDMAOp Copy, bool IsTarget) {
  IndexBuilder Builder(Copy);
  Builder.setInsertionPointAfter(Copy);
  std::optional<Reference> Box =
      findElements(Builder, IsTarget ? Copy.getTarget() : Copy.getSource());
  Value Own = IsTarget ? Copy.getTargetSemaphore() : Copy.getSourceSemaphore();
  Value Other =
      IsTarget ? Copy.getSourceSemaphore() : Copy.getTargetSemaphore();
  if (!Box || Reference::findIrregularView(Builder, Own ? Own : Other))
    return;
  Reference Semaphore = Reference::get(Builder, Own ? Own : Other);
  watch::Term Buffer = watch::addressOf(Builder, Semaphore.Root);
  watch::Term Address =
      call("add", Buffer, Builder.emit(Semaphore.getSemaphoreOffset()));
  int64_t Number = Numbers.try_emplace(Box->Root, Numbers.size()).first->second;
  if (IsTarget)
    Targets.insert(Box->Root);
  watch::emit(Builder,
              call("hold", Address, IsTarget, Box->describe(Builder, Number)),
              describeBuffer(Box->Root));
}

void WatchStagedCopies::touch(OpOperand &Use, int64_t Number) {
  bool IsWrite = isWrite(Use);
  if (!IsWrite && !Targets.contains(getRootBuffer(Use.get())))
    return;
  IndexBuilder Builder(Use.getOwner());
  if (std::optional<Reference> Box = findTouched(Builder, Use))
    watch::emit(Builder, call("touch", IsWrite, Box->describe(Builder, Number)),
                CopyOperands::get(Use.getOwner())
                    ? (IsWrite ? "the DMA's target" : "the DMA's source")
                    : (IsWrite ? "the store" : "the load"));
}

void WatchStagedCopies::runOnOperation() {
  Numbers.clear();
  Targets.clear();
  SemaphoreUnits Units(getOperation());
  getOperation().walk([&](tpu::EnqueueDMAOp Copy) {
    if (Copy->hasAttr(tpu::attr::UserCopy) && !isRemote(Copy) &&
        maySkipEngine(Copy, Units))
      for (bool IsTarget : {false, true})
        hold(Copy, IsTarget);
  });
  for (auto [Root, Number] : Numbers) {
    SmallVector<OpOperand *> Uses;
    forEachLeafUse(Root, [&](OpOperand &Use) { Uses.push_back(&Use); });
    for (OpOperand *Use : Uses)
      touch(*Use, Number);
  }
}
