//===- PlanMemory.cpp - Addresses by live range ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Allocation.h"
#include "Globals.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tile/Conversion/ProgramToLLVM/Passes.h"
#include "tile/Conversion/ProgramToLLVM/SpillArea.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Dialect/TPU/Utils/Watch.h"
#include "tile/Support/Trace.h"
#include "tile/Target/Machine.h"
#include "llvm/Support/MathExtras.h"

#define DEBUG_TYPE "tile-plan-memory"

namespace tile {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "tile/Conversion/ProgramToLLVM/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

using Allocations = SmallVector<const Allocation *>;

static int64_t addBytes(int64_t A, int64_t B) {
  return A > INT64_MAX - B ? INT64_MAX : A + B;
}

/// Puts each buffer, the largest first, at the lowest address that is free for
/// its whole life. Returns the end of the highest.
static int64_t place(MutableArrayRef<Allocation *> Buffers, int64_t Alignment) {
  llvm::sort(Buffers, isLarger);
  Allocations ByAddress;
  int64_t Top = 0;
  for (Allocation *Next : Buffers) {
    // Address 0 is LLVM's null. Sizes are multiples of the alignment.
    int64_t Address = Alignment;
    for (const Allocation *Placed : ByAddress) {
      if (!Placed->Live.overlaps(Next->Live))
        continue;
      if (addBytes(Address, Next->Bytes) <= Placed->Address)
        break;
      Address = std::max(Address, addBytes(Placed->Address, Placed->Bytes));
    }
    Next->Address = Address;
    Top = std::max(Top, addBytes(Address, Next->Bytes));
    ByAddress.insert(
        llvm::partition_point(
            ByAddress, [&](auto *Placed) { return Placed->Address < Address; }),
        Next);
  }
  return Top;
}

static bool sharesBytes(const Allocation &Buffer, ArrayRef<Allocation *> All) {
  return llvm::any_of(All, [&](const Allocation *Other) {
    return Other != &Buffer && Other->Address < Buffer.Address + Buffer.Bytes &&
           Buffer.Address < Other->Address + Other->Bytes;
  });
}

/// Keeps what one life leaves in semaphores from reaching the next.
static void endSemaphores(const Allocation &Buffer, bool IsReused) {
  Operation *Definition = Buffer.Buffer.getDefiningOp();
  ImplicitLocOpBuilder Builder(Definition->getLoc(), Definition);
  Builder.setInsertionPointAfter(Buffer.LastUser);
  if (Definition->hasAttr(tpu::attr::MayEndBusy))
    watch::emit(Builder,
                watch::call("note", watch::call("abandon", Buffer.Address,
                                                Buffer.Bytes)),
                "the kernel ends with a semaphore pending, which "
                "disable_semaphore_checks allows");
  else if (IsReused && Definition->hasAttr(tpu::attr::EndsIdle))
    watch::emit(Builder, watch::call("settle", Buffer.Address, Buffer.Bytes));
}

/// LLVM takes distinct globals to be disjoint, so a fence opens the life of
/// each buffer that shares its bytes. Poison goes between two fences.
static void separateLives(ArrayRef<Allocation *> Buffers) {
  SmallPtrSet<Operation *, 16> Fenced;
  for (const Allocation *Each : Buffers) {
    if (!Each->FirstUser)
      continue;
    Operation *Definition = Each->Buffer.getDefiningOp();
    bool Shares = sharesBytes(*Each, Buffers);
    bool IsReused =
        Shares || Definition->getParentOfType<LoopLikeOpInterface>();
    bool Poisons = IsReused && Definition->hasAttr(tpu::attr::Poisoned);
    ImplicitLocOpBuilder Builder(Each->FirstUser->getLoc(), Each->FirstUser);
    auto Fence = [&] {
      LLVM::FenceOp::create(Builder, LLVM::AtomicOrdering::seq_cst,
                            "singlethread");
    };
    if ((Shares || Poisons) && Fenced.insert(Each->FirstUser).second)
      Fence();
    if (Poisons) {
      watch::poison(Builder, Each->Buffer);
      Fence();
    }
    endSemaphores(*Each, IsReused);
  }
}

/// The buffers that are live when they take most memory.
static Allocations findPeak(ArrayRef<Allocation *> Buffers) {
  Allocations Peak;
  int64_t PeakBytes = 0;
  for (const Allocation *Starting : Buffers) {
    LiveRange Moment = Starting->Live;
    Moment.End = Moment.Begin;
    Moment.Calls = Moment.Calls.take_front();
    Allocations Live;
    int64_t Bytes = 0;
    for (const Allocation *Each : Buffers) {
      if (!Each->Live.overlaps(Moment))
        continue;
      Live.push_back(Each);
      Bytes = addBytes(Bytes, Each->Bytes);
    }
    if (Bytes > PeakBytes) {
      PeakBytes = Bytes;
      Peak = std::move(Live);
    }
  }
  return Peak;
}

namespace {
struct PlanMemory : tile::impl::PlanMemoryPassBase<PlanMemory> {
  LogicalResult plan(MemoryUse &Use, AddressSpace Space);
  void runOnOperation() override;
};
} // namespace

LogicalResult PlanMemory::plan(MemoryUse &Use, AddressSpace Space) {
  const Generation &Chip = getMachine(&getContext()).getGeneration();
  SmallVector<Allocation *> Buffers;
  for (Allocation &Each : Use.Allocations)
    if (tpu::getAddressSpace(Each.getSpace()) == Space)
      Buffers.push_back(&Each);
  int64_t Capacity = Chip.getMemoryBytes(Space);
  int64_t Alignment =
      Space == Semaphores ? sizeof(int32_t) : Chip.MinTileWordRows * RowBytes;
  int64_t Top = place(Buffers, Alignment);
  if (Space == VMEM && Top < Capacity) {
    std::vector<Allocation> Tight = Use.Allocations;
    Use.widenLives();
    int64_t Wider = place(Buffers, Alignment);
    if (Wider <= Top + (Capacity - Top) / Tuning::SpareShare) {
      Top = Wider;
    } else {
      llvm::copy(Tight, Use.Allocations.begin());
      emitMissed(getOperation().getLoc())
          << "VMEM is short, so nests wait for each other's temporaries";
    }
  }
  BufferList Peak = listBuffers(findPeak(Buffers));
  std::string Limit = "the " + formatBytes(Capacity) + " that " + Chip.Name +
                      " has" + Peak.describe();
  if (Top > Capacity)
    return emitError(Peak.getLargest().Loc)
           << "out of " << getMemoryName(Space) << ": buffers need "
           << formatBytes(Top) << ", which exceeds " << Limit
           << (Space == VMEM ? "\n  spill area: no room is left for it" : "")
           << Peak.advise();
  TILE_TRACE("{0} buffers take {1} of {2}", Buffers.size(), formatBytes(Top),
             getMemoryName(Space));
  separateLives(Buffers);
  if (Space == VMEM)
    SpillArea{Capacity - Top, Limit, Peak.advise()}.attachTo(getOperation());
  return success();
}

void PlanMemory::runOnOperation() {
  auto Main = getOperation().lookupSymbol<func::FuncOp>("main");
  if (!Main || Main.getNumResults() != 0 ||
      !llvm::all_of(Main.getArgumentTypes(), llvm::IsaPred<MemRefType>)) {
    getOperation().emitError("@main must take only memrefs and return nothing");
    return signalPassFailure();
  }
  MemoryUse Use(Main);
  for (AddressSpace Space : {HBM, VMEM, SMEM, Semaphores})
    if (failed(plan(Use, Space)))
      return signalPassFailure();
  if (failed(replaceWithGlobals(Main, Use.Allocations)))
    signalPassFailure();
}

static constexpr StringLiteral SpillAreaAttr = "tile.spill_area";

void SpillArea::attachTo(ModuleOp Module) const {
  Builder B(Module.getContext());
  Module->setAttr(SpillAreaAttr, B.getArrayAttr({B.getI64IntegerAttr(Room),
                                                 B.getStringAttr(Limit),
                                                 B.getStringAttr(Advice)}));
}

SpillArea SpillArea::takeFrom(ModuleOp Module) {
  auto Fields = cast<ArrayAttr>(Module->removeAttr(SpillAreaAttr));
  return {cast<IntegerAttr>(Fields[0]).getInt(),
          cast<StringAttr>(Fields[1]).str(), cast<StringAttr>(Fields[2]).str()};
}

std::string SpillArea::describeOverflow(int64_t Bytes) const {
  return "out of VMEM: buffers and spills together exceed " + Limit +
         "\n  spill area: " + formatBytes(Bytes) + ", with room for " +
         formatBytes(Room) + Advice;
}
