//===- ReductionRules.cpp - Reductions and windows ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "tile/Dialect/StableHLO/Program.h"

using namespace mlir;

namespace tile::stablehlo {

Tensors promote(TensorBuilder &B, Operation *Op, ValueRange List) {
  Tensors Promoted = B(List);
  for (auto [X, Result] : llvm::zip(Promoted, B(Op->getResults())))
    X = X.convert(Result.element());
  return Promoted;
}

StringRef getUsualCombiner(Region &Body, Type Element) {
  Operation *Combiner = getSoleCombiner(Body);
  StringRef Name = Combiner ? Combiner->getName().getStringRef() : "";
  return getIdentity(Name, Element) ? Name : "";
}

/// Combines pairs until one element is left. An odd one out waits in Rest. The
/// pairs are neighbours, unless \p Body commutes: two halves are cheaper.
static Tensors reduceByPairs(Region &Body, Tensors X, int64_t Dim,
                             bool Commutes) {
  TensorBuilder &B = X[0].builder();
  auto Take = [&](int64_t Start, int64_t Size, int64_t Stride = 1) {
    return mapEach(
        X, [&](Tensor Y) { return Y.sliceDim(Dim, Start, Size, Stride); });
  };
  Tensors Rest;
  for (int64_t Length = X[0].shape()[Dim]; Length > 1; Length /= 2) {
    if (Length % 2) {
      Tensors Last = Take(Length - 1, 1);
      Rest = Rest.empty() ? Last : B.combine(Body, Last, Rest);
    }
    int64_t Half = Length / 2, Stride = Commutes ? 1 : 2;
    Tensors First = Take(0, Half, Stride);
    X = B.combine(Body, First, Take(Commutes ? Half : 1, Half, Stride));
  }
  return Rest.empty() ? X : B.combine(Body, X, Rest);
}

/// Whether each result of \p Body is a usual operation on its own pair.
static bool isCommutative(Block &Body) {
  size_t Count = Body.getNumArguments() / 2;
  return llvm::all_of(llvm::seq(Count), [&](size_t Index) {
    Operation *Last = Body.back().getOperand(Index).getDefiningOp();
    return isa_and_present<AddOp, MulOp, MaxOp, MinOp, AndOp, OrOp, XorOp>(
               Last) &&
           llvm::is_contained(Last->getOperands(), Body.getArgument(Index)) &&
           llvm::is_contained(Last->getOperands(),
                              Body.getArgument(Count + Index));
  });
}

/// Sums and products of narrow floats are kept in f32 until they are complete.
static Tensors widenCombiner(TensorBuilder &B, Operation *Op) {
  if (!isa<ReduceOp, ReduceWindowOp, SelectAndScatterOp>(Op))
    return {};
  auto IsNarrow = [&](Value X) { return B(X).isFloat() && B(X).bits() < 32; };
  Block &Body = Op->getRegions().back().front();
  if (llvm::none_of(Body.getArguments(), IsNarrow) ||
      llvm::none_of(Body, llvm::IsaPred<AddOp, MulOp>) ||
      !llvm::all_of(Body.without_terminator(),
                    [&](Operation &Step) {
                      return isa<AddOp, MulOp, MaxOp, MinOp>(Step) &&
                             llvm::all_of(Step.getOperands(), [&](Value X) {
                               return X.getParentBlock() == &Body;
                             });
                    }) ||
      !llvm::all_of(Body.back().getOperands(),
                    [&](Value X) { return X.getParentBlock() == &Body; }))
    return {};

  Operation *Wide = Op->clone();
  for (OpOperand &Use :
       Wide->getOpOperands().drop_front(isa<SelectAndScatterOp>(Op)))
    if (IsNarrow(Use.get()))
      Use.set(B(Use.get()).convert(B.getF32()));
  auto Retype = [&](ValueRange Values) {
    for (Value X : llvm::make_filter_range(Values, IsNarrow))
      X.setType(B(X).type().clone(B.getF32()));
  };
  Retype(Wide->getResults());
  Retype(Wide->getRegions().back().getArguments());
  for (Operation &Step : Wide->getRegions().back().front())
    Retype(Step.getResults());
  Tensors Results = B(B.Builder.insert(Wide)->getResults());
  for (auto [X, Narrow] : llvm::zip(Results, B(Op->getResults())))
    X = X.convert(Narrow.element());
  return Results;
}

static bool isComparison(Value V, Direction How, Value X, Value Y) {
  auto Compare = V.getDefiningOp<CompareOp>();
  return Compare && Compare.getComparisonDirection() == How &&
         Compare.getCompareType() != Ordering::TOTALORDER &&
         Compare.getLhs() == X && Compare.getRhs() == Y;
}

/// GT if \p Body is JAX's combiner for argmax, and LT if for argmin. It takes
/// the left pair if `A > C || A != A || (A == C && I < J)`.
static std::optional<Direction> matchArgExtremum(Block &Body) {
  if (Body.getNumArguments() != 4)
    return std::nullopt;
  auto Values = Body.back().getOperand(0).getDefiningOp<SelectOp>();
  auto Indices = Body.back().getOperand(1).getDefiningOp<SelectOp>();
  auto Wins = Values ? Values.getPred().getDefiningOp<OrOp>() : nullptr;
  auto Either = Indices ? Indices.getPred().getDefiningOp<OrOp>() : nullptr;
  auto Ties = Either ? Either.getRhs().getDefiningOp<AndOp>() : nullptr;
  Value A = Body.getArgument(0), I = Body.getArgument(1);
  Value C = Body.getArgument(2), J = Body.getArgument(3);
  if (!Wins || !Ties || Either.getLhs() != Wins.getResult() ||
      Values.getOnTrue() != A || Values.getOnFalse() != C ||
      Indices.getOnTrue() != I || Indices.getOnFalse() != J ||
      !isComparison(Wins.getRhs(), Direction::NE, A, A) ||
      !isComparison(Ties.getLhs(), Direction::EQ, A, C) ||
      !isComparison(Ties.getRhs(), Direction::LT, I, J))
    return std::nullopt;
  for (Direction How : {Direction::GT, Direction::LT})
    if (isComparison(Wins.getLhs(), How, A, C))
      return How;
  return std::nullopt;
}

/// The extreme of \p X, and the least of \p Indices where it or a NaN is.
static Tensors reduceWithIndex(Direction How, Tensor X, Tensor Indices,
                               Dims Reduced) {
  TensorBuilder &B = X.builder();
  StringRef Min = MinOp::getOperationName();
  Tensor Best = B.reduce(
      X, Reduced, How == Direction::GT ? MaxOp::getOperationName() : Min);
  Tensor Found =
      eq(X, Best.broadcast(X.shape(), getOtherDims(X.rank(), Reduced)));
  if (X.isFloat())
    Found = Found | ne(X, X);
  Tensor Never = B.splat({}, getIdentity(Min, Indices.element()));
  return {Best, B.reduce(select(Found, Indices, Never), Reduced, Min)};
}

/// Kernels reduce one array of words with a usual operation, from its identity.
static Tensors expandReduce(TensorBuilder &B, ReduceOp Op) {
  Tensor Result = B(Op.getResult(0));
  Dims Shape = getShape(Op.getInputs()[0]);
  DimVector Reduced = llvm::filter_to_vector(
      Op.getDimensions(), [&](int64_t Dim) { return Shape[Dim] > 1; });
  llvm::sort(Reduced);
  StringRef Combiner = getUsualCombiner(Op.getBody(), Result.element());
  bool FromIdentity =
      !Combiner.empty() && getSplat(Op.getInitValues()[0]) ==
                               getIdentity(Combiner, Result.element());
  if (FromIdentity && Result.bits() == 32 && !Reduced.empty() &&
      Dims(Reduced) == Op.getDimensions() &&
      B(Op.getInputs()[0]).element() == Result.element())
    return {};

  Tensors X = promote(B, Op, Op.getInputs());
  if (!Combiner.empty() && Result.bits() <= 32 && !Reduced.empty()) {
    Type Word =
        Result.isFloat() ? B.getF32() : B.getInteger(32, Result.isSigned());
    X[0] = B.reduce(X[0].convert(Word), Reduced, Combiner)
               .convert(Result.element());
  } else if (std::optional<Direction> How =
                 matchArgExtremum(Op.getBody().front());
             How && Op.getResult(0).use_empty() && !X[1].isFloat()) {
    // The extreme may be a zero of the other sign, so it must not be used.
    X = reduceWithIndex(*How, X[0], X[1], Reduced);
  } else {
    // The terms are in row-major order, so the last dimension goes first.
    bool Commutes = isCommutative(Op.getBody().front());
    for (int64_t Dim : llvm::reverse(Reduced))
      X = reduceByPairs(Op.getBody(), X, Dim, Commutes);
  }
  X = mapEach(X, [&](Tensor Y) { return Y.reshape(Result.shape()); });
  if (FromIdentity)
    return X;
  return B.combine(
      Op.getBody(),
      mapEach(B(Op.getInitValues()),
              [&](Tensor Init) { return Init.broadcast(Result.shape()); }),
      X);
}

/// The result is the smaller one to transpose.
static Tensors reduceBeforeTransposing(TensorBuilder &B, ReduceOp Op) {
  auto Transpose = Op.getOperand(0).getDefiningOp<TransposeOp>();
  if (!Transpose)
    return {};
  Dims Order = Transpose.getPermutation();
  DimVector Reduced = pick(Order, Op.getDimensions());
  llvm::sort(Reduced);
  DimVector Kept = getOtherDims(Order.size(), Reduced), Back;
  for (int64_t Dim :
       pick(Order, getOtherDims(Order.size(), Op.getDimensions())))
    Back.push_back(llvm::find(Kept, Dim) - Kept.begin());
  Tensor X = B(Transpose.getOperand());
  return {B.reduce(X, Reduced, getUsualCombiner(Op.getBody(), X.element()))
              .transpose(Back)};
}

/// A positive factor keeps the order, so only the extreme needs it.
static Tensors scaleAfterReducing(TensorBuilder &B, ReduceOp Op) {
  auto Scale = Op.getOperand(0).getDefiningOp<MulOp>();
  auto Factor = dyn_cast_if_present<FloatAttr>(Scale ? getSplat(Scale.getRhs())
                                                     : nullptr);
  if (!Factor || !Factor.getValue().isNormal() ||
      Factor.getValue().isNegative() ||
      !isa_and_present<MaxOp, MinOp>(getSoleCombiner(Op.getBody())))
    return {};
  Tensor X = B(Scale.getLhs());
  return {B.reduce(X, Op.getDimensions(),
                   getUsualCombiner(Op.getBody(), X.element())) *
          B.splat({}, Factor)};
}

static Tensors expandReduceWindow(TensorBuilder &B, ReduceWindowOp Op) {
  Window Sliding = Op.getWindow();
  Dims Places = getShape(Op.getResult(0));
  Tensors Inits = promote(B, Op, Op.getInitValues()), Padded;
  for (auto [X, Init] : llvm::zip(promote(B, Op, Op.getInputs()), Inits))
    Padded.push_back(padForWindow(X, Init, Sliding));
  return forEachInWindow(
      Sliding, Places,
      mapEach(Inits, [&](Tensor Init) { return Init.broadcast(Places); }),
      [&](const WindowElement &Element, Tensors Total) {
        return B.combine(Op.getBody(), Total, mapEach(Padded, [&](Tensor X) {
                           return Element.take(X);
                         }));
      });
}

/// For each place of the window, the number of the element that it selects.
static Tensor selectInWindows(TensorBuilder &B, SelectAndScatterOp Op) {
  Window Sliding = Op.getWindow();
  Dims Places = getShape(Op.getSource());
  Tensor X = B(Op.getOperand());
  Tensor Padded = padForWindow(X, B.splat({}, X.element(), 0), Sliding);
  return forEachInWindow(
      Sliding, Places,
      {B.splat(Places, B.getInteger(32), -1), B.splat(Places, X.element(), 0)},
      [&](const WindowElement &Element, Tensors Best) {
        Tensor Candidate = Element.take(Padded);
        Tensor Wins = (Best[0] < 0) |
                      ~B.applyRegion(Op.getSelect(), {Best[1], Candidate})[0];
        for (auto [Dim, W] : llvm::enumerate(Sliding)) {
          if (W.Low <= 0 && W.High <= 0)
            continue;
          Tensor At = B.iota(Places, Dim) * W.Stride +
                      (Element.Coordinates[Dim] - W.Low);
          Wins = Wins & (At >= 0) & (At < X.shape()[Dim]);
        }
        return Tensors{select(Wins, Element.Number, Best[0]),
                       select(Wins, Candidate, Best[1])};
      })[0];
}

static Tensors expandSelectAndScatter(TensorBuilder &B, SelectAndScatterOp Op) {
  Window Sliding = Op.getWindow(), Spreading, Cropping;
  DimVector PaddedShape(getShape(Op));
  for (auto [W, Size] : llvm::zip(Sliding, PaddedShape)) {
    Spreading.push_back({.BaseDilation = W.Stride});
    Cropping.push_back({.Low = -W.Low, .High = -W.High});
    Size += W.Low + W.High;
  }
  Tensor Init = promote(B, Op, Op.getInitValue())[0];
  Tensor Chosen = padForWindow(selectInWindows(B, Op), B.index(-1), Spreading);
  Tensor Source =
      padForWindow(promote(B, Op, Op.getSource())[0], Init, Spreading);
  Tensor Padded = forEachInWindow(
      Sliding, getShape(Op.getSource()), Init.broadcast(PaddedShape),
      [&](const WindowElement &Element, Tensors Partial) {
        Tensor Old = Element.takeBox(Partial[0]);
        Tensor New = B.combine(Op.getScatter(), Old, Source)[0];
        return Tensors{Element.putBox(
            Partial[0], select(eq(Chosen, Element.Number), New, Old))};
      },
      // A later element of a window meets the source of an earlier place.
      /*Backwards=*/true)[0];
  return {padForWindow(Padded, Init, Cropping)};
}

void addReductionRules(RuleSet &Rules) {
  Rules.addAll(widenCombiner, expandReduce, reduceBeforeTransposing,
               scaleAfterReducing, expandLongWindow, expandReduceWindow,
               expandSelectAndScatter);
}

} // namespace tile::stablehlo
