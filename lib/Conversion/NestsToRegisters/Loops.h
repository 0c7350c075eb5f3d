//===- Loops.h - The loops of a nest ----------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_NESTSTOREGISTERS_LOOPS_H
#define TILE_LIB_CONVERSION_NESTSTOREGISTERS_LOOPS_H

#include "Body.h"
#include "tile/Dialect/Nest/Analysis/LoopNest.h"
#include <map>

namespace tile::nest {

/// The body of a nest's innermost loop.
class NestBody : public Body {
public:
  /// \p CoversRows promises that the first register of a row has a constant
  /// position, and is run before the others.
  NestBody(NestBuilder &B, bool CoversRows) : Body(B), CoversRows(CoversRows) {}
  /// Adds what has been accumulated in registers to its targets.
  ~NestBody();

  /// Runs the statements of \p Owner on the windows that cover a box.
  void run(const LoopNest &Owner, const RegisterLayout &Layout,
           const Position &Origin, llvm::ArrayRef<int64_t> Extents);
  /// The same for a box of one matrix. The nest has the shape \p Sizes, which
  /// is `batch x rows x columns`, without its ones.
  void runOnRows(const LoopNest &Owner, llvm::ArrayRef<int64_t> Sizes,
                 const Position &Origin, int64_t Height, int64_t Width);

private:
  void assign(const Statement &Store, const Window &Part);
  /// \p Part has two strips only for packed terms.
  void accumulate(const Statement &Update, const Window &Part);
  void addToTotals(const Statement &Update, const Window &Part,
                   mlir::Value Register);

  struct Total {
    const Statement *Update;
    Window Part;
    mlir::Value Register;
  };

  bool CoversRows;
  llvm::SmallVector<Total, 0> Totals;
  std::map<std::pair<const Statement *, Window>, size_t> TotalNumbers;
};

/// \p CoversRows is as for the bodies that will run the nest.
void initializeTotals(NestBuilder &B, const LoopNest &Owner, bool CoversRows);

/// Emits a nest without a driver. One trip covers a box of \p Steps.
void emitLoops(NestBuilder &B, const LoopNest &Owner,
               llvm::ArrayRef<int64_t> Steps);
/// Emits a nest that the transpose unit drives.
void emitTranspose(NestBuilder &B, const LoopNest &Owner);
/// Each of \p Legs but the first takes over from the one before it.
mlir::LogicalResult emitPipelines(NestBuilder &B,
                                  llvm::ArrayRef<PipelineOp> Legs);

} // namespace tile::nest

#endif // TILE_LIB_CONVERSION_NESTSTOREGISTERS_LOOPS_H
