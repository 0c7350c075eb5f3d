// RUN: tile-opt %s --tile-grid-to-loops --cse --split-input-file \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: tile-opt %s --tile-grid-to-loops=frugal --cse --split-input-file \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FRUGAL

!array = memref<4096x256xf32, #tpu.memory_space<hbm>>
!block = memref<512x256xf32>

func.func private @rows(%i: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  return %i, %zero : i32, i32
}
func.func private @kernel(%i: i32, %in: !block, %out: !block) attributes {
    iteration_bounds = array<i64: 8>,
    window_params = [{transform_indices = @rows}, {transform_indices = @rows}]} {
  memref.copy %in, %out : !block to !block
  return
}

// CHECK-NOT: @kernel
// CHECK-LABEL: func.func @main(
// FAST: memref.alloca() {{.*}}"input 0"} : memref<3x512x256xf32
// FRUGAL: memref.alloca() {{.*}}"input 0"} : memref<2x512x256xf32
// CHECK: memref.alloca() {{.*}}"output 0"} : memref<2x512x256xf32
// CHECK-COUNT-2: tpu.enqueue_dma source({{.*}}<hbm>>) target
// FAST: tpu.enqueue_dma source({{.*}}<hbm>>) target
// CHECK-NOT: tpu.enqueue_dma
// CHECK: scf.for
// CHECK-COUNT-2: tpu.sem_wait
// CHECK: memref.copy
// CHECK: scf.if
// CHECK: tpu.enqueue_dma source({{.*}}<hbm>>) target
// CHECK: tpu.enqueue_dma {{.*}} target({{.*}}<hbm>>)
// CHECK: scf.yield
// CHECK-COUNT-2: tpu.sem_wait
func.func @main(%x: !array, %y: !array) {
  tpu.launch @kernel ins(%x : !array) outs(%y : !array)
  return
}

// -----

!array = memref<8x128xf32, #tpu.memory_space<hbm>>
!block = memref<8x128xf32>

func.func private @kernel(%a: !block, %b: !block, %out: !block) attributes {scratch_operands = 0} {
  memref.copy %a, %out : !block to !block
  memref.copy %b, %out : !block to !block
  return
}

// The second launch fetches W before the first computes, and T after it ends.
// CHECK-LABEL: func.func @main(
// CHECK-SAME: %[[X:[^:]*]]: {{[^%]*}}%[[W:[^:]*]]: {{[^%]*}}%[[T:[^:]*]]:
// CHECK-COUNT-2: tpu.enqueue_dma source(%[[X]] :
// FAST: tpu.enqueue_dma source(%[[W]] :
// CHECK: memref.copy
// CHECK: tpu.enqueue_dma {{.*}} target(%[[T]] :
// CHECK: tpu.sem_wait
// CHECK: tpu.enqueue_dma source(%[[T]] :
// FRUGAL: tpu.enqueue_dma source(%[[W]] :
// CHECK: memref.copy
func.func @main(%x: !array, %w: !array, %t: !array, %y: !array) {
  tpu.launch @kernel ins(%x, %x : !array, !array) outs(%t : !array)
  tpu.launch @kernel ins(%t, %w : !array, !array) outs(%y : !array)
  return
}

// -----

!array = memref<64x512xf32, #tpu.memory_space<hbm>>
!block = memref<8x128xf32>

func.func private @row(%i: i32, %j: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  return %i, %zero : i32, i32
}
func.func private @both(%i: i32, %j: i32) -> (i32, i32) {
  return %i, %j : i32, i32
}
func.func private @kernel(%i: i32, %j: i32, %a: !block, %b: !block, %out: !block) attributes {
    iteration_bounds = array<i64: 8, 4>,
    window_params = [{transform_indices = @both}, {transform_indices = @both},
                     {transform_indices = @row}]} {
  memref.copy %a, %out : !block to !block
  memref.copy %b, %out : !block to !block
  return
}

// The inputs share a branch and a wait. Only the outer loop deals with the output.
// CHECK-LABEL: func.func @main(
// CHECK: scf.for
// CHECK: tpu.sem_wait
// CHECK: scf.for
// CHECK: tpu.sem_wait
// CHECK-NOT: tpu.sem_wait
// CHECK-COUNT-2: memref.copy
// CHECK: scf.if
// CHECK-NOT: scf.if
// CHECK-COUNT-2: tpu.enqueue_dma source({{.*}}<hbm>>) target
// CHECK-NOT: tpu.enqueue_dma
// CHECK-COUNT-3: scf.yield
// CHECK: tpu.enqueue_dma {{.*}} target({{.*}}<hbm>>)
// CHECK: scf.yield
func.func @main(%x: !array, %y: !array, %z: !array) {
  tpu.launch @kernel ins(%x, %y : !array, !array) outs(%z : !array)
  return
}
