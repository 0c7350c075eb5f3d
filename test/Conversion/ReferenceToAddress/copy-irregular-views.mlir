// RUN: tile-opt %s --tile-copy-irregular-views | FileCheck %s

// CHECK-LABEL: func.func @rows_regroup(
// CHECK-NOT: memref.alloca
func.func @rows_regroup(%a: memref<32x128xf32>, %v: vector<4x8x128xf32>, %i: index) {
  %view = tpu.memref_reshape %a : memref<32x128xf32> -> memref<4x8x128xf32>
  vector.store %v, %view[%i, %i, %i] : memref<4x8x128xf32>, vector<4x8x128xf32>
  return
}

// CHECK-LABEL: func.func @lanes_regroup(
// CHECK: %[[COPY:.*]] = memref.alloca() {tile.name = "copy of a view"}
// CHECK: vector.load %arg0
// CHECK: vector.store %arg1, %[[COPY]]
// CHECK: vector.load %[[COPY]]
// CHECK: vector.store %{{.*}}, %arg0
func.func @lanes_regroup(%a: memref<6x100xf32>, %v: vector<1x30xf32>, %i: index) {
  %view = tpu.memref_reshape %a : memref<6x100xf32> -> memref<20x30xf32>
  vector.store %v, %view[%i, %i] : memref<20x30xf32>, vector<1x30xf32>
  return
}
