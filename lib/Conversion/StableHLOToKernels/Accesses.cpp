//===- Accesses.cpp - Loads and stores of whole vectors -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Accesses.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"

using namespace mlir;

namespace tile::stablehlo {

SmallVector<int64_t> getStoredShape(ArrayRef<int64_t> Shape) {
  return Shape.empty() ? SmallVector<int64_t>{1} : llvm::to_vector(Shape);
}

Value emitBroadcast(KernelBuilder &B, Value X, ArrayRef<int64_t> Shape) {
  if (Shape.empty())
    return X;
  return B.createOrFold<vector::BroadcastOp>(
      VectorType::get(Shape, getElementTypeOrSelf(X)), X);
}

Value emitReshape(KernelBuilder &B, Value X, ArrayRef<int64_t> Shape) {
  if (!isa<VectorType>(X.getType()))
    return emitBroadcast(B, X, Shape);
  if (Shape.empty())
    return vector::ExtractOp::create(B, X, SmallVector<int64_t>(getRank(X), 0));
  return B.createOrFold<vector::ShapeCastOp>(
      VectorType::get(Shape, getElementTypeOrSelf(X)), X);
}

Value emitIota(KernelBuilder &B, ArrayRef<int64_t> Shape, int64_t Dim) {
  return tpu::IotaOp::create(B, VectorType::get(Shape, B.getI32Type()),
                             ArrayRef<int32_t>(Dim));
}

SmallVector<Value> emitIndices(KernelBuilder &B, Value Buffer,
                               ValueRange Offsets) {
  if (Offsets.empty())
    return SmallVector<Value>(getRank(Buffer),
                              emitSplat(B, B.getIndexType(), 0));
  return llvm::map_to_vector(Offsets, [&](Value Offset) {
    return B.createOrFold<arith::IndexCastOp>(B.getIndexType(), Offset);
  });
}

static SmallVector<int32_t> getStrides(ArrayRef<int64_t> Strides) {
  if (areAllOnes(Strides))
    return {};
  return llvm::to_vector_of<int32_t>(Strides);
}

Value emitLoad(KernelBuilder &B, Value Buffer, ArrayRef<int64_t> Shape,
               ValueRange Offsets, ArrayRef<int64_t> Strides) {
  Value Loaded = tpu::VectorLoadOp::create(
      B, VectorType::get(getStoredShape(Shape), getElementTypeOrSelf(Buffer)),
      Buffer, emitIndices(B, Buffer, Offsets), getStrides(Strides), Value());
  return emitReshape(B, Loaded, Shape);
}

void emitStore(KernelBuilder &B, Value Stored, Value Buffer, ValueRange Offsets,
               ArrayRef<int64_t> Strides) {
  Stored = convertToMemory(B, Stored);
  if (!isa<VectorType>(Stored.getType()))
    Stored = emitBroadcast(B, Stored, SmallVector<int64_t>(getRank(Buffer), 1));
  tpu::VectorStoreOp::create(B, Stored, Buffer, emitIndices(B, Buffer, Offsets),
                             getStrides(Strides), Value());
}

Value emitSubview(KernelBuilder &B, Value Buffer, ValueRange Offsets,
                  ArrayRef<int64_t> Shape) {
  if (getShape(Buffer) == Shape)
    return Buffer;
  return tpu::MemRefSliceOp::create(
      B, cast<MemRefType>(Buffer.getType()).clone(Shape), Buffer, Offsets,
      ValueRange());
}

Value emitMatrices(KernelBuilder &B, Value Buffer, ValueRange Offsets,
                   ArrayRef<int64_t> Shape) {
  TiledLayout Layout = getLayout(Buffer);
  Value Row = emitSplat(B, B.getI32Type(), 0);
  for (auto [Offset, Tiles] :
       llvm::zip(Offsets.drop_back(2), Layout.getTileStrides()))
    Row = B.createOrFold<arith::AddIOp>(
        B.createOrFold<arith::MulIOp>(
            Offset,
            emitSplat(B, B.getI32Type(), Tiles * Layout.getTileSublanes())),
        Row);
  return tpu::ViewOp::create(B, cast<MemRefType>(Buffer.getType()).clone(Shape),
                             Buffer, Row, Layout.getTileRows());
}

Value emitCopyToSMEM(KernelBuilder &B, Value Buffer) {
  Value Copy = createBuffer(B, B.getLoc(), getShape(Buffer), B.getI32Type(),
                            tpu::MemorySpace::SMEM);
  memref::CopyOp::create(B, Buffer, Copy);
  return Copy;
}

Value createSemaphore(KernelBuilder &B) {
  return createBuffer(B, B.getLoc(), {}, B.getType<tpu::DMASemaphoreType>(),
                      tpu::MemorySpace::Semaphore);
}

bool isInVMEM(Value Home) {
  auto Buffer = dyn_cast<MemRefType>(Home.getType());
  return Buffer && tpu::getMemorySpace(Buffer) == tpu::MemorySpace::VMEM;
}

} // namespace tile::stablehlo
