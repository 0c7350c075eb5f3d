//===- Pieces.cpp - Finds each value's piece ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pieces.h"
#include "CostModel.h"
#include "tile/Conversion/StableHLO/Program.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "llvm/ADT/TypeSwitch.h"
#include <numeric>

using namespace mlir;
using namespace tile::stablehlo;

static Piece getWhole(Value Tensor) {
  return llvm::map_to_vector<4>(getShape(Tensor),
                                [](int64_t Size) { return Span{Size}; });
}

static ArrayRef<int64_t> getReducedDims(Operation *Op) {
  if (auto Dot = dyn_cast<DotGeneralOp>(Op))
    return Dot.getDotDimensionNumbers().getLhsContractingDimensions();
  if (auto Reduce = dyn_cast<ReduceOp>(Op))
    return Reduce.getDimensions();
  return {};
}

SmallVector<int64_t> tile::stablehlo::getReducedExtents(Operation *Op) {
  return llvm::map_to_vector(getReducedDims(Op), [&](int64_t Dim) {
    return getShape(Op->getOperand(0))[Dim];
  });
}

namespace {

/// Walks from the result to the inputs. A rule that cannot follow a moving span
/// makes a demand and carries on, and the walk then fails as a whole.
class PieceFinder {
public:
  PieceFinder(const OperationSet &Ops, Tiling &Plan, bool Aligned,
              std::optional<Demand> &Unmet)
      : Ops(Ops), Plan(Plan), Aligned(Aligned), Unmet(Unmet) {}

  LogicalResult run();

private:
  unsigned visit(Value Tensor, const Piece &Spans);
  /// The piece of operand \p Index that \p Op needs for the piece \p Result.
  Piece getOperandPiece(Operation *Op, unsigned Index, const Piece &Result);
  Piece throughReshape(ReshapeOp Op, const Piece &Result);
  Piece throughSlice(SliceOp Op, const Piece &Result);
  Piece throughPad(PadOp Op, const Piece &Result);
  Piece throughDot(DotGeneralOp Op, unsigned Index, const Piece &Result);
  /// For an operation that keeps the dimensions that \p Changes rejects.
  Piece keepOthers(Value Operand, const Piece &Result,
                   function_ref<bool(int64_t)> Changes);
  Span getLoopSpan(int Index) const;
  Span getReducedSpan(Operation *Op, unsigned Index) const;

  void demand(Span S, int64_t Factor) {
    if (S.moves() && Factor > 1 && !Unmet)
      Unmet = Demand{S.Loop, Factor};
  }
  void demandWhole(Span S) { demand(S, INT32_MAX); }
  void demandMultiple(Span S, int64_t Of) {
    demand(S, Of / std::gcd(S.Size, Of));
  }
  void demandAligned(Value Tensor, const Piece &Spans);
  void demandShortTotal();
  bool isInput(Value Tensor) const {
    return !Ops.contains(Tensor.getDefiningOp());
  }

  const OperationSet &Ops;
  Tiling &Plan;
  bool Aligned;
  std::optional<Demand> &Unmet;
  DenseMap<Value, SmallVector<unsigned, 1>> Visited;
  bool Hopeless = false;
};

} // namespace

Span PieceFinder::getLoopSpan(int Index) const {
  const Loop &L = Plan.Loops[Index];
  return L.Block < L.Extent ? Span{L.Block, Index} : Span{L.Extent};
}

Span PieceFinder::getReducedSpan(Operation *Op, unsigned Index) const {
  if (Op != Plan.Anchor)
    return {getReducedExtents(Op)[Index]};
  return getLoopSpan(getShape(Ops.front()->getResult(0)).size() + Index);
}

void PieceFinder::demandAligned(Value Tensor, const Piece &Spans) {
  if (Aligned)
    for (auto [Dim, S] : llvm::enumerate(Spans))
      demandMultiple(S, getAlignment(Tensor, Dim));
}

/// Each step of a sum's loops adds one term to its running total.
void PieceFinder::demandShortTotal() {
  auto Sum = dyn_cast_if_present<ReduceOp>(Plan.Anchor);
  if (!Sum || !isa<AddOp>(getSoleCombiner(Sum.getBody())) ||
      !getElementTypeOrSelf(Sum.getType(0)).isFloat())
    return;
  int64_t Terms = 1;
  for (unsigned Index : llvm::reverse(llvm::seq(Sum.getDimensions().size())))
    if (Span S = getReducedSpan(Sum, Index);
        S.moves() && (Terms *= Plan.Loops[S.Loop].getTrips()) > MaxRunningTerms)
      return demand(S, 2);
}

Piece PieceFinder::keepOthers(Value Operand, const Piece &Result,
                              function_ref<bool(int64_t)> Changes) {
  Piece Spans = getWhole(Operand);
  for (auto [Dim, S] : llvm::enumerate(Result)) {
    if (Changes(Dim))
      demandWhole(S);
    else
      Spans[Dim] = S;
  }
  return Spans;
}

/// The dimensions fall into runs with equal products on both sides. Only the
/// first of a run can move.
Piece PieceFinder::throughReshape(ReshapeOp Op, const Piece &Result) {
  ArrayRef<int64_t> From = getShape(Op.getOperand()), To = getShape(Op);
  Piece Spans = getWhole(Op.getOperand());
  for (size_t I = 0, J = 0; I < From.size() && J < To.size();) {
    if (From[I] == 1 || To[J] == 1) {
      ++(From[I] == 1 ? I : J);
      continue;
    }
    size_t FirstFrom = I++, FirstTo = J++;
    int64_t FromInner = 1, ToInner = 1;
    while (From[FirstFrom] * FromInner != To[FirstTo] * ToInner) {
      if (From[FirstFrom] * FromInner < To[FirstTo] * ToInner) {
        FromInner *= From[I++];
      } else {
        demandWhole(Result[J]);
        ToInner *= To[J++];
      }
    }
    Span Flat{Result[FirstTo].Size * ToInner, Result[FirstTo].Loop};
    demandMultiple(Flat, FromInner);
    Spans[FirstFrom] = {Flat.Size / FromInner, Flat.Loop};
  }
  return Spans;
}

/// A slice of an input that starts on a block only shifts its window.
Piece PieceFinder::throughSlice(SliceOp Op, const Piece &Result) {
  Value Operand = Op.getOperand();
  Piece Spans = getWhole(Operand);
  for (auto [Dim, S] : llvm::enumerate(Result)) {
    int64_t Start = Op.getStartIndices()[Dim];
    bool Shifts =
        isInput(Operand) && Op.getStrides()[Dim] == 1 && Start % S.Size == 0 &&
        (S.moves() ||
         (!isSmall(Operand) && S.Size % getAlignment(Operand, Dim) == 0));
    if (Shifts || getShape(Op)[Dim] == getShape(Operand)[Dim])
      Spans[Dim] = {S.Size, S.Loop, Start};
    else
      demandWhole(S);
  }
  return Spans;
}

/// Padding at the end only masks the last block, if that starts in the operand.
Piece PieceFinder::throughPad(PadOp Op, const Piece &Result) {
  return keepOthers(Op.getOperand(), Result, [&](int64_t Dim) {
    Span S = Result[Dim];
    if (!S.moves() || Op.getEdgePaddingLow()[Dim] ||
        Op.getInteriorPadding()[Dim])
      return true;
    if ((Plan.Loops[S.Loop].getTrips() - 1) * S.Size >=
        getShape(Op.getOperand())[Dim])
      demand(S, 2);
    return false;
  });
}

Piece PieceFinder::throughDot(DotGeneralOp Op, unsigned Index,
                              const Piece &Result) {
  DotDimsAttr Dims = Op.getDotDimensionNumbers();
  int64_t Inner = (Index ? Dims.getRhsContractingDimensions()
                         : Dims.getLhsContractingDimensions())[0];
  // A batch dimension comes first, and two more remain.
  Piece Spans = Result;
  size_t Rows = Spans.size() - 2;
  Spans[Inner] = getReducedSpan(Op, 0);
  Spans[2 * Rows + 1 - Inner] = Result[Rows + Index];
  return Spans;
}

Piece PieceFinder::getOperandPiece(Operation *Op, unsigned Index,
                                   const Piece &Result) {
  Value Operand = Op->getOperand(Index);
  Piece Spans = getWhole(Operand);
  if (Spans.empty())
    return Spans;
  return TypeSwitch<Operation *, Piece>(Op)
      .Case([&](BroadcastOp Broadcast) {
        for (auto [S, Dim] :
             llvm::zip(Spans, Broadcast.getBroadcastDimensions()))
          if (S.Size != 1)
            S = Result[Dim];
        return Spans;
      })
      .Case([&](TransposeOp Transpose) {
        for (auto [S, Dim] : llvm::zip(Result, Transpose.getPermutation()))
          Spans[Dim] = S;
        return Spans;
      })
      .Case([&](ReduceOp Reduce) {
        ArrayRef<int64_t> Dims = Reduce.getDimensions();
        for (auto [S, Dim] :
             llvm::zip(Result, getOtherDims(Spans.size(), Dims)))
          Spans[Dim] = S;
        for (auto [Position, Dim] : llvm::enumerate(Dims))
          Spans[Dim] = getReducedSpan(Op, Position);
        return Spans;
      })
      .Case([&](ReverseOp Reverse) {
        return keepOthers(Operand, Result, [&](int64_t Dim) {
          return llvm::is_contained(Reverse.getDimensions(), Dim);
        });
      })
      .Case<ConcatenateOp, DynamicSliceOp>([&](auto Resize) {
        return keepOthers(Operand, Result, [&](int64_t Dim) {
          return getShape(Operand)[Dim] != getShape(Resize)[Dim];
        });
      })
      .Case([&](ReshapeOp Reshape) { return throughReshape(Reshape, Result); })
      .Case([&](SliceOp Slice) { return throughSlice(Slice, Result); })
      .Case([&](PadOp Pad) { return throughPad(Pad, Result); })
      .Case([&](DotGeneralOp Dot) { return throughDot(Dot, Index, Result); })
      .Default(Result);
}

unsigned PieceFinder::visit(Value Tensor, const Piece &Spans) {
  for (unsigned Index : Visited[Tensor])
    if (Plan.Nodes[Index].Spans == Spans)
      return Index;
  Node Result{Tensor, Spans, nullptr, {}};
  if (isInput(Tensor)) {
    demandAligned(Tensor, Spans);
  } else {
    Result.Op = Tensor.getDefiningOp();
    // Computing many pieces of a value repeats work, exponentially at worst.
    Hopeless |= Visited[Tensor].size() >= (Result.Op == Plan.Anchor ? 1 : 3);
    for (OpOperand &Operand : Result.Op->getOpOperands()) {
      Piece Needed =
          getOperandPiece(Result.Op, Operand.getOperandNumber(), Spans);
      if (Unmet || Hopeless)
        return 0;
      Result.Operands.push_back(visit(Operand.get(), Needed));
    }
  }
  Visited[Tensor].push_back(Plan.Nodes.size());
  Plan.Nodes.push_back(std::move(Result));
  return Plan.Nodes.size() - 1;
}

LogicalResult PieceFinder::run() {
  Value Result = Ops.front()->getResult(0);
  Piece Spans;
  for (int Dim : llvm::seq<int>(getShape(Result).size()))
    Spans.push_back(getLoopSpan(Dim));
  Plan.Nodes.clear();
  demandAligned(Result, Spans);
  visit(Result, Spans);
  demandShortTotal();
  return failure(Unmet || Hopeless);
}

LogicalResult tile::stablehlo::findPieces(const OperationSet &Ops, Tiling &Plan,
                                          bool Aligned,
                                          std::optional<Demand> &Unmet) {
  Unmet.reset();
  return PieceFinder(Ops, Plan, Aligned, Unmet).run();
}
