// RUN: tile-opt %s --tile-merge-pieces | FileCheck %s

// CHECK-LABEL: func.func @neighbours(
// CHECK: %[[X:.*]] = tpu.vector_load {{.*}} vector<16x128xf32>
// CHECK-NEXT: %[[Y:.*]] = math.exp %[[X]]
// CHECK-NEXT: tpu.vector_store {{.*}}, %[[Y]]
func.func @neighbours(%a: memref<64x128xf32>, %o: memref<64x128xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  %u = math.exp %x : vector<8x128xf32>
  %y = tpu.vector_load %a[%c8, %c0] {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  %v = math.exp %y : vector<8x128xf32>
  %both = tpu.concatenate %u, %v in 0
      : vector<8x128xf32>, vector<8x128xf32> -> vector<16x128xf32>
  tpu.vector_store %o[%c0, %c0], %both {strides = array<i32>}
      : memref<64x128xf32>, vector<16x128xf32>,
  return
}

// CHECK-LABEL: func.func @store_between(
// CHECK-COUNT-2: math.exp {{.*}} : vector<8x128xf32>
// CHECK: tpu.concatenate
func.func @store_between(%a: memref<64x128xf32>, %o: memref<64x128xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  %u = math.exp %x : vector<8x128xf32>
  tpu.vector_store %a[%c0, %c0], %u {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  %y = tpu.vector_load %a[%c8, %c0] {strides = array<i32>}
      : memref<64x128xf32>, vector<8x128xf32>,
  %v = math.exp %y : vector<8x128xf32>
  %both = tpu.concatenate %u, %v in 0
      : vector<8x128xf32>, vector<8x128xf32> -> vector<16x128xf32>
  tpu.vector_store %o[%c0, %c0], %both {strides = array<i32>}
      : memref<64x128xf32>, vector<16x128xf32>,
  return
}
