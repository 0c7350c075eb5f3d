//===- Pipelines.cpp - The order of the MLIR passes -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Driver/Pipelines.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Conversion/NestsToRegisters/Passes.h"
#include "tile/Conversion/ProgramToLLVM/Passes.h"
#include "tile/Conversion/ReferenceToAddress/Passes.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Conversion/StableHLOToKernels/Passes.h"
#include "tile/Conversion/VectorToNests/Passes.h"
#include "tile/Dialect/Nest/Passes.h"
#include "tile/Import/Passes.h"

using namespace mlir;

static void buildNestPipeline(OpPassManager &Passes) {
  Passes.addPass(tile::createSinkFillsPass());
  Passes.addPass(tile::createMergeRowsPass());
  Passes.addPass(tile::createExpandMatrixUnitOpsPass());
  Passes.addPass(tile::createVectorToNestsPass());
  Passes.addPass(tile::createFuseNestsPass());
  Passes.addPass(tile::createPipelineNestsPass());
}

static void buildVectorPipeline(OpPassManager &Passes) {
  buildNestPipeline(Passes);
  Passes.addPass(tile::createNestsToRegistersPass());
}

void tile::registerPasses() {
  registerTransformsPasses();
  registerVectorToNestsPasses();
  registerNestPasses();
  registerNestsToRegistersPasses();
  PassPipelineRegistration<>("tile-vector-to-registers",
                             "Turn n-D vectors into loops over registers",
                             buildVectorPipeline);
  registerStableHLOPasses();
  registerPass(createImportKernelsPass);
  registerStableHLOToKernelsPasses();
  PassPipelineRegistration<>("stablehlo-pipeline",
                             "Lower a whole program to kernels",
                             [](OpPassManager &Passes) {
                               buildStableHLOPipeline(Passes);
                               Passes.addPass(createStableHLOToKernelsPass());
                             });
  registerKernelToLoopsPasses();
  registerProgramToLLVMPasses();
  registerReferenceToAddressPasses();
  PassPipelineRegistration<>("tile-lower",
                             "Lower a program to the LLVM dialect",
                             [](OpPassManager &Passes) {
                               buildPlanningPipeline(Passes, /*Frugal=*/false);
                               buildEmissionPipeline(Passes);
                             });
}

void tile::buildStableHLOPipeline(OpPassManager &Passes) {
  Passes.addPass(createFlattenProgramPass());
  Passes.addPass(createRefineShapesPass());
  Passes.addPass(createPadBoundedShapesPass());
  Passes.addPass(createLowerQuantizedPass());
  Passes.addPass(createExpandCollectivesPass());
  Passes.addPass(createExpandAlgorithmsPass());
  Passes.addPass(createSplitComplexPass());
  Passes.addPass(createDecomposePass());
  Passes.addPass(createCSEPass());
  Passes.addPass(createSplitWideNumbersPass());
  Passes.addPass(createDecomposePass());
  Passes.addPass(createCSEPass());
  // The order of a product's result bears on that of its operands.
  for (int Round = 0; Round != 2; ++Round) {
    Passes.addPass(createOrderDimensionsPass());
    Passes.addPass(createDecomposePass());
    Passes.addPass(createCSEPass());
  }
  Passes.addPass(createTreeReductionsPass());
  Passes.addPass(createImportKernelsPass());
}

void tile::buildPlanningPipeline(OpPassManager &Passes, bool Frugal) {
  Passes.addPass(createWrapBareKernelPass());
  Passes.addPass(createPrepareKernelsPass());
  Passes.addPass(createDivideCoresPass());
  Passes.addPass(createWatchKernelsPass());
  Passes.addPass(createExpandOperationsPass());
  Passes.addPass(createDefineArithmeticPass());
  if (Frugal)
    Passes.addPass(createCompactWindowsPass());
  Passes.addPass(createCSEPass());
  Passes.addPass(createGridToLoopsPass({Frugal}));
  Passes.addPass(createSimplifyIndicesPass());
  Passes.addPass(createCSEPass());
  Passes.addPass(createCheckBoundsPass());

  Passes.addPass(createLowerDebugPrintsPass());
  Passes.addPass(createWatchStagedCopiesPass());
  Passes.addPass(createCopyIrregularViewsPass());
  Passes.addPass(createLowerDMAPass());
  Passes.addPass(createFoldReferencesPass());
  Passes.addPass(createVectorizeScalarsPass());
  Passes.addPass(createFoldSlicesPass());
  Passes.addPass(createCSEPass());
  Passes.addPass(createReuseLoadsPass());
  Passes.addPass(createCSEPass());
  Passes.addPass(createCompleteProductsPass());
  Passes.addPass(createMergePiecesPass());
  Passes.addPass(createCSEPass());
  buildNestPipeline(Passes);
}

void tile::buildEmissionPipeline(OpPassManager &Passes) {
  Passes.addPass(createNestsToRegistersPass());
  Passes.addPass(createPlanMemoryPass());
  Passes.addPass(createLowerWatchesPass());
  Passes.addPass(createConvertToLLVMPass());
}
