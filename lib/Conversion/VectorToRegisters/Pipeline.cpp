//===- Pipeline.cpp - Loops around matrix products ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A product runs in a software pipeline over chunks of its rows. The nests
// after it join that pipeline while each row depends only on the same row of
// what came before, as in attention. The matrix units then stay busy while the
// other units work on earlier chunks.
//
//===----------------------------------------------------------------------===//

#include "Pipeline.h"
#include "MatrixProduct.h"
#include "Planner.h"
#include "tile/Cost/Tuning.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <map>

using namespace mlir;
using namespace tile;
using namespace tile::vreg;
using llvm::divideCeilSigned;

namespace {
/// How some statements use memory, row by row.
class RowFootprint {
public:
  /// Rows are numbered by the first \p NumRowDims dimensions longer than 1.
  explicit RowFootprint(unsigned NumRowDims) : NumRowDims(NumRowDims) {}

  void addReads(const Expr *Input, bool IsByRows = true);
  void addStatements(const Nest &Owner);

  enum class Dependence { None, ByRows, Other };
  Dependence getDependence(const RowFootprint &Other) const;

private:
  struct Usage {
    /// Null unless each row keeps to the slice of this that the axes give it.
    const Buffer *Storage;
    SmallVector<MemoryAxis, 2> Axes;
    bool IsWritten;

    bool hasSameRows(const Usage &Other) const {
      return Storage && Storage == Other.Storage && Axes == Other.Axes;
    }
  };

  void add(const Buffer *Storage, const AxisList &Axes, ArrayRef<int64_t> Sizes,
           bool IsWritten);

  unsigned NumRowDims;
  DenseMap<Value, Usage> Uses;
};

/// Nests that share a pipeline.
class Chain {
public:
  Chain(RegisterBuilder &B, const Nest &First);

  /// Fails if \p Next cannot run row by row with the others.
  bool tryAppend(const Nest &Next);
  /// Drops the nests at the end that run faster in loops of their own, or that
  /// would make too much code.
  void trim();
  bool isIndependentOf(const Nest &Later) const;

  ArrayRef<const Nest *> getNests() const { return Nests; }
  /// Plans for the first product's chunks to have \p Width columns.
  Timetable plan(int64_t Width, const Workload &Work) const;

private:
  /// A product's pushes come before the rest of its nest.
  struct Footprints {
    RowFootprint Pushes, Rest;
  };

  bool hasSameRows(const Nest &Next) const;
  Footprints findFootprints(const Nest &Next) const;
  Task describe(const Nest &Next) const;
  int64_t estimateAlone(Task Single) const;

  RegisterBuilder &B;
  const MatrixProduct &Head;
  PipelineMachine Target;
  Workload Whole;
  Shape RowShape;
  SmallVector<const Nest *> Nests;
  SmallVector<Footprints, 0> Uses;
  SmallVector<Task, 0> Tasks;
};

/// A box of the first product's result: every batch, and a range of rows and
/// of columns.
struct Section {
  int64_t Batches, FirstRow, Rows, FirstColumn, ColumnSteps, Width;
};

class PipelineEmitter {
public:
  PipelineEmitter(Planner &P, ArrayRef<const Nest *> Nests,
                  const Timetable &Table, const Section &Box);
  void emit();

private:
  /// A pass, and the trip that runs it.
  struct Turn {
    const Event *First;
    LinearIndex Trip;

    bool operator==(const Turn &Other) const = default;
  };

  Chunk getChunk(const LinearIndex &Number) const;
  bool isActive(const Event &Now, const LinearIndex &Trip) const;
  std::optional<Turn> findNextTurn(const Event &Now, LinearIndex Trip) const;
  void discardStaged();
  void startPass(const Turn &Now);
  void push(const Event &Now, const LinearIndex &Trip);
  void run(const Event &Now, const Chunk &Rows);
  void emitTrip(const LinearIndex &Trip);

  RegisterBuilder &B;
  ArrayRef<const Nest *> Nests;
  const Timetable &Table;
  Section Box;
  int64_t RowSteps, NumChunks;
  std::map<unsigned, ProductEmitter> Products;
  /// The pass whose weights the units are given, and have not yet latched.
  std::optional<Turn> Staged;
  bool HasLatched = false;
  /// By task and row, the bodies that hold the results of Start events.
  std::map<std::pair<unsigned, int64_t>, NestBody> Started;
};
} // namespace

void RowFootprint::add(const Buffer *Storage, const AxisList &Axes,
                       ArrayRef<int64_t> Sizes, bool IsWritten) {
  Usage Use{Storage, {}, IsWritten};
  for (auto [Axis, Size] : llvm::zip_equal(Axes, Sizes)) {
    if (Size == 1 || Use.Axes.size() == NumRowDims)
      continue;
    if (!Axis)
      Use.Storage = nullptr;
    Use.Axes.push_back(Axis.value_or(MemoryAxis()));
  }
  Usage &Known = Uses.try_emplace(Storage->getRoot(), Use).first->second;
  Known.IsWritten |= IsWritten;
  if (!Known.hasSameRows(Use))
    Known.Storage = nullptr;
}

void RowFootprint::addReads(const Expr *Input, bool IsByRows) {
  for (const BufferUse &Read : Input->getReads()) {
    add(Read.Storage, Read.Axes, Input->getShape(), /*IsWritten=*/false);
    if (!IsByRows)
      Uses[Read.Storage->getRoot()].Storage = nullptr;
  }
}

void RowFootprint::addStatements(const Nest &Owner) {
  for (const Statement &Next : Owner.getStatements()) {
    add(Next.Target.Storage, Next.Target.getAxes(), Next.Target.Map.getShape(),
        /*IsWritten=*/true);
    for (const Expr *Input : {Next.Source, Next.Mask})
      if (Input)
        addReads(Input);
  }
}

RowFootprint::Dependence
RowFootprint::getDependence(const RowFootprint &Other) const {
  Dependence Result = Dependence::None;
  for (const auto &[Root, Use] : Other.Uses) {
    auto Mine = Uses.find(Root);
    if (Mine == Uses.end() || !(Use.IsWritten || Mine->second.IsWritten))
      continue;
    if (!Use.hasSameRows(Mine->second))
      return Dependence::Other;
    Result = Dependence::ByRows;
  }
  return Result;
}

static PipelineMachine describeMachine(RegisterBuilder &B) {
  const Generation &Chip = B.getGeneration();
  bool Accumulates = B.has(Feature::MxuAccumulators);
  return {Chip.MatrixUnits, B.getCosts().getMatrixLatency(),
          Accumulates ? Chip.MatrixAccumulators
                      : Chip.MatrixQueueDepth * RegisterWidth / Chip.MatrixEdge,
          Chip.ValuSlots};
}

/// The length of a nest's rows.
static int64_t getWidth(const Nest &Owner) {
  const RegisterLayout &Layout = Owner.getLayout();
  return Layout.getLaneDim() ? Layout.getShape().back() : 1;
}

Chain::Chain(RegisterBuilder &B, const Nest &First)
    : B(B), Head(*First.getProduct()), Target(describeMachine(B)),
      Whole{Head.Sizes[RowDim], Head.Sizes[BatchDim]},
      RowShape(dropUnitDims(ArrayRef(Head.Sizes).drop_back())), Nests{&First},
      Uses{findFootprints(First)}, Tasks{describe(First)} {}

bool Chain::hasSameRows(const Nest &Next) const {
  if (!Head.coversRows() || Head.Sizes[RowDim] == 1)
    return false;
  if (const MatrixProduct *Product = Next.getProduct())
    return Product->coversRows() && ArrayRef(Product->Sizes).drop_back() ==
                                        ArrayRef(Head.Sizes).drop_back();
  ArrayRef<int64_t> Sizes = Next.getLayout().getShape();
  OptionalDim Lanes = Next.getLayout().getLaneDim();
  return !Next.isDriven() && (!Lanes || *Lanes + 1 == Sizes.size()) &&
         Sizes.drop_back(Lanes ? 1 : 0) == ArrayRef(RowShape);
}

Chain::Footprints Chain::findFootprints(const Nest &Next) const {
  Footprints Found{RowFootprint(RowShape.size()),
                   RowFootprint(RowShape.size())};
  Found.Rest.addStatements(Next);
  if (const MatrixProduct *Product = Next.getProduct()) {
    Found.Pushes.addReads(Product->Lhs.Matrices);
    Found.Pushes.addReads(Product->Rhs.Matrices, /*IsByRows=*/false);
  }
  if (const Nest *Feeder = Next.getFeeder())
    Found.Pushes.addStatements(*Feeder);
  return Found;
}

Task Chain::describe(const Nest &Next) const {
  if (const MatrixProduct *Product = Next.getProduct())
    return describeProduct(B, Next, Product->ChunkWidth);

  return {RegisterHeight * Next.getPacking(),
          divideCeilSigned(getWidth(Next), RegisterWidth) * Next.getCost(),
          Next.crossesLanes() ? B.getTiming("xlu.push.max.f32").Latency : 0};
}

int64_t Chain::estimateAlone(Task Single) const {
  Single.Needs.clear();
  if (Single.Product)
    return Timetable::choose(Single, Target, Whole).estimateCycles(Whole);
  return estimatePlainCycles(Single, Target, Whole);
}

bool Chain::tryAppend(const Nest &Next) {
  if (Nests.size() == Tuning::MaxPipelinedNests || !hasSameRows(Next))
    return false;
  using Dependence = RowFootprint::Dependence;
  Footprints Mine = findFootprints(Next);
  auto GetDependence = [&](const RowFootprint &Earlier) {
    return std::max(Earlier.getDependence(Mine.Pushes),
                    Earlier.getDependence(Mine.Rest));
  };
  Task Added = describe(Next);

  for (auto [Number, Earlier] : llvm::enumerate(Uses)) {
    Dependence OnRest = GetDependence(Earlier.Rest);
    Dependence Link = std::max(OnRest, GetDependence(Earlier.Pushes));
    if (Link == Dependence::Other)
      return false;
    if (Link == Dependence::ByRows)
      Added.Needs.push_back({unsigned(Number), OnRest == Dependence::None});
  }

  Tasks.push_back(std::move(Added));

  Nests.push_back(&Next);
  Uses.push_back(std::move(Mine));
  return true;
}

void Chain::trim() {
  size_t Best = 1;
  int64_t Apart = estimateAlone(Tasks.front()), BestGain = 0;
  for (size_t Count : llvm::seq_inclusive<size_t>(2, Tasks.size())) {
    Apart += estimateAlone(Tasks[Count - 1]);
    Timetable Together =
        Timetable::choose(ArrayRef(Tasks).take_front(Count), Target, Whole);
    int64_t Gain = Apart - Together.estimateCycles(Whole);
    if (Together.isAffordable(Whole) && Gain >= BestGain)
      std::tie(Best, BestGain) = std::pair(Count, Gain);
  }
  Nests.truncate(Best);
  Uses.truncate(Best);
  Tasks.truncate(Best);
}

bool Chain::isIndependentOf(const Nest &Later) const {
  return llvm::all_of(Nests, [&](const Nest *Earlier) {
    return Earlier->isIndependentOf(Later);
  });
}

Timetable Chain::plan(int64_t Width, const Workload &Work) const {
  SmallVector<Task, 0> Narrowed = Tasks;
  Narrowed.front() = describeProduct(B, *Nests.front(), Width);
  return Timetable::choose(Narrowed, Target, Work);
}

PipelineEmitter::PipelineEmitter(Planner &P, ArrayRef<const Nest *> Nests,
                                 const Timetable &Table, const Section &Box)
    : B(P.getBuilder()), Nests(Nests), Table(Table), Box(Box),
      RowSteps(divideCeilSigned(Box.Rows, Table.getRows())),
      NumChunks(Box.Batches * RowSteps * Box.ColumnSteps) {
  for (auto [Number, Next] : llvm::enumerate(Nests))
    if (const MatrixProduct *Product = Next->getProduct())
      Products.try_emplace(Number, P, *Next,
                           Number == 0 ? Box.Width : Product->ChunkWidth, Table,
                           Number);
}

/// A number past the last chunk still has weights, which a loop stages in vain.
Chunk PipelineEmitter::getChunk(const LinearIndex &Number) const {
  IndexTable &Indices = B.getIndices();
  LinearIndex Line = Indices.floorDiv(Number, Box.ColumnSteps);
  Chunk Rows{Number, 0, Line,
             Indices.mod(Number, Box.ColumnSteps) * Box.Width + Box.FirstColumn,
             Table.getRows()};
  if (Box.Batches > 1) {
    Rows.Batch = Indices.mod(Indices.floorDiv(Line, RowSteps), Box.Batches);
    Rows.Row = Indices.mod(Line, RowSteps);
  }
  if (Rows.Row == RowSteps - 1)
    Rows.Height = Box.Rows - (RowSteps - 1) * Table.getRows();
  Rows.Row = Rows.Row * Table.getRows() + Box.FirstRow;
  return Rows;
}

/// The loop has only trips in which every event has a chunk.
bool PipelineEmitter::isActive(const Event &Now,
                               const LinearIndex &Trip) const {
  int64_t Number = Trip.getConstant() - Now.Lag;
  return !Trip.isConstant() || (Number >= 0 && Number < NumChunks);
}

std::optional<PipelineEmitter::Turn>
PipelineEmitter::findNextTurn(const Event &Now, LinearIndex Trip) const {
  ArrayRef<Event> Events = Table.getEvents();
  ArrayRef<Event> Rest(&Now + 1, Events.end());
  for (; Trip != NumChunks + Table.getMaxLag(); Trip = Trip + 1, Rest = Events)
    for (const Event &Next : Rest)
      if (Next.Kind == Event::Push && Next.Row == 0 && isActive(Next, Trip))
        return Turn{&Next, Trip};
  return std::nullopt;
}

void PipelineEmitter::discardStaged() {
  if (std::optional<Turn> Unused = std::exchange(Staged, std::nullopt))
    Products.at(Unused->First->Task).latch(Unused->First->Pass);
}

void PipelineEmitter::startPass(const Turn &Now) {
  const Event &First = *Now.First;
  const ProductEmitter &Product = Products.at(First.Task);
  if (Staged != Now) {
    discardStaged();
    Product.stage(getChunk(Now.Trip - First.Lag), First.Pass);
  }
  Product.latch(First.Pass);
  HasLatched = true;
  Staged = Table.doWeightsStay() ? std::nullopt : findNextTurn(First, Now.Trip);
}

/// Each push of rows is followed by a share of the next pass's weights.
void PipelineEmitter::push(const Event &Now, const LinearIndex &Trip) {
  if (Now.Row == 0 && !(Table.doWeightsStay() && HasLatched))
    startPass({&Now, Trip});
  auto Stage = [&](int64_t Part, int64_t Parts) {
    if (!Staged)
      return;
    const Event &Next = *Staged->First;
    Products.at(Next.Task).stage(getChunk(Staged->Trip - Next.Lag), Next.Pass,
                                 Part, Parts);
  };
  Products.at(Now.Task).push(getChunk(Trip - Now.Lag), Now, Stage);
}

void PipelineEmitter::run(const Event &Now, const Chunk &Rows) {
  const Nest &Owner = *Nests[Now.Task];
  int64_t Height =
      std::min(Rows.Height - Now.Row, RegisterHeight * Owner.getPacking());
  if (Height <= 0)
    return;
  Shape Sizes = Nests.front()->getProduct()->Sizes;
  Sizes[ColumnDim] = getWidth(Owner);
  auto Code =
      Started.try_emplace({Now.Task, Now.Row}, B, /*CoversRows=*/true).first;
  Code->second.runOnRows(Owner, Sizes, {Rows.Batch, Rows.Row + Now.Row, 0},
                         Height, Sizes[ColumnDim], Now.Kind == Event::Start);
  if (Now.Kind == Event::Run)
    Started.erase(Code);
}

void PipelineEmitter::emitTrip(const LinearIndex &Trip) {
  for (const Event &Now : Table.getEvents()) {
    if (!isActive(Now, Trip))
      continue;
    ScopedLocation Scope(B, Nests[Now.Task]->getLoc());
    if (Now.Kind == Event::Push)
      push(Now, Trip);
    else if (Now.Kind == Event::Pop)
      Products.at(Now.Task).pop(getChunk(Trip - Now.Lag), Now);
    else
      run(Now, getChunk(Trip - Now.Lag));
    // Keeping in registers what events pass in memory would only spill it.
    B.keepAccessesApart();
  }
}

void PipelineEmitter::emit() {
  // The first trip stages its own weights, and a short chunk has its own code.
  int64_t First = std::max<int64_t>(Table.getMaxLag(), 1);
  int64_t Count = Box.Rows % Table.getRows() ? NumChunks - 1 : NumChunks;
  Count -= First;
  for (int64_t Trip = 0; Trip < NumChunks + Table.getMaxLag(); ++Trip) {
    if (Trip != First || Count < 2) {
      emitTrip(Trip);
      continue;
    }
    B.loop(Count, [&](const LinearIndex &Index) {
      if (Staged)
        Staged->Trip = Index + First;
      emitTrip(Index + First);
    });
    Trip += Count - 1;
    if (Staged)
      Staged->Trip = Trip + 1;
  }
  discardStaged();
}

/// Only a pipeline's last chunk can be short, so short chunks that come
/// repeatedly get a pipeline of their own.
static void emitColumns(Planner &P, const Chain &Work, Section Box) {
  int64_t Repeats = Box.Batches * Box.ColumnSteps;
  for (int64_t End = Box.Rows; Box.FirstRow < End; Box.FirstRow += Box.Rows) {
    Box.Rows = End - Box.FirstRow;
    Timetable Table = Work.plan(Box.Width, {Box.Rows, Repeats});
    if (Repeats > 1)
      Box.Rows -= Box.Rows % Table.getRows();
    PipelineEmitter(P, Work.getNests(), Table, Box).emit();
  }
}

size_t vreg::emitPipeline(Planner &P, ArrayRef<Nest> Nests) {
  RegisterBuilder &B = P.getBuilder();
  Chain Work(B, Nests.front());
  // An independent nest may prepare weights for a product that can still join.
  for (const Nest &Next : Nests.drop_front())
    if (!Work.tryAppend(Next) &&
        (Next.getProduct() || !Work.isIndependentOf(Next)))
      break;
  Work.trim();
  Nests = ArrayRef(Nests.begin(), Work.getNests().back() + 1);
  for (const Nest &Next : Nests)
    if (!llvm::is_contained(Work.getNests(), &Next))
      Next.emit(B);

  const MatrixProduct &Head = *Nests.front().getProduct();
  for (const Nest *Member : Work.getNests())
    Member->initializeTotals(B, Head.coversRows());
  ScopedLocation Scope(B, Nests.front().getLoc());
  int64_t Batches = Head.Sizes[BatchDim], Rows = Head.Sizes[RowDim];
  int64_t Columns = Head.Sizes[ColumnDim], Width = Head.ChunkWidth;
  emitColumns(P, Work, {Batches, 0, Rows, 0, Columns / Width, Width});
  if (int64_t Rest = Columns % Width)
    emitColumns(P, Work, {Batches, 0, Rows, Columns - Rest, 1, Rest});
  return Nests.size();
}
