//===- Transpose.cpp - Loops that the transpose unit drives ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

constexpr int64_t RegistersPerSquare = RegisterWidth / RegisterHeight;

namespace {
/// Transposes a vector in squares of up to 128 x 128 elements, which span the
/// old and the new lane dimension.
class Transposer {
public:
  Transposer(NestBuilder &B, const Expr *Source, OptionalDim From,
             int64_t Packing, const LoopNest &Consumers)
      : B(B), Source(Source), From(From), Packing(Packing),
        Consumers(Consumers),
        Input(RegisterLayout(Source->getShape(), From)
                  .withSublaneDim(Consumers.getLayout().getLaneDim())),
        Output(Consumers.getLayout().withSublaneDim(From)) {}

  void emit();

private:
  struct Square {
    Position Origin;
    Shape Extents;
    SmallVector<Value, RegistersPerSquare> Rows;
    SmallVector<Window, 0> Results;
  };

  void loadRows(Body &Code, Square &Next);
  void emitSquares(MutableArrayRef<Square> Squares);

  NestBuilder &B;
  const Expr *Source;
  OptionalDim From;
  /// The elements in each word that goes through the unit.
  int64_t Packing;
  const LoopNest &Consumers;
  RegisterLayout Input, Output;
};
} // namespace

void Transposer::loadRows(Body &Code, Square &Next) {
  for (Window &Part :
       Input.cover(Next.Origin, Next.Extents, RegisterHeight * Packing)) {
    // The transpose of equal rows has equal lanes.
    if (Output.isReplicated())
      Part.Rows.assign(RegisterHeight, Position(Part.Rows.front()));
    Next.Rows.append(Output.isReplicated() ? RegistersPerSquare : 1,
                     Packing > 1 ? Code.getPacked(Source, Part)
                                 : B.toWords(Code.get(Source, Part)));
  }
}

/// Each square has a unit to itself. Its producers and consumers may use the
/// units too, so they stay clear of the pushes and pops.
void Transposer::emitSquares(MutableArrayRef<Square> Squares) {
  NestBody Code(B, /*CoversRows=*/false);
  for (Square &Next : Squares) {
    loadRows(Code, Next);
    Next.Results =
        Output.cover(Next.Origin, Next.Extents, RegisterHeight * Packing);
  }

  std::string Name = "xlu.transpose";
  if (Packing > 1)
    Name += ".b" + std::to_string(Source->getBits());
  for (size_t Step : llvm::seq<size_t>(RegistersPerSquare))
    for (auto [Unit, Next] : llvm::enumerate(Squares))
      if (Step + 1 < Next.Rows.size())
        B.call(Name, nullptr, {B.getScalar(Unit), Next.Rows[Step]});
      else if (Step + 1 == Next.Rows.size())
        B.call(Name + ".end", nullptr,
               {B.getScalar(Unit), Next.Rows[Step],
                B.getScalar(Next.Results.size())});

  const Expr *Produced = Consumers.getDriver();
  for (size_t Step : llvm::seq<size_t>(RegistersPerSquare))
    for (auto [Unit, Next] : llvm::enumerate(Squares))
      if (Step < Next.Results.size()) {
        Value Words = B.callForWords("xlu.pop", B.getScalar(Unit));
        Code.define(Produced, Next.Results[Step],
                    Packing > 1 ? Words
                                : B.fromWords(Words, Source->getElementType()),
                    Packing > 1);
      }

  for (const Square &Next : Squares)
    Code.run(Consumers, Output, Next.Origin, Next.Extents);
}

void Transposer::emit() {
  ArrayRef<int64_t> Sizes = Source->getShape();
  Shape SquareShape(Sizes.size(), 1);
  for (OptionalDim Dim : {From, Output.getLaneDim()})
    if (Dim)
      SquareShape[*Dim] = RegisterWidth;

  unsigned SpreadDim = 0;
  for (unsigned Dim : llvm::seq<unsigned>(Sizes.size()))
    if (Sizes[Dim] > SquareShape[Dim])
      SpreadDim = Dim;
  const Generation &Target = B.getGeneration();
  Shape Steps = SquareShape;
  Steps[SpreadDim] *= std::min<int64_t>(Target.CrossLaneUnits,
                                        Target.VectorRegisters / 2 * Packing /
                                            RegistersPerSquare);

  forEachBox(
      B, Sizes, Steps, [&](const Position &Origin, ArrayRef<int64_t> Box) {
        SmallVector<Square, 2> Squares;
        int64_t Step = SquareShape[SpreadDim];
        for (int64_t Offset = 0; Offset < Box[SpreadDim]; Offset += Step) {
          Square &Next =
              Squares.emplace_back(Square{Origin, Shape(Box), {}, {}});
          Next.Origin[SpreadDim] = Origin[SpreadDim] + Offset;
          Next.Extents[SpreadDim] = std::min(Step, Box[SpreadDim] - Offset);
        }
        emitSquares(Squares);
      });
}

void nest::emitTranspose(NestBuilder &B, const LoopNest &Owner) {
  ScopedLocation Scope(B, Owner.getLoc());
  initializeTotals(B, Owner, /*CoversRows=*/false);
  auto Op = Owner.getDriver()->getAs<TransposeOp>();
  Transposer(B, Owner.getDriver()->getOperand(), Op.getFrom(), Op.getPacking(),
             Owner)
      .emit();
}
