//===- Packing.cpp - Chooses the packing factors of vectors ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Packing.h"
#include "Expansions.h"
#include "SplitVector.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include <map>

using namespace llvm;

namespace tile::legalize {

static bool isMaskedAccess(const Instruction &I) {
  Intrinsic::ID ID = getIntrinsic(I);
  return ID == Intrinsic::masked_load || ID == Intrinsic::masked_store;
}

bool usesMemoryImages(const Instruction &I) {
  if (isa<BitCastInst>(I)) {
    auto *From = dyn_cast<VectorType>(I.getOperand(0)->getType());
    auto *To = dyn_cast<VectorType>(I.getType());
    return !From || !To || From->getElementCount() != To->getElementCount();
  }
  if (isa<CallInst>(I))
    return !isMaskedAccess(I) && !isTriviallyVectorizable(getIntrinsic(I));
  return isa<LoadInst, StoreInst, ReturnInst, ExtractValueInst>(I) ||
         I.getType()->isAggregateType();
}

DenseMap<const Value *, unsigned> choosePackings(const Function &F) {
  SmallVector<std::pair<const Value *, unsigned>> Wishes;
  auto Wish = [&](const Value *For, const Value *Like) {
    if (Like->getType()->isVectorTy() && !isa<Constant>(For))
      Wishes.emplace_back(For, Spread::getNaturalPacking(Like->getType()));
  };
  for (const Argument &Parameter : F.args())
    Wish(&Parameter, &Parameter);
  for (const Instruction &I : instructions(F)) {
    if (isMaskedAccess(I))
      Wish(&I, I.getType()->isVoidTy() ? I.getOperand(0) : &I);
    if (!usesMemoryImages(I))
      continue;
    Wish(&I, &I);
    for (const Value *Operand : I.operands())
      Wish(Operand, Operand);
  }
  DenseMap<const Value *, unsigned> Packings;
  if (all_of(make_second_range(Wishes), [](unsigned P) { return P == 1; }))
    return Packings;

  EquivalenceClasses<const Value *> Classes;
  for (const Instruction &I : instructions(F))
    if (!usesMemoryImages(I))
      for (const Value *Operand : I.operands())
        if (Operand->getType()->isVectorTy() && !isa<Constant>(Operand))
          Classes.unionSets(&I, Operand);

  DenseMap<const Value *, std::map<unsigned, unsigned>> Votes;
  for (auto [V, Packing] : Wishes)
    ++Votes[Classes.getOrInsertLeaderValue(V)][Packing];
  for (const auto &[Leader, Tally] : Votes)
    for (const Value *Member : Classes.members(Leader))
      Packings[Member] = max_element(Tally, less_second())->first;
  return Packings;
}

} // namespace tile::legalize
