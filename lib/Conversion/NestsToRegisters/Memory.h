//===- Memory.h - Loads and stores of windows -------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_NESTSTOREGISTERS_MEMORY_H
#define TILE_LIB_CONVERSION_NESTSTOREGISTERS_MEMORY_H

#include "tile/Dialect/Nest/Analysis/View.h"
#include "tile/Dialect/Nest/RegisterBuilder.h"
#include "llvm/ADT/MapVector.h"
#include <optional>

namespace tile::nest {

class Body;

/// Loads and stores any window of a buffer whose lanes run along its last
/// dimension, or along none.
class Memory {
public:
  /// Gives scratch its room. A matrix with \p RingRows has only so many rows,
  /// which later ones take over.
  Memory(const Buffer &Storage, RegisterBuilder &B, int64_t RingRows);

  /// Whether the rows of \p Part fill words in order, from their low ends.
  bool isPackedAlike(Body &Code, const Window &Part) const;

  /// Loads an element into the high end of each word.
  mlir::Value loadFields(Body &Code, const Window &Part);
  /// Stores the high end of each word. No two rows may share a word in memory.
  void storeFields(Body &Code, const Window &Part, mlir::Value Words,
                   mlir::Value Mask);
  /// These need isPackedAlike().
  mlir::Value loadPacked(Body &Code, const Window &Part);
  void storePacked(Body &Code, const Window &Part, mlir::Value Words);

  /// Erases the stores to scratch that was never loaded, because its readers
  /// took the values from registers. Turns a stack slot that LLVM could not
  /// promote into a buffer, which shares VMEM with others.
  void finish();

private:
  struct Place {
    LinearIndex Row, Lane, Subword;
  };
  /// A place for some of the sublanes.
  using Places = llvm::SmallVector<std::optional<Place>, RegisterHeight>;
  /// The rows of a window that start in one lane. Their elements lie in `Head`
  /// from that lane on, and those that wrap around lie in `Tail`.
  struct LaneGroup {
    LinearIndex Lane;
    Places Head, Tail;
  };

  Place locate(IndexTable &Table, const Position &At) const;
  llvm::SmallVector<LaneGroup, 1> groupByLane(Body &Code,
                                              const Window &Part) const;
  mlir::Value getFieldShifts(Body &Code, const Places &Rows) const;

  bool isWithinRegister(const RowAccess &Access) const;
  mlir::Location getAccessLoc(RegisterBuilder &B) const;
  mlir::Value loadRows(Body &Code, const Places &Rows, bool ClearOthers);
  mlir::Value loadWindow(Body &Code, const Window &Part, bool AlignFields);
  void storeRows(Body &Code, const Places &Rows, mlir::Value Words,
                 mlir::Value Mask, bool PaddingFollows);
  void storeWindow(Body &Code, const Window &Part, mlir::Value Words,
                   mlir::Value Mask, bool InsertFields, bool PaddingFollows);
  bool isFollowedByPaddingRows(const Window &Part) const;
  bool isFollowedByPaddingLanes(const Window &Part) const;

  const Buffer &Storage;
  TiledLayout Layout;
  /// The extra rows for each step along the first dimensions, if any.
  Shape Gaps;
  /// A memref or a pointer.
  mlir::Value Array;
  int64_t RingRows;
  bool WasLoaded = false, IsIndexed = false;
  llvm::SmallVector<mlir::Operation *, 0> Stores;
};

/// A builder that also keeps track of the accesses to each buffer.
class NestBuilder : public RegisterBuilder {
public:
  using RegisterBuilder::RegisterBuilder;

  /// \p RingRows counts only in the first call for a buffer.
  Memory &getMemory(const Buffer *Storage, int64_t RingRows = 0);
  /// Returns the first of \p Count. Neighbouring pipelines can overlap only if
  /// they use different ones.
  int64_t takeAccumulators(int64_t Count) {
    return std::exchange(NextAccumulator, NextAccumulator + Count);
  }
  /// Where the current block keeps the register whose sublanes have \p Starts,
  /// and whose lanes count on by \p Step.
  mlir::Value &getRamp(llvm::ArrayRef<std::optional<LinearIndex>> Starts,
                       int64_t Step) {
    return Ramps[{getInsertionBlock(), Starts.vec(), Step}];
  }
  /// Call this after the last access.
  void finish();

private:
  llvm::MapVector<const Buffer *, std::unique_ptr<Memory>> Memories;
  std::map<std::tuple<mlir::Block *, std::vector<std::optional<LinearIndex>>,
                      int64_t>,
           mlir::Value>
      Ramps;
  int64_t NextAccumulator = 0;
};

} // namespace tile::nest

#endif // TILE_LIB_CONVERSION_NESTSTOREGISTERS_MEMORY_H
