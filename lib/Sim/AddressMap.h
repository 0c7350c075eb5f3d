//===- AddressMap.h - What a program may access -----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_ADDRESSMAP_H
#define TILE_LIB_SIM_ADDRESSMAP_H

#include "tile/Target/Machine.h"
#include "tile/Target/ProgramInfo.h"
#include "llvm/ADT/ArrayRef.h"
#include <cstdint>
#include <string>
#include <vector>

namespace tile::sim {

/// Bytes from Begin up to End. An address that wraps around may be negative.
struct Range {
  int64_t Begin = 0;
  int64_t End = 0;

  bool contains(Range R) const { return Begin <= R.Begin && R.End <= End; }
  bool overlaps(Range R) const { return Begin < R.End && R.Begin < End; }
};

/// An access that names a buffer must stay within it. Any other must stay
/// within some buffer, an array argument or the stack.
class AddressMap {
public:
  /// \p Buffers are those of the program, followed by any array arguments.
  AddressMap(std::vector<BufferInfo> Buffers, const Generation &Gen,
             uint64_t GuardBytes);

  /// Returns the permitted range at \p Address, or else one without it.
  Range getBounds(AddressSpace Space, uint32_t Buffer, int64_t Address) const {
    if (Buffer == NoIndex)
      return findRegion(Space, Address);
    return Buffers[Buffer].Space == Space ? BufferBounds[Buffer] : Range();
  }
  /// For VMEM and SMEM: the room that the stack may grow into.
  Range getStack(AddressSpace Space) const { return Stacks[Space]; }

  /// They follow the memory that holds the other semaphores.
  Range getBarriers() const { return Regions[Semaphores].back(); }

  /// Such as "VMEM buffer 'x' (8x128xf32)", for the buffer that an access
  /// names or else the one at \p Address.
  std::string describe(AddressSpace Space, uint32_t Buffer,
                       int64_t Address) const;
  /// Completes "the load ..." for an access that is out of bounds.
  std::string describeOutOfBounds(AddressSpace Space, uint32_t Buffer,
                                  Range Access) const;

private:
  static constexpr unsigned NumSpaces = Semaphores + 1;

  Range findRegion(AddressSpace Space, int64_t Address) const;
  /// The highest buffer that starts at or below \p Address.
  uint32_t findBufferBelow(AddressSpace Space, int64_t Address) const;

  std::vector<BufferInfo> Buffers;
  std::vector<Range> BufferBounds;
  Range Stacks[NumSpaces];
  /// Sorted and disjoint.
  std::vector<Range> Regions[NumSpaces];
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_ADDRESSMAP_H
