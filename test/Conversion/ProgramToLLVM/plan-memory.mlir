// RUN: tile-opt %s --tile-plan-memory -mcpu=tpu-v4 --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

// The first two buffers share an address, and a fence separates their lives.
// CHECK: llvm.mlir.global {{.*}} @argument0{{.*}}["tile-type", "8x128xf32"]
// CHECK: llvm.mlir.global {{.*}} @vmem.0{{.*}}["tile-address", "512"]
// CHECK: llvm.mlir.global {{.*}} @vmem.1{{.*}}["tile-address", "512"]
// CHECK: llvm.mlir.global {{.*}} @vmem.2{{.*}}["tile-address", "8704"]
// CHECK-LABEL: func.func @main()
// CHECK: llvm.store
// CHECK: llvm.fence
// CHECK-NEXT: llvm.store
func.func @main(%x: memref<8x128xf32, #tpu.memory_space<hbm>>) {
  %one = arith.constant 1 : i32
  %a = memref.alloca() : memref<16x128xi32>
  %b = memref.alloca() : memref<16x128xi32>
  %c = memref.alloca() : memref<8x128xi32>
  %pa = tpu.buffer_pointer %a : memref<16x128xi32> -> !llvm.ptr
  %pb = tpu.buffer_pointer %b : memref<16x128xi32> -> !llvm.ptr
  %pc = tpu.buffer_pointer %c : memref<8x128xi32> -> !llvm.ptr
  llvm.store %one, %pc : i32, !llvm.ptr
  llvm.store %one, %pa : i32, !llvm.ptr
  llvm.store %one, %pb : i32, !llvm.ptr
  llvm.store %one, %pc : i32, !llvm.ptr
  return
}

// -----

func.func @main() {
  %one = arith.constant 1 : i32
  // expected-error-re @+1 {{exceeds the 16 MiB that tpu-v4 has{{[[:space:]]+}}20 MiB: temporary, 40960x1xf32 padded to 40960x128xf32}}
  %column = memref.alloca() : memref<40960x1xf32>
  %p = tpu.buffer_pointer %column : memref<40960x1xf32> -> !llvm.ptr
  llvm.store %one, %p : i32, !llvm.ptr
  return
}

// -----

func.func @main() {
  %one = arith.constant 1 : i32
  // expected-error @+1 {{out of SMEM}}
  %table = memref.alloca() : memref<300000xi32, #tpu.memory_space<smem>>
  %p = tpu.buffer_pointer %table : memref<300000xi32, #tpu.memory_space<smem>> -> !llvm.ptr<2>
  llvm.store %one, %p : i32, !llvm.ptr<2>
  return
}
