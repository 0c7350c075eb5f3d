//===- QueueSemantics.cpp - Transcendental and cross-lane units -----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Core.h"
#include "Semantics.h"
#include "Transcendentals.h"

using namespace llvm::Tile;
using namespace tile;
using namespace tile::sim;
using namespace tile::sim::alu;

template <Unary F> static TILE_INLINE void pushEup(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0);
  setWords(C.push(C.EupResults), [&](unsigned I) { return F(A.Words[I]); });
}

template <Unary F> static TILE_INLINE void pushEupBF16(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0);
  // With a loop for each half, the compiler vectorises them.
  Vector Low;
  setWords(Low,
           [&](unsigned I) { return narrowToBF16(F(widenBF16(A.Words[I]))); });
  setWords(C.push(C.EupResults), [&](unsigned I) {
    return Low.Words[I] | narrowToBF16(F(A.Words[I] & 0xffff0000)) << 16;
  });
}

static ResultQueue &getXluResults(Core &C, const Op &O) {
  return C.CrossLaneUnits[O.Unit].Results;
}

static Vector &pushXlu(Core &C, const Op &O) {
  return C.push(getXluResults(C, O));
}

/// A plain rotation has no third source, which then reads as 0.
static void rotateLanes(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0);
  Vector &D = pushXlu(C, O);
  for (unsigned S = 0; S != NumSublanes; ++S) {
    Word Distance = (C.getScalar(O, 1) + S * C.getScalar(O, 2)) % NumLanes;
    const Word *End = A.getSublane(S) + NumLanes;
    std::rotate_copy(A.getSublane(S), End - Distance, End, D.getSublane(S));
  }
}

static TILE_INLINE void broadcastLane(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0);
  unsigned Lane = C.getScalar(O, 1) % NumLanes;
  Rows<32>::set(pushXlu(C, O), [&](unsigned Row, unsigned) {
    return A.getSublane(Row)[Lane];
  });
}

template <unsigned Bits> static void gatherLanes(Core &C, const Op &O) {
  using R = Rows<Bits>;
  const Vector &A = C.getVector(O, 0), &Index = C.getVector(O, 1);
  R::set(pushXlu(C, O), [&](unsigned Row, unsigned Lane) {
    return R::get(A, Row, R::get(Index, Row, Lane) % NumLanes);
  });
}

/// Combines the upper half of the words with the lower, until one is left.
template <Binary F, unsigned Count = NumLanes>
static TILE_INLINE Word fold(const Word *Words) {
  if constexpr (Count == 1) {
    return Words[0];
  } else {
    Word Half[Count / 2];
    for (unsigned I = 0; I != Count / 2; ++I)
      Half[I] = F(Words[I], Words[I + Count / 2]);
    return fold<F, Count / 2>(Half);
  }
}

template <Binary F> static TILE_INLINE Word foldBF16(const Word *Words) {
  Word Result = 0;
  for (unsigned Shift : {0, 16}) {
    Word Wide[NumLanes];
    for (unsigned Lane = 0; Lane != NumLanes; ++Lane)
      Wide[Lane] = widenBF16(Words[Lane] >> Shift);
    Result |= narrowToBF16(fold<F>(Wide)) << Shift;
  }
  return Result;
}

template <Binary F> static TILE_INLINE Word findExtreme(const Word *Words) {
  Word Extreme = fold<F>(Words);
  unsigned Lane = NumLanes - 1;
  while (isNaN(Extreme) ? !isNaN(Words[Lane])
                        : toFloat(Words[Lane]) != toFloat(Extreme))
    --Lane;
  return Lane;
}

template <Word (*Reduce)(const Word *)>
static TILE_INLINE void reduceLanes(Core &C, const Op &O) {
  const Vector &A = C.getVector(O, 0);
  Vector &D = pushXlu(C, O);
  for (unsigned S = 0; S != NumSublanes; ++S)
    std::fill_n(D.getSublane(S), NumLanes, Reduce(A.getSublane(S)));
}

template <unsigned Bits> static void appendRows(Core &C, const Op &O) {
  CrossLaneUnit &Unit = C.CrossLaneUnits[O.Unit];
  if (Unit.NumRows == 0)
    Unit.ElementBits = Bits;
  if (Unit.ElementBits != Bits || Unit.NumRows == NumLanes) {
    C.fail(O, Unit.ElementBits != Bits
                  ? "the transpose began with elements of another width"
                  : "a transpose has at most 128 rows");
    return;
  }
  const Vector &A = C.getVector(O, 0);
  unsigned First =
      std::exchange(Unit.NumRows, Unit.NumRows + Rows<Bits>::Count);
  for (unsigned Lane = 0; Lane != NumLanes && !O.IsIrrelevant; ++Lane)
    for (unsigned Row = 0; Row != Rows<Bits>::Count; ++Row)
      Unit.Columns[Lane][First + Row] = Rows<Bits>::get(A, Row, Lane);
}

template <unsigned Bits> static void endTranspose(Core &C, const Op &O) {
  appendRows<Bits>(C, O);
  CrossLaneUnit &Unit = C.CrossLaneUnits[O.Unit];
  unsigned NumRows = std::exchange(Unit.NumRows, 0);
  for (unsigned I = 0; I != C.getScalar(O, 1) && !O.IsIrrelevant; ++I) {
    const auto *Columns = &Unit.Columns[I * Rows<Bits>::Count];
    Rows<Bits>::set(C.push(Unit.Results), [=](unsigned Row, unsigned Lane) {
      return Columns[Row][Lane] & allOnesIf(Lane < NumRows);
    });
  }
}

constexpr SemanticsTable tile::sim::QueueSemantics = [] {
  SemanticsTable T;
  T[EUP_POP] = +[](Core &C, const Op &O) { C.pop(O, C.EupResults); };
  T[EUP_RCP_F32] = vectorize<pushEup<eup::rcp>>();
  T[EUP_RSQRT_F32] = vectorize<pushEup<eup::rsqrt>>();
  T[EUP_EXP2_F32] = vectorize<pushEup<eup::exp2>>();
  T[EUP_LOG2_F32] = vectorize<pushEup<eup::log2>>();
  T[EUP_TANH_F32] = vectorize<pushEup<eup::tanh>>();
  T[EUP_EXP2_BF16] = vectorize<pushEupBF16<eup::exp2>>();
  T[EUP_LOG2_BF16] = vectorize<pushEupBF16<eup::log2>>();
  T[EUP_TANH_BF16] = vectorize<pushEupBF16<eup::tanh>>();

  T[XLU_POP] = +[](Core &C, const Op &O) { C.pop(O, getXluResults(C, O)); };
  T[XLU_ROTATE] = rotateLanes;
  T[XLU_ROTATE_STRIDED] = rotateLanes;
  T[XLU_BROADCAST] = vectorize<broadcastLane>();
  T[XLU_GATHER] = gatherLanes<32>;
  T[XLU_GATHER_B16] = gatherLanes<16>;
  T[XLU_ADD_F32] = vectorize<reduceLanes<fold<alu::fadd>>>();
  T[XLU_MAX_F32] = vectorize<reduceLanes<fold<alu::fmax>>>();
  T[XLU_MIN_F32] = vectorize<reduceLanes<fold<alu::fmin>>>();
  T[XLU_ARGMAX_F32] = reduceLanes<findExtreme<alu::fmax>>;
  T[XLU_ARGMIN_F32] = reduceLanes<findExtreme<alu::fmin>>;
  T[XLU_ADD_BF16] = vectorize<reduceLanes<foldBF16<alu::fadd>>>();
  T[XLU_MAX_BF16] = vectorize<reduceLanes<foldBF16<alu::fmax>>>();
  T[XLU_MIN_BF16] = vectorize<reduceLanes<foldBF16<alu::fmin>>>();
  T[XLU_TRANSPOSE] = appendRows<32>;
  T[XLU_TRANSPOSE_B16] = appendRows<16>;
  T[XLU_TRANSPOSE_B8] = appendRows<8>;
  T[XLU_TRANSPOSE_END] = endTranspose<32>;
  T[XLU_TRANSPOSE_B16_END] = endTranspose<16>;
  T[XLU_TRANSPOSE_B8_END] = endTranspose<8>;
  return T;
}();
static_assert(findMissing(QueueSemantics, QueueFamily) == 0);
