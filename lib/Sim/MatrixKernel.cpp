//===- MatrixKernel.cpp - The host's part of a matrix push ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MatrixKernel.h"
#include "Semantics.h"
#include <cstring>

using namespace tile;
using namespace tile::sim;

template <typename T, unsigned Width>
using Lanes = T __attribute__((ext_vector_type(Width)));

/// Computes a block of \p Height rows by two host registers of \p Width floats,
/// which is as much as the host's registers hold.
template <unsigned Height, unsigned Width, bool HasFMA>
static TILE_INLINE void multiplyBlock(const float (*Rows)[MaxMatrixEdge],
                                      const float *Panel, unsigned Depth,
                                      float (*Product)[MaxMatrixEdge],
                                      unsigned Column) {
  using Floats = Lanes<float, Width>;
  Floats Sums[Height][2] = {};
  for (unsigned K = 0; K != Depth; ++K, Panel += Weights::PanelWidth)
    for (unsigned Row = 0; Row != Height; ++Row)
      for (unsigned Half = 0; Half != 2; ++Half) {
        Floats &Sum = Sums[Row][Half];
        Floats A = Rows[Row][K];
        Floats B = reinterpret_cast<const Floats *>(Panel)[Half];
        if constexpr (HasFMA) {
          Sum = __builtin_elementwise_fma(A, B, Sum);
        } else {
          // The product is exact, and a double has enough digits that rounding
          // the sum twice equals rounding it once.
          using Doubles = Lanes<double, Width>;
          Sum = __builtin_convertvector(
              __builtin_convertvector(A, Doubles) *
                      __builtin_convertvector(B, Doubles) +
                  __builtin_convertvector(Sum, Doubles),
              Floats);
        }
      }
  for (unsigned Row = 0; Row != Height; ++Row)
    std::memcpy(&Product[Row][Column], Sums[Row], sizeof(Sums[Row]));
}

template <unsigned Height, unsigned Width, bool HasFMA>
static TILE_INLINE void multiplyInBlocks(const RowGroup &Rows, Weights &W,
                                         unsigned Depth, RowGroup &Product) {
  for (unsigned Column = 0; Column != W.Edge; Column += 2 * Width)
    for (unsigned Row = 0; Row != NumSublanes; Row += Height)
      multiplyBlock<Height, Width, HasFMA>(&Rows.Values[Row],
                                           W.getAddress(0, Column), Depth,
                                           &Product.Values[Row], Column);
}

TILE_AVX2 static void multiplyAVX2(const RowGroup &Rows, Weights &W,
                                   unsigned Depth, RowGroup &Product) {
  multiplyInBlocks<4, 8, true>(Rows, W, Depth, Product);
}

TILE_AVX512 static void multiplyAVX512(const RowGroup &Rows, Weights &W,
                                       unsigned Depth, RowGroup &Product) {
  multiplyInBlocks<8, 16, true>(Rows, W, Depth, Product);
}

void sim::multiply(HostISA ISA, const RowGroup &Rows, Weights &W,
                   unsigned Depth, RowGroup &Product) {
  if (ISA == HostISA::AVX512)
    multiplyAVX512(Rows, W, Depth, Product);
  else if (ISA == HostISA::AVX2)
    multiplyAVX2(Rows, W, Depth, Product);
  else
    multiplyInBlocks<4, 4, false>(Rows, W, Depth, Product);
}
