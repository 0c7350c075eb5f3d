//===- Buffer.cpp - Windows of arrays in VMEM -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Buffer.h"
#include "Body.h"
#include "RegisterBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Conversion/Common/Buffer.h"
#include "tile/Conversion/Common/Target.h"
#include "tile/Layout/AccessPlan.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::vreg;

Buffer::Buffer(Kind TheKind, Value Root, Value Array, const TiledLayout &Layout,
               bool IsReplicated)
    : TheKind(TheKind), Root(Root), Array(Array), Layout(Layout),
      IsReplicated(IsReplicated) {}

Buffer::Place Buffer::locate(IndexTable &Table, const Position &At) const {
  SmallVector<int64_t> Strides = Layout.getTileStrides();
  LinearIndex Column = Table.floorDiv(At.back(), RegisterWidth);
  LinearIndex ArrayRow = Column, Tile;
  int64_t RowTileStride = 1;
  if (size_t Rank = At.size(); Rank > 1) {
    ArrayRow = At[Rank - 2];
    RowTileStride = Strides[Rank - 2];
    Tile = Column;
    for (size_t Dim : llvm::seq(Rank - 2))
      Tile = Tile + At[Dim] * Strides[Dim];
  }
  // The row within the tile is the word row less the rows of earlier tiles.
  LinearIndex RowTile = Table.floorDiv(ArrayRow, Layout.getTileRows());
  Tile = Tile + RowTile * (RowTileStride - 1);
  return {Tile * Layout.getTileSublanes() +
              Table.floorDiv(ArrayRow, Layout.getPacking()),
          Table.mod(At.back(), RegisterWidth),
          Table.mod(ArrayRow, Layout.getPacking())};
}

/// Whether \p Width lanes from \p First on may pass the end of a row.
static bool mayWrap(const LinearIndex &First, int64_t Width) {
  int64_t Period = (First - First.getConstant()).getKnownMultiple();
  Period = std::gcd(Period, RegisterWidth);
  return llvm::mod(First.getConstant(), Period) + Width > Period;
}

SmallVector<Buffer::LaneGroup, 1>
Buffer::groupByLane(Body &Code, const Window &Part) const {
  TILE_CHECK(!Part.LaneDim || *Part.LaneDim == Layout.getRank() - 1,
             "lanes run across the rows of a buffer");
  SmallVector<LaneGroup, 1> Groups;
  for (auto [Sublane, Row] : llvm::enumerate(Part.Rows)) {
    Place Head = locate(Code.getIndices(), Row);
    LaneGroup *Group = llvm::find_if(Groups, [&](const LaneGroup &Known) {
      return Known.Lane == Head.Lane;
    });
    if (Group == Groups.end())
      Group = &Groups.emplace_back(LaneGroup{Head.Lane, {}, {}});
    Group->Head.resize(Sublane);
    Group->Head.push_back(Head);
    if (!Part.LaneDim || !mayWrap(Head.Lane, Part.Width))
      continue;
    Position Last = Row;
    Last.back() = Last.back() + (Part.Width - 1);
    Group->Tail.resize(Sublane);
    Group->Tail.push_back(locate(Code.getIndices(), Last));
  }
  return Groups;
}

bool Buffer::isPackedAlike(Body &Code, const Window &Part) const {
  Place WordStart;
  for (auto [Number, Row] : llvm::enumerate(Part.Rows)) {
    Place At = locate(Code.getIndices(), Row);
    int64_t Subword = Number % Layout.getPacking();
    if (Subword == 0)
      WordStart = At;
    if (At.Subword != Subword || At.Row != WordStart.Row ||
        At.Lane != WordStart.Lane)
      return false;
    // In one dimension, the lanes that wrap continue in the next subword.
    if (Layout.getRank() == 1 && Part.LaneDim && mayWrap(At.Lane, Part.Width))
      return false;
  }
  return true;
}

/// How far each row's element lies below the high end of its word.
Value Buffer::getFieldShifts(Body &Code, const Places &Rows) const {
  SmallVector<std::optional<LinearIndex>, RegisterHeight> Shifts(Rows.size());
  for (auto [Shift, Row] : llvm::zip_equal(Shifts, Rows))
    if (Row)
      Shift = (Row->Subword + 1) * -int64_t(Layout.getElementBits()) +
              TiledLayout::WordBits;
  return Code.spread(Shifts);
}

template <typename Places>
static SmallVector<RowAccess, 2> planRows(const Places &Rows, bool CanShuffle) {
  SmallVector<std::optional<LinearIndex>, RegisterHeight> Table;
  for (const auto &Row : Rows)
    Table.push_back(Row ? std::optional(Row->Row) : std::nullopt);
  return planAccesses(Table, CanShuffle);
}

static bool isWithinRegister(const RowAccess &Access) {
  return Access.isConsecutive() &&
         Access.Base.getKnownMultiple() % RegisterHeight == 0;
}

Value Buffer::loadRows(Body &Code, const Places &Rows, bool ClearOthers) {
  RegisterBuilder &B = Code.getBuilder();
  WasLoaded = true;
  SmallVector<RowAccess, 2> Plan = planRows(Rows, B.has(Feature::ShuffledLoad));
  if (isScratch() && !ClearOthers && Plan.size() == 1 &&
      isWithinRegister(Plan[0]))
    Plan[0].SublaneMask = AllSublanes;

  IsIndexed |= !Plan.front().Base.isConstant();
  Value Words;
  for (const RowAccess &Access : Plan)
    Words = B.merge(Words, B.load(Code.getAddress(Array, Access.Base), Access));
  return Words;
}

Value Buffer::loadWindow(Body &Code, const Window &Part, bool AlignFields) {
  RegisterBuilder &B = Code.getBuilder();
  SmallVector<LaneGroup, 1> Groups = groupByLane(Code, Part);
  auto Load = [&](const Places &Rows) -> Value {
    Value Words = loadRows(Code, Rows, Groups.size() > 1);
    if (!AlignFields)
      return Words;
    return B.createOrFold<arith::ShLIOp>(Words, getFieldShifts(Code, Rows));
  };

  Value Result;
  for (const LaneGroup &Group : Groups) {
    Value Words = Load(Group.Head);
    if (!Group.Tail.empty())
      Words = B.select(B.getLaneMask(Code.getIndex(Group.Lane),
                                     Code.getIndex(RegisterWidth)),
                       Words, Load(Group.Tail));
    ScopedLocation Scope(B, Mark::Relayout);
    if (!Part.LaneDim && Part.Width > 1 && !IsReplicated)
      Words = B.broadcastLane(Words, Code.getIndex(Group.Lane));
    else if (Group.Lane != 0)
      Words =
          B.rotateLanes(Words, Code.getIndex(Group.Lane * -1 + RegisterWidth));
    Result = B.merge(Result, Words);
  }
  return Result;
}

Value Buffer::loadFields(Body &Code, const Window &Part) {
  return loadWindow(Code, Part, Layout.getPacking() > 1);
}

Value Buffer::loadPacked(Body &Code, const Window &Part) {
  return loadWindow(Code, Part.takeRows(0, RegisterHeight, Layout.getPacking()),
                    /*AlignFields=*/false);
}

bool Buffer::isFollowedByPaddingRows(const Window &Part) const {
  if (!isScratch())
    return false;
  if (Layout.getRank() == 1)
    return isFollowedByPaddingLanes(Part);
  unsigned RowDim = Layout.getRank() - 2;
  return Part.Rows.back()[RowDim] == Layout.getShape()[RowDim] - 1;
}

bool Buffer::isFollowedByPaddingLanes(const Window &Part) const {
  int64_t Width = Part.LaneDim ? Part.Width : 1;
  return isScratch() &&
         Part.Rows.back().back() + Width == Layout.getShape().back();
}

void Buffer::storeRows(Body &Code, const Places &Rows, Value Words, Value Mask,
                       bool PaddingFollows) {
  RegisterBuilder &B = Code.getBuilder();
  SmallVector<RowAccess, 2> Plan =
      planRows(Rows, !Mask && B.has(Feature::ShuffledStore));
  if (RowAccess &Only = Plan.front();
      Plan.size() == 1 && isWithinRegister(Only)) {
    if (PaddingFollows && llvm::isMask_32(Only.SublaneMask))
      Only.SublaneMask = AllSublanes;
    if (isPromotable() && (Mask || Only.SublaneMask != AllSublanes)) {
      Value Written = B.intersect(Mask, B.getSublaneMask(Only.SublaneMask));
      Words = B.select(Written, Words, loadRows(Code, Rows, false));
      Mask = nullptr;
      Only.SublaneMask = AllSublanes;
    }
  }
  IsIndexed |= !Plan.front().Base.isConstant();
  for (const RowAccess &Access : Plan)
    Stores.push_back(
        B.store(Words, Code.getAddress(Array, Access.Base), Access, Mask));
}

void Buffer::storeWindow(Body &Code, const Window &Part, Value Words,
                         Value Mask, bool InsertFields, bool PaddingFollows) {
  RegisterBuilder &B = Code.getBuilder();
  int64_t Width = Part.LaneDim ? Part.Width : 1;
  SmallVector<LaneGroup, 1> Groups = groupByLane(Code, Part);
  bool IsAligned = Groups.size() == 1 && Groups.front().Lane == 0;
  bool FillsRows =
      IsAligned && (Width == RegisterWidth || isFollowedByPaddingLanes(Part));
  for (const LaneGroup &Group : Groups) {
    Value Moved = Words, MovedMask = Mask;
    if (Group.Lane != 0) {
      ScopedLocation Scope(B, Mark::Relayout);
      Value Distance = Code.getIndex(Group.Lane);
      Moved = B.rotateLanes(Words, Distance);
      if (Mask)
        MovedMask = B.toMask(B.rotateLanes(B.toWords(Mask), Distance));
    }

    auto Store = [&](const Places &Rows, const LinearIndex &First) {
      Value Written = MovedMask, New = Moved;
      if (!FillsRows)
        Written =
            B.intersect(Written, B.getLaneMask(Code.getIndex(First),
                                               Code.getIndex(First + Width)));
      if (InsertFields) {
        Value Shifts = getFieldShifts(Code, Rows);
        Value Field =
            B.splat(llvm::maskLeadingOnes<uint32_t>(Layout.getElementBits()));
        New = B.selectBits(B.createOrFold<arith::ShRUIOp>(Field, Shifts),
                           B.createOrFold<arith::ShRUIOp>(Moved, Shifts),
                           loadRows(Code, Rows, /*ClearOthers=*/false));
      }
      storeRows(Code, Rows, New, Written, PaddingFollows && IsAligned);
    };
    Store(Group.Head, Group.Lane);
    if (!Group.Tail.empty())
      Store(Group.Tail, Group.Lane - RegisterWidth);
  }
}

void Buffer::storeFields(Body &Code, const Window &Part, Value Words,
                         Value Mask) {
  bool IsPacked = Layout.getPacking() > 1;
  storeWindow(Code, Part, Words, Mask, IsPacked,
              !IsPacked && isFollowedByPaddingRows(Part));
}

void Buffer::storePacked(Body &Code, const Window &Part, Value Words) {
  RegisterBuilder &B = Code.getBuilder();
  int64_t Packing = Layout.getPacking();
  Window WordRows = Part.takeRows(0, RegisterHeight, Packing);
  bool PaddingFollows = isFollowedByPaddingRows(Part);
  if (Part.getHeight() % Packing != 0 && !PaddingFollows) {
    // The last word also holds rows that must stay as they are.
    Words = B.selectBits(B.getRowBits(Part.getHeight(), Packing), Words,
                         loadPacked(Code, Part));
  }
  storeWindow(Code, WordRows, Words, nullptr, /*InsertFields=*/false,
              PaddingFollows);
}

void Buffer::finish() {
  if (isScratch() && !WasLoaded)
    for (Operation *Store : std::exchange(Stores, {}))
      Store->erase();
  if (!isPromotable() || !WasLoaded || !IsIndexed)
    return;
  Operation *Slot = Array.getDefiningOp();
  OpBuilder B(Slot);
  Value Memory =
      createBuffer(B, Slot->getLoc(), {Layout.getSizeInRows(), RegisterWidth},
                   B.getI32Type());
  for (OpOperand &Use : llvm::make_early_inc_range(Array.getUses())) {
    B.setInsertionPoint(Use.getOwner());
    Use.set(tpu::BufferPointerOp::create(B, Slot->getLoc(), Memory));
  }
  Slot->erase();
}

unsigned vreg::countLaneShifts(const IndexMap &Map, unsigned Dim) {
  const IndexMap::Coordinate &Lanes = Map[Dim];
  if (Lanes.Divisor > 1)
    return 0;
  unsigned ShiftingDims = 0;
  for (auto [Step, Size] : llvm::zip_equal(Lanes.Steps, Map.getShape()))
    ShiftingDims += Size > 1 && Step % RegisterWidth != 0;
  // One dimension runs along the lanes. Another shifts each row differently.
  if (ShiftingDims > 1)
    return RegisterHeight;
  return Lanes.Offset.getKnownMultiple() % RegisterWidth != 0;
}

AxisList vreg::mapAxes(const AxisList &Source, const IndexMap &Map) {
  AxisList Axes(Map.getShape().size());
  for (auto [From, Axis] : llvm::enumerate(Source))
    if (OptionalDim Dim = Map.getShiftedDim(From); Dim && Axis)
      Axes[*Dim] = {Axis->Dim, Axis->Offset + Map[From].Offset};
  return Axes;
}

AxisList View::getAxes() const {
  AxisList Memory;
  for (unsigned Dim : llvm::seq(Map.getSourceRank()))
    Memory.push_back(MemoryAxis{Dim, 0});
  return mapAxes(Memory, Map);
}

RegisterLayout View::getLayout() const {
  OptionalDim LaneDim;
  for (auto [Dim, Step] : llvm::enumerate(Map[Map.getSourceRank() - 1].Steps))
    if (Step == 1 && Map.getShape()[Dim] > 1)
      LaneDim = Dim;
  return {Map.getShape(), LaneDim, Storage->isReplicated()};
}

unsigned View::getCost() const {
  return 1 + (Storage->getLayout().getPacking() > 1) +
         countLaneShifts(Map, Map.getSourceRank() - 1) *
             Costs(getMachine(ElementType.getContext())).getCrossLane();
}

bool View::isSameAs(const View &Other) const {
  return Storage == Other.Storage &&
         Map.dropUnitDims() == Other.Map.dropUnitDims();
}

Value View::load(Body &Code, const Window &Part) const {
  RegisterBuilder &B = Code.getBuilder();
  Window Memory = Map.apply(Part, Code.getIndices());
  if (Storage->getLayout().getPacking() == 1)
    return B.fromWords(Storage->loadFields(Code, Memory), ElementType);
  if (B.canPack(ElementType) && Storage->isPackedAlike(Code, Memory))
    return B.unpack(Storage->loadPacked(Code, Memory), ElementType);
  return B.fromHighBits(Storage->loadFields(Code, Memory), ElementType);
}

void View::store(Body &Code, const Window &Part, Value Register,
                 Value Mask) const {
  RegisterBuilder &B = Code.getBuilder();
  Value Words = Storage->getLayout().getPacking() == 1
                    ? B.toWords(Register)
                    : B.toHighBits(Register, ElementType);
  Storage->storeFields(Code, Map.apply(Part, Code.getIndices()), Words, Mask);
}

bool View::isPackedAlike(Body &Code, const Window &Part) const {
  return Storage->getLayout().getPacking() > 1 &&
         Storage->isPackedAlike(Code, Map.apply(Part, Code.getIndices()));
}

Value View::loadPacked(Body &Code, const Window &Part) const {
  if (!isPackedAlike(Code, Part))
    return nullptr;
  return Storage->loadPacked(Code, Map.apply(Part, Code.getIndices()));
}

void View::storePacked(Body &Code, const Window &Part, Value Words) const {
  Storage->storePacked(Code, Map.apply(Part, Code.getIndices()), Words);
}
