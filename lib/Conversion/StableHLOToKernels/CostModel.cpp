//===- CostModel.cpp - The memory and time of kernels ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CostModel.h"
#include "Pieces.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Cost/Costs.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/TPU/TPU.h"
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

/// The registers that hold an array, with \p Packing elements in a word.
static int64_t countRegisters(ArrayRef<int64_t> Shape, int64_t Packing = 1) {
  if (Shape.size() < 2)
    return llvm::divideCeil(llvm::product_of(Shape), NumWords * Packing);
  return llvm::product_of(Shape.drop_back(2)) *
         llvm::divideCeil(Shape.end()[-2], NumSublanes * Packing) *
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

int64_t getSmallBytes(MLIRContext *Context) {
  return getVMEMBytes(Context) / Tuning::SmallShare;
}

bool isSmall(Value Tensor) {
  return !isEmpty(Tensor) &&
         getBytes(Tensor) <= getSmallBytes(Tensor.getContext());
}

int64_t getResidentBudget(MLIRContext *Context) {
  return getVMEMBytes(Context) / Tuning::ResidentShare;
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
  int Innermost = Span::NoLoop;
  for (const Span &S : Spans)
    Innermost = std::max(Innermost, S.Loop);
  double Count = 1;
  for (const Loop &L : ArrayRef(Plan.Loops).take_front(Innermost + 1))
    Count *= L.getTrips();
  return Count;
}

static bool fitsInVMEM(const Tiling &Plan, int64_t Limit) {
  // This comes first, so that no product of sizes overflows below.
  for (const Node &N : Plan.Nodes)
    if (llvm::product_of(getSizes(N.Spans), 1.0) > INT32_MAX)
      return false;
  int64_t Bytes = 0;
  for (const Port &P : getPorts(Plan))
    Bytes += getBytes(P.Tensor.getType(), getSizes(P.Spans)) *
             (countChanges(Plan, P.Spans) > 1 ? 2 : 1);
  SmallVector<bool> Held(Plan.Nodes.size());
  for (size_t Index : llvm::reverse(llvm::seq(Plan.Nodes.size()))) {
    const Node &N = Plan.Nodes[Index];
    if (breaksStrips(N.Op))
      for (unsigned Operand : N.Operands)
        Held[Operand] = true;
    if (N.Op && (Held[Index] || breaksStrips(N.Op)))
      Bytes += countRegisters(getSizes(N.Spans)) * RegisterBytes *
               (N.Op == Plan.Anchor ? 2 : 1);
  }
  return Bytes <= Limit;
}

/// Roughly, the vector operations for each register that \p Op handles.
static double getWeight(Operation *Op) {
  if (isa<ConstantOp, BroadcastOp>(Op))
    return 0;
  if (isa<ExpOp, LogOp, DivOp, SqrtOp, RsqrtOp, TanhOp, LogisticOp>(Op))
    return cost::Transcendental + cost::Selection;
  if (isa<SinOp, CosOp, TanOp, PowOp, Atan2Op, RemOp, Log1pOp, Expm1Op, CbrtOp>(
          Op) ||
      isa<chlo::ChloDialect>(Op->getDialect()))
    return cost::Expansion;
  if (isa<DotGeneralOp>(Op))
    return 1;
  if (isa<ConcatenateOp>(Op))
    return 2 * Op->getNumOperands();
  return breaksStrips(Op) ? 4 : 1;
}

static double getMatrixCycles(const Tiling &Plan, const Node &Dot) {
  Costs Model(getMachine(Dot.Op->getContext()));
  DotDimsAttr Dims = cast<DotGeneralOp>(Dot.Op).getDotDimensionNumbers();
  SmallVector<int64_t> Shape = getSizes(Dot.Spans);
  int64_t Inner = 1;
  for (int64_t Dim : Dims.getLhsContractingDimensions())
    Inner *= Plan.Nodes[Dot.Operands[0]].Spans[Dim].Size;
  int64_t Batch = llvm::product_of(
      ArrayRef(Shape).take_front(Dims.getLhsBatchingDimensions().size()));
  double Cycles = Model.getProductCycles(
      Batch, llvm::product_of(Shape) / Batch / Shape.back(), Shape.back(),
      Inner);

  // The units take only the right operand transposed, and wait for the left.
  const Node &Lhs = Plan.Nodes[Dot.Operands[0]];
  int64_t Summed = Dims.getLhsContractingDimensions().back();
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

std::optional<double> estimateCycles(const Tiling &Plan) {
  MLIRContext *Context = Plan.Outputs.front().Tensor.getContext();
  if (Plan.countSteps() > INT32_MAX ||
      !fitsInVMEM(Plan, getVMEMBytes(Context) / Tuning::KernelShare))
    return std::nullopt;
  Costs Model(getMachine(Context));
  double Steps = Plan.countSteps();
  double Transfer = 0, FirstAndLast = 0, Vector = 0, Matrix = 0;
  for (const Port &P : getPorts(Plan)) {
    if (isSmall(P.Tensor))
      continue;
    double Cycles = Model.getTransferCycles(
        getBytes(P.Tensor.getType(), getSizes(P.Spans)));
    Transfer += Cycles * countChanges(Plan, P.Spans) * getShareInside(Plan, P);
    FirstAndLast += Cycles;
  }
  for (const Node &N : Plan.Nodes) {
    if (!N.Op)
      continue;
    if (isa<DotGeneralOp>(N.Op))
      Matrix += Steps * getMatrixCycles(Plan, N);
    const Node &Handled = isa<ReduceOp>(N.Op) ? Plan.Nodes[N.Operands[0]] : N;
    Vector += Model.getVectorCycles(
        Steps * countRegisters(getSizes(Handled.Spans)) * getWeight(N.Op));
  }
  // The units mostly work at the same time. Nothing overlaps the first block's
  // arrival or the last one's departure, and a step that is shorter than a
  // DMA's start-up waits for it. Hidden work costs a little, to break ties.
  double Compute = std::max(Matrix, Vector) + std::min(Matrix, Vector) / 32;
  double Waits = (Steps - 1) * Model.getCopyStartUp(/*WritesHBM=*/false);
  double Overlapped = std::max({Transfer, Compute, Waits});
  return Overlapped * (Steps - 1) / Steps + FirstAndLast + Compute / Steps +
         Transfer / 128 + Compute / 16 + Steps * Tuning::StepCycles;
}

} // namespace tile::stablehlo
