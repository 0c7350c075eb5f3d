// RUN: tile-opt %s --tile-lower-dma --cse | FileCheck %s --check-prefixes=CHECK,V5E
// RUN: tile-opt %s --tile-lower-dma --cse -mcpu=tpu-v2 | FileCheck %s --check-prefixes=CHECK,V2

#hbm = #tpu.memory_space<hbm>
!semaphore = memref<!tpu.dma_semaphore, #tpu.memory_space<semaphore_mem>>

// Whole rows of tiles are one run: 16 KiB, in units of 32 bytes.
// CHECK-LABEL: func.func @contiguous(
// CHECK-NOT: dma.level
// CHECK: llvm.call @llvm.tile.dma.vmem.hbm({{.*}}, %c512_i32, %{{[^,]*}})
// CHECK: llvm.call @llvm.tile.sem.wait(%{{.*}}, %c512_i32)
func.func @contiguous(%a: memref<16x256xf32, #hbm>, %b: memref<16x256xf32>, %s: !semaphore) {
  tpu.enqueue_dma source(%a : memref<16x256xf32, #hbm>) target(%b : memref<16x256xf32>)
      target_semaphore(%s : !semaphore)
  tpu.wait_dma2 semaphore(%s : !semaphore) src(%a : memref<16x256xf32, #hbm>)
      dst(%b : memref<16x256xf32>)
  return
}

// With one stride level, the shorter of the two becomes a loop.
// CHECK-LABEL: func.func @strided(
// V5E-NOT: scf.for
// V5E: llvm.call @llvm.tile.dma.level(%c3_i32,
// V2: scf.for %{{.*}} to %c3_i32
// V2-NOT: dma.level(%c3_i32,
// CHECK: llvm.call @llvm.tile.dma.level(%c4_i32, %c128_i32, %c256_i32)
// CHECK: llvm.call @llvm.tile.dma.vmem.hbm
func.func @strided(%a: memref<3x64x256xf32, #hbm>, %b: memref<3x32x128xf32>, %s: !semaphore) {
  %zero = arith.constant 0 : i32
  %part = tpu.memref_slice %a[%zero, %zero, %zero]
      : memref<3x64x256xf32, #hbm> -> memref<3x32x128xf32, #hbm>
  tpu.enqueue_dma source(%part : memref<3x32x128xf32, #hbm>)
      target(%b : memref<3x32x128xf32>) target_semaphore(%s : !semaphore)
  return
}

// An odd row is a granule of its own, or half of one.
// CHECK-LABEL: func.func @odd_row(
// V5E-NOT: DMA staging
// V2: DMA staging
// CHECK: llvm.call @llvm.tile.dma.vmem.hbm
// V5E-NOT: tpu.vector_store
// V2: tpu.vector_store
// V2: llvm.call @llvm.tile.sem.signal
func.func @odd_row(%a: memref<8x128xf32, #hbm>, %b: memref<1x128xf32>, %s: !semaphore) {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %row = tpu.memref_slice %a[%three, %zero] : memref<8x128xf32, #hbm> -> memref<1x128xf32, #hbm>
  tpu.enqueue_dma source(%row : memref<1x128xf32, #hbm>) target(%b : memref<1x128xf32>)
      target_semaphore(%s : !semaphore)
  return
}
