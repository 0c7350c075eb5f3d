// Every operation survives its own syntax, the generic one and bytecode.
// RUN: tile-opt %s > %t
// RUN: tile-opt %t | diff - %t
// RUN: tile-opt %s --mlir-print-op-generic | tile-opt | diff - %t
// RUN: tile-opt %s --emit-bytecode | tile-opt | diff - %t
// RUN: FileCheck %s < %t

!hbm = memref<16x128xf32, #tpu.memory_space<any>>
!vmem = memref<16x128xf32, #tpu.memory_space<vmem>>
!semaphore = memref<!tpu.dma_semaphore, #tpu.memory_space<semaphore_mem>>
!floats = vector<8x128xf32>
!words = vector<8x128xi32>

// CHECK-LABEL: func.func @references(
// CHECK: tpu.memref_slice %{{.*}}[%{{.*}}, %{{.*}}] <%{{.*}}> : {{.*}} -> memref<?x128xf32
func.func @references(%a: !hbm, %b: !vmem, %c: memref<1x5x128xf32>, %n: i32) {
  %0 = tpu.memref_slice %b[%n, %n] <%n> : !vmem -> memref<?x128xf32, #tpu.memory_space<vmem>>
  %1 = tpu.memref_squeeze %c : memref<1x5x128xf32> -> memref<5x128xf32>
  %2 = tpu.memref_reshape %1 : memref<5x128xf32> -> memref<640xf32>
  %3 = tpu.memref_bitcast %1 : memref<5x128xf32> -> memref<10x128xbf16>
  %4 = tpu.memref_pad %1 : memref<5x128xf32> -> memref<8x128xf32>
  %5 = tpu.annotate %b {no_store = true} : !vmem
  %6 = tpu.memref_memory_space_is %a, <hbm> : !hbm
  %s = tpu.sem_alloc : !semaphore
  tpu.enqueue_dma source(%a : !hbm) target(%b : !vmem) target_semaphore(%s : !semaphore)
  tpu.wait_dma2 semaphore(%s : !semaphore) src(%a : !hbm) dst(%b : !vmem)
  tpu.wait_dma source(%a : !hbm) target(%b : !vmem) target_semaphore(%s : !semaphore)
      {wait_target = true}
  tpu.sem_signal %s, %n : !semaphore
  tpu.sem_wait %s, %n : !semaphore
  %7 = tpu.sem_read %s : !semaphore -> i32
  tpu.log "n" : [%n] : i32
  tpu.delay %n
  tpu.request_p_state 1
  return
}

// CHECK-LABEL: func.func @vectors(
// CHECK: #tpu.dot_dimension_numbers<[1], [1], [0], [0], [0, 0, 1, 0], [], []>
func.func @vectors(%x: !floats, %b: !vmem, %sum: vector<8x8xf32>, %i: index, %n: i32) {
  %iota = tpu.iota {dimensions = array<i32: 1>} : !words
  %mask = tpu.weird %x : !floats -> vector<8x128xi1>
  tpu.vector_store %b[%i, %i], %x masked %mask {strides = array<i32>}
      : !vmem, !floats, vector<8x128xi1>
  %0 = tpu.strided_load %b[%i, %i] {strides = array<i32: 2, 1>} : !vmem, !floats
  %1 = tpu.concatenate %x, %x in 0 : !floats, !floats -> vector<16x128xf32>
  %2 = tpu.transpose %x, [1, 0] : !floats -> vector<128x8xf32>
  %3 = tpu.dynamic_rotate %x by %n dim 1 : !floats, i32 -> !floats
  %4 = tpu.dynamic_gather %x[%iota] in [1] : !floats, !words -> !floats
  %5 = tpu.bitcast %x : !floats -> vector<32x128xi8>
  %6 = tpu.stochastic_convert %x, %iota : !floats, !words -> vector<8x128xbf16>
  %7 = tpu.pack_elementwise %x, %x {target_type = bf16} : !floats, !floats -> !words
  %8 = tpu.unpack_elementwise %7, 1 {source_type = bf16} : !words -> !floats
  %9 = tpu.reduce_index %x {axis = 1 : i32, kind = #tpu.reduction_kind<arg_max>}
      : !floats -> vector<8xi32>
  %10 = tpu.matmul %x, %x, %sum {precision = #tpu.contract_precision<fp32>,
      dimension_numbers = #tpu.dot_dimension_numbers<[1], [1], [0], [0], [0, 0, 1, 0], [], []>}
      : !floats, !floats, vector<8x8xf32> -> vector<8x8xf32>
  return
}
