//===- StagedCopy.cpp - Copies that cut through granules ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Copy.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace tile;

/// The shape of a buffer for the granules that cover a box of \p MaxSizes.
static SmallVector<int64_t> getCoverShape(IndexBuilder &Builder,
                                          const Reference &Box,
                                          ArrayRef<int64_t> MaxSizes) {
  SmallVector<int64_t> Shape =
      getGranuleShape(Box.Layout, getTilingRules(Builder.getContext()));
  for (auto [Unit, Offset, Size] : llvm::zip(Shape, Box.Offsets, MaxSizes))
    Unit = llvm::alignTo(Builder.getFacts(Offset % Unit).Max + Size, Unit);
  return Shape;
}

static Reference createStageBuffer(IndexBuilder &Builder, const Reference &Box,
                                   ArrayRef<int64_t> MaxSizes,
                                   tpu::MemorySpace Space) {
  Value Buffer =
      createBuffer(Builder, Builder.getLoc(),
                   getCoverShape(Builder, Box, MaxSizes), Box.Element, Space);
  Buffer.getDefiningOp()->setAttr(tpu::attr::BufferName,
                                  Builder.getStringAttr("DMA staging"));
  return Reference::get(Builder, Buffer);
}

Stage::Stage(IndexBuilder &Builder, const Reference &Box,
             ArrayRef<int64_t> MaxSizes, tpu::MemorySpace Space)
    : Builder(Builder), Cover(Box),
      Buffer(createStageBuffer(Builder, Box, MaxSizes, Space)), Inner(Buffer) {
  Cover.Dims = Buffer.Dims;
  Inner.Dims = Box.Dims;
  Inner.Sizes = Box.Sizes;
  for (auto [Dim, Unit] : llvm::enumerate(
           getGranuleShape(Box.Layout, getTilingRules(Builder.getContext())))) {
    Inner.Offsets[Dim] = Box.Offsets[Dim] % Unit;
    Cover.Offsets[Dim] = Box.Offsets[Dim].floorDiv(Unit) * Unit;
    Cover.Sizes[Dim] = Buffer.Sizes[Dim] =
        (Inner.Offsets[Dim] + Box.Sizes[Dim]).ceilDiv(Unit) * Unit;
  }
}

/// The shape of the chunks in which to stage a copy; empty if it has rank 0.
static SmallVector<int64_t> chooseChunk(IndexBuilder &Builder,
                                        const Reference &Source,
                                        const Reference &Target) {
  // A cell is the least box that is whole granules on both sides.
  SmallVector<int64_t> Cell(Target.Dims.size(), 1);
  SmallVector<int64_t> Largest(Cell.size(), INT32_MAX);
  TilingRules Rules = getTilingRules(Builder.getContext());
  for (const Reference *Side : {&Source, &Target}) {
    for (auto [Dim, Unit, Size] : llvm::zip(Side->Dims, Cell, Largest)) {
      Unit = std::max(Unit, getGranuleShape(Side->Layout, Rules)[Dim]);
      Size = std::min({Size, Side->Layout.getPaddedShape()[Dim],
                       Builder.getFacts(Side->Sizes[Dim]).Max});
      Size = std::max<int64_t>(Size, 1);
    }
  }
  int64_t CellRows = 1;
  for (const Reference *Side : {&Source, &Target})
    CellRows =
        std::max(CellRows,
                 TiledLayout::forScratch(
                     getCoverShape(Builder, *Side, Side->spread<int64_t>(Cell)),
                     Side->Layout.getElementBits(), Rules)
                     .getSizeInRows());

  // Powers of two always divide evenly; the last chunk is then clipped.
  SmallVector<int64_t> Cells;
  for (auto [Unit, Size] : llvm::zip(Cell, Largest))
    Cells.push_back(llvm::PowerOf2Ceil(llvm::divideCeil(Size, Unit)));
  int64_t PerChunk =
      llvm::PowerOf2Ceil(llvm::divideCeil(Tuning::StageRows, CellRows));
  SmallVector<int64_t> Chunk =
      llvm::cantFail(splitEvenly(Cells, llvm::divideCeil(
                                            llvm::product_of(Cells), PerChunk)))
          .Chunk;
  for (auto [Count, Unit, Size] : llvm::zip(Chunk, Cell, Largest))
    Count = std::min(Count * Unit, Size);
  return Chunk;
}

/// The elements of a vector of \p Shape that lie in \p Box; null for all.
static Value createMask(IndexBuilder &Builder, const Reference &Box,
                        ArrayRef<int64_t> Shape) {
  auto Type = VectorType::get(Shape, Builder.getI32Type());
  Value Mask;
  for (auto [Dim, Size] : llvm::enumerate(Box.Sizes)) {
    if (Builder.getConstant(Size) == Shape[Dim])
      continue;
    Value Inside = arith::CmpIOp::create(
        Builder, arith::CmpIPredicate::slt,
        tpu::IotaOp::create(Builder, Type, ArrayRef<int32_t>(Dim)),
        vector::BroadcastOp::create(Builder, Type, Builder.emit(Size)));
    Mask = Mask ? Builder.emitAnd(Mask, Inside) : Inside;
  }
  return Mask;
}

static void copyChunk(IndexBuilder &Builder, Reference Source, Reference Target,
                      ArrayRef<int64_t> Chunk) {
  SmallVector<int64_t> From = Source.spread(Chunk), To = Target.spread(Chunk);
  Value Mask = createMask(Builder, Target, To);
  // A vector that is only partly used could stick out of the buffer.
  auto NeedsStage = [&](const Reference &Side) {
    return Mask || Side.getSpace() != tpu::MemorySpace::VMEM;
  };
  if (NeedsStage(Source)) {
    Stage In(Builder, Source, From, tpu::MemorySpace::VMEM);
    In.read();
    Source = In.getBox();
  }
  std::optional<Stage> Out;
  if (NeedsStage(Target)) {
    Out.emplace(Builder, Target, To, tpu::MemorySpace::VMEM);
    if (!matchPattern(emitCanCopyDirectly(Builder, Target, Target, false),
                      m_One()))
      Out->read();
    Target = Out->getBox();
  }

  Value Elements = tpu::VectorLoadOp::create(
      Builder, VectorType::get(From, Source.Element),
      Source.createView(Builder), Builder.emitIndices(Source.Offsets),
      ArrayRef<int32_t>(), nullptr);
  tpu::VectorStoreOp::create(
      Builder, reshapeVector(Builder, Elements, To), Target.createView(Builder),
      Builder.emitIndices(Target.Offsets), ArrayRef<int32_t>(), Mask);
  if (Out)
    Out->writeBack();
}

/// Loops over the chunks in dimension \p Dim and those after it.
static void copyChunks(IndexBuilder &Builder, const Reference &Source,
                       const Reference &Target, ArrayRef<int64_t> Chunk,
                       unsigned Dim) {
  if (Dim == Chunk.size())
    return copyChunk(Builder, Source, Target, Chunk);
  AffineExpr Size = Target.Sizes[Target.Dims[Dim]];
  Builder.emitLoop(Size.ceilDiv(Chunk[Dim]), [&](AffineExpr Index) {
    AffineExpr Start = Index * Chunk[Dim], Count = Builder.getExpr(Chunk[Dim]);
    if (!Builder.getFacts(Size).isMultipleOf(Chunk[Dim]))
      Count = Builder.min(Count, Size - Start);
    auto Narrow = [&](Reference Side) {
      Side.Offsets[Side.Dims[Dim]] = Side.Offsets[Side.Dims[Dim]] + Start;
      Side.Sizes[Side.Dims[Dim]] = Count;
      return Side;
    };
    copyChunks(Builder, Narrow(Source), Narrow(Target), Chunk, Dim + 1);
  });
}

void tile::copyThroughVMEM(IndexBuilder &Builder, const Reference &Source,
                           const Reference &Target) {
  Reference From = Source, To = Target;
  From.Element = To.Element =
      Builder.getIntegerType(Target.Layout.getElementBits());
  copyChunks(Builder, From, To, chooseChunk(Builder, From, To), 0);
}
