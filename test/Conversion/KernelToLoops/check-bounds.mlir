// RUN: tile-opt %s --tile-check-bounds | FileCheck %s

// CHECK-LABEL: func.func @proved(
// CHECK-NOT: cf.assert
func.func @proved(%a: memref<64x128xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c57 = arith.constant 57 : index
  scf.for %row = %c0 to %c57 step %c8 {
    %v = vector.load %a[%row, %c0] : memref<64x128xf32>, vector<8x128xf32>
  }
  return
}

// CHECK-LABEL: func.func @unknown(
// CHECK: cf.assert %{{.*}}, "load out of bounds of 64x128xf32"
// CHECK: vector.load
func.func @unknown(%a: memref<64x128xf32>, %row: index) {
  %c0 = arith.constant 0 : index
  %v = vector.load %a[%row, %c0] : memref<64x128xf32>, vector<8x128xf32>
  return
}

// A slice is checked where it is used.
// CHECK-LABEL: func.func @slice(
// CHECK-NOT: cf.assert
// CHECK: scf.if
// CHECK: cf.assert %{{.*}}, "DMA out of bounds of 64xi32"
// CHECK: memref.copy
func.func @slice(%a: memref<64xi32>, %b: memref<8xi32>, %at: i32, %wanted: i1) {
  %part = tpu.memref_slice %a[%at] : memref<64xi32> -> memref<8xi32>
  scf.if %wanted {
    memref.copy %part, %b : memref<8xi32> to memref<8xi32>
  }
  return
}
