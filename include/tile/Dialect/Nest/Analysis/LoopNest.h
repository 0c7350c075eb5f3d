//===- LoopNest.h - What is known of a nest ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_ANALYSIS_LOOPNEST_H
#define TILE_DIALECT_NEST_ANALYSIS_LOOPNEST_H

#include "tile/Dialect/Nest/Analysis/Expr.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/DenseMap.h"

namespace tile::nest {

/// A nest.store or a nest.accumulate.
struct Statement {
  mlir::Location Loc;
  const Expr *Target, *Source, *Mask = nullptr;
  /// Null for a store.
  AccumulateOp Update = nullptr;
  /// The bf16 terms of an extreme that is found on packed registers, or null.
  const Expr *PackedTerms = nullptr;

  const View &getView() const { return Target->getView(); }
};

enum class Dependence : uint8_t { None, Pointwise, Other };

/// How some code uses memory, element by element.
class MemoryUses {
public:
  /// \p KeepsOrder says whether \p Input is read window by window, in the
  /// order of the loops.
  void addReads(const Expr *Input, bool KeepsOrder);
  void add(const MemoryUses &Other, bool KeepsOrder);
  void add(const Statement &Added);
  Dependence getDependence(const MemoryUses &Later) const;
  bool passesScratchTo(const MemoryUses &Later) const;

private:
  struct Usage {
    /// Null for a use that is not pointwise, which may reach any element.
    const View *Pointwise;
    bool IsWritten;
  };
  void add(mlir::Value Root, const Usage &Use);

  llvm::DenseMap<mlir::Value, llvm::SmallVector<Usage, 1>> ByRoot;
};

/// The largest vector that should live in registers rather than in VMEM.
inline int64_t getMaxPromotedRegisters(const Generation &Chip) {
  return Chip.VectorRegisters / 4;
}

class LoopNest {
public:
  LoopNest(LoopsOp Op, ExprAnalysis &Analysis);
  /// The nest that sets the totals of \p Update to their identity.
  LoopNest(AccumulateOp Update, ExprAnalysis &Analysis);

  /// Null for the nest that sets totals.
  LoopsOp getOp() const { return Op; }
  mlir::Location getLoc() const { return Statements.front().Loc; }
  const RegisterLayout &getLayout() const { return Layout; }
  llvm::ArrayRef<Statement> getStatements() const { return Statements; }
  /// Those of its driver and its feeder too.
  const MemoryUses &getUses() const { return Uses; }
  /// The strips that go together, since they share words.
  int64_t getPacking() const { return Packing; }
  /// Roughly the instructions of the statements, for one register.
  unsigned getCost() const { return Cost; }
  /// Whether a statement waits for the cross-lane unit.
  bool crossesLanes() const;
  /// Whether a store does, to line its lanes up with memory's.
  bool shiftsTargets() const;

  /// These are null if there is none.
  const Expr *getDriver() const { return Driver; }
  ProductOp getProduct() const {
    return Driver ? Driver->getAs<ProductOp>() : nullptr;
  }
  const LoopNest *getFeeder() const { return Feeder.get(); }

  /// What the steps must be multiples of, unless they cover their dimension.
  Shape getPeriods() const;
  /// The box that one trip should cover, in a nest without a driver.
  Shape chooseSteps(const Generation &Chip) const;

  /// Moves the statements of \p Later to the end of this nest, and erases it.
  void absorb(LoopNest &&Later);
  /// Moves \p Earlier into this nest, and this nest into its place.
  void setFeeder(LoopNest &&Earlier);

private:
  void add(const Statement &Added);

  LoopsOp Op;
  RegisterLayout Layout;
  const Expr *Driver = nullptr;
  std::unique_ptr<LoopNest> Feeder;
  llvm::SmallVector<Statement, 0> Statements;
  MemoryUses Uses;
  int64_t Packing = 1;
  unsigned Cost = 0;
};

} // namespace tile::nest

#endif // TILE_DIALECT_NEST_ANALYSIS_LOOPNEST_H
