//===- Scans.cpp - Cumulative and long windows ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Support/Limits.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

namespace {
/// Running totals from the start of a dimension, or from its end.
struct Scan {
  TensorBuilder &B;
  Region &Body;
  Tensors Inits;
  bool Forward;

  Tensors along(Tensors X, int64_t Dim) const;
  Tensors pad(ArrayRef<Tensor> X, int64_t Dim, int64_t Low, int64_t High) const;

private:
  /// Adds \p Own to the total of what comes before it.
  Tensors extend(ArrayRef<Tensor> Before, ArrayRef<Tensor> Own) const {
    return Forward ? B.combine(Body, Before, Own)
                   : B.combine(Body, Own, Before);
  }
  Tensors shift(ArrayRef<Tensor> X, int64_t Dim, int64_t Distance) const {
    return Forward ? pad(X, Dim, Distance, -Distance)
                   : pad(X, Dim, -Distance, Distance);
  }
  Tensors stepByStep(ArrayRef<Tensor> X, int64_t Dim) const;
  Tensors inGroups(Tensors X, int64_t Dim, int64_t Size) const;
};
} // namespace

static Tensors slice(ArrayRef<Tensor> X, int64_t Dim, int64_t Start,
                     int64_t Size) {
  return mapEach(X, [&](Tensor Y) { return Y.sliceDim(Dim, Start, Size); });
}

static Tensors transpose(ArrayRef<Tensor> X, Dims Order) {
  return mapEach(X, [&](Tensor Y) { return Y.transpose(Order); });
}

Tensors Scan::pad(ArrayRef<Tensor> X, int64_t Dim, int64_t Low,
                  int64_t High) const {
  Tensors Padded;
  for (auto [Y, Init] : llvm::zip(X, Inits))
    Padded.push_back(Y.padDim(Dim, Init, Low, High));
  return Padded;
}

Tensors Scan::stepByStep(ArrayRef<Tensor> X, int64_t Dim) const {
  int64_t Length = X[0].shape()[Dim];
  SmallVector<Tensors> Steps(X.size(), Tensors(Length));
  Tensors Total;
  for (int64_t Step : llvm::seq(Length)) {
    int64_t Index = Forward ? Step : Length - 1 - Step;
    Tensors Own = slice(X, Dim, Index, 1);
    Total = Step ? extend(Total, Own) : Own;
    for (auto [List, Y] : llvm::zip(Steps, Total))
      List[Index] = Y;
  }
  return llvm::map_to_vector(
      Steps, [&](ArrayRef<Tensor> List) { return B.concatenate(List, Dim); });
}

/// Scans within each group, with its elements in different registers, and then
/// adds the totals of the groups before it.
Tensors Scan::inGroups(Tensors X, int64_t Dim, int64_t Size) const {
  int64_t Length = X[0].shape()[Dim], Rank = X[0].rank();
  X = pad(X, Dim, 0, llvm::alignTo(Length, Size) - Length);
  Dims Padded = X[0].shape();
  DimVector Order = moveDim(Rank + 1, Dim + 1, 0);
  X = mapEach(X, [&](Tensor Y) { return Y.split(Dim, Size).transpose(Order); });
  X = along(X, 0);
  Dims Grouped = X[0].shape();
  Tensors Totals =
      mapEach(slice(X, 0, Forward ? Size - 1 : 0, 1),
              [&](Tensor Y) { return Y.reshape(Grouped.drop_front()); });
  X = extend(mapEach(shift(along(Totals, Dim), Dim, 1),
                     [&](Tensor Y) {
                       return Y.broadcast(Grouped, getRange(1, Rank + 1));
                     }),
             X);
  X = mapEach(transpose(X, invertPermutationVector(Order)),
              [&](Tensor Y) { return Y.reshape(Padded); });
  return slice(X, Dim, 0, Length);
}

Tensors Scan::along(Tensors X, int64_t Dim) const {
  constexpr int64_t Group = Tuning::MaxUnrolledSteps;
  Dims Shape = X[0].shape();
  int64_t Length = Shape[Dim], Rank = X[0].rank();
  // A few registers are as quick the simple way.
  if (llvm::product_of(Shape) > 32 * NumWords && Rank < limits::TensorRank) {
    if (Dim + 2 < Rank && Length <= Group)
      return stepByStep(X, Dim);
    if (Dim + 2 < Rank || (Dim + 2 == Rank && Length >= Group * NumSublanes))
      return inGroups(X, Dim, Group);
    if (Dim + 1 == Rank && Length >= NumLanes * NumLanes / 2)
      return inGroups(X, Dim, NumLanes);
    if (Dim + 1 == Rank && Dim > 0 && Length >= NumLanes / 2 &&
        Shape[Dim - 1] >= NumLanes / 2) {
      DimVector Order = moveDim(Rank, Dim, Dim - 1);
      return transpose(along(transpose(X, Order), Dim - 1), Order);
    }
  }
  // A round along the lanes of a few registers mostly waits for its shifts.
  int64_t Radix =
      Dim + 1 == Rank && llvm::product_of(Shape) <= 32 * NumWords ? 4 : 2;
  for (int64_t Reach = 1; Reach < Length; Reach *= Radix) {
    Tensors Before = X;
    for (int64_t Distance = Reach; Distance < std::min(Reach * Radix, Length);
         Distance += Reach)
      X = extend(shift(Before, Dim, Distance), X);
  }
  return X;
}

/// Puts a window together from windows whose sizes are powers of two.
static Tensors slideByDoubling(const Scan &Terms, Tensors X, int64_t Dim,
                               const WindowDim &W) {
  int64_t Places = W.countPlaces(X[0].shape()[Dim]);
  X = Terms.pad(X, Dim, W.Low, W.High);
  Tensors Total;
  for (int64_t Reach = 1;; Reach *= 2) {
    if (W.Size & Reach) {
      Tensors Next = slice(X, Dim, W.Size & (Reach - 1), Places);
      Total = Total.empty() ? Next : Terms.B.combine(Terms.Body, Total, Next);
    }
    if (2 * Reach > W.Size)
      return Total;
    int64_t Length = X[0].shape()[Dim] - Reach;
    Tensors First = slice(X, Dim, 0, Length);
    X = Terms.B.combine(Terms.Body, First, slice(X, Dim, Reach, Length));
  }
}

static bool startsAtFirst(const WindowDim &W, int64_t Length) {
  return W.countPlaces(Length) - 1 <= W.Low;
}

static bool endsAtLast(const WindowDim &W, int64_t Length) {
  return W.Size - W.Low >= Length;
}

static Tensors slide(Scan Terms, Tensors X, int64_t Dim, const WindowDim &W) {
  int64_t Length = X[0].shape()[Dim], Places = W.countPlaces(Length);
  Terms.Forward = startsAtFirst(W, Length);
  if (!Terms.Forward && !endsAtLast(W, Length))
    return slideByDoubling(Terms, X, Dim, W);
  // Where the end that moves is, at the first place.
  int64_t First = Terms.Forward ? W.Size - 1 - W.Low : -W.Low;
  X = Terms.pad(X, Dim, std::max<int64_t>(-First, 0),
                std::max<int64_t>(First + Places - Length, 0));
  return slice(Terms.along(X, Dim), Dim, std::max<int64_t>(First, 0), Places);
}

/// Takes padding with the initial value into the window.
static void absorbPadding(Tensor &X, Tensor Init, Window &Sliding) {
  auto Pad = Value(X).getDefiningOp<PadOp>();
  if (!Pad || !getSplat(Init) ||
      getSplat(Pad.getPaddingValue()) != getSplat(Init) ||
      llvm::any_of(Pad.getInteriorPadding(),
                   [](int64_t Gap) { return Gap != 0; }))
    return;
  for (auto [W, Low, High] :
       llvm::zip(Sliding, Pad.getEdgePaddingLow(), Pad.getEdgePaddingHigh())) {
    W.Low += Low;
    W.High += High;
  }
  X = X.builder()(Pad.getOperand());
}

Tensors expandLongWindow(TensorBuilder &B, ReduceWindowOp Op) {
  Window Sliding = Op.getWindow();
  if (llvm::any_of(Sliding,
                   [](const WindowDim &W) {
                     return W.Stride * W.Dilation * W.BaseDilation > 1 ||
                            W.Low < 0 || W.High < 0;
                   }) ||
      llvm::any_of(Op.getInputs(), isEmpty))
    return {};
  Tensors X = B(Op.getInputs());
  if (X.size() == 1)
    absorbPadding(X[0], B(Op.getInitValues()[0]), Sliding);
  DimVector Moving =
      llvm::filter_to_vector(getRange(0, X[0].rank()), [&](int64_t Dim) {
        return Sliding[Dim] != WindowDim();
      });
  if (Moving.empty())
    return {};
  // How often the initial value counts is open, but follow XLA where it shows.
  Type Element = B(Op.getResult(0)).element();
  if (StringRef Combiner = getUsualCombiner(Op.getBody(), Element);
      !Combiner.empty()) {
    if (getSplat(Op.getInitValues()[0]) != getIdentity(Combiner, Element) ||
        llvm::all_of(Sliding, [](const WindowDim &W) {
          return W.Size <= Tuning::MaxUnrolledSteps;
        }))
      return {};
  } else if (int64_t Length = X[0].shape()[Moving[0]];
             Moving.size() > 1 ||
             !llvm::is_contained(
                 {WindowDim{.Size = Length, .Low = Length - 1},
                  WindowDim{.Size = Length, .High = Length - 1}},
                 Sliding[Moving[0]])) {
    return {};
  }
  Scan Terms{B, Op.getBody(), promote(B, Op, Op.getInitValues()), true};
  X = promote(B, Op, getValues(X));
  for (int64_t Dim : Moving)
    X = slide(Terms, X, Dim, Sliding[Dim]);
  return X;
}

} // namespace tile::stablehlo
