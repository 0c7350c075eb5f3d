//===- Vector.h - The contents of a vector register -------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_VECTOR_H
#define TILE_LIB_SIM_VECTOR_H

#include "tile/Target/Machine.h"
#include "llvm/Support/Compiler.h"
#include <cstdint>
#include <deque>
#include <vector>

/// Loops over lanes must be compiled into their callers, each of which is built
/// for one kind of host. With sanitizers, that would take minutes a file.
#if LLVM_ADDRESS_SANITIZER_BUILD
#define TILE_INLINE inline
#else
#define TILE_INLINE LLVM_ATTRIBUTE_ALWAYS_INLINE
#endif

namespace tile::sim {

/// A mask is held likewise, with all bits set in each byte where it is true.
struct alignas(64) Vector {
  uint32_t Words[NumWords];

  uint32_t *getSublane(unsigned S) { return Words + S * NumLanes; }
  const uint32_t *getSublane(unsigned S) const { return Words + S * NumLanes; }
};

/// Registers and queues hold pointers to vectors, so that moving a value or
/// delaying a write to the end of its bundle copies nothing.
class VectorPool {
public:
  /// The contents are arbitrary.
  Vector *take() {
    if (LLVM_UNLIKELY(Free.empty()))
      return &Storage.emplace_back();
    Vector *Last = Free.back();
    Free.pop_back();
    return Last;
  }
  void release(Vector *V) { Free.push_back(V); }

private:
  std::deque<Vector> Storage;
  std::vector<Vector *> Free;
};

/// Sets word I of \p D to Compute(I), which must not read \p D.
TILE_INLINE void setWords(Vector &__restrict D, auto Compute) {
  for (unsigned I = 0; I != NumWords; ++I)
    D.Words[I] = Compute(I);
}

/// A vector as rows of 128 elements of \p Bits bits.
template <unsigned Bits> struct Rows {
  static constexpr unsigned PerWord = 32 / Bits;
  static constexpr unsigned Count = NumSublanes * PerWord;
  static constexpr uint32_t Mask = ~0U >> (32 - Bits);

  TILE_INLINE static uint32_t get(const Vector &V, unsigned Row,
                                  unsigned Lane) {
    return V.getSublane(Row / PerWord)[Lane] >> (Row % PerWord * Bits) & Mask;
  }

  /// Sets each element of \p D to the low bits of Compute(Row, Lane).
  TILE_INLINE static void set(Vector &__restrict D, auto Compute) {
    for (unsigned S = 0; S != NumSublanes; ++S)
      for (unsigned Lane = 0; Lane != NumLanes; ++Lane) {
        uint32_t Word = 0;
#pragma GCC unroll 8
        for (unsigned I = 0; I != PerWord; ++I)
          Word |= (Compute(S * PerWord + I, Lane) & Mask) << (I * Bits);
        D.getSublane(S)[Lane] = Word;
      }
  }
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_VECTOR_H
