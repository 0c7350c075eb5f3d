//===- Launches.cpp - From a fusion to its launch -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launches.h"
#include "CostModel.h"
#include "GridKernel.h"
#include "KernelBody.h"
#include "Lookups.h"
#include "Pieces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Slice.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Support/Trace.h"

#define DEBUG_TYPE "stablehlo-to-kernels"

using namespace mlir;

namespace tile::stablehlo {

static bool isListed(Value Tensor) {
  return isCallOf(Tensor.getDefiningOp(), RowsCall);
}

static bool isInLine(const Tiling &Plan) {
  return Plan.countSteps() == 1 && !Plan.isRagged() &&
         llvm::all_of(llvm::concat<const Port>(Plan.Inputs, Plan.Outputs),
                      std::mem_fn(&Port::IsInPlace));
}

SetVector<Value> Launcher::findEarlyArguments(Block &Entry) const {
  SetVector<Value> Found;
  int64_t Room = Fusions.getResidentRoom() / Tuning::EarlyArgumentShare;
  for (Operation &Op : Entry) {
    const Fusion *F = Fusions.lookup(&Op);
    if (!F || !isInLine(F->Plan))
      continue;
    for (Value Tensor : Op.getOperands())
      if (isa<BlockArgument>(Tensor) && !isScalar(Tensor) && isSmall(Tensor) &&
          getBytes(Tensor) <= Room && Found.insert(Tensor))
        Room -= getBytes(Tensor);
  }
  return Found;
}

/// A fusion of small tensors has no grid, so its code goes straight in line.
void Launcher::lowerInLine(const Tiling &Plan) {
  Places.stage(llvm::map_to_vector(Plan.Inputs, std::mem_fn(&Port::Tensor)));
  GridStep Step(Plan);
  for (auto [Input, P] : llvm::zip(Step.Inputs, Plan.Inputs))
    Input = isScalar(P.Tensor) ? Places.getHome(P.Tensor)
                               : Places.getInVMEM(P.Tensor);
  emitStep(B, Step, /*Totals=*/{}, [&](const Node &N, Value Computed) {
    Value Result = N.Tensor;
    if (isScalar(Result))
      Places.borrow(Result, Computed);
    else
      Places.produce(Result,
                     [&](Value Buffer) { emitStore(B, Computed, Buffer); });
  });
}

Launcher::Homes Launcher::placeInputs(const Fusion &F) {
  Homes Known;
  for (Operation *Op : F.Ops)
    for (Value Tensor : Op->getOperands()) {
      Operation *Maker = Tensor.getDefiningOp();
      if (F.Ops.contains(Maker) || Known.contains(Tensor))
        continue;
      Known[Tensor] =
          isListed(Tensor)
              ? emitListedRows(B, Places.getNearest(Maker->getOperand(0)),
                               Places.getInVMEM(Maker->getOperand(1)), Tensor)
              : Places.getNearest(Tensor);
    }
  return Known;
}

Value Launcher::placeOutput(const Fusion &F, Value Tensor) {
  if (isScalar(Tensor))
    return Places.createInVMEM(Tensor);
  for (Operation *User : Tensor.getUsers())
    if (auto Update = dyn_cast<DynamicUpdateSliceOp>(User);
        Update && Fusions.lookup(User) == &F)
      return emitMatrices(
          B, Places.inherit(Update, Update.getOperand(), F.getRoot()),
          Places.getOffsets(Update.getStartIndices(), Update, Tensor),
          getShape(Tensor));
  // It may yet take the place of an input.
  if (Value Before = Places.findPredecessor(Tensor, F.getRoot()))
    return Places.getHome(Before);
  return Places.allocate(Tensor);
}

/// An output can replace an input whose blocks are all its own.
void Launcher::overwriteInputs(const Fusion &F, const Tiling &Plan,
                               Homes &Known) {
  for (const Port &Output : Plan.Outputs) {
    Value Before = Places.findPredecessor(Output.Tensor, F.getRoot());
    if (!Before || Known[Output.Tensor] != Places.getHome(Before))
      continue;
    bool IsSafe =
        !Output.Spans.empty() && llvm::all_of(Plan.Inputs, [&](const Port &P) {
          return !isListed(P.Tensor) &&
                 (P.Tensor != Before || P.Spans == Output.Spans);
        });
    Value &Home = Known[Output.Tensor];
    Home = IsSafe ? Home : Places.createInHBM(Output.Tensor);
    Places.occupy(Output.Tensor, Home);
  }
}

func::FuncOp Launcher::getKernel(const Fusion &F, const Tiling &Plan,
                                 const Surroundings &Around,
                                 ArrayRef<unsigned> Kept) {
  Signature Key = getSignature(F.Ops, Plan, Around);
  for (const Loop &L : Plan.Loops)
    Key.push_back(L.Block);
  // Reports must not charge one line of Python for the work of another.
  for (Operation *Op : F.Ops)
    if (SourcePosition Line(Op->getLoc()); Line.Innermost != Line.Outermost)
      Key.push_back(uintptr_t(Line.Innermost.getAsOpaquePointer()));
  llvm::append_range(Key, Kept);
  func::FuncOp &Kernel = Kernels[Key];
  bool IsCalled = Kernel || Kernels.size() > Tuning::MaxInlinedKernels;
  if (!Kernel)
    Kernel = buildGridKernel(Plan, Kept, Symbols);
  if (IsCalled)
    Kernel->setAttr(tpu::attr::Shared, B.getUnitAttr());
  return Kernel;
}

/// The scalars reach the second core through HBM.
void Launcher::launchForScalars(const Tiling &Plan,
                                MutableArrayRef<Value> Outputs,
                                function_ref<void()> Launch) {
  SmallVector<Value> Shared(Outputs);
  for (auto [P, Buffer] : llvm::zip(Plan.Outputs, Shared))
    if (isScalar(P.Tensor))
      Buffer = Places.createInHBM(P.Tensor);
  emitOnFirstCore(B, [&] {
    Launch();
    for (auto [P, Own, Buffer] : llvm::zip(Plan.Outputs, Outputs, Shared))
      if (isScalar(P.Tensor))
        Places.copy(emitLoad(B, Own, {}), Buffer);
  });
  llvm::copy(Shared, Outputs.begin());
}

void Launcher::launch(const Fusion &F, const Tiling &Plan,
                      const Surroundings &Around, const Homes &Known) {
  SmallVector<Value> Grid, Inputs, Scalars;
  if (Plan.isRagged()) {
    Inputs.push_back(memref::AllocaOp::create(B, getVisitListType(Plan)));
    Value Sizes = Known.lookup(Plan.Anchors.front().Op->getOperand(2));
    Grid.push_back(emitVisitList(B, Plan, Sizes, Inputs.front()));
  }
  auto Outputs = llvm::map_to_vector(
      Plan.Outputs, [&](const Port &P) { return Known.lookup(P.Tensor); });
  SmallVector<unsigned> Kept;
  for (auto [Index, P] : llvm::enumerate(Plan.Inputs)) {
    (isScalar(P.Tensor) ? Scalars : Inputs).push_back(Known.lookup(P.Tensor));
    if (P.IsInPlace || isListed(P.Tensor) || !takesTurns(Plan, P))
      continue;
    if (Value Copy = Places.keep(P.Tensor, F.getRoot())) {
      Kept.push_back(Index);
      Outputs.push_back(Copy);
    }
  }
  auto Launch = [&] {
    Latest =
        tpu::LaunchOp::create(B, getKernel(F, Plan, Around, Kept).getName(),
                              Grid, Inputs, Outputs, Scalars);
  };
  if (Places.hasTwoCores() && llvm::any_of(Outputs, isInVMEM))
    launchForScalars(Plan, Outputs, Launch);
  else
    Launch();
  LatestLull = Plan.Lull;
  int64_t Spare = Fusions.getKernelRoom() + Fusions.getResidentRoom() -
                  Places.Now.ResidentBytes - Plan.Bytes;
  Latest->setAttr(tpu::attr::SpareBytes,
                  B.getI64IntegerAttr(std::max<int64_t>(Spare, 0)));
  for (auto [P, Buffer] : llvm::zip(Plan.Outputs, Outputs))
    if (isScalar(P.Tensor))
      Places.readScalar(P.Tensor, Buffer);
}

int64_t Launcher::findHeadStart() const {
  for (Operation &Op : llvm::reverse(*B.getInsertionBlock())) {
    // Rounding lets the layers of a model agree on their blocks.
    if (&Op == Latest)
      return llvm::bit_floor<uint64_t>(LatestLull);
    if (!isPure(&Op) && !isa<memref::AllocOp, memref::AllocaOp>(Op))
      break;
  }
  return 0;
}

void Launcher::lower(const Fusion &F) {
  Surroundings Around{Fusions.getKernelRoom(), [](Value Tensor) {
                        return isSmall(Tensor) && !isListed(Tensor);
                      }};
  Tiling Plan = restoreTiling(F.Ops, F.Plan, Around);
  if (isInLine(Plan))
    return lowerInLine(Plan);

  Homes Known = placeInputs(F);
  // Each core must get what the other computes.
  SmallVector<std::pair<Value, Value>> Copies;
  for (const Port &P : Plan.Outputs) {
    Places.share(P.Tensor);
    Value &Buffer = Known[P.Tensor] = placeOutput(F, P.Tensor);
    if (Places.hasTwoCores() && isInVMEM(Buffer) && !isScalar(P.Tensor)) {
      Value Shared = Places.createInHBM(P.Tensor);
      Copies.emplace_back(Shared, std::exchange(Buffer, Shared));
    }
  }
  Around.IsInVMEM = [&](Value Tensor) {
    return !isListed(Tensor) && isInVMEM(Known.lookup(Tensor));
  };
  Around.HeadStart = findHeadStart();
  Plan = Tilings.tune(F.Ops, Plan, Around);
  TILE_TRACE("the kernel of {0} has {1} operations, and blocks of {2:$[x]} in "
             "{3} steps: about {4:F0} cycles",
             formatLine(F.getRoot()->getLoc()), F.Ops.size(),
             llvm::map_range(Plan.Loops, std::mem_fn(&Loop::Block)),
             Plan.countSteps(), Plan.Cycles);
  overwriteInputs(F, Plan, Known);
  launch(F, Plan, Around, Known);
  Places.copyAll(Copies);
}

} // namespace tile::stablehlo
