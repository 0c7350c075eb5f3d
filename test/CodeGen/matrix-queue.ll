; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5 --allow-unused-prefixes

; The next weights are staged, and the next rows pushed, before the first pop.

declare void @llvm.tile.mxu.weights.bf16(i32, <1024 x i32>)
declare void @llvm.tile.mxu.latch(i32)
declare void @llvm.tile.mxu.push.f32(i32, <1024 x i32>)
declare <1024 x i32> @llvm.tile.mxu.pop(i32)
declare void @llvm.tile.mxu.weights.t.bf16(i32, <1024 x i32>)

define <1024 x i32> @two_products(<1024 x i32> %w, <1024 x i32> %x, <1024 x i32> %a) {
; V4-LABEL: .entry two_products(
; V4-NEXT:   { mxu.weights.bf16 u1, v0
; V4-NEXT:   { mxu.latch u1
; V4-NEXT:   { mxu.push.f32 u1, v2
; V4-NEXT:   { mxu.weights.t.bf16 u1, v1
; V4-NEXT:   { mxu.latch u1
; V4-NEXT:   { mxu.push.f32 u1, v2
; V4-NEXT:   { mxu.pop v1, u1
; V4-NEXT:   { mxu.pop v2, u1
; V4-NEXT:     ret
; V4-NEXT:   { vxor v0, v1, v2
; V5-LABEL: .entry two_products(
; V5-NEXT:   { mxu.weights.bf16 u1, v0
; V5-NEXT:   { mxu.latch u1
; V5-NEXT:   { mxu.push.f32 u1, v2
; V5-NEXT:   { mxu.weights.t.bf16 u1, v1
; V5-NEXT:   { mxu.latch u1
; V5-NEXT:     ret
; V5-NEXT:   { mxu.push.f32 u1, v2
; V5-NEXT:   { mxu.pop v1, u1
; V5-NEXT:   { mxu.pop v2, u1
; V5-NEXT:   { vxor v0, v1, v2
  call void @llvm.tile.mxu.weights.bf16(i32 1, <1024 x i32> %w)
  call void @llvm.tile.mxu.latch(i32 1)
  call void @llvm.tile.mxu.push.f32(i32 1, <1024 x i32> %a)
  %p = call <1024 x i32> @llvm.tile.mxu.pop(i32 1)
  call void @llvm.tile.mxu.weights.t.bf16(i32 1, <1024 x i32> %x)
  call void @llvm.tile.mxu.latch(i32 1)
  call void @llvm.tile.mxu.push.f32(i32 1, <1024 x i32> %a)
  %q = call <1024 x i32> @llvm.tile.mxu.pop(i32 1)
  %r = xor <1024 x i32> %p, %q
  ret <1024 x i32> %r
}
