// RUN: tile-opt %s | tile-opt | FileCheck %s
// RUN: tile-opt %s --mlir-print-op-generic | tile-opt | FileCheck %s

#same = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: func.func @expressions(
func.func @expressions(%a: memref<64x256xf32>, %k: memref<8x256xi32>, %at: i32) -> f32 {
  // CHECK: nest.view %arg0 at #{{.*}}[%arg2] : memref<64x256xf32> to tensor<8x256xf32>
  %x = nest.view %a at affine_map<(i, j)[s] -> (i + 8 * s, j)>[%at]
      : memref<64x256xf32> to tensor<8x256xf32>
  %indices = nest.view %k at #same : memref<8x256xi32> to tensor<8x256xi32>
  // CHECK: nest.remap {{.*}} {divisors = array<i64: 2, 1>, moduli = array<i64: 0, 128>}
  %y = nest.remap %x at #same {divisors = array<i64: 2, 1>, moduli = array<i64: 0, 128>}
      : tensor<8x256xf32> to tensor<4x128xf32>
  // CHECK: nest.iota [1, 0] : tensor<8x256xi32>
  %rows = nest.iota [1, 0] : tensor<8x256xi32>
  // CHECK: nest.random : tensor<8x256xi32>
  %bits = nest.random : tensor<8x256xi32>
  // CHECK: nest.fold <add> %{{.*}} sublanes 0 lanes 1 : tensor<4x128xf32> to tensor<1x1xf32>
  %sum = nest.fold <add> %y sublanes 0 lanes 1 : tensor<4x128xf32> to tensor<1x1xf32>
  // CHECK: nest.gather {{.*}} {axis = 1 : i32}
  %picked = nest.gather %x, %indices {axis = 1 : i32}
      : (tensor<8x256xf32>, tensor<8x256xi32>) -> tensor<8x256xf32>
  // CHECK: nest.skew %{{.*}} by #{{.*}} {lanes = 1 : i32, rows = 0 : i32, stride = 3 : i64}
  %skewed = nest.skew %x by affine_map<() -> (5)> {lanes = 1 : i32, rows = 0 : i32, stride = 3}
      : tensor<8x256xf32>
  // CHECK: nest.join_halves
  %joined = nest.join_halves %y, %y {rows = 0 : i32}
      : (tensor<4x128xf32>, tensor<4x128xf32>) -> tensor<8x128xf32>
  // CHECK: nest.join %{{.*}} {lanes = 1 : i32}
  %wide = nest.join %y, %y {lanes = 1 : i32}
      : (tensor<4x128xf32>, tensor<4x128xf32>) -> tensor<4x256xf32>
  // CHECK: nest.shuffle %{{.*}} {from = 1 : i32, lanes = 1 : i32}
  %even = nest.shuffle %x at affine_map<(i, j) -> (i, 2 * j)> {from = 1 : i32, lanes = 1 : i32}
      : tensor<8x256xf32> to tensor<8x128xf32>
  // CHECK: nest.table dense<[1, 2]> : vector<2xi32> to !nest.scratch<2>
  %table = nest.table dense<[1, 2]> : vector<2xi32> to !nest.scratch<2>
  %one = nest.remap %sum at affine_map<() -> (0, 0)> : tensor<1x1xf32> to tensor<f32>
  // CHECK: nest.extract %{{.*}} : tensor<f32> to f32
  %scalar = nest.extract %one : tensor<f32> to f32
  return %scalar : f32
}

// CHECK-LABEL: func.func @nests(
func.func @nests(%a: memref<64x128xbf16>) {
  // CHECK: nest.scratch promotable : !nest.scratch<64x128, packing = 2>
  %room = nest.scratch promotable : !nest.scratch<64x128, packing = 2>
  %x = nest.view %a at #same : memref<64x128xbf16> to tensor<64x128xbf16>
  %kept = nest.view %room at #same : !nest.scratch<64x128, packing = 2> to tensor<64x128xbf16>
  // CHECK: nest.apply %{{.*}} {cost = 1 : i32, prefers_packed} : {{.*}} packed {
  %y = nest.apply %x {cost = 1 : i32, prefers_packed}
      : (tensor<64x128xbf16>) -> tensor<64x128xbf16> packed {
  ^bb0(%words: vector<1024xi32>):
    nest.yield %words : vector<1024xi32>
  }
  nest.group {
    // CHECK: nest.loops [64, 128] lanes 1 steps [32, 128] cycles 9 {
    nest.loops [64, 128] lanes 1 steps [32, 128] cycles 9 {
      nest.store %y to %kept : tensor<64x128xbf16>
    }
    // CHECK: nest.pipeline [#nest.section<row = 0, rows = 64, column = 0, width = 128, steps = 1, chunk = 16>] cycles 20 {
    nest.pipeline [#nest.section<row = 0, rows = 64, column = 0, width = 128, steps = 1, chunk = 16>]
        cycles 20 {
      nest.loops [64, 128] lanes 1 {
        nest.store %kept to %x : tensor<64x128xbf16>
      }
    }
  }
  return
}
