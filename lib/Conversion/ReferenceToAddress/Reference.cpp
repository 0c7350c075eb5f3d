//===- Reference.cpp - What a chain of views amounts to -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reference.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Support/Check.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/Sequence.h"
#include <numeric>

using namespace mlir;
using namespace tile;

/// All of the array \p Layout, \p Row rows into \p Root.
static Reference getWhole(IndexBuilder &Builder, Value Root, TiledLayout Layout,
                          Type Element, AffineExpr Row) {
  auto Dims = llvm::to_vector(llvm::seq(Layout.getRank()));
  if (Dims.empty())
    Layout = TiledLayout(1, Layout.getElementBits(), Layout.getTileRows());
  SmallVector<AffineExpr> Offsets(Layout.getRank(), Builder.getExpr(0));
  SmallVector<AffineExpr> Sizes;
  for (int64_t Size : Layout.getShape())
    Sizes.push_back(Builder.getExpr(Size));
  return {Root, Layout, Element, Row, Offsets, Sizes, Dims};
}

/// Whether the memref's last two dimensions are those that the array tiles.
static bool keepsTiledDims(const Reference &Ref) {
  unsigned Rank = Ref.Layout.getRank();
  return Ref.Dims.size() >= 2 && Ref.Dims.end()[-2] == Rank - 2;
}

static void squeeze(Reference &Ref, ArrayRef<int64_t> From,
                    ArrayRef<int64_t> To) {
  // Match from the end, to keep the tiled dimensions where there is a choice.
  for (int Dim = From.size() - 1; Dim >= 0; --Dim) {
    if (!To.empty() && To.back() == From[Dim])
      To = To.drop_back();
    else
      Ref.Dims.erase(Ref.Dims.begin() + Dim);
  }
}

/// The words stay in place, so only the numbering of rows changes.
static bool bitcast(IndexBuilder &Builder, Reference &Ref, Type Element) {
  Ref.Element = Element;
  int64_t From = Ref.Layout.getElementBits(), To = tpu::getStorageBits(Element);
  if (From == To)
    return true;
  if (!keepsTiledDims(Ref))
    return false;
  unsigned RowDim = Ref.Layout.getRank() - 2;
  if (!Builder.getFacts(Ref.Offsets[RowDim] * From).isMultipleOf(To))
    return false;
  Ref.Offsets[RowDim] = (Ref.Offsets[RowDim] * From).floorDiv(To);
  Ref.Sizes[RowDim] = (Ref.Sizes[RowDim] * From).floorDiv(To);
  SmallVector<int64_t> Shape(Ref.Layout.getShape());
  Shape[RowDim] = llvm::divideCeilSigned(Shape[RowDim] * From, To);
  Ref.Layout = TiledLayout(Shape, To, Ref.Layout.getTileRows() * From / To);
  return true;
}

/// Where the box starts in row-major order of the first \p Count dimensions,
/// or null if it is not contiguous in that order.
static AffineExpr getContiguousStart(IndexBuilder &Builder,
                                     const Reference &Ref, unsigned Count) {
  ArrayRef<int64_t> Shape = Ref.Layout.getShape().take_front(Count);
  bool SpansOuter = false;
  for (auto [Size, Whole] : llvm::zip(Ref.Sizes, Shape)) {
    if (SpansOuter && Builder.getConstant(Size) != Whole)
      return nullptr;
    SpansOuter |= Builder.getConstant(Size) != 1;
  }
  return linearizeIndex(Builder.getContext(),
                        ArrayRef(Ref.Offsets).take_front(Count), Shape);
}

/// Makes \p Ref a box of shape \p Box in a new array, which has the same shape
/// but for its last \p Kept dimensions. Those, and the box in them, stay.
static void regroup(IndexBuilder &Builder, Reference &Ref,
                    ArrayRef<int64_t> Box, unsigned Kept, int64_t TileRows,
                    AffineExpr RowsBefore) {
  SmallVector<int64_t> Shape(Box.drop_back(Kept));
  llvm::append_range(Shape, Ref.Layout.getShape().take_back(Kept));
  Reference New =
      getWhole(Builder, Ref.Root,
               TiledLayout(Shape, Ref.Layout.getElementBits(), TileRows),
               Ref.Element, Ref.Row + RowsBefore);
  llvm::copy(ArrayRef(Ref.Offsets).take_back(Kept), New.Offsets.end() - Kept);
  llvm::copy(ArrayRef(Ref.Sizes).take_back(Kept), New.Sizes.end() - Kept);
  Ref = New;
}

static bool reshape(IndexBuilder &Builder, Reference &Ref,
                    ArrayRef<int64_t> From, ArrayRef<int64_t> To) {
  if (!keepsTiledDims(Ref) || To.size() < 2 || From.back() != To.back())
    return false;
  TiledLayout Old = Ref.Layout;
  unsigned Rank = Old.getRank(), Bits = Old.getElementBits();
  int64_t TileRows = Old.getTileRows(), NewRows = To.end()[-2];
  if (AffineExpr Matrix = getContiguousStart(Builder, Ref, Rank - 2);
      Matrix && From.end()[-2] == NewRows) {
    TiledLayout One(Old.getShape().take_back(2), Bits, TileRows);
    regroup(Builder, Ref, To, 2, TileRows, Matrix * One.getSizeInRows());
    return true;
  }

  // Rows regroup, so the matrices must follow each other without padding.
  int64_t AllRows = llvm::product_of(Old.getShape().drop_back());
  int64_t Rows = Old.getShape()[Rank - 2];
  AffineExpr Start = getContiguousStart(Builder, Ref, Rank - 1);
  if (!Start || (Rows % TileRows != 0 && Rows != AllRows))
    return false;
  // With one column of tiles, their height makes no difference.
  if (Old.getColumnTiles() == 1)
    TileRows = std::gcd(TiledLayout::Sublanes * Old.getPacking(),
                        std::gcd(NewRows, Builder.getFacts(Start).Multiple));
  int64_t GranuleRows =
      Old.getPacking() * getTilingRules(Builder.getContext()).MinTileSublanes;
  if (TileRows >= GranuleRows && NewRows % TileRows == 0 &&
      Builder.getFacts(Start).isMultipleOf(TileRows)) {
    regroup(Builder, Ref, To, 1, TileRows,
            Start.floorDiv(Old.getPacking()) * Old.getColumnTiles());
    return true;
  }

  // A single matrix at any row is a slice of all the rows.
  if (llvm::product_of(To.drop_back(2)) != 1)
    return false;
  SmallVector<int64_t> Flat(To);
  Flat.end()[-2] = AllRows;
  regroup(Builder, Ref, Flat, 1, Old.getTileRows(), Builder.getExpr(0));
  Ref.Offsets.end()[-2] = Start;
  Ref.Sizes.end()[-2] = Builder.getExpr(NewRows);
  return true;
}

/// The padded array has the same layout, and the box must stay inside it.
static bool pad(IndexBuilder &Builder, Reference &Ref, ArrayRef<int64_t> To) {
  Ref.Layout =
      TiledLayout(Ref.Layout.getPaddedShape(), Ref.Layout.getElementBits(),
                  Ref.Layout.getTileRows());
  for (auto [Dim, Size] : llvm::zip(Ref.Dims, To)) {
    if (Builder.getConstant(Ref.Sizes[Dim]) == Size)
      continue;
    if (Builder.getFacts(Ref.Offsets[Dim] + Size).Max >
        Ref.Layout.getShape()[Dim])
      return false;
    Ref.Sizes[Dim] = Builder.getExpr(Size);
  }
  return true;
}

/// Applies \p View to \p Ref, unless it is irregular.
static bool reinterpret(IndexBuilder &Builder, Reference &Ref,
                        ViewLikeOpInterface View) {
  auto From = cast<MemRefType>(View.getViewSource().getType()).getShape();
  auto To = cast<MemRefType>(View->getResult(0).getType());
  if (isa<tpu::MemRefBitcastOp>(*View))
    return bitcast(Builder, Ref, To.getElementType());
  if (From == To.getShape())
    return true;
  if (isa<tpu::MemRefSqueezeOp>(*View)) {
    squeeze(Ref, From, To.getShape());
    return true;
  }
  if (Ref.getSpace() == tpu::MemorySpace::Semaphore)
    return false;
  return isa<tpu::MemRefPadOp>(*View)
             ? pad(Builder, Ref, To.getShape())
             : reshape(Builder, Ref, From, To.getShape());
}

/// Resolves \p MemRef as far as the first irregular view, if there is one.
static Reference resolve(IndexBuilder &Builder, Value MemRef,
                         Operation *&Irregular) {
  auto Type = cast<MemRefType>(MemRef.getType());
  auto View = MemRef.getDefiningOp<ViewLikeOpInterface>();
  if (!View)
    return getWhole(Builder, MemRef, getLayout(Type), Type.getElementType(),
                    Builder.getExpr(0));
  Reference Ref = resolve(Builder, View.getViewSource(), Irregular);
  if (Irregular)
    return Ref;
  if (auto Whole = dyn_cast<tpu::ViewOp>(*View))
    return getWhole(Builder, Ref.Root, getLayout(MemRef), Type.getElementType(),
                    Ref.Row + Builder.getExpr(Whole.getRow()));
  if (auto Slice = dyn_cast<tpu::MemRefSliceOp>(*View))
    return Ref.slice(Builder.getExprs(Slice.getOffsets()),
                     getSizes(Builder, MemRef));

  if (!reinterpret(Builder, Ref, View))
    Irregular = View;
  return Ref;
}

Reference Reference::get(IndexBuilder &Builder, Value MemRef) {
  Operation *Irregular = nullptr;
  Reference Ref = resolve(Builder, MemRef, Irregular);
  TILE_CHECK(!Irregular, "tile-copy-irregular-views must run first");
  return Ref;
}

Operation *Reference::findIrregularView(IndexBuilder &Builder, Value MemRef) {
  Operation *Irregular = nullptr;
  resolve(Builder, MemRef, Irregular);
  return Irregular;
}

Reference Reference::slice(ArrayRef<AffineExpr> Start,
                           ArrayRef<AffineExpr> NewSizes) const {
  Reference Part = *this;
  for (auto [Dim, Offset, Size] : llvm::zip_equal(Dims, Start, NewSizes)) {
    Part.Offsets[Dim] = Offsets[Dim] + Offset;
    Part.Sizes[Dim] = Size;
  }
  return Part;
}

Value Reference::createView(IndexBuilder &Builder) const {
  auto RootType = cast<MemRefType>(Root.getType());
  MemRefType Type =
      cast<MemRefType>(RootType.cloneWith(Layout.getShape(), Element));
  if (Type == RootType && Layout == getLayout(RootType) &&
      Builder.getConstant(Row) == 0)
    return Root;
  return tpu::ViewOp::create(Builder, Type, Root, Builder.emit(Row),
                             Layout.getTileRows());
}

Value Reference::createPointer(IndexBuilder &Builder, AffineExpr Bytes) const {
  Value Base = tpu::BufferPointerOp::create(Builder, Root);
  if (Builder.getConstant(Bytes) == 0)
    return Base;
  return LLVM::GEPOp::create(Builder, Base.getType(), Builder.getI8Type(), Base,
                             Builder.emit(Bytes));
}

/// Semaphores are not tiled: they are words in row-major order.
AffineExpr Reference::getSemaphoreOffset() const {
  return linearizeIndex(Root.getContext(), Offsets, Layout.getShape()) *
         sizeof(int32_t);
}

watch::Term Reference::describe(IndexBuilder &Builder,
                                const watch::Term &Address) const {
  auto Emit = [&](AffineExpr Expr) { return Builder.emit(Expr); };
  SmallVector<Value> Starts = llvm::map_to_vector(Offsets, Emit);
  SmallVector<Value> Counts = llvm::map_to_vector(Sizes, Emit);
  return watch::Array{tpu::getAddressSpace(getSpace()), Address, Emit(Row),
                      Layout}
      .box(Starts, Counts);
}

Reference tile::getReach(IndexBuilder &Builder, const Reference &Whole,
                         const ReferenceAccess &Access) {
  SmallVector<AffineExpr> Start = Builder.getExprs(Access.Indices), Extents;
  for (auto [Dim, Stride] : llvm::enumerate(Access.Strides)) {
    Extents.push_back(
        Builder.getExpr((Access.Sizes[Dim] - 1) * std::abs(Stride) + 1));
    Start[Dim] = Start[Dim] - Access.getReachBelow(Dim);
  }
  return Whole.slice(Start, Extents);
}

Value tile::reshapeVector(IndexBuilder &Builder, Value Vector,
                          ArrayRef<int64_t> Shape) {
  auto Type = cast<VectorType>(Vector.getType());
  if (Type.getShape() == Shape)
    return Vector;
  return vector::ShapeCastOp::create(
      Builder, VectorType::get(Shape, Type.getElementType()), Vector);
}

Value tile::getSemaphorePointer(IndexBuilder &Builder, Value Semaphore) {
  if (auto Barrier = Semaphore.getDefiningOp<tpu::BarrierSemaphoreOp>())
    return getBarrierPointer(Builder, Barrier.getNumber());
  Reference Ref = Reference::get(Builder, Semaphore);
  return Ref.createPointer(Builder, Ref.getSemaphoreOffset());
}

Value tile::getBarrierPointer(IndexBuilder &Builder, unsigned Number) {
  return createTileCall(
      Builder, Builder.getLoc(), "sem.barrier",
      LLVM::LLVMPointerType::get(Builder.getContext(), Semaphores),
      Builder.emit(Number));
}
