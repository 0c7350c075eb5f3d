//===- CopyIrregularViews.cpp - Views that no tiling describes ------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Some reshapes and bitcasts of a reference scatter its elements across tiles.
// Each use of such a view gets a copy in VMEM with the view's own type, made
// with the vector operation of the same meaning, and copied back if written.
//
//===----------------------------------------------------------------------===//

#include "Reference.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Conversion/ReferenceToAddress/Passes.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Slice.h"

namespace tile {
#define GEN_PASS_DEF_COPYIRREGULARVIEWSPASS
#include "tile/Conversion/ReferenceToAddress/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

/// Fills \p To with all of \p From, reshaped or reinterpreted.
static void convert(IndexBuilder &Builder, Value From, Value To) {
  auto GetVectorType = [](Value MemRef) {
    auto Type = cast<MemRefType>(MemRef.getType());
    return VectorType::get(Type.getShape(), Type.getElementType());
  };
  auto GetOrigin = [&](Value MemRef) {
    return Builder.emitIndices(SmallVector<AffineExpr>(
        GetVectorType(MemRef).getRank(), Builder.getExpr(0)));
  };
  Value Elements = vector::LoadOp::create(Builder, GetVectorType(From), From,
                                          GetOrigin(From));
  VectorType Result = GetVectorType(To);
  if (Result.getElementType() == GetVectorType(From).getElementType())
    Elements = reshapeVector(Builder, Elements, Result.getShape());
  else
    Elements = tpu::BitcastOp::create(Builder, Result, Elements);
  vector::StoreOp::create(Builder, Elements, To, GetOrigin(To));
}

/// Repeats on \p Copy the views that lead from \p Original to \p MemRef.
static Value repeatViews(IndexBuilder &Builder, Value MemRef, Value Original,
                         Value Copy) {
  if (MemRef == Original)
    return Copy;
  Operation *View = MemRef.getDefiningOp();
  Value Source = repeatViews(Builder, View->getOperand(0), Original, Copy);
  View = Builder.clone(*View);
  View->setOperand(0, Source);
  auto Type = cast<MemRefType>(MemRef.getType());
  View->getResult(0).setType(tpu::getMemRefType(
      Type.getShape(), Type.getElementType(), tpu::MemorySpace::VMEM));
  return View->getResult(0);
}

static LogicalResult regularize(OpOperand &Use) {
  Operation *User = Use.getOwner();
  IndexBuilder Builder(User);
  while (Operation *View = Reference::findIrregularView(Builder, Use.get())) {
    if (isRemote(User))
      return User->emitError("a remote copy cannot use a view that changes the "
                             "tiling of its array");
    Value Source = View->getOperand(0);
    auto Type = cast<MemRefType>(View->getResult(0).getType());
    if (isa<tpu::MemRefPadOp>(View))
      return View->emitOpError("reaches beyond the tiles of ")
             << formatShape(cast<MemRefType>(Source.getType()));
    if (!Type.hasStaticShape() || Type.getNumElements() == 0 ||
        !tpu::isStorable(Type.getElementType()))
      return View->emitOpError("is not supported on ") << Source.getType();
    Builder.emitRemark() << "no tiling describes this view of "
                         << formatShape(cast<MemRefType>(Source.getType()))
                         << ", so it is copied for each use";
    Value Copy = createBuffer(Builder, View->getLoc(), Type.getShape(),
                              Type.getElementType());
    Copy.getDefiningOp()->setAttr(tpu::attr::BufferName,
                                  Builder.getStringAttr("copy of a view"));
    convert(Builder, Source, Copy);
    Use.set(repeatViews(Builder, Use.get(), View->getResult(0), Copy));

    // Later copies nest inside this one, and must be written back before it.
    OpBuilder::InsertionGuard Guard(Builder);
    Builder.setInsertionPointAfter(User);
    if (!isWrite(Use))
      continue;
    if (isa<tpu::EnqueueDMAOp>(User))
      User->setAttr(tpu::attr::AtOnce, Builder.getUnitAttr());
    convert(Builder, Copy, Source);
  }
  return success();
}

namespace {
struct CopyIrregularViews
    : tile::impl::CopyIrregularViewsPassBase<CopyIrregularViews> {
  void runOnOperation() override {
    SmallVector<OpOperand *> Uses;
    getOperation().walk([&](Operation *Op) {
      if (isa<ViewLikeOpInterface>(Op))
        return;
      for (OpOperand &Use : Op->getOpOperands()) {
        auto Type = dyn_cast<MemRefType>(Use.get().getType());
        // A wait uses only the size of the references that it is given.
        if (Type && (!isa<tpu::WaitDMAOp, tpu::WaitDMA2Op>(Op) ||
                     !tpu::isStorable(Type.getElementType())))
          Uses.push_back(&Use);
      }
    });
    for (OpOperand *Use : Uses)
      if (failed(regularize(*Use)))
        return signalPassFailure();
  }
};
} // namespace
