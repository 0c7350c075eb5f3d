// RUN: tile-opt %s --tile-sink-fills --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @accumulate(
// CHECK: %[[OLD:.*]] = tpu.vector_load %arg1
// CHECK-NEXT: %[[START:.*]] = arith.select %arg2, %{{.*}}, %[[OLD]]
// CHECK: tpu.matmul %{{.*}}, %{{.*}}, %[[START]]
func.func @accumulate(%a: memref<128x128xf32>, %sum: memref<128x128xf32>, %first: i1) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant dense<0.0> : vector<128x128xf32>
  scf.if %first {
    tpu.vector_store %sum[%c0, %c0], %zero {strides = array<i32>}
      : memref<128x128xf32>, vector<128x128xf32>,
  }
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<128x128xf32>, vector<128x128xf32>,
  %old = tpu.vector_load %sum[%c0, %c0] {strides = array<i32>}
      : memref<128x128xf32>, vector<128x128xf32>,
  %new = tpu.matmul %x, %x, %old
      : vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32> -> vector<128x128xf32>
  tpu.vector_store %sum[%c0, %c0], %new {strides = array<i32>}
      : memref<128x128xf32>, vector<128x128xf32>,
  return
}

// CHECK-LABEL: func.func @only_fill(
// CHECK: scf.if
// CHECK-NEXT: tpu.vector_store
func.func @only_fill(%sum: memref<128x128xf32>, %first: i1) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant dense<0.0> : vector<128x128xf32>
  scf.if %first {
    // expected-remark @+1 {{a conditional fill keeps its own loop}}
    tpu.vector_store %sum[%c0, %c0], %zero {strides = array<i32>}
      : memref<128x128xf32>, vector<128x128xf32>,
  }
  return
}
