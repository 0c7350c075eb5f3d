// RUN: tile-opt %s --tile-prepare-kernels --split-input-file --verify-diagnostics \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @scopes(
// CHECK-NEXT: memref.alloca() : memref<!tpu.semaphore, {{.*}} loc("outer/inner/sem_alloc"(
// CHECK-NEXT: tpu.sem_wait {{.*}} loc("outer/sem_wait"(
// CHECK-NEXT: return
func.func @scopes(%n: i32) {
  "tpu.trace_start"() {level = 10 : i32, message = "outer"} : () -> ()
  "tpu.region"() ({
    "tpu.trace_start"() {level = 10 : i32, message = "inner"} : () -> ()
    %s = tpu.sem_alloc : memref<!tpu.semaphore, #tpu.memory_space<semaphore_mem>>
    "tpu.trace_stop"() : () -> ()
    tpu.sem_wait %s, %n : memref<!tpu.semaphore, #tpu.memory_space<semaphore_mem>>
    tpu.yield
  }) : () -> ()
  "tpu.trace_stop"() : () -> ()
  return
}

// -----

// CHECK-LABEL: func.func @memory_spaces(
// CHECK: %[[IS_HBM:.*]] = arith.constant true
// CHECK: cf.assert %false, "the reference is in hbm, not vmem"
// CHECK-NOT: memory_space_cast
// CHECK: return %[[IS_HBM]]
!any = memref<8x128xf32, #tpu.memory_space<any>>
func.func @memory_spaces(%a: !any) -> i1 {
  %is = tpu.memref_memory_space_is %a, <hbm> : !any
  %right = memref.memory_space_cast %a : !any to memref<8x128xf32, #tpu.memory_space<hbm>>
  %wrong = memref.memory_space_cast %a : !any to memref<8x128xf32, #tpu.memory_space<vmem>>
  return %is : i1
}

// -----

// expected-error @+1 {{host memory is outside the model}}
func.func @host(%a: memref<8xf32, #tpu.memory_space<host>>) {
  return
}

// -----

// expected-error @+1 {{SparseCore kernels are outside the model}}
func.func @sparse() attributes {tpu.core_type = #tpu.core_type<sc_vector_subcore>} {
  return
}

// -----

// expected-error @+1 {{this memory cannot hold 8xf64}}
func.func @wide(%a: memref<8xf64>) {
  return
}
