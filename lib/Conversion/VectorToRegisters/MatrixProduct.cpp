//===- MatrixProduct.cpp - Products on the matrix units -------------------===//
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

#include "MatrixProduct.h"
#include "Lowerings.h"
#include "Planner.h"
#include "tile/Cost/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <algorithm>
#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::vreg;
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

static int64_t getRowsPerPush(const MatrixOperand &Operand) {
  return RegisterHeight * getPacking(Operand.Matrices->getElementType());
}

static std::string getPushName(RegisterBuilder &B) {
  return B.has(Feature::MxuAccumulators) ? "mxu.add." : "mxu.push.";
}

static std::string getStageName(const MatrixProduct &Product) {
  return Product.IsRhsTransposed ? "mxu.weights.t." : "mxu.weights.";
}

static ProductShape getShape(RegisterBuilder &B, const MatrixProduct &Product,
                             int64_t Width) {
  int64_t Edge = B.getGeneration().MatrixEdge;
  int64_t Rows = getRowsPerPush(Product.Lhs);
  int64_t Pops = Rows / RegisterHeight * Edge / RegisterWidth;
  int64_t Along = std::min(Edge, Product.getDepth());
  int64_t Across = std::min(Edge, Width);
  if (Product.IsRhsTransposed)
    std::swap(Along, Across);
  int64_t WeightPushes = divideCeilSigned(Along, getRowsPerPush(Product.Rhs));
  auto GetInterval = [&](const Twine &Name) -> int64_t {
    return B.getTiming(Name.str()).Interval;
  };
  return {divideCeilSigned(Product.getDepth(), Edge),
          divideCeilSigned(Width, Edge),
          Rows,
          std::max(GetInterval(getPushName(B) + Product.Lhs.Format),
                   Pops * GetInterval("mxu.pop")),
          WeightPushes *
                  GetInterval(getStageName(Product) + Product.Rhs.Format) +
              GetInterval("mxu.latch"),
          WeightPushes * divideCeilSigned(Across, RegisterWidth) *
              std::max(Product.Rhs.Matrices->getCost(), 2u)};
}

Task vreg::describeProduct(RegisterBuilder &B, const Nest &Consumers,
                           int64_t Width) {
  const MatrixProduct &Product = *Consumers.getProduct();
  const Nest *Feeder = Consumers.getFeeder();
  ProductShape Squares = getShape(B, Product, Width);
  int64_t Across = divideCeilSigned(Width, RegisterWidth);
  int64_t Along = divideCeilSigned(Product.getDepth(), RegisterWidth);
  int64_t Packing = std::max(
      {int64_t(2), Consumers.getPacking(), Feeder ? Feeder->getPacking() : 1});
  int64_t ToPush = Along * Squares.Columns * RegisterHeight *
                   (Product.Lhs.Matrices->getCost() + 1) / Squares.RowsPerPush;
  int64_t ToPop = Across * (2 * Squares.Depths - 1 + Consumers.getCost());
  return {std::max(Squares.RowsPerPush, Packing * RegisterHeight),
          ToPush + ToPop + (Feeder ? Along * Feeder->getCost() : 0), 0,
          Squares};
}

ProductEmitter::ProductEmitter(Planner &P, const Nest &Consumers, int64_t Width,
                               const Timetable &Table, unsigned Number)
    : B(P.getBuilder()), Consumers(Consumers), Product(*Consumers.getProduct()),
      Plan(Table.getPlan(Number)),
      Description(describeProduct(B, Consumers, Width)), Width(Width),
      Edge(B.getGeneration().MatrixEdge),
      StripsPerTrip(Table.getStripsPerTrip()) {
  if (llvm::any_of(seq(Plan.getNumPasses()), [&](int64_t Pass) {
        return Plan.getJobs(Pass).front().Depth > 0;
      }))
    Carried = P.createScratchInMemory({{1, Plan.getSpan(), Edge}, ColumnDim},
                                      Product.Element);
}

ProductEmitter::Piece ProductEmitter::locate(const Chunk &Rows,
                                             const MatrixJob &Job,
                                             int64_t Row) const {
  Row += Job.Group * Plan.getSpan();
  return {{Rows.Batch, Rows.Row + Row, Rows.Column + Job.Column * Edge},
          std::min(Rows.Height - Row, Description.Granule),
          std::min(Width - Job.Column * Edge, Edge),
          std::min(Product.getDepth() - Job.Depth * Edge, Edge)};
}

/// Accumulators serve as a queue, because their numbers wrap around.
Value ProductEmitter::getAccumulator(Body &Code, const Chunk &Rows,
                                     const Event &Now, int64_t Row) const {
  if (!B.has(Feature::MxuAccumulators))
    return nullptr;
  return Code.getIndex(Rows.Number * StripsPerTrip +
                       (Now.Strip + Row / RegisterHeight) %
                           B.getGeneration().MatrixAccumulators);
}

/// Hands a unit a window that may be two registers wide. Padding along the
/// summed dimension is cleared, since even a NaN times zero would spread.
void ProductEmitter::send(Body &Code, const Twine &Name, int64_t Unit,
                          const MatrixOperand &Operand, const Window &Part,
                          bool AreRowsSummed, Value Accumulator) const {
  int64_t Packing = getPacking(Operand.Matrices->getElementType());
  auto Get = [&](int64_t First, int64_t Lanes) {
    Window Half{Part.Rows, Part.LaneDim, Lanes};
    for (Position &Row : Half.Rows)
      Row[*Part.LaneDim] = Row[*Part.LaneDim] + First;
    Value Words = B.toWords(Code.getPacked(Operand.Matrices, Half));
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
  B.call((Name + Operand.Format).str(), nullptr, Arguments);
}

void ProductEmitter::stage(const Chunk &Rows, int64_t Pass, int64_t Part,
                           int64_t Parts) const {
  ScopedLocation Scope(B, Consumers.getLoc());
  Body Code(B);
  unsigned Sublanes = Product.IsRhsTransposed ? ColumnDim : RowDim;
  unsigned Lanes = Product.IsRhsTransposed ? RowDim : ColumnDim;
  int64_t Height = getRowsPerPush(Product.Rhs);
  int64_t Pushes = divideCeilSigned(
      std::min(Edge, Product.Rhs.Matrices->getShape()[Sublanes]), Height);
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
        send(Code, getStageName(Product), Unit, Product.Rhs,
             makeWindow(Origin, Sublanes, std::min(Left, Height), Lanes,
                        Extents[Lanes]),
             !Product.IsRhsTransposed, nullptr);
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
  int64_t PushRows = getRowsPerPush(Product.Lhs);
  const Nest *Feeder = Consumers.getFeeder();
  for (int64_t Row = 0; Row < Description.Granule; Row += PushRows) {
    for (auto [Unit, Job] : llvm::enumerate(Plan.getJobs(Now.Pass))) {
      Piece Left = locate(Rows, Job, Now.Row);
      if (Row >= Left.Height)
        continue;
      Left.Origin[ColumnDim] = Job.Depth * Edge;
      if (Feeder && Row == 0 && Job.Column == 0)
        Code.runOnRows(*Feeder, Product.Lhs.Matrices->getShape(), Left.Origin,
                       Left.Height, Left.Depth);
      Left.Origin[RowDim] = Left.Origin[RowDim] + Row;
      send(Code, getPushName(B), Unit, Product.Lhs,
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
  if (Product.Lhs.Matrices->getElementType().isInteger())
    return Words;
  Value Floats = B.toFloats(Words);
  return Product.Element.isInteger() ? B.callForWords("to.s32", Floats)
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
  bool IsComplete = Jobs.back().Depth + 1 == Description.Product->Depths;
  IndexMap Squeeze =
      IndexMap::reshape(Product.Sizes, Consumers.getLayout().getShape());
  int64_t Pushed = llvm::alignTo(Result.Height, getRowsPerPush(Product.Lhs));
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
          Jobs.front().Depth > 0 ? Carried->load(Code, Partial) : Value();
      for (Value Term : Terms)
        Sum = Sum ? B.combine(CombiningKind::ADD, Sum, Term) : Term;
      if (!IsComplete) {
        Carried->store(Code, Partial, Sum);
        continue;
      }
      Position At{Rows.Batch, Result.Origin[RowDim] + Row,
                  Result.Origin[ColumnDim] + Lane};
      Code.define(
          Consumers.getStatements().front().Source,
          Squeeze.apply(makeWindow(At, RowDim, Height, ColumnDim, Lanes),
                        B.getIndices()),
          Sum);
    }
  if (IsComplete)
    Code.runOnRows(Consumers, Product.Sizes, Result.Origin, Result.Height,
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

/// Takes whole rows if they are short. Otherwise takes the fewest columns that
/// give every unit a few jobs.
static int64_t chooseChunkWidth(const Generation &Target, int64_t M, int64_t N,
                                int64_t K) {
  if (divideCeilSigned(N, RegisterWidth) * divideCeilSigned(K, RegisterWidth) <=
      Tuning::MaxWeightBlocks)
    return N;
  int64_t Edge = Target.MatrixEdge, Units = Target.MatrixUnits;
  int64_t Depths = divideCeilSigned(K, Edge);
  int64_t Columns = Units / std::gcd(Units, Depths);
  // Few rows make short passes, so a trip needs more of them. A wide unit's
  // pops have no slack to make up what each trip's branch costs, so there a
  // tall product gains from longer trips too.
  bool IsTall = Edge > RegisterWidth && M >= 4 * Edge;
  int64_t Passes = M < Edge || IsTall ? 4 : 2;
  Columns *= divideCeilSigned(Passes * Units, Columns * Depths);
  return std::min(N, Columns * Edge);
}

/// Computes an operand beforehand if it is too dear to fuse.
static const Expr *prepare(Planner &P, const Expr *Matrices, unsigned LaneDim,
                           bool IsReused) {
  Matrices = P.alongLanes(Matrices, LaneDim);
  if (!Matrices->crossesLanes() &&
      Matrices->getCost() <= (IsReused ? Tuning::MaxRecomputedCost + 1
                                       : Tuning::MaxFusedOperandCost))
    return Matrices;
  return P.materialize(Matrices, {Matrices->getShape(), LaneDim},
                       /*IsPacked=*/true);
}

static const Expr *produce(Planner &P, MatrixProduct Product) {
  int64_t Rows = Product.Sizes[RowDim];
  Product.ChunkWidth =
      chooseChunkWidth(P.getBuilder().getGeneration(), Rows,
                       Product.Sizes[ColumnDim], Product.getDepth());
  Driver Producer{
      nullptr,
      {Product.Rhs.Matrices},
      RegisterLayout(Product.Sizes, RowDim).dropUnitDims().getLaneDim(),
      nullptr,
      std::make_shared<MatrixProduct>(Product)};
  if (Product.coversRows() && Rows > 1 && Product.getDepth() > 1)
    Producer.Streamed = Product.Lhs.Matrices;
  else
    Producer.Operands.push_back(Product.Lhs.Matrices);
  return P.produce({Product.Sizes, ColumnDim}, Product.Element, Producer);
}

/// Adds up a long product in a loop over sections of K.
static const Expr *produceInSections(Planner &P, const MatrixProduct &Whole) {
  auto Multiply = [&](const LinearIndex &First, int64_t Depth) {
    MatrixProduct Section = Whole;
    Section.Lhs.Matrices = P.slice(Whole.Lhs.Matrices, ColumnDim, First, Depth);
    Section.Rhs.Matrices = P.slice(Whole.Rhs.Matrices, RowDim, First, Depth);
    return produce(P, Section);
  };
  RegisterBuilder &B = P.getBuilder();
  View Sum = P.createScratch({Whole.Sizes, ColumnDim}, Whole.Element);
  P.store(Sum, P.splat(B.getZeroAttr(Whole.Element), Whole.Sizes));
  P.flush();
  B.loop(Whole.getDepth() / Tuning::MaxProductDepth,
         [&](const LinearIndex &Number) {
           P.store(Sum, combine(P, CombiningKind::ADD, P.read(Sum),
                                Multiply(Number * Tuning::MaxProductDepth,
                                         Tuning::MaxProductDepth)));
           P.flush();
         });
  int64_t Rest = Whole.getDepth() % Tuning::MaxProductDepth;
  if (Rest == 0)
    return P.read(Sum);
  return combine(P, CombiningKind::ADD, P.read(Sum),
                 Multiply(Whole.getDepth() - Rest, Rest));
}

const Expr *vreg::multiplyMatrices(Planner &P, MatrixOperand Lhs,
                                   MatrixOperand Rhs, bool IsInteger) {
  RegisterBuilder &B = P.getBuilder();
  Shape Sizes(Lhs.Matrices->getShape());
  Sizes[ColumnDim] = Rhs.Matrices->getShape()[ColumnDim];
  int64_t Edge = B.getGeneration().MatrixEdge;
  bool IsTransposed = P.chooseLayout(Rhs.Matrices).getLaneDim() == RowDim;
  Rhs.Matrices = prepare(P, Rhs.Matrices, IsTransposed ? RowDim : ColumnDim,
                         Sizes[RowDim] > Edge);
  Lhs.Matrices = prepare(P, Lhs.Matrices, ColumnDim, Sizes[ColumnDim] > Edge);

  Type Element = IsInteger ? Type(B.getI32Type()) : B.getF32Type();
  MatrixProduct Product{Lhs, Rhs, IsTransposed, Element, Sizes, 0};
  return Product.getDepth() <= Tuning::MaxProductDepth
             ? produce(P, Product)
             : produceInSections(P, Product);
}
