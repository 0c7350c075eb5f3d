//===- Pipeline.cpp - The order of the passes -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "tile/Conversion/StableHLO/Passes.h"

void tile::buildStableHLOPipeline(mlir::OpPassManager &Passes) {
  Passes.addPass(createFlattenProgramPass());
  Passes.addPass(createRefineShapesPass());
  Passes.addPass(createPadBoundedShapesPass());
  Passes.addPass(createDecomposePass());
  Passes.addPass(createSplitWideIntegersPass());
  Passes.addPass(createDecomposePass());
  Passes.addPass(mlir::createCSEPass());
  Passes.addPass(createTreeReductionsPass());
  Passes.addPass(createStableHLOToKernelsPass());
}
