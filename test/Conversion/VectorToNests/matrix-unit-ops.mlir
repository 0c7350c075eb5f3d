// RUN: tile-opt %s --tile-expand-matrix-unit-ops | FileCheck %s

// The staging register and the accumulators become buffers.
// CHECK-LABEL: func.func @explicit(
// CHECK: memref.alloca
// CHECK-NOT: tpu.matmul_
// CHECK: tpu.matmul %
// CHECK-NOT: tpu.matmul_
func.func @explicit(%a: memref<128x128xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<128x128xf32>, vector<128x128xf32>,
  "tpu.matmul_push_rhs"(%x) <{mxu_index = 0 : i32, staging_register = 0 : i32}>
      : (vector<128x128xf32>) -> ()
  "tpu.matmul_acc_lhs"(%x) <{acc = 0 : i32, mxu_index = 0 : i32, load_staged_rhs = 0 : i32}>
      : (vector<128x128xf32>) -> ()
  %y = "tpu.matmul_pop"() <{acc = 0 : i32, mxu_index = 0 : i32}> : () -> vector<128x128xf32>
  tpu.vector_store %a[%c0, %c0], %y {strides = array<i32>}
      : memref<128x128xf32>, vector<128x128xf32>,
  return
}
