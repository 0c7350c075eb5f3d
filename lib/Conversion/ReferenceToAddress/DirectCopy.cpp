//===- DirectCopy.cpp - Copies of whole granules --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Everything here counts granules. The two sides may have tiles of different
// heights, so the rows split into up to three nested strides, and a copy into a
// few pieces that each have a copy plan.
//
//===----------------------------------------------------------------------===//

#include "Copy.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Cost/Costs.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Layout/CopyPlan.h"
#include "tile/Target/Machine.h"
#include <array>
#include <numeric>

using namespace mlir;
using namespace tile;

static int64_t getGranuleRows(IndexBuilder &Builder) {
  return getTilingRules(Builder.getContext()).MinTileSublanes;
}

static int64_t getUnitsPerGranule(IndexBuilder &Builder) {
  return getGranuleRows(Builder) * RowBytes / DmaUnitBytes;
}

static SmallVector<int64_t> getGranuleShape(IndexBuilder &Builder,
                                            const Reference &Ref) {
  return getGranuleShape(Ref.Layout, getTilingRules(Builder.getContext()));
}

static Value emitIsMultiple(IndexBuilder &Builder, AffineExpr Index,
                            int64_t Factor) {
  return Builder.emitIsNonNegative(-(Index % Factor));
}

Value tile::emitCanCopyDirectly(IndexBuilder &Builder, const Reference &Source,
                                const Reference &Target, bool Padded) {
  SmallVector<int64_t> From = ::getGranuleShape(Builder, Source);
  SmallVector<int64_t> To = ::getGranuleShape(Builder, Target);
  for (auto [FromDim, ToDim] : llvm::zip(Source.Dims, Target.Dims))
    if (From[FromDim] != To[ToDim] &&
        Builder.getConstant(Target.Sizes[ToDim]) != 1)
      return Builder.emitBool(false);

  Value Can = Builder.emitBool(true);
  for (auto [Offset, Unit] : llvm::zip(Source.Offsets, From))
    Can = Builder.emitAnd(Can, emitIsMultiple(Builder, Offset, Unit));
  for (auto [Offset, Size, Unit, End] :
       llvm::zip(Target.Offsets, Target.Sizes, To, Target.Layout.getShape())) {
    Can = Builder.emitAnd(Can, emitIsMultiple(Builder, Offset, Unit));
    if (!Padded)
      Can = Builder.emitAnd(
          Can, Builder.createOrFold<arith::OrIOp>(
                   emitIsMultiple(Builder, Size, Unit),
                   Builder.emitIsNonNegative(Offset + Size - End)));
  }
  return Can;
}

AffineExpr tile::getDirectCopySize(IndexBuilder &Builder,
                                   const Reference &Target) {
  AffineExpr Granules = Builder.getExpr(1);
  for (auto [Size, Unit] :
       llvm::zip(Target.Sizes, ::getGranuleShape(Builder, Target)))
    Granules = Builder.multiply(Granules, Size.ceilDiv(Unit));
  return Granules * (Target.NarrowBytes ? Target.NarrowBytes / DmaUnitBytes
                                        : getUnitsPerGranule(Builder));
}

namespace {
/// How one side steps along a dimension: Period neighbours are contiguous, and
/// such groups lie Stride apart.
struct Stepping {
  AffineExpr Offset;
  int64_t Period;
  int64_t Stride;

  AffineExpr locate(AffineExpr Index) const {
    return Index.floorDiv(Period) * Stride + Index % Period;
  }
  int64_t getStride(int64_t Step) const {
    return Step / Period * Stride + Step % Period;
  }
};

template <typename T> using BothSides = std::array<T, 2>;

struct Axis {
  AffineExpr Count;
  BothSides<Stepping> Sides;
};

struct Level {
  AffineExpr Count;
  BothSides<int64_t> Strides;
};

/// A part of the copy whose addresses are affine.
struct Piece {
  BothSides<AffineExpr> Start;
  SmallVector<Level> Levels;
};

class DirectCopy {
public:
  DirectCopy(IndexBuilder &Builder, const Reference &Source,
             const Reference &Target, Value Semaphore, ValueRange Peer)
      : Builder(Builder), Refs{&Source, &Target}, Semaphore(Semaphore),
        Peer(Peer) {}

  void start();

private:
  Stepping getStepping(const Reference &Ref, unsigned Dim);
  void addAxis(Axis Along, Piece &Whole);
  void split(ArrayRef<Axis> Remaining, const Piece &Outer);
  void plan(Piece Part);
  void issue(const Piece &Part, AffineExpr Length);

  IndexBuilder &Builder;
  BothSides<const Reference *> Refs;
  Value Semaphore;
  ValueRange Peer;
  SmallVector<Axis> Axes;
};
} // namespace

Stepping DirectCopy::getStepping(const Reference &Ref, unsigned Dim) {
  const TiledLayout &Layout = Ref.Layout;
  AffineExpr Offset =
      Ref.Offsets[Dim].floorDiv(::getGranuleShape(Builder, Ref)[Dim]);
  int64_t Tile = Layout.getTileSublanes() / getGranuleRows(Builder);
  bool IsRows = Dim + 2 == Layout.getRank();
  if (Layout.getRank() == 1 || (IsRows && Layout.getColumnTiles() == 1))
    return {Offset, 1, 1};
  return {Offset, IsRows ? Tile : 1, Layout.getTileStrides()[Dim] * Tile};
}

void DirectCopy::addAxis(Axis Along, Piece &Whole) {
  // A side that stays inside one tile is simply contiguous.
  int64_t MaxCount = Builder.getFacts(Along.Count).Max;
  for (auto [Side, Start] : llvm::zip(Along.Sides, Whole.Start)) {
    if (Side.Period == 1 ||
        Builder.getFacts(Side.Offset % Side.Period).Max + MaxCount >
            Side.Period)
      continue;
    Start = Start + Side.locate(Side.Offset);
    Side = {Builder.getExpr(0), 1, 1};
  }
  Axes.push_back(Along);
}

void DirectCopy::start() {
  Piece Whole;
  for (auto [Ref, Start] : llvm::zip(Refs, Whole.Start)) {
    Start = Ref->Row.floorDiv(getGranuleRows(Builder));
    for (unsigned Dim = 0; Dim != Ref->Layout.getRank(); ++Dim) {
      Stepping Side = getStepping(*Ref, Dim);
      if (!llvm::is_contained(Ref->Dims, Dim))
        Start = Start + Side.locate(Side.Offset);
    }
  }
  const Reference &Target = *Refs[1];
  for (auto [From, To] : llvm::zip(Refs[0]->Dims, Target.Dims))
    addAxis({Target.Sizes[To].ceilDiv(::getGranuleShape(Builder, Target)[To]),
             {getStepping(*Refs[0], From), getStepping(Target, To)}},
            Whole);
  split(Axes, Whole);
}

/// Cuts the first of \p Remaining into ranges with constant strides.
void DirectCopy::split(ArrayRef<Axis> Remaining, const Piece &Outer) {
  if (Remaining.empty())
    return plan(Outer);
  const Axis &Along = Remaining.front();
  // Each entry of Nest is a count, and the step that it counts.
  auto AddRange = [&](AffineExpr First,
                      ArrayRef<std::pair<AffineExpr, int64_t>> Nest) {
    if (Builder.getFacts(Nest.front().first).Max <= 0)
      return;
    Piece Part = Outer;
    for (auto [Start, Side] : llvm::zip(Part.Start, Along.Sides))
      Start = Start + Side.locate(Side.Offset + First);
    for (auto [Count, Step] : Nest)
      Part.Levels.push_back(
          {Count,
           {Along.Sides[0].getStride(Step), Along.Sides[1].getStride(Step)}});
    split(Remaining.drop_front(), Part);
  };

  auto [Short, Long] =
      std::minmax(Along.Sides[0].Period, Along.Sides[1].Period);
  int64_t Group = Long;
  bool StartsAtTiles = true;
  for (const Stepping &Side : Along.Sides) {
    int64_t Aligned =
        std::gcd(Builder.getFacts(Side.Offset).Multiple, Side.Period);
    StartsAtTiles &= Aligned == Side.Period;
    if (Side.Period > 1)
      Group = std::min(Group, Aligned);
  }
  AffineExpr Count = Along.Count, Zero = Builder.getExpr(0);
  if (!StartsAtTiles && Builder.getFacts(Count).Max > 2 * Long) {
    // Rows that lie whole tiles apart have one stride, wherever they start.
    Group = std::gcd(Group, Builder.getFacts(Count).Multiple);
    return Builder.emitLoop(Zero + Long / Group, [&](AffineExpr Phase) {
      AddRange(Phase * Group, {{(Count - Phase * Group).ceilDiv(Long), Long},
                               {Zero + Group, 1}});
    });
  }
  if (!StartsAtTiles)
    return Builder.emitLoop(Count.ceilDiv(Group), [&](AffineExpr Index) {
      AffineExpr Size = Builder.getFacts(Count).isMultipleOf(Group)
                            ? Zero + Group
                            : Builder.min(Zero + Group, Count - Index * Group);
      AddRange(Index * Group, {{Size, 1}});
    });
  AddRange(Zero, {{Count.floorDiv(Long), Long},
                  {Zero + Long / Short, Short},
                  {Zero + Short, 1}});
  AddRange(Count.floorDiv(Long) * Long,
           {{(Count % Long).floorDiv(Short), Short}, {Zero + Short, 1}});
  AddRange(Count.floorDiv(Short) * Short, {{Count % Short, 1}});
}

/// Merges the levels of \p Part into runs that are as long as possible.
void DirectCopy::plan(Piece Part) {
  llvm::sort(Part.Levels, [](const Level &A, const Level &B) {
    return A.Strides > B.Strides;
  });
  SmallVector<int64_t> Shape, SourceStrides, TargetStrides;
  SmallVector<Level> Dynamic;
  for (const Level &Dim : Part.Levels) {
    std::optional<int64_t> Count = Builder.getConstant(Dim.Count);
    if (!Count) {
      Dynamic.push_back(Dim);
      continue;
    }
    Shape.push_back(*Count);
    SourceStrides.push_back(Dim.Strides[0]);
    TargetStrides.push_back(Dim.Strides[1]);
  }
  // Only a slice far out of bounds has no plan, and its check fails first.
  std::optional<CopyPlan> Plan = llvm::expectedToOptional(
      CopyPlan::get(Shape, SourceStrides, TargetStrides));
  if (!Plan)
    return;
  if (Dynamic.empty()) {
    CopyCost Cost = Costs(getMachine(Builder.getContext()))
                        .getCopy(*Plan, getGranuleRows(Builder) * RowBytes,
                                 Refs[1]->getSpace() == tpu::MemorySpace::HBM);
    Builder.emitRemark() << "DMA of " << Cost.Bytes
                         << " bytes: " << Plan->getNumRuns() << " runs, "
                         << Cost.Requests << " requests, about " << Cost.Cycles
                         << " cycles";
  }

  int64_t Run = Plan->getRunLength();
  AffineExpr Length = Builder.getExpr(Run);
  auto *Continues = llvm::find_if(Dynamic, [&](const Level &Dim) {
    return Dim.Strides == BothSides<int64_t>{Run, Run};
  });
  if (Continues != Dynamic.end()) {
    Length = Continues->Count * Run;
    Dynamic.erase(Continues);
  }
  Part.Levels = Dynamic;
  for (const CopyPlan::Level &Dim : Plan->getLevels())
    Part.Levels.push_back(
        {Builder.getExpr(Dim.Count), {Dim.SourceStride, Dim.TargetStride}});
  if (Refs[1]->NarrowBytes && Builder.getConstant(Length) != 1)
    Part.Levels.push_back({Length, {1, 1}});
  // The engine takes the longest levels, from the back; loops take the rest.
  llvm::sort(Part.Levels, [&](const Level &A, const Level &B) {
    return Builder.getFacts(A.Count).Max < Builder.getFacts(B.Count).Max;
  });
  issue(Part, Length);
}

void DirectCopy::issue(const Piece &Part, AffineExpr Length) {
  const Generation &Chip = getMachine(Builder.getContext()).getGeneration();
  if (Part.Levels.size() > Chip.DmaStrideLevels) {
    const Level &Looped = Part.Levels.front();
    return Builder.emitLoop(Looped.Count, [&](AffineExpr Index) {
      Piece Inner = Part;
      Inner.Levels.erase(Inner.Levels.begin());
      for (auto [Start, Stride] : llvm::zip(Inner.Start, Looped.Strides))
        Start = Start + Index * Stride;
      issue(Inner, Length);
    });
  }

  auto InUnits = [&](auto Granules) {
    return Builder.emit(Granules * getUnitsPerGranule(Builder));
  };
  for (const Level &Dim : Part.Levels)
    createTileCall(Builder, Builder.getLoc(), "dma.level", nullptr,
                   {Builder.emit(Dim.Count), InUnits(Dim.Strides[1]),
                    InUnits(Dim.Strides[0])});
  std::string Name = "dma";
  SmallVector<Value> Arguments;
  for (int Side : {1, 0}) {
    Name += ("." + tpu::stringifyMemorySpace(Refs[Side]->getSpace())).str();
    Arguments.push_back(
        tpu::BufferPointerOp::create(Builder, Refs[Side]->Root));
    Arguments.push_back(InUnits(Part.Start[Side]));
  }
  Arguments.append({Refs[1]->NarrowBytes
                        ? Builder.emit(Refs[1]->NarrowBytes / DmaUnitBytes)
                        : InUnits(Length),
                    Semaphore});
  if (!Peer.empty())
    createTileCall(Builder, Builder.getLoc(), "dma.remote", nullptr, Peer);
  createTileCall(Builder, Builder.getLoc(), Name, nullptr, Arguments);
}

void tile::startDirectCopy(IndexBuilder &Builder, const Reference &Source,
                           const Reference &Target, Value Semaphore,
                           ValueRange Peer) {
  DirectCopy(Builder, Source, Target, Semaphore, Peer).start();
}

void tile::copyDirectly(IndexBuilder &Builder, const Reference &Source,
                        const Reference &Target) {
  Value Semaphore = tpu::BufferPointerOp::create(
      Builder, createBuffer(Builder, Builder.getLoc(), {},
                            Builder.getType<tpu::DMASemaphoreType>(),
                            tpu::MemorySpace::Semaphore));
  startDirectCopy(Builder, Source, Target, Semaphore);
  createTileCall(Builder, Builder.getLoc(), "sem.wait", nullptr,
                 {Semaphore, Builder.emit(getDirectCopySize(Builder, Target))});
}
