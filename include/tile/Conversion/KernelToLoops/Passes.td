//===- Passes.td - From kernels to loops -------------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_CONVERSION_KERNELTOLOOPS_PASSES_TD
#define TILE_CONVERSION_KERNELTOLOOPS_PASSES_TD

include "mlir/Pass/PassBase.td"

def WrapBareKernelPass : Pass<"tile-wrap-bare-kernel", "::mlir::ModuleOp"> {
  let summary = "Make a program of a module that holds only a Mosaic kernel";
  let description = [{
    The kernel's results are the operands at the end that it writes. An array
    is as large as the blocks that the grid visits.
  }];
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def PrepareKernelsPass : Pass<"tile-prepare-kernels", "::mlir::ModuleOp"> {
  let summary = "Refuse what a TensorCore cannot run, and dissolve scopes";
  let description = [{
    Named scopes move into locations, regions are inlined, and semaphores
    become allocations like any other.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::tile::tpu::TPUDialect"
  ];
}

def DivideCoresPass : Pass<"tile-divide-cores", "::mlir::ModuleOp"> {
  let summary = "Share a program out between the two cores of a device";
  let description = [{
    Both cores follow the program, each with its own VMEM. They divide the
    parallel steps of a launch, and the first does whatever else writes HBM.
    They meet before and after either.
  }];
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def WatchKernelsPass : Pass<"tile-watch-kernels", "::mlir::ModuleOp"> {
  let summary = "Watch the promises that users' kernels make";
  let description = [{
    Adds a watch for each `pl.multiple_of` that is not proved, and marks the
    accesses, copies and buffers that later passes must watch.
  }];
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def DefineArithmeticPass : Pass<"tile-define-arithmetic", "::mlir::ModuleOp"> {
  let summary = "Give the arithmetic that LLVM leaves open the meaning of JAX's";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExpandOperationsPass : Pass<"tile-expand-operations", "::mlir::ModuleOp"> {
  let summary = "Rewrite convolutions and other composite operations";
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::math::MathDialect",
    "::mlir::vector::VectorDialect", "::tile::tpu::TPUDialect"
  ];
}

def CompactWindowsPass : Pass<"tile-compact-windows", "::mlir::ModuleOp"> {
  let summary = "Keep whole operands that are mostly padding transposed in VMEM";
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def GridToLoopsPass : Pass<"tile-grid-to-loops", "::mlir::ModuleOp"> {
  let summary = "Turn each launch into a loop with overlapped DMA";
  let options = [
    Option<"Frugal", "frugal", "bool", "false",
           "Use no VMEM beyond double-buffering, and overlap no launches">
  ];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::tile::tpu::TPUDialect"
  ];
}

def SimplifyIndicesPass : Pass<"tile-simplify-indices", "::mlir::ModuleOp"> {
  let summary = "Simplify scalar integers from their ranges and multiples";
  let dependentDialects = ["::tile::tpu::TPUDialect"];
}

def CheckBoundsPass : Pass<"tile-check-bounds", "::mlir::ModuleOp"> {
  let summary = "Check at run time each index not proved to be in bounds";
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::tile::tpu::TPUDialect"
  ];
}

#endif // TILE_CONVERSION_KERNELTOLOOPS_PASSES_TD
