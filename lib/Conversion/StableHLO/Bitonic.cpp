//===- Bitonic.cpp - Sorting on whole registers ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A bitonic sort in Stone's form, whose steps are all the same: order the first
// half against the second, and interleave them. Here a step moves whole
// registers, each of which holds one element of 1024 different runs. Where
// there are too few rows for that, each row is cut into runs, and the array is
// turned for the few steps that compare one run with another.
//
//===----------------------------------------------------------------------===//

#include "Sorting.h"
#include "tile/Cost/Tuning.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

namespace {
/// The padded array: each row has 2^RunBits runs of 2^PlaceBits places.
struct Runs {
  int64_t Rows, RunBits, PlaceBits;

  int64_t getCount() const { return int64_t(1) << RunBits; }
  int64_t getLength() const { return int64_t(1) << PlaceBits; }
  int64_t getRegisters() const {
    return (Rows << (RunBits + PlaceBits)) / NumWords;
  }
  double getCost() const {
    return double(getRegisters()) * (countSortingSteps(RunBits + PlaceBits) +
                                     RunBits * Tuning::BitonicTurnSteps);
  }

  /// From rows to registers in which the place is the last index, and back.
  Tensor spreadPlaces(Tensor X) const;
  Tensor gatherPlaces(Tensor X) const;
  /// Likewise with the run as the last index.
  Tensor spreadRuns(Tensor X) const;
  Tensor gatherRuns(Tensor X) const;

private:
  Tensor asRows(Tensor X) const {
    return X.reshape({Rows, getCount() * getLength()});
  }
};
} // namespace

static Runs chooseRuns(Dims Shape, int64_t Dim) {
  int64_t Bits = llvm::Log2_64_Ceil(Shape[Dim]);
  int64_t Rows = llvm::product_of(Shape) / Shape[Dim];
  Runs Best{int64_t(llvm::alignTo(Rows, NumWords)), 0, Bits};
  for (Runs Next{0, 1, Bits - 1}; Next.getLength() >= NumLanes;
       ++Next.RunBits, --Next.PlaceBits) {
    Next.Rows = llvm::alignTo(
        Rows, llvm::divideCeil(NumWords,
                               std::min(Next.getCount(), Next.getLength())));
    if (Next.getCost() < Best.getCost())
      Best = Next;
  }
  return Best;
}

/// \p X as a list of registers with two indices, of which the last has \p Size.
static Tensor asRegisters(Tensor X, int64_t Size) {
  int64_t Count = llvm::product_of(X.shape()) / NumWords;
  return X.reshape({Count / Size, Size, NumSublanes, NumLanes});
}

/// A transpose in a kernel of its own, since a chain of them is slow.
static Tensor turn(Tensor X, Dims Order) {
  return X.builder().barrier(X.transpose(Order));
}

Tensor Runs::spreadPlaces(Tensor X) const {
  X = X.reshape(
      {getRegisters() / getLength(), NumSublanes, NumLanes, getLength()});
  return turn(X.builder().barrier(X), {0, 3, 1, 2});
}

Tensor Runs::gatherPlaces(Tensor X) const {
  return asRows(turn(asRegisters(X, getLength()), {0, 2, 3, 1}));
}

Tensor Runs::spreadRuns(Tensor X) const {
  X = turn(X.reshape({Rows, getCount(), getLength()}), {1, 0, 2});
  return turn(asRegisters(X, getRegisters() / getCount()), {1, 0, 2, 3});
}

Tensor Runs::gatherRuns(Tensor X) const {
  X = turn(asRegisters(X, getCount()), {1, 0, 2, 3});
  return asRows(turn(X.reshape({getCount(), Rows, getLength()}), {1, 0, 2}));
}

/// One step. An element stays within its part of 2^Stage until that is sorted,
/// so its original position says whether that part rises or falls.
static Tensors shuffle(ArrayRef<Tensor> X, Tensor Stage, int64_t Length,
                       Comparator Less) {
  TensorBuilder &B = X[0].builder();
  int64_t Half = X[0].shape()[0] / 2;
  Tensors Lower = mapEach(X, [&](Tensor Y) { return Y.sliceDim(0, 0, Half); });
  Tensors Upper =
      mapEach(X, [&](Tensor Y) { return Y.sliceDim(0, Half, Half); });
  Tensor Falls = Less(Upper, Lower), Differ = Falls ^ Less(Lower, Upper);
  // Padding has the last positions, and ties with everything.
  if (!llvm::isPowerOf2_64(Length))
    Differ = Differ & (maximum(Lower.back(), Upper.back()) < Length);
  Tensor Swaps = select(Differ, Falls, Upper.back() < Lower.back()) ^
                 ne(Lower.back() & (1 << Stage), 0);
  Tensors Next;
  for (auto [Low, High] : llvm::zip(Lower, Upper))
    Next.push_back(B.concatenate({select(Swaps, High, Low).split(0, 1),
                                  select(Swaps, Low, High).split(0, 1)},
                                 1)
                       .reshape(X[0].shape()));
  return Next;
}

double getBitonicCost(Dims Shape, int64_t Dim) {
  return chooseRuns(Shape, Dim).getCost();
}

Tensors sortBitonically(Tensors X, int64_t Dim, Comparator Less) {
  TensorBuilder &B = X[0].builder();
  Runs Plan = chooseRuns(X[0].shape(), Dim);
  int64_t Rank = X[0].rank(), Length = X[0].shape()[Dim];
  int64_t Rows = llvm::product_of(X[0].shape()) / Length;
  int64_t Padded = Plan.getCount() * Plan.getLength();
  DimVector Shape = pick(X[0].shape(), moveDim(Rank, Dim, Rank - 1));
  X = mapEach(X, [&](Tensor Y) {
    return Y.transpose(moveDim(Rank, Dim, Rank - 1))
        .reshape({Rows, Length})
        .pad(B.splat({}, Y.element(), 0), {0, 0},
             {Plan.Rows - Rows, Padded - Length});
  });
  X.push_back(B.iota(X[0].shape(), 1));

  auto Move = [&](auto... Steps) {
    for (Tensor &Y : X)
      ((Y = (Plan.*Steps)(Y)), ...);
  };
  // The last bits of a register's index go to the front, and each step returns
  // one of them.
  auto Merge = [&](int64_t Stage, int64_t Bits) {
    X = mapEach(X, [&](Tensor Y) {
      return asRegisters(Y, int64_t(1) << Bits)
          .transpose({1, 0, 2, 3})
          .reshape({Plan.getRegisters(), NumSublanes, NumLanes});
    });
    // A counter that holds the stage lets all stages share a kernel.
    constexpr int64_t MaxSteps = 32;
    X.push_back(B.index(Stage * MaxSteps));
    X = B.repeat(
        X,
        [&](Tensors State) { return State.back() < Stage * MaxSteps + Bits; },
        [&](Tensors State) {
          Tensor Counter = State.pop_back_val();
          State = shuffle(State, Counter / MaxSteps, Length, Less);
          State.push_back(Counter + 1);
          return State;
        });
    X.pop_back();
  };
  Move(&Runs::spreadPlaces);
  for (int64_t Stage = 1; Stage <= Plan.RunBits + Plan.PlaceBits; ++Stage) {
    if (Stage > Plan.PlaceBits) {
      Move(&Runs::gatherPlaces, &Runs::spreadRuns);
      Merge(Stage, Stage - Plan.PlaceBits);
      Move(&Runs::gatherRuns, &Runs::spreadPlaces);
    }
    Merge(Stage, std::min(Stage, Plan.PlaceBits));
  }
  Move(&Runs::gatherPlaces);
  return mapEach(X, [&](Tensor Y) {
    return Y.slice({0, 0}, {Rows, Length})
        .reshape(Shape)
        .transpose(moveDim(Rank, Rank - 1, Dim));
  });
}

} // namespace tile::stablehlo
