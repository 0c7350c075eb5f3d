//===- Pipeline.cpp - The loops of a pipeline -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Product.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/Nest/Analysis/Relay.h"
#include <deque>
#include <map>

using namespace mlir;
using namespace tile;
using namespace tile::nest;
using llvm::divideCeilSigned;

namespace {
/// The work of one chain on one section.
struct Leg {
  Leg(NestBuilder &B, const Chain &Work, const Timetable &Table,
      SectionAttr Box, int64_t Start);

  const Chain &Work;
  SectionAttr Box;
  int64_t RowSteps;
  /// The numbers of its first chunk, and of that after its last.
  int64_t Start, End;
  std::map<unsigned, ProductEmitter> Products;
};

class PipelineEmitter {
public:
  PipelineEmitter(NestBuilder &B, const Timetable &Table)
      : B(B), Table(Table) {}

  void addLeg(const Chain &Work, SectionAttr Box, int64_t Start) {
    Legs.emplace_back(B, Work, Table, Box, Start);
  }
  void emit();

private:
  /// An event, and the trip that runs it.
  struct Turn {
    const Event *What;
    LinearIndex Trip;
    const Leg *Owner;

    const ProductEmitter &getProduct() const {
      return Owner->Products.at(What->Task);
    }
    bool operator==(const Turn &Other) const = default;
  };

  Chunk getChunk(const Turn &Now) const;
  std::optional<Turn> findTurn(const Event &Now, const LinearIndex &Trip) const;
  std::optional<Turn> findNextPass(const Turn &Now) const;
  void discardStaged();
  void startPass(const Turn &Now);
  void push(const Turn &Now);
  void run(const Turn &Now);
  void emitTrip(const LinearIndex &Trip);
  void emitLoop(const Leg &Steady, int64_t First, int64_t Count);

  NestBuilder &B;
  const Timetable &Table;
  std::deque<Leg> Legs;
  /// The leg whose loop is being emitted.
  const Leg *Looping = nullptr;
  /// The pass whose weights the units are given, and have not yet latched.
  std::optional<Turn> Staged;
  bool HasLatched = false;
};
} // namespace

Leg::Leg(NestBuilder &B, const Chain &Work, const Timetable &Table,
         SectionAttr Box, int64_t Start)
    : Work(Work), Box(Box),
      RowSteps(divideCeilSigned(Box.getRows(), Table.getRows())), Start(Start),
      End(Start + Work.getSizes()[BatchDim] / Table.getMatrices() * RowSteps *
                      Box.getSteps()) {
  for (auto [Number, Next] : llvm::enumerate(Work.getNests()))
    if (ProductOp Product = Next->getProduct())
      Products.try_emplace(Number, B, *Next,
                           Number == 0 ? Box.getWidth() : Product.getWidth(),
                           Table, Number);
}

Chunk PipelineEmitter::getChunk(const Turn &Now) const {
  IndexTable &Indices = B.getIndices();
  SectionAttr Box = Now.Owner->Box;
  int64_t RowSteps = Now.Owner->RowSteps;
  LinearIndex Number = Now.Trip - Now.What->Lag,
              Own = Number - Now.Owner->Start;
  LinearIndex Line = Indices.floorDiv(Own, Box.getSteps());
  Chunk Rows{Number,
             0,
             Line,
             Indices.mod(Own, Box.getSteps()) * Box.getWidth() +
                 Box.getColumn(),
             Table.getRows(),
             Table.getPitch(),
             Table.getMatrices()};
  if (Now.Owner->Work.getSizes()[BatchDim] > 1) {
    Rows.Batch = Indices.floorDiv(Line, RowSteps);
    // In this form the quotient cancels from most addresses, so the back end
    // can tell the chunks apart.
    Rows.Row = Line - Rows.Batch * RowSteps;
    Rows.Batch = Rows.Batch * Rows.Matrices;
  }
  if (Rows.Row == RowSteps - 1)
    Rows.Height = Box.getRows() - (RowSteps - 1) * Table.getRows();
  Rows.Row = Rows.Row * Table.getRows() + Box.getRow();
  return Rows;
}

/// A loop has only trips in which every event has a chunk of one leg.
std::optional<PipelineEmitter::Turn>
PipelineEmitter::findTurn(const Event &Now, const LinearIndex &Trip) const {
  if (!Trip.isConstant())
    return Turn{&Now, Trip, Looping};
  int64_t Number = Trip.getConstant() - Now.Lag;
  auto Owner = llvm::partition_point(
      Legs, [&](const Leg &Next) { return Next.End <= Number; });
  if (Owner == Legs.end() || Number < Owner->Start)
    return std::nullopt;
  return Turn{&Now, Trip, &*Owner};
}

std::optional<PipelineEmitter::Turn>
PipelineEmitter::findNextPass(const Turn &Now) const {
  ArrayRef<Event> Events = Table.getEvents();
  ArrayRef<Event> Rest(Now.What + 1, Events.end());
  for (LinearIndex Trip = Now.Trip; Trip != Legs.back().End + Table.getMaxLag();
       Trip = Trip + 1, Rest = Events)
    for (const Event &Next : Rest)
      if (Next.Kind == Event::Push && Next.Row == 0)
        if (std::optional<Turn> Found = findTurn(Next, Trip))
          return Found;
  return std::nullopt;
}

void PipelineEmitter::discardStaged() {
  if (std::optional<Turn> Unused = std::exchange(Staged, std::nullopt))
    Unused->getProduct().latch(Unused->What->Pass);
}

void PipelineEmitter::startPass(const Turn &Now) {
  if (Staged != Now) {
    discardStaged();
    Now.getProduct().stage(getChunk(Now), Now.What->Pass);
  }
  Now.getProduct().latch(Now.What->Pass);
  HasLatched = true;
  Staged = Table.doWeightsStay() ? std::nullopt : findNextPass(Now);
}

/// Each push of rows is followed by a share of the next pass's weights.
void PipelineEmitter::push(const Turn &Now) {
  if (Now.What->Row == 0 && !(Table.doWeightsStay() && HasLatched))
    startPass(Now);
  auto Stage = [&](int64_t Part, int64_t Parts) {
    if (!Staged)
      return;
    // A loop stages weights in vain for the chunk after the last.
    Chunk Coming = getChunk(*Staged);
    IndexTable &Indices = B.getIndices();
    int64_t Batches = Staged->Owner->Work.getSizes()[BatchDim];
    Coming.Batch = Indices.mod(Indices.floorDiv(Coming.Batch, Coming.Matrices),
                               Batches / Coming.Matrices) *
                   Coming.Matrices;
    Staged->getProduct().stage(Coming, Staged->What->Pass, Part, Parts);
  };
  Now.getProduct().push(getChunk(Now), *Now.What, Stage);
}

void PipelineEmitter::run(const Turn &Now) {
  const Chain &Work = Now.Owner->Work;
  const LoopNest &Owner = *Work.getNests()[Now.What->Task];
  auto [Origin, Left] = getChunk(Now).locate(Now.What->Row);
  Origin[ColumnDim] = 0;
  int64_t Height = std::min(Left, RegisterHeight * Owner.getPacking());
  if (Height <= 0)
    return;
  Shape Extents(Work.getSizes());
  Extents[ColumnDim] = getWidth(Owner);
  NestBody(B, /*CoversRows=*/true)
      .runOnRows(Owner, Extents, Origin, Height, Extents[ColumnDim]);
}

void PipelineEmitter::emitTrip(const LinearIndex &Trip) {
  for (const Event &Next : Table.getEvents()) {
    std::optional<Turn> Now = findTurn(Next, Trip);
    if (!Now)
      continue;
    ScopedLocation Scope(B, Now->Owner->Work.getNests()[Next.Task]->getLoc());
    if (Next.Kind == Event::Push)
      push(*Now);
    else if (Next.Kind == Event::Pop)
      Now->getProduct().pop(getChunk(*Now), Next);
    else
      run(*Now);
    // Keeping in registers what events pass in memory would only spill it.
    B.keepAccessesApart();
  }
}

void PipelineEmitter::emitLoop(const Leg &Steady, int64_t First,
                               int64_t Count) {
  Looping = &Steady;
  B.loop(Count, [&](const LinearIndex &Index) {
    if (Staged)
      Staged->Trip = Index + First;
    emitTrip(Index + First);
  });
  if (Staged)
    Staged->Trip = First + Count;
}

void PipelineEmitter::emit() {
  int64_t Trip = 0;
  for (const Leg &Next : Legs) {
    // The first trip stages its own weights, and a short chunk has its own
    // code.
    int64_t First = Next.Start + std::max<int64_t>(Table.getMaxLag(), 1);
    int64_t End = Next.End - (Next.Box.getRows() % Table.getRows() ? 1 : 0);
    if (End - First < 2)
      continue;
    for (; Trip < First; ++Trip)
      emitTrip(Trip);
    emitLoop(Next, First, End - First);
    Trip = End;
  }
  for (; Trip < Legs.back().End + Table.getMaxLag(); ++Trip)
    emitTrip(Trip);
  discardStaged();
  B.takeAccumulators(Table.getNumStrips() +
                     (Legs.back().End - 1) * Table.getStripsPerTrip());
}

namespace {
/// What the operation of a pipeline holds.
struct Contents {
  std::vector<LoopNest> Nests;
  std::optional<Chain> Work;
  SmallVector<SectionAttr, 2> Boxes;

  LogicalResult read(NestBuilder &B, PipelineOp Op);
  /// The \p Legs of a relay share the room for scratch that is no ring.
  void prepareScratch(NestBuilder &B, ArrayRef<Timetable> Tables,
                      int64_t Legs = 1) const;
};
} // namespace

LogicalResult Contents::read(NestBuilder &B, PipelineOp Op) {
  for (LoopsOp Loops : Op.getNests().getOps<LoopsOp>())
    Nests.emplace_back(Loops, B.getAnalysis());
  if (!Chain::canStart(Nests.front()))
    return Op.emitOpError("must start with a nest that has rows");
  Work.emplace(Nests.front(), B.getTarget());
  for (const LoopNest &Next : llvm::drop_begin(Nests))
    if (llvm::Error Obstacle = Work->append(Next))
      return Next.getOp().emitOpError("cannot join the nests before it: ")
             << llvm::toString(std::move(Obstacle));
  llvm::append_range(Boxes, Op.getSections().getAsRange<SectionAttr>());
  for (SectionAttr Box : Boxes)
    if (Work->getSizes()[BatchDim] % Box.getMatrices() != 0)
      return Op.emitOpError("has chunks that do not divide its batch");
  return success();
}

void Contents::prepareScratch(NestBuilder &B, ArrayRef<Timetable> Tables,
                              int64_t Legs) const {
  auto Capacity = int64_t(B.getTarget().getGeneration().getMemoryBytes(VMEM));
  SmallVector<const Buffer *> AllPassed = Work->getPassedRows();
  int64_t Total = 0;
  for (const Buffer *Passed : AllPassed)
    Total += Legs * Passed->getLayout().getSizeInBytes();
  for (const Buffer *Passed : AllPassed) {
    if (Passed->getLayout().getSizeInBytes() <=
            Capacity / Tuning::WholeScratchShare &&
        Total <= Capacity / Tuning::AllWholeScratchShare)
      continue;
    int64_t Rows = RegisterWidth;
    for (const Timetable &Table : Tables)
      Rows = std::max<int64_t>(
          Rows, llvm::PowerOf2Ceil(Work->countLiveRows(Passed, Table)));
    if (Passed->getLayout().getShape().front() > Rows)
      B.getMemory(Passed, Rows);
  }
  for (const LoopNest &Member : Nests)
    initializeTotals(B, Member, Work->coversRows());
}

static void emitSections(NestBuilder &B, const Contents &Only) {
  const Chain &Work = *Only.Work;
  SmallVector<Timetable, 0> Tables;
  for (SectionAttr Box : Only.Boxes)
    Tables.emplace_back(
        Work.getTasks(Box.getWidth()), B.getCosts().getPipelineMachine(),
        Box.getChunk(),
        Workload{Box.getRows(), Work.getSizes()[BatchDim] * Box.getSteps()},
        Box.getMatrices());
  Only.prepareScratch(B, Tables);
  for (auto [Box, Table] : llvm::zip_equal(Only.Boxes, Tables)) {
    PipelineEmitter Emitter(B, Table);
    Emitter.addLeg(Work, Box, 0);
    Emitter.emit();
  }
}

LogicalResult nest::emitPipelines(NestBuilder &B, ArrayRef<PipelineOp> Legs) {
  std::vector<Contents> All(Legs.size());
  for (auto [Own, Op] : llvm::zip_equal(All, Legs))
    if (failed(Own.read(B, Op)))
      return failure();
  ScopedLocation Scope(B, Legs.front()->getLoc());
  if (Legs.size() == 1) {
    emitSections(B, All.front());
    return success();
  }

  Relay Team(*All.front().Work);
  int64_t Rows = All.front().Boxes.front().getChunk();
  for (auto [Own, Op] : llvm::zip_equal(All, Legs)) {
    SectionAttr Box = Own.Boxes.front();
    if (Own.Boxes.size() != 1 || Box.getChunk() != Rows ||
        Box.getRows() != Own.Work->getSizes()[RowDim] ||
        Box.getRows() % Rows != 0)
      return Op->emitOpError("must have whole chunks of ") << Rows << " rows";
    if (Op == Legs.front())
      continue;
    if (llvm::Error Obstacle = Team.append(*Own.Work))
      return Op->emitOpError("cannot take over: ")
             << llvm::toString(std::move(Obstacle));
  }
  Timetable Table = Team.plan(B.getCosts().getPipelineMachine(), Rows);
  PipelineEmitter Emitter(B, Table);
  for (auto [Own, Start] : llvm::zip_equal(All, Team.findStarts(Table))) {
    Own.prepareScratch(B, Table, std::ssize(Legs));
    Emitter.addLeg(*Own.Work, Own.Boxes.front(), Start);
  }
  Emitter.emit();
  return success();
}
