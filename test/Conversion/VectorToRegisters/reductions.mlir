// RUN: tile-opt %s --tile-vector-to-registers | FileCheck %s

// Eight rows make one trip to the cross-lane unit, whatever their length.
// CHECK-LABEL: func.func @rows(
// CHECK: scf.for
// CHECK: arith.addf
// CHECK: llvm.call @llvm.tile.xlu.add.f32(
// CHECK-NOT: xlu
// CHECK: return
func.func @rows(%a: memref<8x16384xf32>, %o: memref<8x1xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<8x16384xf32>, vector<8x16384xf32>,
  %zero = arith.constant dense<-0.0> : vector<8xf32>
  %s = vector.multi_reduction <add>, %x, %zero [1]
      : vector<8x16384xf32> to vector<8xf32>
  %y = vector.shape_cast %s : vector<8xf32> to vector<8x1xf32>
  tpu.vector_store %o[%c0, %c0], %y {strides = array<i32>}
      : memref<8x1xf32>, vector<8x1xf32>,
  return
}

// Padding rows become the identity before the sublanes are folded.
// CHECK-LABEL: func.func @columns(
// CHECK: arith.select
// CHECK-COUNT-3: llvm.call @llvm.tile.rotate.sublanes(
// CHECK-NOT: xlu
// CHECK: return
func.func @columns(%a: memref<7x128xf32>, %o: memref<1x128xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<7x128xf32>, vector<7x128xf32>,
  %zero = arith.constant dense<-0.0> : vector<128xf32>
  %s = vector.multi_reduction <add>, %x, %zero [0]
      : vector<7x128xf32> to vector<128xf32>
  %y = vector.shape_cast %s : vector<128xf32> to vector<1x128xf32>
  tpu.vector_store %o[%c0, %c0], %y {strides = array<i32>}
      : memref<1x128xf32>, vector<1x128xf32>,
  return
}
