// REQUIRES: tpu-v6+
// RUN: split-file %s %t
// RUN: llc-tile -mcpu=%mcpu %t/relu.mlir -o - | FileCheck %s --check-prefix=RELU
// RUN: llc-tile -mcpu=%mcpu %t/transpose.mlir -o - | FileCheck %s --check-prefix=TRANSPOSE
// RUN: llc-tile -mcpu=%mcpu %t/table.mlir -o - | FileCheck %s --check-prefix=TABLE

// Narrow floats that are never widened to f32.

//--- relu.mlir
// A comparison makes the mask of a selection.
// RELU: vcmp.ogt.bf16 [[M:m[0-9]+]]
// RELU-NOT: {{v(un)?pack}}
// RELU: vsel {{.*}}[[M]]
// RELU-NOT: {{v(un)?pack}}
func.func @kernel(%x: memref<16x128xbf16>,
                  %o: memref<16x128xbf16>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<16x128xbf16>, vector<16x128xbf16>,
  %one = arith.constant dense<1.0> : vector<16x128xbf16>
  %m = arith.cmpf ogt, %v, %one : vector<16x128xbf16>
  %square = arith.mulf %v, %v : vector<16x128xbf16>
  %r = arith.select %m, %square, %v : vector<16x128xi1>, vector<16x128xbf16>
  tpu.vector_store %o[%c0, %c0], %r {strides = array<i32>}
      : memref<16x128xbf16>, vector<16x128xbf16>,
  return
}

//--- transpose.mlir
// A square of bytes takes four pushes.
// TRANSPOSE-COUNT-3: xlu.transpose.b8 u
// TRANSPOSE: xlu.transpose.b8.end
// TRANSPOSE-COUNT-4: xlu.pop
// TRANSPOSE-NOT: xlu.pop
func.func @kernel(%x: memref<128x128xi8>,
                  %o: memref<128x128xi8>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<128x128xi8>, vector<128x128xi8>,
  %r = tpu.transpose %v, [1, 0] : vector<128x128xi8> -> vector<128x128xi8>
  tpu.vector_store %o[%c0, %c0], %r {strides = array<i32>}
      : memref<128x128xi8>, vector<128x128xi8>,
  return
}

//--- table.mlir
// The 16 values of f4E2M1FN come from a table.
// TABLE-COUNT-4: vgather.b16
// TABLE-NOT: vgather
func.func @kernel(%x: memref<64x128xf4E2M1FN>,
                  %o: memref<64x128xbf16>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<64x128xf4E2M1FN>, vector<64x128xf4E2M1FN>,
  %r = arith.extf %v : vector<64x128xf4E2M1FN> to vector<64x128xbf16>
  tpu.vector_store %o[%c0, %c0], %r {strides = array<i32>}
      : memref<64x128xbf16>, vector<64x128xbf16>,
  return
}
