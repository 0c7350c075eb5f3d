//===- Generators.cpp - Random numbers from counters ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Algorithms.h"
#include "tile/Dialect/StableHLO/ChloOps.h"

using namespace mlir;

namespace tile::stablehlo {

/// Threefry-2x32 with 20 rounds: Salmon and others, "Parallel random numbers:
/// as easy as 1, 2, 3". It needs no multiplications.
static Tensors encrypt(Tensor First, Tensor Second, Tensors Keys) {
  constexpr int Rotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
  Keys.push_back(Keys[0] ^ Keys[1] ^ 0x1bd11bda);
  First = First + Keys[0];
  Second = Second + Keys[1];
  for (int Group : llvm::seq(1, 6)) {
    for (int By : Rotations[(Group - 1) % 2]) {
      First = First + Second;
      Second = (Second << By | Second >> (32 - By)) ^ First;
    }
    First = First + Keys[Group % 3];
    Second = Second + (Keys[(Group + 1) % 3] + Group);
  }
  return {First, Second};
}

/// The key and the counter are scalars of 64 bits.
static Tensor generate(Tensor Key, Tensor Counter, Dims Shape, unsigned Bits) {
  TensorBuilder &B = Key.builder();
  Type Word = B.getInteger(32, /*Signed=*/false), Wide = Key.element();
  Type Position = llvm::product_of(Shape) > UINT32_MAX ? Wide : Word;
  Tensor Index = B.splat(Shape, Position, 0);
  for (auto [Dim, Size] : llvm::enumerate(Shape))
    Index = Index * Size + B.iota(Shape, Dim).convert(Position);
  auto Split = [&](Tensor X) {
    return Tensors{X.convert(Word), (X >> 32).convert(Word)};
  };
  Tensors Words = Split(Index.convert(Wide) + Counter);
  Words = encrypt(Words[0], Words[1], Split(Key));
  if (Bits == 64)
    return Words[0].convert(Wide) | Words[1].convert(Wide) << 32;
  Tensor Mixed = Words[0] ^ Words[1];
  return (Bits == 1 ? Mixed & 1 : Mixed).convert(B.getInteger(Bits, false));
}

Tensors generateBits(Tensor State, Dims Shape, Type Element) {
  TensorBuilder &B = State.builder();
  Type Wide = B.getInteger(64, /*Signed=*/false);
  int64_t Parts = 64 / State.bits();
  auto Read = [&](int64_t Number) {
    Tensor Words = State.sliceDim(0, Number * Parts, Parts)
                       .reshape(DimVector(Parts - 1, Parts));
    return B.make(BitcastOp::getOperationName(), Words, {}, Wide);
  };
  Tensor Counter = Read(1);
  Tensor Next =
      B.make(BitcastOp::getOperationName(), Counter + llvm::product_of(Shape),
             DimVector(Parts - 1, Parts), State.element());
  return {State.updateDimAt(0, B.index(Parts), Next.reshape({Parts})),
          generate(Read(0), Counter, Shape, Element.getIntOrFloatBitWidth())
              .bitcast(Element)};
}

Tensor drawRandom(RngOp Op, Tensor Key) {
  TensorBuilder &B = Key.builder();
  Tensor Low = widen(B(Op.getA())), High = widen(B(Op.getB()));
  Tensor Bits =
      generate(Key, Key.like(0), getShape(Op), Low.bits() == 64 ? 64 : 32);
  if (!Low.isFloat()) {
    auto Extend = [&](Tensor X) { return X.convert(Bits.element()); };
    Tensor Range = (Extend(High) - Extend(Low)).broadcast(Bits.shape());
    return Extend(Low) + apply<chlo::MulhiOp>(Bits, Range);
  }
  // The numbers from 1 up to 2 are evenly spaced.
  int Fraction = cast<FloatType>(Low.element()).getFPMantissaWidth() - 1;
  Tensor Share = (Bits >> (Low.bits() - Fraction) | Low.like(1).asUnsigned())
                     .bitcast(Low.element()) -
                 1;
  if (Op.getRngDistribution() == Distribution::NORMAL)
    return Low + High * std::sqrt(2) *
                     apply<chlo::ErfInvOp>(Share * 2 +
                                           (std::ldexp(1, -Fraction) - 1));
  Type Element = Op.getType().getElementType();
  Tensor Drawn = (Low + (High - Low) * Share).convert(Element);
  return select(Drawn < B(Op.getB()), Drawn, B(Op.getA()));
}

} // namespace tile::stablehlo
