//===- Comparing.cpp - Indexing by comparing positions --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Slices.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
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
  DimVector Order = {}, Others = {};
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
  // What is computed element by element then need not be stored at all.
  Operation *Maker = Value(X).getDefiningOp();
  bool Fuses = Maker && Found.Count == 1 && X.rank() > 1 &&
               (Maker->hasTrait<Elementwise>() || getSplat(X) ||
                isa<BroadcastOp>(Maker));
  if (llvm::product_of(Whole.Batch) == 1 ||
      Found.Count > limits::TensorDimension ||
      (X.shape()[Found.Dim] > Tuning::MaxComparedPositions && !Fuses))
    return std::nullopt;
  return Found;
}

Tensor gatherByComparing(Tensor X, const Slices &Whole) {
  std::optional<Picks> Plan = Picks::find(X, Whole);
  if (!Plan)
    return {};
  TensorBuilder &B = X.builder();
  DimVector Pairs = Plan->getPairs();
  Tensor Index = minimum(maximum(Whole.getStarts()[Plan->Dim], 0),
                         X.shape()[Plan->Dim] - 1);
  // A sum of bits keeps negative zeros and NaNs as they are.
  Tensor Bits = X.asUnsigned();
  Tensor Words =
      Bits.convert(B.getInteger(32, /*Signed=*/false))
          .broadcast(Pairs, getOtherDims(Pairs.size(), Plan->getPickDim()));
  int64_t Along = Plan->getPositionDim();
  return B
      .reduce(select(eq(B.iota(Pairs, Along), Plan->spread(Index)), Words, 0),
              Along, AddOp::getOperationName())
      .convert(Bits.element())
      .bitcast(X.element())
      .reshape(pick(Whole.Batch, Plan->Order))
      .transpose(invertPermutationVector(Plan->Order))
      .reshape(Whole.All);
}

Tensor scatterByComparing(ScatterOp Op, Tensor X, const Slices &Whole) {
  std::optional<Picks> Plan = Picks::find(X, Whole);
  StringRef Combiner = getUsualCombiner(Op.getBody(), X.element());
  // The order of the updates does not show in integers.
  bool Reduces = !X.isFloat() && X.bits() == 32 && !Combiner.empty();
  if (!Plan || (Plan->Count > Tuning::MaxUnrolledSteps && !Reduces))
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
