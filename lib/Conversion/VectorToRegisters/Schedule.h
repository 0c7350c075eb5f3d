//===- Schedule.h - Loops that write buffers --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every effect of vector code is a statement that writes a view. Statements
// over the same shape share a nest of loops where their dependences allow, and
// then pass their values to each other in registers.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTOREGISTERS_SCHEDULE_H
#define TILE_LIB_CONVERSION_VECTORTOREGISTERS_SCHEDULE_H

#include "Body.h"
#include "Buffer.h"
#include "Expr.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace tile::vreg {

class Nest;
class Planner;
struct MatrixProduct;

/// Its view and expressions have the same shape, without dimensions of size 1.
struct Statement {
  mlir::Location Loc;
  View Target;
  const Expr *Source;
  const Expr *Mask = nullptr;
  /// The expression through which others read the target, if there is one.
  const Expr *Result = nullptr;
  /// If set, the source is combined with what the target holds, and several of
  /// its registers may have the same target.
  std::optional<mlir::vector::CombiningKind> Combiner = std::nullopt;
  /// With a combiner: the nest that fills the target with its identity.
  std::shared_ptr<const Nest> Initializer = nullptr;
  /// Whether only registers of the same rows are combined. If they come in
  /// order, the first can take the place of the identity.
  bool TotalsRows = false;
};

/// Emits the loops of a nest whose registers come from a unit with a queue, and
/// so in that unit's order.
struct Driver {
  /// Null for a product, whose loops other nests may share.
  std::function<void(const Nest &)> Emit;
  /// What it reads, in any order.
  llvm::SmallVector<const Expr *, 2> Operands;
  /// The dimension along the rows of its registers.
  OptionalDim RowDim;
  /// Optional: one more operand, which it reads once, box by box, with the last
  /// dimension along lanes. The nest that computes it can run in the same
  /// loops.
  const Expr *Streamed = nullptr;
  std::shared_ptr<const MatrixProduct> Product = nullptr;
};

class Nest {
public:
  explicit Nest(const RegisterLayout &Layout) : Layout(Layout) {}

  const RegisterLayout &getLayout() const { return Layout; }
  llvm::ArrayRef<Statement> getStatements() const { return Statements; }
  /// The most elements that a word of a target holds.
  int64_t getPacking() const { return Packing; }
  unsigned getCost() const { return Cost; }
  /// The nest that the driver must run on each box of its streamed operand.
  const Nest *getFeeder() const { return Feeder.get(); }
  mlir::Location getLoc() const { return Statements.front().Loc; }
  bool isDriven() const { return Producer.has_value(); }
  const MatrixProduct *getProduct() const {
    return Producer ? Producer->Product.get() : nullptr;
  }

  bool isIndependentOf(const Nest &Later) const {
    return getDependence(Later) == Dependence::None;
  }
  /// Whether a statement waits for the cross-lane unit.
  bool crossesLanes() const;

  /// \p CoversRows is as for the bodies that will run the nest.
  void initializeTotals(RegisterBuilder &B, bool CoversRows) const;
  /// Emits a nest that is not a product.
  void emit(RegisterBuilder &B) const;

private:
  friend class Schedule;

  /// How the nest uses the buffers that have one root.
  struct Usage {
    /// Null unless all uses are pointwise through this view.
    const View *Pointwise;
    bool IsWritten;
  };
  enum class Dependence { None, Pointwise, Other };

  void noteUse(mlir::Value Root, const Usage &Use);
  void noteReads(const Expr *Input, bool KeepPointwise);
  Dependence getDependence(const Nest &Later) const;
  bool canAbsorb(const Nest &Later) const;
  void absorb(const Nest &Later);

  RegisterLayout Layout;
  std::optional<Driver> Producer;

  std::unique_ptr<Nest> Feeder;
  llvm::SmallVector<Statement, 0> Statements;
  llvm::DenseMap<mlir::Value, Usage> Uses;
  int64_t Packing = 1;
  unsigned Cost = 0;
};

/// The body of a nest's innermost loop.
class NestBody : public Body {
public:
  /// \p CoversRows promises that the first register of a row has a constant
  /// position, and is run before the others.
  NestBody(RegisterBuilder &B, bool CoversRows)
      : Body(B), CoversRows(CoversRows) {}
  /// Adds what has been accumulated in registers to its targets.
  ~NestBody();

  /// Runs the statements of \p Owner on the windows that cover a box.
  void run(const Nest &Owner, const RegisterLayout &Layout,
           const Position &Origin, llvm::ArrayRef<int64_t> Extents);
  /// The same for a box of one matrix. The nest has the shape \p Sizes, which
  /// is `batch x rows x columns`, without its ones. If \p OnlyStart, this just
  /// starts their work on the cross-lane unit.
  void runOnRows(const Nest &Owner, llvm::ArrayRef<int64_t> Sizes,
                 const Position &Origin, int64_t Height, int64_t Width,
                 bool OnlyStart = false);

private:
  void store(const Statement &Store, const Window &Part);
  void accumulate(const Statement &Update, const Window &Part);

  struct Total {
    const Statement *Update;
    Window Part;
    mlir::Value Register;
  };

  bool CoversRows;
  llvm::SmallVector<Total, 0> Totals;
  std::map<std::pair<const Statement *, Window>, size_t> TotalNumbers;
};

/// The statements that have been planned but not yet emitted.
class Schedule {
public:
  void add(const RegisterLayout &Layout, const Statement &Added);
  void addDriven(const RegisterLayout &Layout, const Statement &Added,
                 const Driver &Producer);
  /// Adds a statement with a combiner, and the one that fills its target first.
  void addUpdate(const RegisterLayout &Layout, Statement Update,
                 const RegisterLayout &TargetLayout,
                 const Statement &Initializer);
  void flush(Planner &P);

private:
  Nest makeNest(const RegisterLayout &Layout, const Statement &Added);

  /// The nests that a new one may pass, latest first.
  auto getRecentNests();

  std::vector<Nest> Nests;
  std::deque<View> Targets;
};

/// Emits loops that call \p Visit on boxes that cover an array. A box measures
/// \p Steps, or less at an edge, where it has code of its own.
void forEachBox(
    RegisterBuilder &B, llvm::ArrayRef<int64_t> Sizes,
    llvm::ArrayRef<int64_t> Steps,
    llvm::function_ref<void(const Position &, llvm::ArrayRef<int64_t>)> Visit);

} // namespace tile::vreg

#endif // TILE_LIB_CONVERSION_VECTORTOREGISTERS_SCHEDULE_H
