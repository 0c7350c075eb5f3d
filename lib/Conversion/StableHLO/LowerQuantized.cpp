//===- LowerQuantized.cpp - Quantised numbers as integers -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What only moves elements moves the integers. Products of bytes use the
// integer matrix unit. Anything else is done on the floats that the integers
// stand for.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"
#include "Products.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"

namespace tile {
#define GEN_PASS_DEF_LOWERQUANTIZEDPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::stablehlo;

static bool isQuantized(Type Tensor) {
  return isa<quant::QuantizedType>(getElementTypeOrSelf(Tensor));
}

namespace {

/// A number is its scale times the distance of its integer from a zero point.
struct Quantization {
  explicit Quantization(Value X);

  /// The scales or the zero points, for each element of a tensor like \p Like.
  template <typename T>
  Tensor spread(ArrayRef<T> Numbers, Tensor Like, Type Element) const;
  Tensor dequantize(Tensor Stored) const;
  Tensor quantize(Tensor X) const;

  quant::QuantizedType Whole;
  SmallVector<double> Scales;
  SmallVector<int64_t> ZeroPoints;
  /// Where the lists run along, if they are longer than 1.
  int64_t Axis = 0;
};

class Lowering : public Expander {
public:
  using Expander::Expander;

private:
  SmallVector<Type> getPartTypes(Type Whole) override {
    return {cast<ShapedType>(Whole).clone(
        getStorageType(getElementTypeOrSelf(Whole)))};
  }
  SmallVector<Port> getPorts(Port Whole) override;
  LogicalResult expand(Operation *Op) override;

  Tensor getStored(TensorBuilder &B, Value X) { return B(getParts(X)[0]); }
  Tensor getExpressed(TensorBuilder &B, Value X) {
    return isQuantized(X.getType())
               ? Quantization(X).dequantize(getStored(B, X))
               : getStored(B, X);
  }
  Tensor multiplyBytes(TensorBuilder &B, Operation *Op);
  Tensor computeInFloats(TensorBuilder &B, Operation *Op);
};

struct LowerQuantized : tile::impl::LowerQuantizedPassBase<LowerQuantized> {
  void runOnOperation() override {
    if (failed(transformEntry(getOperation(), [&](func::FuncOp Entry) {
          return Lowering(&getContext()).run(Entry);
        })))
      signalPassFailure();
  }
};

} // namespace

Quantization::Quantization(Value X)
    : Whole(cast<quant::QuantizedType>(getElementTypeOrSelf(X))) {
  if (auto ByAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(Whole)) {
    Scales.assign(ByAxis.getScales());
    ZeroPoints.assign(ByAxis.getZeroPoints());
    Axis = ByAxis.getQuantizedDimension();
  } else {
    Scales = {cast<quant::UniformQuantizedType>(Whole).getScale()};
    ZeroPoints = {cast<quant::UniformQuantizedType>(Whole).getZeroPoint()};
  }
}

template <typename T>
Tensor Quantization::spread(ArrayRef<T> Numbers, Tensor Like,
                            Type Element) const {
  TensorBuilder &B = Like.builder();
  if (llvm::all_equal(Numbers))
    return B.splat(Like.shape(), Element,
                   Numbers.empty() ? 0 : Numbers.front());
  auto List = llvm::map_to_vector(Numbers, [&](T Number) -> Attribute {
    if (Element.isFloat())
      return FloatAttr::get(Element, double(Number));
    return IntegerAttr::get(Element, int64_t(Number));
  });
  return B
      .constant(DenseElementsAttr::get(
          RankedTensorType::get(std::ssize(List), Element), List))
      .broadcast(Like.shape(), Axis);
}

Tensor Quantization::dequantize(Tensor Stored) const {
  Type Integer = Stored.builder().getInteger(
      Stored.element().isUnsignedInteger(32) ? 64 : 32);
  Type Float = Whole.getExpressedType();
  return (Stored.convert(Integer) -
          spread<int64_t>(ZeroPoints, Stored, Integer))
             .convert(Float) *
         spread<double>(Scales, Stored, Float);
}

Tensor Quantization::quantize(Tensor X) const {
  X = X.convert(Whole.getExpressedType());
  X = widen(X / spread<double>(Scales, X, X.element()) +
            spread<int64_t>(ZeroPoints, X, X.element()));
  X = minimum(maximum(X, Whole.getStorageTypeMin()), Whole.getStorageTypeMax());
  return apply<RoundEvenOp>(X).convert(getStorageType(Whole));
}

/// Arguments and results are the integers.
SmallVector<Expander::Port> Lowering::getPorts(Port Whole) {
  if (!isQuantized(Whole.Type))
    return {Whole};
  Type Stored = getPartTypes(Whole.Type).front();
  NamedAttrList Attributes(Whole.Attributes);
  Attributes.set(UserTypeAttr, TypeAttr::get(Stored));
  return {{Stored, Attributes.getDictionary(Stored.getContext())}};
}

/// The dimensions of operand \p Side that the result keeps and the other
/// operand lacks, each with its place in the result. A convolution lists only
/// those along which a tensor of ones would give equal results.
static SmallVector<std::pair<int64_t, int64_t>> getFreeDims(Operation *Op,
                                                            unsigned Side) {
  if (auto Conv = dyn_cast<ConvolutionOp>(Op)) {
    ConvDimsAttr N = Conv.getDimensionNumbers();
    if (Side == 0)
      return {{N.getInput().front(), N.getOutput().front()}};
    return {{N.getKernel().back(), N.getOutput().back()}};
  }
  DotDimsAttr N = cast<DotGeneralOp>(Op).getDotDimensionNumbers();
  DimVector Free = Side ? getOtherDims(getRank(Op->getOperand(1)),
                                       N.getRhsBatchingDimensions(),
                                       N.getRhsContractingDimensions())
                        : getOtherDims(getRank(Op->getOperand(0)),
                                       N.getLhsBatchingDimensions(),
                                       N.getLhsContractingDimensions());
  int64_t Place = Side ? getRank(Op->getResult(0)) - std::ssize(Free)
                       : std::ssize(N.getLhsBatchingDimensions());
  return llvm::map_to_vector(
      Free, [&](int64_t Dim) { return std::pair(Dim, Place++); });
}

/// A product is linear in each operand, so the zero points add products with
/// ones. Returns null unless the integer matrix unit can take the operands.
Tensor Lowering::multiplyBytes(TensorBuilder &B, Operation *Op) {
  if (!isa<DotGeneralOp, ConvolutionOp>(Op) ||
      !llvm::all_of(Op->getOperandTypes(), isQuantized) ||
      !isQuantized(Op->getResult(0).getType()))
    return {};
  Type Byte = B.getInteger(8), Word = B.getInteger(32);
  SmallVector<Quantization, 2> Sides;
  for (auto [Side, X] : llvm::enumerate(Op->getOperands())) {
    Quantization &Own = Sides.emplace_back(X);
    SmallVector<std::pair<int64_t, int64_t>> Free = getFreeDims(Op, Side);
    const auto *Kept =
        llvm::find_if(Free, [&](auto Dims) { return Dims.first == Own.Axis; });
    if (getStored(B, X).bits() > 8 ||
        (Own.Scales.size() > 1 && Kept == Free.end()))
      return {};
    Own.Axis = Kept == Free.end() ? 0 : Kept->second;
  }
  Tensors Bytes;
  for (auto [Own, X] : llvm::zip(Sides, Op->getOperands())) {
    Tensor Stored = getStored(B, X);
    int Shift = Stored.element().isUnsignedInteger(8) ? 128 : 0;
    Bytes.push_back(Shift ? (Stored ^ Shift).asSigned() : Stored.convert(Byte));
    for (int64_t &Point : Own.ZeroPoints)
      Point -= Shift;
  }

  Tensor Result = B(Op->getResult(0)), Sum;
  auto Conv = dyn_cast<ConvolutionOp>(Op);
  bool HasGroups =
      Conv && Conv.getFeatureGroupCount() * Conv.getBatchGroupCount() > 1;
  // Bit n of Ones puts the zero points of operand n in its place.
  for (unsigned Ones : llvm::seq(4U)) {
    auto IsOnes = [&](unsigned Side) { return (Ones >> Side & 1) != 0; };
    if (llvm::any_of(llvm::seq(2U), [&](unsigned Side) {
          return IsOnes(Side) &&
                 llvm::all_of(Sides[Side].ZeroPoints, std::logical_not());
        }))
      continue;
    Tensors Operands = Bytes;
    DimVector Shape(Result.shape());
    for (unsigned Side : llvm::make_filter_range(llvm::seq(2U), IsOnes)) {
      DimVector Sizes(Bytes[Side].shape());
      for (auto [Dim, Place] : getFreeDims(Op, Side))
        if (!HasGroups)
          Sizes[Dim] = Shape[Place] = 1;
      Operands[Side] = B.splat(Sizes, Byte, 1);
    }
    Tensor Term = B.make(Op->getName().getStringRef(), Operands, Shape, Word,
                         Op->getAttrs())
                      .broadcast(Result.shape(), getRange(0, Result.rank()));
    for (unsigned Side : llvm::make_filter_range(llvm::seq(2U), IsOnes))
      Term = Term *
             -Sides[Side].spread<int64_t>(Sides[Side].ZeroPoints, Term, Word);
    Sum = Sum ? Sum + Term : Term;
  }

  // The usual result is the sum itself, which a float might not hold.
  Quantization Wanted(Result);
  auto GetScale = [](const Quantization &Own, size_t Index) {
    return Own.Scales[Own.Scales.size() > 1 ? Index : 0];
  };
  size_t Count = Wanted.Scales.size();
  if (getStorageType(Wanted.Whole) == Word &&
      llvm::all_of(Sides,
                   [&](const Quantization &Own) {
                     return Own.Scales.size() == 1 ||
                            (Own.Scales.size() == Count &&
                             Own.Axis == Wanted.Axis);
                   }) &&
      llvm::all_of(llvm::seq(Count), [&](size_t Index) {
        return std::abs(GetScale(Sides[0], Index) * GetScale(Sides[1], Index) /
                            Wanted.Scales[Index] -
                        1) < 0x1p-23;
      }))
    return Sum + Wanted.spread<int64_t>(Wanted.ZeroPoints, Sum, Word);
  Tensor Real = Sum.convert(Wanted.Whole.getExpressedType().isF64()
                                ? B.Builder.getF64Type()
                                : B.getF32());
  for (const Quantization &Own : Sides)
    Real = Real * Own.spread<double>(Own.Scales, Real, Real.element());
  return Wanted.quantize(Real);
}

Tensor Lowering::computeInFloats(TensorBuilder &B, Operation *Op) {
  Tensors Operands = llvm::map_to_vector(
      Op->getOperands(), [&](Value X) { return getExpressed(B, X); });
  Tensor Result = B(Op->getResult(0));
  NamedAttrList Attributes(Op->getAttrDictionary());
  // Rounding to bf16 would move a quantised result by several steps.
  if (isa<DotOp, DotGeneralOp, ConvolutionOp>(Op) && isQuantized(Result.type()))
    Attributes.set("precision_config",
                   getConfig(Op->getContext(), Precision::HIGHEST));
  Tensor Real =
      isa<QuantizeOp, DequantizeOp>(Op)
          ? Operands[0]
          : B.make(Op->getName().getStringRef(), Operands, Result.shape(),
                   getExpressedType(Result.element()), Attributes);
  return isQuantized(Result.type()) ? Quantization(Result).quantize(Real)
                                    : Real;
}

/// Whether \p Op gives some of its operands' integers, with their meaning.
static bool onlyMoves(Operation *Op) {
  if (!isa<BroadcastOp, ReshapeOp, TransposeOp, ReverseOp, SliceOp, PadOp,
           ConcatenateOp, DynamicSliceOp, DynamicUpdateSliceOp, GatherOp,
           SelectOp, MaxOp, MinOp>(Op))
    return false;
  Quantization Wanted(Op->getResult(0));
  return llvm::all_of(Op->getOperands(), [&](Value X) {
    return !isQuantized(X.getType()) ||
           (Quantization(X).Scales == Wanted.Scales &&
            Quantization(X).ZeroPoints == Wanted.ZeroPoints &&
            (Wanted.Scales.size() == 1 ||
             isa<ReshapeOp, TransposeOp, BroadcastOp>(Op)));
  });
}

LogicalResult Lowering::expand(Operation *Op) {
  if ((llvm::none_of(Op->getOperandTypes(), isQuantized) &&
       llvm::none_of(Op->getResultTypes(), isQuantized)) ||
      Op->getNumRegions() || isa<BarrierOp, BitcastOp, ConstantOp>(Op) ||
      onlyMoves(Op))
    return copyWithParts(Op);
  if (Op->getNumResults() != 1 || isa<CustomCallOp>(Op))
    return Op->emitOpError("does not support quantised numbers");
  TensorBuilder B(Builder, Op->getLoc());
  Tensor Result = multiplyBytes(B, Op);
  setParts(Op->getResults(), Value(Result ? Result : computeInFloats(B, Op)));
  return success();
}
