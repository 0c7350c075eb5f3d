//===- Accesses.cpp - Loads and stores of vectors -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Cost/Tuning.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

namespace {
/// Memory has no stride along lanes, so an access spans the gaps there.
struct Span {
  View Spanned;
  int64_t LaneStride;
};
} // namespace

static Span findSpan(Planner &P, TypedValue<MemRefType> Base,
                     ValueRange Indices, ArrayRef<int32_t> Strides,
                     ArrayRef<int64_t> VectorShape) {
  RegisterBuilder &B = P.getBuilder();
  Position Offsets;
  for (Value Index : Indices)
    Offsets.push_back(P.analyzeIndex(Index));
  Shape Sizes(VectorShape), Steps(Strides);
  int64_t LaneStride = Steps.empty() ? 1 : Steps.pop_back_val();
  if (Sizes.back() == 1)
    LaneStride = 1;
  Sizes.back() = (Sizes.back() - 1) * LaneStride + 1;

  Type Element = Base.getType().getElementType();
  if (Element.isInteger(1))
    Element = B.getIntegerType(tpu::getStorageBits(Element));
  return {P.getReference(Base, IndexMap::slice(Sizes, Offsets, Steps), Element),
          LaneStride};
}

const Expr *nest::lowerLoad(Planner &P, tpu::VectorLoadOp Op) {
  VectorType Result = Op.getType();
  auto [Spanned, LaneStride] = findSpan(P, Op.getBase(), Op.getIndices(),
                                        Op.getStrides(), Result.getShape());
  const Expr *Loaded = P.slice(P.read(Spanned), Result.getRank() - 1, 0,
                               Result.getShape().back(), LaneStride);
  if (!Result.getElementType().isInteger(1))
    return Loaded;
  auto Test = [](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.toMask(In[0]);
  };
  return P.apply(Result.getElementType(), Loaded, {Test});
}

void nest::lowerStore(Planner &P, tpu::VectorStoreOp Op, const Expr *Stored,
                      const Expr *Mask) {
  ArrayRef<int64_t> Sizes = Stored->getShape();
  auto [Spanned, LaneStride] =
      findSpan(P, Op.getBase(), Op.getIndices(), Op.getStrides(), Sizes);
  if (Stored->getElementType().isInteger(1))
    Stored =
        narrow(P, widen(P, Stored, /*IsUnsigned=*/true), Spanned.ElementType);
  if (LaneStride == 1)
    return P.store(Spanned, Stored, Mask);

  unsigned Last = Sizes.size() - 1;
  IndexMap Spread = IndexMap::identity(Spanned.Map.getShape());
  Spread[Last].Divisor = LaneStride;
  // Lane i is written if it is a multiple of the stride.
  auto IsWritten = [LaneStride](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.compare(arith::CmpIPredicate::eq,
                     arith::RemUIOp::create(B, In[0], B.splat(LaneStride)),
                     B.splat(0));
  };
  const Expr *Written =
      P.apply(P.getBuilder().getI1Type(), P.iota(Spread.getShape(), Last),
              {IsWritten, Tuning::MaxRecomputedCost});
  if (Mask)
    Written =
        combine(P, vector::CombiningKind::AND, Written, P.remap(Mask, Spread));
  P.store(Spanned, P.remap(Stored, Spread), Written);
}
