//===- Access.cpp - One view of all that touches memory -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/TPU/Utils/Access.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Dialect/TPU/TPU.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;

std::optional<ReferenceAccess> ReferenceAccess::get(Operation *Op) {
  ReferenceAccess Access;
  TypeSwitch<Operation *>(Op)
      .Case<memref::LoadOp, vector::LoadOp, tpu::VectorLoadOp,
            tpu::StridedLoadOp>([&](auto Load) {
        Access.Base = &Op->getOpOperand(0);
        Access.Indices = Load.getIndices();
        Access.ValueType = Load.getResult().getType();
      })
      .Case<memref::StoreOp, vector::StoreOp, tpu::VectorStoreOp,
            tpu::StridedStoreOp>([&](auto Store) {
        Access.Base = &Op->getOpOperand(1);
        Access.Indices = Store.getIndices();
        Access.Stored = Op->getOperand(0);
        Access.ValueType = Access.Stored.getType();
      });
  if (!Access.Base)
    return std::nullopt;

  TypeSwitch<Operation *>(Op)
      .Case<tpu::StridedLoadOp, tpu::StridedStoreOp>(
          [&](auto Strided) { Access.Strides.assign(Strided.getStrides()); })
      .Case<tpu::VectorLoadOp, tpu::VectorStoreOp>([&](auto Masked) {
        Access.Strides.assign(Masked.getStrides());
        Access.Mask = Masked.getMask();
      });
  if (auto Store = dyn_cast<tpu::VectorStoreOp>(Op))
    Access.Accumulates = Store.getAdd();
  Access.Strides.resize(Access.Indices.size(), 1);
  Access.Sizes.assign(Access.Indices.size(), 1);
  if (auto Vector = dyn_cast<VectorType>(Access.ValueType))
    for (auto [Size, Given] : llvm::zip(llvm::reverse(Access.Sizes),
                                        llvm::reverse(Vector.getShape())))
      Size = Given;
  return Access;
}

std::optional<CopyOperands> CopyOperands::get(Operation *Op) {
  return TypeSwitch<Operation *, std::optional<CopyOperands>>(Op)
      .Case<memref::CopyOp, tpu::EnqueueDMAOp>([](auto Copy) {
        return CopyOperands{&Copy.getSourceMutable(), &Copy.getTargetMutable()};
      })
      .Default([](Operation *) { return std::nullopt; });
}

bool tile::isWrite(OpOperand &Use) {
  if (auto Copy = CopyOperands::get(Use.getOwner()))
    return Copy->Target == &Use;
  auto Access = ReferenceAccess::get(Use.getOwner());
  return Access && Access->Stored;
}

void tile::forEachLeafUse(Value MemRef, function_ref<void(OpOperand &)> Visit) {
  for (OpOperand &Use : MemRef.getUses()) {
    if (auto View = dyn_cast<ViewLikeOpInterface>(Use.getOwner()))
      forEachLeafUse(View->getResult(0), Visit);
    else
      Visit(Use);
  }
}

bool tile::isOverwrittenFirst(Value MemRef) {
  Operation *First = nullptr;
  for (Operation *User : MemRef.getUsers()) {
    Operation *Top = MemRef.getParentBlock()->findAncestorOpInBlock(*User);
    if (!First || Top->isBeforeInBlock(First))
      First = Top;
  }
  std::optional<ReferenceAccess> Access =
      First ? ReferenceAccess::get(First) : std::nullopt;
  return Access && Access->Stored && !Access->Mask && !Access->Accumulates &&
         Access->Sizes == cast<MemRefType>(MemRef.getType()).getShape();
}

std::string tile::formatShape(ShapedType Type) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  for (int64_t Size : Type.getShape())
    Stream << (ShapedType::isDynamic(Size) ? "?" : std::to_string(Size)) << 'x';
  if (auto Complex = dyn_cast<ComplexType>(Type.getElementType()))
    Stream << 'c' << 2 * Complex.getElementType().getIntOrFloatBitWidth();
  else
    Stream << Type.getElementType();
  return Text;
}
