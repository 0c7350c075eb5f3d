//===- Buffering.cpp - How operands reach a kernel ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Buffering.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Remarks.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Support/Trace.h"
#include "tile/Target/Machine.h"

#define DEBUG_TYPE "tile-grid-to-loops"

using namespace mlir;
using namespace tile;

/// The most that one buffer counts for, so that sums cannot overflow.
static constexpr int64_t HugeBytes = int64_t(1) << 32;

std::string tile::getOperandName(tpu::LaunchOp Launch, size_t Position) {
  size_t NumInputs = Launch.getInputs().size();
  return Position < NumInputs
             ? "input " + std::to_string(Position)
             : "output " + std::to_string(Position - NumInputs);
}

bool tile::keepsContents(tpu::LaunchOp Launch, const tpu::Kernel &Kernel,
                         size_t Position) {
  const tpu::Window &Seen = Kernel.Windows[Position];
  return Seen.RevisitedLater ||
         (llvm::is_contained(Launch.getInputs(),
                             Launch.getArrays()[Position]) &&
          (!tpu::isUserKernel(Kernel.Function) ||
           Kernel.getAttr(Seen, tpu::attr::KeepsContents)));
}

int64_t tile::getVMEMBytes(Value Block) {
  auto Type = cast<MemRefType>(Block.getType());
  if (tpu::getMemorySpace(Type) != tpu::MemorySpace::VMEM)
    return 0;
  return std::min(getLayout(Type).getSizeInBytes(), HugeBytes);
}

/// Whether it is an output that only serves as scratch, and whose blocks both
/// cores would write back to one place.
static bool isSharedScratch(tpu::LaunchOp Launch, const tpu::Kernel &Kernel,
                            unsigned Position) {
  tpu::Window Seen = Kernel.Windows[Position];
  auto Divided = Launch->getAttrOfType<IntegerAttr>(tpu::attr::DividedDim);
  return Divided && Kernel.getAttr(Seen, tpu::attr::Unused) &&
         !llvm::is_contained(Launch.getInputs(),
                             Launch.getArrays()[Position]) &&
         (!Seen.Transform ||
          Seen.Transform.getArgument(Divided.getInt()).use_empty());
}

/// \p IsVolatile says that fetching early could change what is fetched.
static Buffering planOperand(tpu::LaunchOp Launch, const tpu::Kernel &Kernel,
                             unsigned Position, bool IsVolatile) {
  Value Array = Launch.getArrays()[Position];
  tpu::Window Seen = Kernel.Windows[Position];
  tpu::MemorySpace Space = tpu::getMemorySpace(Seen.getType());
  Buffering Plan;
  if (Space == tpu::MemorySpace::Semaphore ||
      (!Seen.Transform &&
       Space == tpu::getMemorySpace(cast<MemRefType>(Array.getType()))))
    return Plan;

  if (isSharedScratch(Launch, Kernel, Position)) {
    Plan.NumSlots = 1;
    return Plan;
  }

  Plan.Writes = Position >= Launch.getInputs().size();
  Plan.Reads = Plan.Writes
                   ? keepsContents(Launch, Kernel, Position) &&
                         !isOverwrittenFirst(Seen.Block)
                   : !Seen.Block.use_empty() || Position < Kernel.NumPrefetched;
  for (auto [Dim, Bound] : llvm::enumerate(Kernel.Grid)) {
    if (Bound == 1 || !Seen.Transform || (!Plan.Reads && !Plan.Writes))
      continue;
    Value Index = Seen.Transform.getArgument(Dim);
    if (Index.use_empty() && !(IsVolatile && Plan.Level))
      continue;
    Plan.Level = Dim;
    Plan.AlwaysMoves =
        ShapedType::isStatic(Bound) &&
        llvm::is_contained(Seen.Transform.front().back().getOperands(), Index);
  }
  bool Overlaps =
      Plan.Level && !Seen.SingleBuffered && Plan.Reads != Plan.Writes;
  Plan.NumSlots = Overlaps ? 2 : 1;
  return Plan;
}

bool tile::isWritten(Value MemRef) {
  bool Written = false;
  forEachLeafUse(MemRef, [&](OpOperand &Use) { Written |= isWrite(Use); });
  return Written;
}

bool tile::readsScalars(const tpu::Kernel &Kernel, tpu::Window Seen) {
  return Seen.Transform &&
         !llvm::all_of(Seen.Transform.getArguments().slice(
                           Kernel.Grid.size(), Kernel.NumPrefetched),
                       [](Value Scalars) { return Scalars.use_empty(); });
}

/// With two slots, a fetch cannot start until the step before has ended, so
/// HBM idles through its start-up whenever computing takes about as long as
/// copying, and a large write-back delays it. A third slot hides both.
static void addThirdSlots(LaunchPlan &Plan, const tpu::Kernel &Kernel,
                          ArrayRef<bool> AreVolatile) {
  MLIRContext *Context = Kernel.Function->getContext();
  if (llvm::none_of(Kernel.Grid, ShapedType::isDynamic) &&
      llvm::product_of(Kernel.Grid) <= 2)
    return;

  const Generation &Chip = getMachine(Context).getGeneration();
  // Steps on smaller blocks mostly wait for write-backs to start up.
  double LeastBytes = Chip.DmaReadStartUp * Chip.getHbmBytesPerCycle() / 2;
  for (auto [Of, Seen, IsVolatile] :
       llvm::zip(Plan.Operands, Kernel.Windows, AreVolatile)) {
    int64_t Bytes = getVMEMBytes(Seen.Block);
    if (Of.getLookahead() != 1 || Bytes < LeastBytes)
      continue;
    if (IsVolatile || Plan.Bytes + Bytes > Plan.Room) {
      emitMissed(Seen.Block.getLoc())
          << "an input gets no third slot: "
          << (IsVolatile ? "the kernel may change what is fetched"
                         : "that would take too much VMEM");
      continue;
    }
    ++Of.NumSlots;
    Plan.Bytes += Bytes;
  }
}

LaunchPlan::LaunchPlan(tpu::LaunchOp Launch, const tpu::Kernel &Kernel,
                       bool Frugal) {
  bool ChangesScalars = false;
  for (auto [Position, Seen, Array] :
       llvm::enumerate(Kernel.Windows, Launch.getArrays())) {
    bool IsChanged = isWritten(Seen.Block);
    ChangesScalars |= Position < Kernel.NumPrefetched && IsChanged;
    if (Position >= Launch.getInputs().size() || IsChanged)
      Written.push_back(getRootBuffer(Array));
  }
  SmallVector<bool> AreVolatile;
  for (auto [Position, Seen, Array] :
       llvm::enumerate(Kernel.Windows, Launch.getArrays())) {
    AreVolatile.push_back((ChangesScalars && readsScalars(Kernel, Seen)) ||
                          (Position < Launch.getInputs().size() &&
                           llvm::is_contained(Written, getRootBuffer(Array))));
    Operands.push_back(
        planOperand(Launch, Kernel, Position, AreVolatile.back()));
    // SMEM can be so small that a few padded blocks fill it.
    if (Frugal && tpu::getMemorySpace(Seen.getType()) == tpu::MemorySpace::SMEM)
      Operands.back().NumSlots = std::min(Operands.back().NumSlots, 1u);
    Bytes += Operands.back().NumSlots * getVMEMBytes(Seen.Block);
  }
  for (Value Scratch : Kernel.Scratch)
    Bytes += getVMEMBytes(Scratch);
  // Unless a plan says more, half is left for the temporaries of vectors.
  auto Spare = Launch->getAttrOfType<IntegerAttr>(tpu::attr::SpareBytes);
  Room = Spare ? Bytes + Spare.getInt()
               : getMachine(Launch.getContext())
                         .getGeneration()
                         .getMemoryBytes(VMEM) /
                     2;
  // A user's kernel gets the buffers that it asks for.
  if (!Frugal && !tpu::isUserKernel(Kernel.Function))
    addThirdSlots(*this, Kernel, AreVolatile);
  for (auto [Position, Of] : llvm::enumerate(Operands))
    TILE_TRACE("{0}: {1} has {2} slots", formatLine(Launch.getLoc()),
               getOperandName(Launch, Position), Of.NumSlots);
}
