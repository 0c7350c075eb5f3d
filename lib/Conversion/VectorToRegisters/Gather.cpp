//===- Gather.cpp - Gathers along an axis ---------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The machine gathers within one register. A longer axis is gathered from each
// of its registers in turn, and each element keeps the right one.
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
using namespace tile::vreg;

namespace {
struct RegisterGather {
  const Expr *Source, *Indices;
  unsigned Axis;
  bool IsAlongLanes;

  int64_t getSpan() const {
    return IsAlongLanes ? RegisterWidth : RegisterHeight;
  }
  Window getSourceWindow(const Window &Part, const LinearIndex &Start,
                         int64_t Extent) const;
  Value gatherRange(Body &Code, const Window &Part, Value Wanted, Value Result,
                    const LinearIndex &First, int64_t Count) const;
  Value operator()(Body &Code, const Window &Part) const;
};
} // namespace

Window RegisterGather::getSourceWindow(const Window &Part,
                                       const LinearIndex &Start,
                                       int64_t Extent) const {
  Window From = Part;
  if (IsAlongLanes) {
    From.LaneDim = Axis;
    From.Width = Extent;
  } else {
    From.Rows.assign(Extent, Part.Rows.front());
  }
  for (auto [Number, Row] : llvm::enumerate(From.Rows))
    Row[Axis] = Start + (IsAlongLanes ? 0 : Number);
  return From;
}

/// Updates the elements of \p Result whose index is at least \p First.
Value RegisterGather::gatherRange(Body &Code, const Window &Part, Value Wanted,
                                  Value Result, const LinearIndex &First,
                                  int64_t Count) const {
  RegisterBuilder &B = Code.getBuilder();
  for (int64_t Offset = 0; Offset < Count; Offset += getSpan()) {
    LinearIndex Start = First + Offset;
    Window From =
        getSourceWindow(Part, Start, std::min(getSpan(), Count - Offset));
    Value Picked =
        B.callForWords(IsAlongLanes ? "xlu.gather" : "gather.sublanes",
                       {B.toWords(Code.get(Source, From)), Wanted});
    if (Start == 0) {
      Result = Picked;
      continue;
    }
    Value IsReached = B.compare(arith::CmpIPredicate::sge, Wanted,
                                B.splat(Code.getIndex(Start)));
    Result = B.select(IsReached, Picked, Result);
  }
  return Result;
}

Value RegisterGather::operator()(Body &Code, const Window &Part) const {
  RegisterBuilder &B = Code.getBuilder();
  Value Wanted = Code.get(Indices, Part);
  int64_t Size = Source->getShape()[Axis],
          Step = getSpan() * Tuning::GatheredPerStep;
  Value Result = B.loop(
      Size / Step, B.splat(0), [&](const LinearIndex &Number, Value Earlier) {
        Body Inner(B);
        return gatherRange(Inner, Part, Wanted, Earlier, Number * Step, Step);
      });
  Result =
      gatherRange(Code, Part, Wanted, Result, Size - Size % Step, Size % Step);
  return B.fromWords(Result, Source->getElementType());
}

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

/// Gathers narrow elements without unpacking them. Returns null unless the axis
/// lies within one packed register.
static const Expr *gatherPacked(Planner &P, const RegisterGather &Gather) {
  RegisterBuilder &B = P.getBuilder();
  const Expr *Source = Gather.Source;
  Type Element = Source->getElementType();
  unsigned Bits = Source->getBits(), Axis = Gather.Axis;
  int64_t Size = Source->getShape()[Axis];
  auto Layout = RegisterLayout::getRowMajor(Gather.Indices->getShape());
  if ((Bits != 16 && (Bits != 8 || Gather.IsAlongLanes)) ||
      Size > (Gather.IsAlongLanes ? RegisterWidth
                                  : RegisterHeight * getPacking(Element)) ||
      !P.canKeepPacked(Layout, Element))
    return nullptr;
  B.noteEmulation(Feature::GatherPacked, "a gather of narrow elements");
  if (!B.has(Feature::GatherPacked))
    return nullptr;

  const Expr *Indices = narrow(P, Gather.Indices, B.getIntegerType(Bits));
  auto Emit = [=](Body &Code, const Window &Part) {
    std::string Name = Gather.IsAlongLanes ? "xlu.gather" : "gather.sublanes";
    return Code.getBuilder().callForWords(
        Name + ".b" + std::to_string(Bits),
        {Code.getPacked(Source, Gather.getSourceWindow(Part, 0, Size)),
         Code.getPacked(Indices, Part)});
  };
  return P.materialize(
      P.create<CustomExpr>(Element, Layout.getShape(),
                           ArrayRef<const Expr *>{Source, Indices},
                           P.getBuilder().getCosts().getCrossLane(), Gather,
                           DimSet().set().reset(Axis),
                           /*UsesCrossLaneUnit=*/false, Emit),
      Layout, /*IsPacked=*/true);
}

/// Gathers along the last or the second-to-last dimension.
static const Expr *gatherInRegisters(Planner &P, const Expr *Source,
                                     const Expr *Indices, unsigned Axis) {
  unsigned Last = Source->getRank() - 1;
  RegisterGather Gather{P.alongLanes(Source, Last), P.alongLanes(Indices, Last),
                        Axis, Axis == Last};
  int64_t Registers =
      llvm::divideCeilSigned(Source->getShape()[Axis], Gather.getSpan());
  if (Indices->getShape()[Axis] > Gather.getSpan() &&
      Source->getCost() > Tuning::MaxRecomputedCost)
    Gather.Source = P.materialize(Gather.Source, {Source->getShape(), Last});
  if (const Expr *Packed = gatherPacked(P, Gather))
    return Packed;

  const Expr *Gathered = P.create<CustomExpr>(
      Source->getElementType(), Indices->getShape(),
      ArrayRef<const Expr *>{Gather.Source, Gather.Indices},
      std::min(Registers, Tuning::GatheredPerStep) *
          P.getBuilder().getCosts().getCrossLane(),
      Gather, DimSet().set().reset(Axis),
      Gather.IsAlongLanes && Registers <= Tuning::GatheredPerStep);
  return P.materialize(Gathered, {Indices->getShape(), Last});
}

const Expr *vreg::gather(Planner &P, const Expr *Source, const Expr *Indices,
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
