//===- Memory.cpp - One simulated address space ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <sys/mman.h>

using namespace llvm;
using namespace tile::sim;

Expected<SparseBytes> SparseBytes::create(uint64_t Size) {
  if (Size == 0)
    return SparseBytes();
  // LLVM's wrapper lacks MAP_NORESERVE, without which Linux refuses to map more
  // than the host has.
  void *Mapping = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Mapping == MAP_FAILED)
    return createStringError("cannot map " + Twine(Size) +
                             " bytes of simulated memory: " + sys::StrError());
  // Large arrays take far fewer faults with huge pages. A small program should
  // not pay for clearing one, and it touches only the start and the stack.
  constexpr uint64_t Margin = 2 << 20;
  if (Size > 2 * Margin)
    madvise(static_cast<uint8_t *>(Mapping) + Margin, Size - 2 * Margin,
            MADV_HUGEPAGE);
  SparseBytes Result;
  Result.Bytes = {static_cast<uint8_t *>(Mapping), Unmap{Size}};
  return Result;
}

void SparseBytes::Unmap::operator()(uint8_t *Bytes) const {
  munmap(Bytes, Size);
}

Expected<Memory> Memory::create(uint64_t Size, bool IsFineGrained) {
  Memory Result;
  Result.IsFineGrained = IsFineGrained;
  if (Error Failure = SparseBytes::create(Size).moveInto(Result.Contents))
    return Failure;
  if (Error Failure = SparseBytes::create(Size / RowBytes * sizeof(RowState))
                          .moveInto(Result.Rows))
    return Failure;
  Result.IsPageUsed.resize(divideCeil(Size, PageBytes));
  Result.PageUses.resize(divideCeil(Size, PageBytes) + 1);
  return Result;
}

void Memory::initialize(uint64_t Address, uint64_t Size, StringRef Start) {
  // Untouched pages are zero already, so a large buffer need not be written.
  for (uint64_t End = Address + Size, At = Address; At != End;) {
    uint64_t Count = std::min(End, alignTo(At + 1, PageBytes)) - At;
    if (Count == PageBytes && !IsPageUsed[At / PageBytes])
      IsPageUsed[At / PageBytes] = true;
    else
      std::fill_n(getBytes(At, Count), Count, 0);
    At += Count;
  }
  copy(Start, Contents.data() + Address);
}

void Memory::assign(const Memory &Other) {
  IsPageUsed = Other.IsPageUsed;
  for (uint64_t At = 0; At < size(); At += PageBytes)
    if (IsPageUsed[At / PageBytes])
      std::copy_n(Other.Contents.data() + At, std::min(PageBytes, size() - At),
                  Contents.data() + At);
}

void Memory::countDmaUse(uint64_t Begin, uint64_t End, bool IsWrite,
                         int Change) {
  auto Count = [&](DmaUses &Uses) {
    (IsWrite ? Uses.Writers : Uses.Readers) += Change;
  };
  for (uint64_t Page = Begin / PageBytes; Page * PageBytes < End; ++Page)
    Count(PageUses[Page]);
  if (!IsFineGrained)
    return;
  for (uint64_t Row = Begin / RowBytes; Row * RowBytes < End; ++Row)
    Count(getRow(Row));
}

bool Memory::mayRowsRace(uint64_t Begin, uint64_t End, bool IsWrite) {
  for (uint64_t Row = Begin / RowBytes; Row * RowBytes < End; ++Row)
    if (getRow(Row).mayRace(IsWrite))
      return true;
  return false;
}

void Memory::poison(uint64_t Address, uint64_t Size) {
  for (uint64_t End = Address + Size, At = Address; At != End;) {
    uint64_t Count = std::min(End, alignTo(At + 1, PageBytes)) - At;
    if (Count == PageBytes)
      IsPageUsed[At / PageBytes] = false;
    else if (IsPageUsed[At / PageBytes])
      std::fill_n(reinterpret_cast<uint32_t *>(Contents.data() + At),
                  Count / sizeof(Poison), Poison);
    At += Count;
  }
}

void Memory::fillPage(uint64_t Page) {
  uint64_t Start = Page * PageBytes;
  uint64_t Size = std::min(PageBytes, Contents.size() - Start);
  std::fill_n(reinterpret_cast<uint32_t *>(Contents.data() + Start),
              Size / sizeof(Poison), Poison);
  IsPageUsed[Page] = true;
}
