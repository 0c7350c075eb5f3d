//===- TPUOps.cpp - Verifiers of the tpu operations -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/TPU.h"

using namespace mlir;
using namespace tile::tpu;

/// Checks that the single result of \p Op has the shape \p Expected.
static LogicalResult verifyResultShape(Operation *Op,
                                       ArrayRef<int64_t> Expected) {
  auto Result = cast<ShapedType>(Op->getResult(0).getType());
  if (Result.getShape() != Expected)
    return Op->emitOpError("has the result ")
           << Result << ", but its operands give the shape [" << Expected
           << "]";
  return success();
}

/// Checks that \p Dimensions are distinct dimensions of \p Type.
template <typename Range>
static LogicalResult verifyDimensions(Operation *Op, const Range &Dimensions,
                                      ShapedType Type) {
  llvm::SmallDenseSet<int64_t> Seen;
  for (int64_t Dim : Dimensions)
    if (Dim < 0 || Dim >= Type.getRank() || !Seen.insert(Dim).second)
      return Op->emitOpError("cannot use dimension ") << Dim << " of " << Type;
  return success();
}

static LogicalResult verifyDimension(Operation *Op, int64_t Dim,
                                     ShapedType Type) {
  return verifyDimensions(Op, ArrayRef(Dim), Type);
}

static LogicalResult verifyBitcast(Operation *Op, ShapedType From,
                                   ShapedType To) {
  if (!isStorable(From.getElementType()) || !isStorable(To.getElementType()))
    return Op->emitOpError("cannot reinterpret ") << From << " as " << To;
  int64_t FromBits = getStorageBits(From.getElementType());
  int64_t ToBits = getStorageBits(To.getElementType());
  SmallVector<int64_t> Shape(From.getShape());
  if (FromBits != ToBits) {
    if (Shape.size() < 2 || ShapedType::isDynamic(Shape.end()[-2]) ||
        Shape.end()[-2] * FromBits % ToBits != 0)
      return Op->emitOpError("cannot regroup the rows of ") << From;
    Shape.end()[-2] = Shape.end()[-2] * FromBits / ToBits;
  }
  return verifyResultShape(Op, Shape);
}

static LogicalResult verifyReshape(Operation *Op, ShapedType From,
                                   ShapedType To) {
  if (!From.hasStaticShape() || !To.hasStaticShape() ||
      From.getNumElements() != To.getNumElements())
    return Op->emitOpError("cannot reshape ") << From << " to " << To;
  return success();
}

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

template <typename OpT>
static LogicalResult verifyAccess(OpT Op, VectorType Vector, Value Mask) {
  MemRefType Base = Op.getBase().getType();
  size_t Rank = Base.getRank();
  if (Op.getIndices().size() != Rank || Vector.getRank() > Base.getRank() ||
      (!Op.getStrides().empty() && Op.getStrides().size() != Rank))
    return Op.emitOpError("does not match the rank of ") << Base;
  if (Vector.getElementType() != Base.getElementType())
    return Op.emitOpError("does not match the element type of ") << Base;
  if (Mask && cast<VectorType>(Mask.getType()).getShape() != Vector.getShape())
    return Op.emitOpError("has a mask of another shape than ") << Vector;
  return success();
}

LogicalResult VectorLoadOp::verify() {
  return verifyAccess(*this, getType(), getMask());
}

LogicalResult VectorStoreOp::verify() {
  return verifyAccess(*this, getValueToStore().getType(), getMask());
}

LogicalResult StridedLoadOp::verify() {
  return verifyAccess(*this, getType(), nullptr);
}

LogicalResult StridedStoreOp::verify() {
  return verifyAccess(*this, getValueToStore().getType(), nullptr);
}

LogicalResult IotaOp::verify() {
  return verifyDimensions(*this, getDimensions(), getType());
}

LogicalResult ReshapeOp::verify() {
  return verifyReshape(*this, getSource().getType(), getType());
}

LogicalResult RepeatOp::verify() {
  if (failed(verifyDimension(*this, getDimension(), getSource().getType())))
    return failure();
  SmallVector<int64_t> Shape(getSource().getType().getShape());
  Shape[getDimension()] *= getTimes();
  return verifyResultShape(*this, Shape);
}

LogicalResult ConcatenateOp::verify() {
  if (failed(verifyDimension(*this, getDimension(), getType())))
    return failure();
  SmallVector<int64_t> Shape(getType().getShape());
  int64_t Total = 0;
  for (Value Source : getSources()) {
    auto Type = cast<VectorType>(Source.getType());
    if (Type.getRank() == getType().getRank())
      Shape[getDimension()] = Type.getDimSize(getDimension());
    if (Type.getShape() != ArrayRef(Shape))
      return emitOpError("cannot join ") << Type << " into " << getType();
    Total += Shape[getDimension()];
  }
  Shape[getDimension()] = Total;
  return verifyResultShape(*this, Shape);
}

LogicalResult TransposeOp::verify() {
  VectorType Source = getVector().getType();
  if (failed(verifyDimensions(*this, getPermutation(), Source)))
    return failure();
  if (int64_t(getPermutation().size()) != Source.getRank())
    return emitOpError("must permute every dimension of ") << Source;
  return verifyResultShape(
      *this, applyPermutation(Source.getShape(), getPermutation()));
}

LogicalResult DynamicRotateOp::verify() {
  if (getStride().has_value() != getStrideDimension().has_value())
    return emitOpError("needs both a stride and its dimension, or neither");
  SmallVector<int64_t> Dimensions = {getDimension()};
  if (getStrideDimension())
    Dimensions.push_back(*getStrideDimension());
  return verifyDimensions(*this, Dimensions, getType());
}

LogicalResult DynamicGatherOp::verify() {
  VectorType Source = getSource().getType();
  if (getDimensions().empty() || Source.getRank() != getType().getRank())
    return emitOpError("needs an axis, and indices of the source's rank");
  if (failed(verifyDimensions(*this, getDimensions(), Source)))
    return failure();
  SmallVector<int64_t> Shape(Source.getShape());
  for (int32_t Dim : getDimensions())
    Shape[Dim] = getType().getDimSize(Dim);
  return verifyResultShape(*this, Shape);
}

LogicalResult BitcastOp::verify() {
  return verifyBitcast(*this, getInput().getType(), getType());
}

/// The fields of type \p Field in an element of \p Packed; 0 if it has none.
static unsigned countFields(VectorType Packed, Type Field) {
  return isStorable(Field)
             ? Packed.getElementTypeBitWidth() / getStorageBits(Field)
             : 0;
}

LogicalResult PackElementwiseOp::verify() {
  if (getSources().empty() ||
      getSources().size() != countFields(getType(), getTargetType()))
    return emitOpError("needs one source for each field of the result");
  return success();
}

LogicalResult UnpackElementwiseOp::verify() {
  if (getIndex() >= countFields(getSource().getType(), getSourceType()))
    return emitOpError("has no field ") << getIndex();
  return success();
}

LogicalResult ReduceIndexOp::verify() {
  if (getKind() != ReductionKind::ArgMax && getKind() != ReductionKind::ArgMin)
    return emitOpError("must be an arg_max or an arg_min");
  if (failed(verifyDimension(*this, getAxis(), getInput().getType())))
    return failure();
  SmallVector<int64_t> Shape(getInput().getType().getShape());
  if (getType().getRank() == std::ssize(Shape))
    Shape[getAxis()] = 1;
  else
    Shape.erase(Shape.begin() + getAxis());
  return verifyResultShape(*this, Shape);
}

DotDimensionNumbersAttr MatmulOp::getEffectiveDimensionNumbers() {
  if (DotDimensionNumbersAttr Numbers = getDimensionNumbersAttr())
    return Numbers;
  int64_t Row = getTransposeLhs(), Column = !getTransposeRhs();
  return DotDimensionNumbersAttr::get(getContext(), {1 - Row}, {1 - Column},
                                      {Row}, {Column}, {0, Row, 1, Column}, {},
                                      {});
}

LogicalResult MatmulOp::verify() {
  DotDimensionNumbersAttr Numbers = getEffectiveDimensionNumbers();
  VectorType Types[] = {getLhs().getType(), getRhs().getType()};
  ArrayRef<int64_t> Roles[2][3] = {
      {Numbers.getLhsBatchDims(), Numbers.getLhsContractingDims(),
       Numbers.getLhsNonContractingDims()},
      {Numbers.getRhsBatchDims(), Numbers.getRhsContractingDims(),
       Numbers.getRhsNonContractingDims()}};
  for (auto [Type, Role] : llvm::zip(Types, Roles)) {
    auto All =
        llvm::to_vector(llvm::concat<const int64_t>(Role[0], Role[1], Role[2]));
    if (failed(verifyDimensions(*this, All, Type)))
      return failure();
    if (int64_t(All.size()) != Type.getRank())
      return emitOpError("must give a role to every dimension of ") << Type;
  }
  auto HaveSameSize = [&](int64_t Left, int64_t Right) {
    return Types[0].getDimSize(Left) == Types[1].getDimSize(Right);
  };
  for (int Shared : {0, 1})
    if (!llvm::equal(Roles[0][Shared], Roles[1][Shared], HaveSameSize))
      return emitOpError("cannot multiply ") << Types[0] << " by " << Types[1];

  ArrayRef<int64_t> Order = Numbers.getOutputDimOrder();
  SmallVector<int64_t> Shape;
  for (; Order.size() >= 2; Order = Order.drop_front(2)) {
    VectorType Type = Types[Order[0] != 0];
    if (failed(verifyDimension(*this, Order[1], Type)))
      return failure();
    Shape.push_back(Type.getDimSize(Order[1]));
  }
  if (!Order.empty() || Shape.size() != Roles[0][0].size() +
                                            Roles[0][2].size() +
                                            Roles[1][2].size())
    return emitOpError("has an incomplete order of output dimensions");
  return verifyResultShape(*this, Shape);
}

static ConvOp::Order join(ArrayRef<int64_t> Before, ArrayRef<int64_t> Spatial,
                          ArrayRef<int64_t> After) {
  return llvm::to_vector(llvm::concat<const int64_t>(Before, Spatial, After));
}

ConvOp::Order ConvOp::getInputOrder() {
  ConvDimensionNumbersAttr Dims = getDimensionNumbers();
  return join(Dims.getInputBatch(), Dims.getInputSpatial(),
              Dims.getInputFeature());
}

ConvOp::Order ConvOp::getKernelOrder() {
  ConvDimensionNumbersAttr Dims = getDimensionNumbers();
  return join({}, Dims.getKernelSpatial(),
              {Dims.getKernelInput(), Dims.getKernelOutput()});
}

ConvOp::Order ConvOp::getOutputOrder() {
  ConvDimensionNumbersAttr Dims = getDimensionNumbers();
  return join(Dims.getOutputBatch(), Dims.getOutputSpatial(),
              Dims.getOutputFeature());
}

LogicalResult ConvOp::verify() {
  size_t Rank = getType().getRank(), NumSpatial = Rank - 2;
  SmallVector<Order> Shapes;
  for (const auto &[Operand, Dims] : {std::pair(getLhs(), getInputOrder()),
                                      std::pair(getRhs(), getKernelOrder()),
                                      std::pair(getAcc(), getOutputOrder())}) {
    if (failed(verifyDimensions(*this, Dims, Operand.getType())))
      return failure();
    if (Dims.size() != Rank || size_t(Operand.getType().getRank()) != Rank)
      return emitOpError("must give a role to every dimension of ")
             << Operand.getType();
    Shapes.push_back(applyPermutation(Operand.getType().getShape(), Dims));
  }
  auto AreWithin = [](ArrayRef<int64_t> Values, size_t Count, int64_t Least) {
    return Values.size() == Count && llvm::all_of(Values, [&](int64_t Value) {
             return Least <= Value && Value <= INT16_MAX;
           });
  };
  int64_t FeatureGroups = getFeatureGroupCount();
  int64_t BatchGroups = getBatchGroupCount();
  if (!AreWithin(getWindowStrides(), NumSpatial, 1) ||
      !AreWithin(getLhsDilation(), NumSpatial, 1) ||
      !AreWithin(getRhsDilation(), NumSpatial, 1) ||
      !AreWithin(getPadding(), 2 * NumSpatial, INT16_MIN) ||
      !AreWithin({FeatureGroups, BatchGroups}, 2, 1) ||
      getWindowReversal().size() != NumSpatial)
    return emitOpError("has an invalid window or number of groups");

  const Order &Input = Shapes[0], &Kernel = Shapes[1];
  Order Expected = {Input.front() / BatchGroups};
  for (size_t Dim = 0; Dim != NumSpatial; ++Dim) {
    int64_t Slack = (Input[Dim + 1] - 1) * getLhsDilation()[Dim] +
                    getPadding()[2 * Dim] + getPadding()[2 * Dim + 1] -
                    (Kernel[Dim] - 1) * getRhsDilation()[Dim];
    Expected.push_back(Slack < 0 ? 0 : Slack / getWindowStrides()[Dim] + 1);
  }
  Expected.push_back(Kernel.back());
  if (Expected != Shapes[2] || std::min(FeatureGroups, BatchGroups) != 1 ||
      Input.back() != Kernel[NumSpatial] * FeatureGroups ||
      Input.front() % BatchGroups != 0 ||
      Kernel.back() % (FeatureGroups * BatchGroups) != 0)
    return emitOpError("cannot convolve ")
           << getLhs().getType() << " with " << getRhs().getType() << " into "
           << getType();
  return success();
}

//===----------------------------------------------------------------------===//
// Programs and references
//===----------------------------------------------------------------------===//

static LogicalResult verifyOperand(LaunchOp Op, MemRefType Array,
                                   const Window &Seen) {
  MemRefType Block = Seen.getType();
  bool Fits = Seen.Transform ? Block.getRank() == Array.getRank()
                             : Block.getShape() == Array.getShape();
  // A scalar is seen as an array of one element.
  if (Array.getRank() == 0 && Block.getNumElements() == 1)
    Fits = true;
  if (!Fits || getStorageBits(Block.getElementType()) !=
                   getStorageBits(Array.getElementType()))
    return Op.emitOpError("passes ")
           << Array << " to a kernel that expects " << Block;
  return success();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &Symbols) {
  auto Function =
      Symbols.lookupNearestSymbolFrom<func::FuncOp>(*this, getKernelAttr());
  if (!Function)
    return emitOpError("names no kernel: ") << getKernelAttr();
  FailureOr<Kernel> Callee = Kernel::get(Function, Symbols);
  if (failed(Callee))
    return failure();
  if (size_t(llvm::count(Callee->Grid, ShapedType::kDynamic)) !=
      getGrid().size())
    return emitOpError("must give each dynamic bound of the kernel's grid");
  if (getScalars().getTypes() != ValueRange(Callee->Scalars).getTypes())
    return emitOpError("must pass the scalars that the kernel expects");
  OperandRange Arrays = getArrays();
  if (Arrays.size() != Callee->Windows.size() ||
      getInputs().size() < Callee->NumPrefetched)
    return emitOpError("passes ")
           << Arrays.size() << " arrays to a kernel that expects "
           << Callee->Windows.size();
  for (auto [Array, Seen] : llvm::zip(Arrays, Callee->Windows)) {
    if (failed(verifyOperand(*this, cast<MemRefType>(Array.getType()), Seen)))
      return failure();
    if (auto Listed = Array.getDefiningOp<ListedRowsOp>();
        Listed && (!Seen.Transform || Seen.getType().getElementType() !=
                                          Listed.getType().getElementType()))
      return emitOpError("needs a window of the same type for listed rows");
  }
  return success();
}

LogicalResult AllocaUnionOp::verify() {
  if (llvm::any_of(getGroupSizes(), [](int32_t Size) { return Size < 0; }) ||
      llvm::sum_of(getGroupSizes(), int64_t(0)) != getNumResults())
    return emitOpError("must divide its results among its groups");
  return success();
}

LogicalResult WatchOp::verify() {
  if (getRule().count('%') != getValues().size())
    return emitOpError("needs a value for each '%' in its rule");
  return success();
}

LogicalResult RegionOp::verifyRegions() {
  if (getBody()->getTerminator()->getOperandTypes() != getResultTypes())
    return emitOpError("must yield values of its result types");
  return success();
}

void AssumeMultipleOp::inferResultRanges(ArrayRef<ConstantIntRanges> Ranges,
                                         SetIntRangeFn SetRange) {
  SetRange(getResult(), Ranges[0]);
}

void AssumeRangeOp::inferResultRanges(ArrayRef<ConstantIntRanges> Ranges,
                                      SetIntRangeFn SetRange) {
  SetRange(getResult(), Ranges[0].intersection(ConstantIntRanges::fromSigned(
                            getMinAttr().getValue(), getMaxAttr().getValue())));
}

template <typename OpT> static LogicalResult verifySameMemory(OpT Op) {
  if (getMemorySpace(Op.getInput().getType()) != getMemorySpace(Op.getType()))
    return Op.emitOpError("cannot change the memory space");
  return success();
}

template <typename OpT> static LogicalResult verifySameElements(OpT Op) {
  if (Op.getInput().getType().getElementType() != Op.getType().getElementType())
    return Op.emitOpError("cannot change the element type");
  return verifySameMemory(Op);
}

LogicalResult MemRefSliceOp::verify() {
  int64_t Rank = getInput().getType().getRank();
  if (getType().getRank() != Rank || int64_t(getOffsets().size()) != Rank ||
      getDynamicSizes().size() != getType().getNumDynamicDims())
    return emitOpError("needs an offset and a size for each dimension");
  return verifySameElements(*this);
}

LogicalResult MemRefSqueezeOp::verify() {
  if (!computeRankReductionMask(getInput().getType().getShape(),
                                getType().getShape()))
    return emitOpError("can drop only dimensions of size 1");
  return verifySameElements(*this);
}

LogicalResult MemRefReshapeOp::verify() {
  if (failed(verifyReshape(*this, getInput().getType(), getType())))
    return failure();
  return verifySameElements(*this);
}

LogicalResult MemRefBitcastOp::verify() {
  if (failed(verifyBitcast(*this, getInput().getType(), getType())))
    return failure();
  return verifySameMemory(*this);
}

LogicalResult MemRefPadOp::verify() {
  MemRefType Input = getInput().getType();
  if (!Input.hasStaticShape() ||
      !llvm::equal(Input.getShape(), getType().getShape(), std::less_equal()))
    return emitOpError("cannot extend ") << Input << " to " << getType();
  return verifySameElements(*this);
}

template <typename OpT> static LogicalResult verifyTiles(OpT Op) {
  uint64_t Bits = uint64_t(Op.getTileRows()) *
                  getStorageBits(Op.getType().getElementType());
  if (!llvm::is_contained({32u, 64u, 128u, 256u}, Bits))
    return Op.emitOpError("needs tiles of 1, 2, 4 or 8 sublanes");
  return verifySameMemory(Op);
}

LogicalResult ViewOp::verify() { return verifyTiles(*this); }

LogicalResult ListedRowsOp::verify() {
  if (getType().getRank() < 2 ||
      getRows().getType().getDimSize(0) != getType().getDimSize(0))
    return emitOpError("needs a place for each of its rows");
  for (OpOperand &Use : getResult().getUses())
    if (auto Launch = dyn_cast<LaunchOp>(Use.getOwner());
        !Launch || llvm::is_contained(Launch.getOutputs(), getResult()))
      return emitOpError("can only be an input of a launch");
  return verifyTiles(*this);
}

void BufferPointerOp::build(OpBuilder &Builder, OperationState &State,
                            Value Buffer) {
  MemorySpace Space = getMemorySpace(cast<MemRefType>(Buffer.getType()));
  build(
      Builder, State,
      LLVM::LLVMPointerType::get(Builder.getContext(), getAddressSpace(Space)),
      Buffer);
}

LogicalResult EnqueueDMAOp::verify() {
  MemRefType Source = getSource().getType(), Target = getTarget().getType();
  if (failed(verifyCompatibleShape(Source.getShape(), Target.getShape())) ||
      !isStorable(Source.getElementType()) ||
      !isStorable(Target.getElementType()) ||
      getStorageBits(Source.getElementType()) !=
          getStorageBits(Target.getElementType()))
    return emitOpError("cannot copy ") << Source << " to " << Target;
  if (!getTargetSemaphore() && !getSourceSemaphore())
    return emitOpError("needs a semaphore");
  return success();
}
