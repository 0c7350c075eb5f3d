//===- Refusals.cpp - What Tile accepts in a program ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Refusals.h"
#include "Algorithms.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Bounds.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/StableHLO/SdyOps.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tile::stablehlo {

static bool isHeld(Type Element) {
  if (isa<ComplexType>(Element))
    return getPartType(Element).isF32() || getPartType(Element).isF64();
  if (isa<quant::UniformQuantizedType, quant::UniformQuantizedPerAxisType>(
          Element))
    return getStorageType(Element).isInteger() &&
           isHeld(getStorageType(Element)) && isHeld(getExpressedType(Element));
  return !Element.isSignedInteger() && Element.isIntOrFloat() &&
         (Element.getIntOrFloatBitWidth() == 64 || tpu::isStorable(Element));
}

static std::string findFault(RankedTensorType Tensor) {
  if (!hasValidBounds(Tensor))
    return "its bounds do not match its dynamic dimensions";
  if (Tensor.getRank() > limits::TensorRank)
    return llvm::formatv("its rank exceeds {0}", limits::TensorRank);
  uint64_t Count = 1;
  for (Extent Size : getExtents(Tensor)) {
    Count = llvm::SaturatingMultiply<uint64_t>(
        Count, std::max<int64_t>(Size.getLimit(), 1));
    if (Size.getLimit() > limits::TensorDimension ||
        Count > limits::TensorElements)
      return llvm::formatv("it is too large; the limits are 2^{0} along a "
                           "dimension and 2^{1} elements",
                           llvm::Log2_64(limits::TensorDimension),
                           llvm::Log2_64(limits::TensorElements));
  }
  Type Element = Tensor.getElementType();
  if (!isHeld(Element))
    return "Tile has no such element type";
  if (!Element.isIntOrFloat() && !Tensor.hasStaticShape())
    return "complex and quantised tensors need static shapes";
  if (auto ByAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(Element);
      ByAxis && (ByAxis.getQuantizedDimension() >= Tensor.getRank() ||
                 Tensor.getDimSize(ByAxis.getQuantizedDimension()) !=
                     std::ssize(ByAxis.getScales())))
    return "it needs one scale for each index of its quantised dimension";
  return "";
}

LogicalResult checkSupported(Type Whole, Location Loc) {
  for (Type Leaf : flattenTuples(Whole)) {
    auto Tensor = dyn_cast<RankedTensorType>(Leaf);
    std::string Fault =
        Tensor ? findFault(Tensor) : "it is not a ranked tensor";
    if (!Fault.empty())
      return emitError(Loc) << Leaf << " is not supported: " << Fault;
  }
  return success();
}

bool isAnnotation(Operation *Op) {
  static constexpr StringRef Targets[] = {"AssumeGatherIndicesInBound",
                                          "MoveToDevice",
                                          "MoveToHost",
                                          "Pin",
                                          "Unpin",
                                          "Sharding",
                                          "SPMDFullToShardShape",
                                          "LayoutConstraint",
                                          "SPMDShardToFullShape",
                                          "xla.sdy.FuncResultSharding",
                                          "xla.sdy.ShardingGroup",
                                          "annotate_device_placement"};
  if (auto Call = dyn_cast<CustomCallOp>(Op))
    return llvm::is_contained(Targets, Call.getCallTargetName()) &&
           (!Op->getNumResults() ||
            llvm::equal(Op->getOperandTypes(), Op->getResultTypes()));
  return isa<sdy::ConstraintOp, sdy::GroupOp, sdy::ReshardOp>(Op);
}

static LogicalResult checkCustomCall(CustomCallOp Call) {
  StringRef Target = Call.getCallTargetName();
  Type Bool = getTensorType({}, IntegerType::get(Call.getContext(), 1));
  if (Target == AssertionCall &&
      (Call.getNumResults() || Call.getInputs().empty() ||
       Call.getOperand(0).getType() != Bool))
    return Call.emitError("a shape assertion needs a condition and no results");
  if (isAnnotation(Call) || isAlgorithm(Call) ||
      llvm::is_contained(
          {KernelCall, AssertionCall, AllocateCall, RaggedExchangeCall},
          Target))
    return success();
  return Call.emitError("the custom call '")
         << Target
         << "' is not supported: Tile runs those that JAX lowers for a TPU";
}

static LogicalResult checkTransfer(Operation *Op, bool IsWithHost) {
  if (!IsWithHost)
    return Op->emitOpError(
        "must be with the host; use collective_permute between devices");
  bool Sends = isa<SendOp>(Op);
  if (Op->getNumOperands() != 1U + Sends || Op->getNumResults() != 2U - Sends ||
      !isEmpty(Op->getResults().back()))
    return Op->emitOpError("needs one array and a token");
  auto Array = cast<ShapedType>(
      (Sends ? Op->getOperand(0) : Op->getResult(0)).getType());
  if (!Array.hasStaticShape() ||
      isa<quant::QuantizedType>(Array.getElementType()))
    return Op->emitOpError("cannot move ") << Array;
  return success();
}

static LogicalResult checkRaggedDot(chlo::RaggedDotOp Op) {
  chlo::RaggedDotDimsAttr Dims = Op.getRaggedDotDimensionNumbers();
  int64_t Ragged = Dims.getLhsRaggedDimensions()[0];
  ArrayRef<int64_t> Batch = Dims.getLhsBatchingDimensions();
  ArrayRef<int64_t> Inner = Dims.getLhsContractingDimensions();
  SmallVector<int64_t> Before;
  SmallVector<int64_t> Kind =
      Dims.getRhsGroupDimensions().empty()
          ? SmallVector<int64_t>(Inner)
          : getOtherDims(getRank(Op.getLhs()), Batch, Inner);
  for (int64_t Dim : llvm::concat<const int64_t>(Batch, Kind)) {
    if (Dim == Ragged)
      break;
    Before.push_back(getShape(Op.getLhs())[Dim]);
  }
  ArrayRef<int64_t> Lists = getShape(Op.getGroupSizes()).drop_back();
  if (!Lists.empty() && Lists != ArrayRef(Before))
    return Op.emitOpError("needs one list of sizes, or one for each index of "
                          "the dimensions before the ragged one");
  return success();
}

/// The lowering builds the dilated and padded input.
static LogicalResult checkWindow(Operation *Op, const Window &Dims,
                                 ArrayRef<int64_t> Order) {
  Extents Shape = getExtents(Op->getOperand(0).getType());
  for (auto [Index, W] : llvm::enumerate(Dims)) {
    int64_t Length = std::max<int64_t>(
        Shape[Order.empty() ? Index : Order[Index]].getLimit(), 0);
    if (Length * W.BaseDilation + std::abs(W.Low) + std::abs(W.High) >
        limits::TensorDimension)
      return Op->emitError("this window's padded input is too large");
  }
  return success();
}

/// An attribute that Tile does not know might change the result. Those with a
/// prefix are hints by convention, and the meaning of a call is its callee's.
static LogicalResult checkAttributes(Operation *Op) {
  if (isa<CompositeOp, CustomCallOp, func::CallOp>(Op) || isAnnotation(Op))
    return success();
  for (NamedAttribute Given : Op->getDiscardableAttrs())
    if (StringRef Name = Given.getName();
        !Name.contains('.') && !Name.starts_with("_") &&
        !(isa<DynamicBroadcastOp>(Op) && Name.starts_with("known_")))
      return Op->emitOpError("has the unknown attribute '") << Name << "'";
  return success();
}

static LogicalResult checkAccuracy(Operation *Op) {
  auto Wanted = Op->getAttrOfType<AccuracyAttr>("result_accuracy");
  auto Element =
      Wanted ? dyn_cast<FloatType>(getElementTypeOrSelf(Op->getResult(0)))
             : nullptr;
  if (!Element || Wanted.getMode().getValue() != AccuracyMode::TOLERANCE)
    return success();
  auto Get = [](FloatAttr Bound) {
    return Bound ? Bound.getValueAsDouble() : 0;
  };
  // An absolute error is taken to be meant for results near 1.
  double Allowed = Wanted.getUlps() +
                   std::ldexp(Get(Wanted.getAtol()) + Get(Wanted.getRtol()),
                              Element.getFPMantissaWidth() - 1);
  int Achieved = Element.isF64()                            ? 1 << 16
                 : !Element.isF32() || isa<SqrtOp>(Op)      ? 1
                 : isa<Exp2Op, Log2Op, RsqrtOp, TanhOp>(Op) ? 2
                                                            : 8;
  if (Allowed >= Achieved)
    return success();
  return Op->emitOpError(
             "cannot meet its result_accuracy: Tile computes it to about ")
         << Achieved << " ULP";
}

static LogicalResult checkSums(Operation *Op, DotAlgorithmAttr Algorithm) {
  if (Algorithm && Algorithm.getAccumulationType().isF64() &&
      !getPartType(getElementTypeOrSelf(Op->getResult(0))).isF64())
    return Op->emitError("this algorithm is not supported: Tile sums in f64 "
                         "only for a result of f64");
  return success();
}

LogicalResult checkSupported(Operation *Op) {
  if (!isa<TypeRule, CompositeOp, CustomCallOp, PartitionIdOp, ReplicaIdOp,
           SendOp, RecvOp, AfterAllOp, CreateTokenOp, func::CallOp>(Op) &&
      !isAnnotation(Op) && !Op->hasTrait<Collective>())
    return emitError(Op->getLoc(),
                     explainUnsupportedOperation(Op->getName().getStringRef()));
  if (failed(checkAttributes(Op)) || failed(checkAccuracy(Op)))
    return failure();
  for (Type Result : Op->getResultTypes())
    if (failed(checkSupported(Result, Op->getLoc())))
      return failure();
  for (Region &Body : Op->getRegions())
    for (Type Argument : Body.getArgumentTypes())
      if (failed(checkSupported(Argument, Op->getLoc())))
        return failure();
  return TypeSwitch<Operation *, LogicalResult>(Op)
      .Case([](CustomCallOp Call) { return checkCustomCall(Call); })
      .Case<SendOp, RecvOp>([](auto Transfer) {
        return checkTransfer(Transfer, Transfer.getIsHostTransfer());
      })
      .Case([](chlo::RaggedDotOp Dot) { return checkRaggedDot(Dot); })
      .Case<DotOp, DotGeneralOp>(
          [](auto Dot) { return checkSums(Dot, Dot.getAlgorithmAttr()); })
      .Case([](ConvolutionOp Conv) {
        return checkWindow(Conv, Conv.getWindow(),
                           Conv.getDimensionNumbers().getInput().drop_front());
      })
      .Case<ReduceWindowOp, SelectAndScatterOp>([](auto Windowed) {
        return checkWindow(Windowed, Windowed.getWindow(), {});
      })
      .Default(success());
}

bool hasCombiners(Operation *Op) {
  return isa<ReduceOp, ReduceWindowOp, SelectAndScatterOp, ScatterOp, SortOp,
             MapOp, AllReduceOp, ReduceScatterOp>(Op);
}

LogicalResult checkCombiners(Operation *Entry) {
  WalkResult Walk = Entry->walk([](Operation *Op) -> WalkResult {
    if (!hasCombiners(Op->getParentOp()) || isa<ReturnOp>(Op))
      return success();
    bool Arithmetic = Op->hasTrait<Elementwise>() ||
                      isa<ConstantOp, ReshapeOp, BroadcastOp>(Op);
    if (Arithmetic && isScalar(Op->getResult(0)) &&
        llvm::all_of(Op->getOperands(), isScalar))
      return success();
    return Op->emitOpError("is not supported in the body of '")
           << Op->getParentOp()->getName()
           << "', which may only do arithmetic on scalars";
  });
  return failure(Walk.wasInterrupted());
}

} // namespace tile::stablehlo
