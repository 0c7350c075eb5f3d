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
  auto Hash = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    auto Spread = [&](Value X, int64_t Bits) -> Value {
      return arith::XOrIOp::create(B, X,
                                   arith::ShRUIOp::create(B, X, B.splat(Bits)));
    };
    auto Scale = [&](Value X, uint32_t Factor) -> Value {
      return arith::MulIOp::create(B, X, B.splat(Factor));
    };
    Value Start =
        Scale(arith::AddIOp::create(B, In[0], B.splat(First)), 0x9e3779b1);
    Value X = Spread(Scale(Spread(Start, 16), 0x85ebca6b), 13);
    // Adding the input back lets values repeat, as random ones do.
    X = arith::AddIOp::create(B, arith::XOrIOp::create(B, X, B.splat(Second)),
                              Start);
    return Spread(Scale(X, 0xc2b2ae35), 16);
  };
  return P.apply(B.getI32Type(),
                 P.create<IotaOp>(B.getI32Type(), Sizes, computeStrides(Sizes)),
                 {Hash, 12});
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
