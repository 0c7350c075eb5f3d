//===- Skew.cpp - Rolls that grow with the row ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expressions.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

namespace {
/// Moves row `r` of whole registers by `Amount + r * Stride` lanes. Each
/// element is taken from the register that it is to leave, and then all rotate
/// at once.
struct Skew {
  const Expr *Source;
  unsigned Dim, StrideDim;
  LinearIndex Amount;
  int64_t Stride;

  int64_t getNumTiles() const {
    return Source->getShape()[Dim] / RegisterWidth;
  }
  /// The range of registers that an element may cross, beyond those that the
  /// whole first row does.
  auto getCrossings() const {
    int64_t Spread = (RegisterHeight - 1) * Stride;
    int64_t Least =
        llvm::divideFloorSigned(std::min<int64_t>(Spread, 0), RegisterWidth);
    int64_t Most =
        (std::max<int64_t>(Spread, 0) + 2 * RegisterWidth - 2) / RegisterWidth;
    return llvm::seq_inclusive(Least, Most);
  }
  Value emit(Body &Code, const Window &Part) const;
};
} // namespace

Value Skew::emit(Body &Code, const Window &Part) const {
  RegisterBuilder &B = Code.getBuilder();
  IndexTable &Table = B.getIndices();
  const Position &Corner = Part.Rows.front();
  int64_t Size = Source->getShape()[Dim];
  LinearIndex Distance = Table.mod(Amount + Corner[StrideDim] * Stride, Size);
  Value Lanes = Code.getIndex(Table.mod(Distance, RegisterWidth));
  Value Target = arith::AddIOp::create(
      B, B.addMultiple(B.getLaneNumbers(), B.getSublaneNumbers(), Stride),
      B.splat(Lanes));
  LinearIndex Tile = Table.floorDiv(Corner[Dim], RegisterWidth) -
                     Table.floorDiv(Distance, RegisterWidth);

  Value Chosen;
  for (int64_t Crossed : getCrossings()) {
    Window From = Part;
    for (Position &Row : From.Rows)
      Row[Dim] = Table.mod(Tile - Crossed, getNumTiles()) * RegisterWidth;
    Value Words = B.toWords(Code.get(Source, From));
    Chosen = Chosen ? B.select(B.compare(arith::CmpIPredicate::sge, Target,
                                         B.splat(Crossed * RegisterWidth)),
                               Words, Chosen)
                    : Words;
  }
  return B.fromWords(B.callForWords("xlu.rotate.strided",
                                    {Chosen, Lanes, B.getScalar(Stride)}),
                     Source->getElementType());
}

Value nest::emitSkew(Body &Code, const Expr *Skewed, const Window &Part) {
  auto Op = Skewed->getAs<SkewOp>();
  LinearIndex Amount = Code.getBuilder().getIndices().read(
      Op.getAmount().getResult(0), Op.getSymbols());
  return Skew{Skewed->getOperand(), Op.getLanes(), Op.getRows(), Amount,
              int64_t(Op.getStride())}
      .emit(Code, Part);
}
