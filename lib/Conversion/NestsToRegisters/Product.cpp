//===- Product.cpp - Pushes and pops of a product -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Operands are computed as they are pushed. Results of units that differ only
// along K are added as they are popped, and go straight to the statements that
// use the product.
//
//===----------------------------------------------------------------------===//

#include "Product.h"
#include "tile/Dialect/Nest/Analysis/Chain.h"
#include <algorithm>

using namespace mlir;
using namespace tile;
using namespace tile::nest;
using llvm::divideCeilSigned;
using llvm::seq;
using vector::CombiningKind;

static Window makeWindow(const Position &Origin, unsigned Sublanes,
                         int64_t Height, unsigned Lanes, int64_t Width) {
  Window Part{{}, Lanes, Width};
  for (int64_t Row : seq(Height)) {
    Part.Rows.push_back(Origin);
    Part.Rows.back()[Sublanes] = Origin[Sublanes] + Row;
  }
  return Part;
}

ProductEmitter::ProductEmitter(NestBuilder &B, const LoopNest &Consumers,
                               int64_t Width, const Timetable &Table,
                               unsigned Number)
    : B(B), Consumers(Consumers), Product(Consumers.getProduct()),
      Lhs(Consumers.getDriver()->getOperand(0)),
      Rhs(Consumers.getDriver()->getOperand(1)), Plan(Table.getPlan(Number)),
      Description(describe(Consumers, B.getTarget(), Width)), Width(Width),
      Edge(B.getGeneration().MatrixEdge),
      StripsPerTrip(Table.getStripsPerTrip()),
      FirstAccumulator(B.takeAccumulators(0)) {
  if (llvm::any_of(seq(Plan.getNumPasses()), [&](int64_t Pass) {
        return Pass % Plan.getPassesPerRound() == 0 &&
               Plan.getJobs(Pass).front().Depth > 0;
      }))
    Carried = B.createScratch({{1, Plan.getSpan(), Edge}, ColumnDim},
                              Product.getType().getElementType(),
                              /*IsPacked=*/false, /*IsPromotable=*/false);
}

ProductEmitter::Piece ProductEmitter::locate(const Chunk &Rows,
                                             const MatrixJob &Job,
                                             int64_t Row) const {
  auto [Origin, Left] = Rows.locate(Row + Job.Group * Plan.getSpan());
  Origin[ColumnDim] = Origin[ColumnDim] + Job.Column * Edge;
  return {Origin, std::min(Left, Description.Granule),
          std::min(Width - Job.Column * Edge, Edge),
          std::min(Product.getDepth() - Job.Depth * Edge, Edge)};
}

/// Accumulators serve as a queue, because their numbers wrap around.
Value ProductEmitter::getAccumulator(Body &Code, const Chunk &Rows,
                                     const Event &Now, int64_t Row) const {
  if (!B.has(Feature::MxuAccumulators))
    return nullptr;
  return Code.getIndex(Rows.Number * StripsPerTrip +
                       (FirstAccumulator + Now.Strip + Row / RegisterHeight) %
                           B.getGeneration().MatrixAccumulators);
}

/// Hands a unit a window that may be two registers wide. Padding along the
/// summed dimension is cleared, since even a NaN times zero would spread.
void ProductEmitter::send(Body &Code, const Twine &Name, int64_t Unit,
                          const Expr *Operand, const Window &Part,
                          bool AreRowsSummed, Value Accumulator) const {
  int64_t Packing = getPacking(Operand->getElementType());
  auto Get = [&](int64_t First, int64_t Lanes) {
    Window Half{Part.Rows, Part.LaneDim, Lanes};
    for (Position &Row : Half.Rows)
      Row[*Part.LaneDim] = Row[*Part.LaneDim] + First;
    Value Words = B.toWords(Code.getPacked(Operand, Half));
    if (AreRowsSummed && Half.getHeight() < Packing * RegisterHeight)
      return B.selectBits(B.getRowBits(Half.getHeight(), Packing), Words,
                          B.splat(0));
    if (!AreRowsSummed && Lanes < RegisterWidth)
      return B.select(B.getLaneMask(B.getScalar(0), B.getScalar(Lanes)), Words,
                      B.splat(0));
    return Words;
  };

  Value Number = B.getScalar(Unit);
  SmallVector<Value, 3> Arguments{Number,
                                  Get(0, std::min(Part.Width, RegisterWidth))};
  if (Part.Width > RegisterWidth)
    B.call("mxu.prepare", nullptr,
           {Number, Get(RegisterWidth, Part.Width - RegisterWidth)});
  if (Accumulator)
    Arguments.push_back(Accumulator);
  B.call((Name + getMatrixFormat(Operand->getElementType())).str(), nullptr,
         Arguments);
}

void ProductEmitter::stage(const Chunk &Rows, int64_t Pass, int64_t Part,
                           int64_t Parts) const {
  ScopedLocation Scope(B, Consumers.getLoc());
  Body Code(B);
  unsigned Sublanes = Product.getTransposedRhs() ? ColumnDim : RowDim;
  unsigned Lanes = Product.getTransposedRhs() ? RowDim : ColumnDim;
  int64_t Height = getRowsPerPush(Rhs);
  int64_t Pushes =
      divideCeilSigned(std::min(Edge, Rhs->getShape()[Sublanes]), Height);
  // Rounding up gets the weights there early.
  for (int64_t Push : seq(divideCeilSigned(Pushes * Part, Parts),
                          divideCeilSigned(Pushes * (Part + 1), Parts)))
    for (auto [Unit, Job] : llvm::enumerate(Plan.getJobs(Pass))) {
      Piece Square = locate(Rows, Job, 0);
      Position &Origin = Square.Origin;
      Origin[RowDim] = Job.Depth * Edge;
      Origin[Sublanes] = Origin[Sublanes] + Push * Height;
      Shape Extents{1, Square.Depth, Square.Width};
      if (int64_t Left = Extents[Sublanes] - Push * Height; Left > 0)
        send(Code, getStagePrefix(Product), Unit, Rhs,
             makeWindow(Origin, Sublanes, std::min(Left, Height), Lanes,
                        Extents[Lanes]),
             !Product.getTransposedRhs(), nullptr);
    }
}

void ProductEmitter::latch(int64_t Pass) const {
  ScopedLocation Scope(B, Consumers.getLoc());
  for (size_t Unit : seq(Plan.getJobs(Pass).size()))
    B.call("mxu.latch", nullptr, B.getScalar(Unit));
}

void ProductEmitter::push(const Chunk &Rows, const Event &Now,
                          function_ref<void(int64_t, int64_t)> Progress) const {
  NestBody Code(B, /*CoversRows=*/true);
  int64_t PushRows = getRowsPerPush(Lhs);
  const LoopNest *Feeder = Consumers.getFeeder();
  for (int64_t Row = 0; Row < Description.Granule; Row += PushRows) {
    for (auto [Unit, Job] : llvm::enumerate(Plan.getJobs(Now.Pass))) {
      Piece Left = locate(Rows, Job, Now.Row);
      if (Row >= Left.Height)
        continue;
      Left.Origin[ColumnDim] = Job.Depth * Edge;
      if (Feeder && Row == 0 && Job.Column == 0)
        Code.runOnRows(*Feeder, Lhs->getShape(), Left.Origin, Left.Height,
                       Left.Depth);
      Left.Origin[RowDim] = Left.Origin[RowDim] + Row;
      send(Code, getPushPrefix(B.getTarget()), Unit, Lhs,
           makeWindow(Left.Origin, RowDim,
                      std::min(Left.Height - Row, PushRows), ColumnDim,
                      Left.Depth),
           /*AreRowsSummed=*/false, getAccumulator(Code, Rows, Now, Row));
    }
    Progress((Now.Row + Row) / PushRows, Plan.getSpan() / PushRows);
  }
}

Value ProductEmitter::receive(int64_t Unit, Value Accumulator,
                              int64_t Half) const {
  Value Number = B.getScalar(Unit);
  Value Words =
      Accumulator
          ? B.callForWords("mxu.read", {Number, Accumulator, B.getScalar(Half)})
          : B.callForWords("mxu.pop", Number);
  if (Lhs->getElementType().isInteger())
    return Words;
  Value Floats = B.toFloats(Words);
  return Product.getType().getElementType().isInteger()
             ? B.callForWords("to.s32", Floats)
             : Floats;
}

/// Pops all that \p Jobs, which add to one result, have queued, padding
/// included.
void ProductEmitter::popResult(NestBody &Code, const Chunk &Rows,
                               const Event &Now, ArrayRef<MatrixJob> Jobs,
                               int64_t FirstUnit) const {
  Piece Result = locate(Rows, Jobs.front(), Now.Row);
  if (Result.Height <= 0)
    return;
  bool IsComplete = Jobs.back().Depth + Plan.getPassesPerRound() >=
                    Description.Product->Depths;
  IndexMap Squeeze =
      IndexMap::reshape(Product.getSizes(), Consumers.getLayout().getShape());
  int64_t Pushed = llvm::alignTo(Result.Height, getRowsPerPush(Lhs));
  for (int64_t Row = 0; Row < Pushed; Row += RegisterHeight)
    for (int64_t Lane = 0; Lane < Edge; Lane += RegisterWidth) {
      int64_t Height = std::min(Result.Height - Row, RegisterHeight);
      int64_t Lanes = std::min(Result.Width - Lane, RegisterWidth);
      SmallVector<Value, 4> Terms;
      for (int64_t Unit : seq<int64_t>(Jobs.size()))
        Terms.push_back(receive(FirstUnit + Unit,
                                getAccumulator(Code, Rows, Now, Row),
                                Lane / RegisterWidth));
      if (Height <= 0 || Lanes <= 0)
        continue;

      Window Partial = makeWindow({0, Now.Row + Row, Lane}, RowDim,
                                  RegisterHeight, ColumnDim, RegisterWidth);
      Value Sum =
          Jobs.front().Depth > 0 ? Code.load(*Carried, Partial) : Value();
      for (Value Term : Terms)
        Sum = Sum ? B.combine(CombiningKind::ADD, Sum, Term) : Term;
      if (!IsComplete) {
        Code.store(*Carried, Partial, Sum);
        continue;
      }
      Position At{Result.Origin[BatchDim], Result.Origin[RowDim] + Row,
                  Result.Origin[ColumnDim] + Lane};
      Code.define(
          Consumers.getDriver(),
          Squeeze.apply(makeWindow(At, RowDim, Height, ColumnDim, Lanes),
                        B.getIndices()),
          Sum);
    }
  if (IsComplete)
    Code.runOnRows(Consumers, Product.getSizes(), Result.Origin, Result.Height,
                   Result.Width);
}

void ProductEmitter::pop(const Chunk &Rows, const Event &Now) const {
  NestBody Code(B, Product.coversRows());
  SmallVector<MatrixJob, 4> Jobs = Plan.getJobs(Now.Pass);
  for (size_t First = 0, End = 1; End <= Jobs.size(); ++End)
    if (End == Jobs.size() || Jobs[End].Depth == 0) {
      popResult(Code, Rows, Now, ArrayRef(Jobs).slice(First, End - First),
                First);
      First = End;
    }
}
