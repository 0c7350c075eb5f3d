//===- Picks.cpp - Indexing of single elements along one dimension --------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Slices.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Support/Limits.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

namespace {
/// Count elements along Dim, for each index of the operand's other dimensions.
struct Picks {
  static std::optional<Picks> find(Tensor X, const Slices &Whole);

  /// Whether to compare every position with every pick.
  bool suitsComparing(Tensor X) const;
  /// Whether to let the cross-lane unit gather from each register of a row.
  bool suitsTaking(Tensor X) const;
  Tensor take(Tensor Words, Tensor Index) const;
  Tensor compare(Tensor Words, Tensor Index) const;

  /// Gives one value for each slice the shape Count x the other dimensions.
  Tensor arrange(Tensor Each) const {
    return Each.reshape(Batch).transpose(Order).reshape(chain(Count, Others));
  }
  /// The operand with a dimension for the picks; last, if it has few lanes.
  DimVector getPairs() const {
    return IsPickLast ? chain(Operand, Count) : chain(getPicks(), Operand);
  }
  /// A single pick needs no dimension.
  DimVector getPicks() const { return DimVector(Count > 1, Count); }
  DimVector getPickDim() const { return DimVector(Count > 1, IsPickLast); }
  int64_t getPositionDim() const { return IsPickLast ? 0 : Dim + (Count > 1); }
  Tensor spread(Tensor Each) const {
    return arrange(Each)
        .reshape(chain(getPicks(), Others))
        .broadcast(getPairs(),
                   getOtherDims(getPairs().size(), getPositionDim()));
  }

  Dims Operand, Batch;
  int64_t Dim, Count = 1;
  /// The dimensions of Batch, with those of the picks first.
  DimVector Order = {}, Others = {};
  size_t NumOwn = 0;
  bool IsPickLast = false;
};
} // namespace

/// The dimension whose indices \p X holds, if it is an iota in disguise.
static std::optional<int64_t> findCountedDim(Value X) {
  Operation *Op = X.getDefiningOp();
  if (auto Iota = dyn_cast_if_present<IotaOp>(Op))
    return Iota.getType().getElementTypeBitWidth() >= 32
               ? std::optional<int64_t>(Iota.getIotaDimension())
               : std::nullopt;
  // JAX wraps negative indices.
  if (auto Wrap = dyn_cast_if_present<SelectOp>(Op)) {
    Value Negative = Wrap.getPred();
    while (auto Reshape = Negative.getDefiningOp<ReshapeOp>())
      Negative = Reshape.getOperand();
    auto Test = Negative.getDefiningOp<CompareOp>();
    auto Limit = dyn_cast_if_present<IntegerAttr>(Test ? getSplat(Test.getRhs())
                                                       : nullptr);
    return Limit && Limit.getValue().isZero() &&
                   Test.getComparisonDirection() == Direction::LT &&
                   findCountedDim(Test.getLhs())
               ? findCountedDim(Wrap.getOnFalse())
               : std::nullopt;
  }
  if (!isa_and_present<BroadcastOp, ReshapeOp>(Op))
    return std::nullopt;
  Dims From = getShape(Op->getOperand(0)), To = getShape(X);
  std::optional<int64_t> Dim = findCountedDim(Op->getOperand(0));
  if (!Dim || From[*Dim] == 1)
    return std::nullopt;
  if (auto Spread = dyn_cast<BroadcastOp>(Op))
    return Spread.getBroadcastDimensions()[*Dim];
  for (int64_t Same : llvm::seq(std::ssize(To)))
    if (To[Same] == From[*Dim] && llvm::product_of(To.take_front(Same)) ==
                                      llvm::product_of(From.take_front(*Dim)))
      return Same;
  return std::nullopt;
}

/// The dimension of the batch that goes in step with \p Dim of the operand: by
/// declaration, or as in `x[arange(n), picks]`.
static std::optional<int64_t> findPartner(const Slices &Whole, int64_t Dim) {
  std::optional<int64_t> InIndices;
  for (auto [Own, Theirs] :
       llvm::zip(Whole.OperandBatching, Whole.IndexBatching))
    if (Own == Dim)
      InIndices = Theirs;
  auto Parts = Value(Whole.Indices).getDefiningOp<ConcatenateOp>();
  if (Parts && int64_t(Parts.getDimension()) == Whole.IndexVectorDim &&
      Parts.getNumOperands() == Whole.IndexMap.size())
    for (auto [Own, Part] : llvm::zip(Whole.IndexMap, Parts.getInputs()))
      if (Own == Dim && getShape(Part)[Whole.IndexVectorDim] == 1)
        InIndices = findCountedDim(Part);
  if (!InIndices || InIndices == Whole.IndexVectorDim ||
      Whole.Indices.shape()[*InIndices] != Whole.Operand[Dim])
    return std::nullopt;
  return *InIndices - (InIndices > Whole.IndexVectorDim);
}

std::optional<Picks> Picks::find(Tensor X, const Slices &Whole) {
  DimVector Free = llvm::filter_to_vector(
      Whole.IndexMap, [&](int64_t Dim) { return !findPartner(Whole, Dim); });
  if (Free.size() != 1 || !areAllOnes(Whole.getSizes()) || X.bits() > 32 ||
      X.rank() >= limits::TensorRank)
    return std::nullopt;
  Picks Found{Whole.Operand, Whole.Batch, Free[0]};
  DimVector Paired;
  for (int64_t Dim : getOtherDims(X.rank(), Found.Dim)) {
    Found.Others.push_back(X.shape()[Dim]);
    std::optional<int64_t> Partner = findPartner(Whole, Dim);
    if (Partner ? llvm::is_contained(Paired, *Partner) : X.shape()[Dim] > 1)
      return std::nullopt;
    if (Partner)
      Paired.push_back(*Partner);
  }
  DimVector Own = getOtherDims(Whole.Batch.size(), Paired);
  Found.Count = llvm::product_of(pick(Whole.Batch, Own));
  Found.Order = chain(Own, Paired);
  Found.IsPickLast = X.rank() == 1 && Found.Count > X.shape()[0];
  if (llvm::product_of(Whole.Batch) == 1 ||
      Found.Count > limits::TensorDimension)
    return std::nullopt;
  Found.NumOwn = Own.size();
  return Found;
}

bool Picks::suitsComparing(Tensor X) const {
  // What is computed element by element then need not be stored at all.
  Operation *Maker = Value(X).getDefiningOp();
  bool Fuses = Maker && Count == 1 && X.rank() > 1 &&
               (Maker->hasTrait<Elementwise>() || getSplat(X) ||
                isa<BroadcastOp>(Maker));
  return Fuses || Operand[Dim] <= Tuning::MaxComparedPositions;
}

bool Picks::suitsTaking(Tensor X) const {
  int64_t Length = Operand[Dim];
  // Without other dimensions, every register of picks reads the whole table.
  int64_t Sharers =
      X.rank() == 1 ? NumSublanes : std::min<int64_t>(Count, NumLanes);
  return Count >= Tuning::MinTakenPositions &&
         Length <= Sharers * Tuning::MaxComparedPositions / 2 &&
         Length * NumSublanes * 4 <= getTableBytes(X.type().getContext());
}

Tensor Picks::take(Tensor Words, Tensor Index) const {
  TensorBuilder &B = Words.builder();
  DimVector PicksLast =
      chain(Dims(Order).drop_front(NumOwn), Dims(Order).take_front(NumOwn));
  DimVector Sizes = pick(Batch, PicksLast), Rows = dropUnits(Others);
  DimVector Own = dropUnits(Dims(Sizes).take_back(NumOwn));
  DimVector Shape = chain(Rows, 2 * Own.back() > NumLanes ? Dims(Own) : Count);
  int64_t Last = Shape.size() - 1;
  Words = Words.transpose(moveDim(Operand.size(), Dim, Operand.size() - 1))
              .reshape(chain(Rows, Operand[Dim]))
              .broadcast(withSize(Shape, Last, Operand[Dim]),
                         chain(getRange(0, Rows.size()), Last));
  Index = Index.reshape(Batch).transpose(PicksLast).reshape(Shape);
  return B(CustomCallOp::create(B.Builder, B.Loc, Words.type().clone(Shape),
                                ValueRange{Words, Index}, TakeCall,
                                /*has_side_effect=*/false, Attribute(),
                                ArrayAttr())
               .getResult(0))
      .reshape(Sizes)
      .transpose(invertPermutationVector(PicksLast));
}

/// A sum of bits keeps negative zeros and NaNs as they are.
Tensor Picks::compare(Tensor Words, Tensor Index) const {
  TensorBuilder &B = Words.builder();
  DimVector Pairs = getPairs();
  Words = Words.broadcast(Pairs, getOtherDims(Pairs.size(), getPickDim()));
  int64_t Along = getPositionDim();
  return B
      .reduce(select(eq(B.iota(Pairs, Along), spread(Index)), Words, 0), Along,
              AddOp::getOperationName())
      .reshape(pick(Batch, Order))
      .transpose(invertPermutationVector(Order));
}

/// Each column of a small and narrow table is a row to pick from.
static Tensor gatherColumns(Tensor X, const Slices &Whole) {
  int64_t Columns = X.shape()[1];
  if (Whole.IndexMap != Dims(int64_t(0)) || Whole.Kept != DimVector{1} ||
      Whole.getSizes()[1] != Columns || Columns == 1 || X.bits() > 32 ||
      Whole.All.size() >= limits::TensorRank ||
      Columns * llvm::divideCeil(X.shape()[0], NumLanes) >
          Tuning::MaxTakenColumns ||
      llvm::product_of(Whole.Batch) < NumSublanes * NumLanes ||
      llvm::product_of(Whole.Batch) > limits::TensorDimension)
    return {};
  DimVector Shape = chain(Columns, Whole.Batch);
  DimVector Zero = {0}, One = {1};
  Slices ByColumn{
      Whole.getStarts()[0].broadcast(Shape, getRange(1, Shape.size())),
      X.shape(),
      Shape,
      {},
      Zero,
      One,
      Zero,
      Zero,
      std::ssize(Shape)};
  return gatherElements(X, ByColumn)
      .transpose(moveDim(Shape.size(), 0, Whole.WindowDims[0]));
}

Tensor gatherElements(Tensor X, const Slices &Whole) {
  if (Tensor Rows = X.rank() == 2 ? gatherColumns(X, Whole) : Tensor())
    return Rows;
  std::optional<Picks> Plan = Picks::find(X, Whole);
  bool Takes = Plan && Plan->suitsTaking(X);
  if (!Plan || (!Takes && !Plan->suitsComparing(X)))
    return {};
  Tensor Index = minimum(maximum(Whole.getStarts()[Plan->Dim], 0),
                         X.shape()[Plan->Dim] - 1);
  Tensor Bits = X.asUnsigned();
  Tensor Words = Bits.convert(X.builder().getInteger(32, /*Signed=*/false));
  return (Takes ? Plan->take(Words, Index) : Plan->compare(Words, Index))
      .convert(Bits.element())
      .bitcast(X.element())
      .reshape(Whole.All);
}

Tensor scatterByComparing(ScatterOp Op, Tensor X, const Slices &Whole) {
  std::optional<Picks> Plan = Picks::find(X, Whole);
  StringRef Combiner = getUsualCombiner(Op.getBody(), X.element());
  // The order of the updates does not show in integers.
  bool Reduces = !X.isFloat() && X.bits() == 32 && !Combiner.empty();
  if (!Plan || !Plan->suitsComparing(X) ||
      (Plan->Count > Tuning::MaxUnrolledSteps && !Reduces))
    return {};
  TensorBuilder &B = X.builder();
  Tensor Index = Whole.getStarts()[Plan->Dim], Updates = B(Op.getUpdates()[0]);
  if (Plan->Count > Tuning::MaxUnrolledSteps) {
    Tensor Hits = eq(B.iota(Plan->getPairs(), Plan->getPositionDim()),
                     Plan->spread(Index));
    Tensor Terms = select(Hits, Plan->spread(Updates),
                          B.splat({}, getIdentity(Combiner, X.element())));
    return applyNamed(Combiner,
                      {X, B.reduce(Terms, Plan->getPickDim(), Combiner)});
  }
  Index = Plan->arrange(Index);
  Updates = Plan->arrange(Updates);
  for (int64_t Pick : llvm::seq(Plan->Count)) {
    auto Take = [&](Tensor Each) {
      return Each.sliceDim(0, Pick, 1)
          .reshape(Plan->Others)
          .broadcast(X.shape(), getOtherDims(X.rank(), Plan->Dim));
    };
    Tensor Hits = eq(B.iota(X.shape(), Plan->Dim), Take(Index));
    X = select(
        Hits, B.combine(Op.getBody(), X, Take(Updates))[0].convert(X.element()),
        X);
  }
  return X;
}

} // namespace tile::stablehlo
