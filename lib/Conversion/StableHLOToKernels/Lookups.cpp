//===- Lookups.cpp - Gathers and scatters of rows -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The scalar unit reads the indices from SMEM and moves one row at a time. An
// element moves with the rest of its memory row. From a table in HBM, the
// smallest box that DMA can move around each row is first fetched to a stage,
// with all the copies in flight at once.
//
//===----------------------------------------------------------------------===//

#include "Lookups.h"
#include "CostModel.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/Machine.h"
#include <numeric>

using namespace mlir;
using arith::CmpIPredicate;

namespace tile::stablehlo {

/// A scatter compares its rows in pairs.
constexpr int64_t MaxLookupRows = 2048;

int64_t getMaxListed(MLIRContext *Context) {
  return getMachine(Context).getGeneration().getMemoryBytes(SMEM) /
         sizeof(int32_t) / 4;
}

bool canListRows(ShapedType Table, int64_t Indexed) {
  int64_t Rest = Table.getRank() - Indexed;
  return Rest > 1 ||
         (Rest == 1 && getTilingRules(Table.getContext()).MinTileSublanes == 1);
}

int64_t getLookupRows(ShapedType Table, int64_t Indexed) {
  SmallVector<int64_t> Row(Table.getShape());
  std::fill_n(Row.begin(), Indexed, 1);
  if (Indexed == Table.getRank())
    Row.back() = NumLanes;
  int64_t Rows =
      std::min({getTableBytes(Table.getContext()) / getBytes(Table, Row),
                MaxLookupRows, getMaxListed(Table.getContext()) / 2 / Indexed});
  return Rows < NumSublanes ? 0 : llvm::bit_floor<uint64_t>(Rows);
}

/// The memory row in which each row of \p Table at \p Indices starts.
static Value emitMemoryRows(KernelBuilder &B, Value Table, Value Indices) {
  TiledLayout Layout = getLayout(Table);
  int64_t Count = getShape(Indices)[1], Sublanes = Layout.getTileSublanes();
  auto Apply = [&]<typename OpT>(OpT, Value X, int64_t Y) {
    return B.createOrFold<OpT>(X, emitSplat(B, X.getType(), Y));
  };
  Value Rows = emitSplat(B, VectorType::get({1, Count}, B.getI32Type()), 0);
  for (int64_t Dim : llvm::seq(getShape(Indices)[0])) {
    Value Index = emitLoad(
        B, Indices, {1, Count},
        {emitSplat(B, B.getI32Type(), Dim), emitSplat(B, B.getI32Type(), 0)});
    Index = emitClampedIndex(B, Index, getShape(Table)[Dim] - 1);
    if (Dim + 2 == getRank(Table)) {
      Index =
          Apply(arith::ShRUIOp(), Index, llvm::Log2_64(Layout.getPacking()));
      Rows = B.createOrFold<arith::AddIOp>(
          Apply(arith::AndIOp(), Index, Sublanes - 1), Rows);
      Index = Apply(arith::ShRUIOp(), Index, llvm::Log2_64(Sublanes));
    }
    Rows = B.createOrFold<arith::AddIOp>(
        Apply(arith::MulIOp(), Index, Layout.getTileStrides()[Dim] * Sublanes),
        Rows);
  }
  return Rows;
}

/// For a view that starts at such a row. One within a tile sees only words.
static int64_t getViewedTileRows(Value Table, Value Indices) {
  TiledLayout Layout = getLayout(Table);
  return getShape(Indices)[0] + 1 == getRank(Table) ? Layout.getTileSublanes()
                                                    : Layout.getTileRows();
}

/// Puts a row of words in SMEM.
static Value emitList(KernelBuilder &B, Value Words) {
  int64_t Count = getShape(Words).back();
  Value Near = createBuffer(B, B.getLoc(), Count, B.getI32Type());
  emitStore(B, emitReshape(B, Words, Count), Near);
  return emitCopyToSMEM(B, Near);
}

namespace {

/// Coordinates in a table: scalars for one row, or vectors for all.
struct Position {
  SmallVector<Value> Coordinates;
  /// Whether none had to be clamped.
  Value Inside;
};

class Lookup {
public:
  Lookup(KernelBuilder &B, Value Array, Value Indices);

  void gather(Value Result);
  void scatter(Value Updates, function_ref<Value(Value, Value)> Combine);

private:
  /// The row that an update goes to.
  struct Target {
    Value Buffer;
    SmallVector<Value> Offsets;
    /// Scalars that are equal only for the same row.
    SmallVector<Value> Identity;
    Position At;
  };

  Target findTarget(Value Row);
  Position locate(function_ref<Value(int64_t)> GetIndex);
  Position locateRow(Value Row);
  Position locateAll();
  /// Where the row or memory row at \p At is in Near.
  SmallVector<Value> getOffsets(const Position &At, Value Row);
  /// The row of the stage that holds the box of \p Row.
  Value getSlot(Value Row);
  void shareSlots();
  void moveBoxes(bool ToTable);

  /// Moves row number \p Row of an array of rows.
  Value loadRow(Value Rows, Value Row);
  void storeRow(Value X, Value Rows, Value Row);
  /// Whether each element of \p Like is in lane \p Column modulo 128.
  Value isInLane(Value Like, Value Column);
  void forEachRow(function_ref<void(Value)> Body, int64_t Step = 1);
  void updateRows(Value First, int64_t Count, Value Updates,
                  function_ref<Value(Value, Value)> Combine);
  template <typename OpT> Value apply(Value X, int64_t Y) {
    return B.createOrFold<OpT>(X, emitSplat(B, X.getType(), Y));
  }
  Value getI32(int64_t Number) { return emitSplat(B, B.getI32Type(), Number); }

  KernelBuilder &B;
  ArrayRef<int64_t> Extents;
  Value Indices, IndicesInSMEM;
  /// For each row, its distance in bytes from the table's start, plus 1 if it
  /// had to be clamped. This spares the scalar unit its arithmetic. It is null
  /// unless a scatter can reach whole words of rows where they are.
  Value Distances;
  int64_t NumIndexed, NumRows;
  bool ByElement;
  /// The array with its padding, and with 128 columns if it has rank 1.
  Value Table;
  /// The table if it is in VMEM, and otherwise the stage.
  Value Near;
  SmallVector<int64_t> RowShape, BoxShape;
  /// For each row, the first that lies in the same box. Null in a gather.
  Value Slots;
};

} // namespace

Lookup::Lookup(KernelBuilder &B, Value Array, Value Indices)
    : B(B), Extents(getShape(Array)), Indices(Indices),
      NumIndexed(getShape(Indices)[0]), NumRows(getShape(Indices)[1]),
      ByElement(NumIndexed == getRank(Array)) {
  auto Type = cast<MemRefType>(Array.getType());
  TiledLayout Layout = getLayout(Type);
  SmallVector<int64_t> Shape = Layout.getPaddedShape();
  llvm::copy(Extents.drop_front(NumIndexed), Shape.begin() + NumIndexed);
  if (Shape.size() == 1)
    Shape = {Shape[0] / NumLanes, NumLanes};
  Near = Table = tpu::ViewOp::create(B, Type.clone(Shape), Array, getI32(0),
                                     Layout.getTileRows());
  RowShape = Shape;
  std::fill_n(RowShape.begin(), NumIndexed, 1);
  if (ByElement)
    RowShape.back() = NumLanes;
  if (isInVMEM(Array))
    return;
  BoxShape = RowShape;
  if (NumIndexed + 1 >= std::ssize(Shape))
    BoxShape.end()[-2] =
        getGranuleShape(getLayout(Table), getTilingRules(B.getContext()))
            .end()[-2];
  Shape = BoxShape;
  Shape[0] *= NumRows;
  Near = createBuffer(B, B.getLoc(), Shape, Type.getElementType());
}

void Lookup::forEachRow(function_ref<void(Value)> Body, int64_t Step) {
  auto Loop = scf::ForOp::create(B, getI32(0), getI32(NumRows), getI32(Step));
  OpBuilder::InsertionGuard Guard(B);
  B.setInsertionPointToStart(Loop.getBody());
  Body(Loop.getInductionVar());
}

Position Lookup::locate(function_ref<Value(int64_t)> GetIndex) {
  Position At;
  for (int64_t Dim : llvm::seq(NumIndexed)) {
    Value Given = GetIndex(Dim);
    At.Coordinates.push_back(emitClampedIndex(B, Given, Extents[Dim] - 1));
    Value Same = arith::CmpIOp::create(B, CmpIPredicate::eq, Given,
                                       At.Coordinates.back());
    At.Inside = At.Inside ? arith::AndIOp::create(B, At.Inside, Same) : Same;
  }
  if (Extents.size() == 1)
    At.Coordinates = {
        apply<arith::ShRSIOp>(At.Coordinates[0], llvm::Log2_32(NumLanes)),
        apply<arith::AndIOp>(At.Coordinates[0], NumLanes - 1)};
  return At;
}

Position Lookup::locateRow(Value Row) {
  return locate([&](int64_t Dim) -> Value {
    return memref::LoadOp::create(
        B, IndicesInSMEM, emitIndices(B, IndicesInSMEM, {getI32(Dim), Row}));
  });
}

Position Lookup::locateAll() {
  return locate([&](int64_t Dim) {
    return emitLoad(B, Indices, {1, NumRows}, {getI32(Dim), getI32(0)});
  });
}

Value Lookup::getSlot(Value Row) {
  if (!Slots)
    return Row;
  Value Slot = memref::LoadOp::create(B, Slots, emitIndices(B, Slots, Row));
  return tpu::AssumeRangeOp::create(B, Slot, 0, NumRows - 1);
}

SmallVector<Value> Lookup::getOffsets(const Position &At, Value Row) {
  SmallVector<Value> Offsets(RowShape.size(), getI32(0));
  for (auto [Dim, Coordinate] : llvm::enumerate(At.Coordinates)) {
    int64_t Kept = Near == Table ? -1 : BoxShape[Dim] - 1;
    Offsets[Dim] = apply<arith::AndIOp>(Coordinate, Kept & -RowShape[Dim]);
  }
  if (Near != Table)
    Offsets[0] = B.createOrFold<arith::AddIOp>(
        apply<arith::MulIOp>(getSlot(Row), BoxShape[0]), Offsets[0]);
  return Offsets;
}

/// Rows in one box must update one copy of it.
void Lookup::shareSlots() {
  SmallVector<int64_t> Pairs = {NumRows, NumRows};
  Value First = emitIota(B, Pairs, 0);
  for (auto [Coordinate, Size] : llvm::zip(locateAll().Coordinates, BoxShape)) {
    Value Corner = apply<arith::AndIOp>(Coordinate, -Size);
    Value Same = arith::CmpIOp::create(
        B, CmpIPredicate::eq, emitBroadcast(B, Corner, Pairs),
        emitBroadcast(B, emitReshape(B, Corner, {NumRows, 1}), Pairs));
    First = arith::SelectOp::create(B, Same, First,
                                    emitSplat(B, First.getType(), NumRows));
  }
  First = vector::MultiDimReductionOp::create(
      B, vector::CombiningKind::MINSI, First,
      emitSplat(B, VectorType::get(NumRows, B.getI32Type()), NumRows),
      ArrayRef<int64_t>{0});
  Value Buffer = createBuffer(B, B.getLoc(), NumRows, B.getI32Type());
  emitStore(B, First, Buffer);
  Slots = emitCopyToSMEM(B, Buffer);
}

void Lookup::moveBoxes(bool ToTable) {
  Value Semaphore = createSemaphore(B);
  auto ForEachBox = [&](function_ref<void(Value, Value)> Body) {
    forEachRow([&](Value Row) {
      if (Slots) {
        Value IsFirst =
            arith::CmpIOp::create(B, CmpIPredicate::eq, getSlot(Row), Row);
        B.setInsertionPointToStart(scf::IfOp::create(B, IsFirst).thenBlock());
      }
      SmallVector<Value> InStage(BoxShape.size(), getI32(0)), InTable = InStage;
      InStage[0] = apply<arith::MulIOp>(Row, BoxShape[0]);
      for (auto [Offset, Coordinate, Size] :
           llvm::zip(InTable, locateRow(Row).Coordinates, BoxShape))
        Offset = apply<arith::AndIOp>(Coordinate, -Size);
      Value Far = emitSubview(B, Table, InTable, BoxShape);
      Value Staged = emitSubview(B, Near, InStage, BoxShape);
      Body(ToTable ? Staged : Far, ToTable ? Far : Staged);
    });
  };
  ForEachBox([&](Value From, Value To) {
    tpu::EnqueueDMAOp::create(B, From, To, Semaphore, /*padded=*/true);
  });
  ForEachBox([&](Value, Value To) {
    tpu::SemaphoreWaitOp::create(
        B, Semaphore, tpu::DMASizeOp::create(B, To, /*padded=*/true));
  });
}

Value Lookup::loadRow(Value Rows, Value Row) {
  SmallVector<int64_t> Shape(getShape(Rows));
  SmallVector<Value> Offsets(Shape.size(), getI32(0));
  Shape[0] = 1;
  Offsets[0] = Row;
  return emitReshape(B, emitLoad(B, Rows, Shape, Offsets), RowShape);
}

void Lookup::storeRow(Value X, Value Rows, Value Row) {
  SmallVector<int64_t> Shape(getShape(Rows));
  SmallVector<Value> Offsets(Shape.size(), getI32(0));
  Shape[0] = 1;
  Offsets[0] = Row;
  emitStore(B, emitReshape(B, X, Shape), Rows, Offsets);
}

Value Lookup::isInLane(Value Like, Value Column) {
  ArrayRef<int64_t> Shape = getShape(Like);
  return arith::CmpIOp::create(
      B, CmpIPredicate::eq, emitIota(B, Shape, Shape.size() - 1),
      emitBroadcast(B, apply<arith::AndIOp>(Column, NumLanes - 1), Shape));
}

void Lookup::gather(Value Result) {
  IndicesInSMEM = emitCopyToSMEM(B, Indices);
  if (Near != Table)
    moveBoxes(/*ToTable=*/false);
  Type Element = getElementTypeOrSelf(Result);
  Value Rows = ByElement ? createBuffer(B, B.getLoc(), {NumRows, NumLanes},
                                        B.getI32Type())
                         : Result;
  forEachRow([&](Value Row) {
    Value X = emitLoad(B, Near, RowShape, getOffsets(locateRow(Row), Row));
    storeRow(ByElement ? convertToWords(B, X) : X, Rows, Row);
  });
  if (!ByElement)
    return;
  Value Words = emitLoad(B, Rows, getShape(Rows));
  Value Columns = emitReshape(B, locateAll().Coordinates.back(), {NumRows, 1});
  Words = arith::SelectOp::create(B, isInLane(Words, Columns), Words,
                                  emitSplat(B, Words.getType(), 0));
  Words = vector::MultiDimReductionOp::create(
      B, vector::CombiningKind::ADD, Words,
      emitSplat(B, VectorType::get(NumRows, B.getI32Type()), 0),
      ArrayRef<int64_t>{1});
  emitStore(B, convertFromWords(B, Words, Element), Result);
}

Lookup::Target Lookup::findTarget(Value Row) {
  if (!Distances) {
    Position At = locateRow(Row);
    SmallVector<Value> Offsets = getOffsets(At, Row);
    return {Near, Offsets, Offsets, At};
  }
  Value Word =
      memref::LoadOp::create(B, Distances, emitIndices(B, Distances, Row));
  Value Bytes = apply<arith::AndIOp>(Word, -2);
  Value First =
      arith::ShRUIOp::create(B, Bytes, getI32(llvm::Log2_32(RowBytes)),
                             /*isExact=*/true);
  Value View =
      tpu::ViewOp::create(B, cast<MemRefType>(Table.getType()).clone(RowShape),
                          Table, First, getViewedTileRows(Table, Indices));
  return {View,
          {},
          {Bytes},
          {{}, arith::CmpIOp::create(B, CmpIPredicate::eq, Word, Bytes)}};
}

/// Loads all the rows before it stores any. One that repeats an earlier row
/// takes that one's result instead.
void Lookup::updateRows(Value First, int64_t Count, Value Updates,
                        function_ref<Value(Value, Value)> Combine) {
  SmallVector<std::pair<Target, Value>, 0> Results;
  for (int64_t Number : llvm::seq(Count)) {
    Value Row = apply<arith::AddIOp>(First, Number);
    Target To = findTarget(Row);
    Value Old = emitLoad(B, To.Buffer, RowShape, To.Offsets);
    for (const auto &[Earlier, Result] : Results) {
      Value Same = emitSplat(B, B.getI1Type(), 1);
      for (auto [X, Y] : llvm::zip_equal(Earlier.Identity, To.Identity))
        Same = B.createOrFold<arith::AndIOp>(
            B.createOrFold<arith::CmpIOp>(CmpIPredicate::eq, X, Y), Same);
      Old = arith::SelectOp::create(B, Same, Result, Old);
    }
    Value New = Combine(Old, loadRow(Updates, Row));
    if (ByElement)
      New = arith::SelectOp::create(B, isInLane(Old, To.At.Coordinates.back()),
                                    New, Old);
    Results.emplace_back(To,
                         arith::SelectOp::create(B, To.At.Inside, New, Old));
  }
  for (const auto &[To, Result] : Results)
    emitStore(B, Result, To.Buffer, To.Offsets);
}

void Lookup::scatter(Value Updates, function_ref<Value(Value, Value)> Combine) {
  if (Near == Table && !ByElement &&
      (getLayout(Table).getPacking() == 1 || NumIndexed + 1 < getRank(Table))) {
    Value Bytes =
        apply<arith::MulIOp>(emitMemoryRows(B, Table, Indices), RowBytes);
    Distances =
        emitList(B, arith::SelectOp::create(B, locateAll().Inside, Bytes,
                                            apply<arith::AddIOp>(Bytes, 1)));
  } else {
    IndicesInSMEM = emitCopyToSMEM(B, Indices);
  }
  if (Near != Table) {
    shareSlots();
    moveBoxes(/*ToTable=*/false);
  }
  if (ByElement) {
    Value Column = emitReshape(B, emitLoad(B, Updates, NumRows), {NumRows, 1});
    Updates = createBuffer(B, B.getLoc(), {NumRows, NumLanes},
                           getElementTypeOrSelf(Updates));
    emitStore(B, emitBroadcast(B, Column, getShape(Updates)), Updates);
  }
  // A short row would mostly wait for the store before it to land.
  int64_t Together = countRegisters(llvm::product_of(RowShape)) <= 2
                         ? std::gcd(NumRows, Tuning::MaxUpdatedTogether)
                         : 1;
  forEachRow(
      [&](Value First) { updateRows(First, Together, Updates, Combine); },
      Together);
  if (Near != Table)
    moveBoxes(/*ToTable=*/true);
}

void emitGather(KernelBuilder &B, Value Table, Value Indices, Value Result) {
  Lookup(B, Table, Indices).gather(Result);
}

Value emitListedRows(KernelBuilder &B, Value Table, Value Indices,
                     Value Result) {
  Value Rows = emitMemoryRows(B, Table, Indices);
  Rows = arith::MulIOp::create(
      B, Rows, emitSplat(B, Rows.getType(), RowBytes / DmaUnitBytes));
  return tpu::ListedRowsOp::create(
      B,
      cast<MemRefType>(Table.getType())
          .clone(getShape(Result), getMemoryType(Result)),
      Table, emitList(B, Rows), getViewedTileRows(Table, Indices));
}

void emitScatter(KernelBuilder &B, Value Table, Value Indices, Value Updates,
                 function_ref<Value(Value, Value)> Combine) {
  Lookup(B, Table, Indices).scatter(Updates, Combine);
}

} // namespace tile::stablehlo
