//===- WindowBuffer.cpp - The buffers of one operand of a kernel ----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "WindowBuffer.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Dialect/TPU/Utils/Watch.h"
#include "tile/Target/Machine.h"

using namespace mlir;
using namespace tile;

Value tile::viewLikeBlock(IndexBuilder &Builder, Value Array,
                          MemRefType Block) {
  auto Type = cast<MemRefType>(Array.getType());
  if (Type.getRank() == 0 && Block.getRank() != 0)
    return tpu::ViewOp::create(
        Builder, Type.clone(Block.getShape(), Block.getElementType()), Array,
        Builder.emit(0), getLayout(Type).getTileRows());
  if (Type.getElementType() == Block.getElementType())
    return Array;
  return tpu::MemRefBitcastOp::create(
      Builder, Type.clone(Block.getElementType()), Array);
}

Value tile::createSlice(IndexBuilder &Builder, Value MemRef,
                        ArrayRef<IndexAccess> Ranges) {
  SmallVector<Value> Offsets, DynamicSizes;
  SmallVector<int64_t> Shape;
  for (const IndexAccess &Range : Ranges) {
    Offsets.push_back(Builder.emit(Range.Start));
    std::optional<int64_t> Size = Builder.getConstant(Range.Size);
    Shape.push_back(Size && *Size >= 0 ? *Size : ShapedType::kDynamic);
    if (ShapedType::isDynamic(Shape.back()))
      DynamicSizes.push_back(Builder.emit(Range.Size));
  }
  auto Slice = tpu::MemRefSliceOp::create(
      Builder, cast<MemRefType>(MemRef.getType()).clone(Shape), MemRef, Offsets,
      DynamicSizes);
  Slice->setAttr(tpu::attr::InBounds, Builder.getUnitAttr());
  return Slice;
}

Value tile::selectSemaphore(IndexBuilder &Builder, Value Semaphores,
                            ArrayRef<AffineExpr> Indices) {
  auto Ranges = llvm::map_to_vector(Indices, [&](AffineExpr Index) {
    return IndexAccess{Index, Builder.getExpr(1)};
  });
  return tpu::MemRefSqueezeOp::create(
      Builder,
      cast<MemRefType>(Semaphores.getType()).clone(ArrayRef<int64_t>()),
      createSlice(Builder, Semaphores, Ranges));
}

WindowBuffer::WindowBuffer(IndexBuilder &Builder, const tpu::Window &Seen,
                           Value Array, unsigned NumSlots, const Twine &Name)
    : Builder(Builder), Seen(Seen),
      Array(viewLikeBlock(Builder, Array, Seen.getType())), Name(Name.str()) {
  MemRefType Block = Seen.getType();
  // Each slot must be tiled on its own, so the slots are a third dimension.
  SmallVector<int64_t> Shape = {NumSlots};
  if (Block.getRank() >= 2)
    llvm::append_range(Shape, Block.getShape());
  else
    Shape.append(
        {llvm::divideCeilSigned(Block.getNumElements(), TiledLayout::Lanes),
         TiledLayout::Lanes});
  Storage = createBuffer(Builder, Builder.getLoc(), Shape,
                         Block.getElementType(), tpu::getMemorySpace(Block));
  Operation *Allocation = Storage.getDefiningOp();
  Allocation->setAttr(tpu::attr::BufferName, Builder.getStringAttr(Name));
  Allocation->setAttr(tpu::attr::BufferedBlock, TypeAttr::get(Block));
}

void WindowBuffer::usePoison(bool WholeSlots) {
  PoisonsPadding = true;
  PoisonsSlots = WholeSlots;
  if (WholeSlots)
    Storage.getDefiningOp()->setAttr(tpu::attr::Poisoned,
                                     Builder.getUnitAttr());
}

void WindowBuffer::poisonAround(Value Slot, ArrayRef<IndexAccess> Filled) {
  TiledLayout Layout = getLayout(Seen.getType());
  auto IsWhole = [&](const IndexAccess &Range, int64_t Size) {
    return Builder.getConstant(Range.Size) == Size;
  };
  if (Filled.empty() || std::ranges::equal(Filled, Layout.getShape(), IsWhole))
    return;
  SmallVector<Value> Starts, Sizes;
  for (const IndexAccess &Range : Filled) {
    Starts.push_back(Builder.emit(Range.Start));
    Sizes.push_back(Builder.emit(Range.Size));
  }
  watch::Array Block = {
      tpu::getAddressSpace(tpu::getMemorySpace(Seen.getType())),
      watch::addressOf(Builder, Storage),
      watch::call("mul", Slot, Layout.getSizeInRows()), Layout};
  watch::emit(Builder, watch::call("poison-around", Block.box(Starts, Sizes)));
}

Value WindowBuffer::getSlot(Value Slot) {
  TiledLayout Layout = getLayout(Seen.getType());
  Value Row = Builder.emit(Builder.getExpr(Slot) * Layout.getSizeInRows());
  return tpu::ViewOp::create(Builder, Seen.getType(), Storage, Row,
                             Layout.getTileRows());
}

/// Whether a block that ends inside a DMA granule also ends the array.
bool WindowBuffer::hasPaddingAfterBlocks() const {
  ArrayRef<int64_t> Block = Seen.getType().getShape();
  ArrayRef<int64_t> Shape = cast<MemRefType>(Array.getType()).getShape();
  SmallVector<int64_t> Granule = getGranuleShape(
      getLayout(Seen.getType()), getTilingRules(Builder.getContext()));
  for (size_t Dim = 0; Dim != Block.size(); ++Dim) {
    bool IsShifted = Seen.Padding && Seen.Padding.getPadLow()[Dim] != 0;
    if (Granule[Dim] != 1 && (IsShifted || (Block[Dim] < Shape[Dim] &&
                                            Block[Dim] % Granule[Dim] != 0)))
      return false;
  }
  return true;
}

Value WindowBuffer::startRows(tpu::ListedRowsOp Listed,
                              SmallVector<IndexAccess> Ranges, Value Target,
                              Value Semaphore) {
  IndexAccess Rows =
      std::exchange(Ranges[0], {Builder.getExpr(0), Builder.getExpr(1)});
  SmallVector<IndexAccess> InTarget = Ranges;
  for (IndexAccess &Range : InTarget)
    Range.Start = Builder.getExpr(0);
  SmallVector<int64_t> Shape(Listed.getType().getShape());
  Shape[0] = 1;
  // The loads of several rows wait together.
  auto Start = [&](AffineExpr First, int64_t Count) {
    auto Places =
        llvm::map_to_vector(llvm::seq(Count), [&](int64_t Row) -> Value {
          Value Index = tpu::AssumeRangeOp::create(
              Builder, Builder.emit(Rows.Start + First + Row), 0,
              Listed.getType().getDimSize(0) - 1);
          Value Units = memref::LoadOp::create(
              Builder, Listed.getRows(),
              Builder.emitIndices(Builder.getExpr(Index)));
          // This cancels with the copy's own scaling.
          return arith::ShRUIOp::create(
              Builder, Units,
              Builder.emit(llvm::Log2_32(RowBytes / DmaUnitBytes)),
              /*isExact=*/true);
        });
    for (auto [Row, Place] : llvm::enumerate(Places)) {
      Value Source =
          tpu::ViewOp::create(Builder, Listed.getType().clone(Shape),
                              Listed.getInput(), Place, Listed.getTileRows());
      InTarget[0].Start = First + Row;
      tpu::EnqueueDMAOp::create(Builder, createSlice(Builder, Source, Ranges),
                                createSlice(Builder, Target, InTarget),
                                Semaphore, /*padded=*/true);
    }
  };
  constexpr int64_t Unrolled = 16;
  if (AffineExpr Whole = Rows.Size.floorDiv(Unrolled);
      Builder.getConstant(Whole) != 0)
    Builder.emitLoop(
        Whole, [&](AffineExpr Trip) { Start(Trip * Unrolled, Unrolled); });
  if (AffineExpr Rest = Rows.Size % Unrolled; Builder.getConstant(Rest) != 0)
    Builder.emitLoop(
        Rest, [&](AffineExpr Trip) { Start(Rows.Size - Rest + Trip, 1); });
  return tpu::DMASizeOp::create(Builder, Target, /*padded=*/true);
}

Value WindowBuffer::startCopy(Direction Way, ValueRange Index, Value Slot,
                              Value Semaphore) {
  auto ArrayType = cast<MemRefType>(Array.getType());
  AffineExpr Zero = Builder.getExpr(0);
  SmallVector<IndexAccess> InArray, InSlot;
  Value IsInside = Builder.emitBool(true);
  for (auto [Dim, Position] : llvm::enumerate(Index)) {
    int64_t Block = Seen.getType().getDimSize(Dim);
    int64_t Size = ArrayType.getDimSize(Dim);
    int64_t Before = Seen.Padding ? Seen.Padding.getPadLow()[Dim] : 0;
    int64_t After = Seen.Padding ? Seen.Padding.getPadHigh()[Dim] : 0;
    int64_t Step = Seen.Padding ? 1 : std::max<int64_t>(Block, 1);
    int64_t Last =
        std::clamp<int64_t>((Before + Size + After - 1) / Step, 0, INT32_MAX);
    AffineExpr Given = Builder.getExpr(Position);
    IsInside = Builder.emitAnd(IsInside, Builder.emitIsNonNegative(Given));
    IsInside =
        Builder.emitAnd(IsInside, Builder.emitIsNonNegative(Last - Given));
    if (!Builder.getFacts(Given).isWithin(0, Last))
      Given = Builder.getExpr(
          tpu::AssumeRangeOp::create(Builder, Position, 0, Last));

    // Clip the block to the array.
    AffineExpr Start = Given * Step - Before;
    AffineExpr Skipped = Builder.max(Zero, -Start);
    AffineExpr Kept = Builder.min(Zero + Block, Size - Start) - Skipped;
    Kept = Builder.max(Kept, Zero);
    InArray.push_back({Start + Skipped, Kept});
    InSlot.push_back({Skipped, Kept});
  }

  Value Source = Array, Target = getSlot(Slot);
  if (auto Listed = Array.getDefiningOp<tpu::ListedRowsOp>())
    return startRows(Listed, InArray, createSlice(Builder, Target, InSlot),
                     Semaphore);
  if (!Index.empty()) {
    Source = createSlice(Builder, Source, InArray);
    Target = createSlice(Builder, Target, InSlot);
  }
  if (Way == Direction::Out)
    std::swap(Source, Target);
  bool Padded = Way == Direction::In || hasPaddingAfterBlocks();
  Builder.emitCheck(IsInside, "the block index of " + Name +
                                  " is out of bounds for " +
                                  formatShape(ArrayType));
  if (Padded && !PoisonsPadding)
    return startPaddedCopy(Builder, Source, Target, Semaphore,
                           /*IsNarrow=*/true);
  tpu::EnqueueDMAOp::create(Builder, Source, Target, Semaphore, Padded);
  // The simulator has moved the data by now.
  if (Way == Direction::In && PoisonsPadding)
    poisonAround(Slot, InSlot);
  if (Way == Direction::Out && PoisonsSlots && !Index.empty())
    watch::poison(Builder, getSlot(Slot));
  return tpu::DMASizeOp::create(Builder, Target, Padded);
}
