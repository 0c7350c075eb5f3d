//===- Arithmetic.h - What the ALUs do to a word ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Everything here maps bits to bits, and nothing depends on the host's
/// rounding of subnormals or its choice of NaN.
///
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_ARITHMETIC_H
#define TILE_LIB_SIM_ARITHMETIC_H

#include "Vector.h"
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace tile::sim::alu {

using Word = uint32_t;
using Unary = Word (*)(Word);
using Binary = Word (*)(Word, Word);

constexpr Word SignBit = 0x80000000;
constexpr Word ExponentBits = 0x7f800000;
constexpr Word QuietNaN = 0x7fc00000;

TILE_INLINE int32_t asSigned(Word A) { return static_cast<int32_t>(A); }
TILE_INLINE Word allOnesIf(bool Condition) { return Condition ? ~0U : 0; }

TILE_INLINE Word copy(Word A) { return A; }
TILE_INLINE Word invert(Word A) { return ~A; }
TILE_INLINE Word add(Word A, Word B) { return A + B; }
TILE_INLINE Word sub(Word A, Word B) { return A - B; }
TILE_INLINE Word bitAnd(Word A, Word B) { return A & B; }
TILE_INLINE Word bitAndNot(Word A, Word B) { return A & ~B; }
TILE_INLINE Word bitOr(Word A, Word B) { return A | B; }
TILE_INLINE Word bitXor(Word A, Word B) { return A ^ B; }
TILE_INLINE Word shl(Word A, Word B) { return B < 32 ? A << B : 0; }
TILE_INLINE Word shr(Word A, Word B) { return B < 32 ? A >> B : 0; }
TILE_INLINE Word sar(Word A, Word B) { return asSigned(A) >> std::min(B, 31U); }
TILE_INLINE Word min(Word A, Word B) {
  return std::min(asSigned(A), asSigned(B));
}
TILE_INLINE Word max(Word A, Word B) {
  return std::max(asSigned(A), asSigned(B));
}
TILE_INLINE Word minu(Word A, Word B) { return std::min(A, B); }
TILE_INLINE Word maxu(Word A, Word B) { return std::max(A, B); }
TILE_INLINE Word mul(Word A, Word B) { return A * B; }
TILE_INLINE Word mulh(Word A, Word B) {
  return int64_t(asSigned(A)) * asSigned(B) >> 32;
}
TILE_INLINE Word mulhu(Word A, Word B) { return uint64_t(A) * B >> 32; }
TILE_INLINE Word clz(Word A) { return std::countl_zero(A); }
TILE_INLINE Word popcnt(Word A) { return std::popcount(A); }
template <unsigned Bits> TILE_INLINE Word signExtend(Word A) {
  return asSigned(A << (32 - Bits)) >> (32 - Bits);
}

TILE_INLINE bool isNaN(Word A) {
  return asSigned(A & ~SignBit) > asSigned(ExponentBits);
}
TILE_INLINE Word flush(Word A) { return A & ExponentBits ? A : A & SignBit; }
TILE_INLINE float toFloat(Word A) { return std::bit_cast<float>(flush(A)); }
TILE_INLINE Word fromFloat(float F) {
  return F != F ? QuietNaN : flush(std::bit_cast<Word>(F));
}

TILE_INLINE Word fadd(Word A, Word B) {
  return fromFloat(toFloat(A) + toFloat(B));
}
TILE_INLINE Word fsub(Word A, Word B) {
  return fromFloat(toFloat(A) - toFloat(B));
}
TILE_INLINE Word fmul(Word A, Word B) {
  return fromFloat(toFloat(A) * toFloat(B));
}
/// Negative floats order in reverse of their bits.
TILE_INLINE Word fmin(Word A, Word B) {
  Word Least = asSigned(A & B) < 0 ? max(A, B) : min(A, B);
  return isNaN(A) || isNaN(B) ? QuietNaN : flush(Least);
}
TILE_INLINE Word fmax(Word A, Word B) {
  Word Greatest = asSigned(A & B) < 0 ? min(A, B) : max(A, B);
  return isNaN(A) || isNaN(B) ? QuietNaN : flush(Greatest);
}
TILE_INLINE Word floor(Word A) { return fromFloat(std::floor(toFloat(A))); }
TILE_INLINE Word ceil(Word A) { return fromFloat(std::ceil(toFloat(A))); }
TILE_INLINE Word trunc(Word A) { return fromFloat(std::trunc(toFloat(A))); }
TILE_INLINE Word rint(Word A) { return fromFloat(std::rint(toFloat(A))); }
TILE_INLINE Word intToFloat(Word A) {
  return std::bit_cast<Word>(static_cast<float>(asSigned(A)));
}
TILE_INLINE Word floatToInt(Word A) {
  auto F = std::bit_cast<float>(A);
  return F < 0x1p31F ? static_cast<int32_t>(std::max(F, -0x1p31F)) : INT32_MAX;
}

TILE_INLINE Word widenBF16(Word A) { return A << 16; }
TILE_INLINE Word narrowToBF16(Word A) {
  Word Bits = flush(A);
  return (isNaN(A) ? QuietNaN : Bits + 0x7fff + (Bits >> 16 & 1)) >> 16;
}
/// f32 has more than twice the precision of bf16, so rounding twice is
/// harmless.
template <Binary F> TILE_INLINE Word inBF16(Word A, Word B) {
  return narrowToBF16(F(widenBF16(A), widenBF16(B)));
}
template <Binary F> TILE_INLINE Word inEachHalf(Word A, Word B) {
  return (F(A & 0xffff, B & 0xffff) & 0xffff) | F(A >> 16, B >> 16) << 16;
}

/// A comparison is the set of the relations for which it holds.
enum Relation : unsigned { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

template <unsigned Set, typename T> TILE_INLINE Word relate(T A, T B) {
  bool IsUnordered = std::isnan(A) || std::isnan(B);
  return allOnesIf((Set & Less && A < B) || (Set & Equal && A == B) ||
                   (Set & Greater && A > B) ||
                   (Set & Unordered && IsUnordered));
}
template <unsigned Set> TILE_INLINE Word compareSigned(Word A, Word B) {
  return relate<Set>(asSigned(A), asSigned(B));
}
template <unsigned Set> TILE_INLINE Word compareUnsigned(Word A, Word B) {
  return relate<Set>(A, B);
}
template <unsigned Set> TILE_INLINE Word compareF32(Word A, Word B) {
  return relate<Set>(toFloat(A), toFloat(B));
}
template <unsigned Set> TILE_INLINE Word compareBF16(Word A, Word B) {
  return compareF32<Set>(widenBF16(A), widenBF16(B));
}

/// The f32 bits of each value of an 8-bit float type.
using ByteTable = std::array<Word, 256>;
ByteTable tabulateWidening(const llvm::fltSemantics &Type);

template <auto GetType> const ByteTable &getWideningTable() {
  static const ByteTable Table = tabulateWidening(GetType());
  return Table;
}

} // namespace tile::sim::alu

#endif // TILE_LIB_SIM_ARITHMETIC_H
