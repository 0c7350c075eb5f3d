//===- Buffer.h - Windows of arrays in VMEM ---------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTOREGISTERS_BUFFER_H
#define TILE_LIB_CONVERSION_VECTORTOREGISTERS_BUFFER_H

#include "mlir/IR/Operation.h"
#include "mlir/IR/Types.h"
#include "mlir/IR/Value.h"
#include "tile/Layout/IndexMap.h"
#include "tile/Layout/TiledLayout.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace tile::vreg {

class Body;

/// A tiled array in VMEM. It can load and store any window whose lanes run
/// along its last dimension, or along none.
class Buffer {
public:
  enum class Kind {
    /// Memory that the kernel names.
    Reference,
    /// Memory for a value. It owns its padding.
    Scratch,
    /// Scratch that LLVM moves to registers if all its accesses are plain loads
    /// and stores at constant offsets.
    Promotable
  };

  /// \p Array is a memref or a pointer.
  /// Buffers overlap only if they have the same \p Root. If \p IsReplicated,
  /// the last dimension has one element, which fills its row.
  Buffer(Kind TheKind, mlir::Value Root, mlir::Value Array,
         const TiledLayout &Layout, bool IsReplicated = false);

  mlir::Value getRoot() const { return Root; }
  const TiledLayout &getLayout() const { return Layout; }
  bool isScratch() const { return TheKind != Kind::Reference; }
  bool isPromotable() const { return TheKind == Kind::Promotable; }
  bool isReplicated() const { return IsReplicated; }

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

  mlir::Value loadRows(Body &Code, const Places &Rows, bool ClearOthers);
  mlir::Value loadWindow(Body &Code, const Window &Part, bool AlignFields);
  void storeRows(Body &Code, const Places &Rows, mlir::Value Words,
                 mlir::Value Mask, bool PaddingFollows);
  void storeWindow(Body &Code, const Window &Part, mlir::Value Words,
                   mlir::Value Mask, bool InsertFields, bool PaddingFollows);
  bool isFollowedByPaddingRows(const Window &Part) const;
  bool isFollowedByPaddingLanes(const Window &Part) const;

  Kind TheKind;
  mlir::Value Root, Array;
  TiledLayout Layout;
  bool IsReplicated;
  bool WasLoaded = false, IsIndexed = false;
  llvm::SmallVector<mlir::Operation *, 0> Stores;
};

/// The cross-lane operations that line up the lanes of a register that \p Map
/// takes from a source with lanes along \p Dim.
unsigned countLaneShifts(const IndexMap &Map, unsigned Dim);

/// Index `i` along a dimension of a vector is `i + Offset` along `Dim` of a
/// buffer.
struct MemoryAxis {
  unsigned Dim = 0;
  LinearIndex Offset;

  bool operator==(const MemoryAxis &Other) const = default;
};

/// An axis for each dimension that has one.
using AxisList = llvm::SmallVector<std::optional<MemoryAxis>, 0>;

/// The axes of the result of \p Map, given those of its source.
AxisList mapAxes(const AxisList &Source, const IndexMap &Map);

/// A vector's place in a buffer, whose elements may be wider than its own.
struct View {
  Buffer *Storage;
  IndexMap Map;
  mlir::Type ElementType;

  /// The layout whose lanes are the buffer's.
  RegisterLayout getLayout() const;
  AxisList getAxes() const;
  /// Roughly the instructions that a load takes.
  unsigned getCost() const;
  /// Whether both name the same elements, dimensions of size 1 aside.
  bool isSameAs(const View &Other) const;

  mlir::Value load(Body &Code, const Window &Part) const;
  void store(Body &Code, const Window &Part, mlir::Value Register,
             mlir::Value Mask = nullptr) const;

  /// Whether a packed register for \p Part holds the words that memory does.
  bool isPackedAlike(Body &Code, const Window &Part) const;
  /// Returns null unless isPackedAlike().
  mlir::Value loadPacked(Body &Code, const Window &Part) const;
  void storePacked(Body &Code, const Window &Part, mlir::Value Words) const;
};

} // namespace tile::vreg

#endif // TILE_LIB_CONVERSION_VECTORTOREGISTERS_BUFFER_H
