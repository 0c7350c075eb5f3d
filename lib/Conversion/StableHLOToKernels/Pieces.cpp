//===- Pieces.cpp - What a grid step needs of each value ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pieces.h"
#include "CostModel.h"
#include "mlir/IR/Matchers.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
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

int64_t tile::stablehlo::getGrain(Value Tensor, size_t Dim, const Span &S) {
  int64_t Alignment = getAlignment(Tensor, Dim);
  return S.Step % Alignment ? 1 : Alignment;
}

/// The block of whole tiles that holds \p Spans in every step.
static Piece getCover(Value Tensor, Piece Spans) {
  for (auto [Dim, S] : llvm::enumerate(Spans)) {
    int64_t Grain = getGrain(Tensor, Dim, S),
            Skipped = llvm::mod(S.Base, Grain);
    S.Base -= Skipped;
    S.Size = llvm::alignTo(Skipped + S.Size + (S.Shift ? Grain - 1 : 0), Grain);
    if (int64_t Extent = getShape(Tensor)[Dim]; !S.moves() && S.Size >= Extent)
      S = {Extent};
  }
  return Spans;
}

/// Widens \p Block to hold \p Other too, if that is less than the two apart.
static bool tryToMerge(Piece &Block, const Piece &Other) {
  Piece Hull = Block;
  for (auto [S, T] : llvm::zip(Hull, Other)) {
    if (!S.follows(T))
      return false;
    int64_t End = std::max(S.Base + S.Size, T.Base + T.Size);
    S.Base = std::min(S.Base, T.Base);
    S.Size = End - S.Base;
  }
  auto Count = [](const Piece &P) {
    return llvm::product_of(getSizes(P), 1.0);
  };
  if (Count(Hull) > Count(Block) + Count(Other))
    return false;
  Block = Hull;
  return true;
}

namespace {

/// Walks from the outputs to the inputs. A rule that cannot follow a moving
/// span makes a demand and carries on, and the walk then fails as a whole.
class PieceFinder {
public:
  PieceFinder(const OperationSet &Ops, Tiling &Plan, bool Aligned,
              std::optional<Demand> &Unmet)
      : Ops(Ops), Plan(Plan), Aligned(Aligned), Unmet(Unmet) {}

  LogicalResult run();

private:
  unsigned visit(Value Tensor, const Piece &Spans);
  unsigned addInput(Value Tensor, const Piece &Spans);
  void addOutput(Node &N);

  /// The piece of operand \p Index that \p Op needs for the piece \p Result.
  Piece getOperandPiece(Operation *Op, unsigned Index, const Piece &Result);
  Piece throughReshape(ReshapeOp Op, const Piece &Result);
  Piece throughDot(DotGeneralOp Op, unsigned Index, const Piece &Result);
  /// These map one dimension that moves, or that is part of a large input.
  Span throughSlice(SliceOp Op, size_t Dim, Span S);
  Span throughDynamicSlice(DynamicSliceOp Op, size_t Dim, Span S);
  Span throughPad(PadOp Op, size_t Dim, Span S);
  Span throughReverse(ReverseOp Op, size_t Dim, Span S);
  Span getLoopSpan(int Index) const;
  Span getReducedSpan(Operation *Op, unsigned Index) const;

  void demand(const Span &S, int64_t Factor) {
    if (S.moves() && Factor > 1 && !Unmet)
      Unmet = Demand{S.Loop, Factor};
  }
  void demandWhole(const Span &S) { demand(S, INT32_MAX); }
  void demandSteps(const Span &S, int64_t MultipleOf) {
    demand(S, MultipleOf / std::gcd(S.Step, MultipleOf));
  }
  void demandAligned(Value Tensor, const Piece &Spans);
  void demandShortTotal();
  /// Asks for blocks with which \p A and \p B would be the same.
  void demandEqual(const Piece &A, const Piece &B);
  bool isInput(Value Tensor) const {
    return !Ops.contains(Tensor.getDefiningOp());
  }
  bool hasFailed() const { return Unmet || Hopeless; }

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
  return L.Block < L.Extent ? Span{L.Block, Index, L.Block} : Span{L.Extent};
}

Span PieceFinder::getReducedSpan(Operation *Op, unsigned Index) const {
  if (Op != Plan.Anchor)
    return {getReducedExtents(Op)[Index]};
  return getLoopSpan(getRank(Ops.front()->getResult(0)) + Index);
}

void PieceFinder::demandAligned(Value Tensor, const Piece &Spans) {
  if (Aligned)
    for (auto [Dim, S] : llvm::enumerate(Spans))
      demandSteps(S, getAlignment(Tensor, Dim));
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

void PieceFinder::demandEqual(const Piece &A, const Piece &B) {
  for (auto [S, T] : llvm::zip(A, B))
    if (S != T)
      demandWhole(S.moves() ? S : T);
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
    Span &Moved = Spans[I] = Result[J];
    int64_t FromFirst = From[I++], ToFirst = To[J++];
    int64_t FromInner = 1, ToInner = 1;
    while (FromFirst * FromInner != ToFirst * ToInner) {
      if (FromFirst * FromInner < ToFirst * ToInner) {
        FromInner *= From[I++];
      } else {
        demandWhole(Result[J]);
        ToInner *= To[J++];
      }
    }
    int64_t Unit = FromInner / std::gcd(FromInner, ToInner);
    demandSteps(Moved, Unit);
    if (Moved.Size % Unit || Moved.Base % Unit ||
        (Moved.Shift && FromInner != ToInner))
      demandWhole(Moved);
    for (int64_t *Field : {&Moved.Size, &Moved.Step, &Moved.Base})
      *Field = *Field * ToInner / FromInner;
  }
  return Spans;
}

Span PieceFinder::throughSlice(SliceOp Op, size_t Dim, Span S) {
  int64_t Stride = Op.getStrides()[Dim];
  if (S.Shift && Stride > 1)
    demandWhole(S);
  S.Size = (S.Size - 1) * Stride + 1;
  S.Step *= Stride;
  S.Base = S.Base * Stride + Op.getStartIndices()[Dim];
  return S;
}

Span PieceFinder::throughDynamicSlice(DynamicSliceOp Op, size_t Dim, Span S) {
  Value Start = Op.getStartIndices()[Dim];
  int64_t Last = getShape(Op.getOperand())[Dim] - getShape(Op)[Dim];
  if (APInt Known; matchPattern(Start, m_ConstantInt(&Known))) {
    S.Base += std::clamp<int64_t>(Known.getSExtValue(), 0, Last);
  } else if (Last) {
    if (S.Shift)
      demandWhole(S);
    S.Shift = Start;
    S.MaxShift = Last;
  }
  return S;
}

Span PieceFinder::throughPad(PadOp Op, size_t Dim, Span S) {
  int64_t Stride = Op.getInteriorPadding()[Dim] + 1;
  int64_t Start = S.Base - Op.getEdgePaddingLow()[Dim];
  demandSteps(S, Stride);
  if (S.Size < Stride || (S.Shift && Stride > 1))
    demandWhole(S);
  S.Base = llvm::divideCeilSigned(Start, Stride);
  S.Size = llvm::divideCeilSigned(Start + S.Size, Stride) - S.Base;
  S.Step /= Stride;
  return S;
}

Span PieceFinder::throughReverse(ReverseOp Op, size_t Dim, Span S) {
  if (!llvm::is_contained(Op.getDimensions(), Dim))
    return S;
  if (S.Shift)
    demandWhole(S);
  S.Base = getShape(Op)[Dim] - S.Base - S.Size;
  S.Step = -S.Step;
  return S;
}

Piece PieceFinder::throughDot(DotGeneralOp Op, unsigned Index,
                              const Piece &Result) {
  DotDimsAttr Dims = Op.getDotDimensionNumbers();
  ArrayRef<int64_t> Inner = Index ? Dims.getRhsContractingDimensions()
                                  : Dims.getLhsContractingDimensions();
  Piece Spans = getWhole(Op.getOperand(Index));
  for (auto [Position, Dim] : llvm::enumerate(Inner))
    Spans[Dim] = getReducedSpan(Op, Position);
  // Batch dimensions come first, and the right operand has one free dimension.
  SmallVector<int64_t> Kept = getOtherDims(Spans.size(), Inner);
  for (auto [Dim, S] : llvm::zip(Kept, Result))
    Spans[Dim] = S;
  if (Index)
    Spans[Kept.back()] = Result.back();
  return Spans;
}

Piece PieceFinder::getOperandPiece(Operation *Op, unsigned Index,
                                   const Piece &Result) {
  Value Operand = Op->getOperand(Index);
  Piece Spans = getWhole(Operand);
  if (Spans.empty())
    return Spans;
  // Along other dimensions, the kernel moves the data of a whole operand.
  auto MapMoving = [&](function_ref<Span(size_t, Span)> Through) {
    bool IsFetched = isa<SliceOp, DynamicSliceOp>(Op) && isInput(Operand) &&
                     !isSmall(Operand);
    for (auto [Dim, S] : llvm::enumerate(Result))
      if (S.moves() || IsFetched)
        Spans[Dim] = Through(Dim, S);
    return Spans;
  };
  auto Through = [&](auto Rule, auto Move) {
    return MapMoving(
        [&](size_t Dim, Span S) { return (this->*Rule)(Move, Dim, S); });
  };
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
      .Case([&](ConcatenateOp Join) {
        return MapMoving([&](size_t Dim, Span S) {
          if (Dim == size_t(Join.getDimension()))
            for (Value Earlier : Join.getInputs().take_front(Index))
              S.Base -= getShape(Earlier)[Dim];
          return S;
        });
      })
      .Case([&](SliceOp X) { return Through(&PieceFinder::throughSlice, X); })
      .Case([&](DynamicSliceOp X) {
        return Through(&PieceFinder::throughDynamicSlice, X);
      })
      .Case([&](PadOp X) { return Through(&PieceFinder::throughPad, X); })
      .Case(
          [&](ReverseOp X) { return Through(&PieceFinder::throughReverse, X); })
      .Case([&](ReshapeOp Reshape) { return throughReshape(Reshape, Result); })
      .Case([&](DotGeneralOp Dot) { return throughDot(Dot, Index, Result); })
      .Default(Result);
}

unsigned PieceFinder::addInput(Value Tensor, const Piece &Spans) {
  Piece Block = getCover(Tensor, Spans);
  // A small vector comes once, whole, and so asks for no alignment.
  if (Spans.size() == 1 && isSmall(Tensor) && Plan.Loops.size() > 1 &&
      Plan.getStarts(Spans[0]).first >= 0)
    Block[0] = {std::max(getShape(Tensor)[0],
                         Plan.getStarts(Spans[0]).second + Spans[0].Size)};
  else
    demandAligned(Tensor, Spans);
  for (unsigned Index : Visited[Tensor])
    if (unsigned Shared = *Plan.Nodes[Index].Port;
        tryToMerge(Plan.Inputs[Shared].Spans, Block))
      return Shared;
  Plan.Inputs.push_back({Tensor, Block});
  return Plan.Inputs.size() - 1;
}

/// The blocks of an output cover it exactly, and none is visited twice.
void PieceFinder::addOutput(Node &N) {
  demandAligned(N.Tensor, N.Spans);
  int Innermost = Span::NoLoop;
  for (auto [S, Extent] : llvm::zip(N.Spans, getShape(N.Tensor))) {
    if (S.moves() &&
        (S.Step != S.Size || S.Base || S.Shift ||
         Loop{Extent, S.Size}.getTrips() != Plan.Loops[S.Loop].getTrips()))
      demandWhole(S);
    Innermost = std::max(Innermost, S.Loop);
  }
  for (int Outer = 0; Outer < Innermost; ++Outer)
    if (llvm::none_of(N.Spans, [&](const Span &S) { return S.Loop == Outer; }))
      demandWhole(getLoopSpan(Outer));
  N.Port = Plan.Outputs.size();
  Plan.Outputs.push_back({N.Tensor, N.Spans});
}

unsigned PieceFinder::visit(Value Tensor, const Piece &Spans) {
  for (unsigned Index : Visited[Tensor])
    if (Plan.Nodes[Index].Spans == Spans)
      return Index;
  Node Result{Tensor, Spans};
  if (isInput(Tensor)) {
    Result.Port = addInput(Tensor, Spans);
  } else {
    Result.Op = Tensor.getDefiningOp();
    if (Visited[Tensor].size() >=
        (Result.Op == Plan.Anchor ? 1 : tile::Tuning::MaxComputedPieces)) {
      demandEqual(Spans, Plan.Nodes[Visited[Tensor].front()].Spans);
      Hopeless = true;
    }
    for (OpOperand &Operand : Result.Op->getOpOperands()) {
      Piece Needed =
          getOperandPiece(Result.Op, Operand.getOperandNumber(), Spans);
      if (hasFailed())
        return 0;
      Result.Operands.push_back(visit(Operand.get(), Needed));
    }
  }
  Visited[Tensor].push_back(Plan.Nodes.size());
  Plan.Nodes.push_back(std::move(Result));
  return Plan.Nodes.size() - 1;
}

LogicalResult PieceFinder::run() {
  Plan.Nodes.clear();
  Plan.Inputs.clear();
  Plan.Outputs.clear();
  Piece RootSpans;
  for (int Dim : llvm::seq<int>(getRank(Ops.front()->getResult(0))))
    RootSpans.push_back(getLoopSpan(Dim));
  for (Operation *Op : Ops) {
    Value Result = Op->getResult(0);
    if (Op != Ops.front() && llvm::all_of(Op->getUsers(), [&](Operation *User) {
          return Ops.contains(User);
        }))
      continue;
    // An output that nothing here uses has the root's shape.
    unsigned Index = Visited[Result].empty() ? visit(Result, RootSpans)
                                             : Visited[Result].front();
    if (hasFailed())
      return failure();
    addOutput(Plan.Nodes[Index]);
  }
  demandShortTotal();
  return failure(hasFailed());
}

LogicalResult tile::stablehlo::findPieces(const OperationSet &Ops, Tiling &Plan,
                                          bool Aligned,
                                          std::optional<Demand> &Unmet) {
  Unmet.reset();
  return PieceFinder(Ops, Plan, Aligned, Unmet).run();
}
