//===- Body.h - Straight-line code ------------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_NESTSTOREGISTERS_BODY_H
#define TILE_LIB_CONVERSION_NESTSTOREGISTERS_BODY_H

#include "Memory.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include <map>
#include <set>
#include <tuple>

namespace tile::nest {

/// Emits a stretch of straight-line code, such as the body of a loop, in which
/// each register and each index is computed once.
class Body {
public:
  explicit Body(NestBuilder &Builder) : Builder(Builder) {}

  NestBuilder &getBuilder() const { return Builder; }
  IndexTable &getIndices() const;

  /// A window of up to 8 rows, with one element in each word.
  mlir::Value get(const Expr *Vector, const Window &Part);
  /// A window with as many rows in each word as fit.
  mlir::Value getPacked(const Expr *Vector, const Window &Part);
  /// A mask for a packed register with elements of \p Bits: all ones in each
  /// element where it is set, and else zero.
  mlir::Value getCondition(const Expr *Mask, const Window &Part, unsigned Bits);

  /// Tells what get() or getPacked() is to return.
  void define(const Expr *Vector, const Window &Part, mlir::Value Register,
              bool IsPacked = false);

  mlir::Value load(const View &Source, const Window &Part);
  void store(const View &Target, const Window &Part, mlir::Value Register,
             mlir::Value Mask = nullptr);
  /// Whether a packed register for \p Part holds the words that memory does.
  bool isPackedAlike(const View &Place, const Window &Part);
  /// These need isPackedAlike().
  mlir::Value loadPacked(const View &Source, const Window &Part);
  void storePacked(const View &Target, const Window &Part, mlir::Value Words);

  /// An index as an i32.
  mlir::Value getIndex(const LinearIndex &Index);
  /// The address of a memory row in a memref, or after a pointer.
  mlir::Value getAddress(mlir::Value Array, const LinearIndex &Row);
  /// A register of constants, given as one row or as eight.
  mlir::Value getTable(const std::vector<uint32_t> &Words);
  /// A register whose sublane `s` is filled with `Values[s]`, if there is one.
  mlir::Value spread(llvm::ArrayRef<std::optional<LinearIndex>> Values);

private:
  const Window &intern(const Window &Part);
  mlir::Value evaluate(const Expr *Vector, const Window &Part, unsigned Bits);
  mlir::Value pack(const Expr *Vector, const Window &Part, unsigned Bits);
  mlir::Value emitIndex(const LinearIndex &Index);

  NestBuilder &Builder;
  std::set<Window> Windows;
  llvm::DenseSet<const Window *> Interned;
  /// By the bits that an element has in the register.
  llvm::DenseMap<std::tuple<const Expr *, const Window *, unsigned>,
                 mlir::Value>
      Registers;
  /// Strips that are at hand in a packed register, and their numbers there.
  llvm::DenseMap<std::pair<const Expr *, const Window *>,
                 std::pair<mlir::Value, int64_t>>
      PackedStrips;
  std::map<LinearIndex, mlir::Value> Scalars;
  std::map<std::pair<void *, LinearIndex>, mlir::Value> Addresses;
  std::map<std::vector<uint32_t>, mlir::Value> Tables;
};

} // namespace tile::nest

#endif // TILE_LIB_CONVERSION_NESTSTOREGISTERS_BODY_H
