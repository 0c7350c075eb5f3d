//===- SemaphoreUnits.cpp - What a DMA semaphore counts -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SemaphoreUnits.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/TypeSwitch.h"
#include <numeric>

using namespace mlir;
using namespace tile;

static constexpr int64_t EngineBits = 8 * DmaUnitBytes;

static unsigned getElementBits(Value MemRef) {
  return tpu::getStorageBits(
      cast<MemRefType>(MemRef.getType()).getElementType());
}

namespace {
/// The references that one semaphore is used with.
struct Uses {
  void add(Operation *User, Value Target);

  /// The last sizes, and whether one of them may not be whole lanes.
  SmallVector<OpFoldResult> Widths;
  bool IsRagged = false;
  /// A factor of all their sizes.
  int64_t Bits = EngineBits;
};
} // namespace

void Uses::add(Operation *User, Value Target) {
  IndexBuilder Builder(User);
  SmallVector<AffineExpr> Sizes = getSizes(Builder, Target);
  int64_t Factor = getElementBits(Target);
  for (AffineExpr Size : Sizes)
    Factor = std::gcd(Factor * Builder.getFacts(Size).Multiple, EngineBits);
  Bits = std::gcd(Bits, Factor);

  AffineExpr Width = Sizes.empty() ? Builder.getExpr(1) : Sizes.back();
  IsRagged |= !Builder.getFacts(Width).isMultipleOf(NumLanes);
  if (std::optional<int64_t> Known = Builder.getConstant(Width))
    Widths.push_back(Builder.getIndexAttr(*Known));
  else
    Widths.push_back(Builder.emit(Width));
}

SemaphoreUnits::SemaphoreUnits(Operation *Program) {
  DenseMap<Value, Uses> ByBuffer;
  Program->walk([&](Operation *Op) {
    auto Add = [&](Value Semaphore, Value Target) {
      if (Semaphore)
        ByBuffer[getRootBuffer(Semaphore)].add(Op, Target);
    };
    TypeSwitch<Operation *>(Op)
        .Case<tpu::EnqueueDMAOp, tpu::WaitDMAOp>([&](auto Copy) {
          // Tile's own copies are awaited by their tpu.dma_size.
          if (isa<tpu::EnqueueDMAOp>(Op) && !Op->hasAttr(tpu::attr::UserCopy))
            return;
          Add(Copy.getSourceSemaphore(), Copy.getTarget());
          Add(Copy.getTargetSemaphore(), Copy.getTarget());
        })
        .Case([&](tpu::WaitDMA2Op Done) {
          Add(Done.getSemaphore(), Done.getDst());
        });
  });
  for (const auto &[Buffer, Used] : ByBuffer) {
    // The other kernels cannot be seen from here, so they all count words.
    if (Operation *Definition = Buffer.getDefiningOp();
        Definition && Definition->hasAttr(tpu::attr::HandedOn))
      UnitBits[Buffer] = TiledLayout::WordBits;
    else if (Used.IsRagged && !llvm::all_equal(Used.Widths))
      UnitBits[Buffer] = Used.Bits;
  }
}

AffineExpr tile::getPaddedCopySize(IndexBuilder &Builder, Value Target) {
  SmallVector<AffineExpr> Sizes = getSizes(Builder, Target);
  if (!Sizes.empty())
    Sizes.back() = Sizes.back().ceilDiv(NumLanes);
  AffineExpr Rows = Builder.getExpr(1);
  for (AffineExpr Size : Sizes)
    Rows = Builder.multiply(Rows, Size);
  return Rows * (NumLanes * getElementBits(Target) / EngineBits);
}

static bool countsCopies(Value Semaphore) {
  return isa<tpu::SemaphoreType>(
      cast<MemRefType>(Semaphore.getType()).getElementType());
}

AffineExpr SemaphoreUnits::getSignal(IndexBuilder &Builder, Value Semaphore,
                                     Value Target) const {
  if (countsCopies(Semaphore))
    return Builder.getExpr(1);
  int64_t Unit = UnitBits.lookup(getRootBuffer(Semaphore));
  if (Unit == 0)
    return getPaddedCopySize(Builder, Target);
  // Dividing early keeps the product within 32 bits.
  int64_t Common = std::gcd<int64_t>(getElementBits(Target), Unit);
  AffineExpr Count = Builder.getExpr(getElementBits(Target) / Common);
  Unit /= Common;
  for (AffineExpr Size : getSizes(Builder, Target)) {
    Common = std::gcd(Builder.getFacts(Size).Multiple, Unit);
    Count = Builder.multiply(Count, Size.floorDiv(Common));
    Unit /= Common;
  }
  return Count.ceilDiv(Unit);
}

bool SemaphoreUnits::suitsEngine(Value Semaphore) const {
  return countsCopies(Semaphore) ||
         UnitBits.lookup_or(getRootBuffer(Semaphore), EngineBits) == EngineBits;
}

bool tile::isLeftToEngine(tpu::EnqueueDMAOp Copy, const SemaphoreUnits &Units) {
  Value Source = Copy.getSourceSemaphore(), Target = Copy.getTargetSemaphore();
  return !Copy->hasAttr(tpu::attr::AtOnce) && bool(Source) != bool(Target) &&
         Units.suitsEngine(Source ? Source : Target);
}
