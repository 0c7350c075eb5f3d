// RUN: tile-opt %s --tile-vector-to-registers -mcpu=tpu-v2 | FileCheck %s --check-prefixes=CHECK,V2
// RUN: tile-opt %s --tile-vector-to-registers -mcpu=tpu-v5e | FileCheck %s --check-prefixes=CHECK,V5
// RUN: tile-opt %s --tile-vector-to-registers -mcpu=tpu-7x | FileCheck %s --check-prefixes=CHECK,V7

// The weights stay. Pushes run ahead of pops, which the code after the loop
// catches up on.
// CHECK-LABEL: func.func @skewed(
// CHECK-NOT: alloca
// V2: mxu.weights.f32
// V5: mxu.weights.bf16
// CHECK: mxu.latch
// CHECK: scf.for
// CHECK-NOT: mxu.weights
// V5: mxu.push.bf16
// V5: mxu.pop
// V7: mxu.add.bf16
// V7: mxu.read
// CHECK: {{^ *}}}{{$}}
// CHECK-NOT: mxu.{{push|add}}
// CHECK: mxu.{{pop|read}}
// CHECK: return
func.func @skewed(
    %a: memref<4096x128xbf16>, %b: memref<128x128xbf16>, %o: memref<4096x128xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<4096x128xbf16>, vector<4096x128xbf16>,
  %y = tpu.vector_load %b[%c0, %c0] {strides = array<i32>}
      : memref<128x128xbf16>, vector<128x128xbf16>,
  %zero = arith.constant dense<0.0> : vector<4096x128xf32>
  %z = tpu.matmul %x, %y, %zero
      : vector<4096x128xbf16>, vector<128x128xbf16>, vector<4096x128xf32>
      -> vector<4096x128xf32>
  tpu.vector_store %o[%c0, %c0], %z {strides = array<i32>}
      : memref<4096x128xf32>, vector<4096x128xf32>,
  return
}

// CHECK-LABEL: func.func @transposed(
// CHECK-NOT: xlu
// CHECK: mxu.weights.t.
func.func @transposed(
    %a: memref<16x128xbf16>, %b: memref<128x128xbf16>, %o: memref<16x128xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<16x128xbf16>, vector<16x128xbf16>,
  %y = tpu.vector_load %b[%c0, %c0] {strides = array<i32>}
      : memref<128x128xbf16>, vector<128x128xbf16>,
  %zero = arith.constant dense<0.0> : vector<16x128xf32>
  %z = tpu.matmul %x, %y, %zero {transpose_rhs = true}
      : vector<16x128xbf16>, vector<128x128xbf16>, vector<16x128xf32>
      -> vector<16x128xf32>
  tpu.vector_store %o[%c0, %c0], %z {strides = array<i32>}
      : memref<16x128xf32>, vector<16x128xf32>,
  return
}

// CHECK-LABEL: func.func @int8(
// V2: mxu.push.f32
// V2: to.s32
// V5: mxu.push.s8
// V7: unpack.c.bf16.s8
// V7: mxu.add.bf16
// V7: to.s32
func.func @int8(
    %a: memref<32x128xi8>, %b: memref<128x128xi8>, %o: memref<32x128xi32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<32x128xi8>, vector<32x128xi8>,
  %y = tpu.vector_load %b[%c0, %c0] {strides = array<i32>}
      : memref<128x128xi8>, vector<128x128xi8>,
  %zero = arith.constant dense<0> : vector<32x128xi32>
  %z = tpu.matmul %x, %y, %zero
      : vector<32x128xi8>, vector<128x128xi8>, vector<32x128xi32>
      -> vector<32x128xi32>
  tpu.vector_store %o[%c0, %c0], %z {strides = array<i32>}
      : memref<32x128xi32>, vector<32x128xi32>,
  return
}
