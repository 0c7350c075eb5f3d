//===- Planner.h - Builds and places expressions ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTOREGISTERS_PLANNER_H
#define TILE_LIB_CONVERSION_VECTORTOREGISTERS_PLANNER_H

#include "Buffer.h"
#include "Expr.h"
#include "RegisterBuilder.h"
#include "Schedule.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>
#include <memory>
#include <vector>

namespace tile::vreg {

/// Owns the expressions and buffers of one function, and decides which vectors
/// go through scratch memory and in what layout.
class Planner {
public:
  explicit Planner(RegisterBuilder &Builder) : B(Builder) {}

  RegisterBuilder &getBuilder() const { return B; }

  template <typename T, typename... Args> const T *create(Args &&...Arguments) {
    Exprs.push_back(
        std::make_unique<T>(B.getLoc(), std::forward<Args>(Arguments)...));
    return static_cast<const T *>(Exprs.back().get());
  }

  //===--------------------------------------------------------------------===//
  // Expressions. These emit no loops.
  //===--------------------------------------------------------------------===//

  const Expr *read(const View &Source) { return create<ReadExpr>(Source); }
  const Expr *splat(mlir::Value Scalar, llvm::ArrayRef<int64_t> Sizes);
  const Expr *splat(mlir::TypedAttr Element, llvm::ArrayRef<int64_t> Sizes);
  const Expr *constant(mlir::DenseElementsAttr Elements);
  const Expr *iota(llvm::ArrayRef<int64_t> Sizes, unsigned Dim);
  const Expr *apply(mlir::Type Result, llvm::ArrayRef<const Expr *> Operands,
                    ElementFunction Function);

  const Expr *remap(const Expr *Source, const IndexMap &Map);
  const Expr *reshape(const Expr *Source, llvm::ArrayRef<int64_t> Sizes);
  const Expr *squeeze(const Expr *Source);
  /// Adds leading dimensions and stretches those of size 1.
  const Expr *broadcast(const Expr *Source, llvm::ArrayRef<int64_t> Sizes);
  const Expr *transpose(const Expr *Source, llvm::ArrayRef<int64_t> Order);
  /// Takes \p Count indices along one dimension.
  const Expr *slice(const Expr *Source, unsigned Dim, const LinearIndex &First,
                    int64_t Count, int64_t Step = 1);

  //===--------------------------------------------------------------------===//
  // Layouts (Relayout.cpp)
  //===--------------------------------------------------------------------===//

  /// The layout that takes the least work.
  RegisterLayout chooseLayout(const Expr *Vector) const;
  /// An equal expression that can give the windows of \p Layout.
  const Expr *relayout(const Expr *Vector, const RegisterLayout &Layout);
  /// The same for any rows, with lanes along \p Dim.
  const Expr *alongLanes(const Expr *Vector, unsigned Dim);
  /// An equal expression that was moved one element at a time.
  const Expr *moveByElements(const Expr *Vector);

  //===--------------------------------------------------------------------===//
  // Statements
  //===--------------------------------------------------------------------===//

  /// The view of \p Map in an array that the kernel names.
  View getReference(mlir::Value Array, const IndexMap &Map, mlir::Type Element);
  /// Small scratch ends up in registers.
  View createScratch(const RegisterLayout &Layout, mlir::Type Element,
                     bool IsPacked = false);
  View createScratchInMemory(const RegisterLayout &Layout, mlir::Type Element,
                             bool IsPacked = false);

  void store(const View &Target, const Expr *Source,
             const Expr *Mask = nullptr);
  /// Sets \p Target to \p Identity, then combines into it each element of
  /// \p Source that \p Map sends there.
  void accumulate(const View &Target, const IndexMap &Map,
                  const RegisterLayout &Layout, const Expr *Source,
                  mlir::vector::CombiningKind Kind, mlir::TypedAttr Identity);

  /// Whether packed scratch in \p Layout would save work.
  bool canKeepPacked(const RegisterLayout &Layout, mlir::Type Element) const;
  /// Computes a vector now, and returns an expression that reads it back.
  const Expr *materialize(const Expr *Vector);
  /// The vector must support the windows of \p Layout.
  const Expr *materialize(const Expr *Vector, const RegisterLayout &Layout,
                          bool IsPacked = false);
  /// The same for a vector that \p Producer computes. It must define the
  /// windows of the source of its nest's first statement before running it.
  const Expr *produce(const RegisterLayout &Layout, mlir::Type Element,
                      Driver Producer, bool IsPacked = false);

  /// Emits the statements so far at the builder's insertion point.
  void flush();
  /// Call this after the last flush.
  void finish();

private:
  const Expr *fill(mlir::Value Word, mlir::Type Element,
                   llvm::ArrayRef<int64_t> Sizes);
  View createView(Buffer::Kind Kind, mlir::Value Array,
                  const RegisterLayout &Layout, mlir::Type Element,
                  bool IsPacked);
  const Expr *write(const Expr *Vector, const RegisterLayout &Layout,
                    bool IsPacked, std::optional<Driver> Producer);

  const Expr *withoutLanes(const Expr *Vector, bool Replicate);
  const Expr *unblockLanes(const Expr *Vector, unsigned Dim);
  const Expr *unblockLanes(const RemapExpr *Moved, unsigned Dim);
  const Expr *reshapeThroughMemory(const RemapExpr *Reshaped);

  RegisterBuilder &B;
  Schedule Pending;
  std::vector<std::unique_ptr<Expr>> Exprs;
  std::deque<Buffer> Buffers;
  llvm::DenseMap<mlir::Value, Buffer *> References;
  /// The results of alongLanes() since the last flush.
  llvm::DenseMap<std::pair<const Expr *, unsigned>, const Expr *> Relayouts;
};

} // namespace tile::vreg

#endif // TILE_LIB_CONVERSION_VECTORTOREGISTERS_PLANNER_H
