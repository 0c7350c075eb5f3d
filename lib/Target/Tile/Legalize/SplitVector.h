//===- SplitVector.h - A vector of any type, held in registers --*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each element has a word of its own, or several if it is wider than 32 bits,
// so that arithmetic and conversions move nothing. With a packing factor p,
// neighbouring elements are dealt out over p registers: element i is in
// register (i / 1024p) * p + i % p, at position (i % 1024p) / p. When p
// elements fill a word of memory, they then pack and unpack without leaving
// their lane.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_LEGALIZE_SPLITVECTOR_H
#define TILE_LIB_TARGET_TILE_LEGALIZE_SPLITVECTOR_H

#include "Emitter.h"
#include "Limbs.h"

namespace tile::legalize {

/// Where the elements of a vector are. A slot numbers the words of registers.
struct Spread {
  unsigned Elements;
  unsigned Bits;
  unsigned Packing;

  Spread(const llvm::DataLayout &DL, llvm::Type *Vector, unsigned Packing);

  /// The packing factor with which the vector loads and stores most cheaply.
  static unsigned getNaturalPacking(const llvm::Type *Vector);

  unsigned countLimbs() const { return llvm::divideCeil(Bits, 32); }
  unsigned countRegisters() const {
    return llvm::divideCeil(Elements, NumWords * Packing) * Packing;
  }
  /// The registers that the vector fills as it lies in memory.
  unsigned countImageRegisters() const {
    return llvm::divideCeil(uint64_t(Elements) * Bits, 32 * NumWords);
  }
  /// Whether several elements share a word of memory and a position.
  bool isPacked() const { return Packing > 1 && Bits * Packing == 32; }

  unsigned getSlot(unsigned Element) const;
  IRValue getSlot(IRValue Element) const;
  /// Returns nothing for padding.
  std::optional<unsigned> getElement(unsigned Register, unsigned Word) const;
};

struct SplitVector {
  Spread Layout;
  /// For each register, its limbs: masks for i1, and words for all else.
  std::vector<IRValues> Parts = {};
  /// The memory image, where it is at hand: packed instructions work on it.
  IRValues Image = {};

  static SplitVector getConstant(Emitter &E, llvm::Constant *Vector,
                                 const Spread &Layout);
  static SplitVector getSplat(IRValue Scalar, const Spread &Layout);
  static SplitVector fromImage(llvm::ArrayRef<IRValue> Image,
                               const Spread &Layout);
  /// Element `i` of the result is element `Mask[i]` of the concatenated
  /// sources.
  static SplitVector shuffle(llvm::ArrayRef<SplitVector> Sources,
                             llvm::ArrayRef<int> Mask, const Spread &Layout);

  /// Returns the registers that hold the vector as it lies in memory.
  IRValues getImage() const;
  /// A mask comes as words of all ones or zero.
  Limbs getLimbs(unsigned Register) const;
  /// Appends a register. A mask is taken from the lowest bits.
  void append(llvm::ArrayRef<IRValue> Words);
  SplitVector resize(unsigned Bits, bool Signed) const;
  /// The first element of a mask that is set, and the one after the last.
  std::pair<IRValue, IRValue> findSetRange() const;

  IRValue extract(IRValue Index, llvm::Type *Element) const;
  SplitVector insert(IRValue Index, IRValue Scalar) const;
};

/// Selects between limbs, which may be masks, by a mask or an i1.
IRValues chooseParts(IRValue Condition, llvm::ArrayRef<IRValue> IfSet,
                     llvm::ArrayRef<IRValue> IfClear);

} // namespace tile::legalize

#endif // TILE_LIB_TARGET_TILE_LEGALIZE_SPLITVECTOR_H
