//===- KernelBody.cpp - The code of one grid step -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KernelBody.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/Common/Buffer.h"
#include "tile/Conversion/StableHLO/Program.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/TPU/TPU.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tile::stablehlo {

SmallVector<int64_t> getStoredShape(ArrayRef<int64_t> Shape) {
  return Shape.empty() ? SmallVector<int64_t>{1} : llvm::to_vector(Shape);
}

static SmallVector<Value> getIndices(KernelBuilder &B, Value Buffer,
                                     ValueRange Offsets) {
  if (Offsets.empty())
    return SmallVector<Value>(cast<MemRefType>(Buffer.getType()).getRank(),
                              emitSplat(B, B.getIndexType(), 0));
  return llvm::map_to_vector(Offsets, [&](Value Offset) {
    return B.createOrFold<arith::IndexCastOp>(B.getIndexType(), Offset);
  });
}

static SmallVector<int32_t> getStrides(ArrayRef<int64_t> Strides) {
  if (areAllOnes(Strides))
    return {};
  return llvm::to_vector_of<int32_t>(Strides);
}

static Value extractScalar(KernelBuilder &B, Value Vector) {
  int64_t Rank = cast<VectorType>(Vector.getType()).getRank();
  return vector::ExtractOp::create(B, Vector, SmallVector<int64_t>(Rank, 0));
}

/// Reshapes a vector. A scalar stands for one of rank 0.
static Value reshape(KernelBuilder &B, Value X, ArrayRef<int64_t> Shape) {
  if (!isa<VectorType>(X.getType()))
    return Shape.empty() ? X
                         : vector::BroadcastOp::create(
                               B, VectorType::get(Shape, X.getType()), X);
  if (Shape.empty())
    return extractScalar(B, X);
  return B.createOrFold<vector::ShapeCastOp>(
      VectorType::get(Shape, getElementTypeOrSelf(X)), X);
}

Value emitLoad(KernelBuilder &B, Value Buffer, ArrayRef<int64_t> Shape,
               ValueRange Offsets, ArrayRef<int64_t> Strides) {
  Value Loaded = tpu::VectorLoadOp::create(
      B, VectorType::get(getStoredShape(Shape), getElementTypeOrSelf(Buffer)),
      Buffer, getIndices(B, Buffer, Offsets), getStrides(Strides), Value());
  return reshape(B, Loaded, Shape);
}

void emitStore(KernelBuilder &B, Value Stored, Value Buffer, ValueRange Offsets,
               ArrayRef<int64_t> Strides) {
  Stored = convertToMemory(B, Stored);
  if (!isa<VectorType>(Stored.getType()))
    Stored = reshape(
        B, Stored,
        SmallVector<int64_t>(cast<MemRefType>(Buffer.getType()).getRank(), 1));
  tpu::VectorStoreOp::create(B, Stored, Buffer, getIndices(B, Buffer, Offsets),
                             getStrides(Strides), Value());
}

const Node *findRunningTotal(const Tiling &Plan) {
  ArrayRef<Loop> Reduced =
      ArrayRef(Plan.Loops).drop_front(Plan.Nodes.back().Spans.size());
  if (llvm::all_of(Reduced, [](const Loop &L) { return L.getTrips() == 1; }))
    return nullptr;
  return &*llvm::find_if(Plan.Nodes,
                         [&](const Node &N) { return N.Op == Plan.Anchor; });
}

static vector::CombiningKind getKind(ReduceOp Reduce) {
  using Kind = vector::CombiningKind;
  Type Element = getElementTypeOrSelf(Reduce.getType(0));
  auto Pick = [&](Kind Float, Kind Signed, Kind Unsigned) {
    return Element.isFloat()             ? Float
           : Element.isUnsignedInteger() ? Unsigned
                                         : Signed;
  };
  return TypeSwitch<Operation *, Kind>(getSoleCombiner(Reduce.getBody()))
      .Case([](AddOp) { return Kind::ADD; })
      .Case([](MulOp) { return Kind::MUL; })
      .Case([](AndOp) { return Kind::AND; })
      .Case([](OrOp) { return Kind::OR; })
      .Case(
          [&](MaxOp) { return Pick(Kind::MAXIMUMF, Kind::MAXSI, Kind::MAXUI); })
      .Case(
          [&](MinOp) { return Pick(Kind::MINIMUMF, Kind::MINSI, Kind::MINUI); })
      .Default(Kind::XOR);
}

/// What a reduction or a product starts from, and what masks its operands.
static Attribute getNeutral(Operation *Op, Value Tensor) {
  if (auto Reduce = dyn_cast<ReduceOp>(Op))
    return getIdentity(
        getSoleCombiner(Reduce.getBody())->getName().getStringRef(),
        getElementTypeOrSelf(Tensor));
  return Builder(Op).getZeroAttr(getRegisterType(Tensor));
}

namespace {

class StepEmitter {
public:
  StepEmitter(KernelBuilder &B, const Tiling &Plan, ArrayRef<Value> Counters,
              ArrayRef<Value> Inputs)
      : B(B), Plan(Plan), Counters(Counters), Inputs(Inputs),
        Values(Plan.Nodes.size()) {}

  void emit(Value Total, function_ref<void(Value)> Finish);

private:
  Value getValue(unsigned Index);
  /// A buffer that holds the node's piece.
  Value getBuffer(unsigned Index);
  Value compute(const Node &N);

  Value emitIndices(const Node &N, int64_t Dim);
  Value emitBroadcast(const Node &N, BroadcastOp Op);
  Value emitReverse(const Node &N, ReverseOp Op);
  Value emitSlice(const Node &N, SliceOp Op);
  Value emitDynamicSlice(const Node &N, DynamicSliceOp Op);
  Value emitPad(const Node &N, PadOp Op);
  Value emitDot(const Node &N, DotGeneralOp Op, Value Start);
  /// Combines this step's share of a reduction or a product with \p Start.
  Value accumulate(const Node &N, Value Start);
  /// Puts \p Fill where a piece of \p N sticks out of its tensor along \p Dim.
  Value mask(Value Vector, const Node &N, int64_t Dim, Value Fill);
  Value getMaskedOperand(const Node &N, unsigned Index, ArrayRef<int64_t> Dims);
  Value isReductionAt(bool End);

  Type getType(const Node &N) const {
    Type Element = getRegisterType(N.Tensor);
    return N.Spans.empty() ? Element
                           : VectorType::get(getSizes(N.Spans), Element);
  }
  Value getI32(int64_t Number) { return emitSplat(B, B.getI32Type(), Number); }
  Value splat(Value Scalar, ArrayRef<int64_t> Shape) {
    return B.createOrFold<vector::BroadcastOp>(
        VectorType::get(Shape, getElementTypeOrSelf(Scalar)), Scalar);
  }

  KernelBuilder &B;
  const Tiling &Plan;
  ArrayRef<Value> Counters, Inputs;
  SmallVector<Value> Values;
};

} // namespace

Value StepEmitter::getValue(unsigned Index) {
  if (Values[Index])
    return Values[Index];
  const Node &N = Plan.Nodes[Index];
  if (N.Op) {
    Location Outer = B.getLoc();
    B.setLoc(N.Op->getLoc());
    Values[Index] = compute(N);
    B.setLoc(Outer);
  } else if (isa<MemRefType>(Inputs[Index].getType())) {
    Values[Index] = convertFromMemory(
        B, emitLoad(B, Inputs[Index], getSizes(N.Spans)), N.Tensor);
  } else {
    Values[Index] = Inputs[Index];
  }
  return Values[Index];
}

Value StepEmitter::getBuffer(unsigned Index) {
  const Node &N = Plan.Nodes[Index];
  if (!N.Op)
    return Inputs[Index];
  Value Buffer =
      createBuffer(B, B.getLoc(), getSizes(N.Spans), getMemoryType(N.Tensor));
  emitStore(B, getValue(Index), Buffer);
  return Buffer;
}

Value StepEmitter::emitIndices(const Node &N, int64_t Dim) {
  SmallVector<int64_t> Shape = getSizes(N.Spans);
  Value Indices = tpu::IotaOp::create(B, VectorType::get(Shape, B.getI32Type()),
                                      ArrayRef<int32_t>(Dim));
  Span S = N.Spans[Dim];
  if (!S.moves())
    return Indices;
  Value Start = arith::MulIOp::create(B, Counters[S.Loop], getI32(S.Size));
  return arith::AddIOp::create(B, Indices, splat(Start, Shape));
}

Value StepEmitter::mask(Value Vector, const Node &N, int64_t Dim, Value Fill) {
  Span S = N.Spans[Dim];
  int64_t Extent = getShape(N.Tensor)[Dim];
  if (!S.moves() || Plan.Loops[S.Loop].getTrips() * S.Size <= Extent)
    return Vector;
  Value Indices = emitIndices(N, Dim);
  Value Inside = arith::CmpIOp::create(B, arith::CmpIPredicate::slt, Indices,
                                       emitSplat(B, Indices.getType(), Extent));
  return arith::SelectOp::create(B, Inside, Vector,
                                 splat(Fill, getSizes(N.Spans)));
}

Value StepEmitter::emitBroadcast(const Node &N, BroadcastOp Op) {
  Value X = getValue(N.Operands[0]);
  if (isa<VectorType>(X.getType())) {
    SmallVector<int64_t> Ranked(N.Spans.size(), 1);
    for (auto [Dim, Size] : llvm::zip(Op.getBroadcastDimensions(), getShape(X)))
      Ranked[Dim] = Size;
    X = reshape(B, X, Ranked);
  }
  return splat(X, getSizes(N.Spans));
}

/// A load runs backwards along any dimension but the lanes.
Value StepEmitter::emitReverse(const Node &N, ReverseOp Op) {
  SmallVector<int64_t> Shape = getSizes(N.Spans);
  int64_t Dim = Op.getDimensions().front();
  if (Dim + 1 == std::ssize(Shape)) {
    Value Indices = emitIndices(N, Dim);
    Indices = arith::SubIOp::create(
        B, emitSplat(B, Indices.getType(), Shape[Dim] - 1), Indices);
    return tpu::DynamicGatherOp::create(B, getType(N), getValue(N.Operands[0]),
                                        Indices, ArrayRef<int32_t>(Dim));
  }
  SmallVector<Value> Offsets(Shape.size(), getI32(0));
  SmallVector<int64_t> Strides(Shape.size(), 1);
  Offsets[Dim] = getI32(Shape[Dim] - 1);
  Strides[Dim] = -1;
  return convertFromMemory(
      B, emitLoad(B, getBuffer(N.Operands[0]), Shape, Offsets, Strides),
      N.Tensor);
}

Value StepEmitter::emitSlice(const Node &N, SliceOp Op) {
  const Node &Source = Plan.Nodes[N.Operands[0]];
  SmallVector<int64_t> Starts, Shape = getSizes(N.Spans);
  for (auto [Start, S] : llvm::zip(Op.getStartIndices(), Source.Spans))
    Starts.push_back(Start - S.Base);
  if (Source.Op && areAllOnes(Op.getStrides()))
    return vector::ExtractStridedSliceOp::create(
        B, getValue(N.Operands[0]), Starts, Shape, Op.getStrides());
  auto Offsets =
      llvm::map_to_vector(Starts, [&](int64_t At) { return getI32(At); });
  Value Loaded =
      emitLoad(B, getBuffer(N.Operands[0]), Shape, Offsets, Op.getStrides());
  return convertFromMemory(B, Loaded, N.Tensor);
}

Value StepEmitter::emitDynamicSlice(const Node &N, DynamicSliceOp Op) {
  SmallVector<Value> Offsets;
  for (auto [Index, Whole, Size] :
       llvm::zip(llvm::drop_begin(N.Operands), getShape(Op.getOperand()),
                 Op.getSliceSizes()))
    Offsets.push_back(emitClampedIndex(B, getValue(Index), Whole - Size));
  return convertFromMemory(
      B, emitLoad(B, getBuffer(N.Operands[0]), getSizes(N.Spans), Offsets),
      N.Tensor);
}

Value StepEmitter::emitPad(const Node &N, PadOp Op) {
  const Node &Source = Plan.Nodes[N.Operands[0]];
  Value X = getValue(N.Operands[0]), Fill = getValue(N.Operands[1]);
  SmallVector<int64_t> Shape = getSizes(N.Spans);
  for (int64_t Dim : llvm::seq<int64_t>(Shape.size()))
    if (Op.getEdgePaddingHigh()[Dim])
      X = mask(X, Source, Dim, Fill);
  if (getShape(X) == ArrayRef(Shape))
    return X;
  Value Buffer = createBuffer(B, B.getLoc(), Shape, getMemoryType(N.Tensor));
  emitStore(B, splat(Fill, Shape), Buffer);
  emitStore(B, X, Buffer,
            llvm::map_to_vector(Op.getEdgePaddingLow(),
                                [&](int64_t Low) { return getI32(Low); }),
            llvm::map_to_vector(Op.getInteriorPadding(),
                                [](int64_t Gap) { return Gap + 1; }));
  return convertFromMemory(B, emitLoad(B, Buffer, Shape), N.Tensor);
}

Value StepEmitter::getMaskedOperand(const Node &N, unsigned Index,
                                    ArrayRef<int64_t> Dims) {
  const Node &Operand = Plan.Nodes[N.Operands[Index]];
  Value X = getValue(N.Operands[Index]);
  Value Fill = emitSplat(B, getRegisterType(Operand.Tensor),
                         getNeutral(N.Op, Operand.Tensor));
  for (int64_t Dim : Dims)
    X = mask(X, Operand, Dim, Fill);
  return X;
}

static tpu::ContractPrecisionAttr getPrecision(DotGeneralOp Op) {
  if (!Op.getPrecisionConfig())
    return {};
  // The decomposition leaves one precision, and only above the default.
  return tpu::ContractPrecisionAttr::get(
      Op.getContext(),
      cast<PrecisionAttr>(Op.getPrecisionConfigAttr()[0]).getValue() ==
              Precision::HIGH
          ? tpu::ContractPrecision::BF16x3
          : tpu::ContractPrecision::FP32);
}

Value StepEmitter::emitDot(const Node &N, DotGeneralOp Op, Value Start) {
  DotDimsAttr Dims = Op.getDotDimensionNumbers();
  ArrayRef<int64_t> Batch = Dims.getLhsBatchingDimensions();
  ArrayRef<int64_t> LhsInner = Dims.getLhsContractingDimensions();
  ArrayRef<int64_t> RhsInner = Dims.getRhsContractingDimensions();
  int64_t LhsFree = getOtherDims(N.Spans.size(), Batch, LhsInner)[0];
  int64_t RhsFree = getOtherDims(N.Spans.size(), Batch, RhsInner)[0];
  SmallVector<int64_t> Order(2 * Batch.size(), 0);
  Order.append({0, LhsFree, 1, RhsFree});
  auto Numbers =
      tpu::DotDimensionNumbersAttr::get(B.getContext(), LhsInner, RhsInner,
                                        LhsFree, RhsFree, Order, Batch, Batch);
  Value Lhs = getMaskedOperand(N, 0, LhsInner);
  Value Rhs = getMaskedOperand(N, 1, RhsInner);
  return tpu::MatmulOp::create(B, Start.getType(), Lhs, Rhs, Start, false,
                               false, getPrecision(Op), Numbers);
}

Value StepEmitter::accumulate(const Node &N, Value Start) {
  if (auto Dot = dyn_cast<DotGeneralOp>(N.Op))
    return emitDot(N, Dot, Start);
  auto Reduce = cast<ReduceOp>(N.Op);
  Value X = getMaskedOperand(N, 0, Reduce.getDimensions());
  SmallVector<int64_t> Dims(Reduce.getDimensions());
  if (N.Spans.empty()) {
    // A reduction in a kernel keeps a dimension, as those of Pallas do.
    SmallVector<int64_t> Shape(getShape(X));
    Shape.insert(Shape.begin(), 1);
    X = reshape(B, X, Shape);
    for (int64_t &Dim : Dims)
      ++Dim;
  }
  SmallVector<int64_t> Shape = getSizes(N.Spans);
  Value Neutral = emitSplat(
      B, VectorType::get(getStoredShape(Shape), getRegisterType(N.Tensor)),
      getNeutral(N.Op, N.Tensor));
  Value Share = reshape(
      B,
      vector::MultiDimReductionOp::create(B, getKind(Reduce), X, Neutral, Dims),
      Shape);
  if (matchPattern(Start, m_Constant()))
    return Share;
  return emitElementwise(B, getSoleCombiner(Reduce.getBody()), {Start, Share});
}

Value StepEmitter::compute(const Node &N) {
  auto GetOperands = [&] {
    return llvm::map_to_vector(N.Operands,
                               [&](unsigned I) { return getValue(I); });
  };
  return TypeSwitch<Operation *, Value>(N.Op)
      .Case([&](ConstantOp Op) {
        return emitSplat(B, getType(N),
                         Op.getValue().getSplatValue<Attribute>());
      })
      .Case([&](IotaOp Op) { return emitIndices(N, Op.getIotaDimension()); })
      .Case([&](ReshapeOp) {
        return reshape(B, GetOperands()[0], getSizes(N.Spans));
      })
      .Case([&](TransposeOp Op) {
        return tpu::TransposeOp::create(B, getType(N), GetOperands()[0],
                                        Op.getPermutation());
      })
      .Case([&](ConcatenateOp Op) {
        return tpu::ConcatenateOp::create(B, getType(N), GetOperands(),
                                          Op.getDimension());
      })
      .Case([&](BroadcastOp Op) { return emitBroadcast(N, Op); })
      .Case([&](ReverseOp Op) { return emitReverse(N, Op); })
      .Case([&](SliceOp Op) { return emitSlice(N, Op); })
      .Case([&](DynamicSliceOp Op) { return emitDynamicSlice(N, Op); })
      .Case([&](PadOp Op) { return emitPad(N, Op); })
      .Case<ReduceOp, DotGeneralOp>([&](Operation *Op) {
        return accumulate(N,
                          emitSplat(B, getType(N), getNeutral(Op, N.Tensor)));
      })
      .Default(
          [&](Operation *Op) { return emitElementwise(B, Op, GetOperands()); });
}

/// Whether this is the first step of the anchor's loops, or the last.
Value StepEmitter::isReductionAt(bool End) {
  Value All = emitSplat(B, B.getI1Type(), 1);
  for (auto [L, Counter] : llvm::drop_begin(llvm::zip(Plan.Loops, Counters),
                                            Plan.Nodes.back().Spans.size()))
    if (Counter)
      All = B.createOrFold<arith::AndIOp>(
          arith::CmpIOp::create(B, arith::CmpIPredicate::eq, Counter,
                                getI32(End ? L.getTrips() - 1 : 0)),
          All);
  return All;
}

void StepEmitter::emit(Value Total, function_ref<void(Value)> Finish) {
  unsigned Root = Plan.Nodes.size() - 1;
  const Node *Anchor = findRunningTotal(Plan);
  if (!Anchor)
    return Finish(getValue(Root));
  auto When = [&](Value Condition, function_ref<void()> Then) {
    auto If = scf::IfOp::create(B, Condition);
    OpBuilder::InsertionGuard Guard(B);
    B.setInsertionPointToStart(If.thenBlock());
    Then();
  };
  SmallVector<int64_t> Shape = getSizes(Anchor->Spans);
  When(isReductionAt(/*End=*/false), [&] {
    Attribute Neutral = getNeutral(Anchor->Op, Anchor->Tensor);
    emitStore(B, emitSplat(B, getType(*Anchor), Neutral), Total);
  });
  emitStore(B, accumulate(*Anchor, emitLoad(B, Total, Shape)), Total);
  When(isReductionAt(/*End=*/true), [&] {
    // Nothing is carried into the branch but the total.
    Values.assign(Values.size(), Value());
    Values[Anchor - Plan.Nodes.data()] = emitLoad(B, Total, Shape);
    Finish(getValue(Root));
  });
}

void emitStep(KernelBuilder &B, const Tiling &Plan, ArrayRef<Value> Counters,
              ArrayRef<Value> Inputs, Value Total,
              function_ref<void(Value)> Finish) {
  StepEmitter(B, Plan, Counters, Inputs).emit(Total, Finish);
}

} // namespace tile::stablehlo
