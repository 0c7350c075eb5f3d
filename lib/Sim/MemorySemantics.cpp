//===- MemorySemantics.cpp - Loads, stores and DMA ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Access.h"
#include "Arithmetic.h"
#include "Core.h"
#include "Semantics.h"
#include "System.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <cstring>

using namespace llvm;
using namespace llvm::Tile;
using namespace tile;
using namespace tile::sim;

static const char *getNoun(bool IsWrite) {
  return IsWrite ? "the store" : "the load";
}

static bool failOutOfBounds(Core &C, const Op &O, AddressSpace Space,
                            Range Bytes, bool IsWrite) {
  return C.fail(O, Twine(getNoun(IsWrite)) + " " +
                       C.Map.describeOutOfBounds(Space, O.Buffers[0], Bytes));
}

static bool failMisaligned(Core &C, const Op &O, AddressSpace Space,
                           int64_t Address, unsigned Alignment, bool IsWrite) {
  return C.fail(O, formatv("{0} is misaligned: the {1} address {2} is not a "
                           "multiple of {3}",
                           getNoun(IsWrite), getMemoryName(Space), Address,
                           Alignment));
}

static TILE_INLINE void noteAccess(Core &C, const Op &O, AddressSpace Space,
                                   Range Bytes, bool IsWrite) {
  if (LLVM_UNLIKELY(C.Past.has_value()))
    C.Past->note(O, Space, Bytes, IsWrite);
}

/// Returns null after a fault.
static uint8_t *accessSmem(Core &C, const Op &O, int64_t Address, unsigned Size,
                           bool IsWrite) {
  Range Bytes = {Address, Address + Size};
  if (!C.Map.getBounds(SMEM, O.Buffers[0], Address).contains(Bytes))
    failOutOfBounds(C, O, SMEM, Bytes, IsWrite);
  else if (Address % Size != 0)
    failMisaligned(C, O, SMEM, Address, Size, IsWrite);
  else if (C.Dma.checkRace(O, getNoun(IsWrite), SMEM, O.Buffers[0], Bytes,
                           IsWrite)) {
    noteAccess(C, O, SMEM, Bytes, IsWrite);
    return C.Memories[SMEM].getBytes(Address, Size);
  }
  return nullptr;
}

template <typename T> static void loadScalar(Core &C, const Op &O) {
  int64_t Address = getAddress(C, O, 0);
  // A window of one element has a shadow only if it lies outside.
  if (findShadow(C, Address)) {
    C.setScalar(O, T(Poison >> Address % sizeof(Poison) * 8));
  } else if (const uint8_t *Bytes =
                 accessSmem(C, O, Address, sizeof(T), false)) {
    T Value;
    std::memcpy(&Value, Bytes, sizeof(T));
    C.setScalar(O, Value);
  }
}

template <typename T> static void storeScalar(Core &C, const Op &O) {
  auto Value = static_cast<T>(C.getScalar(O, 0));
  if (uint8_t *Bytes = accessSmem(C, O, getAddress(C, O, 1), sizeof(T), true))
    std::memcpy(Bytes, &Value, sizeof(T));
}

static bool checkBanks(Core &C, const Op &O, const Access &A) {
  int64_t Period = C.Gen.VmemBanks * RowBytes;
  for (unsigned S = 0; S != NumSublanes; ++S)
    for (unsigned T = 0; T != S && A.has(S); ++T) {
      int64_t Distance = A.Addresses[S] - A.Addresses[T];
      if (A.has(T) && Distance != 0 && (Distance & (Period - 1)) == 0)
        return C.fail(O, formatv("bank conflict: sublanes {0} and {1} access "
                                 "different rows of one of the {2} VMEM banks",
                                 T, S, C.Gen.VmemBanks));
    }
  return true;
}

/// The bytes of a row from the first to the last word that \p Mask selects.
static Range getMaskedBytes(int64_t Address, const uint32_t *Mask) {
  Range Bytes = {Address, Address + RowBytes};
  for (unsigned Lane = 0; Mask && Mask[Lane] == 0; ++Lane)
    Bytes.Begin += sizeof(*Mask);
  for (unsigned Lane = NumLanes - 1; Mask && Mask[Lane] == 0; --Lane)
    Bytes.End -= sizeof(*Mask);
  return Bytes;
}

static bool checkAccess(Core &C, const Op &O, const Access &A, bool IsWrite,
                        const Vector *Mask = nullptr) {
  Range Bounds;
  for (unsigned S = 0; S != NumSublanes; ++S) {
    if (!A.has(S))
      continue;
    int64_t Address = A.Addresses[S];
    Range Row = {Address, Address + RowBytes};
    if (Address % RowBytes != 0)
      return failMisaligned(C, O, VMEM, Address, RowBytes, IsWrite);
    if (!Bounds.contains(Row))
      Bounds = C.Map.getBounds(VMEM, O.Buffers[0], Address);
    if (!Bounds.contains(Row))
      return failOutOfBounds(C, O, VMEM, Row, IsWrite);
    if (C.Memories[VMEM].getRow(Address / RowBytes).mayRace(IsWrite) &&
        !C.Dma.checkRace(
            O, getNoun(IsWrite), VMEM, O.Buffers[0],
            getMaskedBytes(Address, Mask ? Mask->getSublane(S) : nullptr),
            IsWrite))
      return false;
    noteAccess(C, O, VMEM, Row, IsWrite);
  }
  return A.IsDense || checkBanks(C, O, A);
}

/// A quick test that most accesses pass. Source \p First is the base.
static TILE_INLINE bool isPlainlyValid(Core &C, const Op &O, unsigned First,
                                       bool IsWrite) {
  int64_t Address = getAddress(C, O, First);
  if (C.getScalar(O, First + 2) > 1 || Address % RowBytes != 0 ||
      !C.Map.getBounds(VMEM, O.Buffers[0], Address)
           .contains({Address, Address + RegisterBytes}))
    return false;
  if (C.Memories[VMEM].mayRace(Address, Address + RegisterBytes, IsWrite))
    return false;
  if (C.Past &&
      (C.getScalar(O, First + 2) != 1 || uint8_t(~C.getScalar(O, First + 3))))
    return false;
  noteAccess(C, O, VMEM, {Address, Address + RegisterBytes}, IsWrite);
  return true;
}

static TILE_INLINE uint32_t *getRowWords(Core &C, int64_t Address) {
  return reinterpret_cast<uint32_t *>(
      C.Memories[VMEM].getBytes(Address, RowBytes));
}

static TILE_INLINE void setRow(uint32_t *__restrict Row, auto Compute) {
  for (unsigned Lane = 0; Lane != NumLanes; ++Lane)
    Row[Lane] = Compute(Row[Lane], Lane);
}

namespace {
/// A row that is reached through a shadow.
struct ShadowRow {
  ShadowRow(const Core &C, const Op &O, AddressSpace Space, const Shadow &S,
            int64_t Shown) {
    int64_t Row = divideFloorSigned(Shown - S.Origin, int64_t(RowBytes));
    Address = S.Buffer + Row * RowBytes;
    Window = S.Window.getMask(Row);
    if (C.Map.getBounds(Space, O.Buffers[0], Address)
            .contains({Address, Address + RowBytes}))
      Allowed = S.Allowed.getMask(Row);
  }

  bool isOutside() const { return Allowed == RowMask(); }

  /// In memory.
  int64_t Address;
  RowMask Window, Allowed = {};
};
} // namespace

/// Gives poison for the elements that the shadow does not allow.
static void loadThroughShadow(Core &C, const Op &O, const Access &A,
                              const Shadow &Through) {
  Vector &D = C.defineVector(O);
  fill(D.Words, 0);
  for (unsigned S = 0; S != NumSublanes; ++S) {
    if (!A.has(S))
      continue;
    ShadowRow Row(C, O, VMEM, Through, A.Addresses[S]);
    const uint32_t *Words = D.getSublane(S);
    if (!Row.isOutside()) {
      C.Dma.checkRace(O, getNoun(false), VMEM, O.Buffers[0],
                      getMaskedBytes(Row.Address, Row.Allowed.data()), false);
      Words = getRowWords(C, Row.Address);
    }
    for (auto [Lane, Bits] : enumerate(Row.Allowed))
      D.getSublane(S)[Lane] = (Words[Lane] & Bits) | (Poison & ~Bits);
  }
}

/// Faults if an element that the shadow does not allow would change. Code that
/// merges narrow elements into their words stores the poison that it loaded.
static void storeThroughShadow(Core &C, const Op &O, const Access &A,
                               const Shadow &Through, const Vector &Value,
                               const Vector *Mask) {
  for (unsigned S = 0; S != NumSublanes; ++S) {
    if (!A.has(S))
      continue;
    ShadowRow Row(C, O, VMEM, Through, A.Addresses[S]);
    const uint32_t *New = Value.getSublane(S);
    for (auto [Lane, Bits] : enumerate(Row.Allowed)) {
      uint32_t Enabled = Mask ? Mask->getSublane(S)[Lane] : ~0U;
      if ((New[Lane] ^ Poison) & Enabled & Row.Window[Lane] & ~Bits)
        C.fail(O, Through.Source->Message);
      Bits &= Enabled;
    }
    if (Row.isOutside())
      continue;
    C.Dma.checkRace(O, getNoun(true), VMEM, O.Buffers[0],
                    getMaskedBytes(Row.Address, Row.Allowed.data()), true);
    setRow(getRowWords(C, Row.Address), [&](uint32_t Old, unsigned Lane) {
      return Old ^ ((Old ^ New[Lane]) & Row.Allowed[Lane]);
    });
  }
}

template <bool IsShuffled>
static TILE_INLINE void loadVector(Core &C, const Op &O) {
  if (O.IsIrrelevant && !IsShuffled && isPlainlyValid(C, O, 0, false))
    return C.skipResult(O);
  Access A(C, O, 0, IsShuffled);
  if (const Shadow *Through = findShadow(C, A.getFirstAddress()))
    return loadThroughShadow(C, O, A, *Through);
  if (!checkAccess(C, O, A, false) || O.IsIrrelevant)
    return C.skipResult(O);
  static constexpr uint32_t Zeros[NumLanes] = {};
  Vector &D = C.defineVector(O);
  for (unsigned S = 0; S != NumSublanes; ++S)
    std::memcpy(D.getSublane(S),
                A.has(S) ? getRowWords(C, A.Addresses[S]) : Zeros, RowBytes);
}

template <bool IsShuffled, bool IsMasked>
static TILE_INLINE void storeVector(Core &C, const Op &O) {
  // Without its mask, nothing is known of what a store touches.
  if (O.IsIrrelevant &&
      (IsMasked || (!IsShuffled && isPlainlyValid(C, O, 1, true))))
    return;
  const Vector &Value = C.getVector(O, 0);
  const Vector *Mask = IsMasked ? &C.getVector(O, 1) : nullptr;
  Access A(C, O, IsMasked ? 2 : 1, IsShuffled);
  for (unsigned S = 0; IsMasked && S != NumSublanes; ++S) {
    uint32_t Any = 0;
    for (uint32_t Word : ArrayRef(Mask->getSublane(S), NumLanes))
      Any |= Word;
    A.Enabled &= ~((Any == 0) << S);
  }
  if (const Shadow *Through = findShadow(C, A.getFirstAddress()))
    return O.IsIrrelevant ? void()
                          : storeThroughShadow(C, O, A, *Through, Value, Mask);
  if (!checkAccess(C, O, A, true, Mask) || O.IsIrrelevant)
    return;

  for (unsigned S = 0; S != NumSublanes; ++S) {
    if (!A.has(S))
      continue;
    uint32_t *Row = getRowWords(C, A.Addresses[S]);
    const uint32_t *New = Value.getSublane(S);
    if (IsMasked)
      setRow(Row, [&](uint32_t Old, unsigned Lane) {
        return Old ^ ((Old ^ New[Lane]) & Mask->getSublane(S)[Lane]);
      });
    else
      std::memcpy(Row, New, RowBytes);
  }
}

template <AddressSpace To, AddressSpace From>
static void startDma(Core &C, const Op &O) {
  auto GetEndpoint = [&](AddressSpace Space, unsigned Index) {
    uint32_t Value = C.getScalar(O, Index);
    // No HBM has as much as 2^32 units, so the highest ones wrapped around.
    bool IsNegative = Space != HBM || Value >= 0xf0000000;
    int64_t Address = IsNegative ? int64_t(alu::asSigned(Value)) : Value;
    return DmaEngine::Endpoint{Space,
                               Space == HBM ? Address * DmaUnitBytes : Address};
  };
  if (C.takeTurn(O))
    C.Dma.start(O, GetEndpoint(To, 0), GetEndpoint(From, 1), C.getScalar(O, 2),
                C.getScalar(O, 3));
}

constexpr SemanticsTable tile::sim::MemorySemantics = [] {
  SemanticsTable T;
  T[SLD] = loadScalar<uint32_t>;
  T[SLD_S16] = loadScalar<int16_t>;
  T[SLD_U16] = loadScalar<uint16_t>;
  T[SLD_S8] = loadScalar<int8_t>;
  T[SLD_U8] = loadScalar<uint8_t>;
  T[SST] = storeScalar<uint32_t>;
  T[SST_B16] = storeScalar<uint16_t>;
  T[SST_B8] = storeScalar<uint8_t>;

  T[VLD] = vectorize<loadVector<false>>();
  T[VLD_SHUFFLE] = vectorize<loadVector<true>>();
  T[VST] = vectorize<storeVector<false, false>>();
  T[VST_MASKED] = vectorize<storeVector<false, true>>();
  T[VST_SHUFFLE] = vectorize<storeVector<true, false>>();

  T[DMA_VMEM_VMEM] = startDma<VMEM, VMEM>;
  T[DMA_VMEM_HBM] = startDma<VMEM, HBM>;
  T[DMA_VMEM_SMEM] = startDma<VMEM, SMEM>;
  T[DMA_HBM_VMEM] = startDma<HBM, VMEM>;
  T[DMA_HBM_HBM] = startDma<HBM, HBM>;
  T[DMA_HBM_SMEM] = startDma<HBM, SMEM>;
  T[DMA_SMEM_VMEM] = startDma<SMEM, VMEM>;
  T[DMA_SMEM_HBM] = startDma<SMEM, HBM>;
  T[DMA_SMEM_SMEM] = startDma<SMEM, SMEM>;
  T[DMA_LEVEL] = +[](Core &C, const Op &O) {
    C.Dma.addLevel(O, C.getScalar(O, 0), C.getScalar(O, 1), C.getScalar(O, 2));
  };
  T[SEM_WAIT] = +[](Core &C, const Op &O) {
    if (!C.Flags.tryWait(O, C.getScalar(O, 0), C.getScalar(O, 1)))
      C.block(O);
  };
  T[SEM_SIGNAL] = +[](Core &C, const Op &O) {
    C.Flags.signal(O, C.getScalar(O, 0), C.getScalar(O, 1));
  };
  T[SEM_READ] = +[](Core &C, const Op &O) {
    if (C.takeTurn(O))
      C.setScalar(O, C.Flags.read(O, C.getScalar(O, 0)));
  };

  T[DEVICE_ID] = +[](Core &C, const Op &O) { C.setScalar(O, C.Home.Number); };
  T[CORE_ID] = +[](Core &C, const Op &O) { C.setScalar(O, C.Number); };
  T[SEM_BARRIER] = +[](Core &C, const Op &O) {
    uint32_t Number = C.getScalar(O, 0);
    if (Number >= NumBarriers)
      C.fail(O, formatv("there is no barrier semaphore {0}", Number));
    C.setScalar(O, C.Map.getBarriers().Begin + Number * sizeof(uint32_t));
  };
  T[DMA_REMOTE] = +[](Core &C, const Op &O) {
    C.Dma.addPeer(O, C.getScalar(O, 0), C.getScalar(O, 1), C.getScalar(O, 2));
  };
  T[SEM_SIGNAL_REMOTE] = +[](Core &C, const Op &O) {
    if (C.takeTurn(O))
      C.Dma.signal(O, C.getScalar(O, 0), C.getScalar(O, 1), C.getScalar(O, 2),
                   C.getScalar(O, 3));
  };
  return T;
}();
static_assert(findMissing(MemorySemantics, MemoryFamily) == 0);
