//===- KernelBody.cpp - The code of one grid step -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KernelBody.h"
#include "CostModel.h"
#include "Pieces.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tile::stablehlo {

Value GridStep::emitStart(KernelBuilder &B, const Span &S,
                          int64_t ShiftMask) const {
  auto Number = [&](int64_t N) { return emitSplat(B, B.getI32Type(), N); };
  Value Start = Number(S.Base);
  if (S.moves())
    Start = B.createOrFold<arith::AddIOp>(
        B.createOrFold<arith::MulIOp>(Counters[S.Loop], Number(S.Step)), Start);
  if (!S.Shift)
    return Start;
  auto Scalar = llvm::find_if(
      Plan.Inputs, [&](const Port &P) { return P.Tensor == S.Shift; });
  Value Shift =
      emitClampedIndex(B, Inputs[Scalar - Plan.Inputs.begin()], S.MaxShift);
  return B.createOrFold<arith::AddIOp>(
      B.createOrFold<arith::AndIOp>(Shift, Number(ShiftMask)), Start);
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
  StepEmitter(KernelBuilder &B, const GridStep &Step,
              function_ref<void(const Node &, Value)> Finish)
      : B(B), Step(Step), Plan(Step.Plan), Finish(Finish),
        Values(Plan.Nodes.size()), Buffers(Plan.Nodes.size()),
        Finished(Plan.Outputs.size()) {}

  void emit(ValueRange Totals);

private:
  Value getValue(unsigned Index);
  void setValue(unsigned Index, Value Computed);
  /// Loads a vector of \p Shape from the piece of node \p Index.
  Value load(unsigned Index, ArrayRef<int64_t> Shape, SmallVector<Value> Starts,
             ArrayRef<int64_t> Strides = {});
  Value createPieceBuffer(const Node &N);
  Value compute(const Node &N);
  /// Computes the outputs that are complete in the last step of \p Loops.
  void finishOutputs(LoopSet Loops, ValueRange Totals);

  /// The index in its tensor, along \p Dim, of each element of \p N.
  Value emitPositions(const Node &N, int64_t Dim);
  Value emitBroadcastInDim(const Node &N, BroadcastOp Op);
  Value emitReshapeOf(const Node &N);
  Value emitConcatenate(const Node &N, ConcatenateOp Op);
  Value emitReverse(const Node &N, ReverseOp Op);
  Value emitSlice(const Node &N, SliceOp Op);
  Value emitDynamicSlice(const Node &N, DynamicSliceOp Op);
  Value emitPad(const Node &N, PadOp Op);
  /// Fills what lies around the box of shape \p Inner at \p Starts.
  void fillEdges(Value Buffer, Value Fill, ArrayRef<int64_t> Starts,
                 ArrayRef<int64_t> Inner);
  Value emitDot(const Node &N, DotGeneralOp Op, Value Start);
  Value emitRaggedDot(const Node &N, chlo::RaggedDotOp Op, Value Start);
  /// Combines this step's share of a reduction or a product with \p Start.
  Value accumulate(const Node &N, Value Start);
  /// Puts \p Fill where a piece of \p N sticks out of its tensor along \p Dim.
  Value mask(Value Vector, const Node &N, int64_t Dim, Value Fill);
  Value getMaskedOperand(const Node &N, unsigned Index, ArrayRef<int64_t> Dims);
  Value isAtEdge(LoopSet Loops, bool End);

  Type getType(const Node &N) const {
    Type Element = getRegisterType(N.Tensor);
    return N.Spans.empty() ? Element
                           : VectorType::get(getSizes(N.Spans), Element);
  }
  Value getI32(int64_t Number) { return emitSplat(B, B.getI32Type(), Number); }
  Value compare(arith::CmpIPredicate How, Value X, int64_t Y) {
    return arith::CmpIOp::create(B, How, X, emitSplat(B, X.getType(), Y));
  }

  KernelBuilder &B;
  const GridStep &Step;
  const Tiling &Plan;
  function_ref<void(const Node &, Value)> Finish;
  /// For each node, its piece in registers and in memory, once needed.
  SmallVector<Value> Values, Buffers;
  SmallVector<bool> Finished;
  /// The loops whose last step the code is for.
  LoopSet Awaited = 0;
};

} // namespace

void StepEmitter::setValue(unsigned Index, Value Computed) {
  Values[Index] = Computed;
  std::optional<unsigned> Output = Plan.Nodes[Index].Port;
  if (Output && Plan.Nodes[Index].Awaits == Awaited &&
      !std::exchange(Finished[*Output], true))
    Finish(Plan.Nodes[Index], Computed);
}

Value StepEmitter::getValue(unsigned Index) {
  if (Values[Index])
    return Values[Index];
  const Node &N = Plan.Nodes[Index];
  if (N.Op) {
    Location Outer = B.getLoc();
    B.setLoc(N.Op->getLoc());
    setValue(Index, compute(N));
    B.setLoc(Outer);
  } else if (N.Spans.empty()) {
    Values[Index] = Step.Inputs[*N.Port];
  } else {
    Values[Index] = load(Index, getSizes(N.Spans),
                         SmallVector<Value>(N.Spans.size(), getI32(0)));
  }
  return Values[Index];
}

Value StepEmitter::createPieceBuffer(const Node &N) {
  Value Buffer =
      createBuffer(B, B.getLoc(), getSizes(N.Spans), getMemoryType(N.Tensor));
  Buffer.getDefiningOp()->setAttr(tpu::attr::Intermediate, B.getUnitAttr());
  return Buffer;
}

Value StepEmitter::load(unsigned Index, ArrayRef<int64_t> Shape,
                        SmallVector<Value> Starts, ArrayRef<int64_t> Strides) {
  const Node &N = Plan.Nodes[Index];
  if (!N.Op) {
    Buffers[Index] = Step.Inputs[*N.Port];
    const Port &From = Plan.Inputs[*N.Port];
    for (auto [Dim, Start, S] : llvm::enumerate(Starts, N.Spans)) {
      Span Block = From.IsInPlace ? Span{0} : From.Spans[Dim];
      Span Within = S;
      Within.Base -= Block.Base;
      if (Block.moves())
        Within.Loop = Span::NoLoop;
      // A block that shifts has made up for the whole grains of the shift.
      int64_t Rest = Block.Shift ? getGrain(N.Tensor, Dim, Block) - 1 : -1;
      Start =
          B.createOrFold<arith::AddIOp>(Step.emitStart(B, Within, Rest), Start);
    }
  } else if (Value Computed = getValue(Index); !Buffers[Index]) {
    Buffers[Index] = createPieceBuffer(N);
    emitStore(B, Computed, Buffers[Index]);
  }
  return convertFromMemory(
      B, emitLoad(B, Buffers[Index], Shape, Starts, Strides), N.Tensor);
}

Value StepEmitter::emitPositions(const Node &N, int64_t Dim) {
  SmallVector<int64_t> Shape = getSizes(N.Spans);
  Value Start = emitBroadcast(B, Step.emitStart(B, N.Spans[Dim]), Shape);
  return B.createOrFold<arith::AddIOp>(emitIota(B, Shape, Dim), Start);
}

Value StepEmitter::mask(Value Vector, const Node &N, int64_t Dim, Value Fill) {
  auto [First, Last] = Plan.getStarts(N.Spans[Dim]);
  int64_t Extent = getShape(N.Tensor)[Dim];
  if (First >= 0 && Last + N.Spans[Dim].Size <= Extent)
    return Vector;
  Value Inside =
      compare(First < 0 ? arith::CmpIPredicate::ult : arith::CmpIPredicate::slt,
              emitPositions(N, Dim), Extent);
  return arith::SelectOp::create(B, Inside, Vector,
                                 emitBroadcast(B, Fill, getSizes(N.Spans)));
}

Value StepEmitter::emitBroadcastInDim(const Node &N, BroadcastOp Op) {
  Value X = getValue(N.Operands[0]);
  if (isa<VectorType>(X.getType())) {
    SmallVector<int64_t> Ranked(N.Spans.size(), 1);
    for (auto [Dim, Size] : llvm::zip(Op.getBroadcastDimensions(), getShape(X)))
      Ranked[Dim] = Size;
    X = emitReshape(B, X, Ranked);
  }
  return emitBroadcast(B, X, getSizes(N.Spans));
}

/// A piece may stick out of a dimension of size 1, which the operand lacks.
Value StepEmitter::emitReshapeOf(const Node &N) {
  SmallVector<int64_t> Inside = getSizes(N.Spans);
  for (auto [Size, Extent] : llvm::zip(Inside, getShape(N.Tensor)))
    if (Extent == 1)
      Size = 1;
  return emitBroadcast(B, emitReshape(B, getValue(N.Operands[0]), Inside),
                       getSizes(N.Spans));
}

/// The tensor whose two parts \p Op exchanges along the lanes, or null.
static Value findRolled(ConcatenateOp Op) {
  auto End = Op.getInputs().front().getDefiningOp<SliceOp>();
  auto Start = Op.getInputs().back().getDefiningOp<SliceOp>();
  return Op.getNumOperands() == 2 && Op.getDimension() + 1 == getRank(Op) &&
                 End && Start && End.getOperand() == Start.getOperand() &&
                 getShape(End.getOperand()) == getShape(Op) &&
                 areAllOnes(End.getStrides()) &&
                 areAllOnes(Start.getStrides()) &&
                 Start.getStartIndices().back() == 0 &&
                 End.getStartIndices().back() == getShape(Start).back()
             ? End.getOperand()
             : nullptr;
}

Value StepEmitter::emitConcatenate(const Node &N, ConcatenateOp Op) {
  int64_t Dim = Op.getDimension();
  if (Value Rolled = findRolled(Op)) {
    const auto Whole = llvm::find_if(Plan.Nodes, [&](const Node &Source) {
      return Source.Tensor == Rolled && Source.Spans == N.Spans;
    });
    if (Whole != Plan.Nodes.end() && !N.Spans[Dim].moves())
      return tpu::DynamicRotateOp::create(
          B, getType(N), getValue(Whole - Plan.Nodes.begin()),
          getI32(getShape(Op.getOperand(0))[Dim]), Dim, nullptr, nullptr);
  }
  auto Parts =
      llvm::map_to_vector(N.Operands, [&](unsigned I) { return getValue(I); });
  if (!N.Spans[Dim].moves())
    return tpu::ConcatenateOp::create(B, getType(N), Parts, Dim);
  Value Result, Positions = emitPositions(N, Dim);
  int64_t Start = 0;
  for (auto [Part, Input] : llvm::zip(Parts, Op.getInputs())) {
    Result = Start
                 ? arith::SelectOp::create(
                       B, compare(arith::CmpIPredicate::slt, Positions, Start),
                       Result, Part)
                 : Part;
    Start += getShape(Input)[Dim];
  }
  return Result;
}

/// A load runs backwards along any dimension but the lanes.
Value StepEmitter::emitReverse(const Node &N, ReverseOp Op) {
  SmallVector<int64_t> Shape = getSizes(N.Spans);
  int64_t Dim = Op.getDimensions().front();
  if (Dim + 1 == std::ssize(Shape)) {
    Value Indices = emitIota(B, Shape, Dim);
    Indices = arith::SubIOp::create(
        B, emitSplat(B, Indices.getType(), Shape[Dim] - 1), Indices);
    return tpu::DynamicGatherOp::create(B, getType(N), getValue(N.Operands[0]),
                                        Indices, ArrayRef<int32_t>(Dim));
  }
  SmallVector<Value> Starts(Shape.size(), getI32(0));
  SmallVector<int64_t> Strides(Shape.size(), 1);
  Starts[Dim] = getI32(Shape[Dim] - 1);
  Strides[Dim] = -1;
  return load(N.Operands[0], Shape, Starts, Strides);
}

Value StepEmitter::emitSlice(const Node &N, SliceOp Op) {
  const Node &Source = Plan.Nodes[N.Operands[0]];
  SmallVector<int64_t> Starts, Shape = getSizes(N.Spans);
  if (Shape == getSizes(Source.Spans))
    return getValue(N.Operands[0]);
  for (auto [Start, Stride, To, From] :
       llvm::zip(Op.getStartIndices(), Op.getStrides(), N.Spans, Source.Spans))
    Starts.push_back(To.Base * Stride + Start - From.Base);
  if (Source.Op && areAllOnes(Op.getStrides()))
    return vector::ExtractStridedSliceOp::create(
        B, getValue(N.Operands[0]), Starts, Shape, Op.getStrides());
  return load(
      N.Operands[0], Shape,
      llvm::map_to_vector(Starts, [&](int64_t At) { return getI32(At); }),
      Op.getStrides());
}

/// Along each dimension, the operand's piece is either the slice or the whole.
Value StepEmitter::emitDynamicSlice(const Node &N, DynamicSliceOp Op) {
  const Node &Source = Plan.Nodes[N.Operands[0]];
  if (getSizes(N.Spans) == getSizes(Source.Spans))
    return getValue(N.Operands[0]);
  SmallVector<Value> Starts;
  for (auto [Index, To, From] :
       llvm::zip(llvm::drop_begin(N.Operands), N.Spans, Source.Spans))
    Starts.push_back(emitClampedIndex(B, getValue(Index), From.Size - To.Size));
  return load(N.Operands[0], getSizes(N.Spans), Starts);
}

Value StepEmitter::emitPad(const Node &N, PadOp Op) {
  const Node &Source = Plan.Nodes[N.Operands[0]];
  Value X = getValue(N.Operands[0]), Fill = getValue(N.Operands[1]);
  SmallVector<int64_t> Shape = getSizes(N.Spans), Strides, Firsts;
  for (auto [Dim, To, From, Low, Gap] :
       llvm::enumerate(N.Spans, Source.Spans, Op.getEdgePaddingLow(),
                       Op.getInteriorPadding())) {
    if (Low || Op.getEdgePaddingHigh()[Dim])
      X = mask(X, Source, Dim, Fill);
    Strides.push_back(Gap + 1);
    Firsts.push_back(From.Base * (Gap + 1) + Low - To.Base);
  }
  if (getShape(X) == ArrayRef(Shape))
    return X;
  Value Buffer = createPieceBuffer(N);
  if (!areAllOnes(Strides))
    emitStore(B, emitBroadcast(B, Fill, Shape), Buffer);
  else
    fillEdges(Buffer, Fill, Firsts, getShape(X));
  emitStore(B, X, Buffer,
            llvm::map_to_vector(Firsts, [&](int64_t At) { return getI32(At); }),
            Strides);
  Buffers[&N - Plan.Nodes.data()] = Buffer;
  return convertFromMemory(B, emitLoad(B, Buffer, Shape), N.Tensor);
}

void StepEmitter::fillEdges(Value Buffer, Value Fill, ArrayRef<int64_t> Starts,
                            ArrayRef<int64_t> Inner) {
  ArrayRef<int64_t> Shape = getShape(Buffer);
  for (auto [Dim, Extent] : llvm::enumerate(Shape)) {
    // Whole tiles need no mask. What lies inside is stored afterwards.
    int64_t Tile = getAlignment(Buffer, Dim), End = Starts[Dim] + Inner[Dim];
    for (auto [First, Last] :
         {std::pair<int64_t, int64_t>(0, llvm::alignTo(Starts[Dim], Tile)),
          {End == Extent ? End : llvm::alignDown(End, Tile), Extent}}) {
      SmallVector<int64_t> Slab(Shape);
      SmallVector<Value> Offsets(Shape.size(), getI32(0));
      Slab[Dim] = std::min(Last, Extent) - First;
      Offsets[Dim] = getI32(First);
      if (Slab[Dim] > 0)
        emitStore(B, emitBroadcast(B, Fill, Slab), Buffer, Offsets);
    }
  }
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

/// The decomposition leaves one precision, and only above the default.
static tpu::ContractPrecisionAttr convertPrecision(ArrayAttr Config) {
  if (!Config)
    return {};
  return tpu::ContractPrecisionAttr::get(
      Config.getContext(),
      cast<PrecisionAttr>(Config[0]).getValue() == Precision::HIGH
          ? tpu::ContractPrecision::BF16x3
          : tpu::ContractPrecision::FP32);
}

static Value emitMatmul(KernelBuilder &B, Value Lhs, Value Rhs, Value Start,
                        DotDimsAttr Dims, ArrayAttr Config) {
  ArrayRef<int64_t> Batch = Dims.getLhsBatchingDimensions();
  ArrayRef<int64_t> LhsInner = Dims.getLhsContractingDimensions();
  ArrayRef<int64_t> RhsInner = Dims.getRhsContractingDimensions();
  SmallVector<int64_t> LhsFree = getOtherDims(getRank(Lhs), Batch, LhsInner);
  int64_t RhsFree = getOtherDims(getRank(Rhs), Batch, RhsInner)[0];
  SmallVector<int64_t> Order;
  for (int64_t Dim : getOtherDims(getRank(Lhs), LhsInner))
    Order.append({0, Dim});
  Order.append({1, RhsFree});
  auto Numbers =
      tpu::DotDimensionNumbersAttr::get(B.getContext(), LhsInner, RhsInner,
                                        LhsFree, RhsFree, Order, Batch, Batch);
  return tpu::MatmulOp::create(B, Start.getType(), Lhs, Rhs, Start, false,
                               false, convertPrecision(Config), Numbers);
}

Value StepEmitter::emitDot(const Node &N, DotGeneralOp Op, Value Start) {
  DotDimsAttr Dims = Op.getDotDimensionNumbers();
  Value Lhs = getMaskedOperand(N, 0, Dims.getLhsContractingDimensions());
  Value Rhs = getMaskedOperand(N, 1, Dims.getRhsContractingDimensions());
  return emitMatmul(B, Lhs, Rhs, Start, Dims, Op.getPrecisionConfigAttr());
}

/// Rows of other groups may hold anything, and 0 times NaN is NaN.
Value StepEmitter::emitRaggedDot(const Node &N, chlo::RaggedDotOp Op,
                                 Value Start) {
  auto KeepGroup = [&](const Node &Rows, Value Own, Value Others) -> Value {
    ArrayRef<int64_t> Shape = getShape(Own);
    Value Shift = arith::SubIOp::create(B, Step.emitStart(B, Rows.Spans[0]),
                                        Step.Current.Begin);
    Value InGroup = arith::AddIOp::create(B, emitIota(B, Shape, 0),
                                          emitBroadcast(B, Shift, Shape));
    return arith::SelectOp::create(
        B,
        arith::CmpIOp::create(B, arith::CmpIPredicate::ult, InGroup,
                              emitBroadcast(B, Step.Current.Size, Shape)),
        Own, Others);
  };
  auto Multiply = [&](Value Lhs, Value Rhs, Value Sum, int64_t RhsInner) {
    return emitMatmul(B, Lhs, Rhs, Sum,
                      B.getAttr<DotDimsAttr>(ArrayRef<int64_t>(),
                                             ArrayRef<int64_t>(),
                                             getSummedDim(Op, 0), RhsInner),
                      Op.getPrecisionConfigAttr());
  };
  auto DropGroup = [&](Value X) {
    return emitReshape(B, X, getShape(X).drop_front());
  };
  if (!sumsRaggedRows(Op)) {
    int64_t Inner = getSummedDim(Op, 1);
    Value Lhs = getMaskedOperand(N, 0, 1);
    Value Rhs = DropGroup(getMaskedOperand(N, 1, Inner));
    bool IsWhole = !Plan.Nodes[N.Operands[0]].Spans[1].moves();
    Value Sum = IsWhole ? emitSplat(B, Start.getType(), 0) : Start;
    return KeepGroup(N, Multiply(Lhs, Rhs, Sum, Inner - 1), Start);
  }
  auto Masked = llvm::map_to_vector(N.Operands, [&](unsigned Index) {
    Value X = getValue(Index);
    return KeepGroup(Plan.Nodes[Index], X, emitSplat(B, X.getType(), 0));
  });
  return emitReshape(B, Multiply(Masked[0], Masked[1], DropGroup(Start), 0),
                     getShape(Start));
}

Value StepEmitter::accumulate(const Node &N, Value Start) {
  if (auto Dot = dyn_cast<DotGeneralOp>(N.Op))
    return emitDot(N, Dot, Start);
  if (auto Dot = dyn_cast<chlo::RaggedDotOp>(N.Op))
    return emitRaggedDot(N, Dot, Start);
  auto Reduce = cast<ReduceOp>(N.Op);
  Value X = getMaskedOperand(N, 0, Reduce.getDimensions());
  SmallVector<int64_t> Dims(Reduce.getDimensions());
  if (N.Spans.empty()) {
    // A reduction in a kernel keeps a dimension, as those of Pallas do.
    SmallVector<int64_t> Shape(getShape(X));
    Shape.insert(Shape.begin(), 1);
    X = emitReshape(B, X, Shape);
    for (int64_t &Dim : Dims)
      ++Dim;
  }
  SmallVector<int64_t> Shape = getSizes(N.Spans);
  Value Neutral = emitSplat(
      B, VectorType::get(getStoredShape(Shape), getRegisterType(N.Tensor)),
      getNeutral(N.Op, N.Tensor));
  Value Share = emitReshape(
      B,
      vector::MultiDimReductionOp::create(B, getKind(Reduce), X, Neutral, Dims),
      Shape);
  if (matchPattern(Start, m_Constant()))
    return Share;
  return emitElementwise(B, getSoleCombiner(Reduce.getBody()), {Start, Share});
}

Value StepEmitter::compute(const Node &N) {
  return TypeSwitch<Operation *, Value>(N.Op)
      .Case([&](ConstantOp Op) {
        return emitSplat(B, getType(N),
                         Op.getValue().getSplatValue<Attribute>());
      })
      .Case([&](IotaOp Op) { return emitPositions(N, Op.getIotaDimension()); })
      .Case([&](ReshapeOp) { return emitReshapeOf(N); })
      .Case([&](TransposeOp Op) {
        return tpu::TransposeOp::create(B, getType(N), getValue(N.Operands[0]),
                                        Op.getPermutation());
      })
      .Case([&](ConcatenateOp Op) { return emitConcatenate(N, Op); })
      .Case([&](BroadcastOp Op) { return emitBroadcastInDim(N, Op); })
      .Case([&](ReverseOp Op) { return emitReverse(N, Op); })
      .Case([&](SliceOp Op) { return emitSlice(N, Op); })
      .Case([&](DynamicSliceOp Op) { return emitDynamicSlice(N, Op); })
      .Case([&](PadOp Op) { return emitPad(N, Op); })
      .Case([&](CustomCallOp) {
        Value Words = getValue(N.Operands[0]), At = getValue(N.Operands[1]);
        return tpu::DynamicGatherOp::create(B, getType(N), Words, At,
                                            int32_t(N.Spans.size() - 1));
      })
      .Case<ReduceOp, DotGeneralOp>([&](Operation *Op) {
        return accumulate(N,
                          emitSplat(B, getType(N), getNeutral(Op, N.Tensor)));
      })
      .Default([&](Operation *Op) {
        return emitElementwise(
            B, Op, llvm::map_to_vector(N.Operands, [&](unsigned Index) {
              return getValue(Index);
            }));
      });
}

/// Whether this is the first step of \p Loops, or the last. Any visit may be
/// the last.
Value StepEmitter::isAtEdge(LoopSet Loops, bool End) {
  Value All = emitSplat(B, B.getI1Type(), 1);
  if (Plan.isRagged()) {
    Loops &= ~(LoopSet(1) << Plan.getRootRank());
    All = End ? All : Step.Current.IsFirst;
  }
  for (auto [Index, L, Counter] : llvm::enumerate(Plan.Loops, Step.Counters))
    if (Loops >> Index & 1)
      All = B.createOrFold<arith::AndIOp>(compare(arith::CmpIPredicate::eq,
                                                  Counter,
                                                  End ? L.getTrips() - 1 : 0),
                                          All);
  return All;
}

/// Whether all that waits for \p Loops is a product and a few elementwise
/// operations, which take no time beside it.
static bool hasLightEnding(const Tiling &Plan, LoopSet Loops) {
  constexpr int MaxLightOperations = 4;
  int Count = 0;
  return llvm::all_of(Plan.Nodes, [&](const Node &N) {
    if (!(N.Awaits & Loops))
      return true;
    return N.Sums
               ? !isa<ReduceOp>(N.Op)
               : N.Op->hasTrait<Elementwise>() && ++Count <= MaxLightOperations;
  });
}

/// Each step may write the outputs, since only the last one's leave VMEM.
void StepEmitter::finishOutputs(LoopSet Loops, ValueRange Totals) {
  OpBuilder::InsertionGuard Guard(B);
  SmallVector<Value> Outside = Values, BuffersOutside = Buffers;
  Value IsLast = isAtEdge(Loops, /*End=*/true);
  if (!hasLightEnding(Plan, Loops) && !matchPattern(IsLast, m_One())) {
    B.setInsertionPointToStart(scf::IfOp::create(B, IsLast).thenBlock());
    llvm::fill(Values, Value());
    llvm::fill(Buffers, Value());
    auto Total = Totals.begin();
    for (auto [Known, N] : llvm::zip(Values, Plan.Nodes))
      if (N.Sums)
        Known = emitLoad(B, *Total++, getSizes(N.Spans));
  }
  Awaited = Loops;
  for (auto [Index, N] : llvm::enumerate(Plan.Nodes))
    if (N.Port && N.Awaits == Loops)
      setValue(Index, getValue(Index));
  Values = std::move(Outside);
  Buffers = std::move(BuffersOutside);
}

void StepEmitter::emit(ValueRange Totals) {
  auto Total = Totals.begin();
  llvm::SmallSetVector<LoopSet, 2> Endings;
  for (auto [Index, N] : llvm::enumerate(Plan.Nodes)) {
    if (N.Sums) {
      B.setLoc(N.Op->getLoc());
      Value Start = arith::SelectOp::create(
          B, isAtEdge(N.Sums, /*End=*/false),
          emitSplat(B, getType(N), getNeutral(N.Op, N.Tensor)),
          emitLoad(B, *Total, getSizes(N.Spans)));
      Values[Index] = accumulate(N, Start);
      emitStore(B, Values[Index], *Total++);
    }
    if (N.Op && N.Port && N.Awaits)
      Endings.insert(N.Awaits);
    else if (N.Op && N.Port)
      getValue(Index);
  }
  for (LoopSet Loops : Endings)
    finishOutputs(Loops, Totals);
}

void emitStep(KernelBuilder &B, const GridStep &Step, ValueRange Totals,
              function_ref<void(const Node &, Value)> Finish) {
  StepEmitter(B, Step, Finish).emit(Totals);
}

} // namespace tile::stablehlo
