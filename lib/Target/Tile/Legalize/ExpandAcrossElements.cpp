//===- ExpandAcrossElements.cpp - Reductions and rearrangements -----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "RowAccess.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace tile::legalize {

/// Element `i` of the result is element `Index(i)` of A followed by B.
static Expr pick(Expr A, Expr B, unsigned Count, function_ref<int(int)> Index) {
  Emitter &E = A.emitter();
  return E(E.CreateShuffleVector(A, B, map_to_vector(seq<int>(Count), Index)));
}

static Expr slice(Expr X, int First, unsigned Count) {
  return pick(X, X, Count, [&](int I) { return First + I; });
}

/// Lengthens \p X to \p Count elements: \p Filler up to \p Filled, then poison.
static Expr pad(Expr X, Value *Filler, int Filled, unsigned Count) {
  Emitter &E = X.emitter();
  int Size = countElements(X.type());
  return pick(X, E(E.CreateVectorSplat(Size, Filler)), Count, [&](int I) {
    return I < Filled ? std::min(I, Size) : PoisonMaskElem;
  });
}

static Expr combine(const IntrinsicInst &Reduction, Expr A, Expr B) {
  Emitter &E = A.emitter();
  Intrinsic::ID ID = Reduction.getIntrinsicID();
  bool PropagatesNaN = ID == Intrinsic::vector_reduce_fmaximum ||
                       ID == Intrinsic::vector_reduce_fminimum;
  unsigned Opcode =
      PropagatesNaN ? Instruction::FCmp : getArithmeticReductionInstruction(ID);
  if (!Instruction::isBinaryOp(Opcode))
    return apply(getMinMaxReductionIntrinsicOp(ID), A, B);
  return E(E.CreateNAryOp(Opcode, {A, B}));
}

static StringRef getCrossLaneReduction(Intrinsic::ID ID, Type *Element) {
  if (!Element->isFloatTy())
    return "";
  switch (ID) {
  case Intrinsic::vector_reduce_fadd:
    return "xlu.add.f32";
  case Intrinsic::vector_reduce_fmaximum:
    return "xlu.max.f32";
  case Intrinsic::vector_reduce_fminimum:
    return "xlu.min.f32";
  default:
    return "";
  }
}

/// Reduces in any order.
static Expr reduceAsTree(const IntrinsicInst &Call, Expr X) {
  // A trip through the cross-lane unit is long, but many overlap.
  constexpr unsigned LaneRadix = 16;
  Emitter &E = X.emitter();
  Intrinsic::ID ID = Call.getIntrinsicID();
  Type *Element = X.type()->getScalarType();
  Value *Identity = getReductionIdentity(ID, Element, FastMathFlags());
  StringRef CrossLane = getCrossLaneReduction(ID, Element);

  unsigned Count = PowerOf2Ceil(countElements(X.type()));
  X = pad(X, Identity, Count, Count);
  while (Count > (CrossLane.empty() ? 1 : NumLanes)) {
    unsigned Radix = Count > NumLanes ? 2 : std::min(Count, LaneRadix);
    Count /= Radix;
    Exprs Slices;
    for (unsigned Number = 0; Number < Radix; ++Number)
      Slices.push_back(slice(X, Number * Count, Count));
    for (unsigned Next = 0; Next + 1 < Slices.size(); Next += 2)
      Slices.push_back(combine(Call, Slices[Next], Slices[Next + 1]));
    X = Slices.back();
  }
  if (!CrossLane.empty())
    X = E.call(CrossLane, {pad(X, Identity, NumLanes, NumWords)});
  return E(E.CreateExtractElement(X, uint64_t(0)));
}

static Expr reduceInOrder(const IntrinsicInst &Call, Expr Start, Expr X) {
  Emitter &E = X.emitter();
  auto Step = [&](Expr Index, ArrayRef<Expr> Total) -> Exprs {
    return {combine(Call, Total[0], E(E.CreateExtractElement(X, Index)))};
  };
  return E.repeat(countElements(X.type()), Start, Step)[0];
}

/// Counts the elements of a mask that are set.
static Expr countSet(Expr Mask) {
  Emitter &E = Mask.emitter();
  Expr Ones = choose(Mask, Mask.resize(32).toFloat().like(1), 0);
  CallInst *Sum =
      E.CreateFAddReduce(ConstantFP::get(E.getFloatTy(), -0.0), Ones);
  Sum->setHasAllowReassoc(true);
  return E(Sum).toInt();
}

static Replacement expandReduction(Emitter &E, IntrinsicInst &Call) {
  switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
  case Intrinsic::vector_reduce_fadd:
  case Intrinsic::vector_reduce_fmul: {
    Expr Start = E.operand(Call, 0), X = E.operand(Call, 1);
    return Call.hasAllowReassoc() ? combine(Call, Start, reduceAsTree(Call, X))
                                  : reduceInOrder(Call, Start, X);
  }
  case Intrinsic::vector_reduce_or:
  case Intrinsic::vector_reduce_and:
    if (Expr X = E.operand(Call, 0); X.width() == 1)
      return ID == Intrinsic::vector_reduce_or ? countSet(X) != 0
                                               : countSet(~X) == 0;
    [[fallthrough]];
  case Intrinsic::vector_reduce_add:
  case Intrinsic::vector_reduce_mul:
  case Intrinsic::vector_reduce_xor:
  case Intrinsic::vector_reduce_smax:
  case Intrinsic::vector_reduce_smin:
  case Intrinsic::vector_reduce_umax:
  case Intrinsic::vector_reduce_umin:
  case Intrinsic::vector_reduce_fmax:
  case Intrinsic::vector_reduce_fmin:
  case Intrinsic::vector_reduce_fmaximum:
  case Intrinsic::vector_reduce_fminimum:
    return reduceAsTree(Call, E.operand(Call, 0));
  default:
    return std::nullopt;
  }
}

/// The optimiser spells reductions of a mask as operations on a huge integer.
static Replacement expandMaskAsInteger(Emitter &E, Instruction &I) {
  using namespace PatternMatch;
  Value *Mask = nullptr;
  const APInt *Pattern = nullptr;
  CmpPredicate Predicate;
  auto Bits = m_BitCast(m_Value(Mask));
  bool Counts = match(&I, m_Intrinsic<Intrinsic::ctpop>(Bits));
  bool Compares = match(&I, m_ICmp(Predicate, Bits, m_APInt(Pattern))) &&
                  ICmpInst::isEquality(Predicate) &&
                  (Pattern->isZero() || Pattern->isAllOnes());
  if ((!Counts && !Compares) || I.getType()->isVectorTy() ||
      !E(Mask).isVector() || E(Mask).width() != 1)
    return std::nullopt;
  if (Counts)
    return countSet(E(Mask)).resize(E(&I).width());
  return compare(Predicate, countSet(Pattern->isZero() ? E(Mask) : ~E(Mask)),
                 0);
}

static Expr splatLike(Expr X, Type *Vector) {
  Emitter &E = X.emitter();
  return X.isVector() ? X : E(E.CreateVectorSplat(countElements(Vector), X));
}

static Expr expandAddresses(Emitter &E, GetElementPtrInst &GEP) {
  const DataLayout &DL = E.getDataLayout();
  Type *Ty = GEP.getType();
  Expr Address = splatLike(toInteger(E.operand(GEP, 0)), Ty);
  for (auto It = gep_type_begin(GEP); It != gep_type_end(GEP); ++It) {
    Expr Index =
        splatLike(E(It.getOperand()), Ty).resize(Address.width(), true);
    if (StructType *Struct = It.getStructTypeOrNull())
      Address = Address + DL.getStructLayout(Struct)
                              ->getElementOffset(*Index.known())
                              .getFixedValue();
    else
      Address =
          Address + Index * It.getSequentialElementStride(DL).getFixedValue();
  }
  return fromInteger(Address, Ty->getScalarType());
}

static Replacement expandRearrangement(Emitter &E, IntrinsicInst &Call) {
  auto Argument = [&](unsigned Number) { return E.operand(Call, Number); };
  auto SizeOf = [&](unsigned Number) -> int {
    return countElements(Argument(Number).type());
  };
  switch (Call.getIntrinsicID()) {
  case Intrinsic::vector_reverse:
    return E.CreateVectorReverse(Argument(0));
  case Intrinsic::vector_extract:
    return slice(Argument(0), *Argument(1).known(),
                 countElements(Call.getType()));
  case Intrinsic::vector_insert: {
    int First = *Argument(2).known(), Size = SizeOf(0), Count = SizeOf(1);
    Value *Poison = PoisonValue::get(Call.getType()->getScalarType());
    return pick(Argument(0), pad(Argument(1), Poison, Count, Size), Size,
                [&](int I) {
                  return I >= First && I < First + Count ? Size + I - First : I;
                });
  }
  case Intrinsic::vector_interleave2:
    return E.CreateShuffleVector(Argument(0), Argument(1),
                                 createInterleaveMask(SizeOf(0), 2));
  case Intrinsic::vector_deinterleave2: {
    auto Half = [&](int First) {
      return pick(Argument(0), Argument(0), SizeOf(0) / 2,
                  [&](int I) { return First + 2 * I; });
    };
    return makePair(Call, Half(0), Half(1));
  }
  case Intrinsic::stepvector:
    return E.CreateStepVector(Call.getType());
  case Intrinsic::get_active_lane_mask: {
    Expr Left = apply(Intrinsic::usub_sat, Argument(1), Argument(0));
    Left = splatLike(Left.resize(std::max(32U, Left.width())), Call.getType());
    return ult(E(E.CreateStepVector(Left.type())), Left);
  }
  default:
    return std::nullopt;
  }
}

Replacement expandAcrossElements(Emitter &E, Instruction &I) {
  if (auto *GEP = dyn_cast<GetElementPtrInst>(&I); GEP && E(GEP).isVector())
    return expandAddresses(E, *GEP);
  if (Replacement Result = expandMaskAsInteger(E, I))
    return Result;
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return std::nullopt;
  if (Replacement Result = expandReduction(E, *Call))
    return Result;
  return expandRearrangement(E, *Call);
}

} // namespace tile::legalize
