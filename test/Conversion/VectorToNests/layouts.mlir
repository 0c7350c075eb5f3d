// RUN: tile-opt %s --tile-vector-to-nests --mlir-print-local-scope | FileCheck %s

// A value that is dear and used twice goes through scratch.
// CHECK-LABEL: func.func @twice(
// CHECK: %[[EXP:.*]] = nest.apply
// CHECK: %[[ROOM:.*]] = nest.scratch : !nest.scratch<256x128>
// CHECK: %[[KEPT:.*]] = nest.view %[[ROOM]]
// CHECK: nest.group
// CHECK-NEXT: nest.loops [256, 128] lanes 1
// CHECK-NEXT: nest.store %[[EXP]] to %[[KEPT]]
// CHECK-COUNT-2: nest.store %[[KEPT]] to
func.func @twice(%a: memref<256x128xf32>, %o: memref<256x128xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<256x128xf32>, vector<256x128xf32>,
  %e = math.exp %x : vector<256x128xf32>
  tpu.vector_store %o[%c0, %c0], %e {strides = array<i32>}
      : memref<256x128xf32>, vector<256x128xf32>,
  tpu.vector_store %a[%c0, %c0], %e {strides = array<i32>}
      : memref<256x128xf32>, vector<256x128xf32>,
  return
}

// Only a change of the lane dimension needs the transpose unit.
// CHECK-LABEL: func.func @turn(
// CHECK: nest.transpose %{{.*}} from 1
// CHECK: nest.remap %{{.*}} at affine_map<(d0, d1) -> (d1, d0)>
// CHECK: nest.loops [128, 256] lanes 1
func.func @turn(%a: memref<256x128xf32>, %o: memref<128x256xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<256x128xf32>, vector<256x128xf32>,
  %t = vector.transpose %x, [1, 0] : vector<256x128xf32> to vector<128x256xf32>
  tpu.vector_store %o[%c0, %c0], %t {strides = array<i32>}
      : memref<128x256xf32>, vector<128x256xf32>,
  return
}

// The map keeps what is known of a run-time index.
// CHECK-LABEL: func.func @offset(
// CHECK: nest.view %arg0 at affine_map<(d0, d1)[s0] -> (d0 + s0 * 8, d1)>
func.func @offset(%a: memref<256x128xf32>, %o: memref<8x128xf32>, %i: i32) {
  %c0 = arith.constant 0 : index
  %aligned = tpu.assume_multiple %i, 8 : i32
  %row = arith.index_cast %aligned : i32 to index
  %x = tpu.vector_load %a[%row, %c0] {strides = array<i32>}
      : memref<256x128xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %x {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  return
}
