//===- Memory.cpp - Loads and stores of windows ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "Body.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Dialect/Nest/RegisterBuilder.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Layout/AccessPlan.h"
#include "tile/Support/Check.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// What reports call the elements of \p Scratch.
static Type findElementType(OpBuilder &B, Value Scratch) {
  for (Operation *User : Scratch.getUsers())
    if (auto Read = dyn_cast<ViewOp>(User))
      return Read.getType().getElementType();
  return B.getI32Type();
}

static Value createRows(OpBuilder &B, Value Scratch, const TiledLayout &Layout,
                        int64_t ExtraRows = 0) {
  Location Loc = Scratch.getLoc();
  Value Rows =
      createBuffer(B, Loc, {Layout.getSizeInRows() + ExtraRows, RegisterWidth},
                   B.getI32Type());
  Rows.getDefiningOp()->setAttr(tpu::attr::Intermediate, B.getUnitAttr());
  Rows.getDefiningOp()->setAttr(
      tpu::attr::UserType,
      TypeAttr::get(RankedTensorType::get(Layout.getShape(),
                                          findElementType(B, Scratch))));
  return Rows;
}

static Value createTable(RegisterBuilder &B, TableOp Table,
                         const TiledLayout &Layout) {
  SmallVector<uint32_t, 0> RowMajor,
      Tiled(Layout.getSizeInRows() * RegisterWidth);
  for (Attribute Element : Table.getElements().getValues<Attribute>())
    RowMajor.push_back(constantToWord(cast<TypedAttr>(Element)));
  Layout.tile(
      {reinterpret_cast<uint8_t *>(RowMajor.data()), RowMajor.size_in_bytes()},
      {reinterpret_cast<uint8_t *>(Tiled.data()), Tiled.size_in_bytes()});
  return B.createTable(Tiled);
}

/// Whether some register of \p Read has rows from several matrices of a buffer.
static bool crossesMatrices(const Expr *Read, const BufferUse &Use) {
  unsigned Rank = Use.Storage->getLayout().getRank();
  auto Crosses = [&](OptionalDim Dim, bool IfUnknown) {
    return Dim && *Dim < Read->getRank() && Read->getShape()[*Dim] > 2 &&
           (Use.Axes[*Dim] ? Use.Axes[*Dim]->Dim + 2 < Rank : IfUnknown);
  };
  if (Read->getRank() > 1 &&
      (!Use.Axes.back() || Use.Axes.back()->Dim + 1 == Rank) &&
      Crosses(Read->getRank() - 2, false))
    return true;
  // The transpose unit takes rows along its new lanes, and gives them along the
  // old.
  return llvm::any_of(Read->getValue().getUsers(), [&](Operation *User) {
    auto Loops = dyn_cast<LoopsOp>(User->getParentOp());
    if (auto Turn = dyn_cast_if_present<TransposeOp>(Loops ? Loops.getDriver()
                                                           : nullptr))
      return Crosses(Turn.getFrom(), false);
    return isa<TransposeOp>(User) &&
           llvm::any_of(User->getUsers(), [&](Operation *Store) {
             auto Driven = dyn_cast<LoopsOp>(Store->getParentOp());
             return Driven && Crosses(Driven.getLayout().getLaneDim(), true);
           });
  });
}

static bool isUsedAcrossMatrices(const Buffer &Scratch, RegisterBuilder &B) {
  llvm::SetVector<Operation *> Users(llvm::from_range,
                                     Scratch.getArray().getUsers());
  for (size_t Next = 0; Next != Users.size(); ++Next) {
    if (!isa<ViewOp, RemapOp, ApplyOp>(Users[Next]))
      continue;
    const Expr *Read = B.getAnalysis().get(Users[Next]->getResult(0));
    Users.insert_range(Read->getValue().getUsers());
    for (const BufferUse &Use : Read->getReads())
      if (Use.Storage == &Scratch && crossesMatrices(Read, Use))
        return true;
  }
  return false;
}

/// An odd number of rows from matrix to matrix puts the same row of each in
/// another bank.
static Shape chooseGaps(const Buffer &Storage, RegisterBuilder &B) {
  ArrayRef<int64_t> Sizes = Storage.getLayout().getShape();
  if (!Storage.getArray().getDefiningOp<ScratchOp>() ||
      Storage.isPromotable() || Sizes.size() < 3 ||
      !isUsedAcrossMatrices(Storage, B))
    return {};
  Shape Gaps(Sizes.size() - 2, 1);
  for (size_t Dim = Gaps.size() - 1; Dim != 0; --Dim)
    Gaps[Dim - 1] = Gaps[Dim] * Sizes[Dim] | 1;
  return Gaps;
}

Memory::Memory(const Buffer &Storage, RegisterBuilder &B, int64_t RingRows)
    : Storage(Storage), Layout(Storage.getLayout()),
      Gaps(chooseGaps(Storage, B)), Array(Storage.getArray()),
      RingRows(RingRows) {
  if (!Storage.isScratch())
    return;
  OpBuilder::InsertionGuard Guard(B);
  ScopedLocation Scope(B, Array.getLoc());
  B.setInsertionPointAfterValue(Array);
  if (auto Table = Array.getDefiningOp<TableOp>())
    Array = createTable(B, Table, Layout);
  else if (Storage.isPromotable())
    Array = B.createStackSlot(Layout.getSizeInRows() / RegisterHeight);
  else if (RingRows != 0)
    Array =
        createRows(B, Array,
                   TiledLayout({RingRows, Layout.getShape().back()},
                               Layout.getElementBits(), Layout.getTileRows()));
  else
    Array = createRows(B, Array, Layout,
                       Gaps.empty() ? 0 : Gaps[0] * Layout.getShape()[0]);
}

Memory::Place Memory::locate(IndexTable &Table, const Position &At) const {
  SmallVector<int64_t> Strides = Layout.getTileStrides();
  LinearIndex Column = Table.floorDiv(At.back(), RegisterWidth);
  LinearIndex ArrayRow = Column, Tile;
  int64_t RowTileStride = 1;
  if (size_t Rank = At.size(); Rank > 1) {
    ArrayRow = RingRows ? Table.mod(At[Rank - 2], RingRows) : At[Rank - 2];
    RowTileStride = Strides[Rank - 2];
    Tile = Column;
    for (size_t Dim : llvm::seq(Rank - 2))
      Tile = Tile + At[Dim] * Strides[Dim];
  }
  // The row within the tile is the word row less the rows of earlier tiles.
  LinearIndex RowTile = Table.floorDiv(ArrayRow, Layout.getTileRows());
  Tile = Tile + RowTile * (RowTileStride - 1);
  LinearIndex Row = Tile * Layout.getTileSublanes() +
                    Table.floorDiv(ArrayRow, Layout.getPacking());
  for (auto [Index, Gap] : llvm::zip(At, Gaps))
    Row = Row + Index * Gap;
  return {Row, Table.mod(At.back(), RegisterWidth),
          Table.mod(ArrayRow, Layout.getPacking())};
}

/// Whether \p Width lanes from \p First on may pass the end of a row.
static bool mayWrap(const LinearIndex &First, int64_t Width) {
  int64_t Period = (First - First.getConstant()).getKnownMultiple();
  Period = std::gcd(Period, RegisterWidth);
  return llvm::mod(First.getConstant(), Period) + Width > Period;
}

SmallVector<Memory::LaneGroup, 1>
Memory::groupByLane(Body &Code, const Window &Part) const {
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

bool Memory::isPackedAlike(Body &Code, const Window &Part) const {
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
Value Memory::getFieldShifts(Body &Code, const Places &Rows) const {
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

bool Memory::isWithinRegister(const RowAccess &Access) const {
  return Gaps.empty() && Access.isConsecutive() &&
         Access.Base.getKnownMultiple() % RegisterHeight == 0;
}

Location Memory::getAccessLoc(RegisterBuilder &B) const {
  Location Loc = B.getLoc();
  return Storage.isScratch() && withoutMark(Loc) == Loc
             ? withMark(Loc, Mark::Temporary)
             : Loc;
}

Value Memory::loadRows(Body &Code, const Places &Rows, bool ClearOthers) {
  RegisterBuilder &B = Code.getBuilder();
  ScopedLocation Scope(B, getAccessLoc(B));
  WasLoaded = true;
  SmallVector<RowAccess, 2> Plan = planRows(Rows, B.has(Feature::ShuffledLoad));
  if (Storage.isScratch() && !ClearOthers && Plan.size() == 1 &&
      isWithinRegister(Plan[0]))
    Plan[0].SublaneMask = AllSublanes;

  IsIndexed |= !Plan.front().Base.isConstant();
  Value Words;
  for (const RowAccess &Access : Plan)
    Words = B.merge(Words, B.load(Code.getAddress(Array, Access.Base), Access));
  return Words;
}

Value Memory::loadWindow(Body &Code, const Window &Part, bool AlignFields) {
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
    if (!Part.LaneDim && Part.Width > 1 && !Storage.isReplicated())
      Words = B.broadcastLane(Words, Code.getIndex(Group.Lane));
    else if (Group.Lane != 0)
      Words =
          B.rotateLanes(Words, Code.getIndex(Group.Lane * -1 + RegisterWidth));
    Result = B.merge(Result, Words);
  }
  return Result;
}

Value Memory::loadFields(Body &Code, const Window &Part) {
  return loadWindow(Code, Part, Layout.getPacking() > 1);
}

Value Memory::loadPacked(Body &Code, const Window &Part) {
  return loadWindow(Code, Part.takeRows(0, RegisterHeight, Layout.getPacking()),
                    /*AlignFields=*/false);
}

bool Memory::isFollowedByPaddingRows(const Window &Part) const {
  if (!Storage.isScratch())
    return false;
  if (Layout.getRank() == 1)
    return isFollowedByPaddingLanes(Part);
  unsigned RowDim = Layout.getRank() - 2;
  return Part.Rows.back()[RowDim] == Layout.getShape()[RowDim] - 1;
}

bool Memory::isFollowedByPaddingLanes(const Window &Part) const {
  int64_t Width = Part.LaneDim ? Part.Width : 1;
  return Storage.isScratch() &&
         Part.Rows.back().back() + Width == Layout.getShape().back();
}

void Memory::storeRows(Body &Code, const Places &Rows, Value Words, Value Mask,
                       bool PaddingFollows) {
  RegisterBuilder &B = Code.getBuilder();
  ScopedLocation Scope(B, getAccessLoc(B));
  SmallVector<RowAccess, 2> Plan =
      planRows(Rows, !Mask && B.has(Feature::ShuffledStore));
  if (RowAccess &Only = Plan.front();
      Plan.size() == 1 && isWithinRegister(Only)) {
    if (PaddingFollows && llvm::isMask_32(Only.SublaneMask))
      Only.SublaneMask = AllSublanes;
    if (Storage.isPromotable() && (Mask || Only.SublaneMask != AllSublanes)) {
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

void Memory::storeWindow(Body &Code, const Window &Part, Value Words,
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

void Memory::storeFields(Body &Code, const Window &Part, Value Words,
                         Value Mask) {
  bool IsPacked = Layout.getPacking() > 1;
  storeWindow(Code, Part, Words, Mask, IsPacked,
              !IsPacked && isFollowedByPaddingRows(Part));
}

void Memory::storePacked(Body &Code, const Window &Part, Value Words) {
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

void Memory::finish() {
  if (Storage.isScratch() && !WasLoaded)
    for (Operation *Store : std::exchange(Stores, {}))
      Store->erase();
  if (!Storage.isPromotable() || !WasLoaded || !IsIndexed)
    return;
  Operation *Slot = Array.getDefiningOp();
  OpBuilder B(Slot);
  Value Rows = createRows(B, Storage.getArray(), Layout);
  for (OpOperand &Use : llvm::make_early_inc_range(Array.getUses())) {
    B.setInsertionPoint(Use.getOwner());
    Use.set(tpu::BufferPointerOp::create(B, Slot->getLoc(), Rows));
  }
  Slot->erase();
}

Memory &NestBuilder::getMemory(const Buffer *Storage, int64_t RingRows) {
  std::unique_ptr<Memory> &Known = Memories[Storage];
  if (!Known)
    Known = std::make_unique<Memory>(*Storage, *this, RingRows);
  return *Known;
}

void NestBuilder::finish() {
  for (auto &[Storage, Accessed] : Memories)
    Accessed->finish();
}
