//===- CostModel.cpp - The memory and time of kernels ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CostModel.h"
#include "Pieces.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/StableHLOToKernels/Capabilities.h"
#include "tile/Cost/Costs.h"
#include "tile/Cost/Timetable.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/Machine.h"

using namespace mlir;

namespace tile::stablehlo {

static int64_t getVMEMBytes(MLIRContext *Context) {
  return getMachine(Context).getGeneration().getMemoryBytes(VMEM);
}

static unsigned getBits(Type Tensor) {
  return tpu::getStorageBits(getElementTypeOrSelf(Tensor));
}

int64_t countRegisters(ArrayRef<int64_t> Shape) {
  if (Shape.size() < 2)
    return llvm::divideCeil(llvm::product_of(Shape), NumWords);
  return llvm::product_of(Shape.drop_back(2)) *
         llvm::divideCeil(Shape.end()[-2], NumSublanes) *
         llvm::divideCeil(Shape.back(), NumLanes);
}

int64_t getBytes(Type Tensor, ArrayRef<int64_t> Shape) {
  // A 64-bit tensor will be two of words.
  return TiledLayout::forScratch(Shape, std::min(getBits(Tensor), 32U),
                                 getTilingRules(Tensor.getContext()))
      .getSizeInBytes();
}

int64_t getBytes(Value Tensor) {
  return getBytes(Tensor.getType(), getShape(Tensor));
}

bool isSmall(Value Tensor) {
  return !isEmpty(Tensor) && getBytes(Tensor) <= Tuning::SmallBytes;
}

int64_t getKernelBytes(MLIRContext *Context) {
  return getVMEMBytes(Context) / 8 * Tuning::KernelEighths;
}

int64_t getResidentBytes(MLIRContext *Context) {
  return getVMEMBytes(Context) / 8 * Tuning::ResidentEighths;
}

int64_t getTableBytes(MLIRContext *Context) {
  return getVMEMBytes(Context) / Tuning::TableShare;
}

int64_t getAlignment(Value Tensor, size_t Dim) {
  size_t Rank = getRank(Tensor);
  int64_t Packing = 32 / std::min(getBits(Tensor.getType()), 32U);
  if (Rank == 1)
    return NumLanes * Packing *
           getTilingRules(Tensor.getContext()).MinTileSublanes;
  if (Dim + 2 < Rank)
    return 1;
  return Dim + 1 == Rank ? NumLanes : NumSublanes * Packing;
}

/// Whether \p Op needs its operands and its result in memory.
static bool breaksStrips(Operation *Op) {
  if (auto Reshape = dyn_cast_if_present<ReshapeOp>(Op))
    return getShape(Reshape).take_back() !=
           getShape(Reshape.getOperand()).take_back();
  return Op && !Op->hasTrait<Elementwise>() &&
         !isa<ConstantOp, IotaOp, BroadcastOp>(Op);
}

static auto getPorts(const Tiling &Plan) {
  return llvm::concat<const Port>(Plan.Inputs, Plan.Outputs);
}

/// The steps in which a piece is new, since a loop that moves it has advanced.
static double countChanges(const Tiling &Plan, const Piece &Spans) {
  int Innermost = Span::NoLoop, Visits = Plan.getRootRank();
  bool FollowsOuter = false;
  for (const Span &S : Spans) {
    Innermost = std::max(Innermost, S.Loop);
    FollowsOuter |= S.Loop == Visits - 1;
  }
  // Visits take rows and groups both in order.
  if (Innermost == Visits && !FollowsOuter && Plan.isRagged())
    return double(Plan.countSteps(Visits - 1)) * Plan.Loops[Visits].getTrips();
  return Plan.countSteps(Innermost + 1);
}

/// A piece that may stick out of its tensor needs a block of its own.
static void findPortsInPlace(Tiling &Plan, const Surroundings &Around) {
  for (Port &P : llvm::concat<Port>(Plan.Inputs, Plan.Outputs))
    P.IsInPlace = P.Spans.empty() || Around.IsInVMEM(P.Tensor);
  for (const Node &N : Plan.Nodes) {
    if (!N.Port)
      continue;
    for (auto [S, Extent] : llvm::zip(N.Spans, getShape(N.Tensor)))
      if (auto [First, Last] = Plan.getStarts(S);
          First < 0 || Last + S.Size > Extent)
        (N.Op ? Plan.Outputs : Plan.Inputs)[*N.Port].IsInPlace = false;
  }
}

/// Whether \p N takes its first operand as that is computed.
static bool streamsOperand(const Tiling &Plan, const Node &N) {
  if (isa<DotGeneralOp>(N.Op))
    return N.Spans.back().Size <= NumLanes &&
           getSummedDim(N.Op, 0) + 1 ==
               std::ssize(Plan.Nodes[N.Operands[0]].Spans);
  return isa<ReduceOp>(N.Op);
}

static int64_t countBytes(const Tiling &Plan) {
  int64_t Blocks = 0, InPlace = 0;
  for (const Port &P : getPorts(Plan))
    (P.IsInPlace ? InPlace : Blocks) +=
        getBytes(P.Tensor.getType(), getSizes(P.Spans)) *
        (!P.IsInPlace && countChanges(Plan, P.Spans) > 1 ? 2 : 1);
  // Not all that may be in VMEM can be there at once. The rest needs blocks.
  int64_t Likely = getResidentBytes(Plan.Outputs[0].Tensor.getContext()) / 2;
  int64_t Bytes = Blocks + std::max<int64_t>(InPlace - Likely, 0);
  SmallVector<unsigned> Users(Plan.Nodes.size());
  for (const Node &N : Plan.Nodes)
    for (unsigned Operand : N.Operands)
      ++Users[Operand];
  SmallVector<bool> Held(Plan.Nodes.size());
  for (size_t Index : llvm::reverse(llvm::seq(Plan.Nodes.size()))) {
    const Node &N = Plan.Nodes[Index];
    for (unsigned Operand : N.Operands)
      Held[Operand] |= breaksStrips(N.Op) &&
                       (Users[Operand] > 1 || Operand != N.Operands[0] ||
                        !streamsOperand(Plan, N));
    if (N.Op && (Held[Index] || breaksStrips(N.Op)))
      Bytes +=
          countRegisters(getSizes(N.Spans)) * RegisterBytes * (N.Sums ? 2 : 1);
  }
  return Bytes;
}

static bool isProduct(Operation *Op) {
  return isa<DotGeneralOp, chlo::RaggedDotOp>(Op);
}

/// Whether \p Op takes dozens of instructions for each register.
static bool isExpanded(Operation *Op) {
  return isa<SinOp, CosOp, TanOp, PowOp, Atan2Op, RemOp, Log1pOp, Expm1Op,
             CbrtOp>(Op) ||
         isa<chlo::ChloDialect>(Op->getDialect());
}

double getWeight(Operation *Op) {
  if (isa<ConstantOp, BroadcastOp>(Op))
    return 0;
  if (isProduct(Op) || isa<ReduceOp>(Op))
    return 1.5;
  if (isa<ExpOp, LogOp, DivOp, SqrtOp, RsqrtOp, TanhOp, LogisticOp>(Op))
    return cost::Transcendental + cost::Selection;
  if (isExpanded(Op))
    return cost::Expansion;
  if (isCallOf(Op, TakeCall))
    return 8.0 * llvm::divideCeil(getShape(Op->getOperand(0)).back(), NumLanes);
  if (isa<ConcatenateOp>(Op))
    return 2 * Op->getNumOperands();
  return breaksStrips(Op) ? 3 : 1;
}

static SmallVector<int64_t> getBatchSizes(const Node &Dot) {
  SmallVector<int64_t> Sizes = getSizes(Dot.Spans);
  auto Plain = dyn_cast<DotGeneralOp>(Dot.Op);
  Sizes.truncate(
      Plain ? Plain.getDotDimensionNumbers().getLhsBatchingDimensions().size()
            : 0);
  return Sizes;
}

static double getMatrixCycles(const Tiling &Plan, const Node &Dot) {
  Costs Model(getMachine(Dot.Op->getContext()));
  const Node &Lhs = Plan.Nodes[Dot.Operands[0]];
  SmallVector<int64_t> Shape = getSizes(Dot.Spans);
  int64_t Batch = llvm::product_of(getBatchSizes(Dot));
  int64_t Rows = llvm::product_of(Shape) / Batch / Shape.back();
  double Cycles = Model.getProductCycles(
      Batch, Rows, Shape.back(),
      llvm::product_of(getSizes(Lhs.Spans)) / Batch / Rows,
      getSummedDim(Dot.Op, 1) + 1 == getRank(Dot.Op->getOperand(1)));

  // The units take only the right operand transposed, and wait for the left.
  int64_t Summed = getSummedDim(Dot.Op, 0);
  if (auto Transpose = dyn_cast_if_present<TransposeOp>(Lhs.Op))
    Summed = Transpose.getPermutation()[Summed];
  if (Summed + 1 != std::ssize(Lhs.Spans))
    Cycles += Model.getTransposeCycles(countRegisters(getSizes(Lhs.Spans)));
  return Cycles;
}

/// The share of the steps in which the block of \p P meets its tensor.
static double getShareInside(const Tiling &Plan, const Port &P) {
  double Share = 1;
  for (auto [S, Extent] : llvm::zip(P.Spans, getShape(P.Tensor))) {
    auto [First, Last] = Plan.getStarts(S);
    if (S.moves() && !S.Shift)
      Share *= std::min(1.0, double(Extent + S.Size) / (Last - First + S.Size));
  }
  return Share;
}

/// The cycles in which HBM moves one block of \p P.
static double getBlockCycles(const Port &P) {
  const Machine &Target = getMachine(P.Tensor.getContext());
  double Bytes = getBytes(P.Tensor.getType(), getSizes(P.Spans));
  if (P.Spans.size() > 1)
    Bytes *= double(getNarrowRowBytes(Target, P.Spans.back().Size)) / RowBytes;
  return Costs(Target).getTransferCycles(Bytes);
}

/// Whether \p Op waits for the cross-lane unit in a loop of its own.
static bool movesLanes(Operation *Op) {
  if (auto Turn = dyn_cast<TransposeOp>(Op))
    return getRank(Turn) > 1 &&
           Turn.getPermutation().back() + 1 != getRank(Turn);
  auto Slice = dyn_cast<SliceOp>(Op);
  return Slice && getRank(Slice) > 1 &&
         (Slice.getStrides().back() > 1 ||
          Slice.getStartIndices().back() % NumLanes != 0);
}

/// The cycles of one step's work on the core.
static double getStepCycles(const Tiling &Plan, const Costs &Model) {
  double Vector = 0, Matrix = 0, Latency = Tuning::StepCycles;
  // A reshape of the lanes has loops of its own.
  double Alone = 0;
  int Products = 0;
  for (const Node &N : Plan.Nodes) {
    double Registers = countRegisters(getSizes(N.Spans));
    // Loads and stores have slots of their own, but fewer.
    if (N.Port)
      Vector += Registers * (N.Op ? 1 : 0.25);
    if (!N.Op)
      continue;
    if (isProduct(N.Op)) {
      Matrix += getMatrixCycles(Plan, N);
      // Steps load, add to and store what the units could sum for nothing.
      if (N.Sums && Model.getPipelineMachine().HasAccumulators)
        Vector += 3 * Registers;
      // A pipeline takes longer to fill for each product after the first.
      Latency += Products++ ? Tuning::ChainedProductCycles : 0;
    }
    if (auto Reduce = dyn_cast<ReduceOp>(N.Op)) {
      const Piece &Terms = Plan.Nodes[N.Operands[0]].Spans;
      if (Reduce.getDimensions().back() + 1 == std::ssize(Terms)) {
        Vector +=
            2.0 * Model.getCrossLane() *
            llvm::divideCeil(llvm::product_of(getSizes(N.Spans)), NumSublanes);
        Latency += Model.getCrossLaneLatency();
      }
      Registers = countRegisters(getSizes(Terms));
    }
    // What has more padding is read or written whole.
    bool Moves = isa<ReshapeOp, TransposeOp>(N.Op) && breaksStrips(N.Op);
    // A transpose that keeps the lanes only changes where a reshape puts rows.
    if (auto Turn = dyn_cast<TransposeOp>(N.Op);
        Turn && Turn.getPermutation().back() + 1 == std::ssize(N.Spans) &&
        isa_and_present<ReshapeOp>(Plan.Nodes[N.Operands[0]].Op) &&
        breaksStrips(Plan.Nodes[N.Operands[0]].Op))
      continue;
    if (Moves)
      Registers += countRegisters(getSizes(Plan.Nodes[N.Operands[0]].Spans));
    if (movesLanes(N.Op))
      Latency += Model.getCrossLaneLatency();
    (Moves && isa<ReshapeOp>(N.Op) ? Alone : Vector) +=
        Registers * getWeight(N.Op);
  }
  // The units mostly work at the same time.
  Vector = Model.getVectorCycles(Vector);
  return std::max(Matrix, Vector) + std::min(Matrix, Vector) / 16 +
         Model.getVectorCycles(Alone) + Latency;
}

LogicalResult estimate(Tiling &Plan, const Surroundings &Around) {
  MLIRContext *Context = Plan.Outputs.front().Tensor.getContext();
  // This comes first, so that no product of sizes overflows below.
  if (Plan.countSteps() > INT32_MAX ||
      llvm::any_of(Plan.Nodes, [](const Node &N) {
        return llvm::product_of(getSizes(N.Spans), 1.0) > INT32_MAX;
      }))
    return failure();
  findPortsInPlace(Plan, Around);
  Plan.Bytes = countBytes(Plan);

  Costs Model(getMachine(Context));
  double Steps = Plan.countSteps(),
         Compute = Steps * getStepCycles(Plan, Model);
  double StartUp = Model.getCopyStartUp(/*WritesHBM=*/false);
  double Transfer = 0, Held = 0, Waits = 0, First = 0, Last = 0;
  for (auto [Number, P] : llvm::enumerate(getPorts(Plan))) {
    bool IsInVMEM = P.Spans.empty() || Around.IsInVMEM(P.Tensor);
    // VMEM is not free either: the tensor may have to give way to another.
    if (IsInVMEM)
      Held += Model.getTransferCycles(getBytes(P.Tensor)) / 8;
    if (P.IsInPlace)
      continue;
    double Changes = countChanges(Plan, P.Spans);
    double Cycles = getBlockCycles(P) / (IsInVMEM ? 8 : 1);
    Transfer += Cycles * Changes * getShareInside(Plan, P);
    Waits = std::max(Waits, (Changes - 1) * StartUp);
    double &Exposed = Number < Plan.Inputs.size() ? First : Last;
    Exposed = std::max(Exposed, StartUp) + Cycles;
    if (isCallOf(P.Tensor.getDefiningOp(), RowsCall))
      Compute += Changes * P.Spans[0].Size * Tuning::ListedRowCycles;
  }
  // Nothing overlaps the first block's arrival or the last one's departure, and
  // a step that is shorter than a DMA's start-up waits for it. Hidden work
  // costs a little, to break ties.
  double Between = std::max(0.0, Transfer - First - Last +
                                     StartUp * ((First > 0) + (Last > 0)));
  double Step = Compute / Steps;
  Plan.Cycles = std::max(0.0, First - Around.HeadStart) + Last + Step + Held +
                std::max({Between, Compute - Step, Waits}) + Transfer / 64 +
                Compute / 16 + Steps * Tuning::StepCycles / 4;
  Plan.Lull = std::max(0.0, Step - (Steps > 1 ? Last : 0));
  return success();
}

} // namespace tile::stablehlo
