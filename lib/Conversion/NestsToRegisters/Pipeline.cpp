//===- Pipeline.cpp - The loops of a pipeline -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Product.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/Nest/Analysis/Chain.h"
#include <map>

using namespace mlir;
using namespace tile;
using namespace tile::nest;
using llvm::divideCeilSigned;

namespace {
class PipelineEmitter {
public:
  PipelineEmitter(NestBuilder &B, const Chain &Work, const Timetable &Table,
                  SectionAttr Box);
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

  NestBuilder &B;
  ArrayRef<const LoopNest *> Nests;
  const Timetable &Table;
  SectionAttr Box;
  Shape Sizes;
  int64_t RowSteps, NumChunks;
  std::map<unsigned, ProductEmitter> Products;
  /// The pass whose weights the units are given, and have not yet latched.
  std::optional<Turn> Staged;
  bool HasLatched = false;
};
} // namespace

PipelineEmitter::PipelineEmitter(NestBuilder &B, const Chain &Work,
                                 const Timetable &Table, SectionAttr Box)
    : B(B), Nests(Work.getNests()), Table(Table), Box(Box),
      Sizes(Work.getSizes()),
      RowSteps(divideCeilSigned(Box.getRows(), Table.getRows())),
      NumChunks(Sizes[BatchDim] / Table.getMatrices() * RowSteps *
                Box.getSteps()) {
  for (auto [Number, Next] : llvm::enumerate(Nests))
    if (ProductOp Product = Next->getProduct())
      Products.try_emplace(Number, B, *Next,
                           Number == 0 ? Box.getWidth() : Product.getWidth(),
                           Table, Number);
}

Chunk PipelineEmitter::getChunk(const LinearIndex &Number) const {
  IndexTable &Indices = B.getIndices();
  LinearIndex Line = Indices.floorDiv(Number, Box.getSteps());
  Chunk Rows{Number,
             0,
             Line,
             Indices.mod(Number, Box.getSteps()) * Box.getWidth() +
                 Box.getColumn(),
             Table.getRows(),
             Table.getPitch(),
             Table.getMatrices()};
  if (Sizes[BatchDim] > 1) {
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
    // A loop stages weights in vain for the chunk after the last.
    Chunk Coming = getChunk(Staged->Trip - Next.Lag);
    IndexTable &Indices = B.getIndices();
    Coming.Batch = Indices.mod(Indices.floorDiv(Coming.Batch, Coming.Matrices),
                               Sizes[BatchDim] / Coming.Matrices) *
                   Coming.Matrices;
    Products.at(Next.Task).stage(Coming, Next.Pass, Part, Parts);
  };
  Products.at(Now.Task).push(getChunk(Trip - Now.Lag), Now, Stage);
}

void PipelineEmitter::run(const Event &Now, const Chunk &Rows) {
  const LoopNest &Owner = *Nests[Now.Task];
  auto [Origin, Left] = Rows.locate(Now.Row);
  Origin[ColumnDim] = 0;
  int64_t Height = std::min(Left, RegisterHeight * Owner.getPacking());
  if (Height <= 0)
    return;
  Shape Extents = Sizes;
  Extents[ColumnDim] = getWidth(Owner);
  NestBody(B, /*CoversRows=*/true)
      .runOnRows(Owner, Extents, Origin, Height, Extents[ColumnDim]);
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
  int64_t Count = Box.getRows() % Table.getRows() ? NumChunks - 1 : NumChunks;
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
  B.takeAccumulators(Table.getNumStrips() +
                     (NumChunks - 1) * Table.getStripsPerTrip());
}

LogicalResult nest::emitPipeline(NestBuilder &B, PipelineOp Op) {
  std::vector<LoopNest> Nests;
  for (LoopsOp Loops : Op.getNests().getOps<LoopsOp>())
    Nests.emplace_back(Loops, B.getAnalysis());
  if (!Chain::canStart(Nests.front()))
    return Op.emitOpError("must start with a nest that has rows");
  Chain Work(Nests.front(), B.getTarget());
  for (const LoopNest &Next : llvm::drop_begin(Nests))
    if (llvm::Error Obstacle = Work.append(Next))
      return Next.getOp().emitOpError("cannot join the nests before it: ")
             << llvm::toString(std::move(Obstacle));

  auto Boxes = llvm::to_vector(Op.getSections().getAsRange<SectionAttr>());
  SmallVector<Timetable, 2> Tables;
  int64_t RingRows = RegisterWidth;
  for (SectionAttr Box : Boxes) {
    if (Work.getSizes()[BatchDim] % Box.getMatrices() != 0)
      return Op.emitOpError("has chunks that do not divide its batch");
    const Timetable &Table = Tables.emplace_back(
        Work.getTasks(Box.getWidth()), B.getCosts().getPipelineMachine(),
        Box.getChunk(),
        Workload{Box.getRows(), Work.getSizes()[BatchDim] * Box.getSteps()},
        Box.getMatrices());
    RingRows =
        std::max<int64_t>(RingRows, llvm::PowerOf2Ceil((Table.getMaxLag() + 1) *
                                                       Table.getRows()));
  }
  for (const Buffer *Passed : Work.getPassedRows())
    if (Passed->getLayout().getSizeInBytes() * Tuning::WholeScratchShare >
            int64_t(B.getTarget().getGeneration().getMemoryBytes(VMEM)) &&
        Passed->getLayout().getShape().front() > RingRows)
      B.getMemory(Passed, RingRows);

  for (const LoopNest &Member : Nests)
    initializeTotals(B, Member, Work.coversRows());
  ScopedLocation Scope(B, Op.getLoc());
  for (auto [Box, Table] : llvm::zip_equal(Boxes, Tables))
    PipelineEmitter(B, Work, Table, Box).emit();
  return success();
}
