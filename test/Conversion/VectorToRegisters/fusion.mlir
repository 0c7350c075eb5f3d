// RUN: tile-opt %s --tile-vector-to-registers | FileCheck %s

// A value with two users stays in registers, and the loop stays rolled.
// CHECK-LABEL: func.func @chain(
// CHECK-NOT: memref.alloca
// CHECK: scf.for
// CHECK: math.exp {{.*}} : vector<1024xf32>
// CHECK-NOT: scf.for
// CHECK: return
func.func @chain(
    %a: memref<4096x128xf32>, %o: memref<4096x128xf32>, %p: memref<4096x128xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<4096x128xf32>, vector<4096x128xf32>,
  %e = math.exp %x : vector<4096x128xf32>
  %s = arith.mulf %e, %x : vector<4096x128xf32>
  tpu.vector_store %o[%c0, %c0], %e {strides = array<i32>}
      : memref<4096x128xf32>, vector<4096x128xf32>,
  tpu.vector_store %p[%c0, %c0], %s {strides = array<i32>}
      : memref<4096x128xf32>, vector<4096x128xf32>,
  return
}

// The store would overwrite rows that are yet to be read.
// CHECK-LABEL: func.func @overlap(
// CHECK: %[[SAVED:.*]] = memref.alloca() {{.*}} : memref<512x128xi32
// CHECK: scf.for
// CHECK: tpu.buffer_pointer %[[SAVED]]
// CHECK: scf.for
// CHECK: tpu.buffer_pointer %[[SAVED]]
func.func @overlap(%a: memref<520x128xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<520x128xf32>, vector<512x128xf32>,
  tpu.vector_store %a[%c8, %c0], %x {strides = array<i32>}
      : memref<520x128xf32>, vector<512x128xf32>,
  return
}

// A small carried vector has a stack slot, and a large one a buffer.
// CHECK-LABEL: func.func @carried(
// CHECK-DAG: llvm.alloca {{.*}} x vector<1024xi32>
// CHECK-DAG: memref.alloca() {{.*}} : memref<512x128xi32
// CHECK-NOT: iter_args
// CHECK: return
func.func @carried(%a: memref<8x128xf32>, %b: memref<512x128xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  %y = tpu.vector_load %b[%c0, %c0] {strides = array<i32>}
      : memref<512x128xf32>, vector<512x128xf32>,
  %first, %second = scf.for %i = %c0 to %n step %c1 iter_args(%u = %x, %v = %y)
      -> (vector<8x128xf32>, vector<512x128xf32>) {
    %s = arith.addf %u, %u : vector<8x128xf32>
    %t = arith.addf %v, %v : vector<512x128xf32>
    scf.yield %s, %t : vector<8x128xf32>, vector<512x128xf32>
  }
  tpu.vector_store %a[%c0, %c0], %first {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  tpu.vector_store %b[%c0, %c0], %second {strides = array<i32>}
      : memref<512x128xf32>, vector<512x128xf32>,
  return
}

// A load from scalar memory does not come between two statements.
// CHECK-LABEL: func.func @scalar_between(
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: return
func.func @scalar_between(
    %a: memref<4096x128xf32>, %o: memref<4096x128xf32>, %s: !llvm.ptr<2>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<4096x128xf32>, vector<4096x128xf32>,
  tpu.vector_store %o[%c0, %c0], %x {strides = array<i32>}
      : memref<4096x128xf32>, vector<4096x128xf32>,
  %n = llvm.load %s : !llvm.ptr<2> -> f32
  %y = vector.broadcast %n : f32 to vector<4096x128xf32>
  tpu.vector_store %a[%c0, %c0], %y {strides = array<i32>}
      : memref<4096x128xf32>, vector<4096x128xf32>,
  return
}

// The softmax and both products are in one loop.
// CHECK-LABEL: func.func @attention(
// CHECK: scf.for
// CHECK-DAG: mxu.weights.t.bf16
// CHECK-DAG: xlu.max.f32
// CHECK-DAG: math.exp
// CHECK-DAG: mxu.weights.bf16
// CHECK: {{^ *}}}{{$}}
// CHECK-NOT: scf.for
// CHECK: return
func.func @attention(
    %a: memref<2048x128xbf16>, %b: memref<1024x128xbf16>, %o: memref<2048x128xf32>) {
  %c0 = arith.constant 0 : index
  %q = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<2048x128xbf16>, vector<2048x128xbf16>,
  %k = tpu.vector_load %b[%c0, %c0] {strides = array<i32>}
      : memref<1024x128xbf16>, vector<1024x128xbf16>,
  %wide = arith.constant dense<0.0> : vector<2048x1024xf32>
  %s = tpu.matmul %q, %k, %wide {transpose_rhs = true}
      : vector<2048x128xbf16>, vector<1024x128xbf16>, vector<2048x1024xf32>
      -> vector<2048x1024xf32>
  %low = arith.constant dense<0xFF800000> : vector<2048xf32>
  %m = vector.multi_reduction <maximumf>, %s, %low [1]
      : vector<2048x1024xf32> to vector<2048xf32>
  %column = vector.shape_cast %m : vector<2048xf32> to vector<2048x1xf32>
  %rows = vector.broadcast %column : vector<2048x1xf32> to vector<2048x1024xf32>
  %d = arith.subf %s, %rows : vector<2048x1024xf32>
  %p = math.exp %d : vector<2048x1024xf32>
  %narrow = arith.constant dense<0.0> : vector<2048x128xf32>
  %z = tpu.matmul %p, %k, %narrow
      : vector<2048x1024xf32>, vector<1024x128xbf16>, vector<2048x128xf32>
      -> vector<2048x128xf32>
  tpu.vector_store %o[%c0, %c0], %z {strides = array<i32>}
      : memref<2048x128xf32>, vector<2048x128xf32>,
  return
}
