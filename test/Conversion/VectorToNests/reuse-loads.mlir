// RUN: tile-opt %s --tile-reuse-loads | FileCheck %s

// CHECK-LABEL: func.func @other_buffer(
// CHECK: tpu.vector_load
// CHECK-NOT: tpu.vector_load
func.func @other_buffer(%a: memref<64x128xf32>, %o: memref<64x128xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c8, %c0], %x {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  %y = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %y {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  return
}

// CHECK-LABEL: func.func @same_buffer(
// CHECK-COUNT-2: tpu.vector_load
func.func @same_buffer(%a: memref<64x128xf32>, %o: memref<64x128xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  tpu.vector_store %a[%c8, %c0], %x {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  %y = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %y {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  return
}
