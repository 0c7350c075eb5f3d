// RUN: tile-opt %s --tile-fold-references --cse | FileCheck %s

// CHECK-LABEL: func.func @slice_and_squeeze(
// CHECK: tpu.vector_load %arg0[%c2, %c9, %c0] {{.*}} vector<1x4x128xf32>
// CHECK: vector.shape_cast {{.*}} to vector<4x128xf32>
func.func @slice_and_squeeze(%a: memref<4x16x128xf32>) -> vector<4x128xf32> {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %eight = arith.constant 8 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %part = tpu.memref_slice %a[%two, %eight, %zero] : memref<4x16x128xf32> -> memref<1x8x128xf32>
  %matrix = tpu.memref_squeeze %part : memref<1x8x128xf32> -> memref<8x128xf32>
  %v = vector.load %matrix[%c1, %c0] : memref<8x128xf32>, vector<4x128xf32>
  return %v : vector<4x128xf32>
}

// The words stay where they are.
// CHECK-LABEL: func.func @bitcast(
// CHECK: %[[WORDS:.*]] = tpu.view %arg0[%c0_i32] tile_rows 8 : {{.*}} -> memref<16x256xi32>
// CHECK: tpu.vector_load %[[WORDS]]
func.func @bitcast(%a: memref<32x256xbf16>) -> vector<16x256xi32> {
  %c0 = arith.constant 0 : index
  %words = tpu.memref_bitcast %a : memref<32x256xbf16> -> memref<16x256xi32>
  %v = vector.load %words[%c0, %c0] : memref<16x256xi32>, vector<16x256xi32>
  return %v : vector<16x256xi32>
}

// The tile strides are 9, 3 and 1, so this is tile 14, row 1, lane 43:
// 14 * 4096 + 512 + 43 * 4 bytes in.
// CHECK-LABEL: func.func @scalar(
// CHECK: llvm.getelementptr %{{.*}}[%c58028_i32]
// CHECK: llvm.load
func.func @scalar(%a: memref<3x20x300xi32>) -> i32 {
  %i = arith.constant 1 : index
  %j = arith.constant 9 : index
  %k = arith.constant 299 : index
  %v = memref.load %a[%i, %j, %k] : memref<3x20x300xi32>
  return %v : i32
}
