//===- VectorSemantics.cpp - The vector ALU's instructions ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Core.h"
#include "Semantics.h"
#include "llvm/ADT/APFloat.h"

using llvm::APFloat;
using llvm::APInt;
using namespace llvm::Tile;
using namespace tile;
using namespace tile::sim;
using namespace tile::sim::alu;

template <Unary F> static TILE_INLINE void unary(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0);
  setWords(C.defineVector(O), [&](unsigned I) { return F(A.Words[I]); });
}

template <Binary F> static TILE_INLINE void binary(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0), &B = C.getVector(O, 1);
  setWords(C.defineVector(O),
           [&](unsigned I) { return F(A.Words[I], B.Words[I]); });
}

static TILE_INLINE void iota(Core &C, const Op &O) {
  setWords(C.defineVector(O), [](unsigned I) { return I; });
}

static TILE_INLINE void selectBytes(Core &C, const Op &O) {
  const Vector &M = C.getVector(O, 0), &A = C.getVector(O, 1),
               &B = C.getVector(O, 2);
  setWords(C.defineVector(O), [&](unsigned I) {
    return (A.Words[I] & M.Words[I]) | (B.Words[I] & ~M.Words[I]);
  });
}

static TILE_INLINE void roundStochastically(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0), &Random = C.getVector(O, 1);
  Word Low = (1U << C.getScalar(O, 2)) - 1;
  setWords(C.defineVector(O), [&](unsigned I) {
    Word Bits = A.Words[I];
    bool IsFinite = (Bits & ExponentBits) != ExponentBits;
    return IsFinite ? (Bits + (Random.Words[I] & Low)) & ~Low : Bits;
  });
}

/// A bijection in which each input bit affects every output bit.
static TILE_INLINE Word mix(Word X) {
  X = (X ^ X >> 16) * 0x85ebca6b;
  X = (X ^ X >> 13) * 0xc2b2ae35;
  return X ^ X >> 16;
}

static void seedRandom(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0);
  setWords(C.Random.Keys,
           [&](unsigned I) { return mix(mix(A.Words[I]) + mix(I + 1)); });
  C.Random.Counter = 0;
}

static TILE_INLINE void drawRandom(Core &C, const Op &O) {
  Word First = ++C.Random.Counter * NumWords;
  setWords(C.defineVector(O), [&](unsigned I) {
    return mix(mix(First + I) ^ C.Random.Keys.Words[I]);
  });
}

template <unsigned Bits> static TILE_INLINE void nonZero(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0);
  Rows<Bits>::set(C.defineVector(O), [&](unsigned Row, unsigned Lane) {
    return allOnesIf(Rows<Bits>::get(A, Row, Lane) != 0);
  });
}

static TILE_INLINE void maskRectangle(Core &C, const Op &O) {
  int32_t Top = C.getScalar(O, 0), Bottom = C.getScalar(O, 1);
  int32_t Left = C.getScalar(O, 2), Right = C.getScalar(O, 3);
  Rows<32>::set(C.defineVector(O), [=](int32_t Row, int32_t Lane) {
    return allOnesIf(Top <= Row && Row < Bottom && Left <= Lane &&
                     Lane < Right);
  });
}

static TILE_INLINE void rotateSublanesBy(Core &C, const Op &O, Word Distance) {
  const Vector &A = C.getVector(O, 0);
  Rows<32>::set(C.defineVector(O), [&](unsigned Row, unsigned Lane) {
    return A.getSublane((Row - Distance) % NumSublanes)[Lane];
  });
}
static TILE_INLINE void rotateOneSublane(Core &C, const Op &O) {
  rotateSublanesBy(C, O, 1);
}
static TILE_INLINE void rotateSublanes(Core &C, const Op &O) {
  rotateSublanesBy(C, O, C.getScalar(O, 1));
}

template <unsigned Bits> static void gatherRows(Core &C, const Op &O) {
  using R = Rows<Bits>;
  const Vector &A = C.getVector(O, 0), &Index = C.getVector(O, 1);
  R::set(C.defineVector(O), [&](unsigned Row, unsigned Lane) {
    return R::get(A, R::get(Index, Row, Lane) % R::Count, Lane);
  });
}

template <unsigned Half> static void combineHalves(Core &C, const Op &O) {
  constexpr unsigned Count = NumWords / 2;
  Vector &D = C.defineVector(O);
  for (unsigned I : {0, 1})
    std::copy_n(C.getVector(O, I).Words + Half * Count, Count,
                D.Words + I * Count);
}

ByteTable alu::tabulateWidening(const llvm::fltSemantics &Type) {
  ByteTable Table;
  for (unsigned Byte = 0; Byte != Table.size(); ++Byte)
    Table[Byte] = fromFloat(APFloat(Type, APInt(8, Byte)).convertToFloat());
  return Table;
}

template <auto GetType> static Word floatByteToBF16(Word A) {
  return getWideningTable<GetType>()[A] >> 16;
}

template <auto GetType> static Word bf16ToFloatByte(Word A) {
  static const std::vector<uint8_t> Table = [] {
    std::vector<uint8_t> Bytes;
    for (Word Bits = 0; Bits <= UINT16_MAX; ++Bits) {
      Word Wide = widenBF16(Bits);
      APFloat Value(std::bit_cast<float>(isNaN(Wide) ? QuietNaN : Wide));
      bool IsInexact;
      Value.convert(GetType(), APFloat::rmNearestTiesToEven, &IsInexact);
      Bytes.push_back(Value.bitcastToAPInt().getZExtValue());
    }
    return Bytes;
  }();
  return Table[A];
}

static TILE_INLINE Word bf16ToS8(Word A) {
  Word Wide = widenBF16(A);
  return isNaN(Wide) ? 0 : min(max(floatToInt(Wide), INT8_MIN), INT8_MAX);
}

template <unsigned Bits> static TILE_INLINE Word signedToBF16(Word A) {
  return intToFloat(signExtend<Bits>(A)) >> 16;
}

template <unsigned WideBits, Unary Narrow, bool IsInterleaved>
static TILE_INLINE void pack(Core &C, const Op &O) {
  using Wide = Rows<WideBits>;
  const Vector *Sources[] = {&C.getVector(O, 0), &C.getVector(O, 1)};
  Rows<WideBits / 2>::set(C.defineVector(O), [&](unsigned Row, unsigned Lane) {
    return Narrow(IsInterleaved ? Wide::get(*Sources[Row % 2], Row / 2, Lane)
                                : Wide::get(*Sources[Row / Wide::Count],
                                            Row % Wide::Count, Lane));
  });
}

template <unsigned NarrowBits, unsigned WideBits, Unary Widen,
          bool IsInterleaved>
static TILE_INLINE void unpack(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0);
  unsigned Part = C.getScalar(O, 1);
  Rows<WideBits>::set(C.defineVector(O), [&](unsigned Row, unsigned Lane) {
    unsigned From = IsInterleaved ? Row * (WideBits / NarrowBits) + Part
                                  : Part * Rows<WideBits>::Count + Row;
    return Widen(Rows<NarrowBits>::get(A, From, Lane));
  });
}

static constexpr void addPacking(SemanticsTable &T) {
#define PACK(Name, ...)                                                        \
  T[VPACK_C_##Name] = vectorize<pack<__VA_ARGS__, false>>();                   \
  T[VPACK_I_##Name] = vectorize<pack<__VA_ARGS__, true>>()
  PACK(BF16, 32, narrowToBF16);
  PACK(B16, 32, copy);
  PACK(B8, 16, copy);
  PACK(B4, 8, copy);
  PACK(S8_BF16, 16, bf16ToS8);
  PACK(E5M2_BF16, 16, bf16ToFloatByte<APFloat::Float8E5M2>);
  PACK(E4M3FN_BF16, 16, bf16ToFloatByte<APFloat::Float8E4M3FN>);
#undef PACK

#define UNPACK(Name, ...)                                                      \
  T[VUNPACK_C_##Name] = vectorize<unpack<__VA_ARGS__, false>>();               \
  T[VUNPACK_I_##Name] = vectorize<unpack<__VA_ARGS__, true>>()
  UNPACK(BF16, 16, 32, widenBF16);
  UNPACK(S16, 16, 32, signExtend<16>);
  UNPACK(U16, 16, 32, copy);
  UNPACK(S8, 8, 32, signExtend<8>);
  UNPACK(U8, 8, 32, copy);
  UNPACK(S4, 4, 32, signExtend<4>);
  UNPACK(U4, 4, 32, copy);
  UNPACK(BF16_S8, 8, 16, signedToBF16<8>);
  UNPACK(BF16_S4, 4, 16, signedToBF16<4>);
  UNPACK(BF16_E5M2, 8, 16, floatByteToBF16<APFloat::Float8E5M2>);
  UNPACK(BF16_E4M3FN, 8, 16, floatByteToBF16<APFloat::Float8E4M3FN>);
#undef UNPACK
}

constexpr SemanticsTable tile::sim::VectorSemantics = [] {
  SemanticsTable T;
#define UNARY(Name, F) T[V##Name] = vectorize<unary<alu::F>>();
#define BINARY(Name, F) T[V##Name] = vectorize<binary<alu::F>>();
#define FLOAT_BINARY(Name, F)                                                  \
  BINARY(Name##_F32, F) BINARY(Name##_BF16, inEachHalf<inBF16<alu::F>>)
#define FLOAT_COMPARE(Name, Set)                                               \
  BINARY(Name##_F32, compareF32<Set>)                                          \
  BINARY(Name##_BF16, inEachHalf<compareBF16<Set>>)
#include "AluOperations.def"
  T[VIOTA] = vectorize<iota>();
  T[VSEL] = vectorize<selectBytes>();
  T[VANDN] = vectorize<binary<bitAndNot>>();
  T[VADD_I16] = vectorize<binary<inEachHalf<add>>>();
  T[VSUB_I16] = vectorize<binary<inEachHalf<sub>>>();
  T[VROUND_STOCHASTIC] = vectorize<roundStochastically>();
  T[VPRNG_SEED] = seedRandom;
  T[VPRNG] = vectorize<drawRandom>();
  T[VEXTRACT] =
      +[](Core &C, const Op &O) { C.setScalar(O, C.getVector(O, 0).Words[0]); };

  T[VROT1] = vectorize<rotateOneSublane>();
  T[VROT] = vectorize<rotateSublanes>();
  T[VGATHER] = gatherRows<32>;
  T[VGATHER_B16] = gatherRows<16>;
  T[VGATHER_B8] = gatherRows<8>;
  T[VCOMBINE_LO] = combineHalves<0>;
  T[VCOMBINE_HI] = combineHalves<1>;
  addPacking(T);

  T[VMASK_B16] = vectorize<nonZero<16>>();
  T[VMASK_B8] = vectorize<nonZero<8>>();
  T[MAND] = T[VAND];
  T[MOR] = T[VOR];
  T[MXOR] = T[VXOR];
  T[MANDN] = T[VANDN];
  T[MNOT] = vectorize<unary<invert>>();
  T[MRECT] = vectorize<maskRectangle>();
  return T;
}();
static_assert(findMissing(VectorSemantics, VectorFamily) == 0);
