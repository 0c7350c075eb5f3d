//===- Planner.h - Builds and places expressions ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTONESTS_PLANNER_H
#define TILE_LIB_CONVERSION_VECTORTONESTS_PLANNER_H

#include "tile/Dialect/Nest/RegisterBuilder.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "llvm/ADT/DenseMap.h"
#include <functional>

namespace tile::nest {

/// Builds the regions of a nest.apply, and has its attributes.
struct ElementFunction {
  using Callback = std::function<mlir::Value(RegisterBuilder &,
                                             llvm::ArrayRef<mlir::Value>)>;
  Callback OnRegisters = nullptr;
  unsigned Cost = 1;
  Callback OnPacked = nullptr;
  Callback Repack = nullptr;
  bool PrefersPacked = false;
  bool KeepsValue = false;
};

/// Builds the expressions and statements of one function, and decides which
/// vectors go through scratch memory and in what layout.
class Planner {
public:
  explicit Planner(RegisterBuilder &Builder)
      : B(Builder), Walker(Builder.getBlock()->getParentOp()) {}

  RegisterBuilder &getBuilder() const { return B; }

  template <typename OpT, typename... Args>
  const Expr *create(mlir::Type Element, llvm::ArrayRef<int64_t> Sizes,
                     Args &&...Arguments) {
    return B.getAnalysis().get(
        OpT::create(B, mlir::RankedTensorType::get(Sizes, Element),
                    std::forward<Args>(Arguments)...));
  }
  /// Null for none.
  mlir::IntegerAttr getDimAttr(OptionalDim Dim) const {
    return Dim ? B.getI32IntegerAttr(*Dim) : nullptr;
  }

  LinearIndex analyzeIndex(mlir::OpFoldResult Index);

  //===--------------------------------------------------------------------===//
  // Expressions. These emit no loops.
  //===--------------------------------------------------------------------===//

  const Expr *read(const View &Source);
  const Expr *splat(mlir::Value Scalar, llvm::ArrayRef<int64_t> Sizes);
  const Expr *splat(mlir::TypedAttr Element, llvm::ArrayRef<int64_t> Sizes);
  const Expr *constant(mlir::DenseElementsAttr Elements);
  const Expr *iota(llvm::ArrayRef<int64_t> Sizes, unsigned Dim);
  const Expr *apply(mlir::Type Result, llvm::ArrayRef<const Expr *> Operands,
                    const ElementFunction &Function);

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

  /// Puts the statements so far at the builder's insertion point.
  void flush();

private:
  LinearIndex getVariable(mlir::Value Scalar);
  const Expr *createApply(mlir::Type Result, llvm::ArrayRef<int64_t> Sizes,
                          llvm::ArrayRef<const Expr *> Operands,
                          const ElementFunction &Function);
  /// The function of \p Applied, on other operands.
  const Expr *reapply(const Expr *Applied, llvm::ArrayRef<int64_t> Sizes,
                      llvm::ArrayRef<const Expr *> Operands);
  const Expr *fill(mlir::Value Word, mlir::Type Element,
                   llvm::ArrayRef<int64_t> Sizes);
  /// Adds a nest for one statement, and returns a builder for that.
  mlir::OpBuilder addNest(const RegisterLayout &Layout);

  const Expr *withoutLanes(const Expr *Vector, bool Replicate);
  const Expr *unblockLanes(const Expr *Vector, unsigned Dim);
  const Expr *unblockMove(const Expr *Moved, unsigned Dim);
  const Expr *reshapeThroughMemory(const Expr *Reshaped);

  RegisterBuilder &B;
  /// The statements since the last flush.
  GroupOp Pending;
  IndexBuilder Walker;
  llvm::DenseMap<mlir::Value, LinearIndex> Variables;
  /// The results of alongLanes() since the last flush.
  llvm::DenseMap<std::pair<const Expr *, unsigned>, const Expr *> Relayouts;
};

} // namespace tile::nest

#endif // TILE_LIB_CONVERSION_VECTORTONESTS_PLANNER_H
