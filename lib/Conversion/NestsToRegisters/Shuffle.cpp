//===- Shuffle.cpp - Lanes from several registers -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expressions.h"
#include "Memory.h"
#include "tile/Layout/LaneShuffle.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// Moves the lanes that \p Plan takes from one source to their places.
static Value moveLanes(NestBuilder &B, const LaneShuffle &Plan, int64_t Number,
                       Value Words, function_ref<Value()> GetPicks) {
  llvm::SmallDenseSet<int64_t> Distances, Origins;
  for (ArrayRef<int32_t> Row : Plan.Picks)
    for (auto [Lane, Pick] : llvm::enumerate(Row))
      if (Pick != LaneShuffle::Unused && Pick / RegisterWidth == Number) {
        Distances.insert(llvm::mod(int64_t(Lane) - Pick, RegisterWidth));
        Origins.insert(Pick % RegisterWidth);
      }
  if (Distances.size() == 1)
    return *Distances.begin() == 0
               ? Words
               : B.rotateLanes(Words, B.getScalar(*Distances.begin()));
  if (Origins.size() == 1)
    return B.broadcastLane(Words, B.getScalar(*Origins.begin()));
  return B.callForWords("xlu.gather", {Words, GetPicks()});
}

Value nest::emitShuffle(Body &Code, const Expr *Shuffled, const Window &Part,
                        bool IsPacked) {
  NestBuilder &B = Code.getBuilder();
  LaneShuffle Plan(Shuffled->getMap(), Shuffled->getAs<ShuffleOp>().getFrom(),
                   Part, B.getIndices());
  // The rows of a word can only move together.
  bool AreRowsAlike = llvm::all_equal(Plan.Picks);
  if (IsPacked && !AreRowsAlike)
    return nullptr;
  auto GetPicks = [&] {
    std::vector<uint32_t> Words;
    for (int64_t Row : llvm::seq(AreRowsAlike ? 1 : RegisterHeight))
      llvm::append_range(Words, Plan.Picks[Row % std::ssize(Plan.Picks)]);
    return Code.getTable(Words);
  };
  Value Result;
  for (auto [Number, From] : llvm::enumerate(Plan.Sources)) {
    const Expr *Source = Shuffled->getOperand();
    Value Words = moveLanes(B, Plan, Number,
                            IsPacked ? Code.getPacked(Source, From)
                                     : B.toWords(Code.get(Source, From)),
                            GetPicks);
    Result = Result ? B.select(B.compare(arith::CmpIPredicate::sge, GetPicks(),
                                         B.splat(Number * RegisterWidth)),
                               Words, Result)
                    : Words;
  }
  return IsPacked ? Result : B.fromWords(Result, Shuffled->getElementType());
}

/// Where it is not a constant which piece a row comes from, all are read.
Value nest::emitJoin(Body &Code, const Expr *Joined, const Window &Part,
                     function_ref<Value(const Expr *, const Window &)> Get,
                     bool IsPacked) {
  NestBuilder &B = Code.getBuilder();
  unsigned Dim = Joined->getAs<JoinOp>().getLanes();
  int64_t Size = Joined->getOperand()->getShape()[Dim];
  Window Within = Part;
  SmallVector<std::optional<LinearIndex>> Numbers;
  for (Position &Row : Within.Rows) {
    Numbers.push_back(B.getIndices().floorDiv(Row[Dim], Size));
    Row[Dim] = B.getIndices().mod(Row[Dim], Size);
  }
  LinearIndex First = Numbers.front().value_or(0);
  if (llvm::all_equal(Numbers) && First.isConstant())
    return Get(Joined->getOperand(llvm::mod(First.getConstant(),
                                            Joined->getOperands().size())),
               Within);
  if (IsPacked && !llvm::all_equal(Numbers))
    return nullptr;
  Value Wanted = Code.spread(Numbers), Result;
  for (auto [Number, Piece] : llvm::enumerate(Joined->getOperands())) {
    Value Next = Get(Piece, Within);
    Result = Result ? B.select(B.compare(arith::CmpIPredicate::eq, Wanted,
                                         B.splat(Number)),
                               Next, Result)
                    : Next;
  }
  return Result;
}
