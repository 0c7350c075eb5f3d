//===- ExpandOperations.cpp - Composite operations ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These have no instruction and gain nothing from a lowering of their own, so
// they are rewritten on whole vectors.
//
//===----------------------------------------------------------------------===//

#include "ExpandConvolution.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_EXPANDOPERATIONSPASS
#include "tile/Conversion/KernelToLoops/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

using arith::CmpIPredicate;

namespace {

/// Computes on 32-bit words in the shape of one operation's result.
class WordBuilder : public ImplicitLocOpBuilder {
public:
  explicit WordBuilder(Operation *Op)
      : ImplicitLocOpBuilder(Op->getLoc(), Op),
        Like(Op->getResult(0).getType()) {}

  Type shaped(Type Element) const {
    auto Vector = dyn_cast<VectorType>(Like);
    return Vector ? Vector.clone(Element) : Element;
  }
  Value word(Value Given) { return Given; }
  Value word(int64_t Constant) {
    TypedAttr Scalar = getI32IntegerAttr(int32_t(Constant));
    if (auto Vector = dyn_cast<VectorType>(shaped(getI32Type())))
      Scalar = DenseElementsAttr::get(Vector, Attribute(Scalar));
    return arith::ConstantOp::create(*this, Scalar);
  }
  Value real(float Constant) {
    return arith::ConstantOp::create(
        *this, DenseElementsAttr::get(cast<VectorType>(shaped(getF32Type())),
                                      Constant));
  }
  template <typename OpT> Value apply(Value Left, auto Right) {
    return OpT::create(*this, Left, word(Right));
  }
  Value compare(CmpIPredicate Predicate, Value Left, int64_t Right) {
    return arith::CmpIOp::create(*this, Predicate, Left, word(Right));
  }

private:
  Type Like;
};

} // namespace

static Value expandReducePrecision(tpu::ReducePrecisionOp Op) {
  constexpr unsigned Mantissa = 23, Exponent = 8, Bias = 127;
  WordBuilder B(Op);
  Value Input = Op.getInput();
  auto Element = cast<FloatType>(getElementTypeOrSelf(Input));
  Type Floats = B.shaped(B.getF32Type());
  if (!Element.isF32())
    Input = arith::ExtFOp::create(B, Floats, Input);
  Value Bits = arith::BitcastOp::create(B, B.shaped(B.getI32Type()), Input);
  if (Op.getMantissaBits() < Mantissa) {
    int64_t Unit = int64_t(1) << (Mantissa - Op.getMantissaBits());
    Value Odd = B.apply<arith::AndIOp>(
        B.apply<arith::ShRUIOp>(Bits, llvm::Log2_64(Unit)), 1);
    Bits =
        B.apply<arith::AddIOp>(B.apply<arith::AddIOp>(Bits, Odd), Unit / 2 - 1);
    Bits = B.apply<arith::AndIOp>(Bits, -Unit);
  }
  unsigned OwnExponent = Element.getWidth() - Element.getFPMantissaWidth();
  if (Op.getExponentBits() < std::min(Exponent, OwnExponent)) {
    int64_t Range = (1 << (Op.getExponentBits() - 1)) - 1;
    Value Field = B.apply<arith::AndIOp>(Bits, 0xFF << Mantissa);
    Value Zero = B.apply<arith::AndIOp>(Bits, INT32_MIN);
    Value IsTiny =
        B.compare(CmpIPredicate::sle, Field, (Bias - Range) << Mantissa);
    Bits = arith::SelectOp::create(B, IsTiny, Zero, Bits);
    Value IsHuge =
        B.compare(CmpIPredicate::sgt, Field, (Bias + Range) << Mantissa);
    Bits = arith::SelectOp::create(
        B, IsHuge, B.apply<arith::OrIOp>(Zero, 0xFF << Mantissa), Bits);
  }
  Value Result = arith::BitcastOp::create(B, Floats, Bits);
  Value IsNaN =
      arith::CmpFOp::create(B, arith::CmpFPredicate::UNO, Input, Input);
  Result = arith::SelectOp::create(B, IsNaN, Input, Result);
  return Element.isF32() ? Result
                         : arith::TruncFOp::create(B, Op.getType(), Result);
}

/// Rounds away from zero if the random bits, as a fraction, are below what
/// truncation would drop.
static Value expandStochasticInteger(tpu::StochasticConvertOp Op) {
  WordBuilder B(Op);
  Value Input = Op.getInput();
  Value Size = math::AbsFOp::create(B, Input);
  Value Whole = math::FloorOp::create(B, Size);
  Value Dropped = arith::FPToUIOp::create(
      B, B.shaped(B.getI32Type()),
      arith::MulFOp::create(B, arith::SubFOp::create(B, Size, Whole),
                            B.real(0x1p32f)));
  Value Rises =
      arith::CmpIOp::create(B, CmpIPredicate::ult, Op.getRandom(), Dropped);
  Whole = arith::SelectOp::create(
      B, Rises, arith::AddFOp::create(B, Whole, B.real(1)), Whole);
  return arith::FPToSIOp::create(B, Op.getType(),
                                 math::CopySignOp::create(B, Whole, Input));
}

static bool isBF16(Value X) { return getElementTypeOrSelf(X).isBF16(); }

static Value getUnextended(Value X) {
  auto Extension = X.getDefiningOp<arith::ExtFOp>();
  return Extension ? Extension.getIn() : X;
}

/// Whether the last bits of an f32 quotient are costly, and nothing sees them.
static bool isRoughDivision(arith::DivFOp Op) {
  if (!isa<VectorType>(Op.getType()) || Op->hasAttr(tpu::attr::Accurate) ||
      matchPattern(Op.getRhs(), m_Constant()))
    return false;
  return isBF16(Op) ||
         (getElementTypeOrSelf(Op.getType()).isF32() &&
          llvm::all_of(Op->getUsers(), [&](Operation *User) {
            return isa<arith::TruncFOp>(User) && isBF16(User->getResult(0));
          }));
}

static Value expandRoughDivision(arith::DivFOp Op) {
  WordBuilder B(Op);
  Type Floats = B.shaped(B.getF32Type());
  Value X = Op.getLhs(), Y = Op.getRhs();
  if (Op.getType() != Floats) {
    X = arith::ExtFOp::create(B, Floats, X);
    Y = arith::ExtFOp::create(B, Floats, Y);
  }
  auto Narrow = [&](Value Quotient) -> Value {
    return Op.getType() == Floats
               ? Quotient
               : arith::TruncFOp::create(B, Op.getType(), Quotient);
  };
  if (matchPattern(getUnextended(X), m_OneFloat()))
    return Narrow(tpu::ReciprocalOp::create(B, Floats, Y, /*approx=*/true));
  // The reciprocal of a huge divisor would be flushed.
  Value IsHuge =
      arith::CmpFOp::create(B, arith::CmpFPredicate::OGT,
                            math::AbsFOp::create(B, Y), B.real(0x1p125f));
  Value Scale = arith::SelectOp::create(B, IsHuge, B.real(0.125f), B.real(1));
  Value Reciprocal = tpu::ReciprocalOp::create(
      B, Floats, B.apply<arith::MulFOp>(Y, Scale), /*approx=*/true);
  Value Quotient =
      B.apply<arith::MulFOp>(B.apply<arith::MulFOp>(X, Scale), Reciprocal);
  if (isBF16(getUnextended(X)) && isBF16(getUnextended(Y)))
    return Narrow(Quotient);
  // An integer may be a tie, which a quotient of two bf16 numbers never is.
  Value Whole = math::RoundEvenOp::create(B, Quotient);
  Value IsWhole = arith::CmpFOp::create(B, arith::CmpFPredicate::OEQ,
                                        B.apply<arith::MulFOp>(Whole, Y), X);
  return arith::SelectOp::create(B, IsWhole, Whole, Quotient);
}

static void expandOperation(Operation *Op) {
  SmallVector<Value, 2> Results;
  TypeSwitch<Operation *>(Op)
      .Case([&](tpu::ConvOp Conv) { Results = {expandConvolution(Conv)}; })
      .Case([&](arith::DivFOp Divide) {
        if (isRoughDivision(Divide))
          Results = {expandRoughDivision(Divide)};
      })
      .Case([&](tpu::ReducePrecisionOp Reduce) {
        if (tpu::isStorable(getElementTypeOrSelf(Reduce.getType())))
          Results = {expandReducePrecision(Reduce)};
      })
      .Case([&](tpu::StochasticConvertOp Round) {
        if (Round.getType().getElementType().isInteger())
          Results = {expandStochasticInteger(Round)};
      })
      .Case<arith::MulSIExtendedOp, arith::MulUIExtendedOp>([&](auto Product) {
        auto Words = dyn_cast<VectorType>(Product.getLow().getType());
        if (!Words || !Words.getElementType().isInteger(32))
          return;
        WordBuilder B(Op);
        Value X = Product.getLhs(), Y = Product.getRhs();
        Results = {B.apply<arith::MulIOp>(X, Y),
                   tpu::MultiplyHighOp::create(
                       B, X, Y, isa<arith::MulSIExtendedOp>(Op))};
      });
  if (!Results.empty())
    IRRewriter(Op).replaceOp(Op, Results);
}

namespace {

/// The result queue of a matrix unit that a kernel drives itself. Products go
/// through the unit's first accumulators to a buffer, oldest rows first.
class ResultQueue {
public:
  ResultQueue(func::FuncOp Kernel, ArrayRef<Operation *> Uses);
  void push(tpu::MatmulLhsFifoOp Op);
  void pop(tpu::MatmulPopFifoOp Op);

private:
  AffineExpr changeLength(IndexBuilder &B, int64_t Change, StringRef Fault);

  int64_t Capacity = 0;
  Value Rows;
  Value Length;
};

} // namespace

ResultQueue::ResultQueue(func::FuncOp Kernel, ArrayRef<Operation *> Uses) {
  IndexBuilder B(&Kernel.front().front());
  const Generation &Chip = getMachine(B.getContext()).getGeneration();
  // The hardware's own depth, and room for a whole operand, which it streams.
  for (Operation *Use : Uses) {
    Value Matrix =
        Use->getNumResults() ? Use->getResult(0) : Use->getOperand(0);
    Capacity =
        std::max(Capacity, cast<VectorType>(Matrix.getType()).getDimSize(0));
  }
  Capacity += int64_t(Chip.MatrixQueueDepth) * NumSublanes;
  Rows =
      createBuffer(B, B.getLoc(), {Capacity, Chip.MatrixEdge}, B.getI32Type());
  Length =
      createBuffer(B, B.getLoc(), {}, B.getI32Type(), tpu::MemorySpace::SMEM);
  memref::StoreOp::create(B, B.emit(0), Length);
}

/// Returns the length before.
AffineExpr ResultQueue::changeLength(IndexBuilder &B, int64_t Change,
                                     StringRef Fault) {
  AffineExpr Before = B.getExpr(memref::LoadOp::create(B, Length));
  AffineExpr After = Before + Change;
  B.emitCheck(B.emitIsNonNegative(Change < 0 ? After : Capacity - After),
              "the matrix unit's result queue " + Fault);
  memref::StoreOp::create(B, B.emit(After), Length);
  return Before;
}

void ResultQueue::push(tpu::MatmulLhsFifoOp Op) {
  IndexBuilder B(Op);
  VectorType Lhs = Op.getLhs().getType();
  tpu::MatmulAccLhsOp::create(B, 0, Op.getLhs(), Op.getMxuIndex(),
                              Op.getLoadStagedRhsAttr());
  Value Product = tpu::MatmulPopOp::create(B, Lhs.clone(B.getI32Type()), 0,
                                           Op.getMxuIndex());
  AffineExpr End = changeLength(B, Lhs.getDimSize(0), "overflows");
  vector::StoreOp::create(B, Product, Rows, B.emitIndices({End, B.getExpr(0)}));
}

void ResultQueue::pop(tpu::MatmulPopFifoOp Op) {
  IndexBuilder B(Op);
  auto At = [&](int64_t Row) {
    return B.emitIndices({B.getExpr(Row), B.getExpr(0)});
  };
  VectorType Words = Op.getType().clone(B.getI32Type());
  int64_t Count = Words.getDimSize(0);
  changeLength(B, -Count, "is empty");
  Value Oldest = vector::LoadOp::create(B, Words, Rows, At(0));
  Value Rest = vector::LoadOp::create(
      B,
      VectorType::get({Capacity - Count, Words.getDimSize(1)}, B.getI32Type()),
      Rows, At(Count));
  vector::StoreOp::create(B, Rest, Rows, At(0));
  Op.replaceAllUsesWith(B.createOrFold<arith::BitcastOp>(Op.getType(), Oldest));
}

static void expandResultQueues(func::FuncOp Kernel) {
  llvm::MapVector<int64_t, SmallVector<Operation *>> UsesByUnit;
  Kernel.walk([&](Operation *Op) {
    TypeSwitch<Operation *>(Op)
        .Case<tpu::MatmulLhsFifoOp, tpu::MatmulPopFifoOp>(
            [&](auto Use) { UsesByUnit[Use.getMxuIndex()].push_back(Op); });
  });
  for (ArrayRef<Operation *> Uses : llvm::make_second_range(UsesByUnit)) {
    ResultQueue Queue(Kernel, Uses);
    for (Operation *Use : Uses) {
      if (auto Push = dyn_cast<tpu::MatmulLhsFifoOp>(Use))
        Queue.push(Push);
      else
        Queue.pop(cast<tpu::MatmulPopFifoOp>(Use));
      Use->erase();
    }
  }
}

namespace {

struct ExpandOperations
    : tile::impl::ExpandOperationsPassBase<ExpandOperations> {
  void runOnOperation() override {
    getOperation().walk(expandOperation);
    getOperation().walk(expandResultQueues);
  }
};

} // namespace
