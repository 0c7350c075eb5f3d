//===- Matmul.cpp - Products of any form and type -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Brings a tpu.matmul to a product of batches of matrices, in types that the
// matrix units take.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Cost/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSwitch.h"
#include <optional>

using namespace mlir;
using namespace tile;
using namespace tile::nest;
using vector::CombiningKind;

/// What a type narrower than bf16 needs, on the generations that take it.
static std::optional<Feature> findFeature(Type Element) {
  return llvm::StringSwitch<std::optional<Feature>>(getMatrixFormat(Element))
      .Case("s8", Feature::MxuInt8)
      .Case("s4", Feature::MxuInt4)
      .Case("e5m2", Feature::MxuE5M2)
      .Case("e4m3b11", Feature::MxuE4M3B11)
      .Case("e4m3fn", Feature::MxuE4M3FN)
      .Default(std::nullopt);
}

/// Whether the units take the operand's type; reports it if only others do.
static bool isNative(Planner &P, const Expr *Operand) {
  Type Element = Operand->getElementType();
  std::optional<Feature> Needed = findFeature(Element);
  if (!Needed)
    return false;
  P.getBuilder().noteEmulation(*Needed, "a matrix product of " +
                                            getMatrixFormat(Element));
  return P.getBuilder().has(*Needed);
}

/// The units round f32 to bf16 themselves, and stream its rows as fast. But
/// they stage packed weights in half the time.
static const Expr *asFloats(Planner &P, const Expr *Operand, bool AreWeights) {
  RegisterBuilder &B = P.getBuilder();
  bool IsBF16 = Operand->getElementType().isBF16();
  bool IsNarrow = Operand->getBits() <= 8 && B.has(Feature::ConvertBF16Int);
  bool Packs = B.has(Feature::MxuPacked) &&
               (AreWeights || ((IsBF16 || IsNarrow) &&
                               Operand->getShape()[1] > RegisterHeight));
  if (Packs && IsBF16)
    return Operand;
  Operand = Operand->getElementType().isInteger()
                ? integerToFloat(P, Operand, B.getF32Type(), false)
                : widen(P, Operand);
  return Packs ? narrow(P, Operand, B.getBF16Type()) : Operand;
}

/// Lays one function of an operand after another along its summed dimension,
/// so that a single product adds up several. \p Term is given a register of
/// the operand and one that holds the number of the term.
static const Expr *chainTerms(Planner &P, const Expr *Operand, unsigned Dim,
                              int64_t Count, Type Result,
                              const ElementFunction &Term) {
  Shape Sizes(Operand->getShape());
  Sizes[Dim] = llvm::alignTo(Sizes[Dim], RegisterWidth);
  Operand = pad(P, Operand, Sizes);
  Shape Chained = Sizes;
  Chained[Dim] *= Count;
  int64_t *Added = Sizes.insert(Sizes.begin() + Dim, 1);
  Operand = P.reshape(Operand, Sizes);
  *Added = Count;
  return P.reshape(
      P.apply(Result, {P.broadcast(Operand, Sizes), P.iota(Sizes, Dim)}, Term),
      Chained);
}

/// Splits f32 into high, middle and low parts that bf16 holds exactly. Term `t`
/// takes the middle or the low part if bit `t` of that set is on.
static const Expr *chainFloatParts(Planner &P, const Expr *Operand,
                                   unsigned Dim, int64_t Count,
                                   unsigned Middles, unsigned Lows) {
  auto Part = [=](RegisterBuilder &B, ArrayRef<Value> In) {
    auto Truncate = [&](Value Floats) {
      return B.toFloats(
          arith::AndIOp::create(B, B.toWords(Floats), B.splat(0xffff0000)));
    };
    Value High = Truncate(In[0]);
    Value Rest = arith::SubFOp::create(B, In[0], High);
    Value Middle = Truncate(Rest);
    Value Low = arith::SubFOp::create(B, Rest, Middle);
    Value Chosen = B.select(B.testBit(Middles, In[1]), Middle,
                            B.select(B.testBit(Lows, In[1]), Low, High));
    // An infinity or NaN takes part in the first term only, since another
    // would multiply it by a part that may be zero.
    Value Whole = B.select(B.testBit(1, In[1]), In[0], B.splatFloat(0));
    return B.select(B.compare(arith::CmpFPredicate::ORD, Rest, Rest), Chosen,
                    Whole);
  };
  Type F32 = P.getBuilder().getF32Type();
  Operand = Operand->getElementType().isInteger()
                ? integerToFloat(P, Operand, F32, false)
                : widen(P, Operand);
  return chainTerms(P, Operand, Dim, Count, F32, {Part, 4});
}

/// Whether bf16 holds every value of the type.
static bool fitsBF16(Type Element) {
  return Element.isBF16() || Element.getIntOrFloatBitWidth() <= 8;
}

/// e4m3b11 has the fields of e4m3fn, with a greater bias. It lacks a negative
/// zero, and has its NaN there.
static const Expr *rebias(Planner &P, const Expr *Operand) {
  auto Recode = [](RegisterBuilder &B, ArrayRef<Value> In) {
    Value Largest = B.splat(0x7f7f7f7f);
    Value Size = arith::AndIOp::create(B, In[0], Largest);
    Value Number = B.callForWords("select.b8", {Size, In[0], B.splat(0)});
    return B.callForWords("select.b8", {arith::XOrIOp::create(B, Size, Largest),
                                        Number, B.splat(0x80808080)});
  };
  return P.apply(P.getBuilder().getType<Float8E4M3B11FNUZType>(), Operand,
                 {.Cost = 6, .OnPacked = Recode, .PrefersPacked = true});
}

static bool canRebias(RegisterBuilder &B, Type Element) {
  return isa<Float8E4M3FNType>(Element) && B.has(Feature::MxuE4M3B11) &&
         B.has(Feature::MaskBytes) && B.canPack(Element);
}

static const Expr *multiplyFloats(Planner &P, const Expr *Lhs, const Expr *Rhs,
                                  tpu::ContractPrecision Precision) {
  Type Left = Lhs->getElementType(), Right = Rhs->getElementType();
  if (Precision != tpu::ContractPrecision::BF16 &&
      !(fitsBF16(Left) && fitsBF16(Right))) {
    // The terms are hh, hm, mh, then mm, hl, lh, then ml, lm and ll.
    int64_t Count = Precision == tpu::ContractPrecision::BF16x9 ? 9
                    : Precision == tpu::ContractPrecision::FP32 ? 6
                                                                : 3;
    unsigned Terms = llvm::maskTrailingOnes<unsigned>(Count);
    Lhs = chainFloatParts(P, Lhs, 2, Count, 0b001001100 & Terms,
                          0b110100000 & Terms);
    Rhs = chainFloatParts(P, Rhs, 1, Count, 0b010001010 & Terms,
                          0b101010000 & Terms);
  }
  RegisterBuilder &B = P.getBuilder();
  float Scale = 1;
  auto Convert = [&](const Expr *Operand, bool AreWeights) {
    Type Element = Operand->getElementType();
    if (isa<FloatType>(Element) && isNative(P, Operand))
      return Operand;
    if (!canRebias(B, Element))
      return asFloats(P, Operand, AreWeights);
    Scale *= 16;
    return rebias(P, Operand);
  };
  Lhs = Convert(Lhs, false);
  Rhs = Convert(Rhs, true);
  const Expr *Product = multiplyMatrices(P, Lhs, Rhs, /*IsInteger=*/false);
  if (Scale == 1)
    return Product;
  return combine(P, CombiningKind::MUL, Product,
                 P.splat(B.getF32FloatAttr(Scale), Product->getShape()));
}

/// Byte \p Number of a sum of signed bytes that equals each element modulo
/// 2^32.
static const Expr *getSignedByte(Planner &P, const Expr *Operand,
                                 int64_t Number) {
  auto Extract = [=](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    // A negative byte borrows from the next.
    uint32_t Borrows =
        0x80808080u & llvm::maskTrailingOnes<uint32_t>(8 * Number);
    Value Rounded = arith::AddIOp::create(B, In[0], B.splat(Borrows));
    return arith::ShRSIOp::create(B, Rounded, B.splat(8 * Number));
  };
  RegisterBuilder &B = P.getBuilder();
  return narrow(P, P.apply(B.getI32Type(), widen(P, Operand), {Extract, 2}),
                B.getI8Type());
}

/// Multiplies integers byte by byte, on units that take at most 8 bits.
static const Expr *multiplyWideIntegers(Planner &P, const Expr *Lhs,
                                        const Expr *Rhs) {
  RegisterBuilder &B = P.getBuilder();
  auto CountBytes = [](const Expr *Operand) -> int64_t {
    unsigned Bits = Operand->getElementType().getIntOrFloatBitWidth();
    return Bits <= 8 ? 1 : std::min(Bits / 8 + 1, 4u);
  };
  const Expr *Sum = nullptr;
  for (int64_t Place : llvm::seq<int64_t>(4)) {
    SmallVector<const Expr *> Left, Right;
    for (int64_t Byte : llvm::seq(std::min(CountBytes(Lhs), Place + 1)))
      if (Place - Byte < CountBytes(Rhs)) {
        Left.push_back(getSignedByte(P, Lhs, Byte));
        Right.push_back(getSignedByte(P, Rhs, Place - Byte));
      }
    if (Left.empty())
      break;
    const Expr *Term =
        multiplyMatrices(P, asFloats(P, concatenate(P, Left, 2), false),
                         asFloats(P, concatenate(P, Right, 1), true), true);
    auto AddShifted = [Place](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
      return B.addMultiple(In[0], In[1], int64_t(1) << 8 * Place);
    };
    Sum = Sum ? P.apply(B.getI32Type(), {Sum, Term}, {AddShifted, 2}) : Term;
  }
  return Sum;
}

static const Expr *multiplyIntegers(Planner &P, const Expr *Lhs,
                                    const Expr *Rhs) {
  if (!fitsBF16(Lhs->getElementType()) || !fitsBF16(Rhs->getElementType()))
    return multiplyWideIntegers(P, Lhs, Rhs);
  if (isNative(P, Lhs) && isNative(P, Rhs))
    return multiplyMatrices(P, Lhs, Rhs, true);
  return multiplyMatrices(P, asFloats(P, Lhs, false), asFloats(P, Rhs, true),
                          true);
}

/// The bf16 operand that an f32 one was made from, or else the same.
static const Expr *findBF16(Planner &P, const Expr *Operand) {
  const Expr *Origin = undoWidening(P, Operand);
  return Origin->getElementType().isBF16() ? Origin : Operand;
}

/// The 8-bit floats that weights were made from, if the units can stage those.
static const Expr *findFloatBytes(Planner &P, const Expr *Weights) {
  auto Widened = Weights->getAs<ApplyOp>();
  if (!Widened || !Widened.getKeepsValue())
    return Weights;
  RegisterBuilder &B = P.getBuilder();
  Type Element = Weights->getOperand()->getElementType();
  std::optional<Feature> Needed = findFeature(Element);
  return isa<FloatType>(Element) && Needed &&
                 (B.has(*Needed) || canRebias(B, Element))
             ? Weights->getOperand()
             : Weights;
}

/// Reorders and merges dimensions into the three groups given.
static const Expr *groupDims(Planner &P, const Expr *Operand,
                             ArrayRef<ArrayRef<int64_t>> Groups) {
  SmallVector<int64_t> Order;
  Shape Sizes;
  for (ArrayRef<int64_t> Group : Groups) {
    llvm::append_range(Order, Group);
    Sizes.push_back(1);
    for (int64_t Dim : Group)
      Sizes.back() *= Operand->getShape()[Dim];
  }
  // Dimensions that have no role are of size 1.
  for (int64_t Dim : llvm::seq<int64_t>(Operand->getRank()))
    if (!llvm::is_contained(Order, Dim))
      Order.push_back(Dim);
  return P.reshape(P.transpose(Operand, Order), Sizes);
}

/// How many of the left operand's dimensions of rows had better be a batch.
/// Long runs of rows that end within a register then stay where they are.
static size_t countOuterRows(const Expr *Lhs, ArrayRef<int64_t> Rows) {
  int64_t Run = Rows.empty() ? 0 : Lhs->getShape()[Rows.back()];
  return Run >= Tuning::MinUnmergedRows && Run % (2 * RegisterHeight) != 0
             ? Rows.size() - 1
             : 0;
}

/// Splits `batch x rows x columns` into the result's dimensions, in its order.
static const Expr *ungroupDims(Planner &P, const Expr *Product,
                               tpu::DotDimensionNumbersAttr Dims,
                               ArrayRef<int64_t> Sizes) {
  ArrayRef<int64_t> Origins = Dims.getOutputDimOrder();
  if (Origins.empty())
    return P.reshape(Product, Sizes);
  SmallVector<int64_t> Order;
  for (size_t Index = 0; Index < Origins.size(); Index += 2) {
    bool IsRight = Origins[Index];
    SmallVector<int64_t> Places(IsRight ? Dims.getRhsBatchDims()
                                        : Dims.getLhsBatchDims());
    for (int64_t Dim : Dims.getLhsNonContractingDims())
      Places.push_back(IsRight ? -1 : Dim);
    if (IsRight)
      llvm::append_range(Places, Dims.getRhsNonContractingDims());
    Order.push_back(llvm::find(Places, Origins[Index + 1]) - Places.begin());
  }
  return P.transpose(
      P.reshape(Product,
                applyPermutation(Sizes, invertPermutationVector(Order))),
      Order);
}

const Expr *nest::lowerMatmul(Planner &P, tpu::MatmulOp Op, const Expr *Lhs,
                              const Expr *Rhs, const Expr *Accumulator) {
  Lhs = findBF16(P, Lhs);
  Rhs = findFloatBytes(P, findBF16(P, Rhs));
  Type Left = Lhs->getElementType(), Right = Rhs->getElementType();
  Type Element = Accumulator->getElementType();
  bool IsInteger = Left.isInteger() && Right.isInteger();
  if (Element.isInteger() && !IsInteger)
    return nullptr;

  tpu::DotDimensionNumbersAttr Dims = Op.getEffectiveDimensionNumbers();
  ArrayRef<int64_t> Rows = Dims.getLhsNonContractingDims();
  size_t Outer = countOuterRows(Lhs, Rows);
  SmallVector<int64_t> Batches(Dims.getLhsBatchDims());
  llvm::append_range(Batches, Rows.take_front(Outer));
  Lhs = groupDims(
      P, Lhs, {Batches, Rows.drop_front(Outer), Dims.getLhsContractingDims()});
  Rhs = groupDims(P, Rhs,
                  {Dims.getRhsBatchDims(), Dims.getRhsContractingDims(),
                   Dims.getRhsNonContractingDims()});
  IsInteger &= Element.isInteger() || (fitsBF16(Left) && fitsBF16(Right));
  // Only f32 is rounded by default.
  bool Rounds =
      (Left.isF32() || fitsBF16(Left)) && (Right.isF32() || fitsBF16(Right));
  const Expr *Product =
      IsInteger ? multiplyIntegers(P, Lhs, Rhs)
                : multiplyFloats(P, Lhs, Rhs,
                                 Op.getPrecision().value_or(
                                     Rounds ? tpu::ContractPrecision::BF16
                                            : tpu::ContractPrecision::FP32));
  if (IsInteger && !Element.isInteger())
    Product = integerToFloat(P, Product, P.getBuilder().getF32Type(), false);

  Product = ungroupDims(P, Product, Dims, Accumulator->getShape());
  if (!matchPattern(Op.getAcc(), m_AnyZeroFloat()) &&
      !matchPattern(Op.getAcc(), m_Zero()))
    Product = combine(P, CombiningKind::ADD, widen(P, Accumulator), Product);
  return narrow(P, Product, Element);
}
