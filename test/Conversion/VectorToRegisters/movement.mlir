// RUN: tile-opt %s --tile-vector-to-registers -mattr=-shuffled-load,-gather-lanes | FileCheck %s

// Rows that straddle two tiles take two masked loads.
// CHECK-LABEL: func.func @rows(
// CHECK-COUNT-2: llvm.call @llvm.tile.load(
// CHECK-NOT: xlu
// CHECK: llvm.store
func.func @rows(%a: memref<16x256xf32>, %o: memref<8x128xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %x = tpu.vector_load %a[%c3, %c0] {strides = array<i32>}
      : memref<16x256xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %x {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  return
}

// Lanes that straddle two tiles are selected, then rotated once.
// CHECK-LABEL: func.func @lanes(
// CHECK-COUNT-2: llvm.load
// CHECK: arith.select
// CHECK: llvm.call @llvm.tile.xlu.rotate(
// CHECK-NOT: xlu
// CHECK: llvm.store
func.func @lanes(%a: memref<8x256xf32>, %o: memref<8x128xf32>, %at: index) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %at] {strides = array<i32>}
      : memref<8x256xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %x {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  return
}

// A column is broadcast once, however wide the result is.
// CHECK-LABEL: func.func @column(
// CHECK: llvm.call @llvm.tile.xlu.broadcast(
// CHECK-NOT: xlu
// CHECK: return
func.func @column(%a: memref<8x1xf32>, %o: memref<8x512xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<8x1xf32>, vector<8x1xf32>,
  %y = vector.broadcast %x : vector<8x1xf32> to vector<8x512xf32>
  tpu.vector_store %o[%c0, %c0], %y {strides = array<i32>}
      : memref<8x512xf32>, vector<8x512xf32>,
  return
}

// Merging whole registers of lanes only changes the addresses.
// CHECK-LABEL: func.func @merge(
// CHECK-NOT: alloca
// CHECK-NOT: xlu
// CHECK: return
func.func @merge(%a: memref<16x128xf32>, %o: memref<8x256xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<16x128xf32>, vector<16x128xf32>,
  %y = vector.shape_cast %x : vector<16x128xf32> to vector<8x256xf32>
  tpu.vector_store %o[%c0, %c0], %y {strides = array<i32>}
      : memref<8x256xf32>, vector<8x256xf32>,
  return
}

// The transpose unit feeds the store directly.
// CHECK-LABEL: func.func @transpose(
// CHECK-NOT: memref.alloca
// CHECK-COUNT-15: llvm.call @llvm.tile.xlu.transpose(
// CHECK: llvm.call @llvm.tile.xlu.transpose.end(
// CHECK-COUNT-2: llvm.call @llvm.tile.xlu.pop(
// CHECK-NOT: xlu
// CHECK: return
func.func @transpose(%a: memref<128x16xf32>, %o: memref<16x128xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<128x16xf32>, vector<128x16xf32>,
  %y = tpu.transpose %x, [1, 0] : vector<128x16xf32> -> vector<16x128xf32>
  tpu.vector_store %o[%c0, %c0], %y {strides = array<i32>}
      : memref<16x128xf32>, vector<16x128xf32>,
  return
}

// Without a gather, any other reshape is a pair of loops through flat scratch.
// CHECK-LABEL: func.func @reshape(
// CHECK: memref.alloca() {{.*}} : memref<712x128xi32
// CHECK: scf.for
// CHECK: llvm.call @llvm.tile.store.masked(
// CHECK: scf.for
// CHECK: llvm.call @llvm.tile.xlu.rotate(
func.func @reshape(%a: memref<900x101xf32>, %o: memref<1010x90xf32>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<900x101xf32>, vector<900x101xf32>,
  %y = vector.shape_cast %x : vector<900x101xf32> to vector<1010x90xf32>
  tpu.vector_store %o[%c0, %c0], %y {strides = array<i32>}
      : memref<1010x90xf32>, vector<1010x90xf32>,
  return
}
