// RUN: tile-opt %s --split-input-file --stablehlo-pipeline | FileCheck %s --implicit-check-not=tpu.launch

!m = tensor<4096x1024xf32>

// A product, a row reduction and what uses both are one kernel.
// CHECK-LABEL: func.func @main
// CHECK-NEXT: tpu.launch
// CHECK: func.func private @subtract_fusion(
// CHECK: tpu.matmul
// CHECK: vector.multi_reduction <maximumf>
// CHECK: arith.subf
func.func @main(%x: !m, %w: tensor<1024x1024xf32>) -> !m {
  %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %0 = stablehlo.dot %x, %w : (!m, tensor<1024x1024xf32>) -> !m
  %1 = stablehlo.reduce(%0 init: %least) applies stablehlo.maximum across dimensions = [1] : (!m, tensor<f32>) -> tensor<4096xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [0] : (tensor<4096xf32>) -> !m
  %3 = stablehlo.subtract %0, %2 : !m
  return %3 : !m
}

// -----

!m = tensor<4096x1024xf32>

// One kernel writes an intermediate that is needed later, and a sibling.
// CHECK-LABEL: func.func @main
// CHECK-NEXT: tpu.launch {{.*}} ins(%arg0 : {{.*}}) outs(%arg{{.}}, %arg{{.}}, %arg{{.}} :
func.func @main(%x: !m) -> (!m, !m, !m) {
  %0 = stablehlo.abs %x : !m
  %1 = stablehlo.negate %x : !m
  %2 = stablehlo.exponential %1 : !m
  return %0, %1, %2 : !m, !m, !m
}

// -----

!m = tensor<4096x1024xf32>

// Nothing fuses across a barrier, but an intermediate that fits stays in VMEM.
// CHECK-LABEL: func.func @main
// CHECK: memref.alloca() : memref<4096x1024xf32, #tpu.memory_space<vmem>>
// CHECK: tpu.launch @negate_fusion
// CHECK: tpu.launch @abs_fusion
func.func @main(%x: !m) -> !m {
  %0 = stablehlo.negate %x : !m
  %1 = stablehlo.optimization_barrier %0 : !m
  %2 = stablehlo.abs %1 : !m
  return %2 : !m
}

// -----

!m = tensor<40960x1024xf32>

// A larger one goes to HBM.
// CHECK-LABEL: func.func @main
// CHECK: memref.alloc() : memref<40960x1024xf32, #tpu.memory_space<hbm>>
// CHECK: tpu.launch @negate_fusion
// CHECK: tpu.launch @abs_fusion
func.func @main(%x: !m) -> !m {
  %0 = stablehlo.negate %x : !m
  %1 = stablehlo.optimization_barrier %0 : !m
  %2 = stablehlo.abs %1 : !m
  return %2 : !m
}

// -----

!v = tensor<64x128xf32>

// A small one stays in VMEM, and its code needs no grid.
// CHECK-LABEL: func.func @main
// CHECK-NOT: memref.alloc()
// CHECK: arith.negf
// CHECK-NOT: memref.alloc()
// CHECK: math.absf
func.func @main(%x: !v) -> !v {
  %0 = stablehlo.negate %x : !v
  %1 = stablehlo.optimization_barrier %0 : !v
  %2 = stablehlo.abs %1 : !v
  return %2 : !v
}

// -----

!v = tensor<50000000xf32>

// Overlapping slices share one window, which is a tile longer than its step.
// CHECK-LABEL: func.func @main
// CHECK-NEXT: tpu.launch {{.*}} ins(%arg0 : {{.*}}) outs(%arg1 :
// CHECK: window_kind = #tpu.element_window
func.func @main(%x: tensor<50000001xf32>) -> !v {
  %0 = stablehlo.slice %x [1:50000001] : (tensor<50000001xf32>) -> !v
  %1 = stablehlo.slice %x [0:50000000] : (tensor<50000001xf32>) -> !v
  %2 = stablehlo.subtract %0, %1 : !v
  return %2 : !v
}

// -----

!m = tensor<1000x1024xf32>

// A window follows the start of a dynamic slice, so the slice is never copied.
// CHECK-LABEL: func.func @main
// CHECK: tpu.launch {{.*}} ins(%arg0 : {{.*}}) outs(%arg2 : {{.*}}) scalars(
func.func @main(%x: tensor<90000x1024xf32>, %at: tensor<i32>) -> !m {
  %0 = stablehlo.dynamic_slice %x, %at, %at, sizes = [1000, 1024] : (tensor<90000x1024xf32>, tensor<i32>, tensor<i32>) -> !m
  %1 = stablehlo.negate %0 : !m
  return %1 : !m
}
