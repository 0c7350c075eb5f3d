; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-7x -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK --allow-unused-prefixes

; A 256-wide push is two operations, and its product goes to accumulators.

declare void @llvm.tile.mxu.prepare(i32, <1024 x i32>)
declare void @llvm.tile.mxu.add.bf16(i32, <1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.mxu.read(i32, i32, i32)

define <1024 x i32> @accumulate(<1024 x i32> %left, <1024 x i32> %right) {
; CHECK-LABEL: .entry accumulate(
; CHECK-NEXT:   { mxu.prepare u0, v1
; CHECK-NEXT:     mxu.add.bf16 u0, v0, 6
; CHECK-NEXT:     ret
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { mxu.read v0, u0, 7, 1
  call void @llvm.tile.mxu.prepare(i32 0, <1024 x i32> %right)
  call void @llvm.tile.mxu.add.bf16(i32 0, <1024 x i32> %left, i32 6)
  %r = call <1024 x i32> @llvm.tile.mxu.read(i32 0, i32 7, i32 1)
  ret <1024 x i32> %r
}
