//===- Transpose.cpp - Loops that the transpose unit drives ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops.h"
#include "tile/Cost/Tuning.h"
#include "tile/Support/Check.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

using llvm::divideCeilSigned;

constexpr int64_t RegistersPerSquare = RegisterWidth / RegisterHeight;

namespace {
/// Transposes a vector in squares of up to 128 x 128 elements, which span the
/// old and the new lane dimension. A trip gives each unit one square, and takes
/// from it one of an earlier trip.
class Transposer {
public:
  Transposer(NestBuilder &B, const LoopNest &Consumers);
  void emit();

private:
  /// Equal squares, which are numbered in row-major order.
  struct Section {
    Position Origin;
    Shape Counts, Extents;
  };

  Position locate(const Section &Squares, const LinearIndex &Number) const;
  SmallVector<Value> load(Body &Code, Window Part) const;
  void push(int64_t Unit, Value Rows, int64_t Results) const;
  void pop(Body &Code, int64_t Unit, const Window &Part) const;
  void consume(NestBody &Code, Position Origin, Shape Extents, int64_t First,
               int64_t Rows) const;
  void emitAlone(ArrayRef<Position> Origins, const Shape &Extents);
  void emitOverlapped(ArrayRef<Position> Entering, ArrayRef<Position> Leaving,
                      const Shape &Extents);
  int64_t chooseLag(const Shape &Extents) const;
  void emitSection(const Section &Squares);
  void emitSections(Section Squares, unsigned Dim);

  NestBuilder &B;
  const LoopNest &Consumers;
  const Expr *Source;
  OptionalDim From;
  /// The elements in each word that goes through the unit, and the rows of a
  /// register.
  int64_t Packing, Height;
  RegisterLayout Input, Output;
};
} // namespace

Transposer::Transposer(NestBuilder &B, const LoopNest &Consumers)
    : B(B), Consumers(Consumers), Source(Consumers.getDriver()->getOperand()),
      From(Consumers.getDriver()->getAs<TransposeOp>().getFrom()),
      Packing(Consumers.getDriver()->getAs<TransposeOp>().getPacking()),
      Height(RegisterHeight * Packing),
      Input(RegisterLayout(Source->getShape(), From)
                .withSublaneDim(Consumers.getLayout().getLaneDim())),
      Output(Consumers.getLayout().withSublaneDim(From)) {}

Position Transposer::locate(const Section &Squares,
                            const LinearIndex &Number) const {
  Position Origin =
      IndexMap::reshape(llvm::product_of(Squares.Counts), Squares.Counts)
          .apply(Position{Number}, B.getIndices());
  for (auto [Index, Extent, First] :
       llvm::zip_equal(Origin, Squares.Extents, Squares.Origin))
    Index = Index * Extent + First;
  return Origin;
}

/// The registers that the unit takes for one window.
SmallVector<Value> Transposer::load(Body &Code, Window Part) const {
  // The transpose of equal rows has equal lanes.
  if (Output.isReplicated())
    Part.Rows.assign(RegisterHeight, Position(Part.Rows.front()));
  return SmallVector<Value>(Output.isReplicated() ? RegistersPerSquare : 1,
                            Packing > 1 ? Code.getPacked(Source, Part)
                                        : B.toWords(Code.get(Source, Part)));
}

/// \p Results is 0 for all but the last rows of a square.
void Transposer::push(int64_t Unit, Value Rows, int64_t Results) const {
  std::string Name = "xlu.transpose";
  if (Packing > 1)
    Name += ".b" + std::to_string(Source->getBits());
  if (Results == 0)
    B.call(Name, nullptr, {B.getScalar(Unit), Rows});
  else
    B.call(Name + ".end", nullptr,
           {B.getScalar(Unit), Rows, B.getScalar(Results)});
}

void Transposer::pop(Body &Code, int64_t Unit, const Window &Part) const {
  Value Words = B.callForWords("xlu.pop", B.getScalar(Unit));
  Code.define(Consumers.getDriver(), Part,
              Packing > 1 ? Words
                          : B.fromWords(Words, Source->getElementType()),
              Packing > 1);
}

/// Runs the statements on some rows of a square's result.
void Transposer::consume(NestBody &Code, Position Origin, Shape Extents,
                         int64_t First, int64_t Rows) const {
  if (From) {
    Origin[*From] = Origin[*From] + First;
    Extents[*From] = std::min(Rows, Extents[*From] - First);
  }
  Code.run(Consumers, Output, Origin, Extents);
}

/// Producers and consumers that use the units too stay clear of the pushes and
/// pops.
void Transposer::emitAlone(ArrayRef<Position> Origins, const Shape &Extents) {
  NestBody Code(B, /*CoversRows=*/false);
  SmallVector<SmallVector<Value>, 4> Rows(Origins.size());
  for (auto [Loaded, Origin] : llvm::zip_equal(Rows, Origins))
    for (const Window &Part : Input.cover(Origin, Extents, Height))
      Loaded.append(load(Code, Part));
  auto Results = llvm::map_to_vector(Origins, [&](const Position &Origin) {
    return Output.cover(Origin, Extents, Height);
  });
  for (size_t Step : llvm::seq(Rows.front().size()))
    for (auto [Unit, Loaded] : llvm::enumerate(Rows))
      push(Unit, Loaded[Step],
           Step + 1 == Loaded.size() ? Results[Unit].size() : 0);
  for (size_t Step : llvm::seq(Results.front().size()))
    for (auto [Unit, Parts] : llvm::enumerate(Results))
      pop(Code, Unit, Parts[Step]);
  for (const Position &Origin : Origins)
    Code.run(Consumers, Output, Origin, Extents);
}

void Transposer::emitOverlapped(ArrayRef<Position> Entering,
                                ArrayRef<Position> Leaving,
                                const Shape &Extents) {
  NestBody Code(B, /*CoversRows=*/false);
  size_t ValueForms = B.getNumCrossLaneValues();
  auto Cover = [&](const RegisterLayout &Layout, ArrayRef<Position> Origins) {
    return llvm::map_to_vector(Origins, [&](const Position &Origin) {
      return Layout.cover(Origin, Extents, Height);
    });
  };
  auto Inputs = Cover(Input, Entering), Results = Cover(Output, Leaving);
  int64_t NumResults = From ? divideCeilSigned(Extents[*From], Height) : 1;
  int64_t NumInputs = Inputs.empty() ? 0 : std::ssize(Inputs.front());
  int64_t Group = std::max<int64_t>(Consumers.getPacking() / Packing, 1);
  // The last push comes after the last pop, which makes room for its results.
  int64_t Steps = std::max(NumInputs, NumResults);
  for (int64_t Step : llvm::seq(Steps))
    for (size_t Unit : llvm::seq(std::max(Inputs.size(), Results.size()))) {
      if (Unit < Results.size() && Step < NumResults) {
        pop(Code, Unit, Results[Unit][Step]);
        if ((Step + 1) % Group == 0 || Step + 1 == NumResults)
          consume(Code, Leaving[Unit], Extents, Step / Group * Group * Height,
                  Group * Height);
      }
      int64_t Number = Step - (Steps - NumInputs);
      if (Unit >= Inputs.size() || Number < 0)
        continue;
      SmallVector<Value> Rows = load(Code, Inputs[Unit][Number]);
      for (Value &Next : Rows)
        push(Unit, Next,
             Step + 1 == Steps && &Next == &Rows.back() ? NumResults : 0);
    }
  TILE_CHECK(B.getNumCrossLaneValues() == ValueForms,
             "a transpose shares its units with its statements");
  B.keepAccessesApart();
}

/// The trips that hide the latency, as far as a queue holds their results. It
/// is 0 if the units are needed for more than the transpose.
int64_t Transposer::chooseLag(const Shape &Extents) const {
  auto UsesUnit = [&](const Statement &Next) {
    return Next.Source->crossesLanes() || Next.Target->crossesLanes() ||
           Next.Mask ||
           (Output.isReplicated() && Next.Source != Consumers.getDriver());
  };
  const LaneSupport &Lanes = Source->getLanes();
  if (Source->crossesLanes() ||
      (!From && (Lanes.Native.any() || !Lanes.CanReplicate)) ||
      llvm::any_of(Consumers.getStatements(), UsesUnit))
    return 0;
  auto CountRegisters = [&](OptionalDim Dim) -> int64_t {
    return Dim ? divideCeilSigned(Extents[*Dim], Height) : 1;
  };
  int64_t Pushes = Output.isReplicated() ? RegistersPerSquare
                                         : CountRegisters(Output.getLaneDim());
  int64_t Results = CountRegisters(From);
  Timing Unit = B.getTarget().getTiming("xlu.transpose");
  int64_t Trip = std::max<int64_t>(Pushes * Unit.Interval, 2 * Results);
  return std::min({divideCeilSigned(int64_t(Unit.Latency), Trip),
                   B.getGeneration().CrossLaneQueueDepth / Results,
                   Tuning::MaxTransposeLag});
}

void Transposer::emitSection(const Section &Squares) {
  const Generation &Chip = B.getGeneration();
  int64_t Lag = chooseLag(Squares.Extents);
  int64_t Units = Chip.CrossLaneUnits, Count = llvm::product_of(Squares.Counts);
  if (Lag == 0)
    Units = std::min(Units,
                     Chip.VectorRegisters / 2 * Packing / RegistersPerSquare);
  auto Locate = [&](const LinearIndex &Trip) {
    SmallVector<Position, 4> Origins;
    for (int64_t Unit : llvm::seq(Units))
      if (LinearIndex Number = Trip * Units + Unit;
          !Number.isConstant() ||
          (Number.getConstant() >= 0 && Number.getConstant() < Count))
        Origins.push_back(locate(Squares, Number));
    return Origins;
  };
  auto EmitTrip = [&](const LinearIndex &Trip) {
    if (Lag == 0)
      emitAlone(Locate(Trip), Squares.Extents);
    else
      emitOverlapped(Locate(Trip), Locate(Trip - Lag), Squares.Extents);
  };
  int64_t Steady = std::max<int64_t>(Count / Units - Lag, 0);
  for (int64_t Trip : llvm::seq(Lag))
    EmitTrip(Trip);
  B.loop(Steady, [&](const LinearIndex &Trip) { EmitTrip(Trip + Lag); });
  for (int64_t Trip :
       llvm::seq(Lag + Steady, divideCeilSigned(Count, Units) + Lag))
    EmitTrip(Trip);
}

/// Cuts the dimensions from \p Dim on into whole squares and edges.
void Transposer::emitSections(Section Squares, unsigned Dim) {
  if (Dim == Source->getRank())
    return emitSection(Squares);
  int64_t Size = Source->getShape()[Dim];
  int64_t Edge = Dim == From || Dim == Output.getLaneDim() ? RegisterWidth : 1;
  auto Descend = [&](int64_t First, int64_t Count, int64_t Extent) {
    Squares.Origin[Dim] = First;
    Squares.Counts[Dim] = Count;
    Squares.Extents[Dim] = Extent;
    emitSections(Squares, Dim + 1);
  };
  if (Size >= Edge)
    Descend(0, Size / Edge, Edge);
  if (int64_t Rest = Size % Edge)
    Descend(Size - Rest, 1, Rest);
}

void Transposer::emit() {
  unsigned Rank = Source->getRank();
  emitSections({Position(Rank), Shape(Rank), Shape(Rank)}, 0);
}

void nest::emitTranspose(NestBuilder &B, const LoopNest &Owner) {
  ScopedLocation Scope(B, Owner.getLoc());
  initializeTotals(B, Owner, /*CoversRows=*/false);
  Transposer(B, Owner).emit();
}
