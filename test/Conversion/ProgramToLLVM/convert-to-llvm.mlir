// RUN: tile-opt %s --tile-convert-to-llvm --mlir-print-debuginfo | FileCheck %s

// CHECK-LABEL: llvm.func @main(
// CHECK: %[[IS_SMALL:.*]] = llvm.icmp "slt" %arg0, %arg1 : i32
// CHECK: llvm.call @llvm.tile.check(%[[IS_SMALL]],
// CHECK: "too large\00"
// CHECK: #llvm.di_file<"kernel.py"
// CHECK: #llvm.di_subprogram<{{.*}}name = "attention"
func.func @main(%n: i32, %limit: i32) {
  %multiple = tpu.assume_multiple %n, 8 : i32
  %is_small = arith.cmpi slt, %multiple, %limit : i32
  cf.assert %is_small, "too large" loc("attention/check"("kernel.py":7:3))
  return
}
