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

std::optional<Picks> Picks::find(Tensor X, const Slices &Whole) {
  if (Whole.IndexMap.size() != 1 || !areAllOnes(Whole.getSizes()) ||
      X.bits() > 32 || X.rank() >= limits::TensorRank)
    return std::nullopt;
  Picks Found{Whole.Operand, Whole.Batch, Whole.IndexMap[0]};
  DimVector Paired;
  for (int64_t Dim : getOtherDims(X.rank(), Found.Dim)) {
    Found.Others.push_back(X.shape()[Dim]);
    if (const auto *At = llvm::find(Whole.OperandBatching, Dim);
        At != Whole.OperandBatching.end()) {
      int64_t InIndices =
          Whole.IndexBatching[At - Whole.OperandBatching.begin()];
      Paired.push_back(InIndices - (InIndices > Whole.IndexVectorDim));
    } else if (X.shape()[Dim] > 1) {
      return std::nullopt;
    }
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

Tensor gatherElements(Tensor X, const Slices &Whole) {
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
