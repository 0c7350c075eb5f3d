//===- MatrixLoops.cpp - Loops over the matrix units ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Passes are numbered by batch, then step of N, then step of K. With a lag of L
// chunks, the code is:
//
//   stage pass 0; latch; push its first L chunks while staging pass 1
//   for each pass p:
//     push its other chunks while popping its first ones
//     latch; push the first L chunks of p + 1
//       while popping the last L of p and staging p + 2
//
// Until the last step of K, results are added to partial sums in scratch. Then
// they go straight to the statements that use the product.
//
//===----------------------------------------------------------------------===//

#include "MatrixLoops.h"
#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tile/Layout/MatrixPlan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <algorithm>
#include <optional>

using namespace mlir;
using namespace tile;
using namespace tile::vreg;
using llvm::seq;

/// Both operands and the result have a batch, rows and columns.
constexpr unsigned RowDim = 1, ColumnDim = 2;
/// The loops hold many copies of an operand's code.
constexpr unsigned MaxFusedOperandCost = 24;

namespace {
struct Product {
  MatrixOperand Lhs, Rhs;
  bool IsRhsTransposed;
  Type Element;
  MatrixUnits Units;
  MatrixPlan Plan;
  std::optional<View> PartialSums;

  int64_t getBatchSize() const { return Lhs.Matrices->getShape().front(); }
};

/// Where a pass starts in each dimension.
struct MatrixPass {
  LinearIndex Number, Batch, Column, Depth;
};

struct Chunk {
  MatrixPass Within;
  LinearIndex Number;
};

/// A unit's place along each axis.
struct Unit {
  int64_t Number, M, N, K;
};

/// What one iteration of an innermost loop does.
struct Step {
  std::optional<Chunk> Pushed, Popped;
  bool IsFirstDepth = false, IsLastDepth = false;
  /// The number of this chunk says which share of the weights to stage.
  std::optional<Chunk> Staged = std::nullopt;
};

class MatrixLoops : Product {
public:
  MatrixLoops(RegisterBuilder &B, const Product &Work, const Nest &Consumers);
  void emit();

private:
  MatrixPass getPass(const LinearIndex &Number);
  int64_t getNumWeightPushes(const Unit &Target) const;
  LinearIndex getAccumulator(const Chunk &Rows, int64_t Row);

  void send(Body &Code, const Twine &Name, const Unit &Target,
            const MatrixOperand &Operand, Window Part, bool AreRowsSummed,
            Value Accumulator);
  void stage(Body &Code, const MatrixPass &Weights, const LinearIndex &Push);
  void stageAll(const MatrixPass &Weights);
  void latch();
  void push(NestBody &Code, const Chunk &Rows, int64_t Row);
  Value popSum(Body &Code, const Chunk &Rows, int64_t Row, const Unit &First,
               int64_t Half);
  void pop(NestBody &Code, const Step &Work, int64_t Row);
  void consume(NestBody &Code, const Chunk &Rows, int64_t Row, int64_t Count);
  void emitStep(const Step &Work);

  void startPass(const LinearIndex &Number, std::optional<Step> Earlier);
  void finishPass(const LinearIndex &Number, bool IsFirstDepth,
                  bool IsLastDepth);

  RegisterBuilder &B;
  const Nest &Consumers;
  SmallVector<Unit> Working;
  int64_t NumPasses, PushRows;
  /// Maps the nest's dimensions, which lack those of size 1, from ours.
  IndexMap Squeeze;
};
} // namespace

static OptionalDim getSqueezedRowDim(ArrayRef<int64_t> Sizes) {
  return RegisterLayout(Sizes, RowDim).dropUnitDims().getLaneDim();
}

/// Runs a nest, which lacks the dimensions of size 1, on a box of matrices.
static void runOnBox(NestBody &Code, const Nest &Statements,
                     ArrayRef<int64_t> Sizes, const Position &Origin,
                     ArrayRef<int64_t> Box) {
  Position Start;
  Shape Extents;
  for (auto [Index, Extent, Size] : llvm::zip_equal(Origin, Box, Sizes))
    if (Size != 1) {
      Start.push_back(Index);
      Extents.push_back(Extent);
    }
  Code.run(Statements,
           Statements.getLayout().withSublaneDim(getSqueezedRowDim(Sizes)),
           Start, Extents);
}

static Shape getResultShape(const Product &Work) {
  return {Work.getBatchSize(), Work.Plan.M.getPaddedSize(),
          Work.Plan.N.getPaddedSize()};
}

MatrixLoops::MatrixLoops(RegisterBuilder &B, const Product &Work,
                         const Nest &Consumers)
    : Product(Work), B(B), Consumers(Consumers),
      NumPasses(getBatchSize() * Plan.N.Steps * Plan.K.Steps),
      PushRows(Units.StripsPerPush * RegisterHeight),
      Squeeze(IndexMap::reshape(getResultShape(Work),
                                Consumers.getLayout().getShape())) {
  for (int64_t M : seq(Plan.M.Units))
    for (int64_t N : seq(Plan.N.Units))
      for (int64_t K : seq(Plan.K.Units))
        Working.push_back({int64_t(Working.size()), M, N, K});
}

MatrixPass MatrixLoops::getPass(const LinearIndex &Number) {
  IndexTable &Table = B.getIndices();
  LinearIndex Tile = Table.floorDiv(Number, Plan.K.Steps);
  return {Number,
          getBatchSize() == 1
              ? 0
              : Table.mod(Table.floorDiv(Tile, Plan.N.Steps), getBatchSize()),
          Table.mod(Tile, Plan.N.Steps) * Plan.N.getStepSize(),
          Table.mod(Number, Plan.K.Steps) * Plan.K.getStepSize()};
}

/// Accumulators serve as a ring, because their numbers wrap around.
LinearIndex MatrixLoops::getAccumulator(const Chunk &Rows, int64_t Row) {
  return (Rows.Within.Number * Plan.M.Steps + Rows.Number) *
             (Plan.M.Span / RegisterHeight) +
         Row / RegisterHeight;
}

static Window makeWindow(const Position &Origin, unsigned Sublanes,
                         int64_t Height, unsigned Lanes, int64_t Width) {
  Window Part{{}, Lanes, Width};
  for (int64_t Row : seq(Height)) {
    Part.Rows.push_back(Origin);
    Part.Rows.back()[Sublanes] = Origin[Sublanes] + Row;
  }
  return Part;
}

/// Hands a unit a window that may be two registers wide. Padding along the
/// summed dimension is cleared, since even a NaN times zero would spread.
void MatrixLoops::send(Body &Code, const Twine &Name, const Unit &Target,
                       const MatrixOperand &Operand, Window Part,
                       bool AreRowsSummed, Value Accumulator) {
  int64_t Packing = getPacking(Operand.Matrices->getElementType());
  auto Get = [&](int64_t First, int64_t Width) {
    Window Half{Part.Rows, Part.LaneDim, Width};
    for (Position &Row : Half.Rows)
      Row[*Part.LaneDim] = Row[*Part.LaneDim] + First;
    Value Words = B.toWords(Code.getPacked(Operand.Matrices, Half));
    if (AreRowsSummed && Half.getHeight() < Packing * RegisterHeight)
      return B.selectBits(B.getRowBits(Half.getHeight(), Packing), Words,
                          B.splat(0));
    if (!AreRowsSummed && Width < RegisterWidth)
      return B.select(B.getLaneMask(B.getScalar(0), B.getScalar(Width)), Words,
                      B.splat(0));
    return Words;
  };

  Value Number = B.getScalar(Target.Number);
  SmallVector<Value, 3> Arguments{Number,
                                  Get(0, std::min(Part.Width, RegisterWidth))};
  if (Part.Width > RegisterWidth)
    B.call("mxu.prepare", nullptr,
           {Number, Get(RegisterWidth, Part.Width - RegisterWidth)});
  if (Accumulator)
    Arguments.push_back(Accumulator);
  B.call(("mxu." + Name + "." + Operand.Format).str(), nullptr, Arguments);
}

int64_t MatrixLoops::getNumWeightPushes(const Unit &Target) const {
  return llvm::divideCeilSigned(
      IsRhsTransposed ? Plan.N.getExtent(Target.N) : Plan.K.getExtent(Target.K),
      RegisterHeight * getPacking(Rhs.Matrices->getElementType()));
}

/// \p Push is a constant unless the weights fill every unit.
void MatrixLoops::stage(Body &Code, const MatrixPass &Weights,
                        const LinearIndex &Push) {
  int64_t Height = RegisterHeight * getPacking(Rhs.Matrices->getElementType());
  unsigned Sublanes = IsRhsTransposed ? ColumnDim : RowDim;
  unsigned Lanes = IsRhsTransposed ? RowDim : ColumnDim;
  for (const Unit &Target : Working) {
    Position Origin{Weights.Batch, Weights.Depth + Target.K * Plan.K.Span,
                    Weights.Column + Target.N * Plan.N.Span};
    Origin[Sublanes] = Origin[Sublanes] + Push * Height;
    Shape Extents{1, Plan.K.getExtent(Target.K), Plan.N.getExtent(Target.N)};
    int64_t Left = Extents[Sublanes] - Push.getConstant() * Height;
    if (Left > 0)
      send(Code, IsRhsTransposed ? "weights.t" : "weights", Target, Rhs,
           makeWindow(Origin, Sublanes, std::min(Left, Height), Lanes,
                      Extents[Lanes]),
           !IsRhsTransposed, nullptr);
  }
}

void MatrixLoops::stageAll(const MatrixPass &Weights) {
  Body Code(B);
  for (int64_t Push : seq(getNumWeightPushes(Working.front())))
    stage(Code, Weights, Push);
}

void MatrixLoops::latch() {
  for (const Unit &Target : Working)
    B.call("mxu.latch", nullptr, B.getScalar(Target.Number));
}

void MatrixLoops::push(NestBody &Code, const Chunk &Rows, int64_t Row) {
  bool Accumulates = B.has(Feature::MxuAccumulators);
  for (const Unit &Target : Working) {
    int64_t Height = std::min(Plan.M.getExtent(Target.M) - Row, PushRows);
    if (Height <= 0)
      continue;
    Position Origin{Rows.Within.Batch,
                    Rows.Number * Plan.M.getStepSize() +
                        (Target.M * Plan.M.Span + Row),
                    Rows.Within.Depth + Target.K * Plan.K.Span};
    if (const Nest *Feeder = Consumers.getFeeder(); Feeder && Target.N == 0)
      runOnBox(Code, *Feeder, Lhs.Matrices->getShape(), Origin,
               {1, Height, Plan.K.getExtent(Target.K)});
    send(Code, Accumulates ? "add" : "push", Target, Lhs,
         makeWindow(Origin, RowDim, Height, ColumnDim,
                    Plan.K.getExtent(Target.K)),
         /*AreRowsSummed=*/false,
         Accumulates ? Code.getIndex(getAccumulator(Rows, Row)) : nullptr);
  }
}

/// Pops a register from each unit that differs from \p First only along K.
Value MatrixLoops::popSum(Body &Code, const Chunk &Rows, int64_t Row,
                          const Unit &First, int64_t Half) {
  Type Popped =
      Lhs.Matrices->getElementType().isInteger() ? Element : B.getF32Type();
  Value Sum;
  for (int64_t K : seq(Plan.K.Units)) {
    Value Number = B.getScalar(First.Number + K);
    Value Term = B.fromWords(
        B.has(Feature::MxuAccumulators)
            ? B.callForWords("mxu.read",
                             {Number, Code.getIndex(getAccumulator(Rows, Row)),
                              B.getScalar(Half)})
            : B.callForWords("mxu.pop", Number),
        Popped);
    if (Popped != Element)
      Term = B.callForWords("to.s32", Term);
    Sum = Sum ? B.combine(vector::CombiningKind::ADD, Sum, Term) : Term;
  }
  return Sum;
}

/// Pops all that the pushes at \p Row queued, padding included.
void MatrixLoops::pop(NestBody &Code, const Step &Work, int64_t Row) {
  const Chunk &Rows = *Work.Popped;
  for (int64_t Strip = Row; Strip < Row + PushRows; Strip += RegisterHeight)
    for (int64_t Half : seq(Units.Edge / RegisterWidth))
      for (const Unit &First : Working) {
        if (First.K != 0 || Row >= Plan.M.getExtent(First.M))
          continue;
        Value Sum = popSum(Code, Rows, Strip, First, Half);
        int64_t Height =
            std::min(Plan.M.getExtent(First.M) - Strip, RegisterHeight);
        int64_t Width = std::min(
            Plan.N.getExtent(First.N) - Half * RegisterWidth, RegisterWidth);
        if (Height <= 0 || Width <= 0)
          continue;

        Position Origin{0,
                        Rows.Number * Plan.M.getStepSize() +
                            (First.M * Plan.M.Span + Strip),
                        First.N * Plan.N.Span + Half * RegisterWidth};
        Window Partial = makeWindow(Origin, RowDim, Height, ColumnDim, Width);
        if (!Work.IsFirstDepth)
          Sum = B.combine(vector::CombiningKind::ADD,
                          PartialSums->load(Code, Partial), Sum);
        if (!Work.IsLastDepth) {
          PartialSums->store(Code, Partial, Sum);
          continue;
        }
        Origin = {Rows.Within.Batch, Origin[RowDim],
                  Origin[ColumnDim] + Rows.Within.Column};
        Code.define(
            Consumers.getStatements().front().Source,
            Squeeze.apply(makeWindow(Origin, RowDim, Height, ColumnDim, Width),
                          B.getIndices()),
            Sum);
      }
}

/// Runs the consumers on \p Count of each unit's rows.
void MatrixLoops::consume(NestBody &Code, const Chunk &Rows, int64_t Row,
                          int64_t Count) {
  Shape Sizes = getResultShape(*this);
  for (int64_t M : seq(Plan.M.Units)) {
    Position Origin{Rows.Within.Batch,
                    Rows.Number * Plan.M.getStepSize() +
                        (M * Plan.M.Span + Row),
                    Rows.Within.Column};
    Shape Box{1, std::min(Plan.M.getExtent(M) - Row, Count),
              std::min(Sizes[ColumnDim], Plan.N.getStepSize())};
    if (Box[RowDim] > 0)
      runOnBox(Code, Consumers, Sizes, Origin, Box);
  }
}

void MatrixLoops::emitStep(const Step &Work) {
  NestBody Code(B);
  int64_t Slots = Plan.M.Span / PushRows;
  int64_t Share = getNumWeightPushes(Working.front()) / Plan.Lag;
  // Pushing first gives results the longest to arrive, if there is room.
  bool PopsFirst =
      Plan.Lag * Plan.M.Span + PushRows > Units.Capacity * RegisterHeight;
  int64_t ConsumedRows =
      std::max(Consumers.getPacking() * RegisterHeight, PushRows);

  for (int64_t Slot : seq(Slots)) {
    int64_t Row = Slot * PushRows, End = Row + PushRows;
    if (Work.Popped && PopsFirst)
      pop(Code, Work, Row);
    if (Work.Pushed)
      push(Code, *Work.Pushed, Row);
    if (Work.Popped && !PopsFirst)
      pop(Code, Work, Row);
    if (Work.Staged)
      for (int64_t Push : seq(Share * Slot / Slots, Share * (Slot + 1) / Slots))
        stage(Code, Work.Staged->Within, Work.Staged->Number * Share + Push);
    if (Work.Popped && Work.IsLastDepth &&
        (End % ConsumedRows == 0 || End == Plan.M.Span)) {
      int64_t Start = Row - Row % ConsumedRows;
      consume(Code, *Work.Popped, Start, End - Start);
    }
  }
}

/// Pushes the first chunks of a pass, and pops the last ones of \p Earlier.
void MatrixLoops::startPass(const LinearIndex &Number,
                            std::optional<Step> Earlier) {
  // A loop cannot know that it has reached the last pass. It then stages the
  // first again, in vain.
  std::optional<MatrixPass> Next;
  if (!Number.isConstant() || Number.getConstant() + 1 < NumPasses)
    Next = getPass(Number + 1);
  int64_t Pushes = getNumWeightPushes(Working.front());
  const MatrixAxis &Staged = IsRhsTransposed ? Plan.N : Plan.K;
  bool StagesInLoop =
      Plan.Lag == 1 ||
      (Pushes % Plan.Lag == 0 && Staged.getPaddedSize() % Staged.Span == 0);
  latch();
  B.loop(Plan.Lag, [&](const LinearIndex &Index) {
    Step Work = Earlier.value_or(Step());
    Work.Pushed = Chunk{getPass(Number), Index};
    if (Work.Popped)
      Work.Popped->Number = Index + (Plan.M.Steps - Plan.Lag);
    if (Next && StagesInLoop)
      Work.Staged = Chunk{*Next, Index};
    emitStep(Work);
  });
  if (Next && !StagesInLoop)
    stageAll(*Next);
}

void MatrixLoops::finishPass(const LinearIndex &Number, bool IsFirstDepth,
                             bool IsLastDepth) {
  MatrixPass Current = getPass(Number);
  auto Popping = [&](const LinearIndex &Index) {
    return Step{std::nullopt, Chunk{Current, Index}, IsFirstDepth, IsLastDepth};
  };
  int64_t Rest = Plan.M.Steps - Plan.Lag;
  B.loop(Rest, [&](const LinearIndex &Index) {
    Step Work = Popping(Index);
    Work.Pushed = Chunk{Current, Index + Plan.Lag};
    emitStep(Work);
  });

  auto Continue = [&] { startPass(Number + 1, Popping(0)); };
  auto Drain = [&] {
    B.loop(Plan.Lag,
           [&](const LinearIndex &Index) { emitStep(Popping(Index + Rest)); });
  };
  if (!IsLastDepth)
    Continue();
  else if (Number.isConstant())
    Drain();
  else
    B.branch(arith::CmpIOp::create(B, arith::CmpIPredicate::slt,
                                   Body(B).getIndex(Number),
                                   B.getScalar(NumPasses - 1)),
             Continue, Drain);
}

void MatrixLoops::emit() {
  stageAll(getPass(0));
  startPass(0, std::nullopt);
  int64_t Depths = Plan.K.Steps;
  B.loop(NumPasses / Depths, [&](const LinearIndex &Tile) {
    LinearIndex First = Tile * Depths;
    finishPass(First, /*IsFirstDepth=*/true, Depths == 1);
    if (Depths == 1)
      return;
    B.loop(Depths - 2, [&](const LinearIndex &Depth) {
      finishPass(First + Depth + 1, false, false);
    });
    finishPass(First + (Depths - 1), false, /*IsLastDepth=*/true);
  });
  // Discard what was staged in vain.
  if (NumPasses > 1)
    latch();
}

static MatrixUnits describeUnits(RegisterBuilder &B, const MatrixOperand &Lhs,
                                 const MatrixOperand &Rhs) {
  const Generation &Target = B.getGeneration();
  int64_t Edge = Target.MatrixEdge;
  int64_t StripsPerPush = getPacking(Lhs.Matrices->getElementType());
  int64_t WeightPushes =
      Edge / RegisterHeight / getPacking(Rhs.Matrices->getElementType());
  bool Accumulates = B.has(Feature::MxuAccumulators);
  Timing Push = B.getTiming(
      ((Accumulates ? "mxu.add." : "mxu.push.") + Lhs.Format).str());
  Timing Stage = B.getTiming(("mxu.weights." + Rhs.Format).str());
  return {Target.MatrixUnits,
          Edge,
          Push.Latency + Target.FarMatrixLatency,
          StripsPerPush,
          Push.Interval,
          WeightPushes * Stage.Interval,
          Accumulates ? Target.MatrixAccumulators
                      : Target.MatrixQueueDepth / (Edge / RegisterWidth)};
}

/// Pads an operand, and computes it beforehand if it is too dear to fuse.
static const Expr *prepare(Planner &P, const Expr *Matrices, unsigned LaneDim,
                           const MatrixAxis &Rows, const MatrixAxis &Columns,
                           unsigned MaxCost) {
  Shape Sizes{Matrices->getShape().front(), Rows.getPaddedSize(),
              Columns.getPaddedSize()};
  Matrices = P.alongLanes(pad(P, Matrices, Sizes), LaneDim);
  if (Matrices->getCost() <= MaxCost)
    return Matrices;
  return P.materialize(Matrices, {Sizes, LaneDim}, /*IsPacked=*/true);
}

const Expr *vreg::multiplyMatrices(Planner &P, MatrixOperand Lhs,
                                   MatrixOperand Rhs, bool IsInteger) {
  RegisterBuilder &B = P.getBuilder();
  ArrayRef<int64_t> Left = Lhs.Matrices->getShape();
  MatrixUnits Units = describeUnits(B, Lhs, Rhs);
  MatrixPlan Plan =
      MatrixPlan::choose(Left[RowDim], Rhs.Matrices->getShape()[ColumnDim],
                         Left[ColumnDim], Units);

  bool IsTransposed = P.chooseLayout(Rhs.Matrices).getLaneDim() == RowDim;
  Rhs.Matrices = prepare(P, Rhs.Matrices, IsTransposed ? RowDim : ColumnDim,
                         Plan.K, Plan.N, MaxFusedOperandCost);
  Lhs.Matrices =
      prepare(P, Lhs.Matrices, ColumnDim, Plan.M, Plan.K,
              Plan.N.Steps > 1 ? 2 * MaxRecomputedCost : MaxFusedOperandCost);

  Type Element = IsInteger ? Type(B.getI32Type()) : B.getF32Type();
  Product Work{Lhs, Rhs, IsTransposed, Element, Units, Plan, std::nullopt};
  Shape Sizes = getResultShape(Work);
  if (Plan.K.Steps > 1)
    Work.PartialSums = P.createScratch(
        {{1, Sizes[RowDim], std::min(Sizes[ColumnDim], Plan.N.getStepSize())},
         ColumnDim},
        Element);

  auto Emit = [&B, Work](const Nest &Consumers) {
    MatrixLoops(B, Work, Consumers).emit();
  };
  Driver Producer{Emit, {Rhs.Matrices}, getSqueezedRowDim(Sizes)};
  if (Plan.N.Steps == 1 && Plan.M.Size > 1 && Plan.K.Size > 1)
    Producer.Streamed = Lhs.Matrices;
  else
    Producer.Operands.push_back(Lhs.Matrices);
  const Expr *Result = P.produce({Sizes, ColumnDim}, Element, Producer);
  return P.slice(P.slice(Result, RowDim, 0, Plan.M.Size), ColumnDim, 0,
                 Plan.N.Size);
}
