// RUN: tile-opt %s --cse -mcpu=tpu-v6e -native-only -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: tile-opt %t.mlir --tile-vector-to-registers | FileCheck %s --check-prefix=KEPT
// RUN: not tile-opt %t.mlir --cse -mcpu=tpu-v4 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: not llc-tile %t.mlir -o %t.s 2>&1 | FileCheck %s --check-prefix=OTHER

// CHECK: tpu.machine = #tpu.machine<cpu = "tpu-v6e", native_only = true
// KEPT: llvm.call @llvm.tile.add.bf16(
// OTHER: error: the module is for {{.*}}tpu-v6e{{.*}}, but the options ask for
func.func @main(%a: memref<16x128xbf16>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<16x128xbf16>, vector<16x128xbf16>,
  %y = arith.addf %x, %x : vector<16x128xbf16>
  tpu.vector_store %a[%c0, %c0], %y {strides = array<i32>}
      : memref<16x128xbf16>, vector<16x128xbf16>,
  return
}
