//===- Buffer.cpp - The buffer behind a memref ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/Machine.h"

using namespace mlir;
using namespace tile;

Value tile::getRootBuffer(Value MemRef) {
  while (auto View = MemRef.getDefiningOp<ViewLikeOpInterface>())
    MemRef = View.getViewSource();
  return MemRef;
}

TiledLayout tile::getLayout(Value Array) {
  auto Type = cast<MemRefType>(Array.getType());
  if (auto View = Array.getDefiningOp<tpu::ViewOp>())
    return {Type.getShape(), tpu::getStorageBits(Type.getElementType()),
            View.getTileRows()};
  return getLayout(Type);
}

TiledLayout tile::getLayout(MemRefType Type) {
  unsigned Bits = tpu::getStorageBits(Type.getElementType());
  TilingRules Rules = getTilingRules(Type.getContext());
  switch (tpu::getMemorySpace(Type)) {
  case tpu::MemorySpace::HBM:
    return TiledLayout::forArgument(Type.getShape(), Bits, Rules);
  case tpu::MemorySpace::SMEM:
    // SMEM is small, so its tiles are the smallest that a DMA can fill.
    return {Type.getShape(), Bits, Rules.MinTileSublanes * 32 / Bits};
  default:
    return TiledLayout::forScratch(Type.getShape(), Bits, Rules);
  }
}

SmallVector<int64_t> tile::getGranuleShape(const TiledLayout &Layout,
                                           TilingRules Rules) {
  SmallVector<int64_t> Shape(Layout.getRank(), 1);
  if (Shape.empty())
    return Shape;
  Shape.back() = TiledLayout::Lanes;
  Shape[std::max<int>(Shape.size() - 2, 0)] *=
      Layout.getPacking() * Rules.MinTileSublanes;
  return Shape;
}

Value tile::createBuffer(OpBuilder &Builder, Location Loc,
                         ArrayRef<int64_t> Shape, Type Element,
                         tpu::MemorySpace Space) {
  return memref::AllocaOp::create(Builder, Loc,
                                  tpu::getMemRefType(Shape, Element, Space));
}

int64_t tile::getNarrowRowBytes(const Machine &Target, int64_t Columns) {
  int64_t Bytes = llvm::alignTo(Columns * sizeof(int32_t),
                                Target.getGeneration().DmaGranule);
  return std::min<int64_t>(Bytes, RowBytes);
}

Value tile::startPaddedCopy(ImplicitLocOpBuilder &Builder, Value Source,
                            Value Target, Value Semaphore, bool IsNarrow) {
  Operation *Copy =
      tpu::EnqueueDMAOp::create(Builder, Source, Target, Semaphore,
                                /*padded=*/true);
  auto Size = tpu::DMASizeOp::create(Builder, Target, /*padded=*/true);
  auto Type = cast<MemRefType>(Target.getType());
  if (IsNarrow && Type.getRank() > 1 &&
      !Type.isDynamicDim(Type.getRank() - 1) &&
      getNarrowRowBytes(getMachine(Builder.getContext()),
                        Type.getShape().back()) < RowBytes)
    for (Operation *Op : {Copy, Size.getOperation()})
      Op->setAttr(tpu::attr::Narrow, Builder.getUnitAttr());
  return Size;
}
