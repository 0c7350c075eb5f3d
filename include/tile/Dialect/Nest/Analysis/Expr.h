//===- Expr.h - What is known of expressions --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_ANALYSIS_EXPR_H
#define TILE_DIALECT_NEST_ANALYSIS_EXPR_H

#include "tile/Dialect/Nest/Analysis/IndexVariables.h"
#include "tile/Dialect/Nest/Analysis/View.h"
#include "tile/Support/Limits.h"
#include <bitset>
#include <memory>
#include <optional>

namespace tile::nest {

class ExprAnalysis;

/// Has room for the dimensions that lowerings add.
using DimSet = std::bitset<2 * limits::VectorRank>;

/// Which windows an expression can give at a fair price. Any rows will do, so
/// only lanes matter.
struct LaneSupport {
  /// Lanes cannot run along these dimensions.
  DimSet Blocked;
  /// Some load has its lanes along these dimensions.
  DimSet Native;
  /// Those of them in which the load is not broadcast, and so is dear to turn.
  DimSet Anchored;
  /// Positions along these dimensions should be constants.
  DimSet Pinned;
  /// Something is broadcast along these dimensions.
  DimSet Repeated;
  /// Lanes along these dimensions must start at a multiple of their number.
  DimSet NeedsAlignment;
  /// Whether one element can fill its row without the cross-lane unit.
  bool CanReplicate = true;
};

/// A buffer that an expression reads.
struct BufferUse {
  const Buffer *Storage;
  /// Set if each element depends only on the same element of this view.
  const View *Pointwise;
  AxisList Axes;
};

/// An operation whose result is an expression, with what follows from it and
/// from its operands.
class Expr {
public:
  Expr(mlir::Operation *Op, ExprAnalysis &Analysis);
  Expr(const Expr &) = delete;

  mlir::Operation *getOperation() const { return Op; }
  /// Null if the operation is of another kind.
  template <typename OpT> OpT getAs() const { return llvm::dyn_cast<OpT>(Op); }
  mlir::Value getValue() const { return Op->getResult(0); }
  mlir::Location getLoc() const { return Op->getLoc(); }

  mlir::Type getElementType() const { return ArrayType.getElementType(); }
  llvm::ArrayRef<int64_t> getShape() const { return ArrayType.getShape(); }
  unsigned getRank() const { return ArrayType.getRank(); }
  unsigned getBits() const { return ArrayType.getElementTypeBitWidth(); }
  int64_t getNumElements() const { return ArrayType.getNumElements(); }

  /// Those that are expressions.
  llvm::ArrayRef<const Expr *> getOperands() const { return Operands; }
  const Expr *getOperand(unsigned Number = 0) const { return Operands[Number]; }
  /// Only for a nest.view.
  const View &getView() const { return *Viewed; }
  /// Only for a nest.remap or a nest.shuffle.
  const IndexMap &getMap() const { return *Map; }
  bool isReshape() const;

  const LaneSupport &getLanes() const { return Lanes; }
  llvm::ArrayRef<BufferUse> getReads() const { return Reads; }
  /// Roughly the instructions for one register, those of operands included.
  unsigned getCost() const { return Cost; }
  unsigned getDepth() const { return Depth; }
  /// Whether it is likely to wait for the cross-lane unit.
  bool crossesLanes() const { return CrossesLanes; }
  /// The steps along each dimension after which lanes are shifted as before.
  llvm::ArrayRef<int64_t> getShiftPeriods() const { return ShiftPeriods; }
  /// Whether a packed register is no dearer than one of its strips.
  bool comesPacked() const { return ComesPacked; }

private:
  void inherit(unsigned OwnCost, bool IsPointwise);
  void analyze(ViewOp Read, ExprAnalysis &Analysis);
  void analyze(RemapOp Move, ExprAnalysis &Analysis);
  void analyze(ApplyOp Apply);
  void analyze(JoinOp Join);
  void mergeLanes();
  void addShiftPeriods(const IndexMap::Coordinate &Lane);
  void analyzeMixing(unsigned OwnCost, llvm::ArrayRef<OptionalDim> Mixed,
                     bool UsesCrossLaneUnit);

  mlir::Operation *Op;
  mlir::RankedTensorType ArrayType;
  llvm::SmallVector<const Expr *, 2> Operands;
  std::optional<View> Viewed;
  std::optional<IndexMap> Map;

  LaneSupport Lanes;
  Shape ShiftPeriods;
  llvm::SmallVector<BufferUse, 2> Reads;
  unsigned Cost = 1, Depth = 0;
  bool CrossesLanes = false, ComesPacked = false;
};

/// Analyses the expressions of a function on demand. It is valid while those
/// are unchanged.
class ExprAnalysis {
public:
  /// Null for null.
  const Expr *get(mlir::Value Array);
  const Buffer *getBuffer(mlir::Value Array);
  IndexVariables &getIndices() { return Indices; }

private:
  IndexVariables Indices;
  llvm::DenseMap<mlir::Value, std::unique_ptr<Expr>> Exprs;
  llvm::DenseMap<mlir::Value, std::unique_ptr<Buffer>> Buffers;
};

} // namespace tile::nest

#endif // TILE_DIALECT_NEST_ANALYSIS_EXPR_H
