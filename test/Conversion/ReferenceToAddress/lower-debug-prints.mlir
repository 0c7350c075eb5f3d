// RUN: tile-opt %s --tile-lower-debug-prints | FileCheck %s

// CHECK-LABEL: func.func @formatted(
// CHECK: llvm.call @llvm.tile.print.u32(%arg1)
// CHECK: llvm.call @llvm.tile.print(
// CHECK: %[[WIDE:.*]] = arith.extf %arg0 : bf16 to f32
// CHECK: llvm.call @llvm.tile.print.f32(%[[WIDE]])
// CHECK: llvm.call @llvm.tile.print(
// CHECK-DAG: " costs $\00"
// CHECK-DAG: "\0A\00"
func.func @formatted(%x: bf16, %n: i32) {
  tpu.log "$u1 costs $$f0" {formatted = true} : [%x, %n] : bf16, i32
  return
}
