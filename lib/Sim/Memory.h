//===- Memory.h - One simulated address space -------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_MEMORY_H
#define TILE_LIB_SIM_MEMORY_H

#include "tile/Target/Machine.h"
#include "llvm/Support/Compiler.h"
#include "llvm/Support/Error.h"
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace tile::sim {

/// Zeroed host memory that costs nothing until it is touched.
class SparseBytes {
public:
  SparseBytes() = default;
  static llvm::Expected<SparseBytes> create(uint64_t Size);

  uint8_t *data() const { return Bytes.get(); }
  uint64_t size() const { return Bytes.get_deleter().Size; }

private:
  struct Unmap {
    uint64_t Size;
    void operator()(uint8_t *Bytes) const;
  };
  std::unique_ptr<uint8_t, Unmap> Bytes{nullptr, Unmap{0}};
};

/// The contents of an address space. Pages are poisoned on first use, since a
/// program seldom touches more than a small part.
class Memory {
public:
  /// If \p IsFineGrained, each row has a state, at 3% of its size.
  static llvm::Expected<Memory> create(uint64_t Size, bool IsFineGrained);

  uint64_t size() const { return Contents.size(); }

  bool contains(int64_t Address, int64_t Size) const {
    return uint64_t(Address) <= size() && uint64_t(Size) <= size() - Address;
  }

  /// The range must lie within the memory.
  uint8_t *getBytes(uint64_t Address, uint64_t Size) {
    for (uint64_t Page = Address / PageBytes; Page * PageBytes < Address + Size;
         ++Page)
      if (LLVM_UNLIKELY(!IsPageUsed[Page]))
        fillPage(Page);
    return Contents.data() + Address;
  }

  /// Sets fresh memory to \p Start, followed by zeros.
  void initialize(uint64_t Address, uint64_t Size, llvm::StringRef Start);

  /// Gives fresh memory the contents of another of its size.
  void assign(const Memory &Other);

  /// Makes whole words as good as fresh.
  void poison(uint64_t Address, uint64_t Size);

  /// The runs of DMAs in flight that touch some memory.
  struct DmaUses {
    uint32_t Readers;
    uint32_t Writers;

    bool mayRace(bool IsWrite) const {
      return Writers != 0 || (IsWrite && Readers != 0);
    }
  };
  /// What is known of each 512 bytes, in a fine-grained memory.
  struct RowState : DmaUses {
    /// When a vector load can see the last vector store.
    uint64_t StoredCycle;
  };
  RowState &getRow(uint64_t Row) {
    return reinterpret_cast<RowState *>(Rows.data())[Row];
  }

  void countDmaUse(uint64_t Begin, uint64_t End, bool IsWrite, int Change);
  /// Whether a conflicting DMA in flight touches the range or comes near it.
  bool mayRace(uint64_t Begin, uint64_t End, bool IsWrite) {
    for (uint64_t Page = Begin / PageBytes; Page * PageBytes < End; ++Page)
      if (PageUses[Page].mayRace(IsWrite))
        return !IsFineGrained || mayRowsRace(Begin, End, IsWrite);
    return false;
  }

private:
  static constexpr uint64_t PageBytes = 64 << 10;

  void fillPage(uint64_t Page);
  bool mayRowsRace(uint64_t Begin, uint64_t End, bool IsWrite);

  SparseBytes Contents;
  SparseBytes Rows;
  std::vector<bool> IsPageUsed;
  std::vector<DmaUses> PageUses;
  bool IsFineGrained = false;
};

/// The memories that one core can address.
struct MemorySet {
  /// VMEM, HBM and SMEM.
  std::array<Memory *, 3> BySpace = {};

  size_t size() const { return BySpace.size(); }
  Memory &operator[](size_t Space) const { return *BySpace[Space]; }
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_MEMORY_H
