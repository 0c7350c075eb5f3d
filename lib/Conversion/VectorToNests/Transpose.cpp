//===- Transpose.cpp - Loops over the transpose unit ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <algorithm>

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// How many elements of \p Source the unit takes in each word.
static int64_t choosePacking(RegisterBuilder &B, const Expr *Source) {
  unsigned Bits = Source->getBits();
  if (Bits != 16 && Bits != 8)
    return 1;
  Feature Needed = Bits == 16 ? Feature::Transpose16 : Feature::Transpose8;
  B.noteEmulation(Needed, "a transpose of " + Twine(Bits) + "-bit elements");
  return B.has(Needed) && B.canPack(Source->getElementType())
             ? TiledLayout::WordBits / Bits
             : 1;
}

const Expr *nest::transposeLanes(Planner &P, const Expr *Source,
                                 OptionalDim From, const RegisterLayout &To) {
  From = RegisterLayout(Source->getShape(), From).dropUnitDims().getLaneDim();
  Source = P.squeeze(Source);
  RegisterBuilder &B = P.getBuilder();
  if (From)
    B.remark("changes the lane dimension in the transpose unit");
  ScopedLocation Scope(B, Mark::Relayout);
  RegisterLayout Result = To.dropUnitDims();
  int64_t Packing = From && Result.getLaneDim() ? choosePacking(B, Source) : 1;
  const Expr *Turned =
      P.create<TransposeOp>(Source->getElementType(), Source->getShape(),
                            Source->getValue(), P.getDimAttr(From), Packing);
  return P.materialize(Turned, To,
                       Packing > 1 && Result.getSublaneDim() == From);
}
