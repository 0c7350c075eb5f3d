// REQUIRES: tpu-v5+
// RUN: split-file %s %t
// RUN: llc-tile -mcpu=%mcpu %t/widen.mlir -o - | FileCheck %s --check-prefix=WIDEN
// RUN: llc-tile -mcpu=%mcpu %t/narrow.mlir -o - | FileCheck %s --check-prefix=NARROW

// Narrow integers, where instructions pack and unpack them.

//--- widen.mlir
// A register of bytes gives four of words.
// WIDEN-COUNT-4: vunpack.c.s8
// WIDEN-NOT: vunpack
func.func @kernel(%x: memref<32x128xi8>,
                  %o: memref<32x128xi32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<32x128xi8>, vector<32x128xi8>,
  %r = arith.extsi %v : vector<32x128xi8> to vector<32x128xi32>
  tpu.vector_store %o[%c0, %c0], %r {strides = array<i32>}
      : memref<32x128xi32>, vector<32x128xi32>,
  return
}

//--- narrow.mlir
// And the other way round.
// NARROW-COUNT-2: vpack.c.b16
// NARROW: vpack.c.b8
// NARROW-NOT: vpack
func.func @kernel(%x: memref<32x128xi32>,
                  %o: memref<32x128xi8>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<32x128xi32>, vector<32x128xi32>,
  %r = arith.trunci %v : vector<32x128xi32> to vector<32x128xi8>
  tpu.vector_store %o[%c0, %c0], %r {strides = array<i32>}
      : memref<32x128xi8>, vector<32x128xi8>,
  return
}
