//===- SplitWideNumbers.cpp - 64-bit numbers as words ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each becomes its low and its high word, both unsigned. The decomposition has
// already rewritten the operations that are not handled here.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"
#include "TensorBuilder.h"
#include "Words.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_SPLITWIDENUMBERSPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::stablehlo;

static bool isWide(Type Tensor) {
  return getElementTypeOrSelf(Tensor).getIntOrFloatBitWidth() == 64;
}

namespace {

class Splitter : public Expander {
public:
  using Expander::Expander;

private:
  SmallVector<Type> getPartTypes(Type Whole) override {
    if (!isWide(Whole))
      return {Whole};
    return SmallVector<Type>(2, cast<ShapedType>(Whole).clone(getWord()));
  }
  SmallVector<Port> getPorts(Port Whole) override { return {Whole}; }
  Parts readPorts(Type Whole, ValueRange Ports) override;
  Parts writePorts(Type Whole, ValueRange Values) override;
  LogicalResult expand(Operation *Op) override;

  Tensors compute(TensorBuilder &B, Operation *Op);
  Tensors applyToHalves(TensorBuilder &B, Operation *Op);
  Tensors convert(TensorBuilder &B, Operation *Op);
  Pair getPair(TensorBuilder &B, Value Whole) {
    Tensors Halves = B(getParts(Whole));
    return {Halves[0], Halves[1]};
  }
  Type getWord() { return Builder.getIntegerType(32, /*isSigned=*/false); }
};

struct SplitWideNumbers
    : tile::impl::SplitWideNumbersPassBase<SplitWideNumbers> {
  void runOnOperation() override {
    if (failed(transformEntry(getOperation(), [&](func::FuncOp Entry) {
          return Splitter(&getContext()).run(Entry);
        })))
      signalPassFailure();
  }
};

} // namespace

/// An argument or a result holds all its low words, then all its high words.
static DimVector stack(Dims Shape, int64_t Count) {
  DimVector Stacked = {Count};
  llvm::append_range(Stacked, Shape);
  return Stacked;
}

Expander::Parts Splitter::readPorts(Type Whole, ValueRange Ports) {
  if (!isWide(Whole))
    return Ports;
  TensorBuilder B(Builder, Ports[0].getLoc());
  Dims Shape = cast<ShapedType>(Whole).getShape();
  Value Both = Ports[0];
  Both.setType(RankedTensorType::get(stack(Shape, 2), getWord()));
  return {B(Both).sliceDim(0, 0, 1).reshape(Shape),
          B(Both).sliceDim(0, 1, 1).reshape(Shape)};
}

Expander::Parts Splitter::writePorts(Type Whole, ValueRange Values) {
  if (!isWide(Whole))
    return Values;
  TensorBuilder B(Builder, Values[0].getLoc());
  DimVector Shape = stack(getShape(Values[0]), 1);
  return {B.concatenate(
      {B(Values[0]).reshape(Shape), B(Values[1]).reshape(Shape)}, 0)};
}

static Pair splitConstant(TensorBuilder &B, DenseElementsAttr Elements) {
  Elements = Elements.bitcast(B.getInteger(64));
  auto GetWords = [&](unsigned Start) {
    return B.constant(Elements.mapValues(
        B.getInteger(32, /*Signed=*/false),
        [&](const APInt &Wide) { return Wide.extractBits(32, Start); }));
  };
  return {GetWords(0), GetWords(32)};
}

static Tensor comparePairs(Direction How, bool Signed, Pair X, Pair Y) {
  Tensor ByHigh = Signed ? compare(How, X.High.asSigned(), Y.High.asSigned())
                         : compare(How, X.High, Y.High);
  return select(eq(X.High, Y.High), compare(How, X.Low, Y.Low), ByHigh);
}

/// A word shifted by 32 or more, or by a negative amount, leaves only the fill.
static Pair shift(Operation *Op, Pair X, Pair Amount) {
  Tensor By = select(eq(Amount.High, 0), minimum(Amount.Low, 64), 64);
  if (isa<ShlOp>(Op))
    return X << By;
  StringRef Name = Op->getName().getStringRef();
  return {select(By < 32, X.Low >> By | X.High << (32 - By),
                 applyNamed(Name, {X.High, By - 32})),
          applyNamed(Name, {X.High, By})};
}

Tensors Splitter::convert(TensorBuilder &B, Operation *Op) {
  Tensor From = B(Op->getOperand(0)), To = B(Op->getResult(0));
  Tensors X = B(getParts(Op->getOperand(0)));
  if (isa<ConvertOp>(Op) && To.isFloat() && To.bits() == 64)
    return From.isFloat() ? widenFloat(X[0])
                          : convertToDouble({X[0], X[1]}, From.isSigned());
  if (isa<ConvertOp>(Op) && From.isFloat())
    return To.isFloat() ? Tensors{narrowDouble({X[0], X[1]}, To.element())}
                        : truncateDouble({X[0], X[1]});
  if (From.bits() == 64)
    return To.bits() == 64 ? X : Tensors{X[0].convert(To.element())};
  Tensor Low = X[0].convert(getWord());
  return {Low, From.isSigned() ? apply<AShrOp>(Low, 31) : Low.like(0)};
}

Tensors Splitter::applyToHalves(TensorBuilder &B, Operation *Op) {
  Tensors Results;
  for (bool High : {false, true}) {
    auto Operands = llvm::map_to_vector(Op->getOperands(), [&](Value Operand) {
      return B(High ? getParts(Operand).back() : getParts(Operand).front());
    });
    Results.push_back(B.make(Op->getName().getStringRef(), Operands,
                             getShape(Op->getResult(0)), getWord(),
                             Op->getAttrs()));
  }
  return Results;
}

Tensors Splitter::compute(TensorBuilder &B, Operation *Op) {
  auto At = [&](unsigned Index) { return getPair(B, Op->getOperand(Index)); };
  bool IsFloat = Op->getNumResults() && B(Op->getResult(0)).isFloat();
  return TypeSwitch<Operation *, Tensors>(Op)
      .Case([&](ConstantOp Constant) {
        return splitConstant(B, cast<DenseElementsAttr>(Constant.getValue()));
      })
      .Case([&](AddOp) {
        return IsFloat ? addDoubles(At(0), At(1)) : At(0) + At(1);
      })
      .Case([&](SubOp) { return At(0) - At(1); })
      .Case([&](MulOp) {
        return IsFloat ? multiplyDoubles(At(0), At(1)) : At(0) * At(1);
      })
      .Case([&](DivOp) { return divideDoubles(At(0), At(1)); })
      .Case<ShlOp, LShrOp, AShrOp>(
          [&](auto) { return shift(Op, At(0), At(1)); })
      .Case([&](CompareOp Compare) {
        return Tensors{comparePairs(Compare.getComparisonDirection(),
                                    B(Compare.getLhs()).isSigned(), At(0),
                                    At(1))};
      })
      .Case([&](PopcntOp) {
        Tensor Count = apply<PopcntOp>(At(0).Low) + apply<PopcntOp>(At(0).High);
        return Pair{Count, Count.like(0)};
      })
      .Case([&](ClzOp) {
        Tensor Count = apply<ClzOp>(At(0).High);
        return Pair{select(Count < 32, Count, 32 + apply<ClzOp>(At(0).Low)),
                    Count.like(0)};
      })
      .Case<ConvertOp, BitcastOp>([&](auto) { return convert(B, Op); })
      .Case<AndOp, OrOp, XorOp, SelectOp, BroadcastOp, ReshapeOp, TransposeOp,
            ReverseOp, SliceOp, PadOp, ConcatenateOp, DynamicSliceOp,
            DynamicUpdateSliceOp, GatherOp>(
          [&](auto) { return applyToHalves(B, Op); })
      .Default(Tensors());
}

LogicalResult Splitter::expand(Operation *Op) {
  if (isa<WhileOp, CaseOp, BarrierOp>(Op) ||
      (llvm::none_of(Op->getOperandTypes(), isWide) &&
       llvm::none_of(Op->getResultTypes(), isWide)))
    return copyWithParts(Op);
  TensorBuilder B(Builder, Op->getLoc());
  Tensors Results = compute(B, Op);
  if (Results.empty())
    return Op->emitOpError("does not support 64-bit numbers");
  setParts(Op->getResults(), getValues(Results));
  return success();
}
