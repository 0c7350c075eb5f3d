//===- WatchOutputs.cpp - Output blocks that steps share ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Watches.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/Machine.h"

using namespace mlir;
using namespace tile;
using watch::call;

static Location findWrite(Value Block) {
  std::optional<Location> Loc;
  forEachLeafUse(Block, [&](OpOperand &Use) {
    if (!Loc && isWrite(Use))
      Loc = Use.getOwner()->getLoc();
  });
  return Loc.value_or(Block.getLoc());
}

/// Whether steps that differ in \p Dim surely have different blocks.
bool OutputWatch::isInBlockIndex(unsigned Dim) const {
  func::FuncOp Map = Seen.Transform;
  return llvm::is_contained(Map.front().back().getOperands(),
                            Map.getArgument(Dim));
}

OutputWatch::OutputWatch(IndexBuilder &Builder, const tpu::Kernel &Kernel,
                         Grid &Steps, const tpu::Window &Seen,
                         std::optional<unsigned> Level, bool IsAliased,
                         int64_t Number, StringRef Name)
    : Builder(Builder), Steps(Steps), Seen(Seen), Number(Number), Name(Name),
      Loc(findWrite(Seen.Block)) {
  for (auto [Dim, Bound] : llvm::enumerate(Kernel.Grid)) {
    if (Bound == 1)
      continue;
    if (!Level || Dim > *Level) {
      if (Kernel.isParallel(Dim))
        reportSharing(call("lt", 1, Steps.getBound(Dim)));
      continue;
    }
    // An aliased output may come back through its input.
    MayRevisit |= !isInBlockIndex(Dim) && !Seen.RevisitedLater && !IsAliased;
    if (!Kernel.isParallel(Dim))
      continue;
    ParallelDims.push_back(Dim);
    MayShare |= !isInBlockIndex(Dim);
  }
  if (MayRevisit || MayShare)
    watch::emit(Builder, call("forget", Number));
}

void OutputWatch::reportSharing(const watch::Term &Condition) {
  const Generation &Chip = getMachine(Builder.getContext()).getGeneration();
  bool Races = Chip.CoresPerKernel > 1;
  ImplicitLocOpBuilder AtWrite(Loc, Builder);
  watch::emit(AtWrite, call(Races ? "error" : "warning", Condition),
              "steps along a parallel dimension of the grid share a block of " +
                  Name + ", which " +
                  (Races ? "is a race between the two cores of " +
                               std::string(Chip.Name)
                         : "would be a race on a chip with two cores") +
                  "; make that dimension \"arbitrary\"");
}

void OutputWatch::visit(const GridPoint &Point) {
  if (!MayRevisit && !MayShare)
    return;
  SmallVector<Value> Index = Steps.getBlockIndex(Seen, Point);
  if (MayShare)
    reportSharing(
        call("shares", Number, watch::list(Index),
             watch::list(llvm::map_range(ParallelDims, [&](unsigned Dim) {
               return Point.Indices[Dim];
             }))));
  if (!MayRevisit)
    return;
  SmallVector<watch::Term> Arguments = {
      call("revisits", Number, watch::list(Index))};
  llvm::append_range(Arguments, Index);
  ImplicitLocOpBuilder AtWrite(Loc, Builder);
  watch::emit(
      AtWrite,
      {isOverwrittenFirst(Seen.Block) ? "warning" : "error", Arguments},
      "the grid revisits block (" +
          llvm::join(SmallVector<StringRef>(Index.size(), "{}"), ", ") +
          ") of " + Name +
          " after leaving it, so what earlier steps wrote there is lost; make "
          "the steps that share a block consecutive");
}
