// RUN: tile-opt %s --tile-wrap-bare-kernel --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// An array holds every block that the grid visits. The written ones are results.
// CHECK-LABEL: func.func @main(
// CHECK-SAME: %[[IN:.*]]: memref<32x128xf32, #tpu.memory_space<hbm>>,
// CHECK-SAME: %[[OUT:.*]]: memref<8x128xf32, #tpu.memory_space<hbm>> {tile.result})
// CHECK: tpu.launch @kernel ins(%[[IN]] : {{.*}}) outs(%[[OUT]] :
func.func @kernel(%i: i32, %in: memref<8x128xf32>, %out: memref<8x128xf32>) attributes {
    iteration_bounds = array<i64: 4>, window_params = [{transform_indices = @rows}, {}]} {
  memref.copy %in, %out : memref<8x128xf32> to memref<8x128xf32>
  return
}
func.func @rows(%i: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  return %i, %zero : i32, i32
}

// -----

func.func @kernel(%i: i32, %in: memref<128xf32>) attributes {
    iteration_bounds = array<i64: -9223372036854775808>,
    window_params = [{transform_indices = @any}]} {
  return
}
// expected-error @+1 {{does not say how large the array behind this index map is}}
func.func @any(%i: i32) -> i32 {
  return %i : i32
}

// -----

!table = memref<4xi32, #tpu.memory_space<smem>>

// CHECK-LABEL: func.func @main(
// CHECK-SAME: memref<512xf32, #tpu.memory_space<hbm>>)
func.func @kernel(%i: i32, %j: i32, %table: !table, %in: memref<128xf32>) attributes {
    iteration_bounds = array<i64: 4, 3>, scalar_prefetch = 1,
    window_params = [{transform_indices = @look_up}]} {
  return
}
// expected-warning @+1 {{one block for each of its 4 steps}}
func.func @look_up(%i: i32, %j: i32, %table: !table) -> i32 {
  %at = arith.index_cast %i : i32 to index
  %block = memref.load %table[%at] : !table
  return %block : i32
}
