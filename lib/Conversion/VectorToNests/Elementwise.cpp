//===- Elementwise.cpp - Arithmetic on any type ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An operation on a narrow type widens its operands to 32 bits, works on those
// and narrows the result. Where the machine has a packed instruction, that is
// used as well whenever the result is wanted packed.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "PackedForms.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Support/DebugStringHelper.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

using Callback = ElementFunction::Callback;

const Expr *nest::select(Planner &P, const Expr *Mask, const Expr *IfSet,
                         const Expr *IfClear) {
  auto Select = [](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.select(In[0], In[1], In[2]);
  };
  RegisterBuilder &B = P.getBuilder();
  Type Element = IfSet->getElementType();
  ScopedLocation Scope(B, B.getLoc());
  ElementFunction Function{Select};
  // Packing the mask pays only if it saves unpacking the values.
  if (IfSet->comesPacked() && IfClear->comesPacked() && IfSet->getBits() > 1)
    Function.OnPacked = getPackedSelect(B, Element);
  return P.apply(Element, {Mask, IfSet, IfClear}, Function);
}

const Expr *nest::combine(Planner &P, vector::CombiningKind Kind,
                          const Expr *Left, const Expr *Right) {
  auto Combine = [Kind](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.combine(Kind, In[0], In[1]);
  };
  return P.apply(Left->getElementType(), {Left, Right}, {Combine});
}

/// The same operation on registers, for a result of element type \p Result.
static Callback cloneOnRegisters(Operation *Op, Type Result) {
  NamedAttrList Attributes(Op->getAttrDictionary());
  // Wrapping flags describe the narrow type, and padding can break any promise.
  Attributes.erase("overflowFlags");
  Attributes.erase("isExact");
  Attributes.erase("fastmath");
  // These need only be as accurate as the transcendental unit makes them.
  if (!Attributes.erase(tpu::attr::Accurate) &&
      isa<arith::DivFOp, math::SqrtOp, math::ExpOp>(Op))
    Attributes.set("fastmath",
                   arith::FastMathFlagsAttr::get(Op->getContext(),
                                                 arith::FastMathFlags::afn));
  return [Name = Op->getName(), Attributes, Result](RegisterBuilder &B,
                                                    ArrayRef<Value> In) {
    OperationState State(B.getLoc(), Name, In, getRegisterType(Result),
                         Attributes.getAttrs());
    return B.OpBuilder::create(State)->getResult(0);
  };
}

static Callback callOnRegisters(std::string Name) {
  return [Name](RegisterBuilder &B, ArrayRef<Value> In) {
    return B.call(Name, In.front().getType(), In);
  };
}

/// A shift by the width or more is poison in arith, but defined in JAX.
static Callback shift(Operation *Op, StringRef Name) {
  if (APInt Amount; matchPattern(Op->getOperand(1), m_ConstantInt(&Amount)) &&
                    Amount.ult(Amount.getBitWidth()))
    return cloneOnRegisters(Op, IntegerType::get(Op->getContext(), 32));
  return callOnRegisters(Name.str());
}

static Callback reciprocal(bool IsApproximate) {
  if (IsApproximate)
    return callOnRegisters("eup.rcp.f32");
  return [](RegisterBuilder &B, ArrayRef<Value> In) -> Value {
    return arith::DivFOp::create(B, B.splatFloat(1), In[0],
                                 arith::FastMathFlags::afn);
  };
}

/// It shares the error of the quick exponential.
static Value logistic(RegisterBuilder &B, ArrayRef<Value> In) {
  Value Result = B.call("logistic", B.getFloatsType(), In);
  Result.getDefiningOp<LLVM::CallOp>().setFastmathFlags(
      LLVM::FastmathFlags::afn);
  return Result;
}

static Value isNotFinite(RegisterBuilder &B, ArrayRef<Value> In) {
  Value Exponent = B.splat(0x7f800000);
  return B.compare(arith::CmpIPredicate::eq,
                   arith::AndIOp::create(B, B.toWords(In[0]), Exponent),
                   Exponent);
}

/// What an operation does to 32-bit operands, or nothing if it is unknown.
static ElementFunction getWideFunction(Operation *Op, Type Result,
                                       unsigned Bits) {
  Callback Same = cloneOnRegisters(Op, Result);
  auto Library = [&](Operation *Function) -> ElementFunction {
    return {callOnRegisters(Function->getName().stripDialect().str()),
            cost::Expansion};
  };
  return TypeSwitch<Operation *, ElementFunction>(Op)
      .Case<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
            arith::OrIOp, arith::XOrIOp, arith::MaxSIOp, arith::MinSIOp,
            arith::MaxUIOp, arith::MinUIOp, arith::CmpIOp, arith::AddFOp,
            arith::SubFOp, arith::MulFOp, arith::NegFOp, arith::MaximumFOp,
            arith::MinimumFOp, arith::MaxNumFOp, arith::MinNumFOp,
            arith::CmpFOp, math::AbsFOp, math::AbsIOp, math::CeilOp,
            math::FloorOp, math::TruncOp, math::RoundEvenOp, math::CopySignOp,
            math::CtPopOp>([&](auto) { return ElementFunction{Same, 1}; })
      .Case<arith::DivFOp, math::SqrtOp, math::ExpOp, math::Exp2Op, math::LogOp,
            math::Log2Op, math::Log10Op, math::TanhOp, math::RoundOp,
            math::IsNaNOp, math::IsInfOp, math::IsFiniteOp>(
          [&](auto) { return ElementFunction{Same, cost::Transcendental}; })
      .Case<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
            arith::RemFOp, math::PowFOp, math::SinOp, math::CosOp, math::TanOp,
            math::AsinOp, math::AcosOp, math::AtanOp, math::Atan2Op,
            math::SinhOp, math::CoshOp, math::FmaOp>(
          [&](auto) { return ElementFunction{Same, cost::Expansion}; })
      .Case<math::ExpM1Op, math::Log1pOp, math::ErfOp, math::ErfcOp,
            math::CbrtOp, math::AsinhOp, math::AcoshOp, math::AtanhOp>(Library)
      .Case([&](math::RsqrtOp) {
        return ElementFunction{Library(Op).OnRegisters, cost::Transcendental};
      })
      .Case([&](tpu::LogisticOp) {
        return ElementFunction{logistic, cost::Transcendental};
      })
      .Case([&](arith::ShLIOp) { return ElementFunction{shift(Op, "shl")}; })
      .Case([&](arith::ShRUIOp) { return ElementFunction{shift(Op, "shr")}; })
      .Case([&](arith::ShRSIOp) { return ElementFunction{shift(Op, "sar")}; })
      .Case([&](math::CountLeadingZerosOp) {
        return ElementFunction{[=](RegisterBuilder &B, ArrayRef<Value> In) {
          return B.createOrFold<arith::SubIOp>(
              Same(B, In), B.splat(TiledLayout::WordBits - Bits));
        }};
      })
      .Case([&](tpu::ReciprocalOp Inverse) {
        return ElementFunction{reciprocal(Inverse.getApprox()),
                               cost::Transcendental};
      })
      .Case([&](tpu::MultiplyHighOp High) {
        return ElementFunction{
            callOnRegisters(High.getIsSigned() ? "mulh" : "mulhu")};
      })
      .Case([&](tpu::WeirdOp) { return ElementFunction{isNotFinite, 2}; })
      .Default(ElementFunction());
}

/// Whether the result, held in 32 bits, needs no rounding or truncation.
static bool staysInType(Operation *Op, Type Element) {
  if (Element.isBF16())
    return isa<arith::NegFOp, arith::MaximumFOp, arith::MinimumFOp,
               arith::MaxNumFOp, arith::MinNumFOp, math::AbsFOp, math::CeilOp,
               math::FloorOp, math::TruncOp, math::RoundEvenOp, math::RoundOp,
               math::CopySignOp>(Op);
  // Extending the sign keeps the unsigned order too.
  if (Element.isInteger(1))
    return isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(Op);
  return isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::MaxSIOp,
             arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp, arith::ShRSIOp>(
      Op);
}

static const Expr *lowerArithmetic(Planner &P, Operation *Op, Type Result,
                                   ArrayRef<const Expr *> Operands) {
  RegisterBuilder &B = P.getBuilder();
  Type Element = Operands.front()->getElementType();
  // A sign changes as well before widening, which an extreme then skips.
  if (Element.isF32() && isa<math::AbsFOp, arith::NegFOp>(Op))
    if (const Expr *Narrow = undoWidening(P, Operands.front());
        Narrow->getElementType().isBF16() && Narrow->comesPacked())
      return widen(P, lowerArithmetic(P, Op, B.getBF16Type(), Narrow));
  bool IsTest = isa<arith::CmpIOp, arith::CmpFOp, tpu::WeirdOp, math::IsNaNOp,
                    math::IsInfOp, math::IsFiniteOp>(Op);
  bool IsExact = staysInType(Op, Element);
  Type Wide = Element.isInteger() ? Type(B.getI32Type()) : B.getF32Type();
  ElementFunction Function = getWideFunction(
      Op, IsTest || IsExact ? Result : Wide, Element.getIntOrFloatBitWidth());
  if (!Function.OnRegisters)
    return nullptr;

  PackedForm Packed = findPackedForm(B, Op, Element);
  bool PrefersPacked =
      Packed.RoundsDifferently ||
      (Packed.Emit && !IsExact && !IsTest &&
       llvm::all_of(Operands, std::mem_fn(&Expr::comesPacked)));
  if (IsExact || (IsTest && Packed.Emit))
    return P.apply(Result, Operands,
                   {Function.OnRegisters, Function.Cost, Packed.Emit});
  if (Packed.Emit) {
    auto Unpacked = [=](RegisterBuilder &B, ArrayRef<Value> In) {
      Value Register = Function.OnRegisters(B, In);
      return Result.isBF16()
                 ? B.roundToBF16(Register)
                 : B.fromHighBits(B.toHighBits(Register, Result), Result);
    };
    return P.apply(Result, Operands,
                   {Unpacked, Function.Cost + !PrefersPacked, Packed.Emit,
                    nullptr, PrefersPacked});
  }

  bool IsUnsigned = isa<arith::DivUIOp, arith::RemUIOp, arith::ShRUIOp,
                        math::CountLeadingZerosOp, math::CtPopOp>(Op);
  auto Widen = [&](const Expr *Operand) {
    return widen(P, Operand, IsUnsigned);
  };
  return narrow(P,
                P.apply(IsTest ? Result : Wide,
                        llvm::map_to_vector(Operands, Widen), Function),
                Result);
}

static const Expr *convert(Planner &P, const Expr *Source, Type Result,
                           bool IsUnsigned = false) {
  return narrow(P, widen(P, Source, IsUnsigned), Result);
}

const Expr *nest::lowerElementwise(Planner &P, Operation *Op,
                                   ArrayRef<const Expr *> Operands) {
  RegisterBuilder &B = P.getBuilder();
  auto Vector = cast<VectorType>(Op->getResult(0).getType());
  Type Result = B.getHeldType(Vector.getElementType());
  const Expr *First = Operands.empty() ? nullptr : Operands.front();
  return TypeSwitch<Operation *, const Expr *>(Op)
      .Case([&](arith::SelectOp Select) {
        return select(P,
                      First ? First
                            : P.splat(Select.getCondition(), Vector.getShape()),
                      Operands[1], Operands[2]);
      })
      .Case<arith::ExtFOp, arith::TruncFOp, arith::ExtSIOp, arith::TruncIOp,
            arith::IndexCastOp>([&](auto) { return convert(P, First, Result); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>(
          [&](auto) { return convert(P, First, Result, /*IsUnsigned=*/true); })
      .Case<arith::FPToSIOp, arith::FPToUIOp>([&](auto) {
        return floatToInteger(P, First, Result, isa<arith::FPToUIOp>(Op));
      })
      .Case<arith::SIToFPOp, arith::UIToFPOp>([&](auto) {
        return integerToFloat(P, First, Result, isa<arith::UIToFPOp>(Op));
      })
      .Case([&](arith::BitcastOp) { return bitcast(P, First, Result); })
      .Case([&](tpu::StochasticConvertOp) {
        return roundStochastically(P, First, Operands[1],
                                   cast<FloatType>(Result));
      })
      .Case([&](tpu::PackElementwiseOp Pack) {
        auto Narrow = [&](const Expr *Source) {
          return convert(P, Source, Pack.getTargetType());
        };
        return joinFields(P, llvm::map_to_vector(Operands, Narrow));
      })
      .Case([&](tpu::UnpackElementwiseOp Unpack) {
        const Expr *Number = P.splat(Unpack.getIndexAttr(), Vector.getShape());
        return convert(
            P, extractField(P, First, Number, Unpack.getSourceType()), Result);
      })
      .Default([&](Operation *) -> const Expr * {
        if (!First || llvm::is_contained(Operands, nullptr))
          return nullptr;
        return lowerArithmetic(P, Op, Result, Operands);
      });
}
