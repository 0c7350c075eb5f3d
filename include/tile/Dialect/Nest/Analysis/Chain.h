//===- Chain.h - Nests that can share a pipeline ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_ANALYSIS_CHAIN_H
#define TILE_DIALECT_NEST_ANALYSIS_CHAIN_H

#include "tile/Cost/Timetable.h"
#include "tile/Dialect/Nest/Analysis/LoopNest.h"
#include "llvm/Support/Error.h"

namespace tile::nest {

/// How some statements use memory, row by row.
class RowFootprint {
public:
  /// Rows are numbered by the first \p NumRowDims dimensions longer than 1.
  explicit RowFootprint(unsigned NumRowDims) : NumRowDims(NumRowDims) {}

  void addReads(const Expr *Input, bool IsByRows = true);
  void addStatements(const LoopNest &Owner);

  /// Pointwise means row by row.
  Dependence getDependence(const RowFootprint &Other) const;
  /// The greatest `d` for which row `r` of \p Later depends on row `r + d` of
  /// these statements, or one of the two constants. Rows must have one index.
  int64_t getDistance(const RowFootprint &Later) const;
  static constexpr int64_t Independent = INT64_MIN, AnyDistance = INT64_MAX;
  bool uses(const Buffer *Storage) const {
    return Uses.contains(Storage->getRoot());
  }
  /// Whether \p Storage is unused, or each row keeps to its own row of it.
  bool keepsToRows(const Buffer *Storage) const;

private:
  struct Usage {
    /// Null unless each row keeps to the slice of this that the axes give it.
    const Buffer *Storage;
    llvm::SmallVector<MemoryAxis, 2> Axes;
    bool IsWritten;

    bool hasSameRows(const Usage &Other) const {
      return Storage && Storage == Other.Storage && Axes == Other.Axes;
    }
  };

  void add(const Buffer *Storage, const AxisList &Axes,
           llvm::ArrayRef<int64_t> Sizes, bool IsWritten);

  unsigned NumRowDims;
  llvm::DenseMap<mlir::Value, Usage> Uses;
};

/// The operations of the matrix units for a product, without their format.
llvm::StringRef getPushPrefix(const Machine &Target);
llvm::StringRef getStagePrefix(ProductOp Product);
/// The rows of \p Operand that one push hands to a unit.
int64_t getRowsPerPush(const Expr *Operand);

/// The length of a nest's rows.
int64_t getWidth(const LoopNest &Owner);

/// What the cost model needs to know of a nest. A product's is for chunks of
/// \p Width columns.
Task describe(const LoopNest &Owner, const Machine &Target, int64_t Width);

/// Nests whose rows each depend only on the same row of those before.
class Chain {
public:
  /// Whether \p Owner can be cut into batches and rows.
  static bool canStart(const LoopNest &Owner);
  Chain(const LoopNest &First, const Machine &Target);

  /// Says why if \p Next cannot run row by row with the others.
  llvm::Error append(const LoopNest &Next);
  void truncate(size_t Count);

  llvm::ArrayRef<const LoopNest *> getNests() const { return Nests; }
  /// The batches, rows and columns of the first nest.
  llvm::ArrayRef<int64_t> getSizes() const { return Sizes; }
  /// The columns of a whole chunk of the first nest.
  int64_t getChunkWidth() const;
  bool coversRows() const { return getChunkWidth() == Sizes[ColumnDim]; }
  /// RowFootprint::getDistance() from one nest to one of a later chain.
  int64_t getRowDistance(unsigned Nest, const Chain &Later,
                         unsigned LaterNest) const;
  /// The scratch matrices that only pass rows from nest to nest.
  llvm::SmallVector<const Buffer *> getPassedRows() const;
  /// The rows of such a matrix that are under way at once in \p Table.
  int64_t countLiveRows(const Buffer *Passed, const Timetable &Table) const;
  /// The tasks for chunks of \p Width columns of the first nest.
  llvm::SmallVector<Task, 0> getTasks(int64_t Width) const;

private:
  /// A product's pushes come before the rest of its nest.
  struct Footprints {
    RowFootprint Pushes, Rest;
  };

  bool hasSameRows(const LoopNest &Next) const;
  Footprints findFootprints(const LoopNest &Next) const;
  void add(const LoopNest &Next, Footprints Found,
           llvm::ArrayRef<Task::Need> Needs);

  const Machine &Target;
  Shape Sizes, RowShape;
  llvm::SmallVector<const LoopNest *> Nests;
  llvm::SmallVector<Footprints, 0> Uses;
  llvm::SmallVector<Task, 0> Tasks;
};

} // namespace tile::nest

#endif // TILE_DIALECT_NEST_ANALYSIS_CHAIN_H
