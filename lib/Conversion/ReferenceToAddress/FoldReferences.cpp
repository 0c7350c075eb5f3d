//===- FoldReferences.cpp - Loads and stores on whole arrays --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reference.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Conversion/ReferenceToAddress/Passes.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"

namespace tile {
#define GEN_PASS_DEF_FOLDREFERENCESPASS
#include "tile/Conversion/ReferenceToAddress/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

/// Returns the loaded value, or null for a store.
static Value foldVectorAccess(IndexBuilder &Builder,
                              const ReferenceAccess &Access,
                              const Reference &Box) {
  SmallVector<int64_t> Shape = Box.spread<int64_t>(Access.Sizes);
  SmallVector<int32_t> Strides = Box.spread<int32_t>(Access.Strides);
  if (llvm::all_of(Strides, [](int32_t Stride) { return Stride == 1; }))
    Strides.clear();
  Value Array = Box.createView(Builder);
  SmallVector<Value> Indices = Builder.emitIndices(Box.Offsets);
  Value Mask =
      Access.Mask ? reshapeVector(Builder, Access.Mask, Shape) : nullptr;
  auto Load = [&]() -> Value {
    return tpu::VectorLoadOp::create(Builder,
                                     VectorType::get(Shape, Box.Element), Array,
                                     Indices, Strides, Mask);
  };
  if (!Access.Stored)
    return reshapeVector(Builder, Load(),
                         cast<VectorType>(Access.ValueType).getShape());

  Value Stored = reshapeVector(Builder, Access.Stored, Shape);
  if (Access.Accumulates && isa<FloatType>(Box.Element))
    Stored = arith::AddFOp::create(Builder, Load(), Stored);
  else if (Access.Accumulates)
    Stored = arith::AddIOp::create(Builder, Load(), Stored);
  tpu::VectorStoreOp::create(Builder, Stored, Array, Indices, Strides, Mask);
  return nullptr;
}

namespace {
/// The address of an element, and its bit in that byte if it is narrower.
struct ElementAddress {
  AffineExpr Byte;
  AffineExpr Bit;
};
} // namespace

/// TiledLayout::locate, for the symbolic corner of \p Box.
static ElementAddress locate(const Reference &Box) {
  const TiledLayout &Layout = Box.Layout;
  constexpr int64_t Lanes = TiledLayout::Lanes;
  AffineExpr Column = Box.Offsets.back();
  // Words that simply follow each other need not be taken apart.
  if (Layout.getRank() == 1 && Layout.getPacking() == 1)
    return {(Box.Row * Lanes + Column) * 4,
            getAffineConstantExpr(0, Column.getContext())};
  AffineExpr Line = Column.floorDiv(Lanes);
  AffineExpr Row = Line.floorDiv(Layout.getPacking());
  if (Layout.getRank() >= 2) {
    SmallVector<AffineExpr> Tile = Box.Offsets;
    Line = Tile.end()[-2];
    Tile.end()[-2] = Line.floorDiv(Layout.getTileRows());
    Tile.back() = Column.floorDiv(Lanes);
    Row = (Line % Layout.getTileRows()).floorDiv(Layout.getPacking());
    for (auto [Index, Stride] : llvm::zip(Tile, Layout.getTileStrides()))
      Row = Row + Index * (Stride * Layout.getTileSublanes());
  }
  AffineExpr Bit = Line % Layout.getPacking() * Layout.getElementBits();
  return {((Box.Row + Row) * Lanes + Column % Lanes) * 4 + Bit.floorDiv(8),
          Bit % 8};
}

/// Returns the loaded value, or null for a store.
static Value lowerScalarAccess(IndexBuilder &Builder,
                               const ReferenceAccess &Access,
                               const Reference &Box) {
  ElementAddress Address = locate(Box);
  Value Pointer = Box.createPointer(Builder, Address.Byte);
  unsigned Bits = Box.Layout.getElementBits();
  IntegerType Unit = Builder.getIntegerType(std::max(Bits, 8u));
  IntegerType Field =
      Builder.getIntegerType(Box.Element.getIntOrFloatBitWidth());
  auto Load = [&]() -> Value {
    return LLVM::LoadOp::create(Builder, Unit, Pointer, Unit.getWidth() / 8);
  };
  auto Narrow = [&](AffineExpr Number) {
    return Builder.createOrFold<arith::TruncIOp>(Unit, Builder.emit(Number));
  };
  if (!Access.Stored) {
    Value Result = Load();
    if (Bits < 8)
      Result = arith::ShRUIOp::create(Builder, Result, Narrow(Address.Bit));
    if (Field != Unit)
      Result = arith::TruncIOp::create(Builder, Field, Result);
    if (Field != Box.Element)
      Result = arith::BitcastOp::create(Builder, Box.Element, Result);
    return Result;
  }

  Value Stored = Access.Stored;
  if (Field != Box.Element)
    Stored = arith::BitcastOp::create(Builder, Field, Stored);
  if (Field != Unit)
    Stored = arith::ExtUIOp::create(Builder, Unit, Stored);
  if (Bits < 8) {
    // Flip the bits of the field that differ from the old byte's.
    Value Shift = Narrow(Address.Bit), Old = Load();
    Value Mask = arith::ShLIOp::create(
        Builder, Narrow(Builder.getExpr((1 << Bits) - 1)), Shift);
    Value Changed = arith::XOrIOp::create(
        Builder, Old, arith::ShLIOp::create(Builder, Stored, Shift));
    Stored =
        arith::XOrIOp::create(Builder, Old, Builder.emitAnd(Changed, Mask));
  }
  LLVM::StoreOp::create(Builder, Stored, Pointer, Unit.getWidth() / 8);
  return nullptr;
}

/// Gives the rows by which to move \p Access. They are 0 unless it sticks out
/// of \p Whole, and then lead to addresses at which the simulator can tell.
static Value watchOverhang(IndexBuilder &Builder, const ReferenceAccess &Access,
                           const Reference &Whole) {
  watch::Term Address = watch::addressOf(Builder, Whole.Root);
  watch::Term Window =
      getReach(Builder, Whole, Access).describe(Builder, Address);
  return watch::evaluate(
      Builder,
      watch::call("overhang", Window, Whole.describe(Builder, Address)),
      Access.Stored
          ? "masked store out of bounds of " +
                formatShape(cast<ShapedType>(Access.Base->get().getType()))
          : "");
}

static LogicalResult foldAccess(Operation *Op) {
  std::optional<ReferenceAccess> Access = ReferenceAccess::get(Op);
  if (!Access)
    return success();
  IndexBuilder Builder(Op);
  Reference Whole = Reference::get(Builder, Access->Base->get());
  Reference Box =
      Whole.slice(Builder.getExprs(Access->Indices),
                  getAffineConstantExprs(Access->Sizes, Builder.getContext()));
  if (Op->hasAttr(tpu::attr::MayOverhang))
    Box.Row = Box.Row + Builder.getExpr(watchOverhang(Builder, *Access, Whole));
  if (Box.Element.isUnsignedInteger() || Box.Element.isSignedInteger())
    return Op->emitOpError("needs a signless element type");
  Value Loaded = isa<VectorType>(Access->ValueType)
                     ? foldVectorAccess(Builder, *Access, Box)
                     : lowerScalarAccess(Builder, *Access, Box);
  if (Loaded)
    Op->getResult(0).replaceAllUsesWith(Loaded);
  Op->erase();
  return success();
}

namespace {
struct FoldReferences : tile::impl::FoldReferencesPassBase<FoldReferences> {
  void runOnOperation() override {
    if (getOperation()
            .walk([](Operation *Op) -> WalkResult { return foldAccess(Op); })
            .wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
