//===- Arithmetic.cpp - Elementwise operations ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Support/Check.h"
#include "tile/Target/Machine.h"

using namespace mlir;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

namespace tile::stablehlo {

Type getRegisterType(Value Tensor) {
  Type Element = getElementTypeOrSelf(Tensor);
  if (!Element.isInteger())
    return Element;
  return IntegerType::get(Tensor.getContext(), Element.getIntOrFloatBitWidth());
}

Type getMemoryType(Value Tensor) {
  Type Element = getRegisterType(Tensor);
  return Element.isInteger(1) ? IntegerType::get(Tensor.getContext(), 8)
                              : Element;
}

static Type withElement(Value Like, Type Element) {
  auto Vector = dyn_cast<VectorType>(Like.getType());
  return Vector ? Vector.clone(Element) : Element;
}

Value emitSplat(KernelBuilder &B, Type Shaped, Attribute Element) {
  if (auto Integer = dyn_cast<IntegerAttr>(Element))
    Element =
        B.getIntegerAttr(getElementTypeOrSelf(Shaped), Integer.getValue());
  if (auto Vector = dyn_cast<VectorType>(Shaped))
    Element = DenseElementsAttr::get(Vector, Element);
  return arith::ConstantOp::create(B, cast<TypedAttr>(Element));
}

Value emitSplat(KernelBuilder &B, Type Shaped, int64_t Number) {
  Type Element = getElementTypeOrSelf(Shaped);
  if (Element.isFloat())
    return emitSplat(B, Shaped, B.getFloatAttr(Element, Number));
  return emitSplat(B, Shaped, B.getIntegerAttr(Element, Number));
}

static Value compare(KernelBuilder &B, CmpIPredicate How, Value X, int64_t Y) {
  return arith::CmpIOp::create(B, How, X, emitSplat(B, X.getType(), Y));
}

static Value compare(KernelBuilder &B, CmpFPredicate How, Value X, int64_t Y) {
  return arith::CmpFOp::create(B, How, X, emitSplat(B, X.getType(), Y));
}

Value emitClampedIndex(KernelBuilder &B, Value Index, int64_t Last) {
  Value Zero = emitSplat(B, Index.getType(), 0);
  if (Last == 0)
    return Zero;
  return arith::MinSIOp::create(B, arith::MaxSIOp::create(B, Index, Zero),
                                emitSplat(B, Index.getType(), Last));
}

/// Extends \p X to f32 or i32.
static Value widen(KernelBuilder &B, Value X, bool Signed) {
  Type Element = getElementTypeOrSelf(X);
  if (Element.getIntOrFloatBitWidth() == 32)
    return X;
  if (Element.isFloat())
    return arith::ExtFOp::create(B, withElement(X, B.getF32Type()), X);
  if (Signed)
    return arith::ExtSIOp::create(B, withElement(X, B.getI32Type()), X);
  return arith::ExtUIOp::create(B, withElement(X, B.getI32Type()), X);
}

static Value narrow(KernelBuilder &B, Value X, Type Element) {
  if (getElementTypeOrSelf(X) == Element)
    return X;
  if (Element.isFloat())
    return arith::TruncFOp::create(B, withElement(X, Element), X);
  if (Element.isInteger(1))
    return compare(B, CmpIPredicate::ne, X, 0);
  return arith::TruncIOp::create(B, withElement(X, Element), X);
}

Value convertToMemory(KernelBuilder &B, Value Register) {
  if (!getElementTypeOrSelf(Register).isInteger(1))
    return Register;
  return arith::ExtUIOp::create(B, withElement(Register, B.getI8Type()),
                                Register);
}

Value convertFromMemory(KernelBuilder &B, Value Loaded, Value Tensor) {
  return narrow(B, Loaded, getRegisterType(Tensor));
}

Value convertToWords(KernelBuilder &B, Value X) {
  Type Bits = B.getIntegerType(getElementTypeOrSelf(X).getIntOrFloatBitWidth());
  return widen(B, B.createOrFold<arith::BitcastOp>(withElement(X, Bits), X),
               /*Signed=*/true);
}

Value convertFromWords(KernelBuilder &B, Value Words, Type Element) {
  return B.createOrFold<arith::BitcastOp>(
      withElement(Words, Element),
      narrow(B, Words, B.getIntegerType(Element.getIntOrFloatBitWidth())));
}

static bool isSigned(Type Element) {
  return Element.isSignlessInteger() && !Element.isInteger(1);
}

static Value convertToInteger(KernelBuilder &B, Value X, Type To) {
  if (To.isInteger(1))
    return compare(B, CmpFPredicate::UNE, X, 0);
  Type Result = withElement(X, B.getIntegerType(To.getIntOrFloatBitWidth()));
  if (isSigned(To))
    return arith::FPToSIOp::create(B, Result, X);
  return arith::FPToUIOp::create(B, Result, X);
}

static Value emitConvert(KernelBuilder &B, Value X, Type From, Type To) {
  X = widen(B, X, isSigned(From));
  if (From.isFloat() == To.isFloat())
    return X;
  if (From.isFloat())
    return convertToInteger(B, X, To);
  if (From.isUnsignedInteger(32))
    return arith::UIToFPOp::create(B, withElement(X, B.getF32Type()), X);
  return arith::SIToFPOp::create(B, withElement(X, B.getF32Type()), X);
}

static Value emitCompare(KernelBuilder &B, Direction How, Type Element, Value X,
                         Value Y) {
  using F = CmpFPredicate;
  using I = CmpIPredicate;
  // In the order of Direction.
  static constexpr F Floats[] = {F::OEQ, F::UNE, F::OGE,
                                 F::OGT, F::OLE, F::OLT};
  static constexpr I Signed[] = {I::eq, I::ne, I::sge, I::sgt, I::sle, I::slt};
  static constexpr I Unsigned[] = {I::eq,  I::ne,  I::uge,
                                   I::ugt, I::ule, I::ult};
  auto Index = static_cast<unsigned>(How);
  if (Element.isFloat())
    return arith::CmpFOp::create(B, Floats[Index], X, Y);
  return arith::CmpIOp::create(
      B, (Element.isUnsignedInteger(32) ? Unsigned : Signed)[Index], X, Y);
}

namespace {
/// An operation that has one counterpart for each kind of element.
struct Counterpart {
  StringRef Source, Float, Signed, Unsigned;
};
} // namespace

template <typename Source, typename Float, typename Signed = Float,
          typename Unsigned = Signed>
constexpr Counterpart Is = {
    Source::getOperationName(), Float::getOperationName(),
    Signed::getOperationName(), Unsigned::getOperationName()};

static constexpr Counterpart Counterparts[] = {
    Is<AddOp, arith::AddFOp, arith::AddIOp>,
    Is<SubOp, arith::SubFOp, arith::SubIOp>,
    Is<MulOp, arith::MulFOp, arith::MulIOp>,
    Is<MaxOp, arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>,
    Is<MinOp, arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>,
    Is<AbsOp, math::AbsFOp, math::AbsIOp>,
    Is<AndOp, arith::AndIOp>,
    Is<OrOp, arith::OrIOp>,
    Is<XorOp, arith::XOrIOp>,
    Is<PopcntOp, math::CtPopOp>,
    Is<NegOp, arith::NegFOp>,
    Is<DivOp, arith::DivFOp, arith::DivSIOp, arith::DivUIOp>,
    Is<RemOp, arith::RemFOp, arith::RemSIOp, arith::RemUIOp>,
    Is<ShlOp, arith::ShLIOp>,
    Is<AShrOp, arith::ShRSIOp>,
    Is<LShrOp, arith::ShRUIOp>,
    Is<Atan2Op, math::Atan2Op>,
    Is<CbrtOp, math::CbrtOp>,
    Is<CeilOp, math::CeilOp>,
    Is<CosOp, math::CosOp>,
    Is<ExpOp, math::ExpOp>,
    Is<Exp2Op, math::Exp2Op>,
    Is<Expm1Op, math::ExpM1Op>,
    Is<FloorOp, math::FloorOp>,
    Is<FmaOp, math::FmaOp>,
    Is<LogOp, math::LogOp>,
    Is<Log1pOp, math::Log1pOp>,
    Is<Log2Op, math::Log2Op>,
    Is<LogisticOp, tpu::LogisticOp>,
    Is<PowOp, math::PowFOp>,
    Is<RoundOp, math::RoundOp>,
    Is<RoundEvenOp, math::RoundEvenOp>,
    Is<RsqrtOp, math::RsqrtOp>,
    Is<SinOp, math::SinOp>,
    Is<SqrtOp, math::SqrtOp>,
    Is<TanOp, math::TanOp>,
    Is<TanhOp, math::TanhOp>,
    Is<chlo::AcosOp, math::AcosOp>,
    Is<chlo::AcoshOp, math::AcoshOp>,
    Is<chlo::AsinOp, math::AsinOp>,
    Is<chlo::AsinhOp, math::AsinhOp>,
    Is<chlo::AtanOp, math::AtanOp>,
    Is<chlo::AtanhOp, math::AtanhOp>,
    Is<chlo::CoshOp, math::CoshOp>,
    Is<chlo::ErfOp, math::ErfOp>,
    Is<chlo::ErfcOp, math::ErfcOp>,
    Is<chlo::SinhOp, math::SinhOp>,
    Is<chlo::TanOp, math::TanOp>,
};

static Value emitCounterpart(KernelBuilder &B, Operation *Op, Type Element,
                             ValueRange Operands) {
  const Counterpart *Row =
      llvm::find_if(Counterparts, [&](const Counterpart &C) {
        return C.Source == Op->getName().getStringRef();
      });
  TILE_CHECK(Row != std::end(Counterparts), "an operation was not decomposed");
  StringRef Name = Element.isFloat()               ? Row->Float
                   : Element.isUnsignedInteger(32) ? Row->Unsigned
                                                   : Row->Signed;
  Operation *Result = B.OpBuilder::create(B.getLoc(), B.getStringAttr(Name),
                                          Operands, Operands[0].getType());
  if (wantsAccuracy(Op))
    Result->setAttr(tpu::attr::Accurate, B.getUnitAttr());
  return Result->getResult(0);
}

/// Computes \p Op on operands that are extended to 32 bits.
static Value emitWide(KernelBuilder &B, Operation *Op, Type Element,
                      ValueRange X) {
  if (auto Compare = dyn_cast<CompareOp>(Op))
    return emitCompare(B, Compare.getComparisonDirection(), Element, X[0],
                       X[1]);
  if (isa<chlo::MulhiOp>(Op))
    return isSigned(Element)
               ? arith::MulSIExtendedOp::create(B, X[0], X[1]).getHigh()
               : arith::MulUIExtendedOp::create(B, X[0], X[1]).getHigh();
  if (isa<ClzOp>(Op))
    return arith::SubIOp::create(
        B, math::CountLeadingZerosOp::create(B, X[0]),
        emitSplat(B, X[0].getType(), 32 - Element.getIntOrFloatBitWidth()));
  return emitCounterpart(B, Op, Element, X);
}

Value emitElementwise(KernelBuilder &B, Operation *Op, ValueRange Operands) {
  Type From = getElementTypeOrSelf(Op->getOperand(0));
  Type To = getRegisterType(Op->getResult(0));
  if (isa<SelectOp>(Op))
    return arith::SelectOp::create(B, Operands[0], Operands[1], Operands[2]);
  if (isa<BitcastOp>(Op))
    return B.createOrFold<arith::BitcastOp>(withElement(Operands[0], To),
                                            Operands[0]);
  if (isa<ConvertOp>(Op))
    return narrow(B,
                  emitConvert(B, Operands[0], From,
                              getElementTypeOrSelf(Op->getResult(0))),
                  To);
  if (auto Reduce = dyn_cast<ReducePrecisionOp>(Op))
    return tpu::ReducePrecisionOp::create(
        B, Operands[0], Reduce.getExponentBits(), Reduce.getMantissaBits());
  // These work on masks and on packed elements as they are.
  if (isa<AndOp, OrOp, XorOp>(Op) ||
      (From.isBF16() && isa<AddOp, SubOp, MulOp, MaxOp, MinOp>(Op) &&
       getMachine(B.getContext()).has(Feature::ValuBF16)))
    return emitCounterpart(B, Op, From, Operands);
  bool Signed =
      isa<AShrOp>(Op) || (isSigned(From) && !isa<LShrOp, ClzOp, PopcntOp>(Op));
  auto Wide = llvm::map_to_vector(Operands,
                                  [&](Value X) { return widen(B, X, Signed); });
  return narrow(B, emitWide(B, Op, From, Wide), To);
}

} // namespace tile::stablehlo
