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
static IRValue pick(IRValue A, IRValue B, unsigned Count,
                    function_ref<int(int)> Index) {
  Emitter &E = A.emitter();
  return E(E.CreateShuffleVector(A, B, map_to_vector(seq<int>(Count), Index)));
}

static IRValue slice(IRValue X, int First, unsigned Count) {
  return pick(X, X, Count, [&](int I) { return First + I; });
}

/// Lengthens \p X to \p Count elements: \p Filler up to \p Filled, then poison.
static IRValue pad(IRValue X, Value *Filler, int Filled, unsigned Count) {
  Emitter &E = X.emitter();
  int Size = countElements(X.type());
  return pick(X, E(E.CreateVectorSplat(Size, Filler)), Count, [&](int I) {
    return I < Filled ? std::min(I, Size) : PoisonMaskElem;
  });
}

static IRValue combine(const IntrinsicInst &Reduction, IRValue A, IRValue B) {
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
static IRValue reduceAsTree(const IntrinsicInst &Call, IRValue X) {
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
    IRValues Slices;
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

static IRValue reduceInOrder(const IntrinsicInst &Call, IRValue Start,
                             IRValue X) {
  Emitter &E = X.emitter();
  auto Step = [&](IRValue Index, ArrayRef<IRValue> Total) -> IRValues {
    return {combine(Call, Total[0], E(E.CreateExtractElement(X, Index)))};
  };
  return E.repeat(countElements(X.type()), Start, Step)[0];
}

/// Counts the elements of a mask that are set.
static IRValue countSet(IRValue Mask) {
  Emitter &E = Mask.emitter();
  IRValue Ones = choose(Mask, Mask.resize(32).toFloat().like(1), 0);
  CallInst *Sum =
      E.CreateFAddReduce(ConstantFP::get(E.getFloatTy(), -0.0), Ones);
  Sum->setHasAllowReassoc(true);
  return E(Sum).toInt();
}

static Replacement expandReduction(Emitter &E, IntrinsicInst &Call) {
  switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
  case Intrinsic::vector_reduce_fadd:
  case Intrinsic::vector_reduce_fmul: {
    IRValue Start = E.operand(Call, 0), X = E.operand(Call, 1);
    return Call.hasAllowReassoc() ? combine(Call, Start, reduceAsTree(Call, X))
                                  : reduceInOrder(Call, Start, X);
  }
  case Intrinsic::vector_reduce_or:
  case Intrinsic::vector_reduce_and:
    if (IRValue X = E.operand(Call, 0); X.width() == 1)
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

static IRValue splatLike(IRValue X, Type *Vector) {
  Emitter &E = X.emitter();
  return X.isVector() ? X : E(E.CreateVectorSplat(countElements(Vector), X));
}

static IRValue expandAddresses(Emitter &E, GetElementPtrInst &GEP) {
  const DataLayout &DL = E.getDataLayout();
  Type *Ty = GEP.getType();
  IRValue Address = splatLike(toInteger(E.operand(GEP, 0)), Ty);
  for (auto It = gep_type_begin(GEP); It != gep_type_end(GEP); ++It) {
    IRValue Index =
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
  if (unsigned Factor = getInterleaveIntrinsicFactor(Call.getIntrinsicID()))
    return E.CreateShuffleVector(
        concatenateVectors(E, SmallVector<Value *>(Call.args())),
        createInterleaveMask(SizeOf(0), Factor));
  if (unsigned Factor = getDeinterleaveIntrinsicFactor(Call.getIntrinsicID())) {
    Value *Parts = PoisonValue::get(Call.getType());
    for (unsigned Part = 0; Part < Factor; ++Part)
      Parts = E.CreateInsertValue(
          Parts,
          E.CreateShuffleVector(
              Argument(0), createStrideMask(Part, Factor, SizeOf(0) / Factor)),
          Part);
    return Parts;
  }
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
  case Intrinsic::vector_splice_left:
  case Intrinsic::vector_splice_right: {
    int Offset = *Argument(2).known();
    if (Call.getIntrinsicID() == Intrinsic::vector_splice_right)
      Offset = SizeOf(0) - Offset;
    return pick(Argument(0), Argument(1), SizeOf(0),
                [&](int I) { return Offset + I; });
  }
  case Intrinsic::stepvector:
    return E.CreateStepVector(Call.getType());
  case Intrinsic::get_active_lane_mask: {
    IRValue Left = apply(Intrinsic::usub_sat, Argument(1), Argument(0));
    Left = splatLike(Left.resize(std::max(32U, Left.width())), Call.getType());
    return ult(E(E.CreateStepVector(Left.type())), Left);
  }
  default:
    return std::nullopt;
  }
}

/// The number of each element of \p Mask that is set, and \p Otherwise
/// elsewhere.
static IRValue numberSetElements(IRValue Mask, int64_t Otherwise) {
  Emitter &E = Mask.emitter();
  return choose(Mask,
                E(E.CreateStepVector(Mask.type()->getWithNewBitWidth(32))),
                Otherwise);
}

static IRValue compress(IRValue X, IRValue Mask, IRValue Rest) {
  Emitter &E = X.emitter();
  auto Step = [&](IRValue Index, ArrayRef<IRValue> State) -> IRValues {
    IRValue Result = State[0], Done = State[1];
    IRValue Enabled = E(E.CreateExtractElement(Mask, Index));
    Value *With =
        E.CreateInsertElement(Result, E.CreateExtractElement(X, Index), Done);
    return {choose(Enabled, E(With), Result), Done + Enabled.resize(32)};
  };
  return E.repeat(countElements(X.type()), {Rest, E.scalar(0)}, Step)[0];
}

/// The intrinsics with which the loop vectoriser searches and accumulates.
static Replacement expandSearch(Emitter &E, IntrinsicInst &Call) {
  auto Argument = [&](unsigned Number) { return E.operand(Call, Number); };
  auto SizeOf = [&](unsigned Number) {
    return countElements(Argument(Number).type());
  };
  switch (Call.getIntrinsicID()) {
  case Intrinsic::experimental_cttz_elts:
    return E(E.CreateIntMinReduce(
                 numberSetElements(Argument(0) != 0, SizeOf(0)), true))
        .resize(E(&Call).width());
  case Intrinsic::experimental_vector_extract_last_active: {
    IRValue Last =
        E(E.CreateIntMaxReduce(numberSetElements(Argument(1), -1), true));
    return choose(Last < 0, Argument(2),
                  E(E.CreateExtractElement(Argument(0), greater(Last, 0))));
  }
  case Intrinsic::experimental_vector_compress:
    return compress(Argument(0), Argument(1), Argument(2));
  case Intrinsic::experimental_vector_match: {
    auto Step = [&](IRValue Index, ArrayRef<IRValue> Found) -> IRValues {
      IRValue Needle = E(E.CreateExtractElement(Argument(1), Index));
      return {Found[0] | (Argument(0) == splatLike(Needle, Call.getType()))};
    };
    return E.repeat(SizeOf(1), Argument(2).like(0), Step)[0] & Argument(2);
  }
  case Intrinsic::vector_partial_reduce_add:
  case Intrinsic::vector_partial_reduce_fadd: {
    IRValue Sum = Argument(0);
    for (unsigned First = 0; First < SizeOf(1); First += SizeOf(0))
      Sum = Sum + slice(Argument(1), First, SizeOf(0));
    return Sum;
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
  if (Replacement Result = expandSearch(E, *Call))
    return Result;
  return expandRearrangement(E, *Call);
}

} // namespace tile::legalize
