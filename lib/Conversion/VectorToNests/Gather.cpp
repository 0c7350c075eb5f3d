//===- Gather.cpp - Gathers along an axis ---------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Cost/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <algorithm>

using namespace mlir;
using namespace tile;
using namespace tile::nest;

static const Expr *wrapIndices(Planner &P, const Expr *Indices, int64_t Size) {
  bool IsPowerOfTwo = llvm::isPowerOf2_64(Size);
  auto Wrap = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    if (IsPowerOfTwo)
      return arith::AndIOp::create(B, In[0], B.splat(Size - 1));
    Value Rest = arith::RemSIOp::create(B, In[0], B.splat(Size));
    return B.select(B.compare(arith::CmpIPredicate::slt, Rest, B.splat(0)),
                    arith::AddIOp::create(B, Rest, B.splat(Size)), Rest);
  };
  // Indices have no sign here, and only unsigned ones reach all of such an
  // axis.
  bool IsUnsigned =
      Size >
      llvm::maxIntN(Indices->getElementType().getIntOrFloatBitWidth()) + 1;
  return P.apply(P.getBuilder().getI32Type(), widen(P, Indices, IsUnsigned),
                 {Wrap, IsPowerOfTwo ? 1 : cost::Expansion});
}

/// Whether narrow elements can be gathered without unpacking them, because the
/// axis lies within one packed register.
static bool canGatherPacked(Planner &P, const Expr *Source,
                            const RegisterLayout &Layout, unsigned Axis) {
  Type Element = Source->getElementType();
  unsigned Bits = Source->getBits();
  bool IsAlongLanes = Axis + 1 == Source->getRank();
  if ((Bits != 16 && (Bits != 8 || IsAlongLanes)) ||
      Source->getShape()[Axis] > (IsAlongLanes
                                      ? RegisterWidth
                                      : RegisterHeight * getPacking(Element)) ||
      !P.canKeepPacked(Layout, Element))
    return false;
  RegisterBuilder &B = P.getBuilder();
  B.noteEmulation(Feature::GatherPacked, "a gather of narrow elements");
  return B.has(Feature::GatherPacked);
}

/// Gathers along the last or the second-to-last dimension.
static const Expr *gatherInRegisters(Planner &P, const Expr *Source,
                                     const Expr *Indices, unsigned Axis) {
  unsigned Last = Source->getRank() - 1;
  auto Layout = RegisterLayout::getRowMajor(Indices->getShape());
  bool IsRecomputed = Indices->getShape()[Axis] >
                          (Axis == Last ? RegisterWidth : RegisterHeight) &&
                      Source->getCost() > Tuning::MaxRecomputedCost;
  Source = P.alongLanes(Source, Last);
  Indices = P.alongLanes(Indices, Last);
  if (IsRecomputed)
    Source = P.materialize(Source, {Source->getShape(), Last});
  bool IsPacked = canGatherPacked(P, Source, Layout, Axis);
  if (IsPacked)
    Indices =
        narrow(P, Indices, P.getBuilder().getIntegerType(Source->getBits()));
  return P.materialize(P.create<GatherOp>(Source->getElementType(),
                                          Layout.getShape(), Source->getValue(),
                                          Indices->getValue(), Axis),
                       Layout, IsPacked);
}

const Expr *nest::gather(Planner &P, const Expr *Source, const Expr *Indices,
                         ArrayRef<int32_t> Dims) {
  // Bring the axis together in one dimension: the last, or else the one before.
  int64_t Last = Source->getRank() - 1;
  bool IsAlongLanes = llvm::is_contained(Dims, Last);
  SmallVector<int64_t> Order;
  for (int64_t Dim : llvm::seq(Last))
    if (!llvm::is_contained(Dims, Dim))
      Order.push_back(Dim);
  unsigned Axis = Order.size();
  llvm::append_range(Order, Dims);
  if (!IsAlongLanes)
    Order.push_back(Last);

  SmallVector<int64_t> Permuted = applyPermutation(Indices->getShape(), Order);
  auto MergeAxis = [&](const Expr *Vector) {
    Vector = P.transpose(Vector, Order);
    ArrayRef<int64_t> Sizes = Vector->getShape();
    Shape Merged(Sizes.take_front(Axis));
    Merged.push_back(llvm::product_of(Sizes.slice(Axis, Dims.size())));
    llvm::append_range(Merged, Sizes.drop_front(Axis + Dims.size()));
    return P.reshape(Vector, Merged);
  };
  Source = MergeAxis(Source);
  Indices = MergeAxis(Indices);

  Shape Sizes(Indices->getShape());
  int64_t Size = Source->getShape()[Axis];
  const Expr *Result;
  if (Size == 1) {
    Result = P.broadcast(Source, Sizes);
  } else {
    Sizes[Axis] = Size;
    Source = P.broadcast(Source, Sizes);
    int64_t Count = Indices->getShape()[Axis];
    // Only a dimension longer than 1 is given the sublanes.
    if (!IsAlongLanes && Count == 1)
      Indices = stretch(P, Indices, Axis, 2);
    Result = gatherInRegisters(P, Source, wrapIndices(P, Indices, Size), Axis);
    Result = P.slice(Result, Axis, 0, Count);
  }
  return P.transpose(P.reshape(Result, Permuted),
                     invertPermutationVector(Order));
}
