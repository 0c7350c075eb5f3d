//===- PlanMemory.cpp - Addresses by live range ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Allocation.h"
#include "Globals.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tile/Conversion/Common/Access.h"
#include "tile/Conversion/Common/Target.h"
#include "tile/Conversion/ProgramToLLVM/Passes.h"
#include "tile/Conversion/ProgramToLLVM/SpillArea.h"
#include "tile/Target/Machine.h"
#include "llvm/Support/MathExtras.h"

namespace tile {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "tile/Conversion/ProgramToLLVM/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

using BufferList = SmallVector<const Allocation *>;

static int64_t addBytes(int64_t A, int64_t B) {
  return A > INT64_MAX - B ? INT64_MAX : A + B;
}

/// Puts each buffer, the largest first, at the lowest address that is free for
/// its whole life. Returns the end of the highest.
static int64_t place(MutableArrayRef<Allocation *> Buffers, int64_t Alignment) {
  llvm::sort(Buffers, isLarger);
  BufferList ByAddress;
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

/// LLVM takes distinct globals to be disjoint, so a fence opens the life of
/// each buffer that shares its bytes.
static void separateLives(ArrayRef<Allocation *> Buffers) {
  SmallPtrSet<Operation *, 16> Fenced;
  for (const Allocation *Each : Buffers) {
    bool Shares = llvm::any_of(Buffers, [&](const Allocation *Other) {
      return Other != Each && Other->Address < Each->Address + Each->Bytes &&
             Each->Address < Other->Address + Other->Bytes;
    });
    if (!Shares || !Each->FirstUser || !Fenced.insert(Each->FirstUser).second)
      continue;
    OpBuilder Builder(Each->FirstUser);
    LLVM::FenceOp::create(Builder, Each->FirstUser->getLoc(),
                          LLVM::AtomicOrdering::seq_cst, "singlethread");
  }
}

static int64_t getTotalBytes(const BufferList &Buffers) {
  return llvm::accumulate(Buffers, int64_t(0), [](int64_t Sum, auto *Each) {
    return addBytes(Sum, Each->Bytes);
  });
}

/// Of the buffers that live only within \p Range, those that are live when
/// they take most memory.
static BufferList findPeak(ArrayRef<Allocation *> Buffers, LiveRange Range) {
  BufferList Peak;
  int64_t PeakBytes = 0;
  for (const Allocation *Starting : Buffers) {
    LiveRange Moment = {Starting->Live.Begin, Starting->Live.Begin};
    BufferList Live;
    for (const Allocation *Each : Buffers)
      if (Range.contains(Each->Live) && Each->Live.overlaps(Moment))
        Live.push_back(Each);
    if (getTotalBytes(Live) > PeakBytes) {
      PeakBytes = getTotalBytes(Live);
      Peak = std::move(Live);
    }
  }
  return Peak;
}

static const Allocation &getLargest(const BufferList &Buffers) {
  return **llvm::min_element(Buffers, isLarger);
}

static std::string advise(const BufferList &Peak) {
  if (Peak.empty())
    return "";
  const Allocation &Largest = getLargest(Peak);
  std::string What =
      Largest.getName() + " (" + formatShape(Largest.getBlockType()) + ")";
  if (Largest.getBlockType() == Largest.getType())
    return "\nshrink " + What + " first";
  return "\nchoose a smaller block for " + What +
         (Largest.getNumSlots() > 1
              ? ", or give it pipeline_mode=pl.Buffered(1)"
              : "");
}

namespace {
/// A bound on the memory that some buffers take.
struct Budget {
  AddressSpace Space;
  std::string Description;
  int64_t Capacity;
  int64_t Used;
  BufferList Peak;

  LogicalResult check() const {
    if (Used <= Capacity)
      return success();
    return emitError(getLargest(Peak).Buffer.getLoc())
           << "out of " << getMemoryName(Space) << ": buffers need "
           << formatBytes(Used) << ", which exceeds " << Description
           << listBuffers(Peak)
           << (Space == VMEM ? "\n  spill area: no room is left for it" : "")
           << advise(Peak);
  }
};

struct PlanMemory : tile::impl::PlanMemoryPassBase<PlanMemory> {
  LogicalResult plan(func::FuncOp Main, MemoryUse &Use, AddressSpace Space);
  void runOnOperation() override;
};
} // namespace

LogicalResult PlanMemory::plan(func::FuncOp Main, MemoryUse &Use,
                               AddressSpace Space) {
  const Generation &Chip = getMachine(&getContext()).getGeneration();
  SmallVector<Allocation *> Buffers;
  for (Allocation &Each : Use.Allocations)
    if (tpu::getAddressSpace(Each.getSpace()) == Space)
      Buffers.push_back(&Each);
  int64_t Capacity = Chip.getMemoryBytes(Space);
  int64_t Top =
      place(Buffers, Space == Semaphores ? sizeof(int32_t)
                                         : Chip.MinTileWordRows * RowBytes);
  Budget Tightest = {
      Space, "the " + formatBytes(Capacity) + " that " + Chip.Name + " has",
      Capacity, Top, findPeak(Buffers, LiveRange())};
  if (failed(Tightest.check()))
    return failure();
  separateLives(Buffers);
  if (Space != VMEM)
    return success();

  for (auto [Op, Range] : Use.Limits) {
    int64_t Bytes = std::max<int64_t>(*Op.getBytes(), 0);
    BufferList Peak = findPeak(Buffers, Range);
    Budget Own = {Space,
                  "the kernel's vmem_limit_bytes of " + formatBytes(Bytes),
                  Bytes, getTotalBytes(Peak), Peak};
    if (failed(Own.check()))
      return failure();
    // All kernels share one spill area, so only a lone one is charged for it.
    if (llvm::all_of(Buffers,
                     [&](auto *Each) { return Range.contains(Each->Live); }) &&
        Own.Capacity - Own.Used < Tightest.Capacity - Tightest.Used)
      Tightest = Own;
  }
  SpillArea{Tightest.Capacity - Tightest.Used,
            Tightest.Description + listBuffers(Tightest.Peak),
            advise(Tightest.Peak)}
      .attachTo(getOperation());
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
    if (failed(plan(Main, Use, Space)))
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
