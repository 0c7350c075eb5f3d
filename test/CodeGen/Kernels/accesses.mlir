// RUN: split-file %s %t
// RUN: llc-tile -mcpu=%mcpu %t/words.mlir -o - | FileCheck %s --check-prefix=WORDS
// RUN: llc-tile -mcpu=%mcpu %t/halves.mlir -o - | FileCheck %s --check-prefix=HALVES
// RUN: llc-tile -mcpu=%mcpu %t/bytes.mlir -o - | FileCheck %s --check-prefix=BYTES
// RUN: llc-tile -mcpu=%mcpu %t/nibbles.mlir -o - | FileCheck %s --check-prefix=NIBBLES
// RUN: llc-tile -mcpu=%mcpu %t/rows.mlir -o - | FileCheck %s --check-prefix=ROWS
// RUN: llc-tile -mcpu=%mcpu %t/straddle.mlir -o - | FileCheck %s --check-prefix=STRADDLE
// RUN: llc-tile -mcpu=%mcpu %t/stride.mlir -o - | FileCheck %s --check-prefix=STRIDE
// RUN: llc-tile -mcpu=%mcpu %t/scatter.mlir -o - | FileCheck %s --check-prefix=SCATTER
// RUN: llc-tile -mcpu=%mcpu %t/lanes.mlir -o - | FileCheck %s --check-prefix=LANES
// RUN: llc-tile -mcpu=%mcpu %t/narrow.mlir -o - | FileCheck %s --check-prefix=NARROW
// RUN: llc-tile -mcpu=%mcpu %t/field.mlir -o - | FileCheck %s --check-prefix=FIELD
// RUN: llc-tile -mcpu=%mcpu %t/masked.mlir -o - | FileCheck %s --check-prefix=MASKED

// Loads and stores of tiled arrays, on every generation.

//--- words.mlir
// A whole tile is one load and one store.
// WORDS: vld [[V:v[0-9]+]], [0 + {{[0-9]+}}] 
// WORDS-NOT: vld
// WORDS: vst [[V]], [0 + {{[0-9]+}}] 
func.func @kernel(%x: memref<8x128xf32>,
                  %o: memref<8x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  return
}

//--- halves.mlir
// 16 rows of bf16 stay packed.
// HALVES-COUNT-1: vld
// HALVES-NOT: {{vld|pack|vsh}}
// HALVES: vst
func.func @kernel(%x: memref<16x128xbf16>,
                  %o: memref<16x128xbf16>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<16x128xbf16>, vector<16x128xbf16>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32>}
      : memref<16x128xbf16>, vector<16x128xbf16>,
  return
}

//--- bytes.mlir
// 32 rows of i8 stay packed.
// BYTES-COUNT-1: vld
// BYTES-NOT: {{vld|pack|vsh}}
// BYTES: vst
func.func @kernel(%x: memref<32x128xi8>,
                  %o: memref<32x128xi8>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<32x128xi8>, vector<32x128xi8>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32>}
      : memref<32x128xi8>, vector<32x128xi8>,
  return
}

//--- nibbles.mlir
// 64 rows of i4 stay packed.
// NIBBLES-COUNT-1: vld
// NIBBLES-NOT: {{vld|pack|vsh}}
// NIBBLES: vst
func.func @kernel(%x: memref<64x128xi4>,
                  %o: memref<64x128xi4>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<64x128xi4>, vector<64x128xi4>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32>}
      : memref<64x128xi4>, vector<64x128xi4>,
  return
}

//--- rows.mlir
// Some rows of a tile take a mask of sublanes.
// ROWS: vld {{.*}} sublanes=0x07
// ROWS: vst {{.*}} sublanes=0x07
func.func @kernel(%x: memref<8x128xf32>,
                  %o: memref<3x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = tpu.vector_load %x[%c2, %c0] {strides = array<i32>}
      : memref<8x128xf32>, vector<3x128xf32>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32>}
      : memref<3x128xf32>, vector<3x128xf32>,
  return
}

//--- straddle.mlir
// Rows in two tiles are two loads.
// STRADDLE-DAG: vld {{.*}} sublanes=0x1f
// STRADDLE-DAG: vld {{.*}} sublanes=0xe0
// STRADDLE: vor
func.func @kernel(%x: memref<16x384xf32>,
                  %o: memref<8x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %v = tpu.vector_load %x[%c3, %c0] {strides = array<i32>}
      : memref<16x384xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  return
}

//--- stride.mlir
// A stride along rows is one of the load.
// STRIDE: vld {{.*}} stride=3
// STRIDE-NOT: vld
func.func @kernel(%x: memref<24x128xf32>,
                  %o: memref<8x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32: 3, 1>}
      : memref<24x128xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  return
}

//--- scatter.mlir
// And of the store.
// SCATTER: vst {{.*}} stride=3
// SCATTER-NOT: vst
func.func @kernel(%x: memref<8x128xf32>,
                  %o: memref<24x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32: 3, 1>}
      : memref<24x128xf32>, vector<8x128xf32>,
  return
}

//--- lanes.mlir
// An unaligned lane takes a selection between two tiles, and one rotation.
// LANES: vsel
// LANES: xlu.rotate {{.*}}, 123
// LANES-NOT: xlu.rotate
func.func @kernel(%x: memref<8x256xf32>,
                  %o: memref<8x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %v = tpu.vector_load %x[%c0, %c5] {strides = array<i32>}
      : memref<8x256xf32>, vector<8x128xf32>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  return
}

//--- narrow.mlir
// Fewer lanes take a masked store.
// NARROW: mrect [[M:m[0-9]+]], 0, 8, 0, 70
// NARROW: vst.masked {{.*}}[[M]]
func.func @kernel(%x: memref<8x128xf32>,
                  %o: memref<8x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<8x128xf32>, vector<8x70xf32>,
  tpu.vector_store %o[%c0, %c0], %v {strides = array<i32>}
      : memref<8x128xf32>, vector<8x70xf32>,
  return
}

//--- field.mlir
// Half of a packed word is merged with what the word holds.
// FIELD-COUNT-2: vld
// FIELD: vor
// FIELD: vst {{.*}} sublanes=0x01
func.func @kernel(%x: memref<16x128xbf16>,
                  %o: memref<16x128xbf16>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<16x128xbf16>, vector<1x128xbf16>,
  tpu.vector_store %o[%c1, %c0], %v {strides = array<i32>}
      : memref<16x128xbf16>, vector<1x128xbf16>,
  return
}

//--- masked.mlir
// The kernel's own mask is that of the store.
// MASKED: vcmp.ogt.f32 [[M:m[0-9]+]]
// MASKED: vst.masked {{.*}}[[M]]
func.func @kernel(%x: memref<8x128xf32>,
                  %o: memref<8x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>,
  %zero = arith.constant dense<0.0> : vector<8x128xf32>
  %m = arith.cmpf ogt, %v, %zero : vector<8x128xf32>
  tpu.vector_store %o[%c0, %c0], %v masked %m {strides = array<i32>}
      : memref<8x128xf32>, vector<8x128xf32>, vector<8x128xi1>
  return
}
