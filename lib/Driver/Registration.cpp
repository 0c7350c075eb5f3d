//===- Registration.cpp - Tile's dialects and passes ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Driver/Registration.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "tile/Conversion/KernelToLoops/Passes.h"
#include "tile/Conversion/ProgramToLLVM/Passes.h"
#include "tile/Conversion/ReferenceToAddress/Passes.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Conversion/VectorToRegisters/Passes.h"
#include "tile/Dialect/StableHLO/Dialect.h"
#include "tile/Dialect/TPU/TPU.h"

using namespace mlir;

void tile::registerDialects(DialectRegistry &Registry) {
  Registry
      .insert<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect,
              LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect,
              scf::SCFDialect, ub::UBDialect, vector::VectorDialect>();
  Registry.insert<tpu::TPUDialect>();
  registerStableHLODialects(Registry);
  func::registerInlinerExtension(Registry);
}

void tile::registerPasses() {
  registerTransformsPasses();
  registerVectorToRegistersPasses();
  registerStableHLOPasses();
  PassPipelineRegistration<>("stablehlo-pipeline",
                             "Lower a whole program to kernels",
                             buildStableHLOPipeline);
  registerKernelToLoopsPasses();
  registerProgramToLLVMPasses();
  registerReferenceToAddressPasses();
  PassPipelineRegistration<>("tile-lower",
                             "Lower a program to the LLVM dialect",
                             [](OpPassManager &Passes) {
                               buildLoweringPipeline(Passes, /*Frugal=*/false);
                             });
}

void tile::buildLoweringPipeline(OpPassManager &Passes, bool Frugal) {
  Passes.addPass(createWrapBareKernelPass());
  Passes.addPass(createPrepareKernelsPass());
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

  Passes.addPass(createVectorToRegistersPass());
  Passes.addPass(createPlanMemoryPass());
  Passes.addPass(createLowerWatchesPass());
  Passes.addPass(createConvertToLLVMPass());
}
