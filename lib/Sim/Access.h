//===- Access.h - The addresses of a load or a store ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_ACCESS_H
#define TILE_LIB_SIM_ACCESS_H

#include "Arithmetic.h"
#include "Core.h"

namespace tile::sim {

/// The sum of the base at source \p Index and the offset after it. No memory
/// but HBM reaches 2 GiB, so a higher address is better shown as negative.
inline int64_t getAddress(const Core &C, const Op &O, unsigned Index) {
  return alu::asSigned(C.getScalar(O, Index) + C.getScalar(O, Index + 1));
}

inline const Shadow *findShadow(const Core &C, int64_t Address) {
  return LLVM_LIKELY(Address < Shadow::Start) ? nullptr
                                              : C.Watch.findShadow(Address);
}

/// The rows of a vector access.
struct Access {
  /// Source \p First is the base. The stride or pattern and the mask follow.
  TILE_INLINE Access(const Core &C, const Op &O, unsigned First,
                     bool IsShuffled)
      : Enabled(C.getScalar(O, First + 3)) {
    int64_t Base = getAddress(C, O, First);
    uint32_t Step = C.getScalar(O, First + 2);
    IsDense = !IsShuffled && Step <= 1;
    for (unsigned S = 0; S != NumSublanes; ++S) {
      int64_t Row =
          IsShuffled ? Step >> (4 * S) & 15 : int64_t(alu::asSigned(Step)) * S;
      Addresses[S] = Base + Row * RowBytes;
    }
  }

  bool has(unsigned Sublane) const { return Enabled >> Sublane & 1; }
  int64_t getFirstAddress() const {
    return Enabled ? Addresses[llvm::countr_zero(Enabled)] : 0;
  }

  int64_t Addresses[NumSublanes];
  uint8_t Enabled;
  /// Whether the rows are surely in different banks, or the same.
  bool IsDense;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_ACCESS_H
