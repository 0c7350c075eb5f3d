//===- Machine.h - A generation and its features ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TARGET_MACHINE_H
#define TILE_TARGET_MACHINE_H

#include "tile/Target/Features.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace llvm {
class MCSubtargetInfo;
} // namespace llvm

namespace tile {

enum AddressSpace : uint8_t { VMEM, HBM, SMEM, Semaphores };

constexpr unsigned NumSublanes = 8;
constexpr unsigned NumLanes = 128;
constexpr unsigned NumWords = NumSublanes * NumLanes;
constexpr unsigned RowBytes = 4 * NumLanes;
constexpr unsigned RegisterBytes = NumSublanes * RowBytes;
/// DMA counts lengths, strides and HBM addresses in units of this size.
constexpr unsigned DmaUnitBytes = 32;

/// What fresh memory and registers hold: a NaN in every float type that has
/// one, and an implausible integer.
constexpr uint32_t Poison = 0x7fff7fff;

constexpr llvm::StringLiteral TargetTriple = "tile-unknown-unknown";
constexpr llvm::StringLiteral DataLayoutString =
    "e-m:e-p:32:32-p1:64:64-p2:32:32-p3:32:32-i64:64-n32";
constexpr llvm::StringLiteral DefaultCPU = "tpu-v5e";

/// Returns "VMEM", "HBM", "SMEM" or "semaphore memory".
llvm::StringRef getMemoryName(AddressSpace Space);

/// Users' collective ids pick among the first, and Tile has the others.
constexpr unsigned NumUserBarriers = 32, NumBarriers = 64;

/// How the chips of a generation form slices.
struct Interconnect {
  /// Each chip has two links along each axis.
  unsigned Axes;
  unsigned LongestAxis;
  unsigned MostChips;
  /// An axis is a ring if its length is a multiple of this. With WrapsInCubes,
  /// that must hold for all of them.
  unsigned WrapLength;
  bool WrapsInCubes;
  unsigned DevicesPerChip;
  /// In each direction.
  unsigned LinkMegabytesPerSecond;
  unsigned HopNanoseconds;
  /// What a copy and a signal take to reach their first link.
  unsigned CopyNanoseconds;
  unsigned SignalNanoseconds;
  /// Between the cores of a chip, where both directions share one link.
  unsigned OnChipMegabytesPerSecond;
  unsigned OnChipCopyNanoseconds;
  unsigned OnChipSignalNanoseconds;
};

/// How many run one program, each with the same code and the same addresses.
struct SliceSize {
  /// The flags of an LLVM module that say so.
  static constexpr llvm::StringLiteral DevicesFlag = "tile.devices",
                                       CoresFlag = "tile.cores";

  uint64_t Devices = 1;
  /// In each device.
  uint64_t Cores = 1;

  bool isOneCore() const { return Devices == 1 && Cores == 1; }
};

/// One TensorCore of a generation: a record of TileProcessors.td.
struct Generation {
  /// The position among the generations, oldest first.
  unsigned Order;
  const char *Name;
  /// Other names for -mcpu, separated by commas.
  const char *Aliases;
  unsigned Megahertz;
  unsigned HbmGiB;
  /// The peak that a lone core can draw on, and the percentage that it
  /// sustains.
  unsigned HbmGigabytesPerSecond;
  unsigned HbmSustainedPercent;
  /// Whether copies in flight share that evenly. Otherwise they take turns.
  bool CopiesShareHbm;
  /// What a program takes beyond its cycles.
  unsigned LaunchNanoseconds;
  unsigned VmemMiB;
  unsigned VmemBanks;
  /// What Google's compiler allows a kernel that sets no vmem_limit_bytes.
  unsigned KernelVmemMiB;
  /// The cores among which it divides the parallel steps of a kernel.
  unsigned CoresPerKernel;
  unsigned SmemKiB;
  unsigned SemaphoreKiB;
  unsigned VectorRegisters;
  unsigned MaskRegisters;
  unsigned PredicateRegisters;
  /// The immediates that a bundle's operations share, and their width.
  unsigned Immediates;
  unsigned ImmediateBits;
  unsigned DelaySlots;
  unsigned ValuSlots;
  /// Beside one slot for a store, and the misc slot, which may take either.
  unsigned LoadSlots;
  bool MiscAccessesMemory;
  unsigned PopSlots;
  unsigned MatrixUnits;
  unsigned MatrixEdge;
  /// What matrix units 2 and above add to the latency.
  unsigned FarMatrixLatency;
  /// For each matrix unit, with Feature::MxuAccumulators.
  unsigned MatrixAccumulators;
  unsigned CrossLaneUnits;
  /// The registers that each unit's result queue holds.
  unsigned MatrixQueueDepth;
  unsigned CrossLaneQueueDepth;
  unsigned EupQueueDepth;
  /// A DMA's addresses and strides are multiples of this many bytes.
  unsigned DmaGranule;
  /// The length of its runs is a multiple of this many bytes.
  unsigned DmaLengthGranule;
  unsigned DmaStrideLevels;
  /// Cycles from a DMA's start to its first byte. The second is for HBM writes.
  unsigned DmaReadStartUp;
  unsigned DmaWriteStartUp;
  /// The VMEM rows in the smallest tile of an array.
  unsigned MinTileWordRows;
  /// Whether the 16-bit tiles of arguments fill a register.
  bool TallArgumentTiles;
  Interconnect Links;

  /// Fails if no slice has that many devices, or no device that many cores.
  llvm::Error checkSlice(SliceSize Size) const;
  double toCycles(unsigned Nanoseconds) const {
    return 1e-3 * Nanoseconds * Megahertz;
  }
  uint64_t getMemoryBytes(AddressSpace Space) const;
  double getHbmBytesPerCycle() const {
    return 10.0 * HbmGigabytesPerSecond * HbmSustainedPercent / Megahertz;
  }
};

/// Returns every generation, oldest first.
llvm::ArrayRef<Generation> getGenerations();

struct Timing {
  /// Cycles from issue until the result can be used or popped.
  unsigned Latency;
  /// Cycles until the same unit takes another operation of the kind.
  unsigned Interval;
};

/// What code is compiled for or runs on. It is cheap to copy.
class Machine {
public:
  /// Takes the values of -mcpu and -mattr. An unknown name is an error that
  /// suggests the nearest.
  static llvm::Expected<Machine> get(llvm::StringRef CPU,
                                     llvm::StringRef Features = "");

  const Generation &getGeneration() const { return *Gen; }
  const llvm::MCSubtargetInfo &getSubtargetInfo() const { return *Subtarget; }

  bool has(Feature F) const { return Features.contains(F); }
  /// Returns a feature of \p Required that the machine lacks.
  std::optional<Feature> findMissing(FeatureSet Required) const;
  /// Returns a feature of \p Excluded that the machine has.
  std::optional<Feature> findPresent(FeatureSet Excluded) const;
  /// Returns how the features differ from the generation's, as -mattr takes it.
  std::string getFeatureString() const;

  /// Returns the timing of the operation llvm.tile.<Name>.
  Timing getTiming(llvm::StringRef Name) const;

  /// Whether emulating an operation that the source asks for is an error.
  bool isNativeOnly() const { return NativeOnly; }
  void setNativeOnly(bool Value) { NativeOnly = Value; }

  /// What Google's compiler allows a kernel that sets no limit of its own.
  uint64_t getKernelVmemBytes() const {
    return KernelVmemBytes.value_or(uint64_t(Gen->KernelVmemMiB) << 20);
  }
  void setKernelVmemBytes(uint64_t Bytes) { KernelVmemBytes = Bytes; }

  /// Returns "WHAT needs the feature F, which CPU lacks (native on ...)".
  std::string describeMissing(Feature F, const llvm::Twine &What) const;
  /// Returns the text of the remark that \p What is emulated for lack of \p F,
  /// or that of the error under -native-only.
  std::string describeEmulation(Feature F, const llvm::Twine &What) const;

private:
  Machine(const Generation &Gen, llvm::StringRef FeatureString);

  const Generation *Gen;
  std::shared_ptr<const llvm::MCSubtargetInfo> Subtarget;
  FeatureSet Features;
  bool NativeOnly = false;
  std::optional<uint64_t> KernelVmemBytes;
};

} // namespace tile

#endif // TILE_TARGET_MACHINE_H
