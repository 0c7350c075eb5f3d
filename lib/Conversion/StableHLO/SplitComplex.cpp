//===- SplitComplex.cpp - Complex numbers as their parts ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Complex.h"
#include "Expander.h"
#include "Refusals.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_SPLITCOMPLEXPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::stablehlo;

static bool isComplex(Type Tensor) {
  return isa<ComplexType>(getElementTypeOrSelf(Tensor));
}

static Type getPart(Type Tensor) {
  return getPartType(getElementTypeOrSelf(Tensor));
}

namespace {

class Splitter : public Expander {
public:
  using Expander::Expander;

private:
  SmallVector<Type> getPartTypes(Type Whole) override {
    return SmallVector<Type>(1 + isComplex(Whole),
                             cast<ShapedType>(Whole).clone(getPart(Whole)));
  }
  SmallVector<Port> getPorts(Port Whole) override { return {Whole}; }
  Parts readPorts(Type Whole, ValueRange Ports) override;
  Parts writePorts(Type Whole, ValueRange Values) override;
  LogicalResult expand(Operation *Op) override;

  Tensors compute(TensorBuilder &B, Operation *Op);
  Tensors multiply(TensorBuilder &B, Operation *Op);
  Tensors applyToEachPart(TensorBuilder &B, Operation *Op);
  Complex get(TensorBuilder &B, Value Whole) {
    Tensors Both = B(getParts(Whole));
    return {Both[0], Both.size() > 1 ? Both[1] : Both[0].like(0)};
  }
};

struct SplitComplex : tile::impl::SplitComplexPassBase<SplitComplex> {
  void runOnOperation() override {
    if (failed(transformEntry(getOperation(), [&](func::FuncOp Entry) {
          return Splitter(&getContext()).run(Entry);
        })))
      signalPassFailure();
  }
};

} // namespace

/// An argument or a result has a plane for each word of its elements.
Expander::Parts Splitter::readPorts(Type Whole, ValueRange Ports) {
  if (!isComplex(Whole))
    return Ports;
  TensorBuilder B(Builder, Ports[0].getLoc());
  Dims Shape = cast<ShapedType>(Whole).getShape();
  Type Part = getPart(Whole);
  Type Bits = B.getInteger(Part.getIntOrFloatBitWidth(), /*Signed=*/false);
  int64_t Words = Bits.getIntOrFloatBitWidth() / 32;
  Value Planes = Ports[0];
  Planes.setType(RankedTensorType::get(chain(2 * Words, Shape),
                                       B.getInteger(32, /*Signed=*/false)));
  auto Read = [&](int64_t Plane) {
    return B(Planes).sliceDim(0, Plane, 1).reshape(Shape).convert(Bits);
  };
  Parts Both;
  for (int64_t First : {int64_t(0), Words})
    Both.push_back(
        (Words == 1 ? Read(First) : Read(First) | Read(First + 1) << 32)
            .bitcast(Part));
  return Both;
}

Expander::Parts Splitter::writePorts(Type Whole, ValueRange Values) {
  if (!isComplex(Whole))
    return Values;
  TensorBuilder B(Builder, Values[0].getLoc());
  Tensors Planes;
  for (Tensor Part : B(Values))
    for (unsigned Low = 0; Low < Part.bits(); Low += 32)
      Planes.push_back((Low ? Part.asUnsigned() >> Low : Part.asUnsigned())
                           .convert(B.getInteger(32, /*Signed=*/false))
                           .reshape(chain(1, Part.shape())));
  return {B.concatenate(Planes, 0)};
}

static Tensors splitConstant(TensorBuilder &B, DenseElementsAttr Elements) {
  SmallVector<APFloat> Parts[2];
  for (const std::complex<APFloat> &Number :
       Elements.getValues<std::complex<APFloat>>()) {
    Parts[0].push_back(Number.real());
    Parts[1].push_back(Number.imag());
    if (Elements.isSplat())
      break;
  }
  ShapedType Half = Elements.getType().clone(getPart(Elements.getType()));
  return {B.constant(DenseElementsAttr::get(Half, Parts[0])),
          B.constant(DenseElementsAttr::get(Half, Parts[1]))};
}

/// Four real products, or fewer if an operand is real.
Tensors Splitter::multiply(TensorBuilder &B, Operation *Op) {
  Type Part = getPart(Op->getResult(0).getType());
  Tensors Sums(2);
  for (auto [I, Left] : llvm::enumerate(getParts(Op->getOperand(0))))
    for (auto [J, Right] : llvm::enumerate(getParts(Op->getOperand(1)))) {
      Tensors Operands = {B(Left), B(Right)};
      Operands.append(B(getParts(Op->getOperands().drop_front(2))));
      Tensor Term = B.make(Op->getName().getStringRef(), Operands,
                           getShape(Op->getResult(0)), Part, Op->getAttrs());
      Tensor &Sum = Sums[(I + J) % 2];
      Sum = !Sum ? Term : I + J == 2 ? Sum - Term : Sum + Term;
    }
  if (!Sums[1])
    Sums[1] = Sums[0].like(0);
  Sums.truncate(1 + isComplex(Op->getResult(0).getType()));
  return Sums;
}

/// Whether \p Op only adds, or only replaces, with a region of its own types.
static bool keepsPartsApart(Operation *Op) {
  if (!isa<ReduceOp, ReduceWindowOp, ScatterOp>(Op) ||
      Op->getNumResults() != 1 ||
      getPart(Op->getOperand(0).getType()) !=
          getPart(Op->getResult(0).getType()))
    return false;
  Region &Body = Op->getRegion(0);
  return isComplex(Op->getOperand(0).getType()) &&
         (isa_and_present<AddOp>(getSoleCombiner(Body)) ||
          (llvm::hasSingleElement(Body.front()) &&
           Body.front().back().getOperand(0) == Body.getArgument(1)));
}

Tensors Splitter::applyToEachPart(TensorBuilder &B, Operation *Op) {
  Tensors Results;
  for (bool IsImaginary : {false, true}) {
    IRMapping Mapping;
    for (Value Operand : Op->getOperands())
      Mapping.map(Operand, IsImaginary ? getParts(Operand).back()
                                       : getParts(Operand).front());
    Operation *Copy = Builder.clone(*Op, Mapping);
    Copy->walk([&](Operation *Inner) {
      for (Value Result : Inner->getResults())
        Result.setType(getPartTypes(Result.getType()).front());
      for (Region &Body : Inner->getRegions())
        for (Value Argument : Body.getArguments())
          Argument.setType(getPartTypes(Argument.getType()).front());
    });
    Results.push_back(B(Copy->getResult(0)));
  }
  return Results;
}

Tensors Splitter::compute(TensorBuilder &B, Operation *Op) {
  if (Op->getNumResults() != 1)
    return {};
  Tensor Result = B(Op->getResult(0));
  auto First = [&] { return get(B, Op->getOperand(0)); };
  auto Last = [&] { return get(B, Op->getOperands().back()); };
  auto Convert = [&](Complex Z) -> Tensors {
    Type Part = getPartType(Result.element());
    if (Result.isComplex())
      return {Z.Re.convert(Part), Z.Im.convert(Part)};
    return {Part.isInteger(1) ? ne(Z.Re, 0) | ne(Z.Im, 0) : Z.Re.convert(Part)};
  };
  return TypeSwitch<Operation *, Tensors>(Op)
      .Case([&](ConstantOp Constant) {
        return splitConstant(B, cast<DenseElementsAttr>(Constant.getValue()));
      })
      .Case([&](IotaOp Iota) {
        Tensor Index = B.iota(Result.shape(), Iota.getIotaDimension());
        return Convert({Index, Index.like(0)});
      })
      .Case([&](ComplexOp) { return B(getParts(Op->getOperands())); })
      .Case([&](RealOp) { return Tensors{First().Re}; })
      .Case([&](ImagOp) { return Tensors{First().Im}; })
      .Case([&](chlo::ConjOp) { return Convert({First().Re, -First().Im}); })
      .Case([&](AbsOp) { return Tensors{getModulus(First())}; })
      .Case([&](ConvertOp) { return Convert(First()); })
      .Case([&](BitcastOp Cast) {
        return Cast.getOperand().getType() == Result.type() ? Tensors(First())
                                                            : Tensors();
      })
      .Case([&](CompareOp Compare) {
        return Tensors{
            compareComplex(Compare.getComparisonDirection(), First(), Last())};
      })
      .Case([&](ClampOp Clamp) -> Tensors {
        Complex X = get(B, Clamp.getOperand());
        for (auto [Limit, How] : {std::pair(First(), Direction::LT),
                                  std::pair(Last(), Direction::GT)}) {
          Tensor IsBeyond = compareComplex(How, X, Limit);
          X = {select(IsBeyond, Limit.Re, X.Re),
               select(IsBeyond, Limit.Im, X.Im)};
        }
        return X;
      })
      .Case<DotOp, DotGeneralOp, ConvolutionOp, chlo::RaggedDotOp>(
          [&](auto) { return multiply(B, Op); })
      .Case<SelectOp, BroadcastOp, ReshapeOp, TransposeOp, ReverseOp, SliceOp,
            PadOp, ConcatenateOp, DynamicSliceOp, DynamicUpdateSliceOp,
            GatherOp>([&](auto) { return applyToEachPart(B, Op); })
      .Default([&](Operation *) -> Tensors {
        if (keepsPartsApart(Op))
          return applyToEachPart(B, Op);
        if (!Op->hasTrait<Elementwise>())
          return {};
        std::optional<Complex> Both = applyComplex(Op, First(), Last());
        return Both ? Tensors(*Both) : Tensors();
      });
}

/// A comparator takes its left and its right element of each array in turn.
static void pairArguments(SortOp Whole, SortOp Split) {
  Block &Body = Split.getBody().front();
  unsigned Next = 0;
  for (Type Input : Whole.getOperandTypes()) {
    if (isComplex(Input)) {
      BlockArgument Second = Body.getArgument(Next + 1);
      Second.replaceAllUsesWith(
          Body.insertArgument(Next + 3, Second.getType(), Second.getLoc()));
      Body.eraseArgument(Next + 1);
    }
    Next += isComplex(Input) ? 4 : 2;
  }
}

LogicalResult Splitter::expand(Operation *Op) {
  if (llvm::none_of(Op->getOperandTypes(), isComplex) &&
      llvm::none_of(Op->getResultTypes(), isComplex) &&
      !isa<RealOp, ImagOp, chlo::ConjOp>(Op))
    return copyWithParts(Op);
  TensorBuilder B(Builder, Op->getLoc());
  if (Tensors Results = compute(B, Op); !Results.empty()) {
    setParts(Op->getResults(), getValues(Results));
    return success();
  }
  if (!isa<WhileOp, CaseOp, IfOp, BarrierOp, ReduceOp, ReduceWindowOp,
           ScatterOp, SortOp>(Op) &&
      !isCallOf(Op, AllocateCall))
    return Op->emitOpError("does not support complex numbers");
  if (failed(copyWithParts(Op)))
    return failure();
  if (auto Sort = dyn_cast<SortOp>(Op))
    pairArguments(Sort, getParts(Sort.getResult(0))[0].getDefiningOp<SortOp>());
  return success();
}
