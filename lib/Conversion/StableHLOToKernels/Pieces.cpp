//===- Pieces.cpp - What a grid step needs of each value ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pieces.h"
#include "CostModel.h"
#include "mlir/IR/Matchers.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Target/Machine.h"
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

bool tile::stablehlo::sumsRaggedRows(tile::chlo::RaggedDotOp Op) {
  return Op.getRaggedDotDimensionNumbers().getRhsGroupDimensions().empty();
}

int64_t tile::stablehlo::getSummedDim(Operation *Product, unsigned Index) {
  auto Select = [&](auto Dims) {
    return Index ? Dims.getRhsContractingDimensions().back()
                 : Dims.getLhsContractingDimensions().back();
  };
  if (auto Dot = dyn_cast<DotGeneralOp>(Product))
    return Select(Dot.getDotDimensionNumbers());
  return Select(
      cast<tile::chlo::RaggedDotOp>(Product).getRaggedDotDimensionNumbers());
}

SmallVector<int64_t> tile::stablehlo::getReducedExtents(Operation *Op) {
  if (auto Ragged = dyn_cast<tile::chlo::RaggedDotOp>(Op)) {
    ArrayRef<int64_t> Lhs = getShape(Ragged.getLhs());
    if (sumsRaggedRows(Ragged))
      return {Lhs[0]};
    return {getShape(Ragged.getGroupSizes())[0], Lhs[1]};
  }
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
  PieceFinder(const OperationSet &Ops, Tiling &Plan,
              std::optional<Demand> &Unmet)
      : Ops(Ops), Plan(Plan), Unmet(Unmet) {}

  LogicalResult run();

private:
  unsigned visit(Value Tensor, const Piece &Spans);
  unsigned addInput(Value Tensor, const Piece &Spans);
  void addOutput(Node &N);

  /// The piece of operand \p Index that \p Op needs for the piece \p Result.
  Piece getOperandPiece(Operation *Op, unsigned Index, const Piece &Result);
  Piece throughReshape(ReshapeOp Op, const Piece &Result);
  Piece throughDot(DotGeneralOp Op, unsigned Index, const Piece &Result);
  Piece throughRaggedDot(tile::chlo::RaggedDotOp Op, unsigned Index,
                         const Piece &Result);
  /// These map one dimension that moves, or that is part of a large input.
  Span throughSlice(SliceOp Op, size_t Dim, Span S);
  Span throughDynamicSlice(DynamicSliceOp Op, size_t Dim, Span S);
  Span throughPad(PadOp Op, size_t Dim, Span S);
  Span throughReverse(ReverseOp Op, size_t Dim, Span S);
  Span getLoopSpan(int Index) const;
  /// The span in which loop \p Index covers \p Extent indices.
  Span follow(int Index, int64_t Extent);
  Span getReducedSpan(Operation *Op, unsigned Index);
  /// Finds the loops that \p N sums over and waits for.
  void orderSteps(Node &N);

  void demand(const Span &S, int64_t Factor) {
    if (S.moves() && Factor > 1 && !Unmet)
      Unmet = Demand{S.Loop, Factor};
  }
  void demandWhole(const Span &S) { demand(S, INT32_MAX); }
  void demandSteps(const Span &S, int64_t MultipleOf) {
    demand(S, MultipleOf / std::gcd(S.Step, MultipleOf));
  }
  /// Gives the block of a small tensor that has to stay whole instead.
  std::optional<Piece> demandAligned(Value Tensor, const Piece &Spans);
  void demandShortTotal(const Node &Total);
  /// Asks for blocks with which \p A and \p B would be the same.
  void demandEqual(const Piece &A, const Piece &B);
  bool isInput(Value Tensor) const {
    return !Ops.contains(Tensor.getDefiningOp());
  }
  bool hasFailed() const { return Unmet || Hopeless; }

  const OperationSet &Ops;
  Tiling &Plan;
  std::optional<Demand> &Unmet;
  DenseMap<Value, SmallVector<unsigned, 1>> Visited;
  bool Hopeless = false;
};

} // namespace

Span PieceFinder::getLoopSpan(int Index) const {
  const Loop &L = Plan.Loops[Index];
  return L.Block < L.Extent ? Span{L.Block, Index, L.Block} : Span{L.Extent};
}

Span PieceFinder::follow(int Index, int64_t Extent) {
  if (Index == Span::NoLoop || !getLoopSpan(Index).moves())
    return {Extent};
  const Loop &L = Plan.Loops[Index];
  demandSteps(getLoopSpan(Index), L.Extent / std::gcd(L.Extent, Extent));
  int64_t Size = std::max<int64_t>(L.Block * Extent / L.Extent, 1);
  return {Size, Index, Size};
}

static const Axes *findAxes(ArrayRef<Axes> List, Operation *Op) {
  const Axes *Found =
      llvm::find_if(List, [&](const Axes &Each) { return Each.Op == Op; });
  return Found == List.end() ? nullptr : Found;
}

Span PieceFinder::getReducedSpan(Operation *Op, unsigned Index) {
  const Axes *Anchor = findAxes(Plan.Anchors, Op);
  return follow(Anchor ? Anchor->Loops[Index] : Span::NoLoop,
                getReducedExtents(Op)[Index]);
}

/// A total runs through the innermost loops, and nothing that needs it can move
/// in those.
void PieceFinder::orderSteps(Node &N) {
  for (unsigned Operand : N.Operands)
    N.Awaits |= Plan.Nodes[Operand].Awaits;
  if (const Axes *Anchor = findAxes(Plan.Anchors, N.Op))
    for (int Index : Anchor->Loops)
      if (Index != Span::NoLoop && getLoopSpan(Index).moves())
        N.Sums |= LoopSet(1) << Index;
  if (isa<tile::chlo::RaggedDotOp>(N.Op))
    N.Sums |= LoopSet(1) << Plan.getRootRank();
  auto Forbid = [&](int Index) {
    demandWhole(getLoopSpan(Index));
    Hopeless = true;
  };
  if (N.Awaits) {
    int Outermost = llvm::countr_zero(N.Awaits);
    if (N.Sums || llvm::any_of(N.Spans, [&](const Span &S) {
          return S.Loop >= Outermost;
        }))
      Forbid(Outermost);
  }
  if (!N.Sums)
    return;
  for (int Inner : llvm::seq<int>(llvm::countr_zero(N.Sums), Plan.Loops.size()))
    if (getLoopSpan(Inner).moves() &&
        (!(N.Sums >> Inner & 1) ||
         llvm::any_of(N.Spans, [&](const Span &S) { return S.Loop == Inner; })))
      Forbid(Inner);
  N.Awaits = N.Sums;
  demandShortTotal(N);
}

std::optional<Piece> PieceFinder::demandAligned(Value Tensor,
                                                const Piece &Spans) {
  bool MayStay =
      isSmall(Tensor) && !isCallOf(Tensor.getDefiningOp(), RowsCall) &&
      llvm::all_of(Spans,
                   [&](const Span &S) { return Plan.getStarts(S).first >= 0; });
  bool IsCut = false;
  for (auto [Dim, S] : llvm::enumerate(Spans)) {
    int64_t Alignment = getAlignment(Tensor, Dim);
    IsCut |= S.Step % Alignment != 0;
    if (Plan.IsAligned)
      demandSteps(S, MayStay ? std::min<int64_t>(Alignment, tile::NumSublanes)
                             : Alignment);
  }
  if (!MayStay || (!IsCut && (Spans.size() > 1 || Plan.Loops.size() == 1)))
    return std::nullopt;
  Piece Block = getWhole(Tensor);
  for (auto [Whole, S] : llvm::zip(Block, Spans))
    Whole.Size = std::max(Whole.Size, Plan.getStarts(S).second + S.Size);
  return Block;
}

/// Each step of a sum's loops adds one term to its running total.
void PieceFinder::demandShortTotal(const Node &Total) {
  auto Sum = dyn_cast<ReduceOp>(Total.Op);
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
  int64_t Start = Op.getStartIndices()[Dim], First = Start, Last = Start;
  if (!isInput(Op.getOperand()))
    for (Operation *User : Op.getOperand().getUsers())
      if (auto Other = dyn_cast<SliceOp>(User);
          Other && Ops.contains(User) && Other.getStrides()[Dim] == Stride) {
        First = std::min(First, Other.getStartIndices()[Dim]);
        Last = std::max(Last, Other.getStartIndices()[Dim]);
      }
  if (Last - First > tile::Tuning::MaxHalo)
    First = Last = Start;
  S.Size = (S.Size - 1) * Stride + 1 + Last - First;
  S.Step *= Stride;
  S.Base = S.Base * Stride + First;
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

Piece PieceFinder::throughRaggedDot(tile::chlo::RaggedDotOp Op, unsigned Index,
                                    const Piece &Result) {
  int Outer = Plan.getRootRank() - 1;
  if (!Plan.isRagged() || !findAxes(Plan.Anchors, Op) ||
      !isInput(Op.getGroupSizes()) || Result[0] != getLoopSpan(Outer)) {
    Hopeless = true;
    return Result;
  }
  if (Plan.getMaxVisits() > getMaxVisits(Op.getContext()))
    demand(getLoopSpan(Outer + sumsRaggedRows(Op)), 2);
  if (sumsRaggedRows(Op))
    return {getReducedSpan(Op, 0), Result[1 + Index]};
  if (Index == 0)
    return {Result[0], getReducedSpan(Op, 1)};
  Piece Spans = {getReducedSpan(Op, 0), Result[1], Result[1]};
  Spans[getSummedDim(Op, 1)] = getReducedSpan(Op, 1);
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
      .Case([&](tile::chlo::RaggedDotOp Dot) {
        return throughRaggedDot(Dot, Index, Result);
      })
      .Case([&](CustomCallOp) {
        llvm::copy(ArrayRef(Result).drop_back(Index == 0), Spans.begin());
        return Spans;
      })
      .Default(Result);
}

unsigned PieceFinder::addInput(Value Tensor, const Piece &Spans) {
  Piece Block = demandAligned(Tensor, Spans).value_or(getCover(Tensor, Spans));
  for (unsigned Index : Visited[Tensor])
    if (unsigned Shared = *Plan.Nodes[Index].Port;
        tryToMerge(Plan.Inputs[Shared].Spans, Block))
      return Shared;
  Plan.Inputs.push_back({Tensor, Block});
  return Plan.Inputs.size() - 1;
}

/// The blocks of an output cover it exactly, and none is visited twice.
void PieceFinder::addOutput(Node &N) {
  std::optional<Piece> Whole = demandAligned(N.Tensor, N.Spans);
  // Visits may skip the rows or the groups that the product does not give.
  Hopeless |= Plan.isRagged() && !N.Awaits;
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
  Plan.Outputs.push_back({N.Tensor, Whole.value_or(N.Spans)});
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
    if (ArrayRef<unsigned> Others = Visited[Tensor];
        Others.size() >= tile::Tuning::MaxComputedPieces ||
        (!Others.empty() && Plan.Nodes[Others.front()].Sums)) {
      demandEqual(Spans, Plan.Nodes[Visited[Tensor].front()].Spans);
      Hopeless = true;
    }
    // The sizes of groups only decide the visits.
    for (OpOperand &Operand : Result.Op->getOpOperands().drop_back(
             isa<tile::chlo::RaggedDotOp>(Result.Op))) {
      Piece Needed =
          getOperandPiece(Result.Op, Operand.getOperandNumber(), Spans);
      if (hasFailed())
        return 0;
      Result.Operands.push_back(visit(Operand.get(), Needed));
    }
    if (hasFailed())
      return 0;
    orderSteps(Result);
  }
  Visited[Tensor].push_back(Plan.Nodes.size());
  Plan.Nodes.push_back(std::move(Result));
  return Plan.Nodes.size() - 1;
}

LogicalResult PieceFinder::run() {
  Plan.Nodes.clear();
  Plan.Inputs.clear();
  Plan.Outputs.clear();
  for (Operation *Op : Ops) {
    Value Result = Op->getResult(0);
    if (!Op->use_empty() && llvm::all_of(Op->getUsers(), [&](Operation *User) {
          return Ops.contains(User);
        }))
      continue;
    Piece Spans = getWhole(Result);
    if (!Visited[Result].empty())
      Spans = Plan.Nodes[Visited[Result].front()].Spans;
    else if (const Axes *Root = findAxes(Plan.Roots, Op))
      for (auto [S, Index] : llvm::zip(Spans, Root->Loops))
        S = follow(Index, S.Size);
    unsigned Index = visit(Result, Spans);
    if (hasFailed())
      return failure();
    addOutput(Plan.Nodes[Index]);
  }
  return failure(hasFailed());
}

LogicalResult tile::stablehlo::findPieces(const OperationSet &Ops, Tiling &Plan,
                                          std::optional<Demand> &Unmet) {
  Unmet.reset();
  return PieceFinder(Ops, Plan, Unmet).run();
}

bool tile::stablehlo::takesTurns(const Tiling &Plan, const Port &P) {
  int64_t Blocks = 1;
  for (auto [S, Extent] : llvm::zip(P.Spans, getShape(P.Tensor))) {
    int64_t Trips = S.moves() ? Plan.Loops[S.Loop].getTrips() : 1;
    if (S.Base || S.Shift || S.Size * Trips != Extent ||
        (S.moves() && S.Step != S.Size))
      return false;
    Blocks *= Trips;
  }
  return Blocks == Plan.countSteps() && !Plan.isRagged();
}
