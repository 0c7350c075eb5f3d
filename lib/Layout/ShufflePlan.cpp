//===- ShufflePlan.cpp - Any movement of words in registers ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/ShufflePlan.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <optional>

using namespace llvm;
using namespace tile::shuffle;

namespace {

/// A word that goes from one position in a register to another.
struct Move {
  int From;
  int To;
};
using Moves = std::vector<Move>;

/// The moves of one round. The first stage fills an intermediate register,
/// which the second rearranges.
struct Round {
  std::vector<int> Held;
  std::map<int, Moves> FirstStageBySource;
  Moves SecondStage;
};

/// A register that is being put together from pieces.
struct Assembly {
  std::optional<unsigned> Value;
  Moves Placed;
};

class Planner {
public:
  Planner(const RegisterShape &Shape, Axis FirstAxis)
      : Shape(Shape), FirstAxis(FirstAxis) {}

  Plan run(ArrayRef<int> Indices) &&;

private:
  int words() const { return Shape.Sublanes * Shape.Lanes; }
  int extent(Axis A) const {
    return A == Axis::Lane ? Shape.Lanes : Shape.Sublanes;
  }
  int position(int Word, Axis A) const {
    return A == Axis::Lane ? Word % Shape.Lanes : Word / Shape.Lanes;
  }

  std::vector<Round> formRounds(ArrayRef<int> Indices) const;
  void moveAlong(Axis A, unsigned Value, const Moves &All, Assembly &Into);
  void merge(unsigned Value, const Moves &Piece, Assembly &Into);
  unsigned append(Step S, unsigned Cost);

  const RegisterShape &Shape;
  Axis FirstAxis;
  Plan Result;
};

} // namespace

unsigned Planner::append(Step S, unsigned Cost) {
  Result.Cost += Cost;
  Result.Steps.push_back(std::move(S));
  return Result.Steps.size() - 1;
}

std::vector<Round> Planner::formRounds(ArrayRef<int> Indices) const {
  std::vector<Round> Rounds;
  for (auto [Number, Index] : enumerate(Indices)) {
    if (Index == DontCare)
      continue;
    int To = Number, From = Index % words();
    auto [RowOf, LaneOf] =
        FirstAxis == Axis::Sublane ? std::pair(To, From) : std::pair(From, To);
    int Via = position(RowOf, Axis::Sublane) * Shape.Lanes +
              position(LaneOf, Axis::Lane);

    auto Fit = find_if(Rounds, [&](const Round &R) {
      return R.Held[Via] == DontCare || R.Held[Via] == Index;
    });
    Round &R = Fit == Rounds.end() ? Rounds.emplace_back() : *Fit;
    R.Held.resize(words(), DontCare);
    R.Held[Via] = Index;
    R.FirstStageBySource[Index / words()].push_back({From, Via});
    R.SecondStage.push_back({Via, To});
  }
  return Rounds;
}

void Planner::merge(unsigned Value, const Moves &Piece, Assembly &Into) {
  if (Into.Value) {
    std::vector<int> Table(words(), DontCare);
    for (Move M : Into.Placed)
      Table[M.To] = 0;
    for (Move M : Piece)
      Table[M.To] = 1;
    Value = append({.Operation = Step::Select,
                    .First = Value,
                    .Second = *Into.Value,
                    .Table = std::move(Table)},
                   Shape.SelectCost);
  }
  Into.Value = Value;
  append_range(Into.Placed, Piece);
}

void Planner::moveAlong(Axis A, unsigned Value, const Moves &All,
                        Assembly &Into) {
  std::map<int, Moves> ByDistance, ByOrigin;
  for (Move M : All) {
    int From = position(M.From, A);
    ByDistance[(position(M.To, A) - From + extent(A)) % extent(A)].push_back(M);
    ByOrigin[From].push_back(M);
  }

  const AxisCosts &Costs =
      A == Axis::Lane ? Shape.LaneCosts : Shape.SublaneCosts;
  unsigned Rotating = (ByDistance.size() - ByDistance.count(0)) * Costs.Rotate +
                      (ByDistance.size() - 1) * Shape.SelectCost;
  unsigned Broadcasting = ByOrigin.size() * Costs.Broadcast +
                          (ByOrigin.size() - 1) * Shape.SelectCost;

  if (Rotating <= std::min(Broadcasting, Costs.Gather)) {
    for (const auto &[Distance, Piece] : ByDistance) {
      Step Rotate{Step::Rotate, A, Value, 0, Distance};
      merge(Distance ? append(Rotate, Costs.Rotate) : Value, Piece, Into);
    }
  } else if (Broadcasting <= Costs.Gather) {
    for (const auto &[Origin, Piece] : ByOrigin)
      merge(append({Step::Broadcast, A, Value, 0, Origin}, Costs.Broadcast),
            Piece, Into);
  } else {
    Step Gather{Step::Gather, A, Value};
    Gather.Table.assign(words(), DontCare);
    for (Move M : All)
      Gather.Table[M.To] = position(M.From, A);
    merge(append(std::move(Gather), Costs.Gather), All, Into);
  }
}

Plan Planner::run(ArrayRef<int> Indices) && {
  Axis SecondAxis = FirstAxis == Axis::Lane ? Axis::Sublane : Axis::Lane;
  Assembly Whole;
  for (const Round &R : formRounds(Indices)) {
    Assembly Intermediate;
    for (const auto &[Source, Stage] : R.FirstStageBySource)
      moveAlong(FirstAxis,
                append({.Operation = Step::Source, .Amount = Source}, 0), Stage,
                Intermediate);
    moveAlong(SecondAxis, *Intermediate.Value, R.SecondStage, Whole);
  }
  return std::move(Result);
}

Plan tile::shuffle::plan(ArrayRef<int> Indices, const RegisterShape &Shape) {
  Plan SublanesFirst = Planner(Shape, Axis::Sublane).run(Indices);
  if (SublanesFirst.Cost == 0)
    return SublanesFirst;
  Plan LanesFirst = Planner(Shape, Axis::Lane).run(Indices);
  return std::move(LanesFirst.Cost < SublanesFirst.Cost ? LanesFirst
                                                        : SublanesFirst);
}
