//===- Random.cpp - Random bits -------------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

void nest::seedRandomBits(RegisterBuilder &B, ValueRange Seeds) {
  // Each sublane mixes the seeds with its own odd factor, so that no two lists
  // of seeds are likely to give the whole register the same state.

  Value State = B.splat(0);
  for (int64_t Sublane = 0; Sublane < RegisterHeight; ++Sublane) {
    Value Word = B.getScalar(0);
    Value Factor = B.getScalar(0x9e3779b1 + 0x85ebca6a * Sublane);
    for (Value Seed : Seeds)
      Word = B.createOrFold<arith::AddIOp>(
          B.createOrFold<arith::MulIOp>(Word, Factor), Seed);
    State = B.select(B.getSublaneMask(1u << Sublane), B.splat(Word), State);
  }
  B.call("prng.seed", nullptr, State);
}

/// The generator gives a register only every few cycles, and only in order. A
/// hash of each element's number under two of its words is quicker, and can be
/// computed wherever it is used.
static const Expr *hashPositions(Planner &P, ArrayRef<int64_t> Sizes) {
  RegisterBuilder &B = P.getBuilder();
  auto DrawKey = [&] {
    return B.extractScalar(B.callForWords("prng", {}), B.getI32Type());
  };
  Value First = DrawKey(), Second = DrawKey();
  auto Hash = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    Value Start = arith::AddIOp::create(B, In[0], B.splat(First));
    Value X = arith::MulIOp::create(
        B, arith::XOrIOp::create(B, Start, B.splat(Second)),
        B.splat(0x85ebca6b));
    // Both halves of a long product give each bit one from its middle.
    Value Y = arith::XOrIOp::create(B, X, Start);
    Value High = B.callForWords("mulhu", {X, Y});
    return arith::XOrIOp::create(B, High, arith::MulIOp::create(B, X, Y));
  };
  // Neighbours start far apart, at no cost.
  SmallVector<int64_t> Steps = computeStrides(Sizes);
  for (int64_t &Step : Steps)
    Step = int32_t(uint32_t(Step) * 0x9e3779b1);
  return P.apply(B.getI32Type(), P.create<IotaOp>(B.getI32Type(), Sizes, Steps),
                 {Hash, 7});
}

const Expr *nest::drawRandomBits(Planner &P, VectorType Result) {
  RegisterBuilder &B = P.getBuilder();
  auto Layout = RegisterLayout::getRowMajor(Result.getShape());
  if (B.has(Feature::ValuMulI32) &&
      Layout.getNumRegisters() > B.getMaxPromotedRegisters())
    return narrow(P, hashPositions(P, Result.getShape()),
                  Result.getElementType());
  const Expr *Bits = P.create<RandomOp>(B.getI32Type(), Result.getShape());
  // In a loop of their own, the bits depend only on the seed and the shape.
  P.flush();
  Bits = P.materialize(Bits, P.chooseLayout(Bits));
  P.flush();
  return narrow(P, Bits, Result.getElementType());
}
