// RUN: split-file %s %t
// RUN: llc-tile -mcpu=%mcpu %t/rowsum.mlir -o - | FileCheck %s --check-prefix=ROWSUM
// RUN: llc-tile -mcpu=%mcpu %t/exp.mlir -o - | FileCheck %s --check-prefix=EXP
// RUN: llc-tile -mcpu=%mcpu %t/product.mlir -o - | FileCheck %s --check-prefix=PRODUCT

// Whole kernels, from their DMAs to their bundles.

//--- rowsum.mlir
// A row of any length makes one trip to the cross-lane unit.
// ROWSUM: dma.vmem.hbm
// ROWSUM: sem.wait
// ROWSUM-COUNT-3: vadd.f32
// ROWSUM: xlu.add.f32
// ROWSUM-NOT: xlu.add
// ROWSUM: xlu.pop
// ROWSUM: dma.hbm.vmem
// ROWSUM: sem.wait
func.func @kernel(%x: memref<8x512xf32>,
                  %o: memref<8x1xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<8x512xf32>, vector<8x512xf32>,
  %zero = arith.constant dense<0.0> : vector<8xf32>
  %sum = vector.multi_reduction <add>, %v, %zero [1]
      : vector<8x512xf32> to vector<8xf32>
  %r = vector.shape_cast %sum : vector<8xf32> to vector<8x1xf32>
  tpu.vector_store %o[%c0, %c0], %r {strides = array<i32>}
      : memref<8x1xf32>, vector<8x1xf32>,
  return
}

//--- exp.mlir
// A large block stays a loop.
// EXP: .Lloop
// EXP: eup.exp2.f32
// EXP: br .Lloop
func.func @kernel(%x: memref<4096x128xf32>,
                  %o: memref<4096x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<4096x128xf32>, vector<4096x128xf32>,
  %r = math.exp %v : vector<4096x128xf32>
  tpu.vector_store %o[%c0, %c0], %r {strides = array<i32>}
      : memref<4096x128xf32>, vector<4096x128xf32>,
  return
}

//--- product.mlir
// Weights are staged and latched before the rows that meet them.
// PRODUCT: mxu.weights
// PRODUCT: mxu.latch
// PRODUCT: mxu.{{push|add}}
// PRODUCT: mxu.{{pop|read}}
func.func @kernel(%x: memref<128x128xf32>,
                  %o: memref<128x128xf32>) attributes {scratch_operands = 0} {
  %c0 = arith.constant 0 : index
  %v = tpu.vector_load %x[%c0, %c0] {strides = array<i32>}
      : memref<128x128xf32>, vector<128x128xf32>,
  %zero = arith.constant dense<0.0> : vector<128x128xf32>
  %r = tpu.matmul %v, %v, %zero
      : vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32>
      -> vector<128x128xf32>
  tpu.vector_store %o[%c0, %c0], %r {strides = array<i32>}
      : memref<128x128xf32>, vector<128x128xf32>,
  return
}
